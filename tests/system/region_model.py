"""Makes a random script for interpreter.c, and works out its answers in the plainest way.

Every live block is kept, and a question is answered by going through the whole history.
"""
import random
from collections import Counter, namedtuple

MEASURES = ("requested", "allocated", "backing")
CATEGORIES = ("nodes", "tables", "code")

# Who a block is charged to. `units` are the names of all the units that it lies in.
Owner = namedtuple("Owner", "scopes units category")


class Region:
    def __init__(self, slot, category):
        self.slot, self.category = slot, category
        self.allocations, self.backing, self.marks, self.blocks = [], [], [], {}


class Unit:
    def __init__(self, name, outer):
        self.names, self.backing, self.visitors, self.slot = (*outer, name), [], 0, None


def line(thread, operation, word="-", *numbers):
    return " ".join(map(str, (thread, operation, word, *numbers, *[0] * (4 - len(numbers)))))


class Model:
    def __init__(self, seed, steps, periods):
        self.random = random.Random(seed)
        self.script, self.history, self.created = [], [], []
        self.regions, self.units, self.open_units = [], [], []
        self.stacks = [[], [], []]  # of ("scope", name), ("unit", unit) or ("visit", unit)
        self.slots = self.period = 0
        for self.period in range(periods):
            # These empty units tell the test when each period starts.
            self.script += [line(0, "sleep", "-", 2), line(0, "unit", f"period{self.period}"),
                            line(0, "finish"), line(0, "sleep", "-", 2)]
            for _ in range(steps):
                self.step()

    def do(self, *words):
        self.script.append(line(self.thread, *words))

    def slot(self):
        self.slots += 1
        return self.slots

    def unit(self):
        units = [unit for kind, unit in self.stacks[self.thread] if kind != "scope"]
        return units[-1] if units else None

    def owner(self, category):
        scopes = tuple(name for kind, name in self.stacks[self.thread] if kind == "scope")
        return Owner(scopes, self.unit().names if self.unit() else (), category)

    def gain(self, category, *amount):
        block = [self.owner(category), list(amount)]
        self.history.append((self.period, block[0], amount))
        return block

    def lose(self, blocks):
        for owner, amount in blocks:
            self.history.append((self.period, owner, tuple(-part for part in amount)))

    def change_backing(self, held, category):
        total = sum(amount[2] for _, amount in held)
        if not total or self.random.random() < 0.6:
            size = self.random.randint(1, 50000)
            held.append(self.gain(category, 0, 0, size))
            return size
        left = size = self.random.randint(1, total)
        while left:
            part = min(left, held[-1][1][2])
            self.lose([(held[-1][0], (0, 0, part))])
            held[-1][1][2] -= part
            left -= part
            if not held[-1][1][2]:
                held.pop()
        return -size

    def step(self):
        self.thread = self.random.randrange(3)
        choice = self.random.random()
        if choice < 0.25:
            self.change_activity(self.stacks[self.thread])
        elif choice < 0.28 and self.unit():
            self.do("cache", "-", self.change_backing(self.unit().backing, "cache"))
        elif choice < 0.31 or not self.regions:
            region = Region(self.slot(), self.random.choice(CATEGORIES))
            self.regions.append(region)
            self.created.append(self.owner(region.category))
            self.do("create", region.category, region.slot)
        else:
            self.use_region(self.random.choice(self.regions))

    def change_activity(self, stack):
        choice = self.random.random()
        if stack and (choice < 0.5 or len(stack) > 5):
            kind, unit = stack[-1]
            if kind == "unit" and unit.visitors:
                return
            stack.pop()
            self.do({"scope": "end", "unit": "finish", "visit": "leave"}[kind])
            if kind == "visit":
                unit.visitors -= 1
            elif kind == "unit":
                self.open_units.remove(unit)
                self.lose(unit.backing)
        elif choice < 0.85:
            stack.append(("scope", self.random.choice(("parse", "inline", "inline", "emit"))))
            self.do("begin", stack[-1][1])
        elif choice < 0.93 or not self.open_units:
            unit = Unit(f"unit{len(self.units)}", self.unit().names if self.unit() else ())
            unit.slot = self.slot()
            self.units.append(unit)
            self.open_units.append(unit)
            stack.append(("unit", unit))
            self.do("unit", unit.names[-1])
            self.do("handle", "-", unit.slot)
        else:
            unit = self.random.choice(self.open_units)
            unit.visitors += 1
            stack.append(("visit", unit))
            self.do("enter", "-", unit.slot)

    def use_region(self, region):
        choice, address = self.random.random(), self.random.randrange(8)
        size = self.random.randrange(1 << self.random.randrange(14))
        sizes = (size, size + self.random.randrange(16))
        if choice < 0.5:
            region.allocations.append(self.gain(region.category, *sizes, 0))
            self.do("alloc", "-", region.slot, *sizes)
        elif choice < 0.7 and address in region.blocks:
            self.lose([region.blocks.pop(address)])
            self.do("free", "-", region.slot, address)
        elif choice < 0.7:
            region.blocks[address] = self.gain(region.category, *sizes, 0)
            self.do("block", "-", region.slot, *sizes, address)
        elif choice < 0.82:
            change = self.change_backing(region.backing, region.category)
            self.do("backing", "-", region.slot, change)
        elif choice < 0.9 or (choice < 0.96 and not region.marks):
            region.marks.append((self.slot(), len(region.allocations)))
            self.do("mark", "-", region.slot, region.marks[-1][0])
        elif choice < 0.96:
            del region.marks[self.random.randrange(len(region.marks)) + 1:]
            slot, position = region.marks[-1]
            self.lose(region.allocations[position:])
            del region.allocations[position:]
            self.do("rewind", "-", region.slot, slot)
        else:
            self.regions.remove(region)
            self.lose([*region.allocations, *region.backing, *region.blocks.values()])
            self.do("destroy", "-", region.slot)

    def answer(self, kind, measure, category=None, unit=None, first=0, last=None):
        """Bytes by path of scopes, for the periods from `first` up to but not including `last`."""
        live, gained, peak = Counter(), Counter(), None
        for period, owner, amount in self.history:
            if period >= first and peak is None:
                peak = live.copy()
            if last is not None and period >= last:
                break
            if category not in (None, owner.category) or unit not in (None, *owner.units):
                continue
            size = amount[MEASURES.index(measure)]
            live[owner.scopes] += size
            if period >= first and size > 0:
                gained[owner.scopes] += size
                if sum(live.values()) > sum(peak.values()):
                    peak = live.copy()
        return +{"alloc": gained, "peak": peak, "live": live}[kind]
