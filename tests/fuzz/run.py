"""Runs each of the fuzzer's targets for a while, on all cores.

What a target has learnt stays in BUILD/corpus for the next run, and an input that breaks it goes
to BUILD/faults.
"""
import argparse
import gzip
import os
import re
import shutil
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "system"))
from pprof_files import Profile  # noqa: E402


def pprof_seed():
    profile = Profile("samples/count", "cpu/milliseconds", default="cpu")
    kernel = profile.mapping("[kernel.kallsyms]", start=0x1000)
    profile.sample(["app", profile.location("inner", "_Z1fi")], 1, 10, process="app", pid=7,
                   thread="main", tid="8", unit="a.c", label="Int")
    profile.sample([profile.location(mapping=kernel, address=0x1010)], 2, -20, route="/")
    profile.sample(["app"], -1, -5, **{"pprof::base": "true"})
    profile.fields.append((13, profile.string("note: cut short")))
    return bytes(profile)


def jitdump_seed():
    def record(kind, body):
        return struct.pack("<IIQ", kind, 16 + len(body), 5) + body

    frames = struct.pack("<IIB3sBBBBB3BBB2x", 20, 0, 1, b"zR", 1, 0x78, 16, 1, 0x1b, 12, 7, 8,
                         0x90, 1) + struct.pack("<IIiIB3BI", 16, 28, -40, 4, 0, 0x41, 14, 16, 0)
    return b"".join([
        struct.pack("<6I2Q", 0x4a695444, 1, 40, 62, 0, 1, 1, 0),
        record(2, struct.pack("<3Q2I", 0x1000, 1, 0x1001, 3, 0) + b"a.js\0"),
        record(4, struct.pack("<3Q", len(frames), 0, len(frames)) + frames),
        record(0x77690001, struct.pack("<I", 1) + b"f\0F.java\0" + struct.pack("<4I", 4, 1, 0, 9)),
        record(0, struct.pack("<2I4Q", 1, 1, 0x1000, 0x1000, 4, 1) + b"JS:*f a.js:1:2\0U\x90]\xc3"),
        record(1, struct.pack("<2I5Q", 1, 1, 0x2000, 0x1000, 0x2000, 4, 1)),
        record(0x77690002, struct.pack("<Q", 0x2000))])


def write_seeds(build, corpus):
    shutil.copytree(HERE / "seeds", corpus, dirs_exist_ok=True)
    made = {"pprof/seed": pprof_seed(), "jitdump/seed": jitdump_seed()}
    for path in (HERE / "seeds").glob("*/*"):
        made[f"any/{path.parent.name}-{path.name}"] = path.read_bytes()
    made["any/gzip"] = gzip.compress(pprof_seed(), mtime=0)
    made["any/utf-16"] = "a;b 1\r\n".encode("utf-16")
    for name, content in made.items():
        (corpus / name).parent.mkdir(exist_ok=True)
        (corpus / name).write_bytes(content)
    (corpus / "recording").mkdir(exist_ok=True)
    subprocess.run([build / "tests/fuzz/wick-fuzz-seeds"], cwd=corpus / "recording", check=True)


def fuzz(options, target):
    """Returns whether the target held."""
    result = subprocess.run(
        [options.build / "tests/fuzz/wick-fuzz", f"--{target}", f"-seed={options.seed}",
         f"-max_total_time={options.seconds}", "-timeout=25", "-max_len=8192", "-print_funcs=0",
         "-len_control=20", f"-artifact_prefix={options.build}/faults/{target}-",
         options.build / "corpus" / target],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace",
        env={**os.environ, "UBSAN_OPTIONS": "print_stacktrace=1",
             "ASAN_OPTIONS": "quarantine_size_mb=16"})
    if result.returncode:
        report = re.sub(r"^#\d+\t.*\n", "", result.stdout, flags=re.MULTILINE)
        print(f"{target} FAILED:\n{report}", flush=True)
        return False
    runs, edges = re.search(r"^#(\d+)\tDONE +cov: (\d+)", result.stdout, re.MULTILINE).groups()
    print(f"{target:13}{int(runs):>10,} inputs{int(edges):>8,} edges", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("seconds", type=int, help="for each target")
    parser.add_argument("seed", type=int, help="0 for a random one")
    parser.add_argument("targets", nargs="*", help="by default, all")
    options = parser.parse_args()
    corpus = options.build / "corpus"
    write_seeds(options.build, corpus)
    (options.build / "faults").mkdir(exist_ok=True)
    targets = options.targets or sorted(path.name for path in corpus.iterdir())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return not all(list(pool.map(lambda target: fuzz(options, target), targets)))


if __name__ == "__main__":
    sys.exit(main())
