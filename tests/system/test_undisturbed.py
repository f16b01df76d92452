"""The program behaves as it would alone, and all of its tree is followed."""
import os
import re
import resource
import shutil
import signal
import subprocess
import time

import pytest
from harness import IS_ROOT


def plugins(build, folder):
    for name, room in (("alpha", 200), ("omega", 1000)):
        shutil.copy(build("plugin.c", "-shared", "-fPIC", f"-DNAME={name}", f"-DROOM={room}",
                          name=f"lib{name}.so"), folder)


def test_output_and_status(any_wick):
    result = any_wick.record("sh", "-c", "echo out; echo err >&2; exit 42", status=42)
    assert result.stdout == "out\n" and result.stderr.startswith("err\nwick: wrote")
    any_wick.record("sh", "-c", "kill -SEGV $$", status=128 + signal.SIGSEGV)


@pytest.mark.parametrize("environment", [
    {}, {"A": "1"}, {"LD_PRELOAD": "libm.so.6", "B": ""}, {"LD_PRELOAD": "", "ASAN_OPTIONS": "x=1"},
    {f"V{number}": "v" for number in range(3000)}])
def test_environment_is_as_given(wick, build, environment):
    # A sanitized wick would itself refuse to start behind the preload, so env sets it.
    setting = ["/usr/bin/env", "-i", *(f"{name}={value}" for name, value in environment.items())]
    assert wick.record(*setting, "/usr/bin/env").stdout.splitlines() == setting[2:]
    wick.record(*setting, build("awkward.c"), "finds_auxiliary_vector")


@pytest.mark.slow
def test_users_preload_is_kept(wick, build):
    result = wick.record("/bin/cat", "/proc/self/maps", env={"LD_PRELOAD": "libjemalloc.so.2"})
    assert "libjemalloc" in result.stdout and "libwick-agent" in result.stdout


def test_signals_and_limits_are_as_given(any_wick):
    command = ["sh", "-c", "grep -E 'SigBlk|SigIgn' /proc/self/status; ulimit -n; ls /proc/self/fd"]

    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        resource.setrlimit(resource.RLIMIT_NOFILE, (100, 1000))

    alone = subprocess.run(command, capture_output=True, text=True, preexec_fn=prepare)
    recorded = any_wick.record(*command, preexec_fn=prepare)
    # Signals from 32 on include libc's private ones, which no program can ask about.
    high_signals = re.compile(r"(?<=SigIgn:\t)\w{9}")
    assert high_signals.sub("", recorded.stdout) == high_signals.sub("", alone.stdout)


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_interrupt_arrives_once(any_wick, build, send):
    def prepare():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with any_wick.start("record", build("awkward.c"), "counts_interrupts", start_new_session=True,
                        preexec_fn=prepare) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        send(recorder.pid, signal.SIGINT)
        assert recorder.communicate(timeout=120)[0] == "1\n"
    assert recorder.returncode == 7
    assert any_wick.json("info")["complete"]


def test_no_system_call_is_interrupted(any_wick, build):
    any_wick.record(build("awkward.c"), "sleeps_between_work")


def test_closing_all_descriptors(any_wick, build):
    any_wick.record(build("awkward.c"), "closes_descriptors")
    assert any_wick.under("counted", "--of", "alloc") == 501000 * 64


def test_fork_from_a_threaded_program(any_wick, build):
    any_wick.record(build("awkward.c"), "forks_among_threads")
    assert any_wick.under("counted", "--of", "alloc") == 40 * 10 * 64
    assert len(any_wick.json("units")) == 41


def test_every_way_of_starting_a_child(any_wick, build):
    program = build("children.c")
    any_wick.record(program)
    units = any_wick.json("units")
    leaks = {any_wick.under("child", "--of", "live", "--unit", unit["id"]): unit["name"]
             for unit in units}
    leaks.pop(0)
    assert leaks == {1001: str(program), 1002: str(program),
                     **{size: f"{program} {size}" for size in range(1003, 1009)}}
    assert "free" not in any_wick.gaps()


def test_dlclose_races_with_allocation(any_wick, build, folder):
    plugins(build, folder)
    shutil.copy(build("awkward.c", "-Wl,-rpath,$ORIGIN"), folder)
    addresses = any_wick.record("./awkward", "swaps_libraries").stdout.split()
    assert len(set(addresses)) < 10  # so the two did take each other's place
    stacks = any_wick.stacks("--of", "alloc")
    for name, size in (("alpha", 200), ("omega", 1000)):
        assert [(stack[-3:], weight) for stack, weight in stacks if name in stack] == [
            (["load_and_unload", "entry", name], 150 * size)]


def test_library_replaced_and_deleted(any_wick, build, folder):
    plugins(build, folder)
    any_wick.record(build("awkward.c"), "replaces_library")
    assert any_wick.under("alpha", "--of", "alloc") == 200
    assert any_wick.under("omega", "--of", "alloc") == 1000


