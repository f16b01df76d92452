"""What a probe hit costs, against `perf record` with stacks on the same instruction."""
import json
import os
import subprocess
from pathlib import Path

from measure import ROUNDS, Run, build, interleave, median, timed, verdict

HITS = 100_000
# perf needs the probe defined, and tracefs mounted. Both last only as long as this script.
PERF = """
tracing=/sys/kernel/tracing group=bench_$$
test -d $tracing/events || mount -t tracefs none $tracing || exit
echo "p:$group/hit $1" >>$tracing/uprobe_events || exit
trap 'echo "-:$group/hit" >>$tracing/uprobe_events' EXIT
shift
perf record --no-buildid -e $group:hit --call-graph dwarf -m 32M -o peer -- "$@"
"""


def probes(wick: str, folder: Path) -> list[bool]:
    if os.geteuid():
        print("skip  probes: needs root", flush=True)
        return []
    program = build(folder, "probe_hits")
    (listed,) = json.loads(subprocess.check_output([wick, "probes", "--json", program]))
    # In a position-independent program, an address of code is also its offset in the file.
    place = f"{program}:{listed['sites'][0]['address']:#x} arg0=%ax"
    prefixes = [[wick, "record", "--only", "scopes", "--probe", "usdt:bench:hit", "--"],
                ["unshare", "-m", "bash", "-c", PERF, "perf", place]]
    # The runs without hits take out what each tool needs to start and stop.
    rounds = interleave(ROUNDS, folder, *[([*prefix, *timed([program, str(hits)])], "peer")
                                          for prefix in prefixes for hits in (0, HITS)])

    def compare(name: str, field: str) -> bool:
        def cost(runs: tuple[Run, ...], tool: int) -> float:
            idle, busy = (getattr(run, field) for run in runs[2 * tool:2 * tool + 2])
            return float(busy - idle) / HITS * 1e6

        costs = [median(rounds, lambda *runs: cost(runs, tool)) for tool in (0, 1)]
        return verdict(f"probe hit: {name} / perf's",
                       median(rounds, lambda *runs: cost(runs, 0) / cost(runs, 1)), 1,
                       "{:.2f} us, {:.2f} us".format(*costs))

    return [compare("program's time", "program_wall"), compare("CPU with the recorder's", "cpu")]
