"""--diff on real recordings of two builds, and on folded stacks of known content."""
import json
import random
import subprocess

import pytest
from harness import ORDINARY_USER, PROGRAMS, ROOT, Wick, line_of
from stack_text import sample

SOURCE = (PROGRAMS / "evolving.c").read_text()
MOVED = (SOURCE.replace("FRAME static void parse", "\n" * 7 + "FRAME static void parse")
         .replace("// tokens\n", "// tokens\n\n\n"))
SLOWER = (MOVED.replace("burn(seconds);              // passes", "burn(seconds * 3);")
          .replace("malloc(200000)", "malloc(900000)").replace("    legacy();\n", "")
          .replace('"old"', '"fresh"'))


@pytest.fixture(scope="module")
def runs(shared):
    """Each version is built in a folder of its own, under a name of its own."""
    folder = shared / "diff"
    folder.mkdir()
    folder.chmod(0o777)
    wick = Wick(shared / "wick", folder, user=ORDINARY_USER)
    for name, text in (("first", SOURCE), ("moved", MOVED), ("slower", SLOWER)):
        (folder / name).mkdir()
        (folder / name / "evolving.c").write_text(text)
        program = folder / name / name
        subprocess.run(["gcc", "-O2", "-g", "-w", f"-I{ROOT}/include", f"-I{PROGRAMS}",
                        "evolving.c", "-o", program], cwd=folder / name, check=True)
        wick.record(program, "0.25", flags=["-o", f"{name}.wick"])
    return wick


def write(wick, **files):
    for name, text in files.items():
        (wick.folder / name).write_text(text)


def columns(wick, *arguments):
    lines = wick.run("flame", "-o", "-", *arguments).stdout.splitlines()
    rows = [line.rsplit(" ", 2) for line in lines]
    assert len({row[0] for row in rows}) == len(rows)
    return {stack: (float(base), float(now)) for stack, base, now in rows}


def verdicts(wick, *arguments):
    return {row["function"]: row["verdict"] for row in wick.json("top", *arguments)}


def test_lines_that_only_moved_are_the_same_sites(runs):
    rows = runs.json("top", "--of", "alloc", "--diff", "first.wick", "moved.wick")
    assert {row["verdict"] for row in rows} == {"same"}
    lines = {row["value"]: (row["base_line"], row["line"]) for row in rows}
    for size, mark, shift in ((100000, "tokens", 7), (300000, "tree", 9), (200000, "graph", 9)):
        line = line_of("evolving.c", mark)
        assert lines[size] == (line, line + shift)
    table = runs.run("top", "--of", "alloc", "--diff", "first.wick", "moved.wick").stdout
    assert f"evolving.c:{line + 9} (was {line})" in table


@pytest.mark.parametrize("shape", [[], ["--lines"], ["--reverse"], ["--frames", "scopes"]])
def test_stacks_match_across_builds_folders_and_program_names(runs, shape):
    stacks = columns(runs, "--of", "alloc", *shape, "--diff", "first.wick", "moved.wick")
    assert all(base == now for base, now in stacks.values())
    assert sum(now for _, now in stacks.values()) == 650000


@pytest.mark.parametrize("kind", ["cpu", "alloc", "peak", "live"])
def test_the_same_work_passes(runs, kind):
    said = runs.run("top", "--of", kind, "--diff", "first.wick", "moved.wick", "--fail-above", "5%")
    assert "no regression above 5%" in said.stderr


@pytest.mark.parametrize("kind, culprit", [("cpu", "burn"), ("alloc", "optimise")])
def test_a_regression_fails_and_is_named(runs, kind, culprit):
    arguments = ("top", "--of", kind, "--fail-above", "5%", "--json", "--diff")
    said = runs.run(*arguments, "first.wick", "slower.wick", status=1)
    assert "regression: the total grew" in said.stderr and f"regression: {culprit}" in said.stderr
    assert {row["function"] for row in json.loads(said.stdout) if row["regression"]} == {culprit}


def test_json_keeps_its_fields_and_shows_what_is_gone(runs):
    plain = runs.json("top", "--of", "alloc", "slower.wick")
    rows = runs.json("top", "--of", "alloc", "--diff", "first.wick", "slower.wick")
    assert all(site in [{key: row[key] for key in site} for row in rows] for site in plain)
    assert [(row["function"], row["base_value"], row["value"], row["change"], row["verdict"])
            for row in rows[:2]] == [("optimise", 200000, 900000, 700000, "grew"),
                                     ("legacy", 50000, 0, -50000, "shrank")]


def test_units_are_paired_by_name(runs):
    rows = runs.json("units", "--diff", "first.wick", "slower.wick")
    changes = {row["name"]: (row["peak_change"], bool(row["id"]), bool(row["base"]))
               for row in rows if row["kind"] == "compilation"}
    assert changes == {"back": (700000, True, True), "old": (-50000, False, True),
                       "front": (0, True, True), "fresh": (0, True, False)}
    assert [bool(row["base"]) for row in rows if row["kind"] == "process"] == [True]
    runs.run("units", "--diff", "first.wick", "moved.wick", "--fail-above", "0%")
    said = runs.run("units", "--diff", "first.wick", "slower.wick", "--fail-above", "5%", status=1)
    assert "regression: back grew from 195 KiB to 879 KiB" in said.stderr


