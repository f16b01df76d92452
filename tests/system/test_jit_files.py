"""Perf maps and jitdumps, written by a small JIT whose callees show which function was running."""
import os
import struct
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from attaching import attached, finish, running, work
from harness import IS_ROOT

CALLERS = {"under_first": "first", "under_second": "second", "under_moved": "second",
           "under_third": "third"}


@pytest.fixture
def jit(build):
    return build("jits/small_jit.c")


def callers(wick):
    """The frames between `run` and each callback, in the stacks that reach the root."""
    found = {}
    for stack, _ in wick.stacks():
        for callback in CALLERS.keys() & stack:
            assert "main" in stack
            found.setdefault(callback, set()).update(
                stack[stack.index("run") + 1:stack.index(callback)])
    return found


def allocations(wick):
    """How many there are under each generated function."""
    counts = Counter()
    for stack, count in wick.stacks("--of", "alloc", "--weight", "count"):
        if "allocate" in stack:
            assert stack[-4:-2] == ["main", "run"]
            counts[stack[-2]] += count
    return counts


def assert_named_for_their_time(wick):
    assert callers(wick) == {callback: {name} for callback, name in CALLERS.items()}


@contextmanager
def perf_map_of(pid):
    path = Path(f"/tmp/perf-{pid}.map")
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def test_jitdump_names_and_unwinds_code_that_moves_or_is_replaced(any_wick, jit):
    any_wick.record(jit, "dump")
    assert_named_for_their_time(any_wick)
    assert allocations(any_wick) == {"first": 1, "second": 2 + 4, "third": 8}
    lines = {frame for stack, _ in any_wick.stacks("--lines", "--of", "alloc") for frame in stack
             if "script.toy" in frame}
    assert {line.split(":")[-1].rstrip(")") for line in lines} == {"11", "21", "31"}
    any_wick.assert_whole()
    assert len(list(any_wick.folder.glob("jit-*.dump"))) == 1, "the program's own file stays"


@pytest.mark.parametrize("format", ["dump", "declared"])
def test_repeated_allocations_follow_the_replacement_of_their_code(wick, jit, format):
    wick.record("env", "HURRY=1", jit, format)
    assert allocations(wick) == {"first": 100, "second": 200 + 400, "third": 800}


def test_jitdump_of_a_static_program(wick_with_perf, build):
    wick_with_perf.record(build("jits/small_jit.c", "-static"), "dump", flags=["--only", "cpu"])
    assert_named_for_their_time(wick_with_perf)


def test_jitdump_that_comes_at_exit(wick, jit):
    wick.record(jit, "buffered", flags=["--only", "cpu"])
    assert_named_for_their_time(wick)


@pytest.mark.parametrize("form", ["map", "late-map"])
def test_perf_map_admits_that_it_has_no_times(wick, jit, form):
    with perf_map_of(wick.record(jit, form).stdout.split()[0]) as path:
        assert path.exists()
    found = callers(wick)
    assert found["under_moved"] == {"second"}
    assert found["under_third"] <= {"first", "second", "third"}
    assert "does not say when code was replaced" in wick.notes()


@pytest.mark.parametrize("user", ["wick_as_root", "wick_with_perf"])
def test_attaching_reads_a_jitdump_that_exists(request, user, wick, jit):
    recorder_wick = request.getfixturevalue(user)
    with running(wick, jit, "dump", "wait") as target, attached(recorder_wick, target) as recorder:
        work(target)
        finish(recorder, None)
    assert_named_for_their_time(recorder_wick)


def record_with_map(wick, jit, make):
    """Attaches to a JIT that lists nothing; `make` gets the map's path and the code's address."""
    with running(wick, jit, "none", "wait") as target, perf_map_of(target.pid) as path:
        maps = Path(f"/proc/{target.pid}/maps").read_text().splitlines()
        make(path, next(line.split("-")[0] for line in maps if " rwxp " in line))
        with attached(wick, target, "--only", "cpu") as recorder:
            work(target)
            finish(recorder, None)
    return callers(wick)["under_first"]


def test_damaged_lines_of_a_perf_map_are_counted(wick_with_perf, jit):
    def make(path, code):
        path.write_bytes(f"rubbish\n{code} ffffffffffffffff huge\n{code} 10\n-1 1 negative\n"
                         f"{code} 10 a name\n{code} 10 unfinished".encode())
    assert record_with_map(wick_with_perf, jit, make) == {"a name"}
    assert "has 4 damaged entries" in wick_with_perf.notes()


def as_link(path, spare):
    path.rename(spare)
    path.symlink_to(spare)


def as_pipe(path, _):
    path.unlink()
    os.mkfifo(path)


@pytest.mark.parametrize("spoil, reason", [
    (as_link, "symbolic link"),
    (as_pipe, "not a regular file"),
    (os.link, "second name"),
    (lambda path, _: os.chown(path, 1, 1), "another user"),
    (lambda path, _: os.truncate(path, 5 << 30), "larger than 4 GiB"),
    (lambda path, _: path.write_text("1" * 300000), "a line of more than"),
    (lambda path, _: os.utime(path, (1e9, 1e9)), None),
], ids=["link", "pipe", "hard-link", "foreign", "huge", "long-line", "stale"])
def test_perf_map_that_cannot_be_trusted_is_refused(wick_with_perf, jit, spoil, reason):
    if reason == "another user" and not IS_ROOT:
        pytest.skip("needs root, to give a file away")

    def make(path, code):
        path.write_text(f"{code} 10 planted\n")
        spoil(path, wick_with_perf.folder / "spare")
    assert record_with_map(wick_with_perf, jit, make) == {"[unknown]"}
    gaps = wick_with_perf.notes()
    assert reason in gaps if reason else "generated code" not in gaps


def record_of(kind, body):
    return struct.pack("<IIQ", kind, 16 + len(body), 1) + body


@pytest.mark.parametrize("damage, note", [
    (struct.pack("<IIQ", 0, 3, 1), "a record has an impossible size"),
    (record_of(0, b"short") + record_of(1, bytes(48)) + record_of(4, b"\xff" * 24),
     "has 3 damaged entries"),
], ids=["size", "fields"])
def test_damage_in_a_jitdump_spares_what_came_before(wick_with_perf, jit, damage, note):
    wick = wick_with_perf
    (wick.folder / "damage").write_bytes(damage)
    wick.record(jit, "dump", env={**os.environ, "APPEND": "damage"}, flags=["--only", "cpu"])
    assert_named_for_their_time(wick)
    assert note in wick.notes()
