"""Files of Julia's own test suite pass under the default recording."""
import re

import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("least_passes, julia_flags", [
    # Exceptions across task switches, and tasks on two pools of threads.
    ({"exceptions": 70, "threadpool_use": 11, "channel_threadpool": 4}, ["--threads=1,1"]),
    # Hundreds of compilations, which take much longer if they are optimised.
    ({"keywordargs": 140, "bitset": 190}, ["-O0"])], ids=["tasks", "compilations"])
def test_files_pass(record_julia, least_passes, julia_flags):
    wick = record_julia("bundled.jl", *least_passes, julia_flags=julia_flags)
    for name, least in least_passes.items():
        # A failure, an error or a broken test would add a column.
        passed, total = re.search(rf"^{name} +\| +(\d+) +(\d+) ", wick.output.stdout, re.M).groups()
        assert int(passed) == int(total) >= least
    info = wick.json("info")
    assert info["complete"] and wick.lost_records() == 0
    assert info["rooted_time_share"] >= 0.99
    assert {"dispatch", "objects", "compile"} <= set(info["sources"])
