"""wick on a terminal: --help, suggestions, the manual page, completion and progress."""
import os
import pty
import re
import select
import shlex
import subprocess

import pytest
from harness import ROOT

FIXTURES = ROOT / "tests/fixtures"


def commands(wick):
    return re.findall(r"^  (\w+)  ", wick.run("help").stdout, re.MULTILINE)


def test_the_examples_of_every_command_are_right_usage(wick):
    assert {"record", "flame", "doctor", "help"} <= set(commands(wick))
    for command in commands(wick):
        examples = re.findall(r"\bwick (.*)$",
                              re.sub(r"#.*", "", wick.run(command, "--help").stdout
                                     .split("\nExamples:\n")[1]), re.MULTILINE)
        assert examples
        for example in examples:
            words = shlex.split(example)
            # Options are read in order, so all are checked before --help ends the command.
            words = words[:words.index("--")] if "--" in words else words
            assert f"Usage: wick {words[0]}" in wick.run(*words, "--help").stdout


def test_help_fits_a_narrow_terminal(wick):
    for command in ["--help", *commands(wick)]:
        text = wick.run("help", command, env={"COLUMNS": "50"}).stdout
        assert [line for line in text.split("Examples:")[0].splitlines() if len(line) > 50] == []


@pytest.mark.parametrize("typed, meant", [
    ("flmae", "flame"), ("top --revrse", "--reverse"), ("record --frequncy=99 true", "--frequency"),
    ("record --wiht io true", "--with"), ("record --with fualts true", "faults"),
    ("top --measure alocated", "allocated")])
def test_a_mistyped_word_gets_a_suggestion(wick, typed, meant):
    assert re.search(f"did you mean {meant}\\b", wick.run(*typed.split(), status=2).stderr)


@pytest.mark.parametrize("typed, meant", [("paek", "peak"), ("offcpu", "off-cpu")])
def test_a_mistyped_kind_gets_a_suggestion(wick, typed, meant):
    wick.record("true")
    assert f"did you mean {meant}?" in wick.run("top", "--of", typed, status=1).stderr


@pytest.mark.parametrize("typed, meant", [
    ("top --of alloc --category grpah", "graph"), ("top --thread timelnie", "timeline"),
    ("units --name lrage", "large")])
def test_a_mistyped_name_gets_a_suggestion(own_wick, typed, meant):
    said = own_wick.run(*typed.split(), FIXTURES / "regions.wick", status=int("top" in typed))
    assert f"did you mean {meant}?" in said.stderr


@pytest.mark.parametrize("flag", ["--scope", "--unit"])
def test_a_mistyped_function_gets_a_suggestion(wick, flag):
    assert "did you mean getaddrinfo" in wick.run("record", flag, "getadrinfo", "true").stderr


def test_an_option_of_flamegraph_pl_is_explained(wick):
    for typed in ("--height=12", "--cp", "--total"):
        said = wick.run("flame", typed, status=2).stderr
        assert "an option of flamegraph.pl" in said and "did you mean" not in said


@pytest.mark.parametrize("width", [60, 80])
def test_views_fit_a_narrow_terminal(own_wick, width):
    for view in ("doctor", "sql --schema", "report julia.wick", "report waits.wick",
                 "top julia.wick --of dispatch", "top waits.wick --of off-cpu",
                 "top heap.wick --of alloc --diff regions.wick --category heap",
                 "units regions.wick", "hist heap.wick --of alloc"):
        words = [FIXTURES / word if word.endswith(".wick") else word for word in view.split()]
        lines = own_wick.run(*words, env={"COLUMNS": str(width)}).stdout.splitlines()
        # A path cannot be broken.
        assert lines and [line for line in lines if len(line) > width and "/" not in line] == []


def test_the_manual_page_has_every_option(wick):
    roff = wick.run("help", "--man").stdout
    made = subprocess.run(["man", "--warnings", "--no-hyphenation", "-l", "-"], input=roff,
                          capture_output=True, text=True, check=True)
    assert made.stderr == ""
    for command in commands(wick):
        assert f"wick {command}" in made.stdout
        for option in re.findall(r"^  .{4}(--\S+)", wick.run(command, "--help").stdout, re.M):
            assert option in made.stdout


def read_until(terminal, awaited):
    seen = ""
    while not (found := re.search(awaited, seen, re.DOTALL)):
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 4096).decode()
    return found


def test_long_work_shows_a_line_that_is_gone_before_the_answer(own_wick):
    terminal, other_end = pty.openpty()
    own_wick.wrapper = ["sh", "-c", 'exec 3<&0 <&2; exec setsid --ctty sh -c \'exec "$@" <&3\' '
                        'sh "$@"', "sh"]
    with own_wick.start("flame", "-", "-o", "-", stdin=subprocess.PIPE, stdout=other_end,
                        stderr=other_end) as process:
        shown = read_until(terminal, r"wick: reading, \d+ s")[0]
        process.communicate("main;work 3\n")
        assert read_until(terminal, r"\r( +)\rmain;work 3\r\n")[1] == " " * len(shown)
    os.close(terminal)
    os.close(other_end)


class Shell:
    """An interactive shell on a terminal, in which wick's completion is loaded."""

    SET_UP = {
        "bash": (["--norc"], ". /usr/share/bash-completion/bash_completion; . ./wick.bash"),
        "zsh": (["-f"], "fpath+=$PWD; autoload compinit; compinit -u -D; bindkey -e")}

    def __init__(self, name, wick):
        (wick.folder / "wick.bash").write_bytes((ROOT / "packaging/wick.bash").read_bytes())
        (wick.folder / "_wick").write_bytes((ROOT / "packaging/wick.zsh").read_bytes())
        flags, set_up = self.SET_UP[name]
        self.terminal, other_end = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", name, *flags], stdin=other_end, stdout=other_end, stderr=other_end,
            cwd=wick.folder, env={"PATH": f"{wick.program.parent}:/usr/bin:/bin", "TERM": "vt100",
                                  "HOME": str(wick.folder)})
        os.close(other_end)
        self.type(f"{set_up}; PS1=$((6 * 7))'> '\n", "42> ")

    def type(self, keys, awaited):
        os.write(self.terminal, keys.encode())
        return read_until(self.terminal, awaited)

    def complete(self, line):
        """Presses Tab, and then has the shell print the line instead of running it."""
        return self.type(f"{line}\t\x01echo $((4 * 4)): \n", r"16: (.*?)\r.*42> ")[1]

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


@pytest.mark.parametrize("name", Shell.SET_UP)
def test_completion(own_wick, name):
    own_wick.record("true")
    shell = Shell(name, own_wick)
    try:
        for line, rest in [
                ("wick fla", "me"), ("wick help doc", "tor"), ("wick top --coll", "apse-recursion"),
                ("wick top --measure al", "located"), ("wick top --of of", "f-cpu"),
                ("wick record --with io,fa", "ults"), ("wick report prof", "ile.wick"),
                ("wick record -o prof", "ile.wick"), ("wick record -- readel", "f"),
                ("wick record --probe func:f --only=cpu readel", "f"),
                ("wick record -- wick un", "its")]:
            assert shell.complete(line) == line + rest
    finally:
        shell.close()
