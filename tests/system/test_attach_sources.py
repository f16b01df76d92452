"""The sources that need no agent give under -p what they give for a program that wick starts."""
import os
import resource
import shutil
import time

import pytest
from attaching import attached, finish, record_work, running, work
from harness import SECOND

PAGES_EACH = 16


@pytest.fixture
def program(build):
    return build("running.c")


def faults_of_crowd(wick, program, threads, chains):
    """Each thread takes the same number of faults, so one that is missed or doubled shows."""
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < (threads + 500) * 3 * os.cpu_count():
        pytest.skip("NOT TESTED: ulimit -Hn is too low for this many threads and CPUs")
    with running(wick, program, "crowd", threads, chains) as target:
        [count] = record_work(wick, target, "--only", "faults")
    assert "faster than" not in wick.gaps()
    return wick.under("touch_pages", "--of", "faults"), int(count) * PAGES_EACH


def assert_exact(wick, found, expected):
    assert expected - wick.json("info")["lost_events"] <= found <= expected


def test_a_thousand_threads(wick_with_perf, program):
    found, expected = faults_of_crowd(wick_with_perf, program, 1000, 0)
    assert expected == 1000 * PAGES_EACH
    assert_exact(wick_with_perf, found, expected)


def test_threads_that_start_meanwhile_count_once(either_wick, program):
    assert_exact(either_wick, *faults_of_crowd(either_wick, program, 20, 8))


def test_a_fork_that_is_under_way(wick_with_perf, program):
    wick = wick_with_perf
    with running(wick, program, "litter") as target:
        with attached(wick, target, "--only", "faults") as recorder:
            target.stdin.write("x")
            target.stdin.flush()
            assert target.stdout.readline() == "ready\n"
            await_flush(wick)
            [count] = work(target)
            finish(recorder)
    assert_exact(wick, wick.under("touch_pages", "--of", "faults"), int(count) * PAGES_EACH)


def await_flush(wick):
    """By its first flush wick has made its last search for threads."""
    for _ in range(200):
        time.sleep(0.5)
        if (wick.folder / "profile.wick").exists() and wick.json("info")["duration_ns"] > 0.8e9:
            return
    pytest.fail("the recording does not grow")


def test_waits(either_wick, program):
    with running(either_wick, program, "calls") as target:
        [slept] = record_work(either_wick, target, "--only", "off-cpu")
    assert either_wick.under("napping", "--of", "off-cpu") == pytest.approx(
        float(slept) * SECOND, rel=0.05)


def test_a_wait_that_outlasts_the_recording(either_wick, program):
    with running(either_wick, program, "idle") as target:
        either_wick.run("record", "-p", target.pid, "--duration", "300ms")
    assert either_wick.under("await_word", "--of", "off-cpu") == pytest.approx(0.3 * SECOND, 0.05)


def test_io_on_a_file_that_was_open_already(wick_as_root, program):
    with running(wick_as_root, program, "calls") as target:
        record_work(wick_as_root, target, "--only", "io")
    assert [(row["function"], os.path.basename(row["label"]), row["count"], row["value"])
            for row in wick_as_root.json("top", "--of", "disk")] == [
                ("writing", "written", 50, 50000)]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_probe_of_a_function(wick_as_root, program, folder, is_deleted):
    copy = shutil.copy(program, folder / "copy")
    with running(wick_as_root, copy, "calls") as target:
        if is_deleted:
            os.unlink(copy)
        record_work(wick_as_root, target, "--only", "cpu", "--probe", "func:probed")
    assert wick_as_root.under("main", "--of", "probe:probed") == 25


def test_probe_in_a_library_that_was_loaded_already(wick_as_root, program, build):
    library = build("running_library.c", "-shared", "-fPIC")
    with running(wick_as_root, program, "library", library) as target:
        record_work(wick_as_root, target, "--only", "cpu", "--probe", "func:library_work")
    assert wick_as_root.under("call_library", "--of", "probe:library_work") == 1


NODE_SCRIPT = """
function spinning(turns) { let sum = 0; while (turns--) sum = (sum * 31 + turns) | 0; return sum; }
for (let round = 0; round < 100; round++) spinning(100000);
console.log("ready");
process.stdin.on("data", function asked() {
  const before = process.cpuUsage();
  while (process.cpuUsage(before).user < 300000) spinning(1000000);
  console.log("done");
});
"""


@pytest.mark.parametrize("option", ["--perf-basic-prof", "--perf-prof"])
def test_node_code_from_before_attaching(wick_with_perf, option):
    wick = wick_with_perf
    with running(wick, "node", option, "-e", NODE_SCRIPT) as target:
        try:
            record_work(wick, target, "--only", "cpu")
        finally:
            if option == "--perf-basic-prof":
                os.unlink(f"/tmp/perf-{target.pid}.map")
    named = [weight for stack, weight in wick.stacks()
             if any("spinning" in frame or "asked" in frame for frame in stack)]
    assert sum(named) == wick.about(0.3)
