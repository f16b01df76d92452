"""wick sql and the SQLite export: the manual's recipes, and agreement with the other views."""
import ctypes
import json
import os
import pty
import re
import struct
import subprocess
from collections import Counter

import pytest
from harness import ORDINARY_USER, ROOT, Wick, line_of, run_script

MANUAL = (ROOT / "docs/sql.md").read_text()
RECIPES = re.findall(r"```sql\n(.*?)```", MANUAL, re.DOTALL)
AWKWARD = "it's \"large\"; \033[31m\n"


def recorded(shared, name, *command):
    (shared / name).mkdir()
    (shared / name).chmod(0o777)
    wick = Wick(shared / "wick", shared / name, user=ORDINARY_USER)
    wick.record(*command)
    wick.run("export", "--format", "sqlite", "-o", "profile.db")
    return wick


@pytest.fixture(scope="session")
def queried(shared, build):
    return recorded(shared, "queried", build("queried.c"))


@pytest.fixture(scope="session")
def jit(shared, build):
    """Regions, scopes and units."""
    return recorded(shared, "queried-jit", build("timeline.c"))


@pytest.fixture(params=["queried", "jit"])
def either(request):
    return request.getfixturevalue(request.param)


def in_shell(wick, query):
    output = subprocess.run(["sqlite3", "-readonly", "-json", wick.folder / "profile.db", query],
                            capture_output=True, text=True, check=True).stdout
    return json.loads(output or "[]")


def rows(wick, query, *arguments):
    return [tuple(row.values()) for row in wick.json("sql", *arguments, query)]


def site(mark):
    return f"queried.c:{line_of('queried.c', mark)}"


@pytest.fixture(params=["wick", "sqlite3"])
def recipe(request, queried):
    def run(number):
        query = RECIPES[number - 1]
        return queried.json("sql", query) if request.param == "wick" else in_shell(queried, query)
    return run


def test_there_are_no_untested_recipes():
    assert len(RECIPES) == len([name for name in globals() if name.startswith("test_recipe_")])


def test_recipe_cpu_by_line(recipe, queried):
    found = recipe(1)
    assert (found[0]["thread"], found[0]["function"]) == ("queried", "burn")
    assert sum(row["ms"] for row in found) * 1e6 == queried.about(0.25)


def test_recipe_share_under_a_function(recipe, queried):
    share = queried.under("parse") / queried.total()
    assert recipe(2) == [{"percent": pytest.approx(100 * share, abs=0.06)}]
    assert queried.under("parse") == queried.about(0.2)


def test_recipe_long_waits(recipe, queried):
    if "off-cpu" not in queried.json("info")["sources"]:
        pytest.skip("this machine cannot record waits")
    assert sum(row["ms"] for row in recipe(3) if row["thread"] == "napper") > 140


def test_recipe_frequent_allocations(recipe):
    assert recipe(4)[0] == {"site": site("churn"), "size": 200, "calls": 5000}


def test_recipe_leaks(recipe):
    found = recipe(5)
    assert found[0] == {"site": site("leak"), "blocks": 7, "bytes": 700000}
    assert site("churn") not in [row["site"] for row in found]


def test_recipe_holders_of_the_peak(recipe):
    assert [tuple(row.values()) for row in recipe(6)[:3]] == [
        ("spike", 3000000, 63.8), ("new_node", 1000000, 21.3), ("leak", 700000, 14.9)]


def test_recipe_memory_over_time(recipe):
    found = recipe(7)
    assert found[0]["bytes"] < 10000
    assert 4700000 <= max(row["bytes"] for row in found) < 4710000


def test_recipe_tiers(recipe):
    found = recipe(8)
    assert [(row["tier"], row["compilations"], row["bytes"]) for row in found] == [
        ("optimized", 1, 90000), ("baseline", 2, 30000)]
    assert found[0]["ms"] >= 99


