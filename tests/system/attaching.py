"""Starts tests/programs/running.c, or another program that speaks as it does, and attaches."""
import signal
import subprocess
from contextlib import contextmanager


@contextmanager
def running(wick, *command, **options):
    """A program of wick's user that has said "ready"."""
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, cwd=wick.folder, **{**wick.identity, **options}) as target:
        try:
            assert target.stdout.readline() == "ready\n"
            yield target
        finally:
            target.kill()


@contextmanager
def attached(wick, target, *flags):
    """A recorder that has started to record."""
    with wick.start("record", "-p", target.pid, *flags) as recorder:
        try:
            said = ""
            while "recording process" not in said:
                line = recorder.stderr.readline()
                assert line, said
                said += line
            yield recorder
        finally:
            recorder.kill()


def work(target):
    """Lets it do its work, and returns the lines that it prints meanwhile."""
    target.stdin.write("x")
    target.stdin.flush()
    lines = []
    while (line := target.stdout.readline()) != "done\n":
        assert line, "the target has failed"
        lines.append(line)
    return lines


def finish(recorder, number=signal.SIGINT):
    """Returns the rest of wick's messages."""
    if number:
        recorder.send_signal(number)
    assert recorder.wait(timeout=120) == 0, recorder.stderr.read()
    return recorder.stderr.read()


def record_work(wick, target, *flags):
    with attached(wick, target, *flags) as recorder:
        lines = work(target)
        finish(recorder)
    return lines


def assert_ends_well(target):
    target.stdin.close()
    assert target.wait(timeout=120) == 7
