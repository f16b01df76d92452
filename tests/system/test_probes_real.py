"""--probe on the distribution's Python and PostgreSQL."""
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import ORDINARY_USER, SECOND, identity_of

PYTHON = "/usr/bin/python3"
COLLECTOR = """
import gc, os
for _ in range(25):
    gc.collect()
print(sum(generation["collections"] for generation in gc.get_stats()), flush=True)
os._exit(0)
"""
SLOW, QUICK = "SELECT pg_sleep(0.2)", "SELECT 'quick', 6 * 7"


def require(wick, program, name):
    if name not in [row["name"] for row in wick.json("probes", program)]:
        pytest.skip(f"{program} was built without USDT probes")


def test_python_collections(wick_probing):
    require(wick_probing, PYTHON, "gc__start")
    flags = ["--probe", "usdt:python:gc__start..gc__done"]
    collections = int(wick_probing.record(PYTHON, "-S", "-c", COLLECTOR, flags=flags).stdout)
    rows = wick_probing.json("hist", "--of", "probe:gc__start")
    assert sum(row["count"] for row in rows) == collections
    rows = wick_probing.json("top", "--of", "probe:gc__start")
    assert sum(row["count"] for row in rows if row["label"] == "2") == 25


def test_postgresql_queries(wick_probing, folder):
    servers = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    if not servers:
        pytest.skip("needs PostgreSQL, which 'scripts/setup test' installs")
    tools, user = servers[-1].parent, identity_of(ORDINARY_USER)
    require(wick_probing, servers[-1], "query__start")

    def run(tool, *arguments):
        return subprocess.run([tools / tool, *arguments], cwd=folder, capture_output=True,
                              env={"PGHOST": str(folder), "PGDATABASE": "postgres"}, **user)

    run("initdb", "--no-sync", "--no-locale", "-A", "trust", "data").check_returncode()
    as_user = ["setpriv", f"--reuid={user['user']}", f"--regid={user['group']}", "--clear-groups"]
    server = [servers[-1], "-D", "data", "-k", folder, "-F", "-c", "listen_addresses="]
    spec = "usdt:postgresql:query__start..query__done:args=str(arg0)"
    with wick_probing.start("record", "--only", "scopes", "--probe", spec, "--", *as_user, *server,
                            env={}) as recorder:
        try:
            while run("pg_isready").returncode:
                assert recorder.poll() is None, recorder.stderr.read()
                time.sleep(0.1)
            start = time.monotonic()
            run("psql", "-Xc", SLOW).check_returncode()
            elapsed = time.monotonic() - start
            run("psql", "-X", "-c", "SELECT 1 / 0", *["-c", QUICK] * 20)
        finally:
            recorder.send_signal(signal.SIGINT)
            errors = recorder.communicate()[1]
    assert recorder.returncode == 0, errors
    rows = {row["label"]: row for row in wick_probing.json("top", "--of", "probe:query__start")}
    assert {label: row["count"] for label, row in rows.items()} == {SLOW: 1, QUICK: 20}
    assert 0.2 * SECOND <= rows[SLOW]["value"] <= elapsed * SECOND
    counts = ["--of", "probe:query__start", "--weight", "count"]
    assert wick_probing.under("PostgresMain", *counts) == 21
    assert "1 hit left out, with no end" in errors


def test_a_report_of_everything_fits_a_screen(wick_probing):
    require(wick_probing, PYTHON, "gc__start")
    flags = ["--with", "io,calls,faults,cross-calls", "--probe", "usdt:python:gc__start..gc__done"]
    script = "import socket, subprocess; subprocess.check_output(['echo']); " \
             "a, b = socket.socketpair(); a.send(b'x')"
    wick_probing.record(PYTHON, "-c", script, flags=flags)
    report = wick_probing.run("report").stdout
    assert "Network I/O" in report and len(report.splitlines()) <= 52
