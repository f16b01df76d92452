"""pprof's format in both directions, with Go's own pprof as the judge."""
import gzip
import re
import subprocess
from collections import Counter

import pytest
from harness import GO_VERSION, ORDINARY_USER, Wick, line_of
from pprof_files import Profile, message, varint


@pytest.fixture(scope="module")
def go_tool(conda_tool, shared):
    go = conda_tool("go-nocgo", GO_VERSION, "go")
    environment = {"HOME": str(shared), "GOTOOLCHAIN": "local", "GOPROXY": "off",
                   "GOROOT": str(go.resolve().parents[1])}

    def run(folder, *arguments):
        return subprocess.run([go, "tool", *arguments], cwd=folder, env=environment, check=True,
                              stdout=subprocess.PIPE, text=True, timeout=100).stdout
    return run


class Dump:
    """What `pprof -raw` prints of a file."""

    def __init__(self, go_tool, path):
        self.text = go_tool(path.parent, "pprof", "-symbolize=none", "-raw", path)
        samples, locations, self.mappings = re.split(
            "^(?:Samples:|Locations|Mappings)\n", self.text, flags=re.MULTILINE)[1:]
        self.types = samples.split("\n")[0].split()
        self.frames = {}  # by location: name, file and line, innermost first
        for number, lines in re.findall(r"^ *(\d+): 0x\w+ (?:M=\d+ )?(.*(?:\n {13}.*)*)", locations,
                                        re.MULTILINE):
            self.frames[number] = re.findall(r"^ *(.*?) (\S*):(\d+):\d+ s=", lines, re.MULTILINE)
        self.samples = [
            ([int(value) for value in values.split()],
             [frame for number in numbers.split() for frame in self.frames[number]][::-1],
             dict(re.findall(r"(\w+):\[(.*?)\](?= |$)", labels, re.MULTILINE)))
            for values, numbers, labels in re.findall(r"^([ \d]+): ([ \d]*)((?:\n {16}.*)*)",
                                                      samples, re.MULTILINE)]

    def stacks(self, column=-1):
        """As folded stacks have them."""
        weights = Counter()
        for values, frames, labels in self.samples:
            names = [name for name, _, _ in frames] or ["[unknown]"]
            names += [labels["label"]] if "label" in labels else []
            weights[tuple(name.replace(";", ":") for name in names)] += values[column]
        return +weights


def stacks(wick, *arguments):
    return Counter({tuple(stack): weight for stack, weight in wick.stacks(*arguments)})


def saved(wick, profile):
    (wick.folder / "in.pb").write_bytes(bytes(profile))
    return "in.pb"


@pytest.fixture(scope="module")
def recorded(shared, build):
    folder = shared / "two-workers"
    folder.mkdir()
    folder.chmod(0o777)
    wick = Wick(shared / "wick", folder, user=ORDINARY_USER)
    wick.program_path = build("two_workers.c")
    wick.record(wick.program_path)
    return wick


def exported(wick, go_tool, *arguments):
    wick.run("export", "--format", "pprof", "-o", "out.pb.gz", *arguments)
    assert (wick.folder / "out.pb.gz").read_bytes().startswith(b"\x1f\x8b")
    return Dump(go_tool, wick.folder / "out.pb.gz")


@pytest.mark.parametrize("choice, types, period", [
    ("--of cpu", "samples/count cpu/nanoseconds", "cpu nanoseconds"),
    ("--of alloc", "alloc_objects/count alloc_space/bytes", "space bytes"),
    ("--of alloc --weight count", "alloc_objects/count", "space bytes"),
    ("--of live", "inuse_objects/count inuse_space/bytes", "space bytes"),
    ("--of peak", "peak_inuse_objects/count peak_inuse_space/bytes", "space bytes"),
    ("--of wall", "wall/nanoseconds", "wall nanoseconds"),
])
def test_go_and_wick_read_back_every_stack(recorded, go_tool, choice, types, period):
    dump = exported(recorded, go_tool, *choice.split())
    assert dump.types == (types + "[dflt]").split()
    assert f"PeriodType: {period}\n" in dump.text
    expected = stacks(recorded, *choice.split())
    assert expected and dump.stacks() == expected == stacks(recorded, "out.pb.gz")


