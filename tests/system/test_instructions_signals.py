"""--instructions with signal handlers that do not simply return to the code they interrupt."""
import pytest

ROUNDS = 100


def record(wick, build, scene, function):
    """What the program prints, and how many instructions of the function ran."""
    result = wick.record(build("counted_signals.cpp"), scene, flags=["--instructions", function])
    assert "not exact" not in result.stderr
    assert "not counted" not in result.stderr
    return int(result.stdout), wick.under(function, "--of", "instructions")


@pytest.mark.parametrize("scene, value, instructions", [
    ("jump", 0, 2), ("throw", 0, 2), ("retry", 3, 5), ("skip", 3, 4), ("recover", 7, 4)])
def test_a_fault_in_the_middle_of_a_block(wick, build, scene, value, instructions):
    assert record(wick, build, scene, "f_load") == (ROUNDS * value, ROUNDS * instructions)


def test_a_timer_that_leaves_by_longjmp(wick, build):
    turns, _ = record(wick, build, "timeout", "f_spin")
    assert wick.json("annotate", "f_spin")[1]["count"] == turns


def test_cancellation_runs_destructors(wick, build):
    assert record(wick, build, "cancel", "f_wait") == (1, 2)


def test_an_illegal_instruction_is_reported_at_its_own_address(wick, build):
    assert record(wick, build, "trap", "f_trap") == (1, 2)


def test_a_child_of_vfork_leaves_its_parents_handlers_alone(wick, build):
    assert record(wick, build, "vfork", "f_load") == (4, 5)
