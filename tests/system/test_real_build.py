"""The main job: a parallel make, its hungriest compilation, and the CPU around its peak."""
import subprocess
import xml.etree.ElementTree as xml

import pytest
from harness import ROOT

OBJECTS = ["heavy_templates.gcc.o", "heavy_templates.clang.o"]


@pytest.mark.slow
def test_make(wick, folder):
    subprocess.run(["cp", "-r", ROOT / "examples/compile", folder / "source"], check=True)
    make = ["make", "-s", "-j2", "-f", folder / "source/Makefile"]
    wick.record(*make, *OBJECTS, env={"PATH": "/usr/bin:/bin"})
    (folder / "alone").mkdir()
    subprocess.run([*make, *OBJECTS], cwd=folder / "alone", check=True)
    for alone in (folder / "alone").iterdir():
        assert alone.read_bytes() == (folder / alone.name).read_bytes()

    compilations = [unit for unit in wick.json("units") if unit["peak_requested"] > 20e6]
    assert len(compilations) == len(OBJECTS)
    assert all(unit["peak_requested"] for unit in wick.json("units"))  # none between vfork and exec
    for unit in compilations:
        # The rest of what is resident is the compiler's code.
        assert 0 < unit["peak_backing"] - unit["peak_allocated"] * 0.9 < 200e6
    hungriest = compilations[0]
    unit, moment = ["--unit", hungriest["id"]], hungriest["peak_time_ns"]
    holders = wick.stacks("--of", "peak", *unit)
    assert sum(size for _, size in holders) == hungriest["peak_requested"]
    earlier = max(moment - 500_000_000, 0)
    around = wick.stacks(*unit, "--from", f"{earlier}ns", "--to", f"{moment}ns")
    # How much of that half second the compiler got is up to the scheduler.
    assert 0 < sum(time for _, time in around) < 550e6

    assert wick.json("info")["rooted_time_share"] >= 0.99
    assert wick.lost_records() == 0
    wick.run("flame", "--of", "peak", *unit, "-o", "peak.svg")
    assert xml.parse(folder / "peak.svg").getroot().tag.endswith("svg")
    report = wick.run("report").stdout
    assert all(title in report for title in ("CPU time", "Peak memory", "Never freed", "Units"))
