"""wick flame's options, read from the picture as it is without its script."""
import collections
from xml.etree import ElementTree

import pytest

SVG = "{http://www.w3.org/2000/svg}"
GRAPH_WIDTH = 1160
Box = collections.namedtuple("Box", "x y width colour is_gone")

STACKS = """\
main;parse;read_[k] 30
main 10
main;emit;Hot.run_[j];get_[i] 40
main;parse 19
main;tiny 1
"""


class Picture:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        self.boxes = collections.defaultdict(list)
        elements = list(self.element("graph"))
        for box, label in zip(elements, elements[1:]):
            if label.tag == SVG + "text":
                self.boxes[label.text].append(Box(
                    float(box.get("x")) - 20, float(box.get("y")), float(box.get("width")) + 1,
                    tuple(bytes.fromhex(box.get("fill")[1:])), box.get("class") == "gone"))

    def element(self, name):
        return self.root.find(f".//*[@id='{name}']")

    def __getitem__(self, name):
        (box,) = self.boxes[name]
        return box

    def legend(self):
        return [text.text for text in self.element("footer").iter(SVG + "text")]


def draw(wick, stacks, *options):
    (wick.folder / "in.folded").write_text(stacks)
    return Picture(wick.run("flame", "in.folded", "--format", "svg", *options).stdout)


def hue(box):
    red, green, blue = box.colour
    if max(box.colour) - min(box.colour) < 12:
        return "grey"
    return {red: "red", green: "green", blue: "blue"}[max(box.colour)]


def test_words_and_width(wick):
    picture = draw(wick, STACKS, "--title", "A & B", "--subtitle", "<new>", "--countname", "ms",
                   "--width", "440", "--hash")
    words = [picture.element(name).text for name in ("title", "subtitle", "totals")]
    assert words == ["A & B", "<new>", "100 ms"]
    assert picture.root.get("width") == "440"
    assert picture["emit"].width == pytest.approx(160)


@pytest.mark.parametrize("narrowest, is_drawn", [
    ("347", True), ("349", False), ("29.9%", True), ("30.1%", False), ("200%", False), ("0", True)])
def test_minwidth(wick, narrowest, is_drawn):
    picture = draw(wick, STACKS, "--minwidth", narrowest)
    assert ("read" in picture.boxes) == is_drawn
    assert picture["main"].width == GRAPH_WIDTH


def test_directions(wick):
    for options, outer, is_from_top in [([], "main", False), (["--inverted"], "main", True),
                                        (["--reverse"], "get", False),
                                        (["--reverse", "--inverted"], "get", True)]:
        picture = draw(wick, STACKS, *options)
        assert picture[outer].y - picture["all"].y == (17 if is_from_top else -17)


def test_marks_give_colours_and_leave_the_names(wick):
    picture = draw(wick, STACKS)
    assert picture.legend() == ["native", "inlined", "kernel", "JIT"]
    assert [hue(picture[name]) for name in ("emit", "read", "Hot.run")] == ["red", "blue", "green"]


def test_palettes(wick):
    for palette, expected in [("hot", "red"), ("mem", "green"), ("io", "blue"), ("green", "green")]:
        picture = draw(wick, STACKS, f"--color={palette}")
        assert {hue(picture[name]) for name in ("emit", "read", "Hot.run")} == {expected}
    java = draw(wick, "start;VM::run;Ljava/util/Map:::get;read_[k] 1\n", "--colors", "java")
    assert java.legend() == ["native", "C++", "Java", "kernel"]
    assert hue(java["Ljava/util/Map:::get"]) == "green"


def test_a_chart_keeps_the_order_and_the_gaps(wick):
    picture = draw(wick, STACKS, "--flamechart")
    starts = [box.x for box in (*picture.boxes["parse"], picture["emit"])]
    assert starts == pytest.approx([0, 0.8 * GRAPH_WIDTH, 0.4 * GRAPH_WIDTH])
    assert wick.run("flame", "in.folded", "--flamechart", "-o", "-").stdout == STACKS
    (wick.folder / "in.folded").write_text("a;z 1\nb;z 2\nb;z 3\nb 4\n")
    assert wick.run("flame", "in.folded", "--flamechart", "--reverse", "-o", "-").stdout == (
        "z;a 1\nz;b 5\nb 4\n")


def test_a_chart_of_a_recording(wick, build):
    wick.record(build("phases_in_turn.c"))
    assert "no flame chart" in wick.run("flame", "--of", "peak", "--flamechart", status=1).stderr
    for kind, expected in [("wall", "round first round second round first round second round"),
                           ("cpu", "first second first second")]:
        lines = wick.run("flame", "--of", kind, "--flamechart", "-o", "-").stdout.splitlines()
        order, sums = [], collections.Counter()
        for stack, weight in (line.rsplit(" ", 1) for line in lines):
            sums[stack] += int(weight)
            names = [name for name in stack.split(";") if name in expected.split()][-1:]
            order += names if names != order[-1:] else []
        assert order == expected.split()
        merged = wick.run("flame", "--of", kind, "-o", "-").stdout.splitlines()
        assert sorted(f"{stack} {weight}" for stack, weight in sums.items()) == sorted(merged)


def test_two_columns_are_drawn_as_a_difference(wick):
    stacks = ("main;grew 1000 3000\nmain;shrank 3000 1500\nmain;noise 1000 1010\n"
              "main;gone 1000 0\nmain;new 0 1000\nmain;same 1000 1000\n")
    picture = draw(wick, stacks)
    names = ["grew", "new", "shrank", "gone", "noise", "same"]
    assert [hue(picture[name]) for name in names] == ["red", "red", "blue", "blue", "grey", "grey"]
    assert [name for name in names if picture[name].is_gone] == ["gone"]
    assert picture["gone"].width == pytest.approx(GRAPH_WIDTH * 1000 / 14510, abs=0.1)
    assert hue(draw(wick, stacks, "--negate")["grew"]) == "blue"


def test_where_the_picture_goes(wick):
    (wick.folder / "in.folded").write_text(STACKS)
    with open(wick.folder / "out.svg", "w") as redirected:
        wick.run("flame", "in.folded", stdout=redirected)
    assert Picture((wick.folder / "out.svg").read_text())["main"]
    assert not (wick.folder / "flame.svg").exists()
    with open(wick.folder / "log", "w") as log:
        wick.run("flame", "in.folded", stdout=log)
    assert (wick.folder / "log").read_text() == ""
    assert (wick.folder / "flame.svg").read_text() == (wick.folder / "out.svg").read_text()
    wick.run("flame", "in.folded", "--format", "folded", "-o", "stacks.txt")
    assert "main;tiny 1\n" in (wick.folder / "stacks.txt").read_text()


@pytest.mark.parametrize("option, value", [
    ("--minwidth", "wide"), ("--minwidth", "-1"), ("--minwidth", "nan"), ("--minwidth", "1%x"),
    ("--colors", "mauve"), ("--width", "10"), ("--format", "png")])
def test_wrong_values(wick, option, value):
    assert f"{option} needs" in wick.run("flame", option, value, status=2).stderr
