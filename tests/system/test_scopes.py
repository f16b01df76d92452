"""wick.h's scopes, units, tasks and runtime events, and what happens when they are misused."""
import signal
import subprocess
import time

import pytest
from harness import PROGRAMS, ROOT, by_scopes, line_of, run_script

MILLISECOND = 1e6


def units_of(wick):
    return {unit["name"]: unit for unit in wick.json("units")}


def scope_counts(wick, *arguments):
    return by_scopes(wick, "--of", "wall", "--weight", "count", *arguments)


@pytest.mark.parametrize("compiler,flags", [
    ("gcc", "-std=c99"), ("clang", "-std=c99"), ("gcc", "-std=c17 -O0 -no-pie -fno-pie"),
    ("g++", "-std=c++11"), ("clang++", "-std=c++11"), ("clang++", "-std=c++20")])
def test_header_with_and_without_wick(wick, build, compiler, flags):
    language = ["-x", "c++"] if "++" in compiler else ["-x", "c"]
    strict = ["-Wold-style-cast", "-Wzero-as-null-pointer-constant"] if "++" in compiler else []
    for switch in ([], ["-DWICK_DISABLE"]):
        subprocess.run(
            [compiler, *language, *flags.split(), *strict, *switch, "-Wall", "-Wextra",
             "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror", "-fsyntax-only",
             f"-I{ROOT}/include", "-"],
            input='#include <wick.h>\nvoid f(void) { WICK_SCOPE("a"); WICK_SCOPE("b"); }\n',
            text=True, check=True)
    program = build("reporting.c", *flags.split(), compiler=compiler)
    assert subprocess.check_output([program, "blocks"], text=True) == "0\n"
    assert wick.record(program, "blocks").stdout == "1\n"
    assert {(row["function"], row["file"], row["line"], row["count"])
            for row in wick.json("top", "--of", "wall")} == {
        (name, str(PROGRAMS / "reporting.c"), line_of("reporting.c", name), 10)
        for name in ("outer", "inner")}


def test_disabled_header_leaves_nothing(wick, build):
    program = build("reporting.c", "-DWICK_DISABLE")
    assert "wick" not in subprocess.check_output(["nm", program], text=True)
    assert wick.record(program, "blocks").stdout == "0\n"


def test_static_program_runs(build):
    assert subprocess.check_output([build("reporting.c", "-static"), "blocks"], text=True) == "0\n"


def test_phases_of_a_unit(wick, build):
    build("interpreter.c")
    start = time.monotonic_ns()
    run_script(wick, build, [
        "0 unit quick", "0 tag O0", "0 begin parse", "0 end", "0 finish",
        "0 unit slow", "0 tag O1", "0 tag O2", "0 begin optimise", "0 sleep - 100",
        "0 begin inline", "0 sleep - 300", "0 end", "0 end", "0 finish"])
    elapsed = time.monotonic_ns() - start
    slow = wick.json("units", "--sort", "time", "--name", "[qs]*")[0]
    assert (slow["name"], slow["kind"], slow["tags"]) == ("slow", "compilation", {"level": "O2"})
    phases = by_scopes(wick, "--of", "wall", "--unit", slow["id"])
    assert sum(phases.values()) == slow["time_ns"]
    # A sleep has no upper bound but the run's own length.
    assert slow["time_ns"] < elapsed
    assert 100 * MILLISECOND < phases["optimise",]
    assert 300 * MILLISECOND < phases["optimise", "inline"]
    moments = range(slow["start_ns"], slow["start_ns"] + slow["time_ns"], 140_000_000)
    glimpses = [by_scopes(wick, "--of", "wall", "--from", f"{moment}ns", "--to",
                          f"{moment + 5000}ns") for moment in moments]
    assert glimpses.count({("optimise", "inline"): 5000}) >= 2
    [bucket] = [row for row in wick.json("hist", "--name", "inline") if row["count"]]
    assert bucket["count"] == 1 and bucket["low"] <= phases["optimise", "inline"] <= bucket["high"]
    report = wick.run("report", "--unit", slow["id"]).stdout
    assert "optimise" in report and "inline" in report and "O2" in report


def test_cpu_and_malloc_carry_the_unit_and_scope(any_wick, build):
    run_script(any_wick, build, [
        "0 unit work", "0 handle - 1", "0 begin own", "0 malloc - 2 500", "0 burn - 200", "0 end",
        "1 enter - 1", "1 begin helping", "1 malloc - 3 500", "1 burn - 100", "1 end", "1 leave",
        "1 malloc - 4 500", "1 burn - 100", "2 release - 2", "0 finish"])
    unit = ["--unit", units_of(any_wick)["work"]["id"], "--frames", "scopes"]
    cpu = by_scopes(any_wick, *unit)
    assert cpu["own",] == any_wick.about(0.2)
    assert cpu["helping",] == any_wick.about(0.1)
    assert cpu[()] < 50 * MILLISECOND
    assert by_scopes(any_wick, "--of", "peak", *unit) == {("own",): 500, ("helping",): 500}
    assert by_scopes(any_wick, "--of", "live", *unit) == {("helping",): 500}


