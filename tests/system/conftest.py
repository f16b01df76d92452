import os
import shutil
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, IS_ROOT, Compiler, Wick


@pytest.fixture(scope="session")
def shared():
    """A folder that another user can read, with wick in it."""
    os.umask(0o022)
    os.environ.pop("DEBUGINFOD_URLS", None)
    with tempfile.TemporaryDirectory(prefix="wick-test-") as name:
        os.chmod(name, 0o755)
        for file in ("wick", "libwick-agent.so"):
            shutil.copy(BUILD / file, name)
        yield Path(name)


@pytest.fixture(scope="session")
def build(shared):
    return Compiler(shared)


@pytest.fixture
def folder(shared):
    with tempfile.TemporaryDirectory(dir=shared) as name:
        os.chmod(name, 0o777)
        yield Path(name)


@pytest.fixture
def wick(shared, folder):
    """As an ordinary user, which is how wick is mostly run."""
    return Wick(shared / "wick", folder, user="nobody" if IS_ROOT else None)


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


@pytest.fixture(params=["wick_as_root", "wick_with_perf", "wick_without_perf"])
def any_wick(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["-O0", "-O2"])
def level(request):
    return request.param
