"""--compat flamegraph, against the results of FlameGraph's scripts and each of their rules."""
import re

import pytest
from stack_text import fold, sample


def public_cases(corpus):
    """Input, result and the value of --compat."""
    tests, perf, dtrace = (corpus / "flamegraph/test", corpus / "inferno/collapse-perf",
                           corpus / "inferno/collapse-dtrace")
    elsewhere = {"example-perf-stacks": corpus / "flamegraph/example-perf-stacks.txt.gz",
                 "dtrace-example": corpus / "flamegraph/example-dtrace-stacks.txt"}
    for result in sorted(tests.glob("results/*")):
        name, option = result.stem.split("-collapsed-")
        yield tests / f"{name}.txt", result, f"flamegraph,{option}"
    for folder in (perf, dtrace):
        for result in sorted(folder.glob("results/*")):
            name = result.stem.removesuffix("-collapsed")
            yield elsewhere.get(name, folder / f"{name}.txt"), result, "flamegraph"


def test_public_results_byte_for_byte(own_wick, corpus):
    cases = list(public_cases(corpus))
    assert len(cases) > 50
    for source, result, compat in cases:
        expected = result.read_bytes()
        if source.stem in ("go-stacks", "java-inline"):  # as the corpus says
            source, text = own_wick.folder / source.name, source.read_bytes()
            source.write_bytes(text + b"\n")
        run = own_wick.run("flame", source, "--compat", compat, "-o", "-", text=False,
                           status=0 if expected else 1)
        assert run.stdout == expected, result


def test_every_public_perf_sample_counts_by_default(own_wick, corpus):
    for source in sorted({*corpus.glob("flamegraph/test/*.txt"),
                          *corpus.glob("inferno/collapse-perf/*.txt")}):
        events = re.findall(r"(?m)^(?![#\t]).*? ((?:cycles|cpu-clock|instr|page-f)\S*):",
                            source.read_text())
        if events:
            run = own_wick.run("flame", source, "--weight", "count", "-o", "-")
            assert ("could not be read" in run.stderr) == ("weird" in source.name), source
            assert (sum(int(line.split()[-1]) for line in run.stdout.splitlines()) ==
                    events.count(events[0])), source


def test_a_last_sample_without_a_blank_line_is_lost_with_a_warning(wick):
    stacks, said = fold(wick, (sample("f (/a)") * 3)[:-1], "--compat", "flamegraph")
    assert stacks == {"app;f": 2} and "last sample" in said


@pytest.mark.parametrize("options, frame, expected", [
    ("", "(anonymous namespace)::f+0x1 (/a)", "app"),
    ("", "n::(anonymous namespace)::f(int)+0x1 (/a)", "app;n::(anonymous namespace)::f"),
    ("", "P::operator-> (/a)", "app;P::operator"),
    ("", "P::operator->() const (/a)", "app;P::operator;_[i]"),
    ("", "std::function<int (int)>::operator() (/a)", "app;std::function<int "),
    ("", "net/http.(*Client).Do (/a)", "app;net/http.(*Client).Do"),
    ("", "g<&'a [u8; 2], \"x\"> (/a)", "app;g<&a [u8: 2], x>"),
    ("", "La/B;::c (/a)", "app;La/B:::c"),
    (",all", "a->b->c_[i] (/tmp/perf-12.map)", "app;a_[j];b_[i];c_[i]"),
    (",kernel", "time ([vdso])", "app;time_[k]"),
    (",jit", "time ([vdso])", "app;time"),
    (",addrs,kernel", "[unknown] ([unknown])", "app;[unknown <1000>]"),
    (",addrs", "[unknown] (/lib/libz.so)", "app;[libz.so <1000>]"),
])
def test_rules_for_frames(wick, options, frame, expected):
    assert fold(wick, sample(frame), "--compat", "flamegraph" + options)[0] == {expected: 1}


@pytest.mark.parametrize("options, start, expected", [
    ("", "V8 Worker 4242", "V8_Worker;La/B"),
    ("", "worker 1 4242", "worker;La/B"),
    ("", "w  4242", "w_;La/B"),
    ("", "a;b 4242", "a;b;La/B"),
    (",pid", "java 4242", "java-?;a/B"),
    (",pid", "app 41/42", "app-41;La/B"),
    (",tid", "app 4242", "app-?/4242;La/B"),
])
def test_rules_for_roots(wick, options, start, expected):
    text = sample("La/B (/a)", header=f"{start} 1.000001: 5 cycles: ")
    assert fold(wick, text, "--compat", "flamegraph" + options)[0] == {expected: 5}


def test_tracepoints_weigh_one_and_are_summed_with_a_warning(wick):
    text = "".join(sample("f (/a)", header=f"app 42 1.000001: 5 {event}: fd: 0x3")
                   for event in ("syscalls:sys_enter_read", "syscalls:sys_enter_write"))
    stacks, said = fold(wick, text, "--compat", "flamegraph")
    assert stacks == {"app;f": 2} and "different events are summed" in said


def test_other_commands_take_it_too(wick):
    fold(wick, sample("f(int) (/a)"))
    assert wick.json("top", "input", "--compat", "flamegraph")[0]["function"] == "f"
    for command in (["info", "input"], ["report", "input"], ["sql", "input", "select 1"],
                    ["export", "input", "--format", "pprof", "-o", "out"]):
        wick.run(*command, "--compat", "flamegraph,all")


@pytest.mark.parametrize("value", ["perl", "pid", "flamegraph,inline", "flamegraph,,pid"])
def test_an_unknown_value_is_wrong_usage(wick, value):
    said = wick.run("flame", "input", "--compat", value, status=2).stderr
    assert value in said and "addrs" in said
