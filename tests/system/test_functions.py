"""--scope and --unit on programs that know nothing of wick."""
import shutil
import subprocess
from collections import Counter

import pytest

ALL = ["--scope", "f_*"]
SOURCE = """
template <int N> int sum(const int *values, int count) {
    int total = 0;
    for (int index = 0; index < count; index++)
        total += values[index] * N ^ values[index + N];
    if constexpr (N > 0)
        total += sum<N - 1>(values + 1, total % 1000);
    return total;
}
template int sum<30>(const int *, int);
"""


def paths(wick, *arguments):
    totals = Counter()
    for stack, weight in wick.stacks(*arguments):
        totals[" ".join(stack[1:])] += weight
    return dict(totals)


def calls(wick):
    return paths(wick, "--of", "wall", "--weight", "count")


def allocated(wick):
    return paths(wick, "--of", "alloc", "--frames", "scopes", "--category", "heap")


def record(wick, *command, flags=ALL):
    wick.record(*command, flags=flags)
    assert wick.lost_records() == 0
    assert "scopes:" not in wick.gaps()


def test_recursion_and_tail_calls_nest(wick, build, level):
    record(wick, build("functions.c", level), "nest")
    assert calls(wick) == {
        "f_recurse": 1, "f_recurse f_leaf": 1,
        "f_recurse f_recurse": 1, "f_recurse f_recurse f_leaf": 1,
        "f_recurse f_recurse f_recurse": 1, "f_recurse f_recurse f_recurse f_leaf": 1,
        "f_tail_outer": 5, "f_tail_outer f_tail_inner": 5, "f_tail_outer f_tail_inner f_leaf": 5,
        "f_leaf": 1}


JUMPS = {"f_lander": 3, "f_lander f_jumper": 3, "f_lander f_jumper f_jumper": 3,
         "f_lander f_leaf": 3}


@pytest.mark.parametrize("flag", ["-O0", "-O2", "-D_FORTIFY_SOURCE=2", "-fcf-protection"])
def test_longjmp_ends_the_calls_that_it_skips(wick, build, flag):
    record(wick, build("functions.c", flag), "jump")
    assert calls(wick) == JUMPS
    assert allocated(wick)["f_lander"] == 3 * 777


def test_the_parts_of_a_split_function_make_one_call(wick, build):
    record(wick, build("functions.c"), "split")
    assert calls(wick) == {"f_split": 2, "f_split f_leaf": 2}


def test_calls_that_nest_too_deeply_are_counted_as_lost(wick, build):
    errors = wick.record(build("functions.c"), "dive", flags=[*ALL, "--only", "scopes"]).stderr
    assert "nest too deeply" in errors
    assert wick.lost_records() == 70001 - 65536


def test_threads(wick, build, level):
    record(wick, build("functions.c", level), "threads")
    assert calls(wick) == {"f_thread": 4, "f_thread f_leaf": 40000}


def test_children_by_fork_and_exec(wick, build, level):
    record(wick, build("functions.c", level), "forks")
    assert calls(wick) == {"f_fork": 1, "f_fork f_leaf": 1, "f_leaf": 1, "f_exit": 1, **JUMPS}


def test_a_call_on_a_suspended_stack_ends_and_still_returns(wick, build, level):
    record(wick, build("functions.c", level), "coroutine")
    assert calls(wick) == {"f_resume": 2, "f_resume f_coroutine": 1, "f_leaf": 1}


def test_arguments_results_and_scratch_registers_pass_through(wick, build, level):
    record(wick, build("functions.c", level), "registers")
    assert calls(wick).keys() >= {"f_mixed", "f_x87", "f_pair", "f_wide", "f_errno", "f_frugal"}


THROWS = {"run": 4, "run clean": 4, "run clean forward": 4, "run clean forward fail": 4,
          "run clean ~Cleaner": 4, "fail": 1, "fail fail": 1}


def bare(totals):
    def shorten(path):
        return " ".join(part.split("(")[0].split("::")[-1] for part in path.split("passes::", 1)[-1]
                        .split(" passes::"))
    return {shorten(path): total for path, total in totals.items()}


