"""The report's findings on a runtime, from a program whose events are known to the last one."""
import shutil

import pytest
from harness import PROGRAMS, line_of

MILLISECOND = 1e6


def line(mark):
    return line_of("managed.c", mark)


@pytest.fixture
def unsampled(wick, build):
    """Without CPU samples an estimate is its price alone."""
    wick.record(build("managed.c"), flags=["--only", "scopes,dispatch,objects,gc"])
    return wick


def test_findings_are_ranked_and_explained(unsampled):
    runtime = unsampled.json("report")["runtime"]
    assert runtime["name"] is None and runtime["dispatch"]["count"] == 5200001
    costs = [finding["cost_ns"] for finding in runtime["findings"]]
    assert costs == sorted(costs, reverse=True)
    found = {finding["line"]: finding for finding in runtime["findings"]}
    assert {number: (finding["kind"], finding["value"], finding["estimated"])
            for number, finding in found.items()} == {
        line("lost"): ("dispatch", 4000000, True), line("many"): ("dispatch", 1200000, True),
        line("implicit"): ("conversion", 400000000, True),
        line("allocation"): ("allocation", 100000000, True),
        line("slow safepoint"): ("safepoint", 2000000, False)}
    assert found[line("lost")]["cost_ns"] == 200 * MILLISECOND
    assert found[line("lost")]["sentence"] == (
        "4,000,000 dynamic calls of area(::Disc): one type only, so inference lost it.")
    assert found[line("many")]["sentence"] == (
        "1,200,000 dynamic calls of (::Scale{(1, 2)}) with 3 types of arguments, "
        "most often (::Scale{(1, 2)})(::Big).")
    text = unsampled.run("report").stdout
    assert f"~200 ms  dispatch at managed.c:{line('lost')}" in text and "~ is estimated" in text


def test_samples_bring_an_estimate_down(wick, build):
    wick.record(build("managed.c"))
    found = wick.json("report")["runtime"]["findings"]
    assert "safepoint" in {finding["kind"] for finding in found}
    assert all(finding["cost_ns"] < 40 * MILLISECOND for finding in found
               if finding["kind"] == "dispatch")


def test_top_says_why(unsampled):
    assert {(row["line"], row["target"], row["types"])
            for row in unsampled.json("top", "--of", "dispatch")} >= {
        (line("lost"), "area(::Disc)", 1), (line("many"), "scale(::Any)", 3)}
    rows = unsampled.run("top", "--of", "dispatch").stdout.splitlines()
    assert [row.split("  ")[-1] for row in rows if "area" in row or "Scale" in row] == [
        "1 type: not inferred", "3 types", "3 types", "3 types"]
    assert not any("type" in row for row in rows if "once" in row)
    conversions = unsampled.run("top", "--of", "convert").stdout
    assert conversions.count("implicit") == 2 and conversions.count("explicit") == 1


def test_trim_lists_each_line_and_is_no_proof(unsampled):
    listed = unsampled.json("report", "--trim")
    assert [(row["line"], row["count"]) for row in listed["likely_blockers"]] == [
        (line("lost"), 4000000), (line("many"), 1200000), (line("cheap call"), 1)]
    text = " ".join(unsampled.run("report", "--trim").stdout.split())
    assert "likely blockers, not a proof" in text and "only of the calls that ran" in text


def test_a_program_without_a_runtime(wick):
    wick.record("true")
    assert wick.json("report")["runtime"] is None
    assert "dispatch" in wick.run("report", "--trim", status=1).stderr


def test_source_is_quoted_only_while_it_is_unchanged(wick, build, folder):
    source = folder / "managed.c"
    shutil.copy(PROGRAMS / "managed.c", source)
    wick.record(build(str(source), f"-I{PROGRAMS}"))
    assert "// lost" in wick.run("report", "--trim", env={"COLUMNS": "300"}).stdout
    source.write_text(source.read_text() + "\n")
    assert "// lost" not in wick.run("report", "--trim", env={"COLUMNS": "300"}).stdout
