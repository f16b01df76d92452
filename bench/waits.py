"""What off-cpu costs a program that seldom waits, and one that does nothing else."""
import os
import statistics
from pathlib import Path

from measure import CLANG, ROUNDS, build, interleave, median, side_by_side, timed, verdict

TURNS = 400_000


def waits(wick: str, folder: Path) -> list[bool]:
    record = [wick, "record", "--only", "off-cpu", "--"]
    together = [side_by_side(folder, [], record, command=CLANG) for _ in range(ROUNDS)]
    slowdown = statistics.median(recorded / bare for bare, recorded in together)

    # On one core a switch is at its cheapest, so what is added to it weighs the most.
    core = str(min(os.sched_getaffinity(0)))
    command = timed(["taskset", "-c", core, build(folder, "ping_pong"), str(TURNS)])
    rounds = interleave(ROUNDS, folder, (command, ""), ([*record, *command], "profile.wick"))
    turn = median(rounds, lambda bare, _: bare.program_wall) / TURNS
    size = median(rounds, lambda _, ours: ours.file_size)
    return [
        verdict("clang, off-cpu: program's time / unprofiled", slowdown, 1.03, ""),
        verdict("ping-pong, off-cpu: program's time / unprofiled",
                median(rounds, lambda bare, ours: ours.program_wall / bare.program_wall), 1.5,
                f"alone {turn * 1e6:.1f} us a turn; a file of {size / 1e3:.0f} kB"),
    ]
