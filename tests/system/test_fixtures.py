"""The recordings of earlier versions in tests/fixtures give the answers that they gave then."""
import gzip
import json
import re
import shlex
from collections import Counter

import pytest
from harness import ROOT, Wick

FIXTURES = ROOT / "tests/fixtures"
NAMES = sorted(path.stem for path in FIXTURES.glob("*.wick"))


def answers_of(name):
    return json.loads(gzip.decompress((FIXTURES / f"{name}.json.gz").read_bytes()))


def differences(then, now, place):
    """An object may have gained fields, and its notes a sentence; all else must be as it was."""
    if isinstance(then, dict) and isinstance(now, dict):
        for field, value in then.items():
            yield from differences(value, now.get(field, "(missing)"), f"{place} .{field}")
    elif place.endswith(" .notes") and isinstance(now, list):
        yield from (f"{place}: lacks {note!r}" for note in then if note not in now)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now)):
            yield from differences(*pair, f"{place} [{index}]")
    elif then != now or isinstance(then, bool) != isinstance(now, bool):
        yield f"{place}: was {then!r:.300}, is {now!r:.300}"


def differences_of_stacks(then, now, place):
    """The order of the lines means nothing."""
    then, now = Counter(then.splitlines()), Counter(now.splitlines())
    for word, lines in (("lacks", then - now), ("adds", now - then)):
        yield from (f"{place}: {word} {line[-300:]}" for line in lines)


@pytest.mark.parametrize("now, count", [
    ({"rows": [{"value": 1, "added": 2}], "added": 3}, 0), ({"rows": [{"value": 2}]}, 1),
    ({"rows": [{"value": True}]}, 1), ({"rows": [{}]}, 1), ({"rows": []}, 1), ({"rows": None}, 1)])
def test_only_an_added_field_is_no_difference(now, count):
    assert len(list(differences({"rows": [{"value": 1}]}, now, ""))) == count


@pytest.mark.parametrize("now, count", [(["new", "old"], 0), (["new"], 1), (None, 1)])
def test_notes_may_only_be_added(now, count):
    assert len(list(differences({"notes": ["old"]}, {"notes": now}, ""))) == count


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_fixture_gives_its_answers(shared, name):
    wick, found = Wick(shared / "wick", FIXTURES), []
    for line, then in answers_of(name).items():
        command, *options = shlex.split(line)
        now = wick.run(command, f"{name}.wick", *options).stdout
        if "--json" in options:
            found += differences(then, json.loads(now), line)
        else:
            found += differences_of_stacks(then, now, line)
    assert not found, "\n".join(found[:20])


@pytest.mark.parametrize("arguments, line", [
    ("report runtime.wick", "wick_safepoint(2000000); // slow safepoint"),
    ("annotate instructions.wick translate", "map->last.size) // the fast path")])
def test_embedded_sources_are_read(shared, arguments, line):
    assert line in Wick(shared / "wick", FIXTURES).run(*arguments.split()).stdout


def test_every_kind_of_the_format_has_a_fixture():
    table = (ROOT / "docs/format.md").read_text().split("\n## Kinds\n")[1].split("\n#")[0]
    specified = {kind for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
                 for kind in re.findall(r"`([\w-]+)", cell)}
    weighed = {re.match(r"flame -o - --of ([\w-]+)", line)[1] for name in NAMES
               for line, stacks in answers_of(name).items()
               if stacks and line.startswith("flame -o - --of")}
    # Levels have no stacks: they are in the answers of report and sql.
    assert specified - weighed == {"resident", "counter"}


def test_released_options_are_still_there(wick):
    for line in (FIXTURES / "options.txt").read_text().splitlines():
        command, *options = line.split()
        assert set(options) <= set(re.findall(r"-[\w-]+", wick.run(command, "--help").stdout))
