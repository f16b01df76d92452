"""The viewer's server and the exported page, checked against the other commands."""
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import IS_ROOT, PROGRAMS, line_of
from viewing import viewing

SOURCE = PROGRAMS / "viewed.c"
MARKUP = "</script><!--"


@pytest.fixture(scope="module")
def copy(shared):
    """One that the ordinary user can read, even if the checkout is closed to it."""
    path = shared / "viewed.c"
    path.write_text(SOURCE.read_text())
    return path


@pytest.fixture(scope="module")
def program(build, copy):
    return build(str(copy), f"-I{PROGRAMS}")


@pytest.fixture
def viewer(wick, program):
    wick.record(program)
    with viewing(wick) as started:
        yield started


def record_copy(wick, build, name="viewed.c", flags=()):
    """Records a program whose source the test may then change. Returns the source's path."""
    source = wick.folder / "old" / name
    source.parent.mkdir()
    source.write_text(SOURCE.read_text())
    wick.output = wick.record(build(str(source), f"-I{PROGRAMS}"), flags=flags)
    return source


def as_flags(parameters):
    names = {"collapse": "collapse-recursion"}
    for name, value in parameters.items():
        yield f"--{names.get(name, name)}"
        if name in ("from", "to"):
            yield f"{value}ns"
        elif name not in ("lines", "reverse", "collapse"):
            yield value


def paths_of(tree):
    path = []
    for depth, name in zip(tree["depth"], tree["name"]):
        path[depth:] = [tree["texts"][name]]
        yield tuple(path[1:])


def wait_for(condition):
    deadline = time.monotonic() + 400
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def make_listener(folder):
    """A program that stands for an editor or browser, and the file in which it reports."""
    program, report = folder / "my listener", folder / "heard"
    program.write_text('#!/bin/sh\nprintf "%s\\n" $$ "$@" > part && mv part heard\n')
    program.chmod(0o755)
    return program, report


def hear(report):
    """The listener's arguments, once it has gone without leaving a zombie."""
    wait_for(report.exists)
    pid, *arguments = report.read_text().splitlines()
    report.unlink()
    wait_for(lambda: not Path("/proc", pid).exists())
    return arguments


def test_the_recording_and_its_report(wick, viewer):
    recording, info = viewer.ask("recording"), wick.json("info")
    assert [kind["name"] for kind in recording["kinds"]] == info["kinds"]
    assert (recording["end"], recording["command"]) == (info["duration_ns"], info["command"])
    assert [recording[name] for name in ("processes", "compilations")] == [1, 12]
    assert recording["complete"] and recording["has_scopes"] and not recording["has_editor"]
    assert viewer.ask("report") == wick.json("report")
    assert viewer.ask("report", unit=3) == wick.json("report", "--unit", 3)


def test_every_offered_weight_and_histogram_can_be_had(wick, build):
    wick.record(build("managed.c"))
    with viewing(wick) as viewer:
        kinds = viewer.ask("recording")["kinds"]
        assert {kind["name"]: kind["weights"] for kind in kinds}["gc"] == ["count", "bytes"]
        for kind in kinds:
            name = kind["name"]
            assert viewer.ask("sites", of=name)["rows"] == wick.json("top", "--of", name)
            assert viewer.ask("tree", of=name)["unit"] == kind["unit"]
            for weight in kind["weights"]:
                assert viewer.ask("tree", of=name, weight=weight)["unit"] != kind["unit"]
            if kind["has_histogram"]:
                buckets = viewer.ask("histogram", of=name)["buckets"]
                assert buckets == wick.json("hist", "--of", name)


def test_units_are_sorted_matched_and_paged(wick, viewer):
    for order in ("time", "memory", "time"):
        assert viewer.ask("units", sort=order)["rows"] == wick.json("units", "--sort", order)
    rows = wick.json("units")
    assert viewer.ask("units", offset=2, limit=3) == {"rows": rows[2:5], "row_count": 13}
    assert viewer.ask("units", id=rows[4]["id"])["rows"] == [rows[4]]
    assert {row["name"] for row in viewer.ask("units", match="mETHOD1")["rows"]} == {
        "Method1", "Method10", "Method11"}
    assert viewer.ask("units", match="level=HOT", limit=0) == {"rows": [], "row_count": 6}


