"""Julia's compilations and collections, against what Julia itself says of them."""
import re

import pytest
from harness import line_of

SUBJECTS, CALLS = "julia/compile_subjects.jl", "julia/compile_calls.jl"


def compilations(wick):
    return sorted(wick.json("units", "--kind", "compilation"), key=lambda unit: unit["id"])


def named(units, name):
    return [unit for unit in units if unit["name"] == name]


def misuse(wick):
    return [line for line in wick.gaps().splitlines()
            if "wick.h" in line or "scopes:" in line or "in this Julia" in line]


@pytest.fixture
def calls(record_julia):
    return record_julia("compile_calls.jl", julia_flags=["--trace-compile=trace.jl"])


@pytest.fixture
def interruptions(record_julia):
    return record_julia("compile_interruptions.jl", flags=["--only", "compile,gc"],
                        julia_flags=["--threads=2"])


@pytest.fixture
def collections(record_julia):
    return record_julia("collections.jl", julia_flags=["--threads=4", "--gcthreads=2"])


def test_a_compilation_has_its_method_trigger_phases_and_memory(calls):
    first, second = named(compilations(calls), "uses_helper(::Int64)")
    assert first["tags"]["method"].endswith(f"subjects.jl:{line_of(SUBJECTS, 'uses_helper')}")
    assert first["tags"]["precompile"] == "precompile(Tuple{typeof(Main.uses_helper), Int64})"
    assert "recompile" not in first["tags"] and second["tags"]["recompile"] == "true"
    assert re.fullmatch(f"helper at .*compile_calls.jl:{line_of(CALLS, 'invalidation')}",
                        second["tags"]["invalidated_by"])
    assert first["peak_requested"] > 100_000 and first["peak_backing"] == 0
    phases = {tuple(stack[1:]) for stack, _ in calls.stacks("--of", "wall", "--unit", first["id"])}
    assert {phase for phase in phases if phase and phase[0] != "GC"} == {
        ("inference",), ("codegen",), ("LLVM",)}
    assert misuse(calls) == []


def test_a_compilation_has_the_line_that_triggered_it(calls):
    units = compilations(calls)
    assert [unit["trigger"]["line"] for unit in named(units, "uses_helper(::Int64)")] == [
        line_of(CALLS, "first use"), line_of(CALLS, "second use")]
    [unit] = named(units, "takes(::Box{Vector})")
    assert unit["trigger"]["line"] == line_of(SUBJECTS, "call")
    assert f"compile_subjects.jl:{line_of(SUBJECTS, 'call')}" in calls.run(
        "units", "--name", "takes(::Box{Vector})").stdout


def test_the_compilers_memory_is_under_one_frame(calls):
    unit = named(compilations(calls), "uses_helper(::Int64)")[0]
    stacks = calls.stacks("--of", "alloc", "--category", "heap", "--unit", unit["id"])
    assert stacks and all(stack[-1] == "[compiler]" for stack, _ in stacks)


def test_nested_compilations_count_once(calls):
    units = compilations(calls)
    ids = {unit["id"] for unit in units}
    assert named(units, "needed_by_generator(::UInt8)")[0]["parent"] in ids
    assert named(units, "top-level scope")
    outermost = sum(unit["time_ns"] for unit in units if unit["parent"] not in ids)
    buckets = calls.json("hist", "--of", "compile")
    assert calls.total("--of", "compile") == sum(row["total"] for row in buckets) == outermost
    assert sum(row["count"] for row in buckets) == len(units)


def test_types_are_named_as_julia_shows_them(calls):
    shown = re.sub(r"\b(Main|Shapes|Inner|Printf)\.", "", calls.output.stdout).splitlines()
    names = {unit["name"] for unit in compilations(calls)}
    assert len(shown) > 40
    assert [type for type in shown if f"takes(::Box{{{type}}})" not in names] == []


def test_every_traced_signature_is_found_and_julia_runs_the_export(calls, run_julia):
    exported = calls.run("export", "--format", "precompile", "-o", "statements.jl")
    assert exported.stderr.count("left out 1 compilation") == 3
    units = [unit["tags"] for unit in compilations(calls) if "precompile" in unit["tags"]]
    (calls.folder / "tags.jl").write_text("".join(
        tags["precompile"] + " # recompile" * ("recompile" in tags) + "\n" for tags in units))
    again = run_julia("compile_calls.jl", calls.folder / "statements.jl", calls.folder,
                      julia_flags=["--trace-compile=stderr"])
    assert again.returncode == 0, again.stderr
    compared, *missing = again.stdout.splitlines()
    assert int(compared) > 70
    # Three have no statement, and Julia's own misspell a Char and an Int32.
    assert [line for line in missing
            if not re.search(r"UnitRange|\$name|xxxx|Char\(0x|Box\{7\}", line)] == []
    during_calls = again.stderr.split("CALLS\n")[1]
    assert during_calls.count("Main.takes") == 3
    assert "Main.with_keywords" not in during_calls


