"""The text of `perf script`: its layouts, what the installed perf prints, and damage."""
import re
import shutil
import subprocess
from collections import Counter

import pytest
from harness import lack_tool
from stack_text import fold, sample

FRAMES = "\t            1180 leaf+0x10 (/bin/app)\n\t            1240 main+0x2f (/bin/app)\n"


@pytest.mark.parametrize("name", ["app", "w", "dd", "worker 1", "[ET_NET 0]", "a 12 b:", "#1 pool",
                                  "tmux: server", "kworker/0:1H", "7", ":-1"])
def test_every_layout_of_a_header_keeps_the_name(wick, name):
    layouts = {
        " 4242   10.000001:        300 cycles:ppp: ": 300,
        " 4242/4243  [003]   10.000001234:        300 cycles: ": 300,
        " 4242 [003] K       10.000001:        300 cycles: ": 300,
        " 4242 2024-02-29 10:11:12.000001   10.000001:        300 cycles: ": 300,
        "   -1/-1      10.000001: cycles: ": 1,
        " 4242   10.000001:          0 cycles: ": 1,
        " 4242 [003]   10.000001: sched:sched_switch: prev_comm=x 1 2.5: ==> next_pid=12": 1,
        " 4242 [003]   10.000001:          3 raw_syscalls:sys_enter: NR 0 (3, 7ffd10, 340)": 3,
        " 4242   10.000001:         50 page-faults:     7f7cd36cbd58 [unknown] (//anon)": 50,
        " 4242 cycles: ": 1,
        " 4242        300 cycles: ": 300,
        " 4242/4243  ": 1,
    }
    for fields, weight in layouts.items():
        text = f"{name} {fields}\n{FRAMES}\n" * 2
        assert fold(wick, text) == ({f"{name};main;leaf": 2 * weight}, ""), fields


@pytest.mark.parametrize("text, stack", [
    ("worker 1 \n\t            1180 leaf\n\t            1240 main\n\n", "worker 1;main;leaf"),
    ("\n" + FRAMES + "\n", "main;leaf"),
    ("cycles: \n" + FRAMES + "\n", "main;leaf"),
    ("dd  4242 \n\t            1180\n\t            1240\n\n", "dd;0x1240;0x1180"),
    ("dd 4242 cycles:\nffffffff8103d0ca write ([kernel.kallsyms])\n"
     "    400577 RegExp: a|b (/tmp/perf-1.map)\n\n", "dd;RegExp: a|b;write"),
    ("              dd  4242   10.000001: cycles:      7fa68b1f2d84 f+0x4 (/bin/dd)\n", "dd;f"),
    ("              dd  4242 cycles:  ffffffff9b201293 f (/bin/dd) ilen: 1 insn: c3\n", "dd;f"),
    ("\t      dd  4242   10.000001: cycles:      7fa68b1f2d84 f+0x4 (/bin/dd)\n", "dd;f"),
    ("dd  4242   10.000001: cycles: \n" + FRAMES + "\n|12       return 0;\n", "dd;main;leaf"),
    ("        worker 1  4242      7fa68b1f2d84 f\n", "worker 1;f"),
    ("              dd  4242   10.000001: cycles: \n", "dd"),
    ("              dd  4242   10.000001: syscalls:sys_exit_read: 0x340\n", "dd"),
    ("              dd  4242   10.000001: page-faults:     7f7cd36cbd58 [unknown] (//anon)"
     "     7f7cd3758d6c f+0x9ec (/bin/dd)\n", "dd;f"),
    ("dd  4242   10.000001: cycles: \n" + FRAMES + " ABI:2    AX:0x0    BX:0x0 \n", "dd;main;leaf"),
])
def test_samples_with_few_fields_or_no_call_graph(wick, text, stack):
    assert fold(wick, text * 3) == ({stack: 3}, "")


def test_names_survive_whole(wick):
    names = ["P::operator->", "(anonymous namespace)::f", "std::function<int (int)>::operator()",
             "f(int) const", "<&'a str as Trait>::g", "net/http.(*Client).Do", "a+1", "Ljava/io/F"]
    text = sample(*(f"{name}+0x1f (/opt/my app (1)/a.so (deleted))" for name in reversed(names)))
    assert fold(wick, text) == ({";".join(["app", *names]): 1}, "")
    fold(wick, sample("core::ptr::drop<[u8; 2]> (/bin/app)"))
    assert wick.json("top", "input")[0]["function"] == "core::ptr::drop<[u8; 2]>"


