"""`--with calls` on Debian's Python, Ruby and PHP, as an ordinary user."""
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from harness import ORDINARY_USER, PROGRAMS, Wick, by_scopes, line_of

PYTHON = "/usr/bin/python3"
INTERPRETERS = {"py": PYTHON, "rb": "/usr/bin/ruby", "php": "/usr/bin/php"}
CALLS = ["--with", "calls"]
DEPTH = 300


def command(folder, script, *arguments):
    interpreter = INTERPRETERS[script.split(".")[1]]
    if not os.path.exists(interpreter):
        pytest.skip(f"{interpreter} IS NOT TESTED: run scripts/setup test")
    if interpreter == PYTHON and "3.11." not in subprocess.getoutput(f"{PYTHON} -V"):
        pytest.skip(f"{PYTHON} IS NOT TESTED: it is not Python 3.11")
    return [interpreter, shutil.copy(PROGRAMS / "scripts" / script, folder), *map(str, arguments)]


def call_paths(wick, *arguments):
    """Counts by path, without the frames of files and blocks, which each language has its own."""
    paths = Counter()
    for stack, count in by_scopes(wick, "--of", "calls", *arguments).items():
        names = [name.removeprefix("Object#") for name in stack]
        kept = [name for name in names if not name.startswith(("<", "{", "block "))]
        if kept and kept[-1] == names[-1]:
            paths[" ".join(kept)] += count
    return paths


def ending_in(paths, name):
    return {path: count for path, count in paths.items() if path.split()[-1] == name}


@pytest.fixture(scope="module", params=INTERPRETERS)
def recorded(request, shared):
    """Behind a wrapper script, as version managers run it."""
    folder = Path(tempfile.mkdtemp(dir=shared))
    folder.chmod(0o777)
    wick = Wick(shared / "wick", folder, user=ORDINARY_USER)
    wick.language, wick.script = request.param, f"calls.{request.param}"
    wick.command = command(folder, wick.script, DEPTH)
    wick.output = wick.record("sh", "-c", '"$@"; exit $?', "sh", *wick.command, flags=CALLS,
                              status=3)
    wick.paths = call_paths(wick)
    return wick


def scope(wick, name):
    return "Object#" + name if wick.language == "rb" else name


def test_output_is_unchanged_and_wick_says_what_it_did(recorded):
    alone = subprocess.run(recorded.command, capture_output=True, text=True, timeout=400)
    assert (recorded.output.stdout, alone.returncode) == (alone.stdout, 3)
    assert "'s functions are scopes: wick" in recorded.output.stderr
    assert "wick.h" not in recorded.run("info").stdout
    assert recorded.lost_records() == 0


def test_counts_and_nesting_are_exact(recorded):
    paths, language = recorded.paths, recorded.language
    method = {"py": "Shape.area", "rb": "Shape#area", "php": "Shape::area"}[language]
    expected = {f"main {method} leaf": 1, "main catcher leaf": 1, "main consumer numbers leaf": 3,
                "main consumer leaf": 3, "main forker in_child leaf": 1}
    if language == "py":
        expected["Thread._bootstrap Thread._bootstrap_inner Thread.run worker leaf"] = 3000
    if language == "rb":
        expected["worker leaf"] = 3000
        expected["main consumer numbers leaf"] += expected.pop("main consumer leaf")
    assert ending_in(paths, "leaf") == expected
    assert sum(ending_in(paths, "fib").values()) == 1973
    assert ending_in(paths, "thrower") == {"main catcher passer thrower": 1}
    assert ending_in(paths, "numbers") == {"main consumer numbers": 1 if language == "rb" else 4}
    assert ending_in(paths, "deep") == {"main" + " deep" * (n + 1): 1 for n in range(DEPTH + 1)}
    assert paths["main"] == paths["main forker"] == paths["main quitter"] == 1


def test_a_function_has_its_file_and_first_line(recorded):
    rows = recorded.json("top", "--of", "calls")
    for name in ("leaf", "area", "numbers"):
        found = {(row["file"], row["line"]) for row in rows
                 if row["function"].endswith(name) and "block" not in row["function"]}
        assert found == {(recorded.command[1], line_of(f"scripts/{recorded.script}", name))}


def test_time_and_memory_fall_in_the_scripts_functions(recorded):
    measured = int(recorded.output.stderr.splitlines()[0])
    assert 200e6 <= recorded.under(scope(recorded, "napper"), "--of", "wall") <= measured * 1.01
    waited = recorded.under(scope(recorded, "napper"), "--of", "off-cpu", "--frames", "scopes")
    assert 100e6 < waited < measured + 100e6
    assert recorded.under(scope(recorded, "quitter"), "--of", "wall") > 0
    assert recorded.under(scope(recorded, "spinner"), "--frames", "scopes") == recorded.about(0.15)
    allocated = recorded.under(scope(recorded, "allocator"), "--of", "alloc", "--frames", "scopes")
    assert 30e6 <= allocated < 65e6  # PHP maps a large block twice, to align it


