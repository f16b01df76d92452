"""Dynamic calls in Julia, against a script of known behaviour and --trace-dispatch."""
import re
from collections import Counter

import pytest
from harness import line_of


@pytest.fixture(scope="session")
def recording(record_julia):
    return record_julia("dispatch.jl", julia_flags=("-t", "4"))


@pytest.fixture(scope="session")
def rows(recording):
    return recording.json("top", "--of", "dispatch")


def calls_at(rows, mark):
    line = line_of("julia/dispatch.jl", mark)
    calls = Counter()
    for row in rows:
        if (row["file"].endswith("dispatch.jl") and row["line"] == line
                and row["label"].startswith("area(")):
            calls[row["label"], row["target"]] += row["count"]
    return calls


def same(signature):
    return signature, signature


def test_each_type_at_a_site_has_its_count_and_target(rows):
    calls = calls_at(rows, "many types")
    assert {label: count for (label, _), count in calls.items()} == {
        f"area(::{name})": 500 for name in ("Circle", "Square", "Line{Int64}", "Type{Int64}",
                                            "Line{Vector{String}}", "Type{Float32}")}
    assert same("area(::Line{Vector{String}})") in calls
    # The method does not use the type, so Julia does not specialize it.
    assert ("area(::Type{Float32})", "area(::Type)") in calls


def test_a_hot_site_is_exact(rows):
    assert calls_at(rows, "one type") == {same("area(::Circle)"): 300_000}


def test_calls_that_the_runtime_makes_belong_to_the_line_that_asked(rows):
    assert calls_at(rows, "splat") == {same("area(::Square)"): 700}
    assert calls_at(rows, "latest") == {same("area(::Float64)"): 940}


def test_exceptions_pass_through_the_hook(recording, rows):
    assert calls_at(rows, "throws") == {same("area(::Nothing)"): 200,
                                        ("area(::String)", "no method"): 30}
    assert recording.output.stdout == "StackOverflowError\n"


def test_tasks_that_switch_on_four_threads(recording, rows):
    assert calls_at(rows, "in tasks") == {same("area(::Square)"): 400_000,
                                          same("area(::Symbol)"): 200}
    assert recording.json("info")["complete"]


def without_parameters(text):
    while (shorter := re.sub(r"\{[^{}]*\}", "", text)) != text:
        text = shorter
    return re.sub(r"\b(Vector|Matrix)\b", "Array", text.replace("GenericMemory", "Memory"))


def outline_of_traced(signature):
    """The callee and the outermost name of each argument's type, as wick prints them."""
    signature = re.sub(r'\b(\w+\.)+|var"|"| where \w+|:', "", signature[len("Tuple{"):-1])
    callee, *arguments = without_parameters(re.sub(r"^Type\{(\w+)", r"\1{", signature)).split(", ")
    callee = re.sub(r"^typeof\(+(.+?)\)+$", r"\1", re.sub("^#.+", r"(\g<0>)", callee))
    return f"{callee}({', '.join(arguments)})"


def test_every_signature_of_trace_dispatch_is_found(julia_version, run_julia, rows):
    if julia_version == "1.10":
        pytest.skip("--trace-dispatch is new in 1.12")
    run = run_julia("dispatch.jl", julia_flags=("-t", "4", "--trace-dispatch=stderr"))
    traced = set(map(outline_of_traced, re.findall(r"precompile\((Tuple.*)\)$", run.stderr, re.M)))
    found = {re.sub('var"|"|:', "", without_parameters(row["target"])) for row in rows}
    assert "area(Line)" in traced and len(traced) > 20
    assert traced - found == set()