@pytest.mark.parametrize("flag", ["-O0", "-O2", "-static-libgcc"])
def test_exceptions_end_each_call_as_they_pass(wick, build, flag):
    record(wick, build("function_throws.cpp", flag), flags=["--scope", "passes::[cfr]*",
                                                            "--scope", "*::~Cleaner"])
    assert bare(calls(wick)) == THROWS
    assert bare(allocated(wick))["run clean ~Cleaner"] == 4 * 701
    assert bare(allocated(wick))["run"] == 3 * 702


def test_exceptions_under_llvms_unwinder(wick, build):
    library = subprocess.check_output(["gcc", "-print-file-name=libunwind.so.1"], text=True).strip()
    if "/" not in library:
        pytest.skip("LLVM's libunwind is not installed")
    record(wick, build("function_throws.cpp", "-Wl,--no-as-needed", library),
           flags=["--scope", "passes::run", "--scope", "passes::clean"])
    assert bare(calls(wick)) == {"run": 4, "run clean": 4}
    assert bare(allocated(wick))["run"] == 3 * 702


@pytest.mark.parametrize("pattern, expected", [
    ("passes::fail", {"passes::fail(int)": 4, "passes::fail(char const*)": 1,
                      "passes::fail(char const*) passes::fail(int)": 1}),
    ("passes::fail(int)", {"passes::fail(int)": 5}),
    ("*::run:name=class(arg0)", {"Inliner": 4}),
    ("passes::clean:name=arg0 + 0x10 - 6", {"10": 1, "11": 1, "12": 1, "13": 1}),
    ('passes::run:name="a pass"', {"a pass": 4}),
])
def test_patterns_and_names(wick, build, pattern, expected):
    record(wick, build("function_throws.cpp"), flags=["--scope", pattern])
    assert calls(wick) == expected


def test_a_name_from_an_argument_on_the_stack(wick, build):
    record(wick, build("functions.c"), "registers", flags=["--scope", "f_mixed:name=arg7"])
    assert calls(wick) == {"8": 1}


@pytest.mark.parametrize("refused", ["", "process_vm_readv"])
def test_a_bad_pointer_gives_the_functions_own_name(wick, build, refused):
    wick.wrapper = [build("refuse.c", "-lseccomp"), refused] if refused else []
    record(wick, build("functions.c"), "names", flags=["--scope", "f_pa*:name=str(*(arg0+16))"])
    assert calls(wick) == {"inline": 4, "edge": 2, "f_pass": 10}


def test_what_is_no_object_has_no_class(wick, build):
    record(wick, build("functions.c"), "names", flags=["--scope", "f_pass:name=class(arg0+16)"])
    assert calls(wick) == {"f_pass": 16}


def test_units(wick, build):
    record(wick, build("functions.c"), "names",
           flags=["--only", "heap", "--unit", "f_pass:name=str(*(arg0+16))"])
    units = Counter(unit["name"] for unit in wick.json("units") if unit["kind"] == "compilation")
    assert units == {"inline": 4, "edge": 2, "f_pass": 10}


@pytest.mark.parametrize("pattern", [
    "", ":name=arg0", "f:label=arg0", "f:name=", "f:name=arg16", "f:name=str(arg0", "f:name=arg0+",
    "f:name=arg0+arg1", "f:name=(arg0))", 'f:name="open', "f:name=********arg0",
    "f:name=" + "(" * 100 + "arg0", "f:name=arg0+99999999999999999999"])
def test_bad_syntax_is_wrong_usage(wick, folder, pattern):
    assert "--scope" in wick.record("touch", "ran", flags=["--scope", pattern], status=2).stderr
    assert not (folder / "ran").exists()


def test_libraries_that_come_and_go(wick, build):
    alpha = build("plugin.c", "-shared", "-fPIC")
    beta = build("plugin.c", "-shared", "-fPIC", "-DNAME=beta", "-DROOM=300")
    record(wick, build("functions.c"), "load", alpha, beta, alpha,
           flags=["--scope", "entry", "--scope", "alpha", "--scope", "beta"])
    assert calls(wick) == {"entry": 3, "entry alpha": 2, "entry beta": 1}
    assert allocated(wick)["entry beta"] == 300


