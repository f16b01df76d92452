"""Runs commands in turn and measures all the processes that each one starts."""
import ctypes
import os
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = int(os.environ.get("ROUNDS", "5"))
PR_SET_CHILD_SUBREAPER = 36
CLANG = ["clang++", "-std=c++17", "-O2", "-c", str(ROOT / "examples/compile/heavy_templates.cpp")]


@dataclass
class Run:
    cpu: float
    wall: float
    # Of the program alone, where it ran under timed().
    program_wall: float = 0
    file_size: int = 0


def build(folder: Path, name: str) -> str:
    program = str(folder / name)
    subprocess.run(["cc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{ROOT}/include",
                    f"{ROOT}/bench/{name}.c", "-o", program], check=True)
    return program


def timed(command: list[str]) -> list[str]:
    """Wraps a command so that it leaves its own start and end in a file."""
    script = 'start=$EPOCHREALTIME; "$@"; echo $start $EPOCHREALTIME >program.time'
    return ["bash", "-c", script, "timed", *command]


def run(command: list[str], folder: Path, output: str = "") -> Run:
    """`output` is a glob for the file that the command writes."""
    # Helpers that a tool leaves behind become our children, so their time counts too.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before, start = os.times(), time.monotonic()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    try:
        while True:
            os.wait()
    except ChildProcessError:
        after = os.times()
    cpu = after.children_user + after.children_system
    result = Run(cpu - before.children_user - before.children_system, time.monotonic() - start)
    for path in folder.glob("program.time"):
        began, ended = map(float, path.read_text().replace(",", ".").split())
        result.program_wall = ended - began
        path.unlink()
    for path in folder.glob(output) if output else []:
        result.file_size += path.stat().st_size
        path.unlink()
    return result


def interleave(rounds: int, folder: Path, *variants: tuple[list[str], str]) -> list[list[Run]]:
    """Gives each round's runs, in the order of `variants`. Each round starts with another one."""
    results = []
    for number in range(rounds):
        order = sorted(range(len(variants)), key=lambda index: (index + number) % len(variants))
        runs = {index: run(variants[index][0], folder, variants[index][1]) for index in order}
        results.append([runs[index] for index in range(len(variants))])
    return results


def side_by_side(folder: Path, *prefixes: list[str], command: list[str]) -> list[float]:
    """The CPU seconds of a command behind each prefix, all run at once on one core.

    The scheduler interleaves them by the millisecond, so even quick changes in the machine's speed
    cancel. A prefix's own processes stay off that core, and are not counted.
    """
    cores = sorted(os.sched_getaffinity(0))
    script = 'TIMEFORMAT="%3U %3S"; { time "$@"; } 2>&1'
    pinned = ["taskset", "-c", str(cores[0]), "bash", "-c", script, "timed", *command]
    elsewhere = ["taskset", "-c", ",".join(map(str, cores[1:] or cores))]
    runs = [subprocess.Popen([*elsewhere, *prefix, *pinned], cwd=folder, text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            for prefix in prefixes]
    outputs = [process.communicate()[0].replace(",", ".") for process in runs]
    return [sum(map(float, output.split())) for output in outputs]


def resident_peak(pid: int) -> int:
    """The highest resident size so far in KiB, or zero once the process has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("VmHWM:"))


def recorder_peak(wick: str, folder: Path, command: list[str]) -> int:
    """The recorder's highest resident size in KiB, without the program's."""
    peak = 0
    with subprocess.Popen([wick, "record", "--", *command], cwd=folder,
                          stderr=subprocess.DEVNULL) as recorder:
        while recorder.poll() is None:
            peak = resident_peak(recorder.pid) or peak
            time.sleep(0.01)
    if recorder.returncode:
        raise subprocess.CalledProcessError(recorder.returncode, command)
    return peak


def median(rounds: list[list[Run]], figure: Callable[..., Any]) -> float:
    """Of a figure computed within each round, so that slow drift of the machine cancels."""
    return statistics.median(float(figure(*runs)) for runs in rounds)


def verdict(name: str, value: float, target: float, detail: str) -> bool:
    is_met = value <= target
    mark = "met " if is_met else "MISS"
    print(f"{mark}  {name:<50} {value:7.3f}  (at most {target:g})  {detail}",
          flush=True)
    return is_met
