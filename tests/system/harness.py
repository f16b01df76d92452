"""Builds the test programs, and runs wick on them as a user would."""
import json
import os
import pwd
import re
import resource
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("WICK_BUILD", "build")
PROGRAMS = ROOT / "tests/programs"
SECOND = 1e9
GO_VERSION = "1.23.12"  # later ones compile pprof when it is first used
IS_ROOT = os.geteuid() == 0
ORDINARY_USER = "nobody" if IS_ROOT else None
# Each way to read profile.wick that ends by itself.
READING_COMMANDS = [command.split("|") for command in (
    "info", "report", "top", "units", "hist|--of|alloc", "flame|--of|peak", "flame|--of|wall|-o|-",
    "annotate|profile.wick|counted", "sql|profile.wick|SELECT count(*) FROM memory",
    *(f"export|--format|{name}|-o|exported"
      for name in ("pprof", "perfetto", "speedscope", "sqlite", "html")))]


def identity_of(user):
    """What `subprocess` needs to run as a user; None is whoever runs the tests."""
    if not user:
        return {}
    entry = pwd.getpwnam(user)
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}


def within_reach(program, spare):
    """PREFIX/bin/NAME, or if the ordinary user cannot get to it, the same in a copy of PREFIX."""
    if subprocess.run(["test", "-x", program], **identity_of(ORDINARY_USER)).returncode == 0:
        return program
    prefix = program.resolve().parents[1]
    if subprocess.run(["cp", "-al", prefix, spare], stderr=subprocess.DEVNULL).returncode:
        shutil.rmtree(spare, ignore_errors=True)
        subprocess.run(["cp", "-a", prefix, spare], check=True)
    spare.chmod(0o755)
    return spare / "bin" / program.name


def lack_tool(name, reason):
    give_up = pytest.fail if os.environ.get("WICK_REQUIRE_TOOLS") else pytest.skip
    give_up(f"{name.upper()} IS NOT TESTED: {reason}")


def julia_environment(home):
    """Offline, and with a home in which Julia can make its depot."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("JULIA_")}
    return {**kept, "HOME": str(home), "JULIA_PKG_OFFLINE": "true", "OPENBLAS_NUM_THREADS": "1"}


class Compiler:
    def __init__(self, folder):
        self.folder = folder
        self.built = {}

    def __call__(self, source, *flags, compiler=None, name=None):
        key = (source, flags, compiler, name)
        if key not in self.built:
            output = self.folder / str(len(self.built)) / (name or Path(source).stem)
            output.parent.mkdir()
            is_cpp = source.endswith(".cpp")
            subprocess.run(
                [compiler or ("g++" if is_cpp else "gcc"), "-O2", "-g", "-fomit-frame-pointer",
                 "-D_GNU_SOURCE", "-pthread", "-w", f"-I{ROOT}/include", PROGRAMS / source,
                 *(["-std=c++17", "-fsized-deallocation"] if is_cpp else []), *flags, "-o", output],
                check=True)
            self.built[key] = output
        return self.built[key]


class Wick:
    """wick in a folder of its own, behind an optional wrapper and as an optional other user."""

    def __init__(self, program, folder, wrapper=(), user=None, env=None):
        self.program, self.folder, self.wrapper = program, folder, list(wrapper)
        self.identity, self.env = identity_of(user), env

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   "stdin": subprocess.DEVNULL, "text": True, "env": self.env,
                   **self.identity, **options}
        return subprocess.Popen([*self.wrapper, self.program, *map(str, arguments)],
                                cwd=self.folder, **options)

    def run(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            try:
                output, errors = process.communicate(timeout=400)
            finally:
                process.kill()
        assert process.returncode in (status if isinstance(status, tuple) else [status]), errors
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def record(self, *command, flags=(), **options):
        return self.run("record", *flags, "--", *command, **options)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def stacks(self, *arguments):
        lines = self.run("flame", "-o", "-", *arguments).stdout.splitlines()
        pairs = (line.rsplit(" ", 1) for line in lines)
        return [(stack.split(";"), int(weight)) for stack, weight in pairs]

    def total(self, *arguments):
        return sum(weight for _, weight in self.stacks(*arguments))

    def under(self, function, *arguments):
        """The weight of all stacks that pass through a function."""
        return sum(weight for stack, weight in self.stacks(*arguments) if function in stack)

    def by_function(self, source, *arguments):
        """Weight and count for each innermost function of a test program, helpers aside."""
        own = set(re.findall(r"^FRAME .*?(\w+)\(", (PROGRAMS / source).read_text(), re.MULTILINE))
        totals = [Counter(), Counter()]
        for total, extra in zip(totals, ([], ["--weight", "count"])):
            for stack, weight in self.stacks(*arguments, *extra):
                names = [name for name in (frame.split("(")[0] for frame in stack) if name in own]
                total[names[-1] if names else None] += weight
        return {name: (totals[0][name], totals[1][name])
                for name in totals[0].keys() | totals[1].keys() if name}

    def notes(self):
        return "\n".join(self.json("info")["notes"])

    def gaps(self):
        return self.run("info").stdout.split("Gaps")[1]

    def lost_records(self):
        """What was lost, apart from perf's samples: the kernel drops those if the recorder lags."""
        info = self.json("info")
        return info["lost_events"] - info["lost_samples"]

    def lost_time(self):
        info = self.json("info")
        return info["lost_samples"] * SECOND / info["frequency"]

    def about(self, seconds, error=0.2):
        """Equal to that much sampled CPU time, less what the recording admits to having lost."""
        slack = (seconds * error + 0.03) * SECOND
        low = max(seconds * SECOND - slack - self.lost_time(), seconds * SECOND / 10)
        high = seconds * SECOND + slack
        return pytest.approx((low + high) / 2, abs=(high - low) / 2)

    def assert_whole(self):
        info = self.json("info")
        assert info["complete"]
        # A stray sample may land where no table reaches, or a busy machine may delay the recorder.
        harmless = re.compile("^cpu:|^off-cpu:|waits.*sampled|^wall times")
        assert [note for note in info["notes"] if not harmless.search(note)] == []


