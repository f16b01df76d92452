"""Call counts, conversions and dynamic call sites in Julia's compiled code."""
from collections import Counter
from pathlib import Path

import pytest

from harness import line_of

COUNTS, CONVERSIONS = "call_counts.jl", "conversions.jl"
RUNS = 2000
COUNTING = ("--only", "calls,dispatch")
TO_FLOATS = "convert(::Type{Vector{Float64}}, ::Vector{Int64})"
FROM_SINGLES = "convert(::Type{Vector{Float64}}, ::Vector{Float32})"
TO_FLOAT = "convert(::Type{Float64}, ::Int64)"

# The function that runs a case, the mark on its line, and each conversion's label, whether it is
# implicit, and how many of them allocate.
ALLOCATING = [
    ("field", "field", {(TO_FLOATS, True): RUNS}),
    ("typed_local", "typed local", {(TO_FLOATS, True): RUNS}),
    ("returned", "return type", {(TO_FLOATS, True): RUNS}),
    ("element", "array store", {(TO_FLOATS, True): RUNS}),
    ("constructed", "constructor", {(TO_FLOATS, True): RUNS}),
    ("in_base", "in Base", {(TO_FLOATS, True): RUNS}),
    ("written", "written", {(TO_FLOATS, False): RUNS}),
    ("qualified", "qualified", {(TO_FLOATS, False): RUNS}),
    ("inlined_caller", "inlined caller", {(TO_FLOATS, False): RUNS}),
    ("two", "two", {(TO_FLOATS, True): RUNS, (FROM_SINGLES, True): RUNS}),
    ("both", "both", {("convert(::Type{Vector{Float32}}, ::Vector{Int64})", False): RUNS,
                      (FROM_SINGLES, True): RUNS}),
    ("nested", "nested",
     {("convert(::Type{Vector{Vector{Float64}}}, ::Vector{Vector{Int64}})", True): RUNS}),
    ("several", "several objects", {("convert(::Type{Shared}, ::Int64)", True): RUNS}),
    ("called", "called", {("convert(::Type{Called}, ::Int64)", True): RUNS}),
    ("collecting", "collecting", {("convert(::Type{Collecting}, ::Int64)", True): RUNS}),
    ("dynamic", "dynamic", {(TO_FLOATS, True): RUNS // 2, (FROM_SINGLES, True): RUNS // 2}),
    ("sometimes", "sometimes", {("convert(::Type{Sometimes}, ::Int64)", True): RUNS // 4}),
    ("unchanged", "unchanged", {}),
]


def rows_on(rows, script, mark):
    line = line_of("julia/" + script, mark)
    return [row for row in rows if Path(row["file"]).name == script and row["line"] == line]


def conversions_on(rows, mark):
    found = Counter()
    for row in rows_on(rows, CONVERSIONS, mark):
        found[row["label"], row["implicit"]] += row["count"]
    return found


@pytest.fixture
def killed(record_julia):
    return record_julia(COUNTS, flags=("--only", "calls,dispatch,cpu"), julia_flags=("-t4",),
                        status=128 + 9)


def test_calls_are_exact_across_threads_exceptions_a_fork_and_sigkill(killed):
    assert killed.output.stdout == "4000000\n"
    rows = killed.json("top", "--of", "calls")
    counts = {row["label"]: row["count"] for row in rows}
    assert counts["leaf(::Int64)"] == 100_003
    assert counts["leaf(::Float64)"] == 777
    assert counts["fibonacci(::Int64)"] == 21_891
    assert counts["fails(::Int64)"] == 50
    assert counts["on_task(::Int64)"] == 4_000_000
    assert not [label for label in counts if label.startswith(("merged(", "never_called("))]
    on_its_line = {row["label"] for row in rows_on(rows, COUNTS, "leaf")}
    assert on_its_line == {"leaf(::Int64)", "leaf(::Float64)"}


def test_macros_show_their_cost_on_their_lines(killed):
    frames = {frame for stack, _ in killed.stacks("--lines") for frame in stack}
    assertion = line_of("julia/" + COUNTS, "assertion")
    inlined = line_of("julia/" + COUNTS, "inlined work")
    assert f"with_macros(::Vector{{Float64}}, ::Float64) ({COUNTS}:{assertion})" in frames
    assert f"scrambled ({COUNTS}:{inlined})" in frames


def test_dynamic_sites_are_listed_though_they_never_ran(killed):
    rows = killed.json("top", "--of", "dynamic-sites")
    own = {(row["line"], row["label"], row["count"]) for row in rows
           if row["function"].startswith(("unresolved(", "through_inlined", "repeated("))}
    expected = {"dynamic call": "leaf", "splat": "gathered", "invokelatest": "merged",
                "inner": "leaf", "builtin splat": "tuple"}
    assert own == {(line_of("julia/" + COUNTS, mark), callee, 1)
                   for mark, callee in expected.items()}
    outer = f"unresolved(::Vector{{Any}}, ::Bool) ({COUNTS}:{line_of('julia/' + COUNTS, 'outer')})"
    inner = f"through_inlined ({COUNTS}:{line_of('julia/' + COUNTS, 'inner')})"
    assert ([outer, inner, "leaf"], 1) in [
        (stack[1:], count) for stack, count in killed.stacks("--of", "dynamic-sites", "--lines")]


@pytest.mark.parametrize("flags", [(), COUNTING], ids=["default", "calls"])
def test_conversions_have_their_types_counts_and_julias_own_bytes(record_julia, flags):
    wick = record_julia(CONVERSIONS, flags=flags, julia_flags=("-t4",))
    allocated = dict(map(str.split, wick.output.stdout.splitlines()))
    rows = wick.json("top", "--of", "convert")
    for case, mark, expected in ALLOCATING:
        if flags and case == "sometimes":
            expected = dict.fromkeys(expected, RUNS)
        assert conversions_on(rows, mark) == expected, case
        # Julia measured one of two rounds, and the first dynamic call fills a cache.
        recorded = sum(row["bytes"] for row in rows_on(rows, CONVERSIONS, mark))
        assert recorded == pytest.approx(2 * int(allocated[case]), rel=0.02 * (case == "dynamic"))
    assert conversions_on(rows, "threads allocate") == {(TO_FLOATS, True): 8000}
    for mark, count in {"number": RUNS, "vectorised": 10_007, "thirds": 100, "others": 200,
                        "threads count": 8000}.items():
        assert conversions_on(rows, mark) == ({(TO_FLOAT, True): count} if flags else {}), mark


def test_a_conversion_may_yield_and_the_collector_may_be_off(record_julia):
    rows = record_julia(CONVERSIONS, julia_flags=("-t4",)).json("top", "--of", "convert")
    for mark, count, size in (("yielding", 80, 2 * 16), ("uncollected", 40, 4 << 20)):
        found = rows_on(rows, CONVERSIONS, mark)
        assert sum(row["count"] for row in found) == count
        assert sum(row["bytes"] for row in found) == pytest.approx(count * size, rel=0.02)


def test_a_type_that_julia_forgets_is_not_guessed(record_julia, julia_version):
    wick = record_julia(CONVERSIONS, flags=COUNTING, julia_flags=("-t4",))
    labels = conversions_on(wick.json("top", "--of", "convert"), "forgotten")
    forgets = julia_version == "1.10"
    sources = ["?"] if forgets else ["Int8", "Int16"]
    assert labels == {(f"convert(::Type{{Doubled}}, ::{source})", True): 2 // len(sources)
                      for source in sources}
    assert any("a ? in a conversion" in note for note in wick.json("info")["notes"]) == forgets


def test_a_package_image_is_made_without_counters(record_julia, run_julia):
    wick = record_julia("precompiled_counts.jl", flags=COUNTING)
    assert wick.output.stdout == "[1.0, 2.0]\n"
    assert any("writes an image" in note for note in wick.json("info")["notes"])
    assert run_julia("precompiled_counts.jl", wick.folder).stdout == "[1.0, 2.0]\n"
