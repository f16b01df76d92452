"""Usage: gain.py BEFORE AFTER [ROUNDS]. Runs the two in turn, and compares their CPU times."""
import resource
import statistics
import subprocess
import sys

PAIRS = 11


def cpu_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(program, rounds):
    start = cpu_time()
    output = subprocess.run([program, rounds], check=True, stdout=subprocess.PIPE).stdout
    return cpu_time() - start, output


def main(before, after, rounds="50"):
    pairs = []
    for _ in range(PAIRS):
        (old, expected), (new, output) = run(before, rounds), run(after, rounds)
        if output != expected:
            sys.exit(f"{after} does not print what {before} does")
        pairs.append((old, new))
    gains = sorted(1 - new / old for old, new in pairs)
    old, new = map(statistics.median, zip(*pairs))
    print(f"before {old:.3f} s, after {new:.3f} s: {statistics.median(gains):.0%} less CPU time "
          f"(median of {PAIRS} pairs, from {gains[0]:.0%} to {gains[-1]:.0%})")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