class JuliaRunner:
    """Runs scripts as an ordinary user, each in a new folder; records once for each distinct call.

    A script is an absolute path, or a name in tests/programs/julia, or "examples/NAME".
    """

    def __init__(self, julia, shared, scripts):
        self.julia, self.shared, self.scripts = julia, shared, scripts
        self.recorded = {}

    def command(self, script, arguments, julia_flags):
        return [self.julia, "--startup-file=no", *julia_flags, self.scripts / script,
                *map(str, arguments)]

    def new_folder(self):
        folder = Path(tempfile.mkdtemp(dir=self.shared))
        folder.chmod(0o777)
        return folder

    def record(self, script, *arguments, flags=(), julia_flags=(), status=0):
        key = (script, arguments, tuple(flags), tuple(julia_flags))
        if key not in self.recorded:
            folder = self.new_folder()
            wick = Wick(self.shared / "wick", folder, user=ORDINARY_USER,
                        env=julia_environment(folder))
            wick.output = wick.record(*self.command(script, arguments, julia_flags), flags=flags,
                                      status=status)
            self.recorded[key] = wick
        return self.recorded[key]

    def run(self, script, *arguments, julia_flags=()):
        """The same without wick."""
        folder = self.new_folder()
        return subprocess.run(self.command(script, arguments, julia_flags), cwd=folder,
                              env=julia_environment(folder), stdin=subprocess.DEVNULL, text=True,
                              capture_output=True, timeout=400, **identity_of(ORDINARY_USER))


def line_of(source, mark):
    lines = (PROGRAMS / source).read_text().splitlines()
    endings = ("// " + mark, "# " + mark)
    return next(number for number, line in enumerate(lines, 1) if line.endswith(endings))


def run_script(wick, build, script, **options):
    """Records interpreter.c on lines whose trailing fields may be left out."""
    defaults = ["", "", "-", "0", "0", "0", "0"]
    path = wick.folder / "script"
    path.write_text("".join(" ".join(words + defaults[len(words):]) + "\n"
                            for words in map(str.split, script)))
    with path.open() as lines:
        return wick.record(build("interpreter.c"), stdin=lines, **options)


def by_scopes(wick, *arguments):
    """Weights by the frames below the process."""
    weights = Counter()
    for stack, weight in wick.stacks(*arguments):
        weights[tuple(stack[1:])] += weight
    return +weights


def counted_calls(wick, *arguments):
    """The allocations under the function `counted`."""
    rows = wick.json("top", "--of", "alloc", *arguments)
    return sum(row["count"] for row in rows if row["function"] == "counted")


def limited(limits):
    """A preexec_fn that sets these resource limits, soft and hard."""
    def apply():
        for kind, value in limits.items():
            resource.setrlimit(kind, (value, value))
    return apply
