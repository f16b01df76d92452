"""What a probe hit costs, against `perf record` with stacks on the same instruction."""
import json
import os
import resource
import statistics
import subprocess
from pathlib import Path

from measure import ROUNDS, build, verdict

HITS = 100_000
PERF_SAMPLE_BYTES = 8192
# perf needs the probe defined, and tracefs mounted. Both last only as long as this script.
PERF = """
tracing=/sys/kernel/tracing group=bench_$$
test -d $tracing/events || mount -t tracefs none $tracing || exit
echo "p:$group/hit $1" >>$tracing/uprobe_events || exit
trap 'echo "-:$group/hit" >>$tracing/uprobe_events' EXIT
shift
perf record --no-buildid -e $group:hit --call-graph dwarf -m 32M -o peer -- "$@"
"""


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def costs(command: list[str], folder: Path) -> tuple[float, float]:
    """Microseconds of CPU for a hit: in the program, and in all. Starting up is taken out."""
    totals = []
    for hits in (0, HITS):
        before = children_cpu()
        output = subprocess.run([*command, str(hits)], cwd=folder, check=True, capture_output=True)
        totals.append(children_cpu() - before)
    return float(output.stdout) / HITS * 1e6, (totals[1] - totals[0]) / HITS * 1e6


def probes(wick: str, folder: Path) -> list[bool]:
    if os.geteuid():
        print("skip  probes: needs root", flush=True)
        return []
    program = build(folder, "probe_hits")
    (listed,) = json.loads(subprocess.check_output([wick, "probes", "--json", program]))
    # In a position-independent program, an address of code is also its offset in the file.
    place = f"{program}:{listed['sites'][0]['address']:#x} arg0=%ax"
    ours = [wick, "record", "--only", "scopes", "--probe", "usdt:bench:hit", "--", program]
    theirs = ["unshare", "-m", "bash", "-c", PERF, "perf", place, program]
    rounds, missing, peer_kept = [], 0, 1.0
    for _ in range(ROUNDS):
        rounds.append((costs(ours, folder), costs(theirs, folder)))
        info = json.loads(subprocess.check_output([wick, "info", "--json"], cwd=folder))
        missing += info["lost_events"] + info["truncated_stacks"]
        peer_kept = min(peer_kept, (folder / "peer").stat().st_size / PERF_SAMPLE_BYTES / HITS)
        (folder / "peer").unlink()
    own, peer = ([statistics.median(column) for column in zip(*tool)] for tool in zip(*rounds))
    slowing = statistics.median(a[0] / b[0] for a, b in rounds)
    return [
        verdict("probe hits or stacks that wick dropped", missing, 0,
                f"perf kept {peer_kept:.0%} or more"),
        verdict("probe hit, CPU in the program / under perf", slowing, 1,
                f"{own[0]:.1f} us, {peer[0]:.1f} us"),
        verdict("probe hit, CPU with the recorder's / perf's",
                statistics.median(a[1] / b[1] for a, b in rounds), 1,
                f"{own[1]:.1f} us, {peer[1]:.1f} us"),
    ]
