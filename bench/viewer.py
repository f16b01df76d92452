"""The viewer's targets on a recording of 50 million events, measured through HTTP."""
import json
import random
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from measure import build, resident_peak, verdict

UNITS = 106_000
STARTS = 3
VIEWS = 36
COLUMNS = 1400
SEED = 1
# Each question, and whether a category applies to it.
QUESTIONS = [
    ("tracks", "", False), ("memory", "", True), ("peak", "", True),
    ("tree", "cpu", False), ("tree", "wall", False), ("tree", "peak", True),
    ("tree", "alloc", True), ("sites", "live", True), ("sites", "regions", False),
    ("histogram", "wall", False), ("histogram", "alloc", True)]

Parameters = dict[str, int | str]


class Viewer:
    def __init__(self, url: str, pid: int) -> None:
        self.url, self.pid = url, pid
        self.opener = build_opener(ProxyHandler({}))

    def fetch(self, endpoint: str, parameters: Parameters) -> bytes:
        with self.opener.open(f"{self.url}api/{endpoint}?{urlencode(parameters)}") as response:
            return bytes(response.read())

    def ask(self, endpoint: str, **parameters: int | str) -> Any:
        return json.loads(self.fetch(endpoint, parameters))


@contextmanager
def serve(wick: str, recording: Path) -> Iterator[Viewer]:
    with subprocess.Popen([wick, "view", str(recording), "--no-open"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield Viewer(server.stdout.readline().strip(), server.pid)
        finally:
            server.terminate()


def time_start(wick: str, recording: Path) -> tuple[float, float]:
    """Seconds until the overview has its CPU time and peak by site, and until it is whole."""
    start = time.monotonic()
    with serve(wick, recording) as server:
        server.ask("recording")
        for kind in ("cpu", "peak"):
            server.ask("sites", of=kind, limit=6)
        first = time.monotonic() - start
        server.ask("report")
        return first, time.monotonic() - start


def random_views(server: Viewer) -> Iterator[Parameters]:
    """Every filter with every category: first on all that it selects, then on random ranges."""
    chance = random.Random(SEED)
    end = server.ask("recording")["end"]
    tids = [thread["tid"] for thread in server.ask("tracks", columns=1)["threads"]]
    for number in range(VIEWS):
        view: Parameters = {}
        start, length = 0, end
        if number % 3 == 1:
            view["thread"] = chance.choice(tids)
        if number % 3 == 2:
            rank = chance.choice([0, chance.randrange(UNITS)])
            unit = server.ask("units", offset=rank, limit=1)["rows"][0]
            view["unit"], start, length = unit["id"], unit["start_ns"], unit["time_ns"]
        category = ["", "heap", "graph"][number // 3 % 3]
        if category:
            view["category"] = category
        width = max(1, int(length / 2 ** chance.uniform(0, 8))) if number >= 9 else length
        start += chance.randrange(length - width + 1)
        yield view | {"from": start, "to": start + width, "columns": COLUMNS}


def time_answers(server: Viewer) -> dict[str, list[tuple[float, str]]]:
    """By endpoint: the milliseconds of each answer, with its question."""
    times: dict[str, list[tuple[float, str]]] = {}
    for view in list(random_views(server)):
        for endpoint, kind, takes_category in QUESTIONS:
            question = {name: value for name, value in view.items()
                        if takes_category or name != "category"}
            if kind:
                question["of"] = kind
            start = time.monotonic()
            server.fetch(endpoint, question)
            elapsed = (time.monotonic() - start) * 1000
            times.setdefault(endpoint, []).append((elapsed, urlencode(question)))
    return times


def measure_viewer(wick: str, recording: Path) -> list[bool]:
    starts = [time_start(wick, recording) for _ in range(STARTS)]
    first, overview = (statistics.median(column) for column in zip(*starts))
    results = [verdict("viewer: seconds to the first picture", first, 1,
                       f"the whole overview after {overview:.2f} s")]
    with serve(wick, recording) as server:
        server.ask("report")
        for endpoint, times in time_answers(server).items():
            worst, question = max(times)
            usual = statistics.median(elapsed for elapsed, _ in times)
            results.append(verdict(f"viewer: slowest {endpoint}, ms", worst, 100,
                                   f"median {usual:.0f}; {question}"))
        gigabytes = resident_peak(server.pid) * 1024 / 1e9
    return [*results, verdict("viewer: the server's memory, GB", gigabytes, 1, "at its highest")]


def viewer(wick: str, folder: Path) -> list[bool]:
    recording = folder / "compile_server.wick"
    subprocess.run([wick, "record", "-o", str(recording), build(folder, "compile_server"),
                    str(UNITS)], check=True, capture_output=True)
    return measure_viewer(wick, recording)
