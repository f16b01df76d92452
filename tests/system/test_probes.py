"""--probe and `wick probes`, on a program that fires a known number of times."""
import os
import re
import shutil
import signal
import subprocess
from collections import Counter
from contextlib import contextmanager

import pytest
from harness import line_of

HIT = "usdt:test:hit"
SITES = {("first_site", "-1"): 1, ("second_site", "2"): 2}  # hits in each round


@pytest.fixture
def probed(build):
    return build("probed.c")


@pytest.fixture
def plugin(build):
    return build("probed_library.c", "-shared", "-fPIC", name="libplugin.so")


def flags_for(*specs):
    return [word for spec in specs for word in ("--probe", spec)]


def probe(wick, spec, *command, flags=(), **options):
    return wick.record(*command, flags=[*flags_for(spec), *flags], **options)


def labels(wick, name):
    counts = Counter()
    for row in wick.json("top", "--of", f"probe:{name}"):
        counts[row["label"]] += row["count"]
    return counts


def by_site(wick):
    counts = Counter()
    for stack, weight in wick.stacks("--of", "probe:hit"):
        counts[stack[-3], stack[-1]] += weight
    return counts


def rounds(count):
    return {site: hits * count for site, hits in SITES.items()}


def defined_by(pid):
    script = ("{ test -d $0/events || mount -t tracefs none $0; } && cat $0/uprobe_events")
    text = subprocess.check_output(["unshare", "-m", "sh", "-c", script, "/sys/kernel/tracing"])
    return text.count(b":wick_%d_" % pid)


@contextmanager
def ending(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def step(process):
    """Lets `probed meet` go on to its next stop, and gives its semaphore there."""
    process.stdin.write("\n")
    process.stdin.flush()
    return process.stdout.readline().strip()


def test_listing_agrees_with_readelf(wick, probed):
    text = subprocess.check_output(["readelf", "-n", probed], text=True)
    truth = re.findall(
        r"Provider: (\S+)\s+Name: (\S+)\s+Location: (\w+),.*\s+Arguments: (.*)", text)
    listed = [(row["provider"], row["name"], site["address"], " ".join(site["operands"]))
              for row in wick.json("probes", probed) for site in row["sites"]]
    assert sorted(listed) == sorted((*names, int(at, 16), words) for *names, at, words in truth)
    assert re.search(r"usdt:test:hit +2 +yes +i32 ", wick.run("probes", probed).stdout)


def test_listing_follows_scripts_and_libraries(wick, build, plugin):
    program = build("probed.c", "-Wl,--no-as-needed", f"-L{plugin.parent}", "-lplugin", "-lstdc++",
                    f"-Wl,-rpath,$ORIGIN/../{plugin.parent.name}")
    script = wick.folder / "script"
    script.write_text(f"#!{program} hits\n")
    files = {row["provider"]: row["file"] for row in wick.json("probes", script)}
    assert (files["test"], files["plugin"]) == (str(program), str(plugin))
    assert "libstdc++" in files["libstdcxx"]
    (wick.folder / "deep").mkdir()
    moved = shutil.copy(program, wick.folder / "deep")
    assert "cannot find the library libplugin.so" in wick.run("probes", moved).stderr


def test_listing_bad_files(wick, probed):
    assert "No such file" in wick.run("probes", "absent", status=1).stderr
    assert "not an x86-64 ELF" in wick.run("probes", "/etc/passwd", status=1).stderr
    content = probed.read_bytes()
    address = content.index(b"test\0text\0") - 24
    damaged = wick.folder / "damaged"
    damaged.write_bytes(content[:address] + b"\xff" * 8 + content[address + 8:])
    result = wick.run("probes", damaged)
    assert "damaged USDT notes" in result.stderr
    assert "test:hit" in result.stdout and "test:text" not in result.stdout


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-static"]], ids="".join)
def test_every_site_exactly(wick_probing, build, flags):
    probe(wick_probing, HIT, build("probed.c", *flags), "hits", 300)
    assert by_site(wick_probing) == rounds(300)
    assert wick_probing.under("main", "--of", "probe:hit") == 900
    lines = {row["line"] for row in wick_probing.json("top", "--of", "probe:hit")}
    assert lines == {line_of("probed.c", "hit")}


def test_stack_sizes(wick_probing, probed):
    flags = flags_for(HIT, f"{HIT}:as=whole:stack=60K", f"{HIT}:as=none:stack=0")
    wick_probing.record(probed, "deep", 10, flags=flags)
    assert wick_probing.under("[truncated]", "--of", "probe:hit") == 30
    assert "probe:hit: 30 hits with a stack that starts at [truncated]" in wick_probing.notes()
    assert wick_probing.under("main", "--of", "probe:whole") == 30
    assert labels(wick_probing, "none") == {"-1": 10, "2": 20}


def test_a_burst_is_counted_exactly(wick_probing, probed):
    probe(wick_probing, HIT, probed, "hits", 30000)
    assert labels(wick_probing, "hit") == {"-1": 30000, "2": 60000}


@pytest.mark.parametrize("mode, turns", [("family", 30), ("crowd", 240)])
def test_forks_and_threads(wick_probing, probed, mode, turns):
    probe(wick_probing, HIT, probed, mode, 2)
    if "before Linux 6.12" in wick_probing.notes():
        pytest.skip("this kernel can take probes out of a forked process, as wick says")
    assert by_site(wick_probing) == rounds(2 * turns)


def test_losses_are_counted(wick_probing, probed):
    """The recorder is stopped, so that the rings are sure to overflow."""
    arguments = ["--only", "scopes", "--buffer-size", "16K", "--probe", HIT, probed, "meet", 1000]
    with ending(wick_probing.start("record", *arguments, stdin=subprocess.PIPE)) as recorder:
        recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, recorder.pid, os.WSTOPPED)
        step(recorder)
        recorder.send_signal(signal.SIGCONT)
        recorder.communicate("")
    info, kept = wick_probing.json("info"), sum(labels(wick_probing, "hit").values())
    assert 0 < kept < 3000 == kept + info["lost_events"]
    assert info["truncated_stacks"] == wick_probing.under("[truncated]", "--of", "probe:hit") > 0


