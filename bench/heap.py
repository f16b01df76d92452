"""What heap recording adds to a program's CPU time, and its file, against heaptrack's."""
import os
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import CLANG, ROOT, ROUNDS, Run, build, interleave, median, run, verdict

PYTHON = ["/usr/bin/python3", str(ROOT / "bench/json_roundtrip.py")]
TARGET, GOAL = 0.2, 0.1

# A command, and a glob for the file that it writes.
Variant = tuple[list[str], str]


def repeat_on_one_core(variant: Variant, folder: Path, is_slowest: bool) -> Run:
    """The mean of as many runs as begin before the slowest variant has had one."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    own, end = Path(tempfile.mkdtemp(dir=folder)), folder / "end"
    runs: list[Run] = []
    try:
        while not runs or not (is_slowest or end.exists()):
            runs.append(run(variant[0], own, variant[1]))
    finally:
        end.touch()
    return Run(statistics.mean(one.cpu for one in runs), statistics.mean(one.wall for one in runs))


def share_a_core(folder: Path, variants: list[Variant]) -> list[Run]:
    """Runs all at once, helpers included, so that changes in the machine's speed cancel."""
    own = Path(tempfile.mkdtemp(dir=folder))
    with ProcessPoolExecutor(len(variants)) as pool:
        lanes = [pool.submit(repeat_on_one_core, variant, own, variant is variants[-1])
                 for variant in variants]
        return [lane.result() for lane in lanes]


def compare(wick: str, folder: Path, name: str, command: list[str],
            needs_cores: bool = False) -> list[bool]:
    variants = [(command, ""),
                ([wick, "record", "--only", "heap", "--", *command], "profile.wick"),
                (["heaptrack", "-o", "peer", *command], "peer.*")]
    # Files grow with the wall time, so they are measured in runs that have the machine alone.
    alone = interleave(3 * ROUNDS if needs_cores else 1, folder, *variants)
    rounds = alone if needs_cores else [share_a_core(folder, variants) for _ in range(ROUNDS)]
    ratios = sorted((ours.cpu - bare.cpu) / (peer.cpu - bare.cpu) for bare, ours, peer in rounds)
    added, quarter = statistics.median(ratios), len(ratios) // 4
    cpu = [median(rounds, lambda *runs: runs[index].cpu) for index in range(3)]
    sizes = [median(alone, lambda *runs: runs[index].file_size) / 1e6 for index in (1, 2)]
    return [
        verdict(f"{name}: added CPU / heaptrack's", added, TARGET,
                f"middle half {ratios[quarter]:.3f} to {ratios[-1 - quarter]:.3f}; "
                f"{added / GOAL:.1f} times the goal of {GOAL}; "
                "alone {:.2f} s, wick {:.2f} s, heaptrack {:.2f} s".format(*cpu)),
        verdict(f"{name}: file / heaptrack's", sizes[0] / sizes[1], 1,
                "{:.2f} MB, {:.2f} MB".format(*sizes)),
    ]


def heap(wick: str, folder: Path) -> list[bool]:
    threads = [build(folder, "producer_consumer"), "5000000"]
    return [*compare(wick, folder, "clang", CLANG), *compare(wick, folder, "python", PYTHON),
            *compare(wick, folder, "threads", threads, needs_cores=True)]