def test_labels_lines_and_build_id(recorded, go_tool):
    dump = exported(recorded, go_tool, "--of", "alloc")
    ours = [sample for sample in dump.samples
            if "inlined_part" in (name for name, _, _ in sample[1])]
    assert {(labels["thread"], labels["unit"]): values for values, _, labels in ours} == {
        ("left", "a.c"): [3, 3000], ("left", "b.c"): [3, 30000],
        ("right", "a.c"): [3, 6000], ("right", "b.c"): [3, 60000]}
    assert {labels["process"] for _, _, labels in ours} == {"two_workers"}
    assert [len({labels[key] for _, _, labels in ours}) for key in ("pid", "tid")] == [1, 2]
    assert [("inlined_part", "two_workers.c", line_of("two_workers.c", "allocates")),
            ("compile", "two_workers.c", line_of("two_workers.c", "inlines"))] in [
        [(name, file.split("/")[-1], int(line)) for name, file, line in frames]
        for frames in dump.frames.values()]
    notes = subprocess.check_output(["readelf", "-n", recorded.program_path], text=True)
    build_id = re.search(r"Build ID: (\w+)", notes)[1]
    assert f"{recorded.program_path} {build_id} [FN][FL][LN][IN]" in dump.mappings.split("\n")[0]

    assert recorded.under("inlined_part", "out.pb.gz", "--thread", "right") == 66000
    assert recorded.under("inlined_part", "out.pb.gz", "--weight", "count") == 12
    assert {"a.c", "b.c"} <= {unit["name"] for unit in recorded.json("units", "out.pb.gz")}


def test_export_heeds_filters(recorded, go_tool):
    dump = exported(recorded, go_tool, "--of", "alloc", "--thread", "left")
    assert {labels["thread"] for _, _, labels in dump.samples} == {"left"}


def test_what_a_profile_lacks_travels_with_it(wick, go_tool):
    (wick.folder / "in.folded").write_text("a;b 1\nnonsense\n")
    assert "could not be read" in exported(wick, go_tool, "in.folded").text
    assert "could not be read" in wick.run("flame", "out.pb.gz", "-o", "-").stderr


def test_profiles_of_a_real_go_program(wick, go_tool):
    """The program is Go's compiler, which needs no building."""
    (wick.folder / "p.go").write_text("package p\n" + "".join(
        f"func F{n}(s []int) (t int) {{ for _, x := range s {{ t += x * {n} }}; return }}\n"
        for n in range(800)))
    (wick.folder / "heap").mkdir()
    go_tool(wick.folder, "compile", "-p=p", "-cpuprofile=cpu.pprof", "-memprofile=heap", "p.go")
    for path in (wick.folder / "cpu.pprof", *(wick.folder / "heap").iterdir()):
        dump = Dump(go_tool, path)
        assert len(dump.types) in (2, 4) and dump.stacks(1)
        for column, kind in enumerate(dump.types):
            found = stacks(wick, path, "--of", kind.split("/")[0])
            assert found == dump.stacks(column)


def test_corpus(own_wick, go_tool, corpus):
    path = corpus / "speedscope/pprof/simple.prof"
    assert stacks(own_wick, path) == Dump(go_tool, path).stacks() != {}


@pytest.mark.parametrize("default, expected", [(None, 7000), ("space", 4096), ("objects", 2)])
def test_default_type_and_the_others(wick, default, expected):
    profile = Profile("objects/count", "space/bytes", "delay/microseconds", default=default)
    path = saved(wick, profile.sample(["a", "b"], 2, 4096, 7))
    assert stacks(wick, path) == {("a", "b"): expected}
    assert stacks(wick, path, "--of", "space") == {("a", "b"): 4096}
    assert stacks(wick, path, "--of", "space", "--weight", "count") == {("a", "b"): 2}


