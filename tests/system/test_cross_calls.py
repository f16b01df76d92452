"""The source cross-calls, on examples/commit."""
import os
import subprocess

import pytest
from harness import ROOT

EXAMPLE = ROOT / "examples/commit"
SHOOTDOWN = "TLB shootdown"

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")


@pytest.fixture(scope="module")
def commit(shared):
    subprocess.run(["make", "-sf", EXAMPLE / "Makefile"], cwd=shared, check=True)
    return shared / "commit"


def line_with(text):
    lines = (EXAMPLE / "commit.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def shootdowns_at(wick, text):
    return sum(row["value"] for row in wick.json("top", "--of", "cross-calls")
               if row["label"] == SHOOTDOWN and row["line"] == line_with(text)
               and row["file"].endswith("commit.c"))


@pytest.mark.parametrize("hidden", [None, "ipi"])
def test_munmap_shoots_down_tlbs(wick_tracing, commit, hiding, hidden):
    if hidden:
        hiding(wick_tracing, hidden)
    # The other thread is interrupted only while it runs, which on a busy machine is seldom.
    for commits in (100, 1000, 10000):
        wick_tracing.record(commit, "mmap", "file", commits, flags=["--only", "cross-calls"])
        if found := shootdowns_at(wick_tracing, "if (munmap("):
            break
    assert 0 < found <= 2 * commits
    if hidden:
        assert "only TLB shootdowns" in wick_tracing.gaps()


def test_writing_with_dsync_shoots_down_none(wick_tracing, commit):
    wick_tracing.record(commit, "dsync", "file", 200, flags=["--only", "cross-calls,io"])
    assert wick_tracing.under("commit_through_write", "--of", "disk") == 200 * 4096
    stacks = wick_tracing.stacks("--of", "cross-calls")
    assert not [stack for stack, _ in stacks
                if "commit_through_write" in stack and stack[-1] == SHOOTDOWN]
    # The disk's interrupts land on the computing thread, and wake the other.
    assert not [stack for stack, _ in stacks
                if {"handle_irq_event", "handle_softirqs", "__do_softirq"} & set(stack)]
