"""wick annotate on real recordings, with objdump as the truth about the code."""
import os
import pty
import re
import shutil
import subprocess

import pytest
from harness import ROOT

CPU = ["--only", "cpu"]


@pytest.fixture
def example(folder):
    """A copy of examples/fast_path, built in the test's folder."""
    sources = shutil.copytree(ROOT / "examples/fast_path", folder / "sources")
    subprocess.run(["make", "-sf", sources / "Makefile"], cwd=folder, check=True)
    return sources


def disassembly(program, function):
    """Each instruction's text by its address, the padding after the function included."""
    text = subprocess.run(["objdump", f"--disassemble={function}", "--no-show-raw-insn", program],
                          capture_output=True, text=True, check=True).stdout
    return {int(address, 16): rest for address, rest in re.findall(r"(?m)^ *(\w+):\t(.*)", text)}


def on_terminal(wick, *arguments, **variables):
    environment = {"TERM": "xterm", "COLUMNS": "60", **variables}
    reader, writer = pty.openpty()
    with wick.start(*arguments, stdout=writer, env=environment), open(reader, "rb", 0) as screen:
        os.close(writer)
        output = b""
        with pytest.raises(OSError):  # how a terminal ends
            while True:
                output += screen.read(4096)
    return output.decode()


def test_a_sampled_function_has_its_code_and_shares(wick, example):
    wick.record("./fast_path_before", 30, flags=CPU)
    truth = disassembly(wick.folder / "fast_path_before", "translate")
    rows = wick.json("annotate", "translate")
    assert [row["address"] for row in rows] == list(truth)
    for row in rows:
        assert row["count"] is None
        jump = re.match(r"j\w+ +(\w+) <", truth[row["address"]])
        assert [target["address"] for target in row.get("targets", [])] == (
            [int(jump[1], 16)] if jump else [])
    own = sum(weight for stack, weight in wick.stacks() if stack[-1] == "translate")
    assert sum(row["value"] for row in rows) == own
    callers = [row for row in wick.json("annotate", "main") if row["text"] == "call translate"]
    assert sum(row["callee_value"] for row in callers) == wick.under("translate")

    coloured = on_terminal(wick, "annotate", "translate")
    plain = on_terminal(wick, "annotate", "translate", NO_COLOR="1")
    assert coloured != plain == re.sub("\033\\[[0-9;]*m", "", coloured)
    assert max(map(len, plain.splitlines())) == 60


def test_mnemonics_are_those_of_objdump(wick, build):
    def mnemonic(text):
        return re.match(r"(lock )?\w+", text)[0]
    program = build("spellings.c")
    wick.record(program, flags=["--instructions", "f_spellings"])
    assert [mnemonic(row["text"]) for row in wick.json("annotate", "f_spellings")] == [
        mnemonic(text) for text in disassembly(program, "f_spellings").values()]


def test_code_that_is_not_stored_comes_from_the_same_binary(wick, example):
    wick.record("./fast_path_before", flags=["--only", "heap"])
    listing = wick.run("annotate", "main", "--of", "alloc", "--brief").stdout
    assert re.search(r"100\.0% .* call printf", listing)
    shutil.copy(wick.folder / "fast_path_after", wick.folder / "fast_path_before")
    assert "has changed" in wick.run("annotate", "main", status=1).stderr


def test_sources_that_were_edited_moved_or_embedded(wick, example):
    wick.record("./fast_path_after", 60, flags=CPU)
    wick.record("./fast_path_after", 60, flags=[*CPU, "--embed-sources", "-o", "embedded.wick"])
    listing = wick.run("annotate", "translate")
    assert "only inlined" in listing.stderr and "changed" not in listing.stderr
    assert re.search(r"\[inlined translate\] .* // the fast path", listing.stdout)
    with (example / "after/translate.h").open("a") as header:
        header.write("\n")
    assert "translate.h has changed" in wick.run("annotate", "translate").stderr
    moved = example.rename(wick.folder / "moved")
    listing = wick.run("annotate", "translate")
    assert "fast path" not in listing.stdout and "--source-map" in listing.stderr
    for arguments in (["--source-map", f"{example}={moved}"], ["embedded.wick"]):
        assert "fast path" in wick.run("annotate", *arguments, "translate").stdout


def test_jit_code_has_its_own_shares_though_addresses_are_reused(wick, build):
    wick.record(build("jits/small_jit.c"), "dump")
    for name, blocks, line in (("first", 1, 11), ("second", 2 + 4, 21), ("third", 8, 31)):
        rows = wick.json("annotate", name, "--of", "alloc", "--weight", "count")
        calls = [row for row in rows if row["callee_value"]]
        assert {(row["flow"], row["line"]) for row in calls} == {("call", line)}
        assert sum(row["callee_value"] for row in calls) == blocks


def test_the_fast_path_example_goes_from_finding_to_fix(wick, example):
    flags = ["--instructions", "translate*"]
    before = wick.record("./fast_path_before", flags=flags).stdout
    lines = (example / "before/translate.c").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "the fast path" in text)
    rows = wick.json("annotate", "translate")
    short = sum(row["count"] >= 5_492_000 for row in rows)
    report = wick.run("report").stdout
    assert (f"5,492,000 of 5,493,000 calls leave after {short} of {len(rows)} instructions, "
            f"at line {line}.") in report
    assert "worth trying" in report
    assert re.search(r"never .* call fprintf", wick.run("annotate", "translate").stdout)

    assert wick.record("./fast_path_after", flags=flags).stdout == before
    search, = wick.json("report")["counted_functions"]
    assert (search["function"], search["calls"]) == ("translate_by_search", 1000)
    assert search["advice"] is None
