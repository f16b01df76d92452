"""Other tools' text to a flame graph, against flamegraph.pl."""
import os
import subprocess
import sys
from pathlib import Path

from measure import ROOT, ROUNDS, interleave, median, verdict

GENERATOR = Path(os.environ.get("WICK_WORKLOADS", ROOT / "../shared/workloads")) / "gen_stacks.py"
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
MEGABYTES = 100


def generate(folder: Path, kind: str) -> Path:
    with (folder / kind).open("wb") as file:
        subprocess.run([sys.executable, GENERATOR, kind, str(MEGABYTES)], stdout=file, check=True)
    return folder / kind


def peak(folder: Path, command: list[str], source: Path, copies: int = 1) -> float:
    """MiB to read so many copies of a file from a pipe. They have no more stacks than one."""
    with subprocess.Popen(["cat", *[str(source)] * copies], stdout=subprocess.PIPE) as feeder:
        # A child's peak starts at its parent's size, so a small program has to be the parent.
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *command], cwd=folder,
                       stdin=feeder.stdout, capture_output=True, check=True)
    return int((folder / "peak").read_text()) / 1024


def imports(wick: str, folder: Path) -> list[bool]:
    if not GENERATOR.exists():
        print(f"MISS  imports: there is no {GENERATOR}; WICK_WORKLOADS names its folder")
        return [False]
    sources = [generate(folder, kind) for kind in ("folded", "perf")]
    rounds = interleave(ROUNDS, folder, (["perl", FLAMEGRAPH, "folded"], ""),
                        *[([wick, "flame", source.name], "flame.svg") for source in sources])
    seconds = [median(rounds, lambda *runs: runs[index].wall) for index in range(3)]
    peer_peak = peak(folder, ["perl", FLAMEGRAPH], sources[0])
    peaks = [[peak(folder, [wick, "flame", "-"], source, copies) for copies in (1, 10)]
             for source in sources]
    return [
        verdict("folded to SVG: time / flamegraph.pl's",
                median(rounds, lambda peer, ours, _: ours.wall / peer.wall), 1 / 25,
                f"{seconds[1]:.2f} s, {seconds[0]:.1f} s"),
        verdict("folded to SVG: memory / flamegraph.pl's", peaks[0][0] / peer_peak, 0.25,
                f"{peaks[0][0]:.0f} MiB, {peer_peak:.0f} MiB"),
        verdict("perf script to SVG: time / as much folded text",
                median(rounds, lambda _, folded, perf: perf.wall / folded.wall), 1,
                f"{seconds[2]:.2f} s"),
        *[verdict(f"{source.name}: memory for 10x the text", tenfold / once, 1.1,
                  f"{once:.0f} MiB, then {tenfold:.0f} MiB")
          for source, (once, tenfold) in zip(sources, peaks)],
    ]
