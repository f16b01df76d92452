"""Whatever goes wrong is named, and costs the user nothing that they had."""
import os
import resource
import shutil
import subprocess

import pytest
from harness import BUILD, IS_ROOT


@pytest.mark.parametrize("command,status,cause", [
    ("no-such-command", 127, "command not found"), ("./absent", 127, "No such file"),
    ("/etc/passwd", 126, "Permission denied"), ("./script", 127, "interpreter")])
def test_failed_start_keeps_the_previous_recording(wick, folder, command, status, cause):
    (folder / "script").write_text("#!/no/such/shell\n")
    (folder / "script").chmod(0o755)
    wick.record("true")
    previous = (folder / "profile.wick").read_bytes()
    assert cause in wick.record(command, status=status).stderr
    assert (folder / "profile.wick").read_bytes() == previous
    assert sorted(os.listdir(folder)) == ["profile.wick", "script"]


@pytest.mark.parametrize("output,cause", [
    ("/no/such/folder/x.wick", "No such file"), ("/x.wick", "Permission denied"),
    ("/dev/full", "No space left"), (".", "Is a directory")])
def test_unwritable_output_starts_nothing(wick, output, cause):
    result = wick.record("echo", "ran", flags=["-o", output], status=1)
    assert result.stdout == "" and cause in result.stderr and output in result.stderr


@pytest.mark.skipif(not IS_ROOT, reason="needs root to mount a small disk")
def test_disk_that_fills_up(own_wick, build, shared):
    script = (f"mkdir small && mount -t tmpfs -o size=256k none small && {{ {shared}/wick record "
              f"-o small/x.wick {build('awkward.c')} many_sizes; echo $?; cp small/x.wick .; }}")
    result = subprocess.run(["unshare", "-m", "sh", "-c", script], cwd=own_wick.folder, text=True,
                            capture_output=True)
    assert result.stdout == "finished\n1\n" and "No space left" in result.stderr
    assert not own_wick.json("info", "x.wick")["complete"]


def test_file_size_limit_does_not_kill_the_program(wick, build):
    result = wick.record(build("heap_family.c"), preexec_fn=lambda: resource.setrlimit(
        resource.RLIMIT_FSIZE, (100000, 100000)))
    assert "not recorded" in result.stderr


@pytest.mark.parametrize("change,cause", [
    (lambda data: b"hello, world\n" * 9, "expected a wick recording"), (lambda data: b"", "empty"),
    (lambda data: data[:8] + b"\x63" + data[9:], "newer wick"),
    (lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:], "damaged")])
@pytest.mark.parametrize("command", ["report", "flame", "top", "units", "info"])
def test_unreadable_file(own_wick, folder, command, change, cause):
    own_wick.record("true")
    (folder / "bad.wick").write_bytes(change((folder / "profile.wick").read_bytes()))
    result = own_wick.run(command, "bad.wick", status=1)
    assert cause in result.stderr and "bad.wick" in result.stderr


@pytest.mark.parametrize("flags", [
    [], ["--only", "nothing", "true"], ["--frequency", "0", "true"], ["--delay", "soon", "true"],
    ["--max-size", "1", "true"], ["--duration", "0", "true"], ["--nonsense", "true"]])
def test_wrong_usage(wick, folder, flags):
    assert wick.run("record", *flags, status=2).stderr
    assert os.listdir(folder) == []


def test_source_asked_for_by_name_must_be_available(wick, build):
    result = wick.record(build("phases.c", "-static"), flags=["--only", "heap"], status=1)
    assert result.stdout == "" and "statically linked" in result.stderr


def test_delay_and_duration(any_wick, build):
    # The window is in wall time, and on a busy machine the program may miss it.
    for _ in range(8):
        result = any_wick.record(build("phases.c"),
                                 flags=["--delay", "500ms", "--duration", "0.45s"])
        assert result.stdout == "done\n" and "--duration" in result.stderr
        found = any_wick.by_function("phases.c", "--of", "alloc")
        if found == {"second": (3000000, 1)}:
            break
    else:
        pytest.fail(f"the window holds {found}")
    assert any_wick.json("info")["complete"]


@pytest.mark.parametrize("limit", [100_000, 1_000_000])
def test_max_size(wick, build, folder, limit):
    result = wick.record(build("awkward.c"), "many_sizes", flags=["--max-size", limit])
    assert result.stdout == "finished\n" and "--max-size" in result.stderr
    assert limit / 2 < (folder / "profile.wick").stat().st_size <= limit
    assert "--max-size" in wick.run("top", "--of", "alloc").stderr


def test_installed_in_a_folder_with_a_space(wick, build, folder):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True,
                   capture_output=True)
    shutil.move(folder / "first", folder / "my tools")
    wick.program = folder / "my tools/bin/wick"
    wick.record(build("children.c"))
    assert wick.under("child", "--of", "live") == sum(range(1001, 1009))
    next((folder / "my tools").rglob("*.so")).unlink()
    assert "libwick-agent.so" in wick.record("true", status=1).stderr
