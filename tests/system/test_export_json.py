"""The exports for Perfetto and speedscope. viewer/tests/speedscope.test.js opens the second."""
import json
from collections import Counter

import pytest
from harness import run_script


@pytest.fixture
def recorded(wick, build):
    run_script(wick, build, [
        "0 unit job", "0 tag O1", "0 tag O2", "0 create nodes 1", '0 begin pa"rse',
        "0 alloc - 1 500 512", "0 malloc - 2 5000000", "0 release - 2", "0 sleep - 30",
        "0 unit inner", "0 begin inline", "0 burn - 20", "1 begin helper", "1 end", "0 end",
        "0 finish", "0 end", "0 finish", "0 begin scheduler", "0 task - 7", "0 begin waiting",
        "0 task - 0", "1 task - 7", "1 end", "1 task - 0", "0 end"])
    return wick


def timeline(wick, *arguments):
    wick.run("export", "--format", "perfetto", "-o", "out.json", *arguments)
    return json.loads((wick.folder / "out.json").read_text())["traceEvents"]


def highest(events, name):
    return max(max(event["args"].values()) for event in events
               if event["ph"] == "C" and event["name"] == name)


def test_perfetto(recorded):
    wick, events = recorded, timeline(recorded)
    assert wick.stacks("out.json") == wick.stacks("--of", "wall")
    [job] = [event for event in events if event["name"] == "job"]
    assert job["args"]["tags"] == {"level": "O2"}
    assert {"process_name", "thread_name"} == {
        event["name"] for event in events if event["ph"] == "M" and event["pid"] == job["pid"]}
    assert highest(events, "heap") == sum(
        weight for _, weight in wick.stacks("--of", "peak", "--category", "heap"))
    assert highest(events, "nodes") == 500
    assert highest(timeline(wick, "--measure", "allocated"), "nodes") == 512

    waits = Counter()
    for stack, weight in wick.stacks("--of", "off-cpu"):
        waits[stack[-1]] += weight
    exported = Counter()
    for event in events:
        if event["ph"] == "b" and event["cat"] == "off-cpu":
            exported[event["name"]] += event["args"]["nanoseconds"]
    assert exported == waits and waits["sleep"] > 0

    [start] = [round(event["ts"] * 1000) + 1000 for event in events if event["name"] == "inline"]
    part = ["--from", f"{start}ns", "--to", f"{start + 5_000_000}ns"]
    assert highest(timeline(wick, *part), "nodes") == 500
    assert wick.stacks("out.json") == wick.stacks("--of", "wall", *part)


def test_perfetto_keeps_apart_the_programs_of_one_pid(wick):
    wick.record("sh", "-c", "exec sleep 0.01")
    names = {event["pid"]: event["args"]["name"] for event in timeline(wick)
             if event["name"] == "process_name"}
    assert sorted(names.values()) == ["sh", "sleep"]


def test_speedscope_round_trip(recorded):
    for query in ([], ["--of", "wall"], ["--of", "alloc", "--category", "heap", "--lines"],
                  ["--of", "off-cpu", "--weight", "count", "--reverse"]):
        recorded.run("export", "--format", "speedscope", "-o", "out.json", *query)
        assert sorted(recorded.stacks("out.json")) == sorted(recorded.stacks(*query)) != []


def test_speedscope_in_order(wick):
    (wick.folder / "in").write_text("m 1\nm;z 2\nm 3\nm;a 4\nm;z 5\nm 6\n")
    file = json.loads(wick.run("export", "in", "--format", "speedscope", "--flamechart",
                               "-o", "-").stdout)
    assert " ".join(f'{event["type"]}{file["shared"]["frames"][event["frame"]]["name"]}'
                    f'{event["at"]}' for event in file["profiles"][0]["events"]
                    ) == "Om0 Oz1 Cz3 Oa6 Ca10 Oz10 Cz15 Cm21"


def test_folded_stacks(wick):
    folded = 'a 0.125\na;"b\\ 1000000000.5\nc;a 3\n'
    (wick.folder / "in").write_text(folded)
    wick.run("export", "in", "--format", "speedscope", "-o", "out.json")
    assert wick.run("flame", "out.json", "-o", "-").stdout == folded
    refusal = wick.run("export", "in", "--format", "perfetto", "-o", "none.json", status=1)
    assert "no spans" in refusal.stderr and not (wick.folder / "none.json").exists()
    assert "--of" in wick.run("export", "--format", "perfetto", "--of", "cpu", "-o", "-",
                              status=2).stderr