def test_operand_forms(wick_probing, probed):
    probe(wick_probing, "usdt:test:forms", probed, "forms")
    assert labels(wick_probing, "forms") == {
        "-2, 128, -32514, 4294934782, -7, -5, 12, 11, 13, -5, 1.5, ?": 1}
    assert "arg11 of test:forms shows as ?" in wick_probing.notes()


def test_strings_and_loads(wick_probing, probed):
    flags = flags_for("usdt:test:text:args=*arg0,str(*(arg0+8)),hex(arg2),arg2+1",
                      "usdt:test:text:as=cut:args=str(arg1,arg2)", "func:text:args=:as=bare",
                      "func:text:as=twice:args=str(arg1),str(arg1)")
    wick_probing.record(probed, "texts", flags=flags)
    assert labels(wick_probing, "text") == {
        "7, seven, 0x3, 4": 1, "-8, , 0xbb6, 2999": 1, "?, ?, 0x0, 1": 1}
    assert labels(wick_probing, "cut") == {"one": 1, "x" * 2998: 1, "?": 1}
    twice = sorted(labels(wick_probing, "twice"))
    assert twice[:2] == ["?, ?", "one two, one two"] and re.fullmatch("x{2999}, x+…", twice[2])
    assert sum(labels(wick_probing, "bare").values()) == 3


