"""Faults at moments that a seed picks. Nothing hangs or crashes, the program's output is as it is
without wick, and a recording either agrees with the program's own counts or says what it lacks.

The seed is in each test's name: `make stress SEED=N RUNS=1` repeats its choices.
"""
import contextlib
import os
import random
import re
import resource
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest
from harness import IS_ROOT, READING_COMMANDS, Wick, counted_calls, limited

PATIENCE = 120
STEPS = 24  # of each of the program's workers
ADMISSION = re.compile("cut off|salvaged|^events? w[a-z]+ lost|not recorded|only in part|missing")


class Run:
    """stressed.c under wick, in a process group of their own."""

    def __init__(self, wick, program, seed):
        self.wick, self.random = wick, random.Random(seed)
        # The longest outlasts the recorder's first flush.
        self.pause = self.random.choice([0.001, 0.005, 0.06])
        self.command = [program, str(seed), str(int(self.pause * 1e6))]
        self.recorder, self.deadline = None, time.monotonic() + PATIENCE
        self.reset_counts()
        alone = subprocess.run([*self.command[:2], "0"], cwd=wick.folder, check=True, text=True,
                               capture_output=True)
        self.output, self.total = alone.stdout.split("\n", 1)[1], self.counts()[1]
        self.reset_counts()

    def reset_counts(self):
        (self.wick.folder / "counts").write_bytes(bytes(16))
        (self.wick.folder / "counts").chmod(0o666)

    def counts(self):
        return struct.unpack("QQ", (self.wick.folder / "counts").read_bytes())

    def start(self, *flags, wick=None, **options):
        """False if wick refused to start the program."""
        self.recorder = (wick or self.wick).start("record", *flags, "--", *self.command, text=False,
                                                  bufsize=0, start_new_session=True, **options)
        self.pid = int(self.recorder.stdout.readline() or 0)
        return self.pid != 0

    def wait_a_moment(self, share=1):
        time.sleep(self.random.uniform(0, share * STEPS * (self.pause + 0.002)))

    def send(self, pid, number):
        """Unless the process has ended, and its number may be another's. A group is negative."""
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(abs(pid)) == self.recorder.pid:
                os.kill(pid, number)

    def is_running(self):
        assert time.monotonic() < self.deadline
        return self.recorder.poll() is None

    def finish(self):
        """Waits for every process, since they all hold the pipes."""
        self.printed, self.errors = map(bytes.decode, self.recorder.communicate(timeout=PATIENCE))
        self.status = self.recorder.returncode

    def close(self):
        if self.recorder and self.recorder.returncode is None:
            os.killpg(self.recorder.pid, signal.SIGKILL)
            self.recorder.communicate()

    def assert_undisturbed(self, *statuses):
        assert (self.printed, self.counts()) == (self.output, (self.total,) * 2), self.errors
        assert self.status in statuses, self.errors

    def assert_holds(self, least, most):
        assert self.wick.json("info")["complete"]
        assert least <= counted_calls(self.wick) <= most, self.errors

    def assert_exact(self):
        self.assert_undisturbed(0)
        self.assert_holds(self.total, self.total)

    def assert_exact_or_admits(self, *file):
        result = self.wick.run("top", "--of", "alloc", *file, status=(0, 1))
        if result.returncode:
            assert re.search("cut off|salvaged", result.stderr), result.stderr
            return
        recorded = counted_calls(self.wick, *file)
        notes = self.wick.json("info", *file)["notes"]
        assert recorded <= self.total
        assert recorded == self.total or is_admitted(notes, result.stderr), notes


def is_admitted(notes, shown):
    """Whether one of the file's notes owns up to a loss, and a view has shown it."""
    return any(re.search(ADMISSION, note.lstrip("0123456789, ")) and note[:20] in shown
               for note in notes)


def children_of(pid):
    with contextlib.suppress(OSError):
        return [int(word) for path in Path(f"/proc/{pid}/task").glob("*/children")
                for word in path.read_text().split()]
    return []


def program_is_killed(run):
    number = run.random.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGSEGV])
    assert run.start(preexec_fn=limited({resource.RLIMIT_CORE: 0}))
    run.wait_a_moment()
    done = run.counts()[1]
    run.send(run.pid, number)
    run.finish()
    assert run.status in (0, 128 + number), run.errors
    run.assert_holds(done, run.counts()[0])


def children_are_killed(run):
    assert run.start()
    while run.is_running():
        for child in children_of(run.pid):
            run.send(child, signal.SIGKILL)
        run.wait_a_moment(0.03)
    run.finish()
    assert (run.status, run.printed) == (0, run.output), run.errors
    run.assert_holds(*reversed(run.counts()))


def either_is_stopped(run):
    assert run.start()
    for _ in range(4):
        pid = run.random.choice([run.pid, run.recorder.pid, -run.recorder.pid])
        run.wait_a_moment(0.3)
        run.send(pid, signal.SIGSTOP)
        run.wait_a_moment(0.3)
        run.send(pid, signal.SIGCONT)
    # The kernel may leave a child stopped that was being forked as both signals came.
    while run.is_running():
        run.send(-run.recorder.pid, signal.SIGCONT)
        run.wait_a_moment(0.3)
    run.finish()
    run.assert_exact()


