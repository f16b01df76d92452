"""off-cpu, against a program that measures its own waits: as root, with perf, and without."""
import subprocess

import pytest
from attaching import attached, finish, running
from harness import SECOND

OFF_CPU = ("--of", "off-cpu", "--idle")


@pytest.fixture
def program(build):
    return build("waiting.c")


@pytest.fixture(params=["wick_as_root", "wick_with_perf"])
def switching_wick(request):
    """One that gets a record of each context switch."""
    return request.getfixturevalue(request.param)


def measure(wick, *command, flags=()):
    """The nanoseconds that the program says it spent in each wait."""
    measured = {}
    for line in wick.record(*command, flags=flags).stdout.splitlines():
        name, seconds = line.split()
        measured[name] = measured.get(name, 0) + float(seconds) * SECOND
    return measured


def waited(wick, function, label, *arguments):
    return sum(weight for stack, weight in wick.stacks(*OFF_CPU, *arguments)
               if function in stack and stack[-1] == label)


def is_sampled(wick):
    return "off-cpu" in wick.json("info")["sampled_kinds"]


def test_known_waits_and_their_contexts(any_wick, program):
    measured = measure(any_wick, program, "known")
    for function, label in (("sleep_once", "sleep"), ("take_lock", "lock"), ("read_pipe", "read"),
                            ("poll_nothing", "poll")):
        assert waited(any_wick, function, label) == pytest.approx(measured[function], rel=0.05)
    unit, = (row["id"] for row in any_wick.json("units") if row["name"] == "napping")
    assert any_wick.total(*OFF_CPU, "--unit", unit) == pytest.approx(
        measured["sleep_once"], rel=0.05)
    assert any_wick.under("polling", *OFF_CPU, "--frames", "scopes") == pytest.approx(
        measured["poll_nothing"], rel=0.05)
    method, = (row["method"] for row in any_wick.json("info")["methods"]
               if row["source"] == "off-cpu")
    assert is_sampled(any_wick) or "sampled" not in method
    assert method in any_wick.run("doctor").stdout


def test_wakers(wick_as_root, program):
    if "stacks and wakers" not in wick_as_root.run("doctor").stdout:
        pytest.skip("needs tracefs")
    measured = measure(wick_as_root, program, "known")
    stacks = wick_as_root.stacks(*OFF_CPU, "--wakers")
    woken = sum(weight for stack, weight in stacks
                if {"take_lock", "[woken by holder]", "release_lock"} <= set(stack))
    assert woken == pytest.approx(measured["take_lock"], rel=0.05)
    # A timer ends a sleep, whichever thread it interrupts to do so.
    assert not [stack for stack, _ in stacks
                if "sleep_once" in stack and any("woken by" in frame for frame in stack)]
    assert not is_sampled(wick_as_root)


def test_waits_shorter_than_a_poll(switching_wick, program):
    measured = measure(switching_wick, program, "brief")
    assert waited(switching_wick, "sleep_once", "sleep") == pytest.approx(
        measured["sleep_once"], rel=0.05)
    assert switching_wick.under("nap_briefly", *OFF_CPU) == pytest.approx(
        measured["nap_briefly"], rel=0.15)


def test_polling_keeps_the_total_of_short_waits(wick_without_perf, program):
    measured = measure(wick_without_perf, program, "brief")
    assert wick_without_perf.total(*OFF_CPU) == pytest.approx(sum(measured.values()), rel=0.1)
    assert wick_without_perf.under("nap_briefly", *OFF_CPU) > measured["nap_briefly"] / 2


def test_preemption(any_wick, program):
    measured = measure(any_wick, program, "crowded")
    preempted = sum(weight for stack, weight in any_wick.stacks(*OFF_CPU, "--thread", "rival")
                    if stack[-1] == "preempted")
    assert preempted == pytest.approx(measured["compete"], rel=0.25)
    assert waited(any_wick, "compete", "preempted") > preempted / 2


