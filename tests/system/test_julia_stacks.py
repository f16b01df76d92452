"""The stacks of Julia programs whose call chains are known."""
import os
import re

import pytest
from harness import line_of

SCRIPT = "stacks.jl"
OUTER = "outer(::Int64, ::Int64, ::Vector{Float64})"


def at(function, mark):
    return f"{function} ({SCRIPT}:{line_of('julia/' + SCRIPT, mark)})"


def top_level(mark):
    return at("top-level scope", mark)


GRAB = [at(OUTER, "outer"), at("helper", "helper grabs"), at("grab(::Int64)", "grab")]
SPIN = [at(OUTER, "outer"), at("helper", "helper spins"), at("spin(::Int64)", "spin"),
        at("step", "step")]


def record(record_julia, *flags):
    return record_julia(SCRIPT, flags=flags, julia_flags=("--threads=4",))


@pytest.fixture
def recorded(record_julia):
    return record(record_julia)


@pytest.fixture(params=[(), ("--sampler", "agent", "--only", "cpu")], ids=["default", "agent"])
def sampled(record_julia, request):
    return record(record_julia, *request.param)


def contains(stack, chain):
    return any(stack[start:start + len(chain)] == chain for start in range(len(stack)))


def grabs(wick, *arguments):
    """The stacks of the script's calls of malloc, with their bytes."""
    return [(stack, size) for stack, size in
            wick.stacks("--of", "alloc", "--category", "heap", *arguments)
            if any(frame.startswith("grab(") for frame in stack)]


def grab_of(wick, size):
    return next(stack for stack, total in grabs(wick, "--lines") if total % size == 0)


def test_samples_have_signatures_lines_and_inlined_frames(sampled):
    chain = ["julia", top_level("first statement"), *SPIN]
    assert any(stack[:len(chain)] == chain for stack, _ in sampled.stacks("--lines"))


def test_samples_pass_through_c_and_end_at_the_start_of_a_task(sampled):
    spinning = [stack for stack, _ in sampled.stacks("--lines") if contains(stack, SPIN)]
    assert any(stack[1].startswith("start_task") and at("in_task(::Int64)", "in task") in stack
               for stack in spinning)
    assert any(stack[1] == top_level("second statement") and "qsort" in stack[3]
               for stack in spinning)


def test_nearly_all_samples_are_whole_and_named(sampled):
    stacks = sampled.stacks("--weight", "count")
    broken = sum(count for stack, count in stacks if {"[truncated]", "[unknown]"} & set(stack))
    assert broken <= max(2, sum(count for _, count in stacks) / 100)
    names = {frame for stack, _ in stacks for frame in stack}
    assert not [name for name in names if re.match(r"(julia|japi\d)_.*_\d+", name)]


def test_precompiled_code_has_its_specialization(sampled):
    names = {frame for stack, _ in sampled.stacks() if "in_images()" in stack for frame in stack}
    assert "dec(::UInt64, ::Int64, ::Bool)" in names


def test_package_images_have_specializations_and_files(recorded):
    frames = {frame for stack, _ in recorded.stacks("--of", "alloc", "--lines") for frame in stack}
    expected = re.compile(r"#DefaultTestSet#\d+\(::Bool, .*::Type{DefaultTestSet}.*\(Test\.jl:")
    assert any(map(expected.match, frames))
    assert not [unit for unit in recorded.json("units") if "#DefaultTestSet#" in unit["name"]]


@pytest.mark.sanitized
def test_hooked_calls_have_exact_stacks(recorded):
    assert grab_of(recorded, 70_001)[:5] == ["julia", top_level("first statement"), *GRAB]

    callback = grab_of(recorded, 70_002)
    assert callback[1:3] == [top_level("second statement"),
                             at("sort_in_c(::Vector{Int32})", "qsort")]
    assert "qsort" in callback[3]
    assert contains(callback, [at("compare(::Ptr{Int32}, ::Ptr{Int32})", "compare"), *GRAB])

    task = grab_of(recorded, 70_003)
    assert task[1].startswith("start_task")
    assert task[3:7] == [at("in_task(::Int64)", "in task"), *GRAB]
    assert (task, 8 * 25 * 70_003) in grabs(recorded, "--lines")


