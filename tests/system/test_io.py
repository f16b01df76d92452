"""The source io, on programs whose bytes and calls are known."""
import re
import subprocess
import time
from collections import Counter

import pytest
from harness import SECOND, line_of

NAMES = {**{f"brief-{number}": (number, 1) for number in range(1, 201)}, "0" * 200: (12, 1),
         "duplicated": (1111, 4), "replaced": (5, 1), "after range": (6, 1), "inner/at": (7, 1),
         "inner/below": (8, 1), "above": (9, 1), "deleted": (11, 1), "inherited": (320, 2),
         "given": (13, 1)}


@pytest.fixture
def naming(wick_tracing):
    if "may lack its name" in wick_tracing.run("doctor").stdout:
        pytest.skip("needs uprobes")
    return wick_tracing


def record(wick, program, part, *flags, **options):
    return wick.record(program, part, flags=["--with", "io", *flags], **options)


def by_label(wick, kind):
    """Bytes and calls of the program's own code, with paths taken from the test's folder."""
    sizes, calls = Counter(), Counter()
    for total, weight in ((sizes, "bytes"), (calls, "count")):
        for stack, value in wick.stacks("--of", kind, "--weight", weight):
            if {"main", "churn", "flood"} & set(stack):
                total[stack[-1].removeprefix(f"{wick.folder.resolve()}/")] += value
    return {label: (sizes[label], calls[label]) for label in calls}


def test_each_family_of_calls_has_its_bytes(wick_tracing, build):
    record(wick_tracing, build("io.c"), "families")
    rows = wick_tracing.json("top", "--of", "disk")
    assert [row["value"] for row in rows if row["line"] == line_of("io.c", "write")
            and row["function"] == "plain"] == [1000]
    for function, size, calls in (("plain", 2600, 4), ("vectored", 100, 4), ("synced", 0, 2),
                                  ("copied", 243, 5)):
        assert wick_tracing.under(function, "--of", "disk") == size
        assert wick_tracing.under(function, "--of", "disk", "--weight", "count") == calls
    assert by_label(wick_tracing, "disk") == {"first": (2823, 13), "second": (120, 2)}
    assert by_label(wick_tracing, "other-io") == {"[pipe]": (3, 1), "/dev/null": (77, 1)}
    assert not wick_tracing.stacks("--of", "net"), "the agent's messages are not the program's"


def record_names(wick, program):
    with open(wick.folder / "given", "w") as given:
        record(wick, program, "names", stdin=given)
    return by_label(wick, "disk")


@pytest.mark.parametrize("kernel_shows_paths", [True, False])
def test_descriptors_keep_their_names(naming, build, hiding, kernel_shows_paths):
    if not kernel_shows_paths:
        hiding(naming, "syscalls")
    assert record_names(naming, build("io.c")) == NAMES
    assert not kernel_shows_paths or "whole name" not in naming.gaps()


def test_a_static_program_gets_no_wrong_name(wick_tracing, build):
    found = record_names(wick_tracing, build("io.c", "-static"))
    unnamed = [label for label in found if label == "[unknown]" or "..." in label]
    assert all(found[label] == NAMES[label] for label in found if label not in unnamed)
    assert sum(size for size, _ in found.values()) == sum(size for size, _ in NAMES.values())
    assert found["given"] and bool(unnamed) == ("a whole name" in wick_tracing.gaps())


def test_threads_and_processes_that_reuse_descriptors(wick_tracing, build):
    record(wick_tracing, build("io.c"), "crowd")
    expected = {f"churn-{size}": (100 * size, 100) for size in range(1, 13)}
    assert by_label(wick_tracing, "disk") == expected


def test_sockets_are_named_by_peer(wick_tracing, build):
    lines = record(wick_tracing, build("io.c"), "sockets").stdout.splitlines()
    peers = dict(line.split(" ", 1) for line in lines)
    assert by_label(wick_tracing, "net") == {
        peers["server"]: (500, 1), peers["client"]: (430, 3), peers["receiver"]: (157, 3),
        peers["sender"]: (157, 2), "unix meeting": (42, 2), "unix [pair]": (4, 1)}


