"""wick's speed and size targets, as ratios from interleaved runs: run.py BUILD [GROUP...]"""
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from heap import heap
from imports import imports
from instructions import instructions
from julia import julia
from measure import (CLANG, ROUNDS, build, interleave, median, recorder_peak, side_by_side, timed,
                     verdict)
from peers import peers
from probes import probes
from programs import programs
from scaling import scaling
from viewer import viewer
from waits import waits


def cpu(wick: str, folder: Path) -> list[bool]:
    command = timed(CLANG)
    perf = ["perf", "record", "-F", "331", "--call-graph", "dwarf", "-o", "peer", "--", *command]
    peer_size = median(interleave(1, folder, (perf, "peer")), lambda run: run.file_size)
    samplers = ["perf", "agent"]
    prefixes = [[wick, "record", "--only", "cpu", "--sampler", sampler, "-o", sampler, "--"]
                for sampler in samplers]
    # A few percent is less than the difference between one run and the next.
    timer = ["perf", "record", "-F", "331", "--no-buildid", "-o", "timer", "--"]
    together = [side_by_side(folder, [], *prefixes, timer, command=CLANG) for _ in range(ROUNDS)]
    floor = statistics.median(times[-1] / times[0] for times in together)
    print(f"      perf record with no stacks at all: {floor:.3f}", flush=True)
    results = []
    for index, sampler in enumerate(samplers):
        slowdown = statistics.median(times[index + 1] / times[0] for times in together)
        rounds = interleave(3, folder, ([*prefixes[index], *command], sampler))
        finish = median(rounds, lambda run: run.wall - run.program_wall)
        size = median(rounds, lambda run: run.file_size)
        results += [
            verdict(f"clang, {sampler}: program's time / unprofiled", slowdown, 1.03,
                    f"{finish * 1000:.0f} ms to start and finish the file"),
            verdict(f"clang, {sampler}: file / perf's", size / peer_size, 0.02,
                    f"{size / 1e6:.2f} MB, {peer_size / 1e6:.1f} MB"),
        ]
    return results


def memory(wick: str, folder: Path) -> list[bool]:
    results, program = [], build(folder, "producer_consumer")
    for name, sizes in (("32 sizes", "32"), ("200,000 sizes", "200000")):
        length = 5_000_000 if sizes == "32" else 500_000
        short, long = (recorder_peak(wick, folder, [program, str(count), sizes])
                       for count in (length, 10 * length))
        results.append(verdict(f"recorder memory, 10x the run, {name}", long / short, 1.5,
                               f"{short / 1024:.0f} MiB, then {long / 1024:.0f} MiB"))
    return results


def scopes(wick: str, folder: Path) -> list[bool]:
    count = 10_000_000
    program = [build(folder, "scopes"), str(count)]

    def times(*prefix: str) -> list[list[float]]:
        outputs = (subprocess.run([*prefix, *program], cwd=folder, check=True, capture_output=True)
                   for _ in range(ROUNDS))
        return [[float(word) for word in output.stdout.split()] for output in outputs]

    idle = statistics.median(scope for scope, _ in times())
    pairs = times(wick, "record", "--only", "scopes", "--")
    size = (folder / "profile.wick").stat().st_size
    cost, floor = (statistics.median(column) for column in zip(*pairs))
    return [
        verdict("scope / two rdtsc and two stores", statistics.median(a / b for a, b in pairs),
                1.3, f"{cost:.1f} ns, {floor:.1f} ns"),
        verdict("scope, bytes in the file", size / count, 4, ""),
        verdict("scope, ns when not recording", idle, 1, "with its loop"),
    ]


def regions(wick: str, folder: Path) -> list[bool]:
    program = build(folder, "regions")
    for name, count in (("small", 122_000), ("large", 1_220_000)):
        subprocess.run([wick, "record", "--only", "scopes", "-o", name, program, str(count)],
                       cwd=folder, check=True, capture_output=True)
    results = []
    for query in ("", "--unit 2 --measure backing", "--category nodes --collapse-recursion"):
        rounds = interleave(ROUNDS, folder, *[
            ([wick, "flame", name, "--of", "peak", *query.split()], "")
            for name in ("small", "large")])
        results += [
            verdict("seconds to a peak flame graph", median(rounds, lambda small, _: small.wall), 1,
                    query or f"{(folder / 'small').stat().st_size / 1e6:.1f} MB"),
            verdict("the same, 10x the size", median(rounds, lambda a, b: b.wall / a.wall), 11,
                    query),
        ]
    return results


GROUPS: dict[str, Callable[[str, Path], list[bool]]] = {
    "heap": heap, "cpu": cpu, "memory": memory, "scopes": scopes, "regions": regions,
    "julia": julia, "viewer": viewer, "waits": waits, "probes": probes,
    "instructions": instructions, "imports": imports, "programs": programs, "scaling": scaling,
    "peers": peers}


def main() -> int:
    wick = str(Path(sys.argv[1]).resolve() / "wick")
    os.environ.update(PYTHONMALLOC="malloc", PYTHONHASHSEED="0")
    # Otherwise heaptrack opens its window after each run.
    os.environ.pop("DISPLAY", None)
    with tempfile.TemporaryDirectory() as folder:
        results = [met for name in sys.argv[2:] or GROUPS
                   for met in GROUPS[name](wick, Path(folder))]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
