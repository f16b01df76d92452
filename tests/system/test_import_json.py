"""Chrome's trace events, V8's CPU profiles and speedscope's files."""
import json
import random
import shutil
import subprocess
from collections import Counter

import pytest
from harness import lack_tool


def read(wick, content, *arguments, status=0):
    """The folded stacks of a document, and the messages."""
    text = content if isinstance(content, str) else json.dumps(content, indent=0)
    (wick.folder / "in").write_text(text)
    shown = wick.run("flame", "in", "-o", "-", *arguments, status=status)
    pairs = (line.rsplit(" ", 1) for line in shown.stdout.splitlines())
    return {stack: json.loads(weight) for stack, weight in pairs}, shown.stderr


def events(script, **common):
    """Of "B a 0, X b 1 2, E - 5", in nanoseconds."""
    for phase, name, *times in map(str.split, script.split(",")):
        yield {"ph": phase, "pid": 1, "tid": 1, **({} if name == "-" else {"name": name}),
               **dict(zip(("ts", "dur"), (int(time) / 1000 for time in times))), **common}


@pytest.mark.parametrize("script,stacks,message", [
    ("B a 0, B b 1, E - 3, X c 4 2, E a 9", {"a": 5, "a;b": 2, "a;c": 2}, ""),
    ("E a 9, X b -3 2, B a -5", {"a": 12, "a;b": 2}, ""),
    ("B a 0, B b 1, E a 4, E b 4", {"a": 1, "a;b": 3}, ""),
    ("B a 0, E done 2, B b 3, E done 7", {"a": 2, "b": 4}, ""),
    ("B a 0, E b 2, B b 2, E a 5", {"a": 5}, ""),
    ("X a 0 5, X b 0 5", {"a;b": 5}, ""),
    ("X c 1 2, X b 0 5, X a 0 5", {"a;b": 3, "a;b;c": 2}, ""),
    ("B a 0, X b 1, X c 2 6", {"a": 1, "a;b": 1, "a;b;c": 6}, "without an end"),
    ("B a 0, E b 2, E a 5", {"a": 5}, "without a beginning"),
    ("X a 0 10, X b 5 10", {"a": 5, "a;b": 5}, "1, cut short by 5 ns"),
    ("X a 0 4, X b 1 -2, B c", {"a": 4}, "2 lines of in could not be read"),
])
def test_spans(wick, script, stacks, message):
    shown, messages = read(wick, list(events(script)))
    assert shown == stacks
    assert message in messages and bool(message) == bool(messages)


def test_times_since_1970_keep_their_nanoseconds(wick):
    assert read(wick, '[{"ph":"B","name":"a","ts":1800000000000000.001},'
                      '{"ph":"E","ts":"1800000000000000.004"}]')[0] == {"a": 3}


@pytest.mark.parametrize("start,end,is_noted", [
    ("[", "", False), ("[", ",\n", False), ("[", ",\n]\n", False), ("[", ",{}]", False),
    ("[", ',{"ph":"X","name":"b","ts":0,"dur":1', True), ('{"traceEvents":[', ",", True)])
def test_unterminated_trace(wick, start, end, is_noted):
    stacks, messages = read(wick, start + '{"ph":"X","name":"a","ts":0,"dur":2}' + end)
    assert stacks == {"a": 2000}
    assert ("cut off" in messages) == bool(messages) == is_noted


def test_damaged_trace(wick):
    text = '[{"ph":"X","name":"a","ts":0,"dur":2},\n\n{"ph":X}]'
    assert "line 3: lexical error" in read(wick, text, status=1)[1]
    stacks, messages = read(wick, text, "--salvage")
    assert stacks == {"a": 2000} and "only up to line 3" in messages


def test_names_counters_and_asynchronous_spans(wick):
    trace = {"traceEvents": [
        *events("X a 0 9"), *events("X kernel 0 4", pid="GPU", tid="stream 7"),
        *events("b load 1, b parse 2, e parse 4, e load 20", cat="net", id="0x1"),
        *events("b load 3, e load 8", cat="net", id2={"local": "0x2"}),
        *events("C queue 1", args={"long": 7, "short": -1}), *events("i moment 2"),
        *events("M process_name", args={"name": "app"}),
        *events("M thread_name", args={"name": "ui"})]}
    stacks, messages = read(wick, trace)
    assert stacks == {"app;a": 9, "GPU;kernel": 4} and "negative" not in messages
    assert "negative" in wick.run("export", "in", "--format", "perfetto", "-o", "-").stderr
    assert read(wick, trace, "--thread", "ui")[0] == {"app;a": 9}
    assert read(wick, trace, "--thread", "stream 7")[0] == {"GPU;kernel": 4}
    assert read(wick, trace, "--of", "async")[0] == {"app;load": 22, "app;load;parse": 2}
    exported = json.loads(wick.run("export", "in", "--format", "perfetto", "-o", "-").stdout)
    assert [(event["name"], event["args"]) for event in exported["traceEvents"]
            if event["ph"] == "C"] == [("queue long", {"value": 7})]


