"""Reading other tools' files, whatever their format, with folded stacks as the example."""
import gzip
import json
import os
import random
from collections import Counter
from decimal import Decimal

import pytest

CLEAN = ("main;[u8: 2]::f 3\nmain;größe;worker 1 0.25\n"
         "main;operator-> (anonymous namespace)::g 7\n#3;f_[k] 1\n#3;f 2\n")
SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "mark": CLEAN.encode("utf-8-sig"),
    "appended_with_marks": b"".join(line.encode("utf-8-sig") for line in CLEAN.splitlines(True)),
    "utf16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf16_big_endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "blank_lines": ("\n# made by hand\n" + CLEAN.replace("\n", "  \n \t\n")).encode(),
    "tabs": "\n".join(" \t".join(line.rsplit(" ", 1)) for line in CLEAN.splitlines()).encode(),
    "other_numerals": CLEAN.replace("0.25", "2.50e-1").replace(" 7", " 7.000").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip_members": gzip.compress(CLEAN.encode()[:25]) + gzip.compress(CLEAN.encode()[25:]),
    "gzip_of_utf16": gzip.compress(CLEAN.encode("utf-16")),
}


def save(wick, content):
    (wick.folder / "in").write_bytes(content.encode() if isinstance(content, str) else content)
    return "in"


def fold(wick, content, *flags, **options):
    return wick.run("flame", save(wick, content), "-o", "-", *flags, **options)


def sums(text):
    totals = Counter()
    for line in text.splitlines():
        stack, weight = line.rsplit(" ", 1)
        totals[stack] += Decimal(weight)
    return totals


def from_pipe(wick, content, *arguments):
    reader, writer = os.pipe()
    with wick.start(*arguments, stdin=reader) as process:
        os.close(reader)
        with open(writer, "wb") as pipe:
            pipe.write(content)
        output, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors
    return output


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it(wick, form):
    result = fold(wick, SAVED[form])
    assert sorted(result.stdout.splitlines()) == sorted(CLEAN.splitlines())
    assert result.stderr == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_random_stacks_from_a_pipe_are_summed_exactly(wick, encoding):
    chance = random.Random(encoding)
    names = [f"space {'𝄞' * chance.randrange(12)}::function{number}" for number in range(9)]
    stacks, lines = [["main"]], []
    for _ in range(3000):
        stack = chance.choice(stacks)
        stacks.append(stack[:chance.randint(1, len(stack))] + chance.choices(names, k=4))
        weight = Decimal(chance.randint(1, 10 ** 6)).scaleb(-chance.randrange(7))
        lines.append(f"{';'.join(chance.choice(stacks))} {weight}\n")
    text = "".join(lines)
    assert sums(from_pipe(wick, text.encode(encoding), "flame", "-", "-o", "-")) == sums(text)


def test_unreadable_lines_are_named_and_counted(wick):
    text = "a;b 1\nno weight\n\na;c -4\na;d 1,5\na;e 99999999999999999999\n7\nx\0y 1\na;b 2\n"
    result = fold(wick, text)
    assert result.stdout == "a;b 3\n"
    assert "6 lines of in could not be read" in result.stderr
    assert "line 2, line 4, line 5, line 6, line 7, ..." in result.stderr
    assert wick.json("info", "in")["unreadable_lines"] == 6
    for command in ("top", "report"):
        assert "6 lines of in" in wick.run(command, "in").stderr


@pytest.mark.parametrize("content, cause", [
    ("", "in is empty; expected a wick recording"),
    ("Chapter 1\nIt was late,\nand dark.\n", "folded stacks (lines such as 'main;parse 12')"),
    (b"PERFILE2h\0\0\0", "pipe 'perf script' to wick"),
    (f"a {2 ** 62}\nb {2 ** 62}\n", "add up to more than 9,223,372,036,854,775,807"),
    ("a;" * 1_000_000 + "a 1\n", "more than 1,000,000 frames"),
    ("a;b 1\n".encode("utf-16") + b"\x00\xdc\n\x00", "stops being UTF-16"),
], ids=["empty", "prose", "perf_data", "overflow", "too_deep", "bad_utf16"])
def test_refusals_name_the_cause(wick, content, cause):
    result = fold(wick, content, status=1)
    assert cause in result.stderr
    assert result.stdout == ""


