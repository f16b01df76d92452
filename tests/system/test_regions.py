"""Region memory is exact, against a plain replay of random programs."""
import itertools
from collections import Counter

import pytest
from harness import by_scopes, run_script
from region_model import CATEGORIES, MEASURES, Model

PERIODS = 4


@pytest.mark.parametrize("seed,flags", [
    pytest.param(1, ["--only", "scopes"], marks=pytest.mark.slow), (2, []),
    pytest.param(3, [], marks=pytest.mark.slow)])
def test_random_program(wick, build, seed, flags):
    model = Model(seed, 1500, PERIODS)
    run_script(wick, build, model.script, flags=flags)
    wick.assert_whole()
    units = {unit["name"]: unit for unit in wick.json("units")}
    starts = [f"{units[f'period{period}']['start_ns']}ns" for period in range(PERIODS)]

    for kind, measure, category, (first, last) in itertools.product(
            ("alloc", "peak", "live"), MEASURES, (None, *CATEGORIES, "cache"),
            ((0, None), (1, 2), (0, 3), (2, None))):
        query = ["--of", kind, "--measure", measure, "--from", starts[first],
                 *(["--to", starts[last]] if last else []),
                 *(["--category", category] if category else [])]
        expected = model.answer(kind, measure, category, None, first, last)
        assert by_scopes(wick, *query) == expected, query

    with_regions = {name for _, owner, _ in model.history for name in owner.units}
    assert len(with_regions) > 30
    for name in with_regions:
        for measure in MEASURES:
            expected = model.answer("peak", measure, unit=name)
            assert units[name][f"peak_{measure}"] == sum(expected.values()), (name, measure)
        assert units[name]["regions"] == sum(name in owner.units for owner in model.created)
    for name in sorted(with_regions)[:15]:
        assert by_scopes(wick, "--of", "peak", "--unit", units[name]["id"]) == model.answer(
            "peak", "requested", unit=name)

    created = Counter((*owner.scopes, owner.category) for owner in model.created)
    assert by_scopes(wick, "--of", "regions") == created
    sizes = Counter(amount[0].bit_length() for _, _, amount in model.history if amount[0] > 0)
    assert {row["low"].bit_length(): row["count"] for row in wick.json("hist", "--of", "alloc")
            if row["count"] and row["low"]} == sizes


def test_collapsing_a_recursive_phase(wick, build):
    run_script(wick, build, ["0 create nodes 1", *["0 begin inline", "0 alloc - 1 10 16"] * 3])
    assert by_scopes(wick, "--of", "peak") == {("inline",) * depth: 10 for depth in (1, 2, 3)}
    assert by_scopes(wick, "--of", "peak", "--collapse-recursion") == {("inline",): 30}


def test_concurrent_units(any_wick, build):
    any_wick.record(build("reporting.c"), "concurrent")
    units = [unit for unit in any_wick.json("units") if unit["kind"] == "compilation"]
    assert {unit["name"]: (unit["peak_requested"], unit["peak_allocated"], unit["regions"])
            for unit in units} == {f"f{size}": (10 * size, 100000, 1) for size in range(1, 8001)}
    # With the heap source on, regions have code stacks too.
    assert any_wick.under("compile_many", "--of", "alloc", "--frames", "code") == 10 * sum(
        range(8001))
    assert any_wick.stacks("--of", "live") == []


def test_sums_keep_the_file_small(wick, build, folder):
    wick.record(build("reporting.c"), "many_allocations", flags=["--only", "scopes"])
    assert by_scopes(wick, "--of", "peak") == {(): sum(17 + turn % 13 for turn in range(3000000))}
    assert by_scopes(wick, "--of", "alloc", "--weight", "count") == {(): 3000000}
    assert (folder / "profile.wick").stat().st_size < 100000


def test_a_hundred_thousand_scope_names(wick, build):
    wick.record(build("reporting.c"), "many_names", flags=["--only", "scopes"])
    assert by_scopes(wick, "--of", "peak") == {
        (f"name {size}",): 2 * size for size in range(1, 100001)}


def test_forked_child_goes_on_with_its_parents_region(wick, build):
    wick.record(build("reporting.c"), "forks")
    assert by_scopes(wick, "--of", "alloc", "--category", "nodes") == {("forking",): 107}
    assert by_scopes(wick, "--of", "alloc", "--category", "inherited") == {(): 7}
    wick.assert_whole()