def test_trees_and_sites_follow_each_parameter(wick, viewer):
    """Each query differs from the last in one thing, so that a kept answer would be wrong."""
    middle = next(row for row in wick.json("units") if row["name"] == "Method6")
    query = {}
    for change in ({"of": "cpu"}, {"of": "alloc"}, {"measure": "allocated"}, {"lines": 1},
                   {"collapse": 1}, {"reverse": 1}, {"weight": "count"}, {"frames": "scopes"},
                   {"from": middle["start_ns"] // 2}, {"to": middle["start_ns"]},
                   {"unit": middle["id"] - 1}, {"category": "heap"}):
        query.update(change)
        tree = viewer.ask("tree", columns=16384, **query)
        weights = {path: weight for path, weight in zip(paths_of(tree), tree["self"]) if weight}
        assert weights == {tuple(stack): weight for stack, weight in wick.stacks(*as_flags(query))
                           if weight * 16384 * 4 >= tree["total"]}, query
        assert viewer.ask("sites", **query)["rows"] == wick.json("top", *as_flags(query)), query
    sites = viewer.ask("sites", of="alloc", limit=0)
    assert (sites["rows"], sites["row_count"]) == ([], len(wick.json("top", "--of", "alloc")))


def test_a_tree_is_pruned_zoomed_and_searched(viewer):
    whole = viewer.ask("tree", of="alloc", columns=16384)
    places = dict(zip(paths_of(whole), zip(whole["start"], whole["value"])))
    small = next(path for path in places if path[-1:] == ("compile",))
    large = (*small[:-1], "descend")
    assert (places[small][1], places[large][1]) == (7800, 70000)
    assert places[large][0] == places[small][0] + 7800

    narrow = viewer.ask("tree", of="alloc", columns=1, search="COMPIL")
    assert large in paths_of(narrow) and small not in paths_of(narrow)
    assert narrow["matched_total"] == 7800
    assert viewer.ask("tree", of="alloc", search="descend")["matched_total"] == 70000

    for target, zoom in ((small, small), (large, large), (small, (*small, "tak"))):
        zoomed = viewer.ask("tree", of="alloc", columns=1, zoom="\n".join(zoom))
        paths = list(paths_of(zoomed))
        assert paths[zoomed["zoom"]] == target
        assert paths == [path for path in places if path[:len(target)] == target[:len(path)]]
        assert list(zip(zoomed["start"], zoomed["value"])) == [places[path] for path in paths]


def test_neighbours_count_recursion_once(viewer):
    def around(function):
        found = viewer.ask("neighbours", of="alloc", function=function, reverse=1)
        return found["value"], *([(row["name"], row["value"]) for row in found[side]]
                                 for side in ("callers", "callees"))

    assert around("descend") == (70000, [("descend", 70000), ("main", 70000)],
                                 [("descend", 70000), ("take", 70000)])
    assert around("take")[:2] == (77801, [("descend", 70000), ("compile", 7800), ("main", 1)])
    assert around("desc") == (0, [], [])


def test_the_costs_of_lines(viewer, copy):
    source = viewer.ask("source", file=copy)
    assert (source["state"], source["reason"], source["text"]) == ("same", None, SOURCE.read_text())
    costs = {(row["line"], cost["kind"]): (cost["own"], cost["total"])
             for row in source["lines"] for cost in row["costs"]}
    assert costs[line_of("viewed.c", "malloc"), "alloc"] == (77801, 77801)
    assert costs[line_of("viewed.c", "recursion"), "alloc"] == (0, 70000)
    assert costs[line_of("viewed.c", "bottom"), "live"] == (0, 70000)
    assert costs[line_of("viewed.c", "scope"), "wall"][0] > 0
    assert viewer.ask("source", file=copy, measure="backing", unit=2)["totals"]["alloc"] == 104


def test_own_costs_and_labels_are_those_of_top(wick, build):
    wick.record(build("managed.c"))
    file = str(PROGRAMS / "managed.c")
    with viewing(wick) as viewer:
        source = viewer.ask("source", file=file)
    assert {"dispatch", "convert", "alloc"} < source["totals"].keys()
    for kind, total in source["totals"].items():
        expected, found, rows = Counter(), Counter(), wick.json("top", "--of", kind)
        for row in rows:
            if row["file"] == file and row["line"]:
                expected[row["line"]] += row["value"]
                if row["label"]:
                    expected[row["line"], row["label"], row.get("target")] += row["value"]
        for row in source["lines"]:
            for cost in (cost for cost in row["costs"] if cost["kind"] == kind):
                found[row["line"]] = cost["own"]
                for label in cost["labels"]:
                    found[row["line"], label["label"], label["target"]] = label["value"]
        assert (+found, total) == (+expected, sum(row["value"] for row in rows)), kind


def test_bad_parameters_get_a_sentence(viewer):
    for name, parameters, words in [
            ("tree", {"columns": 0}, "1 to 16384"), ("memory", {"columns": 10**9}, "1 to 16384"),
            ("units", {"limit": 10**9}, "up to 100000"), ("units", {"sort": "x"}, "memory or time"),
            ("tree", {"from": -1}, "whole number"), ("tree", {"to": 2**64}, "whole number"),
            ("tree", {"from": 2, "to": 1}, "ends before"), ("tree", {"from": 10**15}, "ends at"),
            ("tree", {"of": b"\xff"}, "no kind"), ("tree", {"lines": 0}, "1 or absent"),
            ("tree", {"colour": 1}, "no parameter"), ("sites", {"unit": 99}, "no unit 99"),
            ("sites", {"category": "heap"}, "categor"), ("neighbours", {}, "function is missing"),
            ("histogram", {"of": "peak"}, "no histogram"), ("source", {}, "file is missing")]:
        assert words in viewer.refusal(name, **parameters)
    assert viewer.ask("nothing", status=404)["error"]
    assert viewer.ask("tree", zoom="frame\n" * 50000)["zoom"] == 0


def test_the_guards(viewer):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}/", viewer.url)
    token, here = viewer.root.strip("/"), f"127.0.0.1:{viewer.port}"
    near_miss = token[:-1] + ("1" if token.endswith("0") else "0")
    for root in ("/", f"/{near_miss}/", f"/{token[:-1]}/", f"/{token}0/"):
        for path in ("", "main.js", "api/recording"):
            response = viewer.fetch(root + path)
            assert response.status == 403 and token not in response.text
    for headers in ({"Host": "other.invalid"}, {"Host": "localhost.other.invalid"},
                    {"Host": f"{here}.other.invalid"}, {"Host": ""}, {"Origin": "null"},
                    {"Origin": "http://other.invalid"}, {"Origin": "http://127.0.0.1:1"}):
        assert viewer.fetch(f"{viewer.root}api/recording", **headers).status == 403
    for headers in ({"Origin": f"http://{here}"}, {"Host": "localhost:8000"}):
        assert viewer.fetch(f"{viewer.root}api/recording", **headers).status == 200
    assert viewer.fetch(f"{viewer.root}../profile.wick").status == 404
    assert viewer.fetch(f"/{token}").headers["Location"] == viewer.root
    viewer.ask("open", status=405)
    viewer.ask("tree", status=405, method="POST")
    sockets = Path("/proc/net/tcp").read_text()
    assert re.findall(rf"(\w+):{viewer.port:04X} 0+:0000 0A", sockets) == ["0100007F"]