def test_types_of_one_name_stay_apart(wick):
    path = saved(wick, Profile("x/count", "x/bytes").sample(["a"], 2, 50))
    assert (stacks(wick, path), stacks(wick, path, "--of", "x_1")) == ({("a",): 50}, {("a",): 2})


def test_unnamed_inlined_and_mangled_frames(wick):
    profile = Profile("samples/count")
    library = profile.mapping("/lib/libz.so", start=0x7f0000, offset=0x2000)
    profile.sample([profile.location(address=0xabc), profile.location("inner", "_ZN1n1fEi"),
                    profile.location(mapping=library, address=0x7f0123)], 5)
    result = wick.run("flame", saved(wick, profile), "-o", "-")
    assert result.stdout == "0xabc;n::f(int);inner;libz.so+0x2123 5\n"
    assert "2 addresses have no name" in result.stderr


def test_labels_of_other_tools(wick):
    profile = Profile("samples/count")
    profile.sample(["a"], 1, thread_name="one", route="/x", bytes=16)
    profile.sample(["a"], 20, thread_name="two", route="/y", bytes=32)
    profile.sample(["a"], 300, thread_id="77")
    path = saved(wick, profile)
    assert [wick.under("a", path, "--thread", name) for name in ("one", "two", 77)] == [1, 20, 300]
    ids = {unit["name"]: unit["id"] for unit in wick.json("units", path)}
    assert wick.under("a", path, "--unit", ids["route=/y"]) == 20


def test_negative_values_are_named(wick):
    path = saved(wick, Profile("space/bytes").sample(["a"], 5).sample(["b"], -3))
    result = wick.run("flame", path, "-o", "-")
    assert result.stdout == "a 5\n"
    assert "1 negative value of space is left out" in result.stderr


def test_a_saved_difference_keeps_its_base(wick, go_tool):
    for name, weight in (("old", 3), ("new", 5)):
        (wick.folder / name).write_bytes(bytes(Profile("samples/count").sample(["a"], weight)))
    go_tool(wick.folder, "pprof", "-symbolize=none", "-proto", "-output=both", "-diff_base=old",
            "new")
    assert "samples: 3 -> 5" in wick.run("top", "both").stdout
    assert "the base is left out" in wick.run("export", "both", "--format=pprof", "-o", "x").stderr


def inlined_deeply():
    profile = Profile("samples/count")
    return profile.sample([profile.location(*["f"] * 1025)], 1)


def of_many_frames():
    profile = Profile("samples/count")
    location = profile.add(4, *[(4, message((1, profile.add(5, (2, profile.string("f"))))))] * 1000)
    profile.fields += [(2, message((1, varint(location) * 1000), (2, 1)))] * 101
    return profile


def of_much_text():
    profile = Profile("samples/count")
    label = (3, message((1, profile.string("key")), (2, profile.string("x" * 1000000))))
    profile.fields.append((2, message((2, 1), *[label] * 5000)))
    return profile


WHOLE = bytes(Profile("samples/count").sample(["main"], 1))


@pytest.mark.parametrize("content, cause", [
    (WHOLE[:-2], "cut off or damaged"),
    (WHOLE[:-6], "its string 3 is missing"),
    (gzip.compress(WHOLE)[:-12], "cut off"),
    (Profile("samples/count").sample([9], 1), "its location 9 is missing"),
    (Profile("samples/count").sample(["a"], 1, 2), "2 values, for 1 sample types"),
    (Profile("samples/count").sample(["a"], -1), "only negative values"),
    (Profile("time/seconds").sample(["a"], 1 << 62), "too large"),
    (inlined_deeply(), "more than 1,024 inlined frames"),
    (of_many_frames(), "more than 100,000,000 frames"),
    (of_much_text(), "of names and labels, which is the limit"),
    (Profile(*["samples/count"] * 1001), "more than 1,000 sample types"),
    (Profile("samples/count"), "no samples"),
    (Profile().sample(["a"], 1), "no sample types"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_profiles_are_refused(wick, content, cause):
    assert cause in wick.run("top", saved(wick, content), status=1).stderr
