"""What counting every instruction costs a short function, against running alone and callgrind."""
import json
import statistics
import subprocess
from pathlib import Path

from measure import ROUNDS, build, verdict

CALLS = 100_000_000
PEER_CALLS = 3_000_000
CALLGRIND = ["valgrind", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes",
             "--callgrind-out-file=peer"]


def nanoseconds(command: list[str], calls: int, folder: Path) -> float:
    """For a call, as the program times it, so that no tool is charged for starting up."""
    return float(subprocess.run([*command, str(calls)], cwd=folder, check=True,
                                capture_output=True).stdout)


def counted_calls(wick: str, folder: Path) -> int:
    rows = json.loads(subprocess.check_output(
        [wick, "annotate", "profile.wick", "look_up", "--json"], cwd=folder))
    return int(rows[0]["count"])


def compare(wick: str, folder: Path, program: str, threads: int) -> list[bool]:
    command = [program, str(threads)]
    ours = [wick, "record", "--instructions", "look_up", "--", *command]
    rounds, miscounted = [], 0
    for _ in range(ROUNDS):
        rounds.append((nanoseconds(command, CALLS, folder), nanoseconds(ours, CALLS, folder),
                       nanoseconds([*CALLGRIND, *command], PEER_CALLS, folder)))
        miscounted += abs(counted_calls(wick, folder) - threads * CALLS)
    alone, counted, peer = (statistics.median(column) for column in zip(*rounds))
    name = "1 thread" if threads == 1 else f"{threads} threads"
    share = statistics.median(own / other for _, own, other in rounds)
    return [
        verdict(f"{name}: calls miscounted", miscounted, 0, ""),
        verdict(f"{name}: counted call / plain call",
                statistics.median(own / bare for bare, own, _ in rounds), 2,
                f"{counted:.2f} ns, {alone:.2f} ns"),
        verdict(f"{name}: 30 counted calls / one in callgrind", 30 * share, 1,
                f"{peer:.0f} ns in callgrind; wick is {1 / share:.0f}x faster"),
    ]


def instructions(wick: str, folder: Path) -> list[bool]:
    program = build(folder, "short_circuit")
    return [met for threads in (1, 2) for met in compare(wick, folder, program, threads)]
