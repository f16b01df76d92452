"""The cost of recording Julia. JULIA=1.10 picks the version, and SCALE=0.01 shrinks the work."""
import json
import os
import statistics
import subprocess
from pathlib import Path

from measure import ROOT, ROUNDS, interleave, median, recorder_peak, timed, verdict

SCALE = float(os.environ.get("SCALE", "1"))


def scaled(size: int) -> int:
    return max(1, round(size * SCALE))


def workload(program: list[str], name: str, *arguments: object) -> list[str]:
    return [*program, str(ROOT / f"bench/julia_workloads/{name}.jl"), *map(str, arguments)]


def slowdown(wick: str, folder: Path, name: str, command: list[str], target: float) -> list[bool]:
    rounds = interleave(ROUNDS, folder, (timed(command), ""),
                        ([wick, "record", "--", *timed(command)], "profile.wick"))
    alone = median(rounds, lambda bare, _: bare.program_wall)
    size = median(rounds, lambda _, ours: ours.file_size)
    cpu = median(rounds, lambda bare, ours: ours.cpu / bare.cpu)
    return [
        verdict(f"{name}: program's time / unprofiled",
                median(rounds, lambda bare, ours: ours.program_wall / bare.program_wall), target,
                f"alone {alone:.2f} s; a file of {size / 1e6:.1f} MB"),
        verdict(f"{name}: wick's whole time / unprofiled",
                median(rounds, lambda bare, ours: ours.wall / bare.wall), target,
                f"{cpu:.2f} times the CPU, with the recorder's"),
    ]


def allocation_cost(wick: str, folder: Path, program: list[str]) -> list[bool]:
    def nanoseconds(count: int, mode: str, *prefix: str) -> float:
        command = [*prefix, *workload(program, "allocate", scaled(count), mode)]
        return float(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)

    costs = []
    for _ in range(ROUNDS):
        bare = nanoseconds(20_000_000, "time")
        costs.append((nanoseconds(20_000_000, "time", wick, "record", "--") - bare,
                      nanoseconds(100_000, "profile") - bare))
    ours, peer = (statistics.median(column) for column in zip(*costs))
    return [verdict("an allocation's added time / Profile.Allocs'",
                    statistics.median(a / b for a, b in costs), 1 / 50,
                    f"{ours:.0f} ns, {peer:.0f} ns without fetching")]


def peaks(wick: str, folder: Path, program: list[str], count: int) -> tuple[int, int]:
    """The recorder's and the program's, in KiB."""
    recorder = recorder_peak(wick, folder, workload(program, "allocate", count, "peak"))
    rows = json.loads(subprocess.check_output(
        [wick, "top", "--of", "alloc", "--category", "objects", "--json"], cwd=folder,
        stderr=subprocess.DEVNULL))
    if sum(row["count"] for row in rows if row["label"] == "Cell") != count:
        raise RuntimeError(f"the recording does not hold all {count} allocations")
    return recorder, int((folder / "program.peak").read_text())


def bounded_memory(wick: str, folder: Path, program: list[str]) -> list[bool]:
    count = scaled(10_000_000)
    shorter, longer = (peaks(wick, folder, program, length) for length in (count, 10 * count))
    return [verdict(f"{name} memory, {10 * count:,} allocations / a tenth", long / short, 1.5,
                    f"{short / 1024:.0f} MiB, then {long / 1024:.0f} MiB")
            for name, short, long in zip(("recorder", "program"), shorter, longer)]


def julia(wick: str, folder: Path) -> list[bool]:
    version = os.environ.get("JULIA", "1.12")
    path = subprocess.check_output([ROOT / "scripts/julia", version], text=True).strip()
    program = [path, "--startup-file=no"]
    os.environ["JULIA_PKG_OFFLINE"] = "true"
    return [
        *slowdown(wick, folder, "Dicts and strings", workload(program, "mixed", scaled(2_000_000)),
                  2),
        *slowdown(wick, folder, "start-up", [*program, "-e", "0"], 1.15),
        *slowdown(wick, folder, "compiling", workload(program, "compile", scaled(40)), 1.15),
        *allocation_cost(wick, folder, program),
        *bounded_memory(wick, folder, program),
    ]