def test_spans_nest(wick_probing, probed):
    output = probe(wick_probing, "usdt:test:begin..end:args=str(arg0)", probed, "spans").stdout
    bounds = {name: (int(least), int(most))
              for name, least, most in map(str.split, output.splitlines())}
    taken = {stack[-1]: weight for stack, weight in wick_probing.stacks("--of", "probe:begin")}
    assert taken.keys() == bounds.keys() == {"inner", "outer"}
    assert all(least <= taken[name] <= most for name, (least, most) in bounds.items())
    assert "1 hit left out, with no end" in wick_probing.notes()
    assert "1 hit of its end left out" in wick_probing.notes()


def test_functions_until_they_return(wick_probing, build, level):
    flags = flags_for("func:timed..return:args=arg0,arg1,str(arg2)", "func:nothing..return",
                      "func:time?:as=entries")
    wick_probing.record(build("probed.c", level), "calls", flags=flags)
    taken = {stack[-1]: weight for stack, weight in wick_probing.stacks("--of", "probe:timed")}
    assert taken.keys() == {f"{kind}, 200, name" for kind in range(3)}
    assert min(taken.values()) >= 2e6
    assert "probe:timed: 1 hit left out" in wick_probing.notes()
    assert sum(row["count"] for row in wick_probing.json("hist", "--of", "probe:nothing")) == 1
    entries = [label.rsplit(", ", 1)[0] for label in labels(wick_probing, "entries")]
    assert sorted(entries) == ["-1, 200", "0, 200", "1, 200", "2, 200"]


def test_exceptions_pass_a_timed_function(wick_probing, build):
    flags = flags_for("func:shapes::area..return", "usdt:libstdcxx:throw")
    wick_probing.record(build("probed_throws.cpp"), flags=flags)
    assert labels(wick_probing, "shapes::area") == {"0": 1, "2": 1, "4": 1}
    assert wick_probing.under("main", "--of", "probe:throw") == 2


def test_tracepoints(wick_probing, probed):
    write = "tracepoint:syscalls:sys_enter_write"
    flags = flags_for(write, f"{write}..sys_exit_write:as=calls:args=int(fd),count")
    wick_probing.record(probed, "system_calls", 200, flags=flags)
    assert labels(wick_probing, "calls") == {"-3, 6": 200}
    (label,) = labels(wick_probing, "sys_enter_write")
    assert re.fullmatch(r"fd=\d+, buf=0x\w+, count=6", label)
    assert wick_probing.under("system_calls", "--of", "probe:sys_enter_write") == 200
    started = "tracepoint:sched:sched_process_exec:args=str(filename)"
    probe(wick_probing, started, "env", probed, "-")
    assert labels(wick_probing, "sched_process_exec")[str(probed)] == 1


def test_a_wakeup_within_the_program_counts_once(wick_probing, probed):
    probe(wick_probing, "tracepoint:sched:sched_wakeup_new", probed, "family", 0)
    assert sum(labels(wick_probing, "sched_wakeup_new").values()) == 3 + 4 * 2


def test_through_a_wrapper(wick_probing, probed):
    odd = shutil.copy(probed, wick_probing.folder / "a b:(c)#")
    probe(wick_probing, HIT, "sh", "-c", '"$0" hits 10 & "$0" hits 20; wait; exec "$0" hits 5', odd)
    assert by_site(wick_probing) == rounds(35)
    assert "may be missing" not in wick_probing.notes().replace("may be missing: before", "")


def test_through_dlopen(wick_probing, build, plugin):
    probe(wick_probing, "usdt:plugin:loaded", build("probed.c", "-DLOADS"), "load", plugin)
    assert wick_probing.under("library_start", "--of", "probe:loaded") == 5


def test_a_named_file_needs_no_agent(wick_probing, build, probed):
    static = build("probed.c", "-static")
    command = ["sh", "-c", f"{static} hits 10; {probed} hits 100"]
    probe(wick_probing, f"{HIT}:file={static}", *command)
    assert by_site(wick_probing) == rounds(10)
    probe(wick_probing, HIT, *command)
    assert f"{static} ran before its probes were set" in wick_probing.notes()