def test_child_and_stop(any_wick, program):
    any_wick.record(program, "child")
    for function, label in (("await_child", "child"), ("sleep_once", "sleep"),
                            ("await_child", "stopped")):
        assert waited(any_wick, function, label) > 0.2 * SECOND


def test_deep_stack_through_a_frame_pointer(any_wick, program):
    any_wick.record(program, "deep")
    stack, _ = max(any_wick.stacks(*OFF_CPU), key=lambda row: row[1])
    own = stack[stack.index("main"):stack.index("sleep_above_alloca")]
    assert own == ["main"] + ["descend"] * 101 and "[truncated]" not in stack


def assert_accounts_for(wick, wall, idlers):
    """The main thread works and sleeps by turns. The others' waits never end."""
    assert waited(wick, "stay_idle", "signal") == pytest.approx(idlers * wall, rel=0.05)
    main = ("--thread", "waiting")
    assert wick.total(*OFF_CPU, *main) + wick.total(*main) + wick.lost_time() == pytest.approx(
        wall, rel=0.1)


def test_wall_time_after_a_delay(any_wick, program):
    with any_wick.start("record", "--delay", "1s", "--duration", "1.5s", "--", program, "idle", 50,
                        stdin=subprocess.PIPE) as recorder:
        # The file is whole once wick says so, and the program runs until its input ends.
        while "wrote" not in (line := recorder.stderr.readline()) and "stop" not in line:
            assert line
        recorder.communicate(timeout=120)
    assert_accounts_for(any_wick, 1.5 * SECOND, 50)


def test_wall_time_when_attached(switching_wick, program):
    with running(switching_wick, program, "idle", 200) as target:
        with attached(switching_wick, target, "--duration", "1.5s") as recorder:
            finish(recorder, None)
    assert_accounts_for(switching_wick, 1.5 * SECOND, 200)


def test_a_flood_is_summed_and_marked(switching_wick, program):
    turns = 30000
    measured = measure(switching_wick, program, "ping-pong", turns,
                       flags=["--only", "off-cpu"])
    info = switching_wick.json("info")
    waits = switching_wick.total(*OFF_CPU, "--weight", "count")
    assert waits + info["lost_events"] / 2 == pytest.approx(measured["switches"] / SECOND, rel=0.01)
    rows, = (part["rows"] for part in info["parts"] if part["name"] == "off-cpu")
    assert rows < 100 + 6000 * info["duration_ns"] / SECOND
    assert is_sampled(switching_wick)
    assert waited(switching_wick, "ask", "read") > 0
    assert waited(switching_wick, "sleep_once", "sleep") == pytest.approx(
        measured["sleep_once"], rel=0.05)


def test_lost_switches_are_counted(switching_wick, program):
    measured = measure(switching_wick, program, "overflow", 5000,
                       flags=["--only", "off-cpu", "--buffer-size", "16K"])
    lost = switching_wick.json("info")["lost_events"]
    waits = switching_wick.total(*OFF_CPU, "--weight", "count")
    switches = measured["switches"] / SECOND
    # A wait is two records.
    assert lost > 0 and waits + lost / 2 == pytest.approx(switches, rel=0.05)
    assert "lost" in switching_wick.run("top", *OFF_CPU).stderr


def test_unreadable_process_keeps_its_time(wick_without_perf, program):
    measured = measure(wick_without_perf, program, "secret")
    assert waited(wick_without_perf, "[not sampled]", "unknown") == pytest.approx(
        measured["sleep_once"], rel=0.1)
    assert "may not read" in wick_without_perf.gaps()


def test_waiting_for_the_recorder_is_wicks(wick_as_root, program):
    wick_as_root.record(program, "outrun")
    sleeps = [stack for stack, _ in wick_as_root.stacks(*OFF_CPU)
              if "outrun_recorder" in stack and stack[-1] == "sleep"]
    assert sleeps and all(stack[-2] == "[wick]" for stack in sleeps)
