"""Recordings whose program is killed, or does nothing."""
import subprocess
import time

import pytest
from harness import SECOND

KILLED = "import os, time\ndef doomed(): time.sleep(0.3); os.kill(os.getpid(), 9)\ndoomed()"


def time_until_killed(wick, sources, shell):
    wick.record("sh", "-c", shell, "sh", "/usr/bin/python3", "-Sc", KILLED,
                flags=["--only", sources], status=137 if "exec" in shell else 0)
    if "Python's functions are scopes" not in wick.gaps():
        pytest.skip("needs Python 3.11 with USDT probes")
    return wick.under("doomed", "--of", "wall")


@pytest.mark.parametrize("sources", ["calls", "calls,off-cpu"])
@pytest.mark.parametrize("shell", ['exec "$@"', '"$@"; sleep 0.2'])
def test_a_killed_process_keeps_its_scopes_to_the_end(wick, sources, shell):
    # Without perf, a recorder that was held up cannot know when the process died.
    assert any(time_until_killed(wick, sources, shell) >= 0.3 * SECOND for _ in range(5))


def test_an_idle_recording_grows(wick):
    with wick.start("record", "--", "cat", stdin=subprocess.PIPE) as recorder:
        try:
            deadline = time.monotonic() + 60
            while not (wick.folder / "profile.wick").exists() or \
                    wick.json("info")["duration_ns"] < 1.5 * SECOND:
                assert time.monotonic() < deadline
                time.sleep(0.2)
        finally:
            recorder.communicate()