def test_killed_target_loses_nothing(any_wick, build):
    any_wick.record(build("awkward.c"), "is_killed", status=128 + signal.SIGKILL)
    assert any_wick.under("counted", "--of", "alloc") == 300000 * 64
    assert any_wick.under("main", "--of", "live") == 4242
    assert [unit["finished"] for unit in any_wick.json("units")] == [False]


def test_killed_recorder_leaves_target_and_file(any_wick, build):
    with any_wick.start("record", build("awkward.c"), "waits_then_allocates",
                        stdin=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        deadline = time.monotonic() + 120
        while "counted" not in any_wick.run("top", "--of", "alloc").stdout:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        recorder.kill()
        assert recorder.communicate("\n", timeout=120) == ("finished\n", "")
    assert not any_wick.json("info")["complete"]
    assert any_wick.under("counted", "--of", "alloc") == 64000
    assert "cut off" in any_wick.run("top", "--of", "alloc").stderr


@pytest.mark.slow
def test_stopped_recorder_counts_what_it_loses(wick, build):
    with wick.start("record", "--only", "heap", build("awkward.c"), "waits_then_allocates",
                    stdin=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        recorder.send_signal(signal.SIGSTOP)
        print(file=recorder.stdin, flush=True)
        finished = recorder.stdout.readline()
        recorder.send_signal(signal.SIGCONT)
    assert finished == "finished\n"
    kept = wick.under("counted", "--of", "alloc", "--weight", "count")
    assert 2 * kept + wick.json("info")["lost_events"] == pytest.approx(2002000, abs=20)
    assert "lost" in wick.run("top", "--of", "peak").stderr


@pytest.mark.parametrize("compiler,flags", [
    ("gcc", "-fsanitize=address"), ("gcc", "-fsanitize=address -static-libasan"),
    ("gcc", "-fsanitize=thread"), ("gcc", "-fsanitize=leak"), ("clang", "-fsanitize=address"),
    ("clang", "-fsanitize=thread"), ("clang", "-fsanitize=memory")])
def test_sanitized_child_runs_without_heap(wick_without_perf, build, compiler, flags):
    program = build("cpu_shares.c", *flags.split(), compiler=compiler)
    # Older sanitizers cannot cope with the address randomisation of newer kernels.
    result = wick_without_perf.record("setarch", "-R", program)
    assert "sanitizer" in result.stderr and "Sanitizer" not in result.stderr
    assert wick_without_perf.under("direct") > 0.1e9
    assert wick_without_perf.under("main", "--of", "alloc", "--unit", 2) == 0


@pytest.mark.skipif(not IS_ROOT, reason="needs root to make a setuid program")
def test_setuid_program(wick, folder):
    program = shutil.copy("/usr/bin/id", folder)
    os.chmod(program, 0o4755)
    result = wick.record(program, "-u")
    assert result.stdout == "0\n" or os.statvfs(folder).f_flag & os.ST_NOSUID
    assert "no heap" in result.stderr and "setuid" in result.stderr


@pytest.mark.skipif(not IS_ROOT, reason="needs root to change user")
def test_child_that_drops_privileges_is_followed(own_wick, build):
    own_wick.record("setpriv", "--reuid=65534", build("children.c"), 5555)
    assert own_wick.under("child", "--of", "live") == 5555


def test_without_pidfd(wick, build):
    wick.wrapper = [build("refuse.c", "-lseccomp"), "pidfd_open"]
    wick.record(build("children.c"))
    assert all(unit["finished"] for unit in wick.json("units"))


def test_patched_allocator_keeps_its_callers_registers(wick, build):
    program = build("own_malloc.c", "-fno-builtin")
    assert wick.record(program).stdout == subprocess.check_output([program], text=True)
    assert [size for stack, size in wick.stacks("--of", "alloc") if stack[-1] == "main"] == [5000]


def test_library_that_binds_deeply(wick, build, folder):
    plugins(build, folder)
    wick.record(build("awkward.c"), "binds_deeply")
    assert wick.under("alpha", "--of", "alloc") == 200


def test_jump_out_of_a_hook(wick, build):
    wick.record(build("awkward.c"), "jumps_out_of_a_hook")
    assert wick.under("counted", "--of", "alloc") == 640
    assert wick.lost_records() == 1


def test_ldd_does_not_list_the_agent(wick):
    listing = wick.record("ldd", "/bin/true").stdout
    assert "libc.so" in listing and "wick" not in listing


def test_child_without_descriptors_is_not_lost_in_silence(wick_without_perf, build):
    result = wick_without_perf.record(build("awkward.c"), "forks_without_descriptors")
    assert "no descriptor to spare" in result.stderr


def test_second_libc_is_mentioned(wick, build, folder):
    plugins(build, folder)
    assert "dlmopen" in wick.record(build("awkward.c"), "opens_a_namespace").stderr
