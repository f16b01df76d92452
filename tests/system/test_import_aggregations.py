"""The stack aggregations that DTrace and bpftrace print."""
import json
import re

import pytest
from stack_text import fold

DTRACE_HEADING = """dtrace: description 'profile-97 ' matched 2 probes
CPU     ID                    FUNCTION:NAME
  0  64091                        :tick-60s

"""
USER = "              libc.so.1`read+0xa\n              a.out`P::operator->(int)+0x1f\n"
KERNEL = "              zfs`zfs_read+0x475\n              unix`sys_syscall+0x17d\n"
USER_STACK = "a.out`P::operator->(int);libc.so.1`read"
BOTH_STACKS = USER_STACK + ";unix`sys_syscall;zfs`zfs_read"
TWELVE = "               12\n"


@pytest.mark.parametrize("heading", ["", DTRACE_HEADING])
@pytest.mark.parametrize("entry, stack", [
    (USER + TWELVE, USER_STACK),
    (KERNEL + "\n" + USER + TWELVE, BOTH_STACKS),
    (USER + "\n" + KERNEL + TWELVE, BOTH_STACKS),
    ("  my shell            \n" + USER + TWELVE, "my shell;" + USER_STACK),
    ("  my shell         4242\n" + USER + TWELVE, "my shell;4242;" + USER_STACK),
    ("     4242\n" + USER + TWELVE, "4242;" + USER_STACK),
    (USER + "  my shell                     12\n", "my shell;" + USER_STACK),
    ("              0x104d08831\n              a.out`operator+\n" + TWELVE,
     "a.out`operator+;0x104d08831"),
])
def test_dtrace_keys(wick, heading, entry, stack):
    assert fold(wick, heading + f"\n{entry}" * 2) == ({stack: 24}, "")


def test_dtrace_empty_stacks_histograms_and_drops(wick):
    text = (DTRACE_HEADING + "dtrace: 7 aggregation drops on CPU 1\n" + TWELVE + "\n" + USER +
            "\n           value  ------------- Distribution ------------- count\n"
            "             512 |                                         0\n"
            "            1024 |@@@@@@@@@@                               1\n"
            "            2048 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@           3\n")
    stacks, said = fold(wick, text)
    assert stacks == {"[no stack]": 12, USER_STACK: 4}
    assert "dropped 7" in said and "histogram" in said and "could not be read" not in said


def test_dtrace_reports_stray_lines_and_stacks_without_a_usable_count(wick):
    good = USER + TWELVE
    stacks, said = fold(wick, good + "stray\n" + KERNEL + "   -5\n" + good + KERNEL)
    assert stacks == {USER_STACK: 24}
    assert "6 lines" in said and re.findall(r"line (\d+)", said)[:4] == ["4", "5", "6", "7"]


BPF_USER = "\n    read+18\n    P::operator->(int, char)+7\n"
BPF_KERNEL = "\n    vfs_read+1\n    entry_SYSCALL_64_after_hwframe+118\n"
BPF_USER_STACK = "P::operator->(int, char);read"
BPF_BOTH_STACKS = BPF_USER_STACK + ";entry_SYSCALL_64_after_hwframe;vfs_read"


@pytest.mark.parametrize("entry, stack", [
    (f"@[{BPF_USER}]: 12", BPF_USER_STACK),
    (f"@reads[{BPF_KERNEL}, {BPF_USER}, [ET_NET 0]]: 12", "[ET_NET 0];" + BPF_BOTH_STACKS),
    (f"@[worker 1, 42, {BPF_USER}, {BPF_KERNEL}]: 12", "worker 1;42;" + BPF_BOTH_STACKS),
    (f"@[, {BPF_USER}, w]: 12", "w;" + BPF_USER_STACK),
    (f"@[{BPF_KERNEL}, , w]: 12", "w;entry_SYSCALL_64_after_hwframe;vfs_read"),
    ("@[\n\t7f01a2 read+18 (/lib/libc.so.6)\n\t4011be 0x4011be ([unknown])\n, "
     "\n\tffffffffb4019501 do_mmap+1\n\n]: 12", "0x4011be;read;do_mmap"),
    ("@[\n    add+4\n    face f<int>()+9\n]: 12", "face f<int>();add"),
    (f"@[{BPF_USER}]: count 3, average 4, total 12", BPF_USER_STACK),
    ("@[]: 12", "[no stack]"),
])
def test_bpftrace_keys(wick, entry, stack):
    assert fold(wick, "Attaching 1 probe...\n^C\n\n" + f"{entry}\n" * 2) == ({stack: 24}, "")


