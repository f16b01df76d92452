"""The JIT example: wick's figures against the JIT's own books, and the two flaws in its README."""
import re
import shutil
import subprocess

import pytest
from harness import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def jit(shared):
    """Built from a copy, since the ordinary user may not be able to read the source tree."""
    folder = shared / "jit"
    for part in ("examples/jit", "include"):
        shutil.copytree(ROOT / part, folder / part)
    subprocess.run(["make", "-s", "-f", "examples/jit/Makefile",
                    "CFLAGS=-O2 -g -Wall -Wextra -Werror"],
                   cwd=folder, env={"PATH": "/usr/bin:/bin"}, check=True)
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return folder / "jit"


def compilations(wick):
    return [unit for unit in wick.json("units") if unit["kind"] == "compilation"]


def total(stacks, frame=None):
    return sum(weight for stack, weight in stacks if frame is None or frame in stack)


@pytest.mark.parametrize("flags, seed", [([], 1), (["--only", "scopes"], 2)], ids=["all", "scopes"])
def test_figures_match_the_books(wick, jit, flags, seed):
    output = wick.record(jit, seed, flags=flags).stdout
    assert output == subprocess.check_output([jit, str(seed)], text=True)
    assert wick.json("info")["complete"] and wick.lost_records() == 0
    books = dict(line.split(": ") for line in output.splitlines())

    units = compilations(wick)
    assert len(units) == int(books["compilations"])
    assert {unit["name"] for unit in units} == {f"f{index}" for index in range(len(units))}
    assert {unit["tags"]["level"] for unit in units} == {"1", "2"}
    assert sum(unit["regions"] for unit in units) == int(books["arenas"])
    # The interpreter's arena belongs to no compilation.
    assert total(wick.stacks("--of", "regions")) == int(books["arenas"]) + 1

    hungriest = units[0]
    assert hungriest["name"] == books["hungriest"]
    for measure in ("requested", "allocated", "backing"):
        peak = int(books[f"peak {measure}"])
        assert hungriest[f"peak_{measure}"] == peak
        holders = wick.stacks("--of", "peak", "--unit", hungriest["id"], "--measure", measure)
        assert total(holders) == peak


def test_both_flaws_are_found(wick, jit):
    wick.record(jit, flags=["--only", "scopes"])

    units = compilations(wick)
    blown_up = [unit for unit in units if unit["peak_backing"] > 1e6]
    assert {unit["name"] for unit in blown_up} == {"f59", "f119", "f179", "f239", "f299"}
    holders = wick.stacks("--of", "peak", "--unit", units[0]["id"], "--collapse-recursion")
    stack, size = max(holders, key=lambda holder: holder[1])
    assert stack == ["jit", "front end", "inlining", "inline call"]
    assert size > total(holders) * 0.6

    regions = wick.stacks("--of", "regions")
    assert total(regions, "constant folding") == total(regions, "terms") > total(regions) * 0.99


def test_generated_code_is_named_and_unwound(wick, jit):
    wick.record(jit, flags=["--only", "cpu,scopes"])
    generated = [(stack, time) for stack, time in wick.stacks() if re.fullmatch(r"f\d+", stack[-1])]
    assert len({stack[-1] for stack, _ in generated}) > 3
    assert any(re.fullmatch(r"f\d+", stack[-2]) for stack, _ in generated)
    # A sample in a prologue finds no frame pointer to follow.
    assert total(generated, "main") > total(generated) * 0.8
