"""--instructions around threads, processes, libraries and the other sources, on known counts."""
import re
import signal
import subprocess
import time
from collections import Counter

import pytest
from harness import line_of

KNOWN = ["--instructions", "f_known"]
ALONE = [*KNOWN, "--only", "instructions"]
PER_CALL = 18  # instructions of f_known(5)


def entries(wick, *arguments):
    totals = Counter()
    for stack, weight in wick.stacks("--of", "jumps", *arguments):
        if stack[-1] == "entry":
            totals[stack[1]] += weight
    return dict(totals)


def assert_calls(wick, calls, *arguments):
    assert entries(wick, *arguments)["f_known"] == calls
    assert wick.under("f_known", "--of", "instructions", *arguments) == calls * PER_CALL
    assert wick.under("f_known", "--of", "jumps", *arguments) == calls * 5


def notes(wick):
    return [note for note in wick.json("info")["notes"] if re.search("counted|not exact", note)]


def calls_by_unit(wick):
    return sorted(entries(wick, "--unit", unit["id"])["f_known"] for unit in wick.json("units"))


@pytest.mark.parametrize("flags", [KNOWN, ALONE, [*KNOWN, "--only", "cpu"], KNOWN + KNOWN])
@pytest.mark.parametrize("linking", ["-pie", "-no-pie"])
def test_counts_are_exact(wick, build, flags, linking):
    wick.record(build("counted.c", linking), "calls", 1000, flags=flags)
    assert_calls(wick, 1000)
    assert "instructions" in str(wick.json("info")["sources"])
    wick.assert_whole()


@pytest.mark.parametrize("rounds, threads, calls", [(1, 4, 2000000), (300, 2, 10), (1, 1000, 10)])
def test_threads_count_to_their_last_destructor(wick, build, rounds, threads, calls):
    wick.record(build("counted.c"), "threads", rounds, threads, calls, flags=ALONE)
    assert_calls(wick, rounds * threads * calls)
    wick.assert_whole()


def test_a_thread_that_libc_starts_has_its_own_counters(wick, build):
    wick.record(build("counted.c"), "timer", flags=KNOWN)
    assert_calls(wick, 4000000)
    pid = wick.json("units")[0]["pid"]
    assert_calls(wick, 2000000, "--thread", pid)


@pytest.mark.parametrize("flags", [KNOWN, ALONE])
@pytest.mark.parametrize("scene", ["child fork", "child _Fork", "child clone", "child syscall",
                                   "vfork", "exec"])
def test_each_process_counts_for_itself(wick, build, scene, flags):
    wick.record(build("counted.c"), *scene.split(), flags=flags)
    assert_calls(wick, 730)
    assert calls_by_unit(wick) == [30, 700]
    assert notes(wick) == []


def test_sigkill_loses_nothing(wick, build):
    wick.record(build("counted.c"), "kill", flags=KNOWN, status=128 + signal.SIGKILL)
    assert_calls(wick, 1234)


def test_signal_handlers_may_run_the_same_code(wick, build):
    assert_calls(wick, int(wick.record(build("counted.c"), "signals", flags=KNOWN).stdout))
    assert notes(wick) == []


def test_a_block_that_is_left_halfway_is_reported(wick, build):
    said = wick.record(build("counted.c"), "fault", flags=["--instructions", "f_load"],
                       status=128 + signal.SIGSEGV).stderr
    assert "f_load: not exact: 1 run of a block" in said
    assert len(notes(wick)) == 1


def test_pauses_are_left_out_exactly(wick, build):
    wick.record(build("counted.c"), "pauses", flags=KNOWN)
    assert_calls(wick, 60)


def test_delay_leaves_out_what_came_before(wick, build):
    for delay in (0.5, 2, 8, 32):
        start = time.monotonic()
        with wick.start("record", *ALONE, "--delay", f"{delay}s", "--", build("counted.c"),
                        "halves", stdin=subprocess.PIPE) as process:
            process.stdout.readline()
            was_in_time = time.monotonic() - start < delay
            time.sleep(delay)
            process.communicate("\n")
        if was_in_time:
            break
    assert_calls(wick, 7)


def test_a_library_counts_each_time_that_it_is_loaded(wick, build):
    library = build("counted.c", "-shared", "-fPIC", "-Wl,-Bsymbolic", name="libcounted.so")
    wick.record(build("counted.c"), "library", library, flags=KNOWN)
    assert_calls(wick, 300)
    wick.assert_whole()


def test_a_function_may_be_a_scope_as_well(wick, build):
    wick.record(build("counted.c"), "calls", 1000, flags=[*KNOWN, "--scope", "f_known"])
    assert_calls(wick, 1000)
    assert wick.under("f_known", "--of", "wall", "--weight", "count") == 1000
    wick.assert_whole()


