"""The machine code in a recording, against objdump, addr2line and JITs of known output."""
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import line_of
from stored_code import stored_functions
from test_jit_runtimes import java, node, scripts  # noqa: F401

FRAMED = bytes.fromhex("554889e5ffd75dc3")
CALL = range(4, 6)  # in small_jit.c's functions


def output_of(*command, check=True):
    return subprocess.run(command, capture_output=True, text=True, check=check).stdout


def instructions_of(*arguments):
    """(address, bytes, text) by objdump."""
    listing = output_of("objdump", "--insn-width=15", *arguments)
    return [(int(address, 16), bytes.fromhex(code), text) for address, code, text
            in re.findall(r"^ *([0-9a-f]+):\t([0-9a-f ]+)\t(.*)$", listing, re.MULTILINE)]


def disassemble(function, folder):
    (start, code), = function.ranges
    (folder / "code").write_bytes(code)
    return instructions_of("-D", "-bbinary", "-mi386:x86-64", f"--adjust-vma={start}",
                           folder / "code")


def named(wick, name):
    return [function for function in stored_functions(wick) if function.name == name]


def frames_by_addr2line(program, addresses):
    text = output_of("addr2line", "-afi", "-e", program, *map(hex, addresses))
    return [[(name, file, int(line)) for name, file, line
             in re.findall(r"^(\w+)\n(.*):(\d+)", part, re.MULTILINE)]
            for part in re.split(r"^0x.*\n", text, flags=re.MULTILINE)[1:]]


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-fno-plt", "-no-pie"]], ids=" ".join)
def test_a_deleted_program_is_stored_as_binutils_see_it(wick, build, flags):
    program = build("stored.c", *flags)
    wick.record(shutil.copy(program, wick.folder), "delete")
    assert not (wick.folder / "stored").exists()
    hot, = named(wick, "hot")
    symbols = ["hot"] if "-O0" in flags else ["hot", "hot.cold"]
    parts = [instructions_of(f"--disassemble={symbol}", program) for symbol in symbols]
    assert hot.ranges == [(part[0][0], b"".join(code for _, code, _ in part)) for part in parts]
    instructions = sum(parts, [])
    addresses = [address for address, _, _ in instructions]
    frames = [hot.frames_at(address) for address in addresses]
    assert frames == frames_by_addr2line(program, addresses)
    assert ["inner", "outer", "hot"] in [[name for name, _, _ in each] for each in frames]
    calls = [re.search(r"([0-9a-f]+) <(.*)>", text).groups()
             for _, _, text in instructions if text.startswith("call")]
    assert {name.split("@")[0] for _, name in calls} == {"strlen", "complain"}
    for address, name in calls:
        assert hot.targets[int(address, 16)] == re.sub("@GLIBC.*", "@got", name)
    assert not hot.is_counted and not named(wick, "idle")


def test_a_counted_function_is_stored_once_with_or_without_samples(wick, build):
    wick.record(build("stored.c", "-O2"), flags=["--instructions", "hot", "--instructions", "idle"])
    assert [(function.is_counted, len(function.ranges))
            for function in named(wick, "hot") + named(wick, "idle")] == [(True, 2), (True, 1)]


def test_a_cold_part_is_found_without_debug_data(wick_without_perf, build):
    wick_without_perf.record(build("stored.c", "-g0"))
    hot, = named(wick_without_perf, "hot")
    assert (len(hot.ranges), hot.lines) == (2, [])


def test_code_keeps_within_its_allowance_and_out_of_the_kernel(wick_as_root):
    wick_as_root.record("/usr/bin/python3", "-c", "import asyncio, unittest, os\n"
                        "for _ in range(50000): os.stat('/')", flags=["--only", "cpu"])
    functions = stored_functions(wick_as_root)
    samples = sum(count for _, count in wick_as_root.stacks("--weight", "count"))
    assert 0 < sum(function.stored_size for function in functions) <= 24 * 1024 + 24 * samples
    assert all(address < 2 ** 63 for function in functions for address, _ in function.ranges)


@pytest.mark.parametrize("form", ["dump", "buffered", "map", "declared"])
def test_code_that_was_replaced_has_its_own_bytes_and_samples(wick, build, form):
    with wick.start("record", "--", build("jits/small_jit.c"), form, stdin=subprocess.PIPE,
                    env={**os.environ, "LINGER": "1"}) as recorder:
        while recorder.poll() is None and "under_third" not in output_of(
                wick.program, "flame", "-o", "-", wick.folder / "profile.wick", check=False):
            time.sleep(0.2)
        pid, start = recorder.communicate()[0].split()
    Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
    start = int(start, 16)
    expected = {("first", start): 10, ("second", start): 20, ("second", start + 4096): 20,
                ("third", start): 30}
    found = {(function.name, function.ranges[0][0]): function
             for function in stored_functions(wick) if function.module == "[generated]"}
    # What is read from the process is left out if it was replaced before the recorder was sure.
    unsure = {("first", start), ("second", start)} if form != "dump" else set()
    assert found.keys() | unsure == expected.keys()
    for (name, address), function in found.items():
        line, code = expected[name, address], function.ranges[0][1]
        assert code[-1] == line and (form == "dump" or code.startswith(FRAMED))
        assert any(location - address in CALL for location in function.locations)
        lines = {"map": [0, 0], "declared": [line, line]}.get(form, [line, line + 1])
        assert [function.frames_at(address + offset)[0][2] for offset in (0, 4)] == lines