def test_ids_in_filters_are_those_of_the_current_file(runs):
    back = next(row for row in runs.json("units", "slower.wick") if row["name"] == "back")
    rows = runs.json("top", "--of", "alloc", "--unit", back["id"], "--pid", back["pid"],
                     "--diff", "first.wick", "slower.wick")
    assert [(row["base_value"], row["value"]) for row in rows] == [(200000, 900000)]


@pytest.mark.parametrize("kind, culprit", [("cpu", "burn"), ("alloc", "optimise")])
def test_folded_stacks_serve_as_the_base_of_a_recording(runs, kind, culprit):
    runs.run("flame", "--of", kind, "moved.wick", "-o", "kept.folded")
    arguments = ("top", "--of", kind, "--diff", "kept.folded", "--fail-above", "5%")
    assert "is taken to be in" in runs.run(*arguments, "first.wick").stderr
    assert f"regression: {culprit}" in runs.run(*arguments, "slower.wick", status=1).stderr


def test_a_side_that_is_not_whole_decides_nothing(runs):
    whole = (runs.folder / "first.wick").read_bytes()
    (runs.folder / "cut.wick").write_bytes(whole[:-8])
    runs.record(runs.folder / "first/first", "0", "fail", flags=["-o", "failed.wick"], status=1)
    for name, flaw in (("cut.wick", "cut.wick is cut short"), ("failed.wick", "with status")):
        arguments = ("top", "--of", "alloc", "--diff", "first.wick", name)
        assert flaw in runs.run(*arguments).stderr
        said = runs.run(*arguments, "--fail-above", "5%", status=1).stderr.splitlines()[-1]
        assert "cannot decide" in said and flaw in said


def test_other_units_are_compared_only_as_shares(runs):
    write(runs, samples="first;main;parse 80\nfirst;main;optimise 80\n")
    assert "--normalize" in runs.run("top", "--diff", "samples", "first.wick", status=1).stderr
    rows = runs.json("top", "--diff", "samples", "first.wick", "--normalize")
    assert sum(row["base_value"] for row in rows) == pytest.approx(sum(r["value"] for r in rows))


def test_stripped_programs_match_after_a_rebuild(wick, build):
    for name, flags in (("old", []), ("new", ["-falign-functions=1024"])):
        wick.record(build("evolving.c", "-s", *flags), flags=["-o", name])
    rebuilt = columns(wick, "--of", "alloc", "--diff", "old", "new")
    assert all(base == now for base, now in rebuilt.values())
    assert any(stack.endswith("evolving+0x...") for stack in rebuilt)
    same_build = columns(wick, "--of", "alloc", "--diff", "old", "old")
    assert not any("0x..." in stack for stack in same_build)


@pytest.mark.parametrize("old, new", [
    ("0x7f12ab34", "0x55d0c0de"), ("libz.so.1.2+0x4a0", "libz.so.1.3+0x5b0"),
    ("f.constprop.0.isra.0", "f.llvm.8812734"), ("f(int) [clone .part.0]", "f(int)"),
    ("f.cold", "f"), ("a::f::h0123456789abcdef", "a::f::hfedcba9876543210"),
    ("#12", "#15"), ("#run#3", "#run#4"), ("julia_sum_812", "julia_sum_1044"),
    ("A$$Lambda$14/0x0000000800c01a00.run", "A$$Lambda$15/0x00007f0000c02c00.run"),
    ("java-4242/4250", "java-977/981"), ("f (/build/a/x.py:12)", "f (/home/b/x.py:19)"),
    ("f x.js:3:14", "f x.js:5:2"), ("/tmp/ccA1b2C3.s", "/tmp/ccZzY9x8.s"),
])
def test_names_that_differ_by_accident_match(wick, old, new):
    write(wick, old=f"main;{old};leaf 500\n", new=f"main;{new};leaf 500\n")
    assert columns(wick, "--diff", "old", "new") == {f"main;{new};leaf": (500, 500)}


@pytest.mark.parametrize("old, new", [
    ("sha1", "sha256"), ("sha-256", "sha-512"), ("os.part", "os"), ("pass_1", "pass_2"),
    ("f()::{lambda()#1}", "f()::{lambda()#2}"), ("net/http.Get", "old/http.Get"), ("f", "f_[k]"),
])
def test_names_that_differ_in_earnest_do_not(wick, old, new):
    write(wick, old=f"main;{old} 500\n", new=f"main;{new} 500\n")
    assert columns(wick, "--diff", "old", "new") == {f"main;{old}": (500, 0),
                                                     f"main;{new}": (0, 500)}


