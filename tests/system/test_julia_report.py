"""The report's findings on survivors, recompilation and safepoints, and sites that never ran."""
import pytest
from harness import line_of


def line(mark):
    return line_of("julia/findings.jl", mark)


@pytest.fixture
def recording(record_julia):
    return record_julia("findings.jl", julia_flags=["--threads=2"])


def finding(wick, kind, mark):
    [found] = [found for found in wick.json("report")["runtime"]["findings"]
               if (found["kind"], found["line"]) == (kind, line(mark))]
    return found


@pytest.mark.sanitized
def test_survivors(recording):
    assert [(found["label"], found["count"], found["estimated"])
            for found in recording.json("report")["runtime"]["findings"]
            if found["kind"] == "survival"] == [("Node", 500_000, True)]


def test_a_forced_collection_is_not_blamed_on_allocation(recording):
    assert finding(recording, "collection", "forces")["count"] == 1
    assert not any("behind 4" in found["sentence"]
                   for found in recording.json("report")["runtime"]["findings"])


def test_recompilation_names_its_cause(recording):
    found = finding(recording, "recompilation", "recompiles")
    assert found["label"].startswith("scaled(::") and not found["estimated"]
    assert (f"from findings.jl:{line('invalidated')}, invalidated by the definition of factor at "
            f"findings.jl:{line('second definition')}.") in found["sentence"]


def test_slow_safepoint(recording):
    assert 1 <= finding(recording, "safepoint", "waits")["count"] <= 3


def test_trim_lists_a_call_that_never_ran(recording):
    listed = recording.json("report", "--trim")
    assert listed["includes_sites_not_run"]
    [row] = [row for row in listed["likely_blockers"] if row["line"] == line("never runs")]
    assert not row["ran"] and row["count"] == 0 and row["label"].startswith("abs")
    assert all(row["line"] < line("recompiles") for row in listed["likely_blockers"])
