"""Frames get their function, file and line, from wherever the debug data is."""
import re
import shutil
import socket
import subprocess
import time

import pytest
from harness import PROGRAMS, line_of

STOCK = "shop::Shelf<long>::stock(unsigned long)"


def sites(wick):
    return {(row["function"], row["file"], row["line"]): row["value"]
            for row in wick.json("top", "--of", "alloc")}


def assert_named(wick):
    source = str(PROGRAMS / "names.cpp")
    found = sites(wick)
    assert found[STOCK, source, line_of("names.cpp", "stock")] == 8000
    # The site is the user's line, not one inside std::vector.
    assert found["shop::open(int)", source, line_of("names.cpp", "vector")] == 20024
    assert [stack[-3:] for stack, size in wick.stacks("--of", "alloc") if size == 8000] == [
        ["main", "shop::open(int)", STOCK]]


def split(build, folder):
    program = shutil.copy(build("names.cpp"), folder)
    subprocess.run(["objcopy", "--only-keep-debug", program, folder / "names.debug"], check=True)
    subprocess.run(["strip", program], check=True)
    return program


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_inlined_frames_and_lines(wick, build, level, compiler):
    wick.record(build("names.cpp", level, compiler=compiler))
    assert_named(wick)


def test_debuglink_and_a_file_that_stands_alone(wick, build, folder):
    program = split(build, folder)
    subprocess.run(["objcopy", "--add-gnu-debuglink", folder / "names.debug", program], check=True)
    wick.record(program)
    for name in ("names", "names.debug"):
        (folder / name).unlink()
    assert_named(wick)


def test_stripped_function_is_one_frame(wick, build, folder):
    symbols = subprocess.check_output(["nm", build("names.cpp")], text=True)
    start = int(re.search(r"(\w+) T _ZN4shop4openEi$", symbols, re.MULTILINE)[1], 16)
    wick.record(split(build, folder))
    assert wick.under(f"names+{start:#x}", "--of", "alloc") == 28024


def test_debuginfod_only_behind_its_flag(own_wick, build, folder):
    program = split(build, folder)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    identity = re.search(r"Build ID: (\w+)", subprocess.check_output(
        ["readelf", "-n", program], text=True))[1]
    served = folder / "served/buildid" / identity
    served.mkdir(parents=True)
    (folder / "names.debug").rename(served / "debuginfo")
    url, log = f"http://127.0.0.1:{port}", folder / "requests"
    environment = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": str(folder / "cache")}
    with log.open("w") as requests, subprocess.Popen(
            ["/usr/bin/python3", "-m", "http.server", "-b", "127.0.0.1", str(port)],
            cwd=folder / "served", stdout=subprocess.DEVNULL, stderr=requests) as server:
        try:
            for _ in range(1200):
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            own_wick.record(program, env=environment)
            assert "GET" not in log.read_text()
            assert not any(function == STOCK for function, _, _ in sites(own_wick))
            own_wick.record(program, flags=["--debuginfod"], env=environment)
        finally:
            server.terminate()
    assert_named(own_wick)


@pytest.mark.slow
def test_rust_and_its_compiler(own_wick):
    own_wick.record("rustc", "-O", "-g", PROGRAMS / "names.rs", "-o", "names")
    compiler = own_wick.json("units", "--name", "*rustc*")[0]
    assert own_wick.json("top", "--of", "peak", "--category", "heap", "--unit", compiler["id"])
    assert compiler["peak_requested"] > 5e6
    assert "free" not in own_wick.gaps()
    own_wick.record("./names")
    assert sites(own_wick)[
        "names::shop::stock", str(PROGRAMS / "names.rs"), line_of("names.rs", "stock")] == 123456


def test_the_cache_changes_no_name(wick_as_root):
    wick = wick_as_root

    def names(**variables):
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(wick.folder), "LANG": "C.UTF-8"}
        wick.record("sleep", "0.05", env={**environment, **variables})
        longest_wait, _ = max(wick.stacks("--of", "off-cpu", "--lines"), key=lambda pair: pair[1])
        return longest_wait, wick.stacks("--of", "alloc", "--lines")

    uncached = names(WICK_NO_CACHE="1")
    assert uncached[0][-1] == "sleep" and uncached[1]
    assert not (wick.folder / ".cache").exists()
    assert names() == uncached
    entries = {path: path.stat().st_ino for path in (wick.folder / ".cache/wick").iterdir()}
    assert any(path.name.startswith("kernel") for path in entries)
    assert names() == uncached
    assert all(path.stat().st_ino == inode for path, inode in entries.items())