def test_tasks_keep_their_scopes_across_threads(wick, build):
    run_script(wick, build, [
        "0 create nodes 1", "0 begin scheduler", "0 task - 7", "0 unit job", "0 begin waiting",
        "0 sleep - 40", "0 task - 0", "0 alloc - 1 1 1", "0 sleep - 400",
        "1 task - 7", "1 alloc - 1 20 20", "1 sleep - 40", "1 end", "1 finish", "1 task - 0",
        "0 end"])
    wick.assert_whole()
    assert by_scopes(wick, "--of", "alloc") == {("scheduler",): 1, ("waiting",): 20}
    assert units_of(wick)["job"]["peak_requested"] == 20
    waiting = by_scopes(wick, "--of", "wall")["waiting",]
    assert 80 * MILLISECOND < waiting < wick.json("info")["duration_ns"] - 400 * MILLISECOND
    [bucket] = [row for row in wick.json("hist", "--name", "waiting") if row["count"]]
    assert bucket["count"] == 1 and bucket["low"] <= waiting <= bucket["high"]


def test_pause(any_wick, build):
    run_script(any_wick, build, [
        "0 begin before", "0 create nodes 1", "0 alloc - 1 5 5", "0 malloc - 2 700", "0 pause",
        "1 begin hidden", "1 alloc - 1 900 900", "1 malloc - 3 900", "1 burn - 200", "1 end",
        "1 release - 2", "0 resume", "0 release - 3", "0 alloc - 1 6 6", "0 end"])
    assert by_scopes(any_wick, "--of", "alloc") == {("before",): 11}
    heap = ["--category", "heap", "--frames", "scopes"]
    assert by_scopes(any_wick, "--of", "alloc", *heap)["before",] == 700
    assert by_scopes(any_wick, "--of", "live", *heap)["before",] == 0
    assert scope_counts(any_wick) == {("before",): 1}
    assert any_wick.total() < 100 * MILLISECOND
    assert "paused" in any_wick.gaps() and "free" not in any_wick.gaps()


def test_killed_unit_is_listed_with_all_its_data(wick, build):
    run_script(wick, build, [
        "0 unit whole", "0 finish", "0 unit doomed", "0 tag O3", "0 begin inline", "0 cache - 64",
        "0 create nodes 1", "0 alloc - 1 10 16", "0 alloc - 1 20 32", "0 kill"],
        status=128 + signal.SIGKILL)
    units = units_of(wick)
    assert units["whole"]["finished"] and not units["doomed"]["finished"]
    assert [units["doomed"][field] for field in (
        "peak_requested", "peak_allocated", "peak_backing", "regions", "tags")] == [
        30, 48, 64, 1, {"level": "O3"}]
    assert scope_counts(wick, "--unit", units["doomed"]["id"])["inline",] == 1


@pytest.mark.parametrize("script,text", [
    (["0 end"], "end without a begin"), (["0 finish"], "end without a begin"),
    (["0 unit a", "0 end", "0 finish"], "end without a begin"), (["0 resume"], "end without"),
    (["0 unit a", "0 begin b", "0 finish"], "left open"),
    (["0 begin a", "0 exit", "1 sleep - 1500"], "thread that exited"),
    (["0 unit a", "0 handle - 1", "0 finish", "1 enter - 1", "1 leave"], "had ended"),
    (["0 create a 1", "1 destroy - 1", "0 alloc - 1 5 5"], "destroyed"),
    (["0 create a 1", "0 destroy - 1", "0 destroy - 1"], "destroyed"),
    (["0 create a 1", "0 create a 2", "0 mark - 1 3", "0 rewind - 2 3"], "mark"),
    (["0 create a 1", "0 free - 1 0"], "unknown block"),
    (["0 create a 1", "0 block - 1 0 0 0", "0 block - 1 0 0 0"], "in use"),
    (["0 create a 1", "0 backing - 1 -5"], "more backing"),
    (["0 create a 1", "0 alloc - 1 -1 -1"], "size beyond")])
def test_misuse_is_counted_and_harms_nothing(wick, build, script, text):
    after = ["2 begin after", "2 create nodes 9", "2 alloc - 9 8 8", "2 end"]
    result = run_script(wick, build, script + after)
    assert "1 misuse of wick.h" in result.stderr
    assert text in wick.gaps() and text in wick.run("top", "--of", "wall").stderr
    assert by_scopes(wick, "--of", "peak") == {("after",): 8}


def test_runtime_events(wick, build):
    wick.record(build("reporting.c", "-fno-omit-frame-pointer"), "runtime")

    def rows(kind, *fields):
        return [tuple(row[field] for field in ("function", "label", "count", *fields))
                for row in wick.json("top", "--of", *kind.split())]

    assert rows("dispatch", "target") == [("runtime", "f(Int)", 7, "f(::Any)")]
    assert rows("convert", "implicit", "bytes") == [("runtime", "Int -> Float", 2, True, 16)]
    assert rows("peak --category objects", "value") == [
        ("runtime", "Vector", 1, 100), ("runtime", "Box", 1, 20)]
    assert rows("live --category objects", "value") == [("runtime", "Vector", 1, 100)]
    assert rows("safepoint", "value") == [("collect", "", 1, 5000)]
    [(function, label, count, pause)] = rows("gc", "value")
    assert (function, label, count) == ("collect", "full", 1) and pause > 20 * MILLISECOND
    assert scope_counts(wick)["GC", "sweep"] == 1
    assert "queue" in wick.run("report", "--unit", 1).stdout
    assert sorted(stack[-3:-1] for stack, size in wick.stacks("--of", "alloc") if size == 4321) == [
        ["runtime", name] for name in ("[unknown]", "first version", "second version")]
