import functools
import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
from harness import (BUILD, IS_ROOT, ORDINARY_USER, PROGRAMS, ROOT, Compiler, JuliaRunner, Wick,
                     lack_tool, within_reach)

JULIA_VERSIONS = ["1.12", "1.10"]
# Variants that differ in the program or the agent, and give the sanitized recorder nothing new.
PLAIN_VARIANTS = re.compile("O0|with_perf|sanitized_child|tcmalloc|mimalloc|test_header")


def pytest_addoption(parser):
    parser.addoption("--sanitized", action="store_true",
                     help="run only the tests that are worth repeating with a sanitized wick")
    parser.addoption("--seed", type=int, default=1, help="of the first run of test_stress.py")
    parser.addoption("--runs", type=int, help="of test_stress.py, each with the next seed")


def is_worth_sanitizing(item):
    if "julia" in item.fixturenames:
        return item.get_closest_marker("sanitized") and JULIA_VERSIONS[0] in item.name
    return not item.get_closest_marker("slow") and not PLAIN_VARIANTS.search(item.name)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--sanitized"):
        variants = defaultdict(list)
        for item in filter(is_worth_sanitizing, items):
            variants[item.function].append(item)
        # Starting a sanitized wick takes longer than most tests do, so a test's first and last
        # variants stand for the rest. Each of the stress test's is another fault.
        kept = {item for alike in variants.values() for item in alike
                if item in (alike[0], alike[-1]) or item.path.name == "test_stress.py"}
        items[:] = [item for item in items if item in kept]


@pytest.fixture(scope="session")
def shared():
    """A folder that another user can read, with wick in it."""
    os.umask(0o022)
    os.environ.pop("DEBUGINFOD_URLS", None)
    with tempfile.TemporaryDirectory(prefix="wick-test-") as name:
        os.chmod(name, 0o755)
        os.environ["XDG_CACHE_HOME"] = name
        for file in ("wick", "libwick-agent.so"):
            shutil.copy(BUILD / file, name)
        yield Path(name)


@pytest.fixture(scope="session")
def build(shared):
    return Compiler(shared)


@pytest.fixture(scope="session")
def corpus():
    """Other projects' test files, read where they lie. The ordinary user may not reach them."""
    path = Path(os.environ.get("WICK_CORPUS", ROOT / "../shared/corpus")).resolve()
    if not path.is_dir():
        pytest.skip(f"no corpus at {path}; WICK_CORPUS names another place")
    return path


@pytest.fixture
def folder(shared):
    with tempfile.TemporaryDirectory(dir=shared) as name:
        os.chmod(name, 0o777)
        yield Path(name)


@pytest.fixture
def wick(shared, folder):
    """As an ordinary user, which is how wick is mostly run."""
    return Wick(shared / "wick", folder, user=ORDINARY_USER)


@pytest.fixture
def own_wick(shared, folder):
    """As whoever runs the tests."""
    return Wick(shared / "wick", folder)


@pytest.fixture
def wick_without_perf(wick, build):
    wick.wrapper = [build("refuse.c", "-lseccomp"), "perf_event_open"]
    return wick


@pytest.fixture
def wick_with_perf(wick):
    if "through perf" not in wick.run("doctor").stdout:
        pytest.skip("this machine refuses perf_event_open to ordinary users")
    return wick


@pytest.fixture
def wick_as_root(own_wick):
    if not IS_ROOT or "through perf" not in own_wick.run("doctor").stdout:
        pytest.skip("needs root and perf_event_open")
    return own_wick


@pytest.fixture
def wick_tracing(wick_as_root):
    if re.search("^io +limited +none", wick_as_root.run("doctor").stdout, re.MULTILINE):
        pytest.skip("needs the kernel's tracepoints")
    return wick_as_root


@pytest.fixture
def wick_probing(wick_as_root):
    if not re.search("^probes +ok", wick_as_root.run("doctor").stdout, re.MULTILINE):
        pytest.skip("needs the kernel's uprobes and tracefs")
    return wick_as_root


@pytest.fixture
def hiding():
    """Makes a wick see a kernel that lacks a group of tracepoints, in a namespace of its own."""
    def hide(wick, group):
        tracing = "/sys/kernel/tracing"
        wick.wrapper = ["unshare", "-m", "sh", "-c",
                        f"{{ test -d {tracing}/events || mount -t tracefs none {tracing}; }} && "
                        f'mount -t tmpfs none {tracing}/events/{group} && exec "$@"', "sh"]
        if subprocess.run([*wick.wrapper, "true"], stderr=subprocess.DEVNULL).returncode:
            pytest.skip(f"cannot hide the tracepoints {group} in a mount namespace")
    return hide


@pytest.fixture(params=["wick_as_root", "wick_with_perf", "wick_without_perf"])
def any_wick(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["wick_as_root", "wick_with_perf"])
def either_wick(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["-O0", "-O2"])
def level(request):
    return request.param


@pytest.fixture(scope="session")
def conda_tool(shared):
    """Gives a program from conda-forge, as scripts/conda-tool does, that any user can run."""
    @functools.cache
    def find(package, version, program):
        found = subprocess.run([ROOT / "scripts/conda-tool", package, version, program],
                               capture_output=True, text=True)
        if found.returncode:
            lack_tool(f"{package} {version}", found.stderr.strip())
        return within_reach(Path(found.stdout.strip()), shared / f"{package}-{version}")
    return find


@pytest.fixture(scope="session", params=JULIA_VERSIONS)
def julia_version(request):
    return request.param


@pytest.fixture(scope="session")
def julias():
    """The path of each version that has been asked for."""
    return {}


@pytest.fixture(scope="session")
def julia(julia_version, julias, shared):
    if julia_version not in julias:
        found = subprocess.run([ROOT / "scripts/julia", julia_version], capture_output=True,
                               text=True)
        if found.returncode:
            give_up = pytest.fail if os.environ.get("WICK_REQUIRE_JULIA") else pytest.skip
            give_up(f"JULIA {julia_version} IS NOT TESTED: {found.stderr.strip()}")
        julias[julia_version] = within_reach(Path(found.stdout.strip()),
                                             shared / f"julia-{julia_version}")
    return julias[julia_version]


@pytest.fixture(scope="session")
def julia_scripts(shared):
    """A copy that the ordinary user can read, even if the checkout is closed to it."""
    scripts = shared / "scripts"
    for source, copy in ((PROGRAMS / "julia", scripts),
                         (ROOT / "examples/julia", scripts / "examples")):
        if source.exists():
            shutil.copytree(source, copy)
    subprocess.run(["chmod", "-R", "a+rX", scripts], check=True)
    return scripts


@pytest.fixture(scope="session")
def julia_runners():
    """pytest may set a version's fixtures up more than once; its recordings last here."""
    return {}


@pytest.fixture(scope="session")
def julia_runner(julia, julia_runners, shared, julia_scripts):
    return julia_runners.setdefault(julia, JuliaRunner(julia, shared, julia_scripts))


@pytest.fixture(scope="session")
def record_julia(julia_runner):
    return julia_runner.record


@pytest.fixture(scope="session")
def run_julia(julia_runner):
    return julia_runner.run
