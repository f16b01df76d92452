"""A stack counts as whole when, and only when, it has come to its thread's first function."""
import pytest
from harness import GO_VERSION


@pytest.mark.parametrize("bait", ["function", "loader"])
def test_a_frame_pointer_to_something_else_is_no_root(any_wick, build, bait):
    any_wick.record(build("odd_code.c"), bait)
    roots = {stack[1] for stack, _ in any_wick.stacks() if "mislead" in stack}
    assert "[truncated]" in roots and roots <= {"[truncated]", "_start"}
    info = any_wick.json("info")
    assert info["rooted_time_share"] < 0.5
    assert [poor["program"] for poor in info["poorly_rooted"]] == ["odd_code"]


def test_code_that_is_mapped_twice_has_its_name(any_wick, build):
    any_wick.record(build("odd_code.c"), "copy")
    assert any_wick.under("spin_in_frame") == any_wick.about(0.15, error=0.5)


def test_a_handler_that_has_not_begun_gets_no_time(wick_without_perf, build):
    wick_without_perf.record(build("odd_code.c"), "timer")
    assert wick_without_perf.under("idle_handler") < wick_without_perf.under("mislead") / 4


def test_time_without_a_stack_is_not_rooted(wick_without_perf, build):
    command = f"{build('odd_code.c')} copy; {build('odd_code.c', '-static', name='shut')} function"
    wick_without_perf.record("sh", "-c", command + "; true")
    info = wick_without_perf.json("info")
    unseen = wick_without_perf.under("[not sampled]")
    assert info["rooted_time_share"] <= 1.00001 - unseen / sum(
        time for _, time in wick_without_perf.stacks())
    assert info["poorly_rooted"][0]["program"] == "shut"
    assert info["poorly_rooted"][0]["stackless_cpu_ns"] == unseen > 0
    assert " in shut; " in wick_without_perf.run("info").stdout


def test_a_slow_start_is_not_counted_again_without_a_stack(wick_with_perf, build):
    wick_with_perf.record(build("slow_link.c"))
    assert wick_with_perf.json("info")["stackless_cpu_ns"] == 0


def test_go(either_wick, conda_tool):
    gofmt = conda_tool("go-nocgo", GO_VERSION, "gofmt").resolve()
    either_wick.record("env", "GOGC=20", gofmt, "-l", gofmt.parents[1] / "src/net/http")
    assert either_wick.json("info")["rooted_share"] > 0.95
    # The collector runs on another stack than the goroutine that calls it.
    marking = [stack for stack, _ in either_wick.stacks() if "runtime.gcDrain" in stack]
    assert any(stack[1].startswith("runtime.goexit") and "runtime.gcBgMarkWorker" in stack
               for stack in marking)