def test_attaching(wick_probing, probed):
    copy = shutil.copy(probed, wick_probing.folder)
    with ending(subprocess.Popen([copy, "meet", "50"], stdin=subprocess.PIPE,
                                 stdout=subprocess.PIPE, text=True)) as target:
        assert target.stdout.readline() == "0\n"
        os.unlink(copy)
        with ending(wick_probing.start("record", "--probe", HIT, "-p", target.pid)) as recorder:
            assert "recording process" in recorder.stderr.readline()
            assert step(target) != "0"
            recorder.send_signal(signal.SIGINT)
            recorder.communicate()
        assert step(target) == "0"
        assert defined_by(recorder.pid) == 0
    assert by_site(wick_probing) == rounds(50)


def test_recorders_sweep_the_dead_and_spare_the_living(wick_probing, probed):
    def start(*flags):
        return ending(wick_probing.start("record", *flags, "--probe", HIT, probed, "meet", 40,
                                         stdin=subprocess.PIPE))

    with start() as living, start("-o", "killed") as killed:
        assert living.stdout.readline() and killed.stdout.readline()
        assert defined_by(killed.pid) == 2
        killed.kill()
        killed.wait()
        assert step(killed) == "0"
        probe(wick_probing, HIT, probed, "hits", 1, flags=["-o", "next"])
        assert (defined_by(killed.pid), defined_by(living.pid)) == (0, 2)
        living.communicate("")
    assert defined_by(living.pid) == 0
    assert by_site(wick_probing) == rounds(40)


@pytest.mark.parametrize("spec, message", [
    ("usdt:test:hti", "did you mean hit?"),
    ("usdt:tset:hit", "did you mean test:hit?"),
    ("usdt:test:begin..ends", "did you mean end?"),
    ("usdt:no:such", "the probes there: test:"),
    ("usdt:test:hit:args=arg1", "test:hit has no arg1"),
    ("usdt:test:hit:file=absent", "cannot read absent"),
    ("func:frist_site", "did you mean first_site"),
    ("func:refused", "cannot probe the instruction at refused"),
    ("func:[fr][oei][rf][mus]*", "cannot probe the instruction at refused"),
    ("func:strlen", "chooses, at load time"),
    ("tracepoint:sched:sched_swich", "did you mean sched_switch"),
    ("tracepoint:shed:sched_switch", "did you mean sched:sched_switch"),
    ("tracepoint:syscalls:sys_enter_write:args=size", "it has fd, buf, count"),
    ("tracepoint:syscalls:sys_enter_write:args=str(buf)", "no text that wick records"),
])
def test_errors_come_before_the_program(wick_probing, probed, spec, message):
    with wick_probing.start("record", "--probe", spec, probed, "meet") as recorder:
        output, errors = recorder.communicate()
    assert (recorder.returncode, output) == (1, "") and message in errors
    assert defined_by(recorder.pid) == 0


@pytest.mark.parametrize("spec, message", [
    ("usdt:test:hti", "did you mean hit?"), ("func:refused", "cannot probe the instruction")])
def test_errors_behind_a_wrapper(wick_probing, probed, spec, message):
    assert message in probe(wick_probing, spec, "env", probed, "hits", status=1).stderr
    assert message in wick_probing.notes()


@pytest.mark.parametrize("spec", [
    "hit", "usdt:hit", "usdt::hit", "func:", "func:a..", "func:a..a", "kprobe:a:b",
    "tracepoint:../a:b", "func:a:args=arg16", "func:a:args=str(", "func:a:args=arg0,",
    "func:a:args=class(arg0)", "func:a:as=", "func:a:stack=1M",
    "func:a:args=" + ",".join(["arg0"] * 13)])
def test_wrong_usage(wick, spec):
    assert "--probe" in probe(wick, spec, "true", status=2).stderr


def test_without_root(wick, probed):
    assert re.search("^probes +limited +none", wick.run("doctor").stdout, re.MULTILINE)
    assert "run as root" in probe(wick, HIT, probed, "hits", status=1).stderr
