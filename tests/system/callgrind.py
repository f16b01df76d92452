"""Runs a program under callgrind, and reads how often each instruction and each jump ran."""
import os
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

OPTIONS = [
    "--tool=callgrind", "--quiet", "--dump-instr=yes", "--collect-jumps=yes", "--dump-line=no",
    "--compress-pos=no", "--separate-recs=1",
    # Otherwise the instructions of a PLT entry are added to the call that leads there.
    "--skip-plt=no",
    # A dump resets the counts, which a child would otherwise inherit and report again.
    "--dump-before=fork"]
NAMED = re.compile(r"c?ob=\((\d+)\)(?: (.*))?")


@dataclass
class Counts:
    """Of one module, by the addresses in its ELF file."""
    executed: Counter = field(default_factory=Counter)
    # For each instruction, how often control went to each target other than by falling through.
    # A target outside the module's .text, such as a PLT entry, is None.
    targets: defaultdict = field(default_factory=lambda: defaultdict(Counter))

    def drop_repeats(self):
        """callgrind runs a `rep` instruction as a loop that jumps to itself. It ran once."""
        for address, targets in self.targets.items():
            self.executed[address] -= targets.pop(address, 0)


def read_dump(path, modules):
    names, module, callee_module, transfer = {}, None, None, None
    for line in path.read_text(errors="replace").splitlines():
        if line.startswith("0x"):
            address, *cost = line.split()
            if transfer:
                # This line is the transfer's source, and its cost is that of the callee.
                module.targets[int(address, 16)][transfer[0]] += transfer[1]
            elif cost:
                module.executed[int(address, 16)] += int(cost[0])
            transfer = None
        elif line.startswith(("jump=", "jcnd=", "calls=")):
            # A jump to a function's entry or to another module is listed as a call.
            count, target = line.split("=")[1].split()
            is_inside = callee_module is None or callee_module is module
            transfer = (int(target, 16) if is_inside else None, int(count.split("/")[0]))
            callee_module = None
        elif named := NAMED.match(line):
            found = modules[os.path.realpath(names.setdefault(named[1], named[2]))]
            module, callee_module = (module, found) if line[0] == "c" else (found, None)


def run_callgrind(command, **options):
    """The program's output, and the Counts of all its processes by each module's real path."""
    modules = defaultdict(Counts)
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.run(
            ["valgrind", *OPTIONS, f"--callgrind-out-file={folder}/%p", *command], check=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, timeout=400, **options)
        for dump in Path(folder).iterdir():
            read_dump(dump, modules)
    for counts in modules.values():
        counts.drop_repeats()
    return output.stdout, dict(modules)
