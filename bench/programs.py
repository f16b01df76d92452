"""Real programs under the default recording: the same results, and stacks that reach the root.

PROGRAMS=node,go picks some. Run by root, each is recorded as root and as nobody.
"""
import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from measure import ROOT, verdict

AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
SOURCES = ["CMakeLists.txt", "LICENSE", "README.md", "bench", "cmake", "docs", "examples",
           "include", "packaging", "src", "tests/programs", "viewer/app", "viewer/flame-svg"]


@dataclass
class Program:
    find: Callable[[], object]
    # Runs $TOOL on what is in $SOURCE, and prints its result and nothing that varies.
    script: str
    # With no agent in it, only perf can take its stacks, and only for root while in the kernel.
    is_static: bool = False


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True).strip()


COMPILE = '"$TOOL" -std=c++17 -O2 -c "$SOURCE/examples/compile/heavy_templates.cpp" && cksum *.o'
PROGRAMS = {
    "make": Program(lambda: shutil.which("make"),
                    'CFLAGS=-frandom-seed=1 cmake -G "Unix Makefiles" "$SOURCE" >&2 && '
                    '"$TOOL" -j4 wick_symbols wick_trace >&2 && '
                    "find src -name '*.o' | sort | xargs cksum"),
    "g++": Program(lambda: shutil.which("g++"), COMPILE),
    "clang++": Program(lambda: shutil.which("clang++"), COMPILE),
    "rustc": Program(lambda: output_of("rustc", "--print", "sysroot") + "/bin/rustc",
                     '"$TOOL" -O "$WORKLOADS/words.rs" && cksum words && ./words'),
    "python": Program(lambda: "/usr/bin/python3", '"$TOOL" "$WORKLOADS/words.py"'),
    "node": Program(lambda: shutil.which("node"), '"$TOOL" "$WORKLOADS/words.js"'),
    "java": Program(lambda: shutil.which("java"), '"$TOOL" "$WORKLOADS/Words.java"'),
    "postgresql": Program(lambda: max(Path("/usr/lib/postgresql").glob("*/bin/postgres")),
                          '"$WORKLOADS/pgbench.sh" "${TOOL%/*}"'),
    "julia": Program(lambda: output_of(ROOT / "scripts/julia", os.environ.get("JULIA", "1.12")),
                     '"$TOOL" --startup-file=no -t1,1 "$SOURCE/tests/programs/julia/bundled.jl" '
                     "exceptions threadpool_use >tests && sed -E 's/ +(Time|[0-9.m]+s)$//' tests"),
    "go": Program(lambda: output_of(ROOT / "scripts/conda-tool", "go-nocgo", "1.23.12", "gofmt"),
                  'cd "$(dirname "$(realpath "$TOOL")")/../src" && "$TOOL" net runtime | cksum',
                  is_static=True),
}


class Stage:
    """A folder that any user can read, with wick and copies of the programs' inputs."""

    def __init__(self, wick: str, folder: Path):
        self.source, self.work = folder / "source", folder / "work"
        folder.chmod(0o755)
        self.source.mkdir()
        subprocess.run(["cp", "-r", "--parents", *SOURCES, self.source], cwd=ROOT, check=True)
        self.wick = str(shutil.copy(wick, folder))
        shutil.copy(Path(wick).with_name("libwick-agent.so"), folder)
        self.without_perf = [str(folder / "refuse"), "perf_event_open"]
        subprocess.run(["cc", "-D_GNU_SOURCE", ROOT / "tests/programs/refuse.c", "-lseccomp", "-o",
                        folder / "refuse"], check=True)
        subprocess.run(["chmod", "-R", "a+rX", folder], check=True)

    def run(self, prefix: list[str], tool: str, script: str) -> bytes:
        """Always in an empty folder of one name, since compilers write it into their output."""
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir()
        self.work.chmod(0o777)
        environment = {"PATH": "/usr/local/bin:/usr/bin:/bin", "HOME": str(self.work), "TOOL": tool,
                       "SOURCE": str(self.source),
                       "WORKLOADS": str(self.source / "bench/program_workloads"),
                       "JULIA_PKG_OFFLINE": "true"}
        done = subprocess.run([*prefix, "bash", "-o", "pipefail", "-c", script], cwd=self.work,
                              env=environment, timeout=900, stdin=subprocess.DEVNULL,
                              capture_output=True)
        if done.returncode or not done.stdout:
            raise RuntimeError(f"{script} failed under {prefix}:\n{done.stderr.decode()}")
        return done.stdout

    def ways(self, program: Program, tool: str) -> dict[str, list[str]]:
        """What to put before wick, by name."""
        ways: dict[str, list[str]] = {"user" if os.geteuid() else "root": []}
        if not os.geteuid() and subprocess.run([*AS_NOBODY, "test", "-x", tool]).returncode == 0:
            ways["user"] = AS_NOBODY
        elif not os.geteuid():
            print(f"skip  {tool} as an ordinary user, who may not run it")
        name, prefix = list(ways.items())[-1]
        if not program.is_static:
            ways[f"{name} without perf"] = [*prefix, *self.without_perf]
        return ways


def judge(stage: Stage, name: str, is_same: bool, sees_kernel: bool) -> bool:
    info = json.loads(output_of(stage.wick, "info", "--json", stage.work / "profile.wick"))
    if not is_same or not info["complete"]:
        print(f"MISS  {name}: {'the recording is cut off' if is_same else 'the results differ'}")
        return False
    share = info["rooted_time_share" if sees_kernel else "rooted_share"]
    rest = "" if sees_kernel else f"; {info['rooted_time_share']:.2%} with the kernel's time"
    return verdict(f"{name}: % short of the root", 100 - 100 * share, 1,
                   f"the same results; {share:.2%} reach it{rest}")


def programs(wick: str, folder: Path) -> list[bool]:
    stage, results = Stage(wick, folder), []
    for name in os.environ.get("PROGRAMS", ",".join(PROGRAMS)).split(","):
        program = PROGRAMS[name]
        tool = str(program.find())
        expected = stage.run([], tool, program.script)
        for way, prefix in stage.ways(program, tool).items():
            result = stage.run([*prefix, stage.wick, "record", "--"], tool, program.script)
            results.append(judge(stage, f"{name}, {way}", result == expected,
                                 sees_kernel=way == "root" or not program.is_static))
    return results
