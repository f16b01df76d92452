"""A target that is hostile or broken, and other users of the same machine."""
import pytest

DAMAGE = "is damaged"


@pytest.fixture
def scribbler(build):
    return build("scribbler.c")


def assert_rest_is_whole(wick):
    assert wick.json("info")["complete"]
    assert wick.under("unharmed", "--of", "alloc", "--category", "heap") == 12345


@pytest.mark.parametrize("fault", ["nothing", "type", "fields", "length", "pattern", "size",
                                   "stamp", "head", "slots", "lost", "message", "shrinking"])
def test_damage_is_told_and_spares_other_processes(wick, scribbler, fault):
    result = wick.record(scribbler, "break", fault)
    assert (DAMAGE in result.stderr) == (fault != "nothing")
    assert (DAMAGE in wick.run("top", "--of", "alloc").stderr) == (fault != "nothing")
    assert_rest_is_whole(wick)


@pytest.mark.parametrize("seed, flags", enumerate(
    [[], ["--with", "calls"], ["--scope", "unharmed", "--instructions", "below"]]))
@pytest.mark.parametrize("mode", ["scribble", "forge"])
def test_nonsense_harms_neither_recorder_nor_terminal(wick, scribbler, mode, seed, flags):
    said = wick.record(scribbler, mode, seed, flags=flags).stderr
    assert DAMAGE in said
    for command in ("info", "report", "units"):
        result = wick.run(command)
        said += result.stdout + result.stderr
    assert {letter for letter in said if letter < " "} == {"\n"}
    assert_rest_is_whole(wick)