@pytest.mark.parametrize("language", INTERPRETERS)
def test_each_fiber_has_its_own_stack(wick, language):
    wick.env = {**os.environ, "RUBY_FIBER_VM_STACK_SIZE": "32768"}
    wick.record(*command(wick.folder, f"fibers.{language}"), flags=["--only", "calls"],
                status=255 if language == "php" else 0)
    paths = call_paths(wick)
    extra = {"py": {}, "rb": {"overflower leaf": 1}, "php": {"at_end leaf": 1}}[language]
    assert ending_in(paths, "leaf") == {"first leaf": 1, "second leaf": 2, "driver leaf": 1,
                                        **extra}
    assert ending_in(paths, "pause") == {"first pause": 1, "second pause": 1, "dropped pause": 20}
    assert not wick.under("[truncated]", "--of", "wall")


def test_python_counts_are_those_of_cprofile(wick):
    output = wick.record(*command(wick.folder, "profiled.py"), flags=["--only", "calls"]).stdout
    expected = {(file, line): count for file, line, count in json.loads(output)}
    assert sum(expected.values()) > 50000
    counted = Counter()
    for stack, count in wick.stacks("--of", "calls", "--lines"):
        if any(frame.startswith("measured ") for frame in stack):
            counted[stack[-1].split(" (", 1)[1][:-1]] += count
    wanted = Counter()
    for (file, line), count in expected.items():
        wanted[f"{os.path.basename(file)}:{line}"] += count
    assert counted == wanted


def test_after_lost_records_stacks_start_at_truncated(wick):
    with wick.start("record", "--only", "calls", "--", *command(wick.folder, "stalled.py"),
                    stdin=subprocess.PIPE) as recorder:
        try:
            recorder.stdout.readline()
            recorder.send_signal(signal.SIGSTOP)
            print(file=recorder.stdin, flush=True)
            recorder.stdout.readline()
        finally:
            recorder.send_signal(signal.SIGCONT)
        errors = recorder.communicate("\n", timeout=400)[1]
    assert wick.lost_records() > 0
    assert "start at [truncated]" in errors
    paths = set(ending_in(call_paths(wick), "leaf"))
    assert paths - {"[truncated] leaf"} == {"before flood leaf", "[truncated] later leaf"}


def test_a_python_file_whose_name_is_not_utf8_runs_as_it_would_alone(wick):
    interpreter, script = command(wick.folder, "calls.py")
    odd = shutil.move(script, os.fsdecode(os.fsencode(wick.folder) + b"/caf\xe9.py"))
    wick.record(interpreter, odd, 1, flags=["--only", "calls"], status=3)
    assert call_paths(wick)["main catcher leaf"] == 1


def test_php_recurses_deeper_than_the_c_stack_would(wick):
    wick.record(*command(wick.folder, "calls.php", 100000), flags=["--only", "calls"], status=3)
    counts = {row["function"]: row["count"] for row in wick.json("top", "--of", "calls")}
    assert counts["deep"] == 100001


def test_ruby_names_defined_methods_and_admits_ractors(wick):
    script = "class A; define_method(:made) {}; end; Ractor.new {}.take; A.new.made"
    ruby = command(wick.folder, "calls.rb")[0]
    errors = wick.record(ruby, "--disable-gems", "-e", script, flags=["--only", "calls"]).stderr
    assert "main Ractor" in errors
    assert call_paths(wick)["A#made"] == 1


def test_a_python_without_probes_says_why(wick):
    interpreter, script = command(wick.folder, "calls.py")
    bare = wick.folder / "python3"
    subprocess.run(["objcopy", "-R", ".note.stapsdt", interpreter, bare], check=True)
    errors = wick.record(bare, script, 1, flags=["--only", "calls"], status=3).stderr
    assert "built without USDT probes" in errors


def test_a_program_without_calls_says_why(wick):
    assert "no calls were counted" in wick.record("true", flags=CALLS).stderr
    assert "script calls" in wick.run("doctor").stdout


def test_nothing_is_switched_on_unasked(wick):
    assert "scopes" not in wick.record(*command(wick.folder, "fibers.py")).stderr
    assert "calls" not in wick.json("info")["sources"]


def test_sites_are_the_scripts_functions(wick):
    script = "import time\ndef long(): time.sleep(0.4)\ndef short(): time.sleep(0.1)\n" \
             "long(); short()"
    wick.record(command(wick.folder, "calls.py")[0], "-Sc", script, flags=CALLS)
    sleeps = [row for row in wick.json("top", "--of", "off-cpu") if row["label"] == "sleep"]
    if sleeps[0]["file"].endswith(".c"):
        pytest.skip("the interpreter has its debug symbols here")
    assert [(row["function"], row["line"]) for row in sleeps[:2]] == [("long", 2), ("short", 3)]
