"""Node, the JVM and Python, with the options that wick gives them."""
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAMS, lack_tool, line_of


@pytest.fixture(scope="session")
def scripts(shared):
    folder = shared / "jits"
    shutil.copytree(PROGRAMS / "jits", folder, dirs_exist_ok=True)
    subprocess.run(["chmod", "-R", "a+rX", folder], check=True)
    return folder


def installed(program):
    return shutil.which(program) or lack_tool(program, "it is not on PATH")


@pytest.fixture
def node():
    return installed("node")


@pytest.fixture(scope="session")
def java(scripts):
    subprocess.run([installed("javac"), scripts / "Hot.java"], check=True)
    return [installed("java"), "-cp", scripts]


@pytest.fixture(params=["3.12", "3.13"])
def python(request, conda_tool):
    return conda_tool("python", request.param, "python3")


def record(wick, *command, **options):
    """Behind a shell, which says the pid. Returns the output and wick's line about options."""
    done = wick.record("sh", "-c", 'echo $$; exec "$@"', "sh", *command, **options)
    pid, output = done.stdout.split("\n", 1)
    said = done.stderr.splitlines()
    assert all(line.startswith("wick: ") for line in said), "the runtime itself says nothing"
    assert os.listdir(wick.folder) == ["profile.wick"]
    for name in (f"perf-{pid}.map", f"jit-{pid}.dump"):
        path = Path("/tmp", name)
        assert not path.exists() or path.stat().st_mtime < wick.folder.stat().st_mtime - 60
    return output, "\n".join(line for line in said if "set for" in line)


def assert_hot(wick, function, file, line, callers, root):
    """Most of the time under its caller is the function's, on stacks that are whole."""
    site = next(row for row in wick.json("top") if row["function"] == function)
    assert (Path(site["file"]).name, site["line"]) == (file, line)
    stacks = wick.stacks()
    whole = sum(weight for stack, weight in stacks
                if function in stack and root in stack and set(callers) <= set(stack))
    assert whole > 0.5 * wick.under(callers[-1]) > 0
    assert whole > 0.9 * wick.under(function)
    assert wick.json("info")["rooted_time_share"] > 0.97  # one sample is over half a percent


def allocator_of(wick, size):
    return next(row["function"] for row in wick.json("top", "--of", "alloc")
                if size <= row["value"] < size * 1.05)


def test_node(any_wick, node, scripts):
    environment = {**os.environ, "NODE_OPTIONS": "--no-warnings"}
    output, said = record(any_wick, node, scripts / "hot.js", "--log-level", env=environment)
    assert output == "7654321 [] --no-warnings\n"
    assert "Node --perf-prof" in said
    assert_hot(any_wick, "mix", "hot.js", line_of("jits/hot.js", "mix"), ["drive"], "_start")
    assert allocator_of(any_wick, 7654321) == "hoard"


def test_node_keeps_the_files_that_the_user_asked_for(wick, node):
    wick.record(node, "--perf-prof", "-e", "0", flags=["--only", "cpu"])
    assert list(wick.folder.glob("jit-*.dump"))


def test_node_without_a_jit_gets_no_options(wick, node):
    done = wick.record(node, "--jitless", "-p", "1", flags=["--only", "cpu"])
    assert done.stdout == "1\n" and "set for" not in done.stderr


def test_node_in_a_folder_that_it_cannot_write(wick, node):
    done = wick.record("env", "-C", "/usr", node, "-p", "1", flags=["--only", "cpu"])
    assert done.stdout == "1\n" and "set for Node" in done.stderr


def test_java(any_wick, java):
    output, said = record(any_wick, *java, "Hot")
    assert output == "null\n"
    assert "Java -XX:+PreserveFramePointer" in said
    assert_hot(any_wick, "Hot.mix", "Hot.java", line_of("jits/Hot.java", "mix"), ["Hot.repeat"],
               "JavaMain")
    # It waits on a condition variable, as the JVM's idle workers do.
    assert any_wick.under("JVM_Sleep", "--of", "off-cpu") == pytest.approx(0.5e9, rel=0.5)


@pytest.mark.parametrize("given, flags, expected", [
    ([], [], "true"), (["-XX:-PreserveFramePointer"], [], "false"),
    ([], ["--no-runtime-options"], "false")])
def test_java_options_yield_to_the_user(wick, java, given, flags, expected):
    output, _ = record(wick, *java, *given, "-XX:+PrintFlagsFinal", "--version",
                       flags=["--only", "cpu", *flags])
    assert next(line.split()[3] for line in output.splitlines()
                if " PreserveFramePointer " in line) == expected


def test_python(any_wick, python, scripts):
    output, said = record(any_wick, python, scripts / "hot.py")
    assert output == "7654320 []\n"
    assert said.count("Python PYTHON") == 1
    assert_hot(any_wick, "mix", "hot.py", 0, ["main", "drive"], "_start")
    assert any_wick.under("in_child") > any_wick.under("drive") / 4
    assert allocator_of(any_wick, 7654320) == "hoard"
    assert "heap:" not in any_wick.gaps()


def test_python_without_options(wick, python):
    check = "import sys; print(sys.is_stack_trampoline_active())"
    assert record(wick, python, "-c", check, flags=["--no-runtime-options"]) == ("False\n", "")


def test_python_keeps_the_map_that_the_user_asked_for(wick, python):
    done = wick.record(python, "-X", "perf", "-c", "import os; print(os.getpid())")
    Path(f"/tmp/perf-{done.stdout.strip()}.map").unlink()
    assert "set for" not in done.stderr
    assert wick.under("_find_and_load", "--of", "alloc")


def test_older_python_gets_no_option(wick):
    output, said = record(wick, "/usr/bin/python3", "-c",
                          "import sys; print(sys.version_info >= (3, 12))")
    assert (output == "True\n") == bool(said)


def test_doctor_has_a_row(wick):
    assert "perf maps and jitdump" in wick.run("doctor").stdout


DEEP = """
import sys
sys.setrecursionlimit(10 ** 6)
def down(levels): return down(levels - 1) + 1 if levels else 0
def hoard(): return bytearray(7654320)
print(down(100000), len(hoard()))
"""


def test_python_recurses_as_deep_as_without_wick(wick, python):
    done = wick.record(python, "-c", DEEP)
    assert done.stdout == "100000 7654320\n" and "count as their callers" in done.stderr
    assert wick.under("hoard", "--of", "alloc") >= 7654320
