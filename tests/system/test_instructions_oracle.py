"""Every count of `--instructions` is callgrind's, and the program's output is unchanged."""
import copy

import pytest
from callgrind import run_callgrind
from counts_oracle import Oracle, counted_rows

BUILDS = [
    *[f"{compiler} {level}" for compiler in ("gcc", "clang") for level in ("-O0", "-O2", "-O3")],
    "gcc -Os -fno-pie -no-pie -fcf-protection -fno-plt",
    "clang -O2 -fno-pie -no-pie -fcf-protection"]
CPP_COMPILERS = {"gcc": "g++", "clang": "clang++"}
# valgrind 3.19 cannot read clang's DWARF 5.
DEBUG = "-gdwarf-4"


def record(wick, command, patterns, expected_output):
    flags = [word for pattern in patterns for word in ("--instructions", pattern)]
    assert wick.record(*command, flags=flags).stdout == expected_output


def compare(wick, path, modules, chosen):
    """Fails on a wrong count. Gives the symbols of the chosen functions that were not counted."""
    oracle, counted = Oracle(path, modules), counted_rows(wick, path)
    assert oracle.all_differences(counted) == []
    refused = [function for function in oracle.functions.values()
               if chosen(function) and function.entry not in counted]
    return {function.symbol for function in refused}


def is_case(function):
    return "case_" in function.symbol


def notes_of(wick):
    return wick.json("info")["notes"]


@pytest.mark.parametrize("options", BUILDS)
def test_c_flows(wick, build, options):
    compiler, *flags = options.split()
    program = build("oracle/flows.c", DEBUG, *flags, compiler=compiler)
    library = build("oracle/library.c", DEBUG, "-shared", "-fPIC",
                    *[flag for flag in flags if "pie" not in flag], compiler=compiler)
    output, modules = run_callgrind([program, library])
    record(wick, [program, library], ["case_*"], output)
    assert compare(wick, program, modules, is_case) == set(), notes_of(wick)
    assert compare(wick, library, modules, is_case) == set(), notes_of(wick)


@pytest.mark.parametrize("options", BUILDS)
def test_exceptions(wick, build, options):
    compiler, *flags = options.split()
    program = build("oracle/throws.cpp", DEBUG, *flags, compiler=CPP_COMPILERS[compiler])
    output, modules = run_callgrind([program])
    record(wick, [program], ["*case_*"], output)
    assert compare(wick, program, modules, is_case) == set(), notes_of(wick)


def test_handwritten_code_is_exact_or_refused_by_name(wick, build):
    program = build("oracle/handwritten.c")
    output, modules = run_callgrind([program])
    record(wick, [program], ["case_*", "odd_*"], output)
    refused = compare(wick, program, modules, lambda f: f.symbol.startswith(("case_", "odd_")))
    assert [name for name in refused if name.startswith("case_")] == [], notes_of(wick)
    assert refused == {note.split(":")[0] for note in notes_of(wick) if ": not counted: " in note}


def test_a_program_with_no_room_below_it(wick, build):
    """As a large one that is not position-independent, whose copies outgrow the first 4 MB."""
    program = build("oracle/handwritten.c", "-no-pie", "-Wl,-Ttext-segment=0x10000")
    output, modules = run_callgrind([program])
    record(wick, [program], ["case_*"], output)
    assert compare(wick, program, modules, is_case) == set(), notes_of(wick)


def test_sweep_of_sqlite(wick, build):
    program = build("oracle/database.c", "-l:libsqlite3.a", "-lm")
    output, modules = run_callgrind([program])
    called = {function.symbol for function in Oracle(program, modules).called()}
    assert len(called) > 1000
    # A clone such as NAME.isra.0 goes by its function's name.
    record(wick, [program], sorted({symbol.split(".")[0] for symbol in called}), output)
    refused = compare(wick, program, modules, lambda function: function.symbol in called)
    assert len(refused) <= 0.05 * len(called), notes_of(wick)


def test_the_comparison_can_fail(wick, build):
    program = build("oracle/handwritten.c")
    output, modules = run_callgrind([program])
    record(wick, [program], ["case_counted_loops", "case_flags_over_table"], output)
    oracle, counted = Oracle(program, modules), counted_rows(wick, program)
    assert oracle.all_differences(counted) == []

    def after(flow, spoil):
        spoilt = copy.deepcopy(counted)
        spoil(*next((rows, row) for rows in spoilt.values() for row in rows if row["flow"] == flow))
        (difference,) = oracle.all_differences(spoilt)
        return difference

    assert " ran " in after("return", lambda _, row: row.update(count=row["count"] + 1))
    assert "is taken" in after("branch", lambda _, row: row.update(taken=row["taken"] - 1))
    assert "goes to" in after("indirect", lambda _, row: row["targets"].pop())
    assert "has no row" in after("return", lambda rows, row: rows.remove(row))
    assert "calls, not" in after("return", lambda rows, _: rows[0].update(calls=0))