def test_compilations_end_when_an_exception_leaves_them(interruptions):
    units = compilations(interruptions)
    assert all(unit["finished"] for unit in units)
    assert misuse(interruptions) == []
    ids = {unit["id"] for unit in units}
    rows = interruptions.json("top", "--of", "gc")
    for mark, count in (("after an exception", 2), ("after an overflow", 4)):
        line = line_of("julia/compile_interruptions.jl", mark)
        assert sum(row["count"] for row in rows if row["line"] == line) == count
    for case in ("generator", "overflow", "switch", "interrupt"):
        [unit] = named(units, f"after(::Val{{:{case}}})")
        assert unit["parent"] not in ids
        stacks = interruptions.stacks("--of", "compile", "--unit", unit["id"])
        assert not any("[compiler]" in stack for stack, _ in stacks)


def test_compilations_that_nest_too_deeply_are_admitted(record_julia, calls):
    wick = record_julia("compile_nesting.jl", flags=["--only", "compile"],
                        julia_flags=["--compile=min"])
    assert "nest too deeply" in wick.gaps() and "nest too deeply" not in calls.gaps()


def test_a_compilation_follows_its_task(interruptions, julia_version):
    is_free = julia_version == "1.10"
    assert interruptions.output.stdout == ("moved\n" if is_free else "stayed\n")
    units = {unit["id"]: unit for unit in compilations(interruptions)}
    [inside] = named(units.values(), "after(::Val{:inside})")
    assert units[inside["parent"]]["name"] == "top-level scope"
    for unit in named(units.values(), "after(::Val{:meanwhile})"):
        assert unit["parent"] not in units
    assert any("meanwhile" in frame for stack, _ in interruptions.stacks("--of", "gc")
               for frame in stack)


def test_collections_agree_with_julias_counters(collections):
    output = collections.output.stdout
    count, full, time, mark, sweep, safepoint, called_back = map(int, re.findall(r"\d+", output))
    callbacks = len(re.findall("[\0-\2]", output))
    assert callbacks >= called_back > 4
    rows = collections.json("top", "--of", "gc")
    assert sum(row["count"] for row in rows) == count
    assert sum(row["count"] for row in rows if row["label"] == "full") == full > 0
    assert {row["label"] for row in rows} == {"full", "incremental"}
    # The world may stop, and the callback run, for a collection that is then called off.
    for kind, expected in (("gc", count), ("safepoint", count + callbacks - called_back)):
        assert sum(row["count"] for row in collections.json("hist", "--of", kind)) == expected
    assert collections.total("--of", "safepoint") == safepoint
    # wick's spans enclose Julia's, by as much as a busy machine likes.
    phases = {stack[2]: weight for stack, weight in collections.stacks("--of", "wall")
              if len(stack) == 3 and stack[1] == "GC"}
    assert set(phases) == {"stopping the world", "mark", "sweep"}
    assert phases["mark"] >= 0.98 * mark and phases["sweep"] >= 0.98 * sweep
    assert collections.total("--of", "gc") >= 0.98 * time
    assert misuse(collections) == []


def test_a_collection_has_its_trigger_and_freed_bytes(collections):
    rows = collections.json("top", "--of", "gc", "--weight", "bytes")
    freed = {line: sum(row["value"] for row in rows if row["line"] == line_of(
        "julia/collections.jl", line)) for line in ("frees the block", "pressure")}
    assert 50_000_000 <= freed["frees the block"] < 70_000_000
    assert freed["pressure"] > 100_000_000


def test_finalizers_are_no_part_of_a_pause(collections):
    stacks = collections.stacks("--of", "alloc", "--category", "heap", "--frames", "scopes")
    assert sum(weight for _, weight in stacks) >= 1 << 30
    assert sum(weight for stack, weight in stacks if "GC" in stack) < 1 << 30


PLAIN = ['precompile(Tuple{typeof(Base.:(+)), Val{(:a, -1)}, (Ref{T1} where Int64<:T1<:Any)})',
         'precompile(Tuple{Base.var"#1#2", Val{Symbol("a b")}, Val{Core.bitcast(Char, 0x00)}})']
CODE = ['exit()', 'precompile(Tuple{exit()})', 'precompile(Tuple{}); exit()',
        'precompile(Tuple{})\nexit()', 'precompile(Tuple{typeof(exit())})',
        'precompile(Val{Symbol("$(exit())")})', 'precompile(Val{Symbol("\\")})',
        'precompile(Val{@m})', 'precompile(Val{`ls`})', 'precompile(Val{r"a"})',
        'precompile(Val{Base.:(exit())})', 'precompile(Val{var"a\nb"})', 'precompile(Val{(f)(1)})',
        'precompile(Tuple{Int64', 'precompile(' + '(' * 1000]


def test_export_writes_only_type_expressions(wick, build):
    wick.record(build("unit_tags.c"), *(word for text in PLAIN + CODE + PLAIN
                                        for word in ("precompile", text)))
    result = wick.run("export", "--format", "precompile", "-o", "-")
    assert result.stdout.splitlines() == PLAIN
    assert f"refused {len(CODE)} statements" in result.stderr


def test_export_says_what_it_lacks(wick, build):
    wick.record(build("unit_tags.c"))
    assert "Julia code" in wick.run("export", "--help").stdout
    assert "--format" in wick.run("export", "-o", "-", status=2).stderr
    assert "-o OUT" in wick.run("export", "--format", "precompile", status=2).stderr
    assert "precompile" in wick.run("export", "--format", "other", "-o", "-", status=2).stderr
    failed = wick.run("export", "--format", "precompile", "-o", "out.jl", status=1)
    assert "without the source compile" in failed.stderr
    assert not (wick.folder / "out.jl").exists()