def test_symbols_in_a_separate_debug_file(wick, build, folder):
    program = shutil.copy(build("functions.c"), folder)
    subprocess.run(["objcopy", "--only-keep-debug", program, "names"], cwd=folder, check=True)
    subprocess.run(["objcopy", "-S", "--add-gnu-debuglink=names", program], cwd=folder, check=True)
    record(wick, program, "jump")
    assert calls(wick) == JUMPS


def test_refusals_and_patterns_without_a_match(wick, build):
    patterns = ["spin", "_start", "dlopen", "strlen", "longjmp", "absent*", "f_leaf"]
    errors = wick.record(build("functions.c"), "refused",
                         flags=[f"--scope={pattern}" for pattern in patterns]).stderr
    for note in ["cannot patch spin: it jumps back to its entry",
                 "cannot patch _start: it is not entered by a call",
                 "cannot patch dlopen: it depends on its return address",
                 "cannot patch strlen: it only chooses", "longjmp: wick watches it",
                 "--scope 'absent*' matched no function"]:
        assert note in errors and note in " ".join(wick.gaps().split())
    assert errors.count("matched no function") == 1
    assert calls(wick) == {"f_leaf": 1}


def test_every_function_at_once(wick, build):
    wick.record(build("function_throws.cpp"), flags=["--scope", "*"])
    assert sum(count for path, count in calls(wick).items()
               if path.endswith("passes::clean(int)") and " main " in path) == 4


def own_frames(stack):
    assert "main" in stack, stack
    return " ".join(stack[stack.index("main"):])


def test_stacks_are_whole_and_free_of_stubs(any_wick, build, level):
    record(any_wick, build("functions.c", level), "work")
    heap = Counter()
    for stack, weight in any_wick.stacks("--of", "alloc"):
        if stack[-1] in ("f_work", "work", "f_outer"):
            heap[own_frames(stack)] += weight
    assert heap == {"main work f_outer f_work": 2 * 1001 * 1000, "main work f_outer": 2 * 1002}
    burnt = [(own_frames(stack), weight) for stack, weight in any_wick.stacks()
             if "f_work" in stack]
    assert all(stack.startswith("main work f_outer f_work") for stack, _ in burnt)
    assert sum(weight for _, weight in burnt) == any_wick.about(0.4, error=0.3)


def test_samples_in_the_hooks_are_wicks_own(any_wick, build):
    record(any_wick, build("functions.c"), "busy", flags=[*ALL, "--frequency", "5000"])
    assert calls(any_wick) == {"f_leaf": 2000000}
    # _init and _fini have no unwind rules, and get a sample now and then.
    assert any_wick.json("info")["truncated_stacks"] <= 3
    after = {stack[stack.index("busy") + 1] for stack, _ in any_wick.stacks()
             if "busy" in stack[:-1]}
    assert "[wick]" in after and "[unknown]" not in after


@pytest.mark.slow
@pytest.mark.parametrize("preset, compiler, timed, holding", [
    ("gcc", "g++", {"einline", "fre", "expand", "ira", "reload", "final", "parse"}, "parse"),
    ("llvm", "clang++", {"InstCombinePass", "GVNPass", "InlinerPass", "DominatorTreeAnalysis",
                         "X86DAGToDAGISel", "RAGreedy", "MachineCSE", "Parse"}, "Backend"),
])
def test_presets_name_the_passes_of_real_compilers(wick, folder, preset, compiler, timed, holding):
    (folder / "sum.cpp").write_text(SOURCE)
    command = [compiler, "-std=c++17", "-O2", "-c", "sum.cpp", "-o"]
    subprocess.run([*command, "plain.o"], cwd=folder, check=True)
    record(wick, *command, "recorded.o", flags=["--scope", preset])
    assert (folder / "plain.o").read_bytes() == (folder / "recorded.o").read_bytes()
    wall = wick.stacks("--of", "wall")
    assert {stack[-1] for stack, _ in wall} >= timed
    assert not any(name in stack[:-1] for stack, _ in wall for name in ("MachineCSE", "ira"))
    peak = {frame for stack, _ in wick.stacks("--of", "peak", "--frames", "scopes")
            for frame in stack[1:]}
    assert holding in peak and len(peak) > 5
