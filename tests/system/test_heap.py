"""Bytes and counts are exact, on programs whose allocations are known."""
import subprocess
from collections import Counter

import pytest

PAGE = 4096
ALLOCATORS = {
    "glibc": [],
    "jemalloc": ["-Wl,--no-as-needed", "-ljemalloc"],
    "tcmalloc": ["-Wl,--no-as-needed", "-ltcmalloc_minimal"],
    "mimalloc": ["-Wl,--no-as-needed", "-lmimalloc"],
    "linked-jemalloc": ["-l:libjemalloc_pic.a", "-lm", "-lstdc++"],
    "linked-tcmalloc": ["-l:libtcmalloc_minimal.a", "-lm", "-lstdc++"],
}


@pytest.fixture(params=ALLOCATORS)
def allocator(request):
    return ALLOCATORS[request.param]


def test_malloc_family(wick, build, level, allocator):
    source = "heap_family.c"
    usable = int(wick.record(build(source, level, *allocator)).stdout)
    at_peak = {"zeroed": (21000, 1), "aligned": (6690, 4), "grown": (2030000, 2),
               "copied": (12, 1), "leaked": (777, 1)}
    assert wick.by_function(source, "--of", "alloc") == {
        **at_peak, "temporary": (100000, 1000), "first_size": (30, 2),
        "after_the_peak": (1000000, 1)}
    assert wick.by_function(source, "--of", "peak") == at_peak
    assert wick.by_function(source, "--of", "live") == {"leaked": (777, 1)}
    assert wick.under("leaked", "--of", "live", "--measure", "allocated") == usable
    assert wick.stacks("--of", "alloc", "--category", "mmap") == []
    assert "free" not in wick.gaps()


def test_new_and_delete(wick, build, level, allocator):
    source = "new_forms.cpp"
    # Debian's mimalloc is built as C, and aborts where it should throw.
    throws = [] if "-lmimalloc" in allocator else ["throw"]
    wick.record(build(source, level, *allocator), *throws)
    found = wick.by_function(source, "--of", "alloc", "--category", "heap")
    assert ("too_much" in found) == bool(throws)  # the exception itself
    found.pop("too_much", None)
    assert found == {"plain": (1000, 4), "empty": (0, 1), "without_throwing": (33, 2),
                     "aligned": (428, 4), "leaked": (100, 1)}
    assert wick.by_function(source, "--of", "live") == {"leaked": (100, 1)}
    assert "free" not in wick.gaps()


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", []), ("clang", []), ("gcc", ["-fno-omit-frame-pointer", "-Wl,--no-eh-frame-hdr"])],
    ids=["gcc", "clang", "as_julia_links_packages"])
def test_every_stack_is_the_true_one(wick, build, level, compiler, flags):
    printed = wick.record(build("call_paths.c", level, *flags, compiler=compiler)).stdout
    expected, found = Counter(), Counter()
    for path, size in (line.split() for line in printed.splitlines()):
        expected[path] += int(size)
    names = {name for path in expected for name in path.split(";")}
    for stack, size in wick.stacks("--of", "alloc"):
        if stack[-1] == "leaf":
            assert stack[1] == "_start"
            found[";".join(name for name in stack if name in names)] += size
    assert len(expected) > 5000
    assert found == expected


def test_blocks_freed_by_other_threads(any_wick, build, level):
    source = "handoff.c"
    any_wick.record(build(source, level))
    assert any_wick.by_function(source, "--of", "alloc") == {
        "make": (400000000, 400000), "resize": (300000000, 100000), "brief": (15000, 300)}
    assert any_wick.by_function(source, "--of", "live") == {"make": (1000, 1)}
    peak = any_wick.by_function(source, "--of", "peak")
    assert 2 <= sum(count for _, count in peak.values()) <= 5
    assert any_wick.by_function(source, "--of", "alloc", "--thread", "brief") == {
        "brief": (15000, 300)}
    assert "free" not in any_wick.gaps()


def test_peak_inside_a_range(wick, build):
    source, base = "phases.c", {"base": (1000000, 1)}
    wick.record(build(source))
    assert wick.by_function(source, "--of", "peak") == {**base, "first": (8000000, 1)}
    # The sleeps may be longer than asked for, so the ranges are cut from the spikes themselves.
    early = f"{wick.json('report')['peak']['time_ns'] + 200_000_000}ns"
    late = f"{wick.json('report', '--from', early)['peak']['time_ns'] - 200_000_000}ns"
    assert wick.by_function(source, "--of", "peak", "--from", early, "--to", late) == {
        **base, "second": (3000000, 1)}
    assert wick.by_function(source, "--of", "peak", "--from", early) == {
        **base, "third": (5000000, 1)}
    assert wick.by_function(source, "--of", "live", "--to", late) == base
    assert wick.by_function(source, "--of", "live") == {}
    assert wick.by_function(source, "--of", "alloc", "--from", late) == {"third": (5000000, 1)}


def test_anonymous_mappings(wick, build, level):
    source = "mappings.c"
    wick.record(build(source, level))
    assert wick.by_function(source, "--of", "live", "--category", "mmap") == {
        "odd_size": (5000, 1), "with_hole": (70 * PAGE, 1), "commit": (15 * PAGE, 1),
        "moved": (64 * PAGE, 1), "discarded": (17 * PAGE, 1), "covered_by_file": (4 * PAGE, 1)}
    assert wick.under("odd_size", "--of", "live", "--measure", "allocated") == 2 * PAGE
    assert wick.under("before_move", "--of", "alloc") == 8 * PAGE


def test_unmatched_free_is_counted(wick, build):
    wick.record(build("awkward.c"), "frees_unknown_block")
    assert "1 free" in wick.gaps()


def test_a_thousand_threads(wick, build):
    wick.record(build("awkward.c"), "thousand_threads")
    assert wick.under("counted", "--of", "alloc") == 64000


def test_processes_one_after_another_do_not_add_up(any_wick, build):
    program = build("children.c")
    any_wick.record("sh", "-c", f"for n in 1 2 3 4 5 6 7 8 9; do {program} ${{n}}0000000; done")
    assert any_wick.under("child", "--of", "peak") == 90000000
    assert any_wick.under("child", "--of", "live") == 450000000


@pytest.mark.slow
def test_agrees_with_valgrind_on_a_real_program(wick):
    command = ["/usr/bin/c++filt", "_ZNSt6vectorIiSaIiEE9push_backERKi"]
    environment = {"LC_ALL": "C.UTF-8"}
    report = subprocess.run(["valgrind", "--run-libc-freeres=no", *command], text=True,
                            capture_output=True, check=True, env=environment).stderr
    words = report.split("total heap usage:")[1].replace(",", "").split()
    wick.record(*command, env=environment)
    rows = wick.json("top", "--of", "alloc", "--category", "heap")
    assert sum(row["count"] for row in rows) == int(words[0])
    assert sum(row["value"] for row in rows) == int(words[4])
