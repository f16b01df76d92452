"""`wick record -p` sees all of a running process tree, once, and leaves it alone."""
import os
import resource
import shutil
import signal
import subprocess
import time

import pytest
from attaching import assert_ends_well, attached, finish, record_work, running, work
from harness import IS_ROOT, SECOND


@pytest.fixture
def program(build):
    return build("running.c")


@pytest.fixture
def library(build, folder):
    return shutil.copy(build("running_library.c", "-shared", "-fPIC"), folder / "libwork.so")


@pytest.fixture
def impostor(build):
    return build("running_library.c", "-shared", "-fPIC", "-DOTHER")


def through(wick, *functions):
    return sum(weight for stack, weight in wick.stacks() if set(functions) <= set(stack))


def test_shares_of_old_and_new_threads_and_children(either_wick, program):
    wick = either_wick
    with running(wick, program, "shares") as target, attached(wick, target) as recorder:
        work(target)
        assert_ends_well(target)
        messages = finish(recorder, None)
    assert through(wick, "_start", "main", "in_main") == wick.about(0.3)
    for function in ("old_thread", "new_thread", "old_grandchild", "new_child"):
        assert through(wick, function) == wick.about(0.2), function
    assert through(wick, "before_attaching") == 0
    assert through(wick) == wick.about(1.1)
    assert wick.under("old_thread", "--thread", "veteran") == wick.about(0.2)
    assert [unit["name"] for unit in wick.json("units")] == [f"{program} shares"] * 4
    info = wick.json("info")
    assert info["complete"] and info["command"] == f"{program} shares"
    assert set(info["sources"]) - {"off-cpu"} == {"cpu"}
    assert len([line for line in messages.splitlines() if "agent" in line]) == 1
    wick.run("report")


def test_duration_leaves_it_running(wick_with_perf, program):
    wick = wick_with_perf
    with running(wick, program, "idle") as target:
        said = wick.run("record", "-p", target.pid, "--only", "cpu", "--duration", "200ms").stderr
        work(target)
        assert_ends_well(target)
    assert "agent" not in said
    info = wick.json("info")
    assert (info["duration_ns"], info["sources"], info["notes"]) == (0.2 * SECOND, ["cpu"], [])
    assert info["attached_pid"] == target.pid


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_wick_does_not_reach_it(either_wick, program, number):
    """The program is in epoll_wait all the while, which any stop or signal would interrupt."""
    with running(either_wick, program, "idle") as target:
        with attached(either_wick, target) as recorder:
            while not (either_wick.folder / "profile.wick").exists():
                time.sleep(0.01)
            recorder.send_signal(number)
            assert recorder.wait(timeout=120) == (-number if number == signal.SIGKILL else 0)
        work(target)
        assert_ends_well(target)
    assert either_wick.json("info")["complete"] == (number != signal.SIGKILL)


def test_main_thread_has_ended(wick_with_perf, program):
    with running(wick_with_perf, program, "headless") as target:
        record_work(wick_with_perf, target)
    assert through(wick_with_perf, "outliving", "in_main") == wick_with_perf.about(0.3)


def test_wick_leaves_itself_out(wick_with_perf):
    wick = wick_with_perf
    subprocess.run(["sh", "-c", '"$0" record -p $$ --duration 50ms; exit', wick.program],
                   cwd=wick.folder, check=True, **wick.identity)
    assert [unit["name"].split()[0] for unit in wick.json("units")] == ["sh"]


def test_deleted_program_and_replaced_library(either_wick, program, library, impostor, folder):
    wick = either_wick
    copy = shutil.copy(program, folder / "copy")
    with running(wick, copy, "library", library) as target:
        os.unlink(copy)
        os.replace(shutil.copy(impostor, folder / "new"), library)
        record_work(wick, target)
    assert through(wick, "impostor") == 0
    if not wick.identity and IS_ROOT:
        assert through(wick, "main", "call_library", "library_inner") == wick.about(0.2)
    elif "libwork.so cannot be read" not in wick.gaps():  # Yama may close the memory too
        assert through(wick, "main", "call_library") == wick.about(0.2)
        assert "libwork.so is deleted" in wick.gaps()