def test_a_line_that_is_gone_keeps_apart_from_the_one_with_its_number(wick):
    write(wick, old="f (a.py:10) 900\nf (a.py:12) 70\nf (a.py:20) 400\n",
          new="f (a.py:12) 900\nf (a.py:22) 400\n")
    assert columns(wick, "--diff", "old", "new") == {
        "f (a.py:12)": (900, 900), "f (a.py:22)": (400, 400), "f (a.py:12) [gone]": (70, 0)}


@pytest.mark.parametrize("result, flags", [
    ("default", []), ("normalize", ["--normalize"]),
    ("strip_hex", ["--compat", "flamegraph,striphex"])])
def test_two_columns_are_those_of_difffolded(own_wick, corpus, result, flags):
    files = corpus / "inferno/diff-folded"
    expected = files / "results" / f"{result}.txt"
    for arguments in ([*flags, "--diff", files / "before.txt", files / "after.txt"], [expected]):
        written = own_wick.run("flame", "-o", "-", *arguments).stdout
        assert sorted(written.splitlines()) == sorted(expected.read_text().splitlines())


def test_compat_matches_names_as_difffolded_does(wick):
    write(wick, old="a;f.isra.0 1\na;0x1F+0xz 2\n", new="a;f 3\na;0x2+0xz 4\n")
    assert columns(wick, "--diff", "old", "new", "--compat", "flamegraph,striphex") == {
        "a;f.isra.0": (1, 0), "a;f": (0, 3), "a;0x...+0xz": (2, 4)}


def test_stacks_of_perf_match_those_that_reach_the_root(wick):
    frames = ["f (/bin/app)", "main (/bin/app)", "__libc_start_call_main (/lib/libc.so.6)"]
    start = "app;_start;__libc_start_main;__libc_start_call_main"
    write(wick, old=sample(*frames) * 3, new=f"{start};main;f 5\n{start} 2\n")
    assert columns(wick, "--diff", "old", "new") == {"app;main;f": (3, 5), "app": (0, 2)}
    assert columns(wick, "--diff", "old", "new", "--reverse")["f;main;app"] == (3, 5)


def test_a_side_without_samples_is_no_improvement(wick):
    write(wick, pair="a;b 500 0\n")
    assert "nothing to compare" in wick.run("top", "pair", "--fail-above", "5%", status=1).stderr


def test_fractions_are_kept(wick):
    write(wick, old="a;b 1.25\n", new="a;b 3\n")
    assert columns(wick, "--diff", "old", "new") == {"a;b": (1.25, 3)}
    assert wick.json("top", "--diff", "old", "new")[0]["change"] == 1.75


def test_the_limit_is_a_share_of_the_base_total(wick):
    write(wick, pair="m;steady 900000 850000\nm;grows 100000 150000\n")
    wick.run("top", "pair", "--fail-above", "5%")
    said = wick.run("top", "pair", "--fail-above", "4.99%", status=1).stderr
    assert "grows grew from 100,000 to 150,000 (+5.0% of 1,000,000)" in said
    assert "the total grew" not in said


def test_what_a_folded_sample_weighs(wick):
    write(wick, small="m;f 20 24\n",
          periods="".join(f"m;f{n} {n * 250000} {(n + 1) * 250000}\n" for n in range(20, 30)))
    assert verdicts(wick, "small") == {"f": "noise"}
    assert verdicts(wick, "small", "--sample-weight", "0") == {"f": "grew"}
    assert set(verdicts(wick, "periods").values()) == {"noise"}


def test_one_change_is_found_among_hundreds_that_are_noise(wick):
    chance = random.Random(8)
    shares = [1 / rank for rank in range(1, 401)]
    for name, factor in (("old", 1), ("again", 1), ("new", 1.6)):
        weights = [share * (factor if number == 4 else 1) for number, share in enumerate(shares)]
        drawn = chance.choices(range(400), weights, k=round(3000 * sum(weights)))
        write(wick, **{name: "".join(f"main;f{number} 1\n" for number in drawn)})
    assert set(verdicts(wick, "--diff", "old", "again").values()) == {"same", "noise"}
    wick.run("top", "--diff", "old", "again", "--fail-above", "0%")
    found = verdicts(wick, "--diff", "old", "new")
    assert [name for name in found if found[name] in ("grew", "shrank")] == ["f4"]


@pytest.mark.parametrize("arguments, status, said", [
    (["--fail-above", "5%"], 2, "needs --diff"), (["--normalize"], 2, "needs --diff"),
    (["--diff", "one", "--fail-above", "5"], 2, "a percentage"),
    (["--diff", "absent"], 1, "absent"), (["--diff", "one", "--of", "cpuu"], 1, "cpuu"),
    (["--diff", "broken", "--fail-above", "5%"], 1, "lines that cannot be read"),
])
def test_wrong_use(wick, arguments, status, said):
    write(wick, one="a;b 1\n", broken="a;b 1\na;c\n")
    assert said in wick.run("top", "one", *arguments, status=status).stderr