def test_a_map_that_is_written_at_exit_vouches_for_no_bytes(wick, build):
    pid = wick.record(build("jits/small_jit.c"), "late-map").stdout.split()[0]
    Path(f"/tmp/perf-{pid}.map").unlink()
    for function in stored_functions(wick):
        if function.module == "[generated]":
            assert function.ranges[0][1][-1] == {"first": 10, "second": 20, "third": 30}[
                function.name]


def assert_samples_are_on_instructions(function, folder):
    """Only a caller's address lies inside an instruction, which is then a call."""
    instructions = disassemble(function, folder)
    on_starts = set(function.locations) & {address for address, _, _ in instructions}
    in_calls = {address + len(code) - 1 for address, code, text in instructions if "call" in text}
    assert on_starts - {instructions[0][0]} and set(function.locations) <= on_starts | in_calls


def test_julia(record_julia):
    wick = record_julia("stored.jl", flags=["--only", "cpu"])
    hot, = [function for function in stored_functions(wick) if function.name.startswith("hot(")]
    assert (hot.name, hot.module) == ("hot(::Int64)", "[jit]")
    assert_samples_are_on_instructions(hot, wick.folder)
    instructions = disassemble(hot, wick.folder)
    multiplications = [hot.frames_at(address) for address, _, text in instructions
                       if text.startswith("imul")]
    frames = next(frames for frames in multiplications if frames[1][0] == "mix")
    assert [(name, line) for name, _, line in frames[1:]] == [
        ("mix", line_of("julia/stored.jl", "mix")), (hot.name, line_of("julia/stored.jl", "call"))]
    assert Path(frames[0][1]).is_file() and frames[0][1].endswith("/int.jl")
    # The object that Julia compiles has zeros here, until it is linked.
    target, = [address for address, name in hot.targets.items() if "rare" in name]
    assert target and any(f"{target:x}" in text for _, _, text in instructions)


def test_julia_system_image(record_julia):
    wick = record_julia("stored.jl", flags=["--only", "cpu"])
    search, = [function for function in stored_functions(wick)
               if function.name.startswith("_searchindex(")][:1]
    assert search.module.endswith("/sys.so") and "::" in search.name
    (start, code), = search.ranges
    listed = instructions_of("-d", f"--start-address={start}",
                             f"--stop-address={start + len(code)}", search.module)
    assert code == b"".join(code for _, code, _ in listed)
    name, file, _ = search.frames_at(start)[-1]
    assert name == search.name and Path(file).is_file() and file.endswith("/strings/search.jl")


def test_node(wick, node, scripts):  # noqa: F811
    wick.record(node, scripts / "hot.js", flags=["--only", "cpu"])
    functions = named(wick, "mix") + named(wick, "drive")
    in_loop = (str(scripts / "hot.js"), line_of("jits/hot.js", "mix"))
    assert any(function.frames_at(address)[0][1:] == in_loop and "0xf4243" in text
               for function in functions for address, _, text in disassemble(function, wick.folder))
    assert any("StackGuard" in name for function in functions for name in function.targets.values())


def test_java(wick, java):  # noqa: F811
    wick.record(*java, "Hot", flags=["--only", "cpu"])
    inlined = [("Hot.mix", "Hot.java", line_of("jits/Hot.java", "mix")),
               ("Hot.repeat", "Hot.java", line_of("jits/Hot.java", "repeat"))]
    assert any(function.frames_at(address)[:2] == inlined and "idiv" in text
               for function in stored_functions(wick) if function.name.startswith("Hot.")
               for address, _, text in disassemble(function, wick.folder))


def test_max_size_leaves_out_what_has_no_room(wick_with_perf):
    script = ("import argparse, inspect, time\n"
              "while time.process_time() < 0.5: compile(inspect.getsource(argparse), '', 'exec')")
    wick_with_perf.record("/usr/bin/python3", "-c", script,
                          flags=["--only", "cpu", "--frequency", "5000", "--max-size", "64K"])
    assert (wick_with_perf.folder / "profile.wick").stat().st_size <= 64 * 1024
    assert wick_with_perf.json("info")["complete"] and stored_functions(wick_with_perf)


def test_other_functions_come_from_the_file_while_it_is_the_same(wick, build):
    program = shutil.copy(build("stored.c", "-O2"), wick.folder)
    wick.record(program)
    before = wick.run("annotate", "profile.wick", "hot").stdout
    assert "malloc@plt" in wick.run("annotate", "profile.wick", "idle").stdout
    shutil.copy(build("stored.c", "-O0"), program)
    assert "build id" in wick.run("annotate", "profile.wick", "idle", status=1).stderr
    os.unlink(program)
    assert "is gone" in wick.run("annotate", "profile.wick", "idle", status=1).stderr
    assert wick.run("annotate", "profile.wick", "hot").stdout == before