def test_recipe_slow_passes(recipe):
    found = {row["unit"]: row for row in recipe(9)}
    assert {unit: row["runs"] for unit, row in found.items()} == {
        AWKWARD: 1, "small": 1, "medium": 1}
    assert found[AWKWARD]["ms"] >= 99


def test_recipe_folded_stacks(recipe):
    assert {row["folded"].split(";main;")[1]: row["bytes"] for row in recipe(10)} == {
        "spike": 3000000, "spike;new_node": 1000000}


def test_a_query_from_standard_input_pipes_into_flame(queried, wick):
    (wick.folder / "query").write_text("\ufeff" + RECIPES[9].replace("\n", "\r\n") + "-- end\r\n")
    with open(wick.folder / "query") as query:
        (wick.folder / "folded").write_text(
            queried.run("sql", "profile.wick", stdin=query).stdout)
    assert wick.under("spike", "folded") == 4000000


def test_the_manual_has_the_schema_and_so_has_the_export(queried):
    cells = dict(re.findall(r"^\| [`*](\w+)[`*] \|.*?([^|]*)\|$", MANUAL, re.MULTILINE))
    schema = {}
    for row in queried.json("sql", "--schema"):
        schema.setdefault(row["table"], []).append(row["column"])
    for table, columns in schema.items():
        text = re.sub(r"\*(\w+)\*", lambda group: cells[group[1]], cells[table])
        assert re.findall(r"`(\w+)`", text) == columns
        exported = in_shell(queried, f"SELECT name FROM pragma_table_info('{table}')")
        assert [row["name"] for row in exported] == columns
        if table != "caveats":  # an export has those of every kind
            query = f"SELECT * FROM {table}"
            assert in_shell(queried, query) == queried.json("sql", query)


def filters_of(wick):
    [(end,)] = rows(wick, "SELECT number FROM properties WHERE name = 'duration_ns'")
    return [[], ["--from", f"{end // 4}ns", "--to", f"{end * 9 // 10}ns"], ["--unit", 2]]


def sums(pairs):
    total = Counter()
    for key, value in pairs:
        total[key] += value
    return +total


def test_sites_and_stacks_agree_with_top_and_flame(either):
    for chosen in filters_of(either):
        for (kind,) in rows(either, "SELECT name FROM kinds"):
            tables = ["profile", "events"] if kind in ("cpu", "off-cpu") else ["profile"]
            top = sums(((row["function"], row["file"] or None, row["line"] or None), row["value"])
                       for row in either.json("top", "--of", kind, *chosen))
            flame = sums((";".join(stack), weight)
                         for stack, weight in either.stacks("--of", kind, *chosen))
            for table in tables:
                found = rows(either, "SELECT function, file, line, value, process, stack, label "
                                     f"FROM {table} WHERE kind = '{kind}'", *chosen)
                assert sums((row[:3], row[3]) for row in found) == top
                assert sums((";".join(filter(None, row[4:])), row[3]) for row in found) == flame


def test_memory_agrees_with_top(either):
    [(account,)] = rows(either, "SELECT max(account) FROM classes")
    for chosen in filters_of(either):
        def total(kind, *more):
            return sum(row["value"] for row in either.json("top", "--of", kind, *chosen, *more))

        def ask(figure, table):
            return rows(either, f"SELECT {figure} FROM {table} WHERE account = '{account}'",
                        *chosen)[0][0] or 0
        assert ask("total(new_requested)", "memory") == total("alloc")
        for measure in ("requested", "allocated"):
            assert ask(f"max(peak_{measure})", "memory_totals") == total("peak", "--measure",
                                                                         measure)


def test_units_agree(either):
    fields = "id, kind, name, time_ns, peak_requested, peak_allocated, peak_backing, regions"
    expected = [tuple(unit[name] or 0 for name in fields.split(", "))
                for unit in either.json("units")]
    assert sorted(rows(either, f"SELECT {fields.replace('time_ns', 'duration')} FROM units")) \
        == sorted(expected)