def test_each_bpftrace_map_is_a_kind_and_the_first_with_stacks_is_shown(wick):
    text = (f"@active[77]: 1\n@bytes[{BPF_USER}]: 4096\n@calls[{BPF_USER}]: \n"
            "[64, 128)              3 |@@@@@@      |\n[128, 256)             5 |@@@@@@@@@@@@|\n\n"
            "@total: 9\n")
    stacks, said = fold(wick, text)
    assert stacks == {BPF_USER_STACK: 4096}
    assert "@calls" in said and "could not be read" not in said
    assert fold(wick, text, "--of", "@calls")[0] == {BPF_USER_STACK: 8}
    assert fold(wick, text, "--of", "active")[0] == {"77": 1}
    assert fold(wick, text, "--compat", "flamegraph")[0] == {
        "P::operator->(int, char)+7;read+18": 4096}


def test_bpftrace_reports_entries_that_are_cut_or_negative(wick):
    text = f"@[\n    cut+1\n@[{BPF_USER}]: 3\nLost 8 events\n@[\n    f+1\n]: -6\n"
    stacks, said = fold(wick, text.replace("read+18\n", "read+18\nstray\n"))
    assert stacks == {BPF_USER_STACK: 3}
    assert "lost 8" in said and "6 lines" in said
    assert re.findall(r"line (\d+)", said)[:5] == ["1", "2", "5", "9", "10"]


def test_public_bpftrace_maps(own_wick, corpus):
    for path in sorted(corpus.glob("bpftrace/*.txt")):
        entries = re.findall(r"(?s)@\[(.*?)\]: (\d+)", path.read_text())
        expected = [(len(frames.strip().splitlines()), int(weight)) for frames, weight in entries]
        found = [(len(stack), weight) for stack, weight in own_wick.stacks(path)]
        # Two of one file's stacks differ only in an offset.
        assert {depth for depth, _ in found} == {depth for depth, _ in expected}, path
        assert sum(weight for _, weight in found) == sum(weight for _, weight in expected), path


def test_folded_stacks_with_these_tools_names_stay_folded(wick):
    text = "unix`sys_syscall;genunix`read 3\n0x1000 2\napp 12 1.5: x;@[f 4\n"
    assert sum(fold(wick, text)[0].values()) == 9
    assert wick.json("info", "input")["format"] == "folded"


def test_bpftrace_json(wick):
    kernel, user = "\n    vfs_read+1\n    entry_SYSCALL_64+9\n", "\n    f(int, int)+8\n    main+2\n"
    messages = [
        ("attached_probes", {"probes": 1}), ("printf", "hello"), ("lost_events", {"events": 3}),
        ("map", {"@n": 23}), ("map", {"@": {f"{kernel},{user},sh": 12, f",{user},sh": 5}}),
        ("hist", {"@h": {user: [{"min": 4, "max": 7, "count": 1}, {"min": 8, "count": 2}]}}),
        ("stats", {"@s": {user: {"count": 2, "average": 3, "total": 6}}}),
        ("map", {"@bad": {user: -1}})]
    text = "".join(json.dumps({"type": kind, "data": data}) + "\n" for kind, data in messages)
    text += "[" * 200000 + "]" * 200000 + '\n{"type": "map", "da'
    stacks, said = fold(wick, text)
    assert stacks == {"sh;main;f(int, int);entry_SYSCALL_64;vfs_read": 12, "sh;main;f(int, int)": 5}
    assert "lost 3 events" in said and "line 8, line 9, line 10 " in said
    assert fold(wick, text, "--of", "@h")[0] == {"main;f(int, int)": 3}
    assert fold(wick, text, "--of", "@s")[0] == {"main;f(int, int)": 6}
    assert fold(wick, text, "--of", "@n")[0] == {"[no stack]": 23}


def test_too_many_maps_are_refused(wick):
    (wick.folder / "in").write_text("".join(f"@m{number}[a]: 1\n" for number in range(1001)))
    assert "more than 1,000 kinds" in wick.run("top", "in", status=1).stderr
