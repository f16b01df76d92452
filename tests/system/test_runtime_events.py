"""The events of wick.h that the Julia adapter uses, as any other runtime would report them."""
from harness import line_of


def test_a_tracing_collector(wick, build):
    wick.record(build("tracing.c"), flags=["--only", "objects"])

    def by_type(*query):
        rows = wick.json("top", "--of", *query)
        return {row["label"]: (row["count"], row["value"]) for row in rows}

    assert by_type("alloc") == {"Odd": (300_000, 7_200_000), "Even": (300_000, 7_200_000)}
    # The last round's objects, the second's survivors, and the first's settled ones.
    even = 100_000 + 20_000 + 2000
    assert by_type("peak", "--measure", "allocated") == {"Odd": (100_000, 3_200_000),
                                                         "Even": (even, 32 * even)}
    assert by_type("survived") == {"Even": (60_000, 1_440_000)}
    assert by_type("live") == {"Even": (600, 14_400)}
    assert [row["count"] for row in wick.json("hist", "--of", "alloc")] == [600_000]
    wick.assert_whole()


def test_settled_objects_are_left_alone_until_a_full_sweep(wick, build):
    asked = int(wick.record(build("tracing.c"), flags=["--only", "objects"]).stdout)
    if_all_were_asked = 200_000 + 220_000 + 222_000 + 24_000
    assert asked == if_all_were_asked - 1 - 2001


def test_a_compilation_and_the_code_that_it_loads(wick, build):
    with build("generated.c", "-c", "-fno-omit-frame-pointer").open("rb") as generated:
        wick.record(build("loading.c"), flags=["--with", "calls"], stdin=generated)
    [row] = wick.json("top", "--of", "compile")
    assert (row["function"], row["label"], row["count"]) == ("load", "generated(::Function)", 1)
    assert [stack[-2:] for stack, size in wick.stacks("--of", "alloc", "--category", "heap")
            if size == 1234] == [["load", "[compiler]"]]
    place = f"generated (generated.c:{line_of('generated.c', 'generated call')})"
    calls = wick.stacks("--of", "calls", "--lines")
    assert {(stack[-3], stack[-1]) for stack, _ in calls} == {(place, "called_back()")}
    assert sum(count for _, count in calls) == 6