def test_a_repair_is_told_only_with_its_kind(wick):
    trace = [*events("B a 0, X b 1 4"), *events("b load 1", cat="net", id="0x1")]
    for kind, told, untold in [("wall", "wick: spans without", "asynchronous spans"),
                               ("async", "asynchronous spans without", "wick: spans")]:
        messages = read(wick, trace, "--of", kind)[1]
        assert told in messages and untold not in messages


def test_samples_of_a_trace(wick):
    trace = {"samples": [{"sf": 2.0, "ts": "5", "weight": "3"}, {"sf": "1", "ts": 6}],
             "stackFrames": {"2": {"name": "b", "parent": "1"}, "1": {"name": "a"}}}
    assert read(wick, trace)[0] == {"a": 1, "a;b": 3}


def node(number, name, **links):
    return {"id": number, **links,
            "callFrame": {"functionName": name, "url": "file:///src/x.js", "lineNumber": 4}}


V8_STACKS = {"f": 12_000, "f;(anonymous x.js:5)": 8_000}


def test_v8_profile_with_a_negative_delta(wick):
    profile = {"samples": [2, 2, 3, 3], "timeDeltas": [1, 15, -5, 8], "startTime": 100,
               "endTime": 121, "nodes": [
                   node(3, ""), node(1, "(root)", children=[2]), node(2, "f", children=[3])]}
    assert read(wick, profile)[0] == {"f": 13_000, "f;(anonymous x.js:5)": 7_000}
    assert {(row["file"], row["line"]) for row in wick.json("top", "in")} == {("/src/x.js", 5)}


def test_old_v8_profile(wick):
    leaf = {"functionName": "", "url": "x.js", "lineNumber": 5, "id": 3, "hitCount": 2}
    head = {"children": [{"children": [leaf], "functionName": "f", "id": 2, "hitCount": 3}],
            "functionName": "(root)", "id": 1}
    profile = {"head": head, "startTime": 1, "endTime": 1.00002}
    assert read(wick, profile)[0] == V8_STACKS
    profile.update(samples=[3, 2], timestamps=[1_000_000, 1_000_008])
    assert read(wick, profile)[0] == V8_STACKS


def test_profile_in_chunks(wick):
    def chunk(nodes, samples, deltas):
        return {"args": {"data": {"cpuProfile": {"nodes": nodes, "samples": samples},
                                  "timeDeltas": deltas}},
                "ph": "P", "name": "ProfileChunk", "id": "0x1", "pid": 1, "tid": 9, "ts": 50}
    trace = [*events("P Profile 0", id="0x1"), *events("X task 0 7"),
             chunk([node(1, "(root)"), node(2, "f", parent=1)], [2], [3]),
             chunk([node(3, "", parent=2)], [3, 77], [12, 8])]
    stacks, messages = read(wick, trace, "--thread", 1)
    assert stacks == {**V8_STACKS, "[truncated]": 10_000} and "does not define" in messages
    assert read(wick, trace, "--of", "wall")[0] == {"task": 7}


def speedscope(*profiles):
    return {"profiles": profiles, "shared": {"frames": [{"name": "a"}, {"name": "b"}]}}


def evented(script, **more):
    return {"events": [{"type": kind, "frame": int(frame), "at": float(at)}
                       for kind, frame, at in map(str.split, script.split(","))], **more}


@pytest.mark.parametrize("unit,scale", [
    ("none", 0.1), ("bytes", 1), ("nanoseconds", 1), ("microseconds", 1e3), ("milliseconds", 1e6),
    ("seconds", 1e9)])
def test_speedscope(wick, unit, scale):
    size = min(scale, 1)
    sampled = {"weights": [size, 3 * size, size], "samples": [[0], [0, 1], [0]], "name": "one",
               "unit": unit}
    timed = evented(f"O 1 {size}, O 0 {2 * size}, C 0 {4 * size}, C 1 {7 * size}", name="two",
                    unit=unit)
    stacks = {"one;a": 2, "one;a;b": 3, "two;b": 4, "two;b;a": 2}
    assert read(wick, speedscope(sampled, timed))[0] == {
        stack: round(weight * scale, 1) for stack, weight in stacks.items()}