def test_code_without_a_symbol_is_named_after_its_module(wick):
    text = sample("[unknown] ([kernel.kallsyms])", "[unknown] (/lib/libz.so.1)",
                  "[unknown] ([unknown])")
    assert fold(wick, text)[0] == {"app;[unknown];[libz.so.1];[kernel.kallsyms]": 1}


def test_source_lines_and_inlined_frames(wick):
    def at(line):
        return ("app  4242   10.000001:          1 cycles: \n"
                f"\t            1180 small+0x10\n  small.h:{line} (inlined)\n"
                "\t            1180 main+0x10 (/bin/app)\n  main.c:30\n"
                "\t           27249 start+0x5 (/lib/libc.so.6)\n  libc.so.6[27249]\n\n")

    assert fold(wick, at(7) * 2 + at(9)) == ({"app;start;main;small": 3}, "")
    sites = [(row["function"], row["file"], row["line"], row["value"])
             for row in wick.json("top", "input")]
    assert sites == [("small", "small.h", 7, 2), ("small", "small.h", 9, 1)]


def test_the_first_event_is_shown_and_the_others_can_be_chosen(wick):
    text = "".join(sample(f"{function} (/bin/app)", header=f"app  4242   10.0: {period} {event}: ")
                   for function, period, event in [("f", 5, "cycles:u"), ("g", 7, "instructions:u"),
                                                   ("h", 9, "sched:sched_switch")] * 2)
    stacks, said = fold(wick, text)
    assert stacks == {"app;f": 10}
    assert "instructions:u" in said and "sched:sched_switch" in said
    for name in ("event:instructions:u", "instructions:u", "event:instructions", "instructions"):
        assert fold(wick, text, "--of", name)[0] == {"app;g": 14}
    assert fold(wick, text, "--of", "sched:sched_switch")[0] == {"app;h": 18}


@pytest.mark.parametrize("event", ["cpu-clock:u", "task-clock", "cycles:P"])
def test_cpu_stands_for_the_event_that_samples_it(wick, event):
    text = (sample("f (/bin/app)", header="app  4242   10.0: 5 page-faults: ")
            + sample("g (/bin/app)", header=f"app  4242   10.0: 7 {event}: "))
    assert fold(wick, text, "--of", "cpu")[0] == {"app;g": 7}


def test_perf_text_is_compared_with_a_recording_by_its_cpu_time(wick):
    fold(wick, sample("f (/bin/app)", header="app  4242   10.0: 5 page-faults: ")
         + sample("g (/bin/app)", header="app  4242   10.0: 7000 cpu-clock: "))
    wick.record("true")
    for arguments in (["--diff", "input"], ["--diff", "profile.wick", "input", "--of", "cpu"]):
        assert ";g " in wick.run("flame", "-o", "-", *arguments).stdout


def test_annotate_says_that_there_is_no_code(wick):
    fold(wick, sample("f (/bin/app)"))
    assert "no machine code" in wick.run("annotate", "input", "f", status=1).stderr


def test_threads_and_times_can_be_selected(wick):
    text = "".join(sample("f (/bin/app)", header=f"{name} {ids} {time}: 1 cycles: ")
                   for name, ids, time in [("a", "10/10", "50.0"), ("b", "10/11", "51.0"),
                                           ("c", "20/20", "52.0")])
    assert fold(wick, text, "--pid", 10)[0] == {"a;f": 1, "b;f": 1}
    assert fold(wick, text, "--thread", 11)[0] == {"b;f": 1}
    assert fold(wick, text, "--from", "0.5s", "--to", "1.5s")[0] == {"b;f": 1}
    fold(wick, sample("f (/bin/app)"))
    assert "--thread" in wick.run("top", "input", "--pid", 4242, status=1).stderr


