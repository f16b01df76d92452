"""The time from a command to a flame graph with names, against samply and perf.

Each peer gets its fastest settings, and what cannot be timed fairly is left out of its time.
"""
import http.client
import json
import os
import statistics
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import Any, Callable
from urllib.parse import parse_qs, urlsplit

from measure import CLANG, ROOT, ROUNDS, run, verdict

SAMPLY_VERSION = "0.13.1"
FREQUENCY = "331"
SHORT = ["clang++", "-O0", "-c", str(ROOT / "examples/compile/big_function.cpp")]
# In the name of most functions that a compilation runs, so a result without it has no names.
NAMESPACE = b"llvm::"
PERF_RECORD = ["perf", "record", "-F", FREQUENCY, "--call-graph", "dwarf", "--no-buildid",
               "--no-bpf-event", "-o", "result.data", "--"]
SAMPLY_SERVE = ["--no-open", "--address", "127.0.0.1", "-o", "result.json"]

# The seconds that it takes in a folder, for a command.
Tool = Callable[[Path, list[str]], float]


def require_names(result: bytes) -> None:
    if NAMESPACE not in result:
        raise RuntimeError(f"a profile lacks {NAMESPACE.decode()}")


def alone(folder: Path, command: list[str]) -> float:
    return run(command, folder).wall


def draw(folder: Path, record: list[str], flame: list[str]) -> float:
    """The second command takes its output's name. An SVG packs its names, so text is checked."""
    seconds = run(record, folder).wall + run([*flame, "result.svg"], folder).wall
    require_names(subprocess.run([*flame, "-"], cwd=folder, check=True, capture_output=True).stdout)
    return seconds


def with_wick(wick: str, prefix: list[str], folder: Path, command: list[str]) -> float:
    record = [wick, "record", "--only", "cpu", "--frequency", FREQUENCY, "-o", "result.wick", "--"]
    return draw(folder, [*prefix, *record, *command], [wick, "flame", "result.wick", "-o"])


def with_perf(wick: str, folder: Path, command: list[str]) -> float:
    """wick draws the text, in far less time than stackcollapse-perf.pl and flamegraph.pl take."""
    script = 'perf script --no-inline -i result.data | "$0" flame - -o "$1"'
    return draw(folder, [*PERF_RECORD, *command], ["bash", "-o", "pipefail", "-c", script, wick])


def question_of(profile: Any) -> str:
    """What samply's page asks its server: the name of each address in each library."""
    addresses = set()
    for thread in profile["threads"]:
        frames = thread["frameTable"]
        for function, address in zip(frames["func"], frames["address"]):
            resource = thread["funcTable"]["resource"][function]
            if resource >= 0 and address >= 0:
                addresses.add((thread["resourceTable"]["lib"][resource], address))
    libraries = [[library["debugName"], library["breakpadId"]] for library in profile["libs"]]
    return json.dumps({"memoryMap": libraries, "stacks": [sorted(addresses)]})


def serve_names(folder: Path, samply: list[str]) -> float:
    """Until the server is up, plus its answer. The browser, its page and the drawing are free."""
    start = time.monotonic()
    with subprocess.Popen(samply, cwd=folder, text=True, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            link = next(line for line in process.stdout if "symbolServer=" in line)
            seconds = time.monotonic() - start
            server = urlsplit(parse_qs(urlsplit(link.strip()).query)["symbolServer"][0])
            question = question_of(json.loads((folder / "result.json").read_text()))
            connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
            start = time.monotonic()
            connection.request("POST", f"{server.path}/symbolicate/v5", question)
            answer = connection.getresponse().read()
            seconds += time.monotonic() - start
            connection.close()
        finally:
            process.kill()
    require_names(answer)
    return seconds


def with_samply(samply: str, folder: Path, command: list[str]) -> float:
    return serve_names(folder,
                       [samply, "record", "--rate", FREQUENCY, *SAMPLY_SERVE, "--", *command])


def with_samply_import(samply: str, folder: Path, command: list[str]) -> float:
    return (run([*PERF_RECORD, *command], folder).wall +
            serve_names(folder, [samply, "import", *SAMPLY_SERVE, "result.data"]))


def samply_refusal(samply: str, folder: Path) -> str:
    """It does not record where there is no cycle counter and perf_event_paranoid is above 1."""
    trial = subprocess.run([samply, "record", "--save-only", "-o", "result.json", "--", "true"],
                           cwd=folder, capture_output=True, text=True)
    return (trial.stderr.strip() or "it failed").splitlines()[0] if trial.returncode else ""


def compare(ours: dict[str, Tool], theirs: dict[str, Tool], folder: Path, workload: str,
            command: list[str]) -> list[bool]:
    tools = [*ours.items(), *theirs.items()]
    times: dict[str, list[float]] = {name: [] for name, _ in tools}
    for number in range(ROUNDS):
        first = number % len(tools)
        for name, tool in tools[first:] + tools[:first]:
            times[name].append(tool(folder, command))
            for path in folder.glob("result.*"):
                path.unlink()
    seconds = {name: f"{name} {statistics.median(each):.3f} s" for name, each in times.items()}
    print(f"      {workload}: {', '.join(seconds[name] for name in ours)}", flush=True)
    return [verdict(f"{workload}: time to names / {peer}'s",
                    statistics.median(a / b for a, b in zip(times["wick"], times[peer])), 1,
                    seconds[peer]) for peer in theirs]


def peers(wick: str, folder: Path) -> list[bool]:
    samply = subprocess.check_output([ROOT / "scripts/conda-tool", "samply", SAMPLY_VERSION],
                                     text=True).strip()
    # With these, the peers would ask servers for symbols.
    for variable in ("DEBUGINFOD_URLS", "SAMPLY_USE_DEBUGINFOD", "_NT_SYMBOL_PATH"):
        os.environ.pop(variable, None)
    ours: dict[str, Tool] = {
        "alone": alone, "wick": partial(with_wick, wick, []),
        "without its cache": partial(with_wick, wick, ["env", "WICK_NO_CACHE=1"])}
    theirs: dict[str, Tool] = {"perf": partial(with_perf, wick),
                               "samply import": partial(with_samply_import, samply)}
    if refusal := samply_refusal(samply, folder):
        print(f"skip  samply record is NOT MEASURED: {refusal}", flush=True)
    else:
        theirs["samply record"] = partial(with_samply, samply)
    return [*compare(ours, theirs, folder, "short", SHORT),
            *compare(ours, theirs, folder, "long", CLANG)]