def test_counters_threads_and_the_tree_of_stacks(queried):
    assert rows(queried, "SELECT value FROM counters WHERE name = 'queue' ORDER BY time") == [
        (5,), (9,), (2,)]
    assert rows(queried, "SELECT threads.name, processes.name FROM threads JOIN processes "
                         "USING (pid) ORDER BY 1") == [
        ("napper", "queried"), ("queried", "queried")]
    assert rows(queried, """
        SELECT frames.function, frames.line FROM classes JOIN stacks leaf ON leaf.id = stack_id
        JOIN stacks caller ON caller.id = leaf.parent_id
        JOIN frames ON frames.location_id = caller.location_id WHERE size = 1000000
    """) == [("spike", line_of("queried.c", "node"))]


@pytest.mark.parametrize("table", ["events", "memory", "memory_totals"])
def test_skipping_blocks_changes_no_answer(queried, table):
    times = sorted({time for time, in rows(queried, f"SELECT time FROM {table}")})
    low, high = times[1], times[-2]
    for condition in (f"time > {low} AND time <= {high}", f"time IN ({low}, {high})",
                      f"time < {high}.5 AND time >= {low - 1}.5", f"time >= '{low}'",
                      f"time <= {high} OR time >= {low}", "time > -1 AND time < 1e30"):
        query = f"SELECT count(*) AS n, sum(time) AS t FROM {table} WHERE {condition}"
        assert queried.json("sql", query) == in_shell(queried, query)


def test_conditions_on_kinds_and_ids_change_no_answer(queried):
    for query in ("SELECT count(*) AS n FROM events WHERE kind = 'CPU' COLLATE NOCASE",
                  "SELECT count(*) AS n FROM events WHERE kind = 'cpu' OR time > 100000000",
                  "SELECT count(*) AS n FROM profile WHERE kind IN ('cpu', 'peak')",
                  "SELECT sum(c.size) AS n FROM memory JOIN classes c ON c.id = class_id"):
        assert queried.json("sql", query) == in_shell(queried, query) != [{"n": 0}]


def test_a_query_decodes_only_the_blocks_that_it_needs(queried, wick):
    data = bytearray((queried.folder / "profile.wick").read_bytes())
    offset = 16
    while struct.unpack_from("<H", data, offset)[0] != 65:
        offset += 104 + struct.unpack_from("<I", data, offset + 12)[0]
    # The first block of memory is no longer zstd, but its checksums hold, so the file opens.
    checksum = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    checksum.argtypes, checksum.restype = [ctypes.c_char_p, ctypes.c_size_t], ctypes.c_uint64
    data[offset + 104] ^= 0xff
    size = struct.unpack_from("<I", data, offset + 12)[0]
    struct.pack_into("<Q", data, offset + 88, checksum(bytes(data[offset + 104:]), size))
    struct.pack_into("<Q", data, offset + 96, checksum(bytes(data[offset:]), 96))
    (wick.folder / "profile.wick").write_bytes(data)
    damaged = wick.run("sql", "SELECT count(*) FROM memory", "--json", status=1)
    assert "damaged" in damaged.stderr and damaged.stdout == ""
    query = "SELECT count(*) FROM events"
    assert rows(wick, query) == rows(queried, query)
    assert rows(wick, "SELECT count(*) FROM memory WHERE time > 1e15") == [(0,)]
    assert "damaged" in wick.run("export", "--format", "sqlite", "-o", "out", status=1).stderr
    assert [path.name for path in wick.folder.iterdir()] == ["profile.wick"]


def test_a_cut_recording_says_so(queried, wick):
    (wick.folder / "profile.wick").write_bytes((queried.folder / "profile.wick").read_bytes()[:-50])
    assert "is cut off" in wick.run("sql", "SELECT count(*) FROM events").stderr
    assert "is cut off" in wick.run("export", "--format", "sqlite", "-o", "profile.db").stderr
    assert "is cut off" in in_shell(wick, "SELECT text FROM caveats")[0]["text"]