@pytest.mark.parametrize("change", [
    lambda text: text.rstrip(),
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: "\n\n" + text.replace("\n", "\n\n"),
    lambda text: text.replace("\n\n", "\n"),
    lambda text: text.replace("\n", " \t\n"),
    lambda text: text.expandtabs(),
    lambda text: re.sub(" +", "\t", text),
    lambda text: re.sub("(?m)^[ \t]+", "", text),
    lambda text: "# ========\n# captured on : today\n#\n" + text,
])
def test_untidy_files_read_as_clean_ones(wick, change):
    text = f"dd  4242   10.000001:          5 cycles: \n{FRAMES}\n" * 2
    assert fold(wick, change(text)) == ({"dd;main;leaf": 10}, "")


def test_lines_that_end_in_cr_alone_are_refused(wick):
    (wick.folder / "input").write_bytes(b"dd 42 1.000001: cycles: 401000 f (/bin/dd)\r" * 2)
    assert "CR alone" in wick.run("top", "input", status=1).stderr


def test_unreadable_lines_are_numbered_and_spoil_no_other_sample(wick):
    good = f"app  4242   10.000001:          5 cycles: \n{FRAMES}\n"
    text = (good + "Warning: processed 12 events\n" + good.replace("\t", "\tbad code\n\t", 1) +
            "ap%%%% torn\n" + FRAMES + "\n" + good)
    stacks, said = fold(wick, text)
    assert stacks == {"app;main;leaf": 15}
    assert "5 lines" in said and re.findall(r"line (\d+)", said) == ["5", "7", "11", "12", "13"]


def test_a_frame_that_is_cut_short_is_not_a_name(wick):
    stacks, said = fold(wick, sample("leaf (/bin/app)", "main+0x2f (/bin/app)")[:-7])
    assert stacks == {"app;leaf": 1} and "line 3" in said


def test_other_records_are_not_samples_and_losses_are_told(wick):
    text = ("app  4242   10.000001: PERF_RECORD_COMM exec: app:4242/4242\n" +
            sample("f (/bin/app)") +
            "app  4242   10.000002: PERF_RECORD_LOST lost 37\nPERF_RECORD_FINISHED_ROUND\n")
    stacks, said = fold(wick, text)
    assert stacks == {"app;f": 1}
    assert "lost 37 events" in said and "could not be read" not in said


def test_more_addresses_than_the_cache_holds_and_a_deep_stack(wick):
    header = "app  4242   10.000001:          1 cycles: \n"
    deep = header + "".join(f"\t{address:16x} f (/bin/app)\n" for address in range(140000)) + "\n"
    assert fold(wick, (header + FRAMES + "\n").join(["", deep, ""]))[0] == {
        "app;main;leaf": 2, "app" + ";f" * 140000: 1}


def test_what_the_installed_perf_prints(own_wick):
    """perf's own report, from the binary file, is the truth."""
    def perf(command, *arguments):
        file = ["-o" if command == "record" else "-i", own_wick.folder / "perf.data"]
        return subprocess.run(["perf", command, *file, *arguments], capture_output=True, text=True,
                              timeout=60)

    if not shutil.which("perf"):
        lack_tool("perf script", "perf is not installed")
    program = own_wick.folder / "worker 1"
    shutil.copy("/bin/sh", program)
    if perf("record", "-N", "-g", "-e", "cpu-clock", "-c", "250000", "--", program, "-c",
            "i=0; while [ $i -lt 60000 ]; do i=$((i+1)); done").returncode:
        pytest.skip("this machine refuses perf_event_open")
    truth = Counter()
    report = perf("report", "--no-children", "-g", "none", "-q", "-F", "sample,comm", "-t", "|")
    for count, name in re.findall(r"(?m)^ *(\d+) *\|(.*?) *$", report.stdout):
        truth[name] += int(count)
    assert truth["worker 1"] > 0
    for flags, period in [("--header", 250000), ("-G", 250000), ("--ns -F +pid,+misc", 250000),
                          ("--show-mmap-events --show-task-events", 250000),
                          ("-F comm,tid,period,event,ip,sym,dso", 250000), ("-F comm,ip,sym", 1),
                          ("-G -F comm,tid,ip,sym", 1), ("-F comm,tid,time,event", 1)]:
        stacks, said = fold(own_wick, perf("script", *flags.split()).stdout)
        roots = Counter()
        for stack, weight in stacks.items():
            roots[stack.split(";")[0]] += weight / period
        assert (roots, said) == (truth, ""), flags
