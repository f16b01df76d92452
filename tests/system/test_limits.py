"""Large counts are exact, and what passes a limit of docs/limits.md is refused or said."""
import ctypes
import gzip
import resource
import signal
import struct
import subprocess

import pytest
from harness import READING_COMMANDS, SECOND, counted_calls, limited

# A sanitizer cannot start under a cap on addresses, and needs descriptors of its own.
pytestmark = pytest.mark.slow
CAPPED = limited({resource.RLIMIT_AS: 1 << 30, resource.RLIMIT_CPU: 20})


def record_shape(wick, build, shape, count, **options):
    result = wick.record(build("scaled.c"), shape, count, **options)
    assert result.stdout == "finished\n"
    return result.stderr


def test_thousand_threads(any_wick, build):
    record_shape(any_wick, build, "threads", 1000)
    assert counted_calls(any_wick) == 1000 and any_wick.json("info")["threads"] == 1001


def test_threads_without_room_are_counted_as_lost(wick, build):
    record_shape(wick, build, "threads", 50, preexec_fn=limited({resource.RLIMIT_FSIZE: 20 << 20}))
    kept = counted_calls(wick)
    assert 0 < kept < 50 <= kept + wick.lost_records()


def test_ten_thousand_processes_on_few_descriptors(wick_without_perf, build):
    record_shape(wick_without_perf, build, "brief_processes", 10000,
                 preexec_fn=limited({resource.RLIMIT_NOFILE: 256}))
    assert counted_calls(wick_without_perf) == 10000
    assert len(wick_without_perf.json("units")) == 1 + 10000 + 10000 // 16


def test_more_processes_at_once_than_descriptors(any_wick, build):
    said = record_shape(any_wick, build, "processes", 100,
                        preexec_fn=limited({resource.RLIMIT_NOFILE: 64}))
    assert counted_calls(any_wick) == 100 or "ulimit -Hn" in said and "ulimit" in any_wick.gaps()
    assert "still running" not in said


@pytest.mark.parametrize("start", ["/bin/true", "(:)"])
def test_stopped_recorder_holds_up_new_processes_only_once(wick_without_perf, start):
    script = f"echo; read line; for turn in {'x ' * 100}; do {start}; done; echo finished"
    with wick_without_perf.start("record", "sh", "-c", script, stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        print(file=recorder.stdin, flush=True)
        try:
            subprocess.run(["grep", "-q", "finished"], stdin=recorder.stdout, timeout=120)
        finally:
            recorder.send_signal(signal.SIGCONT)
    assert len(wick_without_perf.json("units")) > 100 or "missing" in wick_without_perf.gaps()


def test_coroutine_without_room_for_a_signal(any_wick, build):
    any_wick.record(build("small_stack.c", "-Wl,-z,now"))
    assert any_wick.under("cramped") > 0.1 * SECOND - any_wick.lost_time()


@pytest.mark.parametrize("depth,is_whole", [(15000, True), (100000, False)])
def test_deep_recursion(wick, build, depth, is_whole):
    record_shape(wick, build, "depth", depth, flags=["--only", "heap"], preexec_fn=CAPPED)
    assert counted_calls(wick) == depth
    assert ("truncated" not in wick.run("top", "--of", "alloc").stderr) == is_whole


@pytest.mark.parametrize("shape", ["nested_scopes", "nested_units", "mappings"])
def test_what_is_never_closed_stays_cheap(wick, build, shape):
    count = 50000 if shape == "mappings" else 200000
    record_shape(wick, build, shape, count, preexec_fn=limited({resource.RLIMIT_CPU: 20}))
    assert counted_calls(wick) == count
    wick.run("report", preexec_fn=CAPPED)
    assert ("nested over 256 deep" in wick.gaps()) == (shape == "nested_units")


@pytest.mark.parametrize("length,name", [(4000, "n" * 4000), (10 ** 6, "n" * 3997 + "...")],
                         ids=["whole", "cut"])
def test_long_name(wick, build, length, name):
    record_shape(wick, build, "long_name", length)
    assert wick.under(name, "--of", "alloc", "--frames", "scopes") == 64


def block_of_zeros(table, rows):
    """As docs/format.md has it. The payload is a zstd frame of runs of 128 KiB."""
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.restype, checksum.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t]
    payload = b"\x28\xb5\x2f\xfd\0\x38" + b"\2\0\x10\0" * ((rows >> 17) - 1) + b"\3\0\x10\0"
    header = struct.pack("<HHIIII68xQ", table, 0, 0, rows, len(payload), rows,
                         checksum(payload, len(payload)))
    return header + struct.pack("<Q", checksum(header, len(header))) + payload


def test_small_file_that_expands_to_a_huge_one(wick, folder):
    start, strings = b"\x89WICK\r\n\x1a\1" + bytes(7), block_of_zeros(1, 1 << 20)
    (folder / "profile.wick").write_bytes(start + strings)
    assert wick.json("info")["damage"] is None
    (folder / "profile.wick").write_bytes(start + strings * 1000)
    for command in READING_COMMANDS:
        assert "would expand to" in wick.run(*command, status=1, preexec_fn=CAPPED).stderr


@pytest.mark.parametrize("start, filler", [(b"\x89WICK\r\n\x1a\1" + bytes(7), bytes(1000)),
                                           (b'{"traceEvents": [', b"{},".ljust(1000))],
                         ids=["recording", "json"])
def test_small_gzip_that_expands_to_a_huge_one(wick, folder, start, filler):
    (folder / "huge.gz").write_bytes(gzip.compress(start) + gzip.compress(filler * 1000) * 10000)
    refusal = wick.run("info", "huge.gz", status=1, preexec_fn=CAPPED)
    assert "expands to more than" in refusal.stderr