def recorder_is_killed(run):
    assert run.start()
    run.wait_a_moment(1.3)
    run.recorder.kill()
    run.finish()
    run.assert_undisturbed(0, -signal.SIGKILL)
    # Until the program has started, the name is still the previous recording's.
    if (run.wick.folder / "profile.wick").exists():
        run.assert_exact_or_admits()


def recorder_is_told_to_end(run):
    assert run.start()
    run.wait_a_moment()
    done = run.counts()[1]
    run.recorder.terminate()
    run.finish()
    assert run.status in (0, 128 + signal.SIGTERM), run.errors
    run.assert_holds(done, run.counts()[0])


def assert_write_failure_is_told(run, cause):
    run.assert_undisturbed(0, 1)
    assert (run.status == 1) == (cause in run.errors), run.errors
    assert run.wick.json("info")["complete"] == (run.status == 0)
    run.assert_exact_or_admits()


def with_small_disk(wick, path, size, afterwards=":"):
    """The same wick, with a tmpfs at the path in a mount namespace of its own."""
    if not IS_ROOT or subprocess.run(["unshare", "-m", "true"]).returncode:
        pytest.skip("needs root to mount a small disk")
    script = (f'mkdir -p {path} && mount -t tmpfs -o size={size} none {path} && "$@"; '
              f"status=$?; {afterwards}; exit $status")
    user = ["setpriv", f"--reuid={wick.identity['user']}", f"--regid={wick.identity['group']}",
            "--clear-groups"] if wick.identity else []
    return Wick(wick.program, wick.folder,
                ["unshare", "-m", "sh", "-c", script, "sh", *user, *wick.wrapper])


def disk_fills(run):
    wick = with_small_disk(run.wick, "small", 4096 * run.random.randint(1, 12), "cp -p small/* .")
    assert run.start("-o", "small/profile.wick", wick=wick)
    run.finish()
    assert_write_failure_is_told(run, "No space left")


def file_size_is_limited(run):
    # The limit is also on the memory that the agent shares, which takes megabytes for each thread.
    size = run.random.choice([run.random.randint(1500, 6000), run.random.randint(1, 40) << 20])
    assert run.start(preexec_fn=limited({resource.RLIMIT_FSIZE: size}))
    run.finish()
    assert_write_failure_is_told(run, "File too large")


def descriptors_are_few(run):
    count = run.random.randint(8, 48)
    has_started = run.start(preexec_fn=limited({resource.RLIMIT_NOFILE: count}))
    run.finish()
    if has_started:
        run.assert_undisturbed(0)
        run.assert_exact_or_admits()
    else:
        assert run.status == 1 and "Too many open files" in run.errors


def shared_memory_is_small(run):
    assert run.start(wick=with_small_disk(run.wick, "/dev/shm", 4096))
    run.finish()
    run.assert_exact()


def record_whole(run):
    assert run.start()
    run.finish()
    run.assert_exact()
    return bytearray((run.wick.folder / "profile.wick").read_bytes())


def assert_all_commands_say(run, words, *flags):
    for command in READING_COMMANDS:
        result = run.wick.run(*command, *flags, status=(0, 1))
        assert re.search(words, result.stdout + result.stderr), (command, result.stderr)


def file_is_cut(run):
    data = record_whole(run)
    (run.wick.folder / "profile.wick").write_bytes(data[:run.random.randrange(1, len(data))])
    assert_all_commands_say(run, "cut off")
    run.assert_exact_or_admits()


def bytes_are_flipped(run):
    data = record_whole(run)
    for offset in run.random.sample(range(16, len(data)), run.random.choice([1, 1, 20])):
        data[offset] ^= run.random.randrange(1, 256)
    (run.wick.folder / "profile.wick").write_bytes(data)
    for command in READING_COMMANDS:
        assert "damaged" in run.wick.run(*command, status=1).stderr
    assert_all_commands_say(run, "damaged", "--salvage")
    run.assert_exact_or_admits("--salvage")


FAULTS = [program_is_killed, children_are_killed, either_is_stopped, recorder_is_killed,
          recorder_is_told_to_end, disk_fills, file_size_is_limited, descriptors_are_few,
          shared_memory_is_small, file_is_cut, bytes_are_flipped]
WICKS = ["wick_as_root", "wick_with_perf", "wick_without_perf"]


def pytest_generate_tests(metafunc):
    first, runs = map(metafunc.config.getoption, ("--seed", "--runs"))
    seeds = range(first, first + (runs or len(FAULTS)))
    metafunc.parametrize("seed", seeds, ids=lambda seed: (
        f"seed={seed}-{FAULTS[seed % len(FAULTS)].__name__}"))


def test_fault(request, build, seed):
    fault = FAULTS[seed % len(FAULTS)]
    if fault is descriptors_are_few and request.config.getoption("--sanitized"):
        pytest.skip("a sanitizer needs descriptors of its own")
    wick = request.getfixturevalue(WICKS[seed % len(WICKS)])
    with contextlib.closing(Run(wick, build("stressed.c"), seed)) as run:
        fault(run)