def test_the_page_comes_confined(viewer):
    for path, media in (("", "text/html"), ("main.js", "text/javascript"),
                        ("style.css", "text/css"), ("api/recording", "application/json"),
                        ("absent", "application/json")):
        response = viewer.fetch(viewer.root + path)
        assert response.text and response.headers.get_content_type() == media
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert [response.headers[name] for name in (
            "Referrer-Policy", "X-Content-Type-Options", "Cache-Control")] == [
            "no-referrer", "nosniff", "no-store"]


def test_only_named_source_code_is_shown_or_opened(wick, build, folder):
    source = record_copy(wick, build)
    secret, unnamed = folder / "secret.txt", folder / "unnamed.c"
    for file in (secret, unnamed):
        file.write_text("hidden")
    with viewing(wick, "--editor", "true") as viewer:
        for file in (unnamed, secret, f"{source.parent}/../unnamed.c", ""):
            assert "names no file" in viewer.refusal("source", file=file)
            assert "names no file" in viewer.refusal("open", "POST", file=file)
        for replace, words in ((lambda: source.symlink_to(secret), "extension"),
                               (lambda: os.mkfifo(source), "not a regular file"),
                               (lambda: source.write_bytes(b"hidden\0"), "not text"),
                               (lambda: source.write_bytes(b" " * (9 << 20)), "larger than 8 MiB"),
                               (lambda: None, "--source-map")):
            source.unlink()
            replace()
            answer = viewer.ask("source", file=source)
            assert (answer["state"], answer["text"]) == ("unavailable", None)
            assert words in answer["reason"] and answer["lines"]
            assert words in viewer.refusal("open", "POST", file=source)
    with viewing(wick, "--source-map", f"{source}={secret}") as viewer:
        assert "extension" in viewer.ask("source", file=source)["reason"]


def test_a_named_file_that_is_not_source_code(wick, build, folder):
    secret, source = folder / "secret.txt", folder / "liar.c"
    secret.write_text("hidden")
    source.write_text(f'#line 1 "{secret}"\n{SOURCE.read_text()}')
    wick.record(build(str(source), f"-I{PROGRAMS}"), flags=["--embed-sources"])
    with viewing(wick) as viewer:
        answer = viewer.ask("source", file=secret)
    assert answer["text"] is None and "extension" in answer["reason"]