@pytest.mark.parametrize("mode", ["library", "late-library"])
def test_another_mount_namespace(wick_with_perf, program, library, impostor, folder, mode):
    wick = wick_with_perf
    if not IS_ROOT or subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("NOT TESTED: making a mount namespace needs root")
    outside = shutil.copy(impostor, folder / "covered.so")
    user = [f"--reuid={wick.identity['user']}", f"--regid={wick.identity['group']}"]
    with running(wick, "unshare", "--mount", "sh", "-c", 'mount --bind "$0" "$1"; shift; exec "$@"',
                 library, outside, "setpriv", *user, "--clear-groups", program, mode, outside,
                 user=None, group=None, extra_groups=None) as target:
        record_work(wick, target)
    assert through(wick, "main", "call_library", "library_inner") == wick.about(0.2)


def test_brief_children_in_another_mount_namespace(wick_as_root, folder):
    """They are gone before wick hears of them, and their program exists only in there."""
    if subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("NOT TESTED: making a mount namespace is refused")
    (folder / "inside").mkdir()
    script = ("mount -t tmpfs none inside; cp /bin/true inside; echo ready; head -c1 >/dev/null;"
              "for turn in $(seq 40); do inside/true; done; echo done; cat")
    with running(wick_as_root, "unshare", "--mount", "sh", "-c", script) as target:
        record_work(wick_as_root, target, "--only", "cpu", "--frequency", 2000)
    assert "inside/true" not in wick_as_root.gaps()
    assert any(unit["name"].endswith("true") for unit in wick_as_root.json("units"))


@pytest.mark.parametrize("flags, status, words", [
    (["--", "true"], 2, "-p or a command, not both"),
    (["-p", "1"], 2, "one process only"),
    (["--with", "heap"], 1, "cannot record heap with -p: it needs wick's agent"),
    (["--only", "cpu,scopes"], 1, "cannot record scopes with -p"),
    (["--scope", "main"], 1, "cannot use --scope or --unit with -p"),
    (["--sampler", "agent"], 1, "cannot use --sampler agent with -p"),
    (["--internals"], 1, "cannot use --internals with -p"),
])
def test_what_cannot_go_with_it(wick, program, flags, status, words):
    with running(wick, program, "idle") as target:
        assert words in wick.run("record", "-p", target.pid, *flags, status=status).stderr
    assert os.listdir(wick.folder) == []


def test_what_is_no_process(wick, program):
    def refusal(pid, status=1):
        return wick.run("record", "-p", pid, status=status).stderr

    for text in ("0", "-5", "nginx", str(2 ** 32 + 1)):
        assert "a process id" in refusal(text, 2)
    assert "no such process" in refusal(2 ** 31 - 1)
    with running(wick, program, "crowd", 1, 0) as target:
        [tid] = set(os.listdir(f"/proc/{target.pid}/task")) - {str(target.pid)}
        assert f"a thread of process {target.pid}" in refusal(tid)
    with subprocess.Popen(["true"], **wick.identity) as ended:
        os.waitid(os.P_PID, ended.pid, os.WEXITED | os.WNOWAIT)
        assert "has ended" in refusal(ended.pid)


def test_another_users_process(wick, own_wick, program):
    if not IS_ROOT:
        pytest.skip("NOT TESTED: starting a process as another user needs root")
    with running(own_wick, program, "idle") as target:
        assert "another user's" in wick.run("record", "-p", target.pid, status=1).stderr


def test_refused_perf(wick_without_perf, program):
    wick = wick_without_perf
    with running(wick, program, "idle") as target:
        said = wick.run("record", "-p", target.pid, status=1).stderr
    assert "perf_event_open is refused" in said
    assert os.listdir(wick.folder) == []


def test_too_few_descriptors(wick_with_perf, program):
    wick = wick_with_perf
    limit = 100 + 20 * os.cpu_count()
    with running(wick, program, "crowd", 200, 0) as target:
        said = wick.run("record", "-p", target.pid, "--only", "cpu", status=1, preexec_fn=lambda:
                        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))).stderr
        assert work(target) == ["200\n"]
    assert "raise ulimit -Hn" in said