def test_an_endless_line_is_refused(wick):
    content = gzip.compress(b"a;b 1\n") + gzip.compress(b"a;" * (1 << 19)) * 4096
    assert "line 2 of in is longer than 64 MiB" in fold(wick, content, status=1).stderr


def test_a_cut_gzip_is_read_only_on_request_and_without_its_half_line(wick):
    whole = gzip.compress(b"a;b 1\na;c 2345\n", compresslevel=0)
    cut = whole[:whole.index(b"45\n")]
    assert "gzip stream is cut off (--salvage" in fold(wick, cut, status=1).stderr
    result = fold(wick, cut, "--salvage")
    assert result.stdout == "a;b 1\n"
    assert "salvaged" in result.stderr
    assert not wick.json("info", "in", "--salvage")["complete"]


def test_a_gzipped_recording(wick):
    wick.record("ls", flags=["--only", "heap"])
    expected = wick.run("flame", "--of", "alloc", "-o", "-").stdout
    packed = gzip.compress((wick.folder / "profile.wick").read_bytes())
    assert expected and fold(wick, packed, "--of", "alloc").stdout == expected
    assert from_pipe(wick, packed, "flame", "-", "--of", "alloc", "-o", "-") == expected


def test_weights_too_fine_for_the_total_are_rounded_aloud(wick):
    result = fold(wick, f"a 0.126\nb {9 * 10 ** 16}\n")
    assert result.stdout == f"a 0.13\nb {9 * 10 ** 16}\n"
    assert "rounded to 2 decimals" in result.stderr


@pytest.mark.parametrize("flags", [[], ["--reverse"]])
def test_a_stack_100000_deep(wick, flags):
    frames = [f"f{number}" for number in range(100_000)]
    result = fold(wick, ";".join(frames) + " 5\n", *flags)
    assert result.stdout == ";".join(frames[::-1] if flags else frames) + " 5\n"
    wick.run("flame", "in", *flags)
    assert (wick.folder / "flame.svg").read_text().endswith("</svg>\n")
    assert wick.json("top", "in")[0]["function"] == frames[-1]


def test_two_columns_only_if_every_line_has_them(wick):
    assert fold(wick, "a;b 1 4\na;c 2.5 0\n").stdout == "a;b 1 4\na;c 2.5 0\n"
    assert wick.json("report", "in")["imported"]["samples"]["value"] == 4
    save(wick, "a;b 1 4\na;c 2\n")
    assert [(row["function"], row["value"]) for row in wick.json("top", "in")] == [
        ("b 1", 4), ("c", 2)]


def test_the_number_of_columns_can_be_given(wick):
    assert "--columns 1" in fold(wick, "a;worker 1 4\na;worker 2 5\n").stderr
    result = wick.run("top", "in", "--json", "--columns", "1")
    assert [(row["function"], row["value"]) for row in json.loads(result.stdout)] == [
        ("worker 2", 5), ("worker 1", 4)]
    assert result.stderr == ""
    result = fold(wick, "a;b 1 4\na;c 2\n", "--columns", "2")
    assert result.stdout == "a;b 1 4\n" and "line 2 (expected a stack and two" in result.stderr


def test_a_blank_frame_is_kept_wherever_it_is(wick):
    assert sums(fold(wick, ";a 1\na;;b 2\na; 3\na 4\n").stdout) == {
        "[unknown];a": 1, "a;[unknown];b": 2, "a;[unknown]": 3, "a": 4}


def test_views_claim_nothing_that_the_file_lacks(wick):
    save(wick, "main;std::sort 1.5\nmain;malloc 2.25\nmain;jfptr_f;g 1\n")
    rows = json.loads(wick.run("top", "in", "--json").stdout, parse_float=str)
    assert [(row["function"], row["value"], row["count"]) for row in rows] == [
        ("malloc", "2.25", None), ("std::sort", "1.5", None), ("g", 1, None)]
    assert "main;jfptr_f;g 1\n" in wick.run("flame", "in", "-o", "-").stdout
    info = wick.json("info", "in")
    assert (info["format"], info["duration_ns"], info["kinds"]) == ("folded", None, ["samples"])
    report = wick.run("report", "in").stdout
    assert "4.75 samples" in report and "record" not in report and "process" not in report
    assert wick.json("units", "in") == []
    assert "has no times" in wick.run("top", "in", "--to", "1s", status=1).stderr
    assert "its kinds are: samples" in wick.run("top", "in", "--of", "peak", status=1).stderr
    assert "no single durations or sizes" in wick.run("hist", "in", status=1).stderr