def test_changed_and_moved_sources(wick, build, folder):
    source = record_copy(wick, build)
    moved = source.parent.rename(folder / "new") / source.name
    with viewing(wick, "--source-map", f"{folder}/ol=/absent",
                 "--source-map", f"{folder}/old/=new") as viewer:
        assert viewer.ask("source", file=source)["state"] == "same"
        moved.write_text("edited")
        answer = viewer.ask("source", file=source)
        assert (answer["state"], answer["text"]) == ("changed", "edited")
    assert "two paths" in wick.run("view", "--source-map", "old", status=2).stderr


def test_a_scope_with_a_relative_file(wick, build, copy):
    program = build(str(copy), f"-I{PROGRAMS}", f"-fmacro-prefix-map={copy.parent}/=")
    wick.record(program)
    with viewing(wick) as viewer:
        assert viewer.ask("source", file="viewed.c") == viewer.ask("source", file=copy)
    wick.record(program, flags=["--only", "scopes"])
    with viewing(wick) as viewer:
        assert ".=FOLDER" in viewer.ask("source", file="viewed.c")["reason"]
    with viewing(wick, "--source-map", f".={copy.parent}") as viewer:
        assert viewer.ask("source", file="viewed.c")["state"] == "unchecked"


def test_a_file_that_only_scopes_name_is_checked(wick, build, copy):
    wick.record(build(str(copy), f"-I{PROGRAMS}"), flags=["--only", "scopes"])
    with viewing(wick) as viewer:
        assert viewer.ask("source", file=copy)["state"] == "same"


def test_embedded_sources_win(wick, build):
    source = record_copy(wick, build, flags=["--embed-sources"])
    assert re.search(r"embedded \d+ source files", wick.output.stderr)
    info = wick.json("info")
    assert info["complete"] and "source text" in [part["name"] for part in info["parts"]]
    source.write_text("edited")
    with viewing(wick) as viewer:
        answer = viewer.ask("source", file=source)
    assert (answer["state"], answer["text"]) == ("embedded", SOURCE.read_text())
    wick.record("true", flags=["--embed-sources", "-o", "/dev/null"], status=2)


def test_embedding_keeps_within_the_size(wick, build, folder):
    source = folder / "large.c"
    source.write_text(f"{SOURCE.read_text()}// {os.urandom(1 << 20).hex()}\n")
    said = wick.record(build(str(source), f"-I{PROGRAMS}"),
                       flags=["--embed-sources", "--max-size", "512K"]).stderr
    assert "left out 1 source file that --max-size" in said
    assert wick.json("info")["size"] <= 512 << 10


def test_the_report_quotes_moved_and_embedded_sources(wick, build, folder):
    source = folder / "managed.c"
    source.write_text((PROGRAMS / "managed.c").read_text())
    program = build(str(source), f"-I{PROGRAMS}")
    for flags in (["-o", "profile.wick"], ["-o", "embedded.wick", "--embed-sources"]):
        wick.record(program, flags=["--only", "dispatch", *flags])
    source.rename(folder / "moved.c")
    for arguments, is_quoted in (([], False), (["embedded.wick"], True),
                                 (["--source-map", f"{source}=moved.c"], True)):
        for form in ([], ["--trim"]):
            text = wick.run("report", *arguments, *form, env={"COLUMNS": "300"}).stdout
            assert ("// lost" in text) == is_quoted


def test_the_editor_gets_a_hostile_name_as_one_word(wick, build, folder):
    source = record_copy(wick, build, "-a b;touch made $(touch made) '{line}'.c")
    program, report = make_listener(folder)
    environment = {**os.environ, "WICK_EDITOR": f'"{program}" +{{line}}'}
    with viewing(wick, "--editor", f"'{program}'  -g {{file}}:{{line}}", env=environment) as viewer:
        assert viewer.ask("recording")["has_editor"]
        assert viewer.ask("open", method="POST", file=source, line=7) == {}
        assert hear(report) == ["-g", f"{source}:7"]
    with viewing(wick, env=environment) as viewer:
        viewer.ask("open", method="POST", file=source)
        assert hear(report) == ["+1", str(source)]
    assert not (folder / "made").exists()


def test_an_editor_that_is_unset_absent_or_malformed(wick, viewer, copy):
    assert "--editor" in viewer.refusal("open", "POST", file=copy)
    with viewing(wick, "--editor", "./absent") as other:
        assert "cannot start ./absent" in other.refusal("open", "POST", file=copy)
    assert "unclosed quote" in wick.run("view", "--editor", "a 'b", status=1).stderr
    assert "start with a program" in wick.run("view", "--editor", "{file}", status=1).stderr


