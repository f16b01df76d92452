"""Compares wick's counts with callgrind's, instruction by instruction and branch by branch.

The extent of each function comes from nm, so an instruction that wick overlooks is missed too.
"""
import bisect
import os
import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass, field

COLD = re.compile(r"\.cold(\.\d+)?$")


@dataclass
class Function:
    symbol: str
    entry: int
    parts: list
    names: list = field(default_factory=list)  # demangled, with those of its aliases

    def holds(self, address):
        return any(address in part for part in self.parts)


def list_symbols(path, *flags):
    output = subprocess.check_output(["nm", "--defined-only", "--print-size", "--no-sort",
                                      "--quiet", "--without-symbol-versions", *flags, path],
                                     text=True)
    found = (re.fullmatch(r"(\w{16}) (\w{16}) [tTW] (.*)", line) for line in output.splitlines())
    return [(int(match[1], 16), int(match[2], 16), match[3]) for match in found if match]


def functions_of(path):
    """By entry address."""
    table = [] if list_symbols(path) else ["--dynamic"]
    functions, cold_parts, by_symbol = {}, [], defaultdict(list)
    for (address, size, symbol), (_, _, name) in zip(list_symbols(path, *table),
                                                     list_symbols(path, *table, "--demangle")):
        part = range(address, address + size)
        if COLD.search(symbol):
            cold_parts.append((COLD.sub("", symbol), part))
        else:
            function = functions.setdefault(address, Function(symbol, address, [part]))
            function.names.append(name)
            by_symbol[symbol].append(function)
    for symbol, part in cold_parts:
        if len(by_symbol[symbol]) == 1:
            by_symbol[symbol][0].parts.append(part)
    return functions


def counted_rows(wick, path):
    """The rows of each function of a module that wick counted, by entry address."""
    functions, module = defaultdict(list), os.path.realpath(path)
    for row in wick.json("annotate", "profile.wick", "*"):
        if row["count"] is not None and row["module"] == module:
            functions[row["address"] - row["offset"]].append(row)
    return dict(functions)


def jump_differences(row, following, targets, addresses):
    """`following` is the next instruction's address, and `addresses` all of the function's."""
    if row["flow"] == "branch":
        taken = sum(count for target, count in targets.items() if target != following)
        if row["taken"] != taken and row["targets"][0]["address"] != following:
            yield f"is taken {row['taken']} times, not {taken}"
    elif row["flow"] == "indirect":
        ours, theirs = Counter(), Counter()
        for edge in row["targets"]:
            ours[edge["address"] if edge["address"] in addresses else None] += edge["count"]
        for target, count in targets.items():
            theirs[target if target in addresses else None] += count
        # callgrind takes a jump out of a frame, as in longjmp, for a return, and lists no target.
        theirs[None] += row["count"] - theirs.total()
        if +ours != +theirs:
            yield f"goes to {dict(ours)}, not {dict(theirs)}"


class Oracle:
    """What callgrind saw of one module."""

    def __init__(self, path, modules):
        self.counts = modules[os.path.realpath(path)]
        self.functions = functions_of(path)
        self.executed = sorted(+self.counts.executed)

    def executed_in(self, function):
        for part in function.parts:
            yield from self.executed[bisect.bisect_left(self.executed, part.start):
                                     bisect.bisect_left(self.executed, part.stop)]

    def called(self):
        return [function for function in self.functions.values() if any(self.executed_in(function))]

    def calls_of(self, function, rows):
        """A jump back to the entry is no call."""
        loops = sum(self.counts.targets.get(row["address"], {}).get(function.entry, 0)
                    for row in rows if row["flow"] != "call")
        return self.counts.executed[function.entry] - loops

    def differences(self, function, rows):
        addresses = {row["address"] for row in rows}
        if rows[0]["calls"] != (calls := self.calls_of(function, rows)):
            yield f"{function.symbol}: has {rows[0]['calls']} calls, not {calls}"
        for address in self.executed_in(function):
            if address not in addresses:
                yield f"{function.symbol}: {address:#x} ran, and has no row"
        for row in rows:
            address = row["address"]
            faults = list(jump_differences(row, address + row["length"],
                                           self.counts.targets.get(address, {}), addresses))
            if row["count"] != self.counts.executed[address]:
                faults.append(f"ran {row['count']} times, not {self.counts.executed[address]}")
            for fault in faults:
                yield f"{function.symbol}: {address:#x} `{row['text']}` {fault}"

    def all_differences(self, counted):
        return [difference for entry, rows in counted.items()
                for difference in self.differences(self.functions[entry], rows)]