@pytest.mark.parametrize("content,cause", [
    (speedscope(evented("O 0 0")), "never closed"),
    (speedscope(evented("O 0 0, O 1 1, C 0 2, C 1 2")), "not the innermost"),
    (speedscope(evented("O 0 5, C 0 2")), "earlier than"),
    (speedscope(evented("O 2 0, C 2 1")), "only 2 frames"),
    (speedscope(evented("O 0 0, C 0 1", unit="furlongs")), "expected the unit"),
    (speedscope({"samples": [[0]], "weights": []}), "one weight for each sample"),
    (speedscope({"samples": [[0]], "weights": [-1]}), "negative"),
    ({"nodes": [node(1, "f", parent=1)], "samples": [1], "timeDeltas": [1]}, "own ancestor"),
    ({"nodes": [node(1, "f")], "samples": [1, 1], "timeDeltas": [1]}, "2 samples but 1 times"),
    ('{"nodes": [{"id": 1}], "samples": [1', "ends inside"),
    ('{"traceEvents": []}\n{}', "trailing garbage"),
    ({"version": 3}, '"traceEvents" of Chrome'),
    ([], "no samples"),
])
def test_refusals(wick, content, cause):
    assert cause in read(wick, content, status=1)[1]


def test_a_deep_tree_and_a_long_name(wick):
    depth, name = 100_000, "n" * 3_000_000
    text = ('{"head":' + '{"functionName":"f","children":[' * depth
            + f'{{"functionName":"{name}","hitCount":2}}' + "]}" * depth + "}")
    assert read(wick, text)[0] == {"f;" * depth + name: 2}


def test_shuffled_spans_keep_their_tree(wick):
    chance, truth, script = random.Random(8), Counter(), []

    def grow(path, start):
        time = start + 1
        for _ in range(chance.randrange(4) if 0 < len(path) < 6 else 0):
            time = grow([*path, chance.choice("abc")], time) + 1
            truth[";".join(path)] += 1
        truth[";".join(path)] += 1
        script.extend([f"X {path[-1]} {start} {time - start}"] if chance.random() < 0.5 else
                      [f"B {path[-1]} {start}", f"E {chance.choice([path[-1], '-'])} {time}"])
        return time
    for root in range(40):
        grow(["top"], root * 10_000)
    chance.shuffle(script)
    assert read(wick, list(events(",".join(script)))) == (truth, "")


def test_real_node(own_wick):
    wick = own_wick  # only its owner can read what node writes
    if not shutil.which("node"):
        lack_tool("node", "it is not installed")
    (wick.folder / "spin.js").write_text(
        "\nfunction spin() { for (let i = 0, x = 1; i < 3e7; i++) x = x * 7 % 9; }\nspin();")
    subprocess.run(["node", "--cpu-prof", "--cpu-prof-name=out", "spin.js"], cwd=wick.folder,
                   check=True)
    profile = json.loads((wick.folder / "out").read_text())
    rows = wick.json("top", "out")
    assert sum(row["count"] for row in rows) == len(profile["samples"])
    assert ("spin", str(wick.folder / "spin.js"), 2) in {
        (row["function"], row["file"], row["line"]) for row in rows}


def test_real_clang(wick):
    (wick.folder / "a.cc").write_text("template <class T> T twice(T x) { return x + x; }\n"
                                      "int f() { return twice(1); }")
    subprocess.run(["clang++", "-ftime-trace", "-ftime-trace-granularity=0", "-c", "a.cc"],
                   cwd=wick.folder, check=True)
    trace = json.loads((wick.folder / "a.json").read_text())["traceEvents"]
    [whole] = [event["dur"] for event in trace if event["name"] == "ExecuteCompiler"]
    stacks = wick.stacks("a.json")
    assert sum(weight for _, weight in stacks) == whole * 1000
    assert any("InstantiateFunction: twice<int>" in stack for stack, _ in stacks)


def test_corpus(own_wick, corpus):
    files = [*corpus.glob("speedscope/**/*.json"), *corpus.glob("speedscope/**/*.cpuprofile")]
    assert len(files) > 30
    for file in files:
        if file.parent.name == "invalid":
            assert "as a speedscope profile: line" in own_wick.run("top", file, status=1).stderr
        else:
            assert own_wick.stacks(file), file
