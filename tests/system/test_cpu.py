"""CPU time lands where it was spent, whichever way it is sampled."""
import pytest
from harness import SECOND


def by_ticks(seconds):
    """For what only the kernel's ticks count. On a busy machine a program that reads its CPU clock
    is preempted as it does so, between ticks, and most of them miss it."""
    return pytest.approx(0.7 * seconds * SECOND, abs=0.65 * seconds * SECOND)


def test_shares(any_wick, build, level):
    own_ticks = int(any_wick.record(build("cpu_shares.c", level)).stdout)
    assert own_ticks * 0.02 * SECOND == by_ticks(1.2)
    stacks = any_wick.stacks()

    def through(*functions):
        return sum(weight for stack, weight in stacks if all(name in stack for name in functions))

    assert through("_start", "main", "direct") == any_wick.about(0.4)
    assert through("_start", "main", "sorting", "compare") == any_wick.about(0.3)
    assert through("_start", "main", "signalled", "handler") == any_wick.about(0.2)
    assert through("blocking") == any_wick.about(0.3)
    assert through() == any_wick.about(1.2)
    assert any_wick.under("blocking", "--thread", "blocker") == any_wick.about(0.3)
    assert through("[truncated]") <= 0.01 * SECOND


@pytest.mark.parametrize("frequency", [50, 200])
def test_frequency(any_wick, build, frequency):
    any_wick.record(build("cpu_shares.c"), flags=["--only", "cpu", "--frequency", frequency])
    samples = sum(count for _, count in any_wick.stacks("--weight", "count"))
    assert samples * SECOND / frequency == by_ticks(1.2)
    assert any_wick.total() == any_wick.about(1.2)
    assert any_wick.json("info")["sources"] == ["cpu"]


def test_kernel_time_and_vdso(any_wick, build):
    any_wick.record(build("in_kernel.c"))
    stacks = any_wick.stacks()
    in_kernel = [(stack, weight) for stack, weight in stacks if "reading" in stack]
    assert sum(weight for _, weight in in_kernel) == any_wick.about(0.3)
    has_kernel_stacks = "with kernel stacks" in any_wick.run("info").stdout
    frame = "vfs_read" if has_kernel_stacks else "[kernel]"
    assert sum(weight for stack, weight in in_kernel if frame in stack) == any_wick.about(0.3)
    timing = [(stack, weight) for stack, weight in stacks if "timing" in stack]
    assert sum(weight for _, weight in timing) == any_wick.about(0.3)
    # libc's function, and below it the vDSO's.
    in_vdso = sum(weight for stack, weight in timing if stack.count("clock_gettime") == 2)
    assert in_vdso > sum(weight for _, weight in timing) / 2


def test_root_gets_kernel_stacks(wick_as_root):
    wick_as_root.record("true")
    assert "with kernel stacks" in wick_as_root.run("info").stdout


def test_deep_recursion_is_whole(any_wick, build, level):
    any_wick.record(build("recursion.c", level), 2000)
    for kind, expected in (("alloc", 12345), ("cpu", any_wick.about(0.2))):
        stacks = any_wick.stacks("--of", kind)
        assert sum(weight for stack, weight in stacks
                   if stack.count("descend") == 2000 and "main" in stack) == expected
    assert any_wick.under("coroutine", "--of", "alloc") == 54321
    assert any_wick.under("coroutine") == any_wick.about(0.1)


def test_deeper_recursion_is_marked(any_wick, build):
    any_wick.record(build("recursion.c"), 20000)
    assert [stack[1] for stack, size in any_wick.stacks("--of", "alloc") if size == 12345] == [
        "[truncated]"]
    assert any_wick.under("[truncated]") == any_wick.about(0.2, error=0.4)
    assert any_wick.json("info")["truncated_stacks"] > 1
    assert "truncated" in any_wick.run("top").stderr


def test_own_time_is_shown_as_wick(any_wick, build):
    any_wick.record(build("awkward.c"), "many_sizes")
    stacks = any_wick.stacks()
    own = sum(weight for stack, weight in stacks if "[wick]" in stack and "main" in stack)
    assert own > 0.05 * sum(weight for _, weight in stacks)
    assert not any("call_stack_take" in stack for stack, _ in stacks)


def test_static_program_with_perf(wick_with_perf, build):
    result = wick_with_perf.record(build("in_kernel.c", "-static"))
    assert "no heap" in result.stderr and "statically linked" in result.stderr
    assert wick_with_perf.under("timing") == wick_with_perf.about(0.3)
    assert wick_with_perf.under("[kernel]") == by_ticks(0.3)


def test_static_child_without_perf(wick_without_perf, build):
    result = wick_without_perf.record("sh", "-c", f"{build('in_kernel.c', '-static')}; true")
    assert "no CPU stacks" in result.stderr
    assert wick_without_perf.under("[not sampled]") == by_ticks(0.6)


def test_perf_asked_for_by_name_is_an_error(wick_without_perf):
    result = wick_without_perf.record("echo", "ran", flags=["--sampler", "perf"], status=1)
    assert result.stdout == "" and "perf_event_open is refused" in result.stderr
    assert "agent's timer" in wick_without_perf.run("doctor").stdout


def test_threads_shorter_than_a_period(any_wick, build):
    used = float(any_wick.record(build("awkward.c"), "brief_threads").stdout)
    # About a hundred ticks, which a busy scheduler does not spread evenly.
    assert any_wick.under("brief") == any_wick.about(used, error=0.7)


def test_thread_that_libc_starts_itself(any_wick, build):
    any_wick.record(build("awkward.c"), "after_libcs_thread")
    assert any_wick.under("after_libcs_thread") == any_wick.about(0.3)


def test_leaf_without_table_or_frame(any_wick, build):
    any_wick.record(build("awkward.c"), "calls_assembly")
    path = {"_start", "calls_assembly", "spin_without_table"}
    assert sum(weight for stack, weight in any_wick.stacks()
               if path <= set(stack)) == any_wick.about(0.3)
