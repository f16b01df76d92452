"""Ten times as much of one thing should cost about ten times the CPU, to record and to read."""
import os
import subprocess
from pathlib import Path

from measure import ROOT, verdict

# The larger count of each shape of tests/programs/scaled.c.
COUNTS = {"threads": 4000, "brief_threads": 10_000, "processes": 1000, "brief_processes": 2000,
          "depth": 15_000, "stacks": 300_000, "sizes": 1_000_000, "mappings": 100_000,
          "modules": 1000, "scopes": 200_000, "nested_scopes": 200_000, "units": 200_000}
READINGS = ["report", "flame --of alloc", "top --of peak", "units"]
TARGET = 15  # larger tables miss more caches; anything quadratic is far above


def cpu_time(folder: Path, *command: str) -> float:
    """Finer than the ticks that measure.run counts."""
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return float(usage.ru_utime + usage.ru_stime)


def costs(wick: str, folder: Path, shape: str, count: int) -> tuple[float, float]:
    """To record, with the program's own time, and to read."""
    return (cpu_time(folder, wick, "record", "./scaled", shape, str(count)),
            sum(cpu_time(folder, wick, *reading.split()) for reading in READINGS))


def scaling(wick: str, folder: Path) -> list[bool]:
    for source, flags in (("scaled", ["-o", "scaled"]),
                          ("plugin", ["-shared", "-fPIC", "-o", "libalpha.so"])):
        subprocess.run(["cc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{ROOT}/include",
                        f"{ROOT}/tests/programs/{source}.c", *flags], cwd=folder, check=True)
    results = []
    for shape, count in COUNTS.items():
        before, large, after = (costs(wick, folder, shape, size)
                                for size in (count // 10, count, count // 10))
        for index, job in enumerate(("recording", "reading")):
            small = (before[index] + after[index]) / 2
            results.append(verdict(f"{shape}: {job} 10x as many", large[index] / small, TARGET,
                                   f"{small:.2f} s, then {large[index]:.2f} s for {count:,}"))
    return results
