"""Random nests of loops over narrow integers, and runs of them in the interpreter."""

import random

from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.outcome import EXITED, RETURNED, Stop
from qedopt.evaluate.representation import POISON

PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]
ARGUMENTS = 3
DATA = "@data = global [256 x i8] [" + ", ".join(f"i8 {index * 37 % 127}" for index in range(256)) + "]"
MIDDLE = "getelementptr (i8, ptr @data, i64 128)"


class _Writer:
    """Each header starts with an i1 phi named `again...`, which is true after a backedge."""

    def __init__(self, rng, has_pointers):
        self.has_pointers = has_pointers
        self.rng = rng
        self.width = rng.choice([3, 4, 4, 5])
        self.type = f"i{self.width}"
        self.wide = f"i{self.width + rng.choice([1, 3, 6])}"
        self.flag_share = rng.choice([0, 0.3, 0.7])
        self.stop_share = rng.choice([0, 0, 0.3])
        self.observes = rng.random() < 0.6
        self.lines = []
        self.count = 0
        self.block = "entry"

    def name(self, stem="v"):
        self.count += 1
        return f"{stem}{self.count}"

    def emit(self, text):
        name = "%" + self.name()
        self.lines.append(f"  {name} = {text}")
        return name

    def start(self, label):
        self.lines.append(f"{label}:")
        self.block = label

    def constant(self):
        half = 1 << self.width - 1
        return str(self.rng.choice([0, 1, 1, -1, 2, 3, -2, half - 1, -half, self.rng.randrange(-half, half)]))

    def pick(self, values, constant_share=0.35):
        if self.rng.random() < constant_share:
            return self.constant()
        return self.rng.choice(values[-4:] if self.rng.random() < 0.6 else values)

    def flags(self):
        return self.rng.choice([" nsw", " nsw", " nuw", " nuw nsw"]) if self.rng.random() < self.flag_share else ""

    def widen(self, value):
        return self.emit(f"{self.rng.choice(['sext', 'zext'] * 4 + ['zext nneg'])} {self.type} {value} to {self.wide}")

    def compare(self, left, right):
        predicate = "samesign " * (self.rng.random() < self.flag_share / 8) + self.rng.choice(PREDICATES)
        if self.rng.random() < 0.2:
            left, right = right, left
        if self.rng.random() < 0.15:
            return self.emit(f"icmp {predicate} {self.wide} {self.widen(left)}, {self.widen(right)}")
        return self.emit(f"icmp {predicate} {self.type} {left}, {right}")

    def condition(self, values, others):
        first = self.compare(self.pick(values, 0), self.pick(others))
        if self.rng.random() < 0.85:
            return first
        second = self.compare(self.pick(values, 0), self.pick(others))
        forms = ["and i1 {}, {}", "or i1 {}, {}", "select i1 {}, i1 {}, i1 false", "select i1 {}, i1 true, i1 {}"]
        return self.emit(self.rng.choice(forms).format(first, second))

    def observe(self, type, value):
        if self.observes:
            self.lines.append(f"  call void @see.{type}({type} {value})")

    def advance(self, pointer, index):
        flags = self.rng.choice(["", "inbounds", "inbounds", "nuw"]) if self.flag_share else ""
        return self.emit(f"getelementptr {flags} {self.rng.choice(['i8', 'i16'])}, ptr {pointer}, {self.type} {index}")

    def read(self, pointer):
        return self.emit(f"trunc i8 {self.emit(f'load i8, ptr {pointer}')} to {self.type}")

    def diamond(self, left, right):
        top, side, join = self.block, self.name("side"), self.name("join")
        self.lines.append(f"  br i1 {self.compare(left, right)}, label %{side}, label %{join}")
        self.start(side)
        self.observe("i1", self.compare(self.emit(f"add {self.type} {left}, {self.constant()}"), right))
        self.lines.append(f"  br label %{join}")
        self.start(join)
        return self.emit(f"phi {self.type} [ {left}, %{side} ], [ {right}, %{top} ]")

    def checked(self, left, right):
        """The result and the overflow bit."""
        pair = f"{{ {self.type}, i1 }}"
        stem = self.rng.choice("su") + self.rng.choice(["add", "add", "sub", "mul"])
        call = self.emit(f"call {pair} @llvm.{stem}.with.overflow({self.type} {left}, {self.type} {right})")
        parts = [self.emit(f"extractvalue {pair} {call}, {index}") for index in range(2)]
        self.observe("i1", parts[1])
        return parts

    def compute(self, values):
        rng, type = self.rng, self.type
        left, right = self.pick(values, 0), self.pick(values, 0.5)
        kind = rng.randrange(17)
        if kind < 4:
            opcode = rng.choice(["add", "add", "sub", "mul"])
            if rng.random() < 0.3:
                values.append(self.emit(f"{opcode} {type} {left}, {right}"))
            values.append(self.emit(f"{opcode}{self.flags()} {type} {left}, {right}"))
        elif kind == 4:
            opcode = rng.choice(["shl" + self.flags(), "lshr", "ashr", "udiv", "urem", "sdiv", "srem"])
            values.append(self.emit(f"{opcode} {type} {left}, {rng.randrange(1, self.width)}"))
        elif kind == 5:
            values.append(self.emit(f"{rng.choice(['and', 'xor', 'or', 'urem', 'sdiv'])} {type} {left}, {right}"))
        elif kind == 6:
            stem = rng.choice(["smax", "smin", "umax", "umin", "usub.sat", "uadd.sat", "sadd.sat"])
            values.append(self.emit(f"call {type} @llvm.{stem}({type} {left}, {type} {right})"))
        elif kind == 7:
            values.append(self.emit(f"select i1 {self.compare(left, right)}, {type} {left}, {type} {right}"))
        elif kind < 10:
            wide = self.emit(f"add {self.wide} {self.widen(left)}, {self.widen(right)}")
            self.observe(self.wide, wide)
            values.append(self.emit(f"trunc {self.wide} {wide} to {type}"))
        elif kind < 13:
            self.observe("i1", self.compare(left, right))
        elif kind == 13:
            values.append(self.diamond(left, right))
        elif kind == 14:
            values.append(self.checked(left, right)[0])
        elif kind == 15:
            amount = rng.randrange(1, self.width)
            shifted = self.emit(f"shl {type} {left}, {rng.randrange(amount, self.width)}")
            if rng.random() < 0.5:
                shifted = self.emit(f"add {type} {shifted}, {self.constant()}")
            values.append(self.emit(f"{rng.choice(['ashr', 'lshr', 'or disjoint'])} {type} {shifted}, {amount}"))
        elif rng.random() < 0.3:
            self.lines.append(f"  call void @llvm.assume(i1 {self.compare(left, right)})")
        if rng.random() < self.stop_share:
            self.lines.append("  call void @may_stop()")

    def statements(self, values, depth):
        for _ in range(self.rng.randrange(3)):
            self.compute(values)
        if depth < 3 and self.rng.random() < (1, 0.35, 0.1)[depth]:
            self.loop(values, depth + 1)

    def loop(self, outer, depth):
        rng, type = self.rng, self.type
        entry, header, exit = self.name("before"), self.name("loop"), self.name("exit")
        starts = [self.pick(outer, 0.5) for _ in range(rng.randint(1, 3))]
        bounds = [self.pick(outer, 0.3), self.pick(outer, 0.3)]
        leaving = []
        cursor = "%" + self.name("p") if self.has_pointers and rng.random() < 0.7 else None
        first, end = [self.advance(MIDDLE, self.pick(outer)) if cursor else None for _ in range(2)]
        is_guarded = rng.random() < 0.5
        if is_guarded:
            self.lines.append(f"  br i1 {self.compare(starts[0], bounds[0])}, label %{entry}, label %{exit}")
            leaving.append(f"[ {self.pick(outer)}, %{self.block} ]")
        else:
            self.lines.append(f"  br label %{entry}")
        self.start(entry)
        self.lines.append(f"  br label %{header}")
        self.start(header)
        place = len(self.lines)
        phis = ["%" + self.name("i") for _ in starts]
        values = outer + phis
        cursors = [cursor]
        if cursor and rng.random() < 0.6:
            values.append(self.read(cursor))

        def leave(tested, stay, overflow=None):
            if rng.random() < 0.05:
                case = f"{type} {self.constant()}, label %{exit}"
                self.lines.append(f"  switch {type} {rng.choice(tested)}, label %{stay} [ {case} ]")
            else:
                condition = overflow or self.condition(tested, bounds if rng.random() < 0.85 else values)
                if cursor and rng.random() < 0.5:
                    condition = self.emit(
                        f"icmp {rng.choice(['ne', 'ne', 'ult', 'ule', 'ugt'])} ptr {cursors[-1]}, {end}"
                    )
                targets = [stay, exit] if rng.random() < (0.1 if overflow else 0.7) else [exit, stay]
                self.lines.append(f"  br i1 {condition}, label %{targets[0]}, label %{targets[1]}")
            leaving.append(f"[ {self.pick(values, 0.1)}, %{self.block} ]")

        early = rng.choice([0, 0, 1, 1, 2])
        for _ in range(early):
            self.statements(values, 3)
            stay = self.name("body")
            leave(phis[:1] if rng.random() < 0.7 else values, stay)
            self.start(stay)
        self.statements(values, depth)
        updates = []
        for phi in phis:
            step = rng.choice(["1", "1", "-1", self.constant(), self.pick(outer), self.pick(values)])
            opcode = rng.choice(["add"] * 8 + ["sub", "sub", "mul", "lshr"])
            updates.append(self.emit(f"{opcode}{'' if opcode == 'lshr' else self.flags()} {type} {phi}, {step}"))
        if cursor:
            cursors.append(self.advance(cursor, rng.choice(["1", "1", "-1", "2", self.pick(outer)])))
        overflow = None
        if rng.random() < 0.08:
            updates[0], overflow = self.checked(phis[0], self.constant())
        values += updates
        if rng.random() < 0.1:
            updates[-1] = rng.choice(values)
        self.statements(values, 3)
        if not early or rng.random() < 0.4:
            leave(rng.choice([updates[:1], updates[:1], phis, values]), header, overflow)
        else:
            self.lines.append(f"  br label %{header}")
        if cursor:
            self.lines.insert(place, f"  {cursor} = phi ptr [ {first}, %{entry} ], [ {cursors[1]}, %{self.block} ]")
        self.lines[place:place] = [f"  %{self.name('again')} = phi i1 [ false, %{entry} ], [ true, %{self.block} ]"] + [
            f"  {phi} = phi {type} [ {start}, %{entry} ], [ {update}, %{self.block} ]"
            for phi, start, update in zip(phis, starts, updates, strict=True)
        ]
        self.start(exit)
        outer.append(self.emit(f"phi {type} {', '.join(leaving)}"))
        if not is_guarded and rng.random() < 0.3:
            outer.append(self.read(cursor) if cursor else phis[0])