def test_latency_is_what_the_program_measures(wick_tracing, build):
    measured = float(record(wick_tracing, build("io.c"), "slow").stdout) * SECOND
    latency = wick_tracing.under("slow_read", "--of", "net", "--weight", "time")
    assert 0.19 * SECOND < latency < measured + 1e5


def test_payload_is_not_stored(wick_tracing, build):
    record(wick_tracing, build("io.c"), "families")
    content = (wick_tracing.folder / "profile.wick").read_bytes()
    blocks, offset = [], 16
    while offset < len(content):
        size = int.from_bytes(content[offset + 12:offset + 16], "little")
        blocks.append(content[offset + 104:offset + 104 + size])
        offset += 104 + size
    plain = subprocess.run(["zstd", "-d"], input=b"".join(blocks), capture_output=True).stdout
    assert b"/first" in plain and b"secret" not in plain


def test_bytes_stay_exact_when_stacks_overflow(wick_tracing, build):
    record(wick_tracing, build("io.c"), "flood", "--only", "io", "--buffer-size", "8M")
    assert by_label(wick_tracing, "disk") == {"flooded": (15000, 5000)}
    truncated = wick_tracing.under("[truncated]", "--of", "disk", "--weight", "count")
    info = wick_tracing.json("info")
    assert info["lost_events"] == 0 and 4000 < truncated <= info["truncated_stacks"]


def test_lost_calls_are_counted(wick_tracing, build):
    record(wick_tracing, build("io.c"), "flood", "--only", "io", "--buffer-size", "64K")
    missing = 5000 - wick_tracing.under("flood", "--of", "disk", "--weight", "count")
    # Each call is two records, and the program's start may lose some more.
    assert 4000 < missing <= wick_tracing.json("info")["lost_events"] <= 2 * missing + 500
    assert re.search("io: .* lost", wick_tracing.run("top", "--of", "disk").stderr)


def test_proc_names_a_file_that_stays_open(wick_tracing, build, hiding):
    hiding(wick_tracing, "syscalls")
    with wick_tracing.start("record", "--only", "io", "--", build("io.c", "-static"), "lasting",
                            stdin=subprocess.PIPE) as recorder:
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline and recorder.poll() is None:
            with wick_tracing.start("flame", "--of", "disk", "-o", "-") as reader:
                if "/lasting 42" in reader.communicate()[0]:
                    break
            time.sleep(0.2)
        recorder.communicate()
    assert by_label(wick_tracing, "disk") == {"lasting": (42, 1)}


@pytest.mark.parametrize("source", ["io", "cross-calls"])
def test_an_ordinary_user_is_told_to_be_root(wick, source):
    if not re.search(f"^{source} +limited +none", wick.run("doctor").stdout, re.MULTILINE):
        pytest.skip("this machine lets ordinary users trace")
    errors = wick.record("touch", "ran", flags=["--with", source], status=1).stderr
    assert f"cannot record {source}" in errors and "root" in errors
    assert not (wick.folder / "ran").exists()


def test_attaching_names_what_was_open_before(wick_tracing):
    script = """import os, socket, sys, time
server = socket.create_server(("127.0.0.1", 0))
client = socket.create_connection(server.getsockname())
file = os.open("earlier", os.O_WRONLY | os.O_CREAT)
print(server.getsockname()[1], flush=True)
while time.sleep(0.01) is None:
    os.write(file, b"12345")
    client.send(b"123")"""
    with subprocess.Popen(["/usr/bin/python3", "-c", script], cwd=wick_tracing.folder,
                          stdout=subprocess.PIPE, text=True) as program:
        try:
            port = int(program.stdout.readline())
            wick_tracing.run("record", "--only", "io", "--duration", "1s", "-p", program.pid)
        finally:
            program.kill()
    for kind, label, size in (("disk", "/earlier", 5), ("net", f"tcp 127.0.0.1:{port}", 3)):
        rows = wick_tracing.json("top", "--of", kind)
        assert rows and all(row["label"].endswith(label) and row["value"] == size * row["count"]
                            for row in rows)


def test_loading_the_agent_is_not_the_programs_io(naming):
    naming.record("true", flags=["--with", "io"])
    files = {row["label"].rsplit("/", 1)[-1] for row in naming.json("top", "--of", "disk")}
    assert "libc.so.6" in files and not [name for name in files if re.search("wick|Zydis", name)]