@pytest.mark.parametrize("size, mark", [(70_004, "in a block"), (70_005, "in a macro"),
                                        (70_006, "in a loop"), (70_009, "in a module")])
def test_top_level_code_has_its_line(recorded, size, mark):
    assert grab_of(recorded, size)[:3] == ["julia", top_level(mark), GRAB[-1]]


@pytest.mark.parametrize("size, mark", [(70_007, "under a macro that compiles"),
                                        (70_008, "under a macro")])
def test_a_macro_does_not_lend_its_line_to_the_script(recorded, size, mark):
    stack = grab_of(recorded, size)
    assert [frame for frame in stack if SCRIPT in frame] == [top_level(mark), GRAB[-1]]
    last_line = line_of("julia/" + SCRIPT, "last")
    assert all(row["line"] <= last_line for row in recorded.json("top", "--of", "alloc")
               if row["file"].endswith(SCRIPT))


def test_plumbing_is_folded_and_weights_stay(recorded):
    folded, full = recorded.stacks(), recorded.stacks("--internals")
    assert sum(weight for _, weight in folded) == sum(weight for _, weight in full)
    plumbing = {"jl_apply", "do_call", "eval_body", "jl_toplevel_eval_flex", "true_main"}
    assert plumbing <= {frame for stack, _ in full for frame in stack}
    callers = {frame for stack, _ in folded for frame in stack[:-1]}
    assert not callers & (plumbing | {"ijl_apply_generic"})
    assert not [frame for frame in callers if frame.startswith(("jfptr", "include_string"))]
    assert {"jl_compile_method_internal", "jl_type_infer"} <= callers


def test_sites_are_the_users_lines(recorded):
    objects = recorded.json("top", "--of", "alloc", "--category", "objects", "--weight", "count")
    assert {(row["function"], row["line"]) for row in objects if row["count"] >= 300_000} == {
        ("in_images()", line_of("julia/" + SCRIPT, "base"))}
    # Julia's own start has no line of the user's, and falls back on the innermost frame.
    files = {row["file"] for row in objects if row["file"].endswith(".jl")}
    assert files and all(os.path.isabs(file) and os.path.exists(file) for file in files)

    compiling = [row for row in recorded.json("top") if row["function"] == "top-level scope"]
    assert compiling and all(row["file"].endswith(SCRIPT) for row in compiling)


def test_the_environment_is_unchanged(recorded):
    assert recorded.output.stdout == "listener: false\n"


def test_stacks_are_exact_where_addresses_are_used_again(record_julia):
    wick = record_julia("stacks_stress.jl")
    assert wick.output.stdout == "overflow: true\n"
    totals = dict.fromkeys(["left()", "right()", "on_task()", None], 0)
    for stack, size in grabs(wick):
        assert "[truncated]" not in stack
        totals[next((frame for frame in stack if frame in totals), None)] += size
    assert totals == {"left()": 100 * 70_011, "right()": 100 * 70_012, "on_task()": 60 * 70_013,
                      None: 70_014}


@pytest.mark.parametrize("arguments, status, name", [((), 0, "exec_options(::JLOptions)"),
                                                     (("kill",), 137, "exec_options")])
def test_precompiled_code_is_named_at_exit_or_else_plainly(record_julia, arguments, status, name):
    """Without CPU samples, the program's exit is the only time at which the agent answers."""
    wick = record_julia("stacks_ending.jl", *arguments, flags=("--only", "heap"), status=status)
    stacks = [stack for stack, _ in wick.stacks("--of", "alloc", "--internals")]
    assert any(name in stack and "grab()" in stack for stack in stacks)