def lines_in(wick, *arguments):
    """The weight of each stack, from main inward, as far as it is the program's own."""
    totals = Counter()
    for stack, weight in wick.stacks("--lines", *arguments):
        own = [(frame.split()[0], int(frame.rstrip(")").rsplit(":")[-1]))
               for frame in stack if frame.startswith("f_")]
        # The kernel's copy of the sampler's own signal stack ends at the interrupted frame.
        if own and stack[-2:] != ["[wick]", "preempted"]:
            assert stack[1].startswith("_start"), stack
            totals[tuple(own)] += weight
    return totals


@pytest.mark.parametrize("more", [[], ["--scope", "f_*"]])
def test_stacks_show_the_original(any_wick, build, more):
    wick = any_wick
    wick.record(build("counted.c"), "stacks", flags=["--instructions", "f_*", *more])
    assert entries(wick)["f_outer"] == 1
    samples = lines_in(wick)
    spinning = (("f_outer", line_of("counted.c", "calls spin")),
                ("f_spin", line_of("counted.c", "spins")))
    assert samples[spinning] > samples.total() / 3
    assert samples.total() == wick.about(0.25)
    assert {stack[0][0] for stack in samples} == {"f_outer"}
    assert lines_in(wick, "--of", "alloc") == {
        (("f_outer", line_of("counted.c", "calls leaf")),
         ("f_leaf", line_of("counted.c", "allocates"))): 1000}
    assert lines_in(wick, "--of", "off-cpu").total() > 0


def test_a_probe_fires_through_a_copy_and_keeps_its_own_function(wick_probing, build):
    wick = wick_probing
    wick.record(build("counted.c"), "stacks",
                flags=["--instructions", "f_*", "--probe", "func:f_leaf"])
    (stack, hits), = wick.stacks("--of", "probe:f_leaf")
    assert (stack[1], stack[-3:], hits) == ("_start", ["main", "f_outer", "f_leaf"], 1)
    assert entries(wick)["f_outer"] == 1
    assert [note.split(":")[0] for note in notes(wick)] == ["f_leaf"]


def test_libc_is_counted_but_not_where_the_agent_calls_it(wick, build):
    chosen = ["rand", "getppid", "fork", "*printf*", "_IO_*", "pthread_*", "malloc", "vfork",
              "__cxa_finalize", "execve"]
    done = wick.record(build("counted.c"), "libc",
                       flags=[word for name in chosen for word in ("--instructions", name)])
    assert done.stdout == "0.333 No such file or directory\n"
    counted = entries(wick)
    assert (counted["rand"], counted["getppid"], counted["pthread_create"]) == (100, 100, 2)
    assert len(wick.json("units")) == 2
    refused = {note.split(":")[0] for note in notes(wick) if ": not counted" in note}
    assert refused >= {"pthread_self", "pthread_setspecific", "vfork", "__cxa_finalize", "execve"}


def test_inlined_copies_are_reported(wick, build):
    said = wick.record(build("counted.c"), "inlined",
                       flags=["--instructions", "g_inlined", "--instructions", "seconds_of"]).stderr
    assert "g_inlined: 1 inlined copy is not counted, in g_holder" in said
    assert "seconds_of: 2 inlined copies are not counted, in f_outer" in notes(wick)
    assert "matched no function" not in said


def test_a_misspelt_name_gets_a_suggestion(wick, build):
    said = wick.record(build("counted.c"), "calls", 1, flags=["--instructions", "f_knwon"]).stderr
    assert "'f_knwon' matched no function; did you mean f_known" in said


def test_a_process_without_room_runs_on_and_is_reported(wick, build):
    assert "not recorded" in wick.record(build("counted.c"), "no-room", flags=ALONE).stderr
    assert_calls(wick, 31)
    wick.wrapper = ["prlimit", "--fsize=100000000"]
    said = wick.record(build("counted.c"), "calls", 5, flags=ALONE).stderr
    assert "f_known: not counted in counted: there is no room" in said


def test_what_cannot_work_is_refused_at_once(wick, build):
    def refusal(*arguments, status):
        return wick.run("record", *arguments, status=status).stderr
    assert "statically linked" in refusal(*KNOWN, "--", build("counted.c", "-static"), status=1)
    assert "cannot use --instructions with -p" in refusal(*KNOWN, "-p", 1 << 30, status=1)
    assert "needs --instructions" in refusal("--only", "instructions", "--", "true", status=2)
    assert "name or a glob" in refusal("--instructions", "f:name=arg0", "--", "true", status=2)