def test_a_query_has_the_caveats_of_the_views(wick, build):
    run_script(wick, build, ["0 end"])
    said = wick.run("top", "--of", "wall").stderr.splitlines()[0]
    assert "made no sense" in said
    for table in ("spans", "profile", "memory", "units"):
        assert said in wick.run("sql", f"SELECT count(*) FROM {table}").stderr
    assert rows(wick, "SELECT sum(count) FROM gaps WHERE type = 'misuse'") == [(1,)]


def test_an_imported_file_keeps_its_fractions_and_its_caveats(wick):
    (wick.folder / "in").write_text("main;parse 1.25\nmain;emit 2\nunreadable\nmain;parse 0.5\n")
    query = "SELECT stack, leaf, time, sum(value) FROM events GROUP BY 1 ORDER BY 1"
    assert rows(wick, query, "in") == [("main;emit", "emit", None, 2),
                                       ("main;parse", "parse", None, 1.75)]
    assert wick.run("sql", "in", query).stderr == wick.run("top", "in").stderr != ""


@pytest.mark.parametrize("kind, words", [("peak", "in the table profile"), ("cpuu", "has no kind"),
                                         ("faults", "without the source faults")])
def test_a_kind_that_is_not_there_is_explained(queried, kind, words):
    assert words in queried.run("sql", f"SELECT * FROM events WHERE kind = '{kind}'").stderr


@pytest.mark.parametrize("query, words, marked", [
    ("SELECT kind,\n  functon FROM events", "did you mean function", "functon"),
    ("SELECT * FROM evnts", "did you mean events?", "evnts"),
    ("SELECT cpu_time FROM events", "it is in units", "cpu_time"),
    ('SELECT 1 FROM events WHERE kind = "cpu"', "single quotes", '"cpu"'),
    ("SELECT 'é' FORM events", "syntax error", "events"),
    ("SELECT 1; SELECT 2", "one statement", "SELECT 2")])
def test_a_mistake_is_pointed_at(queried, query, words, marked):
    message, line, mark = queried.run("sql", query, status=1).stderr.splitlines()
    assert words in message
    assert line[mark.index("^"):].startswith(marked)


@pytest.mark.parametrize("query", [
    "DELETE FROM events", "UPDATE units SET name = '' RETURNING id", "CREATE TABLE t(a)", "",
    "ATTACH 'other.db' AS other", "VACUUM INTO 'other.db'", "PRAGMA journal_mode", "SELECT ?"])
def test_a_query_can_only_read(queried, query):
    before = {path: path.read_bytes() for path in queried.folder.iterdir()}
    assert queried.run("sql", "profile.wick", query, status=1).stdout == ""
    assert {path: path.read_bytes() for path in queried.folder.iterdir()} == before


def test_values_keep_their_types(queried):
    assert queried.json("sql", "SELECT 1 AS a, -2.5 AS a, NULL AS b, x'00ff' AS c, '3' AS d") == [
        {"a": 1, "a:2": -2.5, "b": None, "c": "00ff", "d": "3"}]


def test_a_terminal_gets_a_table_and_no_control_characters(queried):
    query = "SELECT id, name AS \"\033[2J\" FROM units WHERE id > 2 ORDER BY id"
    terminal, other_end = pty.openpty()
    queried.run("sql", query, stdout=other_end, env={"NO_COLOR": "1"})
    os.close(other_end)
    shown = os.read(terminal, 4096).decode()
    os.close(terminal)
    harmless = "it's \"large\"; \ufffd[31m "
    assert shown.split("\r\n") == ["id  \ufffd[2J", " 3  medium", f" 4  {harmless}", ""]
    assert queried.run("sql", query).stdout == f"3\tmedium\n4\t{harmless}\n"