def test_the_browser_gets_a_ticket_for_one_visit_by_the_same_user(wick, folder):
    wick.record("true")
    program, report = make_listener(folder)
    visit = ("import http.client, sys; link = http.client.HTTPConnection('127.0.0.1', sys.argv[1]);"
             "link.request('GET', sys.argv[2]); print(link.getresponse().headers['Location'])")
    with viewing(wick, opens=True, env={**os.environ, "BROWSER": str(program)}) as viewer:
        [url] = hear(report)
        assert viewer.root not in url
        ticket = urlsplit(url).path
        if IS_ROOT:
            assert viewer.fetch(ticket).status == 403
        for expected in (viewer.root, "None"):
            led_to = subprocess.check_output(
                [sys.executable, "-c", visit, str(viewer.port), ticket], text=True, **wick.identity)
            assert led_to.strip() == expected


def test_a_port_in_use_and_a_new_token_each_time(wick):
    wick.record("true")
    with viewing(wick, ending=signal.SIGINT) as first:
        failed = wick.run("view", "--no-open", "--port", first.port, status=1)
        assert f"127.0.0.1:{first.port}: Address already in use" in failed.stderr
        with viewing(wick) as second:
            assert second.root != first.root
    wick.run("view", "--port", 65536, status=2)
    assert wick.run("view", "absent.wick", status=1).stdout == ""


def test_cut_off_and_damaged_recordings(wick, program, folder):
    wick.record(program)
    content = (folder / "profile.wick").read_bytes()
    (folder / "cut.wick").write_bytes(content[:-1])
    (folder / "bare.wick").write_bytes(content[:20])
    (folder / "damaged.wick").write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert "--salvage" in wick.run("view", "damaged.wick", status=1).stderr
    for arguments in (["cut.wick"], ["damaged.wick", "--salvage"]):
        with viewing(wick, *arguments) as viewer:
            recording, sites = viewer.ask("recording"), viewer.ask("sites", of="alloc")
            assert not recording["complete"] and recording["caveats"][0] in sites["caveats"]
            assert sites["rows"] == wick.json("top", "--of", "alloc", *arguments)
    with viewing(wick, "bare.wick") as viewer:
        assert viewer.ask("recording")["kinds"] == viewer.ask("units")["rows"] == []
        assert viewer.refusal("tree")


def exported(wick, *arguments):
    page = wick.run("export", "--format", "html", "-o", "-", *arguments).stdout
    assert page.lower().count("</script") == 2 and "<!--" not in page
    assert "default-src 'none'" in page and "connect-src" not in page
    return json.loads(re.search('<script id="answers"[^>]*>(.*?)</script>', page)[1])


def test_an_exported_page_holds_the_servers_answers(wick, viewer):
    answers = exported(wick)
    assert MARKUP in answers["tree wall"]["texts"]
    expected = {name: viewer.ask(name) for name in ("recording", "report", "functions")}
    for row in expected["functions"]["rows"]:
        served = expected[f"annotation {row['id']}"] = viewer.ask("annotation", id=row["id"])
        for place in served["places"]:
            place["text"] = None
        # The server's also name the source files that it could not read.
        stored = answers[f"annotation {row['id']}"]["caveats"]
        served["caveats"] = [caveat for caveat in served["caveats"] if caveat in stored]
    for kind in wick.json("info")["kinds"]:
        expected[f"tree {kind}"] = viewer.ask("tree", of=kind, columns=8000)
        expected[f"sites {kind}"] = viewer.ask("sites", of=kind)
    for measure in ("requested", "allocated", "backing"):
        expected[f"memory {measure}"] = viewer.ask("memory", measure=measure, columns=1500)
        expected[f"peak {measure}"] = viewer.ask("peak", measure=measure)
    for name in ("tree", "sites"):
        for kind in ("alloc", "peak", "live"):
            assert answers[f"{name} {kind}"]["caveats"].pop().endswith("one measure: requested")
    assert answers == expected


def test_an_exported_page_says_how_it_was_filtered(wick, program):
    wick.record(program)
    answers = exported(wick, "--unit", 2, "--category", "heap")
    assert answers["sites alloc"]["total"] == 100
    for name in ("recording", "tree cpu", "sites peak"):
        assert any("unit 2, category heap" in caveat for caveat in answers[name]["caveats"])
    wick.record(program, flags=["--only", "cpu"])
    names = {name for name in exported(wick) if not name.startswith("annotation ")}
    assert names == {"recording", "report", "functions", "tree cpu", "sites cpu"}
