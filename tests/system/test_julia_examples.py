"""The cases of docs/julia.md: each symptom is found on its line, and is gone after the fix."""
import pytest
from harness import ROOT

MEBIBYTE = 1 << 20


def line_with(script, text):
    lines = (ROOT / "examples/julia" / script).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def record_pair(record_julia, case, flags=()):
    before, after = (record_julia(f"examples/{case}_{state}.jl", flags=flags)
                     for state in ("before", "after"))
    assert before.output.stdout == after.output.stdout != ""
    return before, after


def findings(wick, *kinds):
    runtime = wick.json("report")["runtime"]
    assert runtime["name"] == "Julia"
    # Neither Julia's start-up nor its compiler is the user's.
    assert all("/examples/" in finding["file"] for finding in runtime["findings"])
    return [finding for finding in runtime["findings"] if finding["kind"] in kinds]


def large(found):
    """A collection that the compiler caused gives even a small allocation some cost."""
    return [finding for finding in found if finding["value"] > 4 * MEBIBYTE]


def test_implicit_conversion(record_julia, julia_version):
    before, after = record_pair(record_julia, "conversion")
    [finding] = findings(before, "conversion")
    assert finding["line"] == line_with("conversion_before.jl", "window.samples =")
    assert finding["count"] == 300_000 and finding["value"] >= 300_000 * 256 * 8
    assert "implicit conversions" in finding["sentence"]
    # 1.10 does not keep the types of a call that it has inlined.
    assert "SubArray" in finding["label"] or julia_version == "1.10"
    assert large(findings(before, "allocation")) == []
    assert large(findings(after, "conversion", "allocation")) == []


def test_macros(record_julia):
    before, after = record_pair(record_julia, "macros", flags=["--with", "calls"])

    def time_at(wick, script, text):
        return sum(row["value"] for row in wick.json("top") if row["file"].endswith(script)
                   and row["line"] == line_with(script, text))

    def calls(wick, name):
        return sum(row["count"] for row in wick.json("top", "--of", "calls")
                   if row["label"].startswith(name + "("))

    asserting = time_at(before, "macros_before.jl", "@assert")
    assert asserting > 2 * time_at(before, "macros_before.jl", "low, high = table")
    assert time_at(after, "macros_after.jl", "@assert") < asserting / 4
    assert (calls(before, "middle"), calls(after, "middle")) == (5_000_000, 0)
    assert calls(before, "position") == 0 and before.under("position") >= asserting


@pytest.mark.sanitized
def test_dispatch(record_julia):
    before, after = record_pair(record_julia, "dispatch")
    line = line_with("dispatch_before.jl", "total += kinetic")
    [finding] = findings(before, "dispatch")
    assert (finding["line"], finding["types"]) == (line, 1)
    assert finding["sentence"].startswith(
        "2,000,000 dynamic calls of kinetic(::Particle{Float64}): one type only")
    report = before.run("report").stdout
    assert f"dispatch at dispatch_before.jl:{line}  total += kinetic(particle)" in report
    assert len(report.splitlines()) <= 40
    assert findings(after, "dispatch") == []

    assert [(row["line"], row["ran"]) for row in
            before.json("report", "--trim")["likely_blockers"]] == [(line, True)]
    assert after.json("report", "--trim")["likely_blockers"] == []


def test_gc_pressure(record_julia):
    before, after = record_pair(record_julia, "pressure")
    [finding] = large(findings(before, "allocation"))
    assert finding["line"] == line_with("pressure_before.jl", "inner = (")
    assert finding["value"] >= 10_000 * 5 * 1998 * 8 and "collections" in finding["sentence"]
    assert large(findings(after, "allocation")) == []
    collections = [wick.json("report")["runtime"]["collections"]["count"]
                   for wick in (before, after)]
    assert collections[0] > collections[1]
