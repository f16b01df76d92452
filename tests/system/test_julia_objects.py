"""Julia's objects, against a script of known behaviour and Julia's own counters."""
from collections import Counter

import pytest
from harness import line_of

OBJECTS = ("--category", "objects")
BUFFER_SIZE = 1_000_000


@pytest.fixture(scope="session")
def recording(record_julia):
    return record_julia("objects.jl", julia_flags=("-t", "4"))


def at(recording, mark, field, *query):
    """A field of the rows of one line of the script, by type."""
    line = line_of("julia/objects.jl", mark)
    totals = Counter()
    for row in recording.json("top", "--of", *query):
        if row["file"].endswith("objects.jl") and row["line"] == line:
            totals[row["label"]] += row[field]
    return totals


def test_every_object_has_its_type_and_line(recording):
    counts = {"Kept": 200_000, "Threaded": 4_000_000, "Dropped": 100_000, "Aged": 5000,
              "Profiled": 50, "Later": 77}
    assert at(recording, "object", "count", "alloc", *OBJECTS) == counts
    assert at(recording, "object", "value", "alloc", *OBJECTS) == {
        name: 16 * count for name, count in counts.items()}


def test_only_what_is_reachable_stays_live(recording):
    assert at(recording, "object", "count", "live", *OBJECTS) == {"Kept": 10_000,
                                                                  "Threaded": 40_000}


def test_survivors_count_once(recording):
    survivors = at(recording, "object", "count", "survived")
    assert survivors["Aged"] == 5000
    # Each thread may hold one more object when a collection comes.
    assert 10_000 <= survivors["Kept"] < 10_050 and 40_000 <= survivors["Threaded"] < 40_500
    assert survivors["Dropped"] < 50


def test_buffers_are_objects_and_not_heap(recording):
    def megabytes(*query):
        sizes = at(recording, "buffer", "value", *query)
        return sum(size for label, size in sizes.items() if "{Int16}" in label) // BUFFER_SIZE

    assert megabytes("alloc", *OBJECTS) == 40
    assert megabytes("live", *OBJECTS) == 10
    assert 10 <= megabytes("survived") <= 40
    for category in ("heap", "mmap"):
        assert at(recording, "buffer", "value", "alloc", "--category", category).total() < 500_000


def test_totals_agree_with_julias_counters(recording):
    count, size = map(int, recording.output.stdout.splitlines()[1].split())
    query = ("--of", "alloc", *OBJECTS)
    under = "measured(::Int64)"
    assert recording.under(under, *query, "--weight", "count") == pytest.approx(count, rel=0.002)
    assert recording.under(under, *query) == pytest.approx(size, rel=0.005)


def test_profile_allocs_still_works(recording):
    assert recording.output.stdout.splitlines()[2] == "true"


def test_objects_alone_end_without_the_heap(record_julia):
    alone = record_julia("objects.jl", "brief", flags=("--only", "objects"))
    assert at(alone, "object", "count", "live") == {"Kept": 10_000, "Threaded": 40_000}
    assert at(alone, "buffer", "value", "live").total() // BUFFER_SIZE == 10
    assert "free" not in alone.gaps()
    assert "add the source compile" in alone.gaps()