def random_nest(seed, has_pointers=False):
    """The text of a module with a function `f`."""
    writer = _Writer(random.Random(seed), has_pointers)
    type = writer.type
    values = [f"%a{index}" for index in range(ARGUMENTS)]
    parameters = ", ".join(f"{type} {value}" for value in values)
    for _ in range(writer.rng.choice([1, 1, 2])):
        writer.statements(values, 0)
    result = values[-1]
    writer.statements(values, 3)
    lines = [f'target datalayout = "n{writer.width}:{writer.wide[1:]}"', DATA, "declare void @may_stop()"]
    lines += [f"declare void @see.{each}({each}) nounwind willreturn" for each in ("i1", type, writer.wide)]
    lines.append(f"define {type} @f({parameters}) {writer.rng.choice(['', 'mustprogress'])} {{\nentry:")
    return "\n".join([*lines, *writer.lines, f"  ret {type} {result}", "}", ""])


def run(function, arguments, patience, cache, steps=1500):
    """The outcome, or None if the run is undefined or does not end. `may_stop` returns `patience` times."""
    asked = []

    def external(event, state):
        if event.name == "may_stop":
            asked.append(event)
            if len(asked) > patience:
                raise Stop(EXITED, "stopped", 0)

    outcome = interpret(function, arguments, external=external, step_limit=steps, record=True, cache=cache)
    return outcome if outcome.kind in (RETURNED, EXITED) else None


def random_inputs(function, rng, count):
    """Pairs of arguments and patience."""
    size = 1 << function.arguments[0].type.width
    for _ in range(count):
        arguments = [POISON if rng.random() < 0.04 else rng.randrange(size) for _ in range(ARGUMENTS)]
        yield arguments, rng.randrange(40)


def _observed(outcome):
    return [outcome.kind, outcome.value] + [each for call in outcome.calls for each in (call.name, *call.arguments)]


def assert_refines(found, expected, context):
    assert found is not None, context
    assert len(_observed(found)) == len(_observed(expected)), context
    for old, new in zip(_observed(expected), _observed(found), strict=True):
        assert old is POISON or old == new, context
