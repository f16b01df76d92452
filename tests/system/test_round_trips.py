"""Random profiles with hostile names keep every stack and weight through each format that wick both
reads and writes. The first file is written here, and the last is read here."""
import json
import random
from collections import Counter
from decimal import Decimal

import pytest
from pprof_files import Profile

SEEDS = range(8)
PIECES = ["f", "main", "operator->", "[u8; 2]", "(anonymous namespace)::", "<T>", "a b", " 12", "#",
          "1e3", "_[k]", "_[i]", "_[j]", "+0x1f", '"', "'", "\\", "%s%n", "&amp;", "{", "@[", "`",
          "é", "λ", "😀", "(root)", "all", "_Z1fi", "x" * 300, ";", "\n", "\t", "\r", "\x1b[0m", " "]
# Folded stacks have no way to quote.
FOLDABLE_PIECES = [piece for piece in PIECES if piece.isprintable() and ";" not in piece]


def random_profile(chance, formats):
    is_folded = "folded" in formats

    def name():
        text = "".join(chance.choices(FOLDABLE_PIECES if is_folded else PIECES,
                                      k=chance.randint(1, 3)))
        return f"({text})" if is_folded and text != text.strip(" #") else text

    names = [name() for _ in range(12)]
    stacks, weights = [()], Counter({("plain",): 1})
    has_doubles = formats[0] in ("perfetto", "speedscope")
    has_fractions = formats[0] in ("folded", "speedscope") and chance.random() < 0.5
    largest = chance.choice([10, 10 ** 4, 10 ** 9 if has_doubles else 2 ** 55])
    for _ in range(chance.randint(1, 40)):
        stack = chance.choice(stacks) + tuple(chance.choices(names, k=chance.choice([1, 1, 2, 30])))
        stacks.append(stack)
        weights[stack] += Decimal(chance.randint(1, largest)) / (1000 if has_fractions else 1)
    return weights


def write_folded(weights):
    return "".join(f"{';'.join(stack)} {weight}\n" for stack, weight in weights.items()).encode()


def write_pprof(weights):
    profile = Profile("samples/count")
    locations = {name: profile.location(name, has_symbols=False)
                 for name in sorted({name for stack in weights for name in stack})}
    for stack, weight in weights.items():
        profile.sample([locations[name] for name in stack], int(weight))
    return bytes(profile)


def write_speedscope(weights):
    names = sorted({name for stack in weights for name in stack})
    return json.dumps({
        "$schema": "https://www.speedscope.app/file-format-schema.json",
        "shared": {"frames": [{"name": name} for name in names]},
        "profiles": [{"type": "sampled", "name": "random", "unit": "none", "startValue": 0,
                      "endValue": sum(weights.values()),
                      "samples": [list(map(names.index, stack)) for stack in weights],
                      "weights": list(weights.values())}]}, default=float).encode()


def write_trace_events(weights):
    """Each stack is a nest of spans that all last for its weight."""
    events, now = [], 0
    for stack, weight in weights.items():
        events += [{"ph": "B", "name": name, "ts": now / 1000} for name in stack]
        now += int(weight)
        events += [{"ph": "E", "ts": now / 1000} for _ in stack]
    return json.dumps([{**event, "pid": 1, "tid": 1} for event in events]).encode()


WRITERS = {"folded": write_folded, "pprof": write_pprof, "speedscope": write_speedscope,
           "perfetto": write_trace_events}


def read_speedscope(text):
    file = json.loads(text, parse_float=Decimal)
    weights, stack, now = Counter(), [], 0
    for event in file["profiles"][0]["events"]:
        weights[tuple(stack)] += event["at"] - now
        now = event["at"]
        if event["type"] == "O":
            stack.append(file["shared"]["frames"][event["frame"]]["name"])
        else:
            stack.pop()
    return +weights


def convert(wick, source, to):
    command = ["flame"] if to == "folded" else ["export", "--format", to]
    result = wick.run(*command, source, "-o", "-", text=False)
    assert b"left out" not in result.stderr
    (wick.folder / f"{source}.{to}").write_bytes(result.stdout)
    return f"{source}.{to}"


# Only spans make a timeline, so trace events come from nothing but trace events.
@pytest.mark.parametrize("formats", [
    (first, second) for first in WRITERS for second in WRITERS
    if second != "perfetto" or first == "perfetto"], ids="-".join)
def test_every_stack_and_weight_is_kept(wick, formats):
    for seed in SEEDS:
        weights = random_profile(random.Random(f"{seed} {formats}"), formats)
        (wick.folder / "first").write_bytes(WRITERS[formats[0]](weights))
        last = convert(wick, convert(wick, "first", formats[1]), "speedscope")
        assert read_speedscope((wick.folder / last).read_bytes()) == weights, f"seed {seed}"
