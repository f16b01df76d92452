"""Page faults and --event, on a program whose faults are known."""
import re

import pytest
from harness import line_of


@pytest.fixture(params=["wick_as_root", "wick_with_perf"])
def sampling(request):
    return request.getfixturevalue(request.param)


def on_line(wick, kind, mark, label=""):
    return sum(row["value"] for row in wick.json("top", "--of", kind)
               if row["line"] == line_of("faults.c", mark) and row["file"].endswith("faults.c")
               and (row["label"] or "") == label)


def total(wick, kind, label=None):
    return sum(weight for stack, weight in wick.stacks("--of", kind) if label in (None, stack[-1]))


def test_faults_of_threads_and_children_are_on_their_lines(sampling, build):
    major = int(sampling.record(build("faults.c"), flags=["--only", "faults"]).stdout)
    assert sampling.json("info")["lost_events"] == 0
    assert on_line(sampling, "faults", "touch", "minor") == 300
    assert on_line(sampling, "faults", "read", "major") == major
    if not major:
        pytest.skip("major faults are untested: this file system keeps its pages in memory")


def test_faults_keep_their_line_when_stacks_overflow(wick_as_root, build):
    wick_as_root.record(build("faults.c"), 5000, flags=["--only", "faults", "--buffer-size", "4M"])
    assert on_line(wick_as_root, "faults", "touch", "minor") == 5000
    assert wick_as_root.json("info")["truncated_stacks"] > 4000


def test_lost_faults_are_counted(sampling, build):
    sampling.record(build("faults.c"), 5000, flags=["--only", "faults", "--buffer-size", "64K"])
    missing = 5000 - on_line(sampling, "faults", "touch", "minor")
    assert 4000 < missing <= sampling.json("info")["lost_events"] < missing + 1000


def test_weights_sum_to_the_counter(sampling, build):
    sampling.record(build("faults.c"), flags=["--only", "faults", "--event", "minor-faults/37"])
    assert total(sampling, "event:minor-faults") == total(sampling, "faults", "minor") > 300
    sampled = on_line(sampling, "event:minor-faults", "touch")
    assert sampled % 37 == 0 and 0 < sampled <= 300 + 4 * 37


def test_lost_samples_stay_in_the_sum(sampling, build):
    sampling.record(build("faults.c"), 5000,
                    flags=["--only", "heap", "--event", "page-faults", "--buffer-size", "64K"])
    assert sampling.json("info")["lost_events"] > 4000
    assert 5000 < total(sampling, "event:page-faults") < 6000


def test_a_clock_counts_nanoseconds(sampling):
    script = "import time\nwhile time.process_time() < 0.2: sum(range(10000))"
    sampling.record("/usr/bin/python3", "-c", script, flags=["--event", "task-clock"])
    assert total(sampling, "event:task-clock") > 0.15e9
    assert re.search(r"event:task-clock: [\d.]+ m?s",
                     sampling.run("top", "--of", "event:task-clock").stdout)


@pytest.mark.parametrize("events, message", [
    (["cache-mises"], "no counter 'cache-mises'; did you mean cache-misses"),
    (["zzzzzz"], "try cycles"),
    (["page-faults/0"], "a whole number from 1"),
    (["cpu-clock/-5"], "a whole number from 10000"),
    (["faults", "page-faults/3"], "given twice")])
def test_a_wrong_counter_is_an_error(wick_with_perf, events, message):
    flags = [word for event in events for word in ("--event", event)]
    assert message in wick_with_perf.record("touch", "ran", flags=flags, status=1).stderr
    assert not (wick_with_perf.folder / "ran").exists()


def test_hardware_counters_work_or_are_refused_as_doctor_says(sampling):
    flags = ["--event", "cycles"]
    if "software counters only" in sampling.run("doctor").stdout:
        errors = sampling.record("true", flags=flags, status=1).stderr
        assert "cannot count cycles: it offers no hardware counters" in errors
    else:
        sampling.record("true", flags=flags)
        assert total(sampling, "event:cycles") > 10000


@pytest.mark.parametrize("flags", [["--with", "faults"], ["--event", "page-faults"]])
def test_without_perf_the_error_says_so(wick_without_perf, flags):
    errors = wick_without_perf.record("true", flags=flags, status=1).stderr
    assert "perf_event_open is refused" in errors
