"""Helpers for the tests of what perf, DTrace and bpftrace print."""


def fold(wick, text, *flags):
    """The folded stacks as a dictionary, and what wick said about them."""
    (wick.folder / "input").write_bytes(text.encode())
    result = wick.run("flame", "input", "-o", "-", *flags)
    pairs = (line.rsplit(" ", 1) for line in result.stdout.splitlines())
    return {stack: int(weight) for stack, weight in pairs}, result.stderr


def sample(*frames, header="app  4242   10.000001:          1 cycles: "):
    return header + "\n" + "".join(f"\t{0x1000:16x} {frame}\n" for frame in frames) + "\n"
