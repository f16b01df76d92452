"""wick_object_track and wick_object_sweep, against tracing.c's arithmetic."""


def test_a_tracing_collector(wick, build):
    wick.record(build("tracing.c"), flags=["--only", "objects"])

    def by_type(*query):
        return {row["label"]: (row["count"], row["value"]) for row in wick.json("top", "--of", *query)}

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
