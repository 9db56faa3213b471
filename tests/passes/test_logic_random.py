"""Random trees of logic, selects and min/max: the passes must end, and leave code that refines the original."""

from __future__ import annotations

import random
import warnings

import pytest

import qedopt
from qedopt.driver.runner import Runner
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.representation import POISON
from qedopt.passes.pipeline import parse_pipeline

CONSTANTS = [0, 0, 1, -1, -1, 2, 3, 4, 7, -8, -2, -4]
PREDICATES = ["eq", "eq", "eq", "ne", "ult", "ugt", "slt", "sgt", "ule", "sge", "samesign ult"]
OPERATIONS = [
    "and",
    "and",
    "or",
    "or",
    "xor",
    "xor",
    "or disjoint",
    "add",
    "add nsw",
    "sub",
    "sub nuw",
    "shl",
    "lshr exact",
]
INTRINSICS = ["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat"]


class Writer:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.values = {"i4": ["%x", "%y"], "i1": ["%c", "%d"]}
        self.lines: list[str] = []

    def pick(self, type: str, constant_odds: float = 0.0) -> str:
        if self.rng.random() < constant_odds:
            return str(self.rng.choice(CONSTANTS)) if type == "i4" else self.rng.choice(["true", "false"])
        values = self.values[type]
        return self.rng.choice(values[-2:] if self.rng.random() < 0.6 else values)

    def emit(self, type: str, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        self.values.setdefault(type, []).append(name)
        return name

    def step(self, type: str) -> str:
        rng = self.rng
        left, right = self.pick(type), self.pick(type, 0.4 if type == "i4" else 0.0)
        kind = rng.choice(["binary", "binary", "binary", "not", "select", "select", "other", "other"])
        if kind == "binary":
            return self.emit(
                type, f"{rng.choice(OPERATIONS if type == 'i4' else OPERATIONS[:7])} {type} {left}, {right}"
            )
        if kind == "not":
            return self.emit(type, f"xor {type} {left}, -1")
        if kind == "select":
            condition = self.compare() if rng.random() < 0.5 else self.pick("i1")
            return self.emit(
                type, f"select i1 {condition}, {type} {self.pick(type, 0.3)}, {type} {self.pick(type, 0.3)}"
            )
        if type == "i1":
            return self.compare() if rng.random() < 0.8 else self.checked(1)
        kind = rng.choice(["call", "call", "call", "cast", "count", "checked"])
        if kind == "cast":
            return self.emit(type, f"{rng.choice(['zext', 'sext'])} i1 {self.pick('i1')} to i4")
        if kind == "count":
            name = rng.choice(["abs", "ctlz", "cttz"])
            return self.emit(type, f"call i4 @llvm.{name}.i4(i4 {left}, i1 {self.pick('i1', 1.0)})")
        if kind == "checked":
            return self.checked(0)
        return self.emit(type, f"call i4 @llvm.{rng.choice(INTRINSICS)}.i4(i4 {left}, i4 {right})")

    def compare(self) -> str:
        return self.emit("i1", f"icmp {self.rng.choice(PREDICATES)} i4 {self.pick('i4')}, {self.pick('i4', 0.6)}")

    def checked(self, index: int) -> str:
        if "pair" not in self.values:
            name = self.rng.choice("su") + self.rng.choice(["add", "sub", "mul"])
            self.emit(
                "pair",
                f"call {{i4, i1}} @llvm.{name}.with.overflow.i4(i4 {self.pick('i4')}, i4 {self.pick('i4', 0.6)})",
            )
        return self.emit("i1" if index else "i4", f"extractvalue {{i4, i1}} {self.values['pair'][0]}, {index}")


def random_function(rng: random.Random) -> str:
    writer = Writer(rng)
    boolean_odds = rng.choice([0.0, 0.3, 0.9])
    type = result = ""
    for _ in range(rng.randint(2, 7)):
        type = "i1" if rng.random() < boolean_odds else "i4"
        result = writer.step(type)
    body = "\n".join(writer.lines)
    defined = rng.choice(["", "noundef "])
    return f"define {type} @f(i4 {defined}%x, i4 %y, i1 {defined}%c, i1 %d) {{\n{body}\n  ret {type} {result}\n}}\n"


def check(seed: int, pipeline: str) -> None:
    rng = random.Random(seed)
    source = random_function(rng)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        target = "".join(Runner(parse_pipeline(pipeline)).run_text(source.encode(), "random.ll"))
    before, after = qedopt.parse(source).function("f"), qedopt.parse(target).function("f")
    for _ in range(40):
        inputs = [POISON if rng.random() < 0.1 else rng.randrange(limit) for limit in (16, 16, 2, 2)]
        old = interpret(before, inputs)
        if old.kind == "returned" and old.value != POISON:
            new = interpret(after, inputs)
            assert (new.kind, new.value) == (old.kind, old.value), f"{inputs}\n{source}\n{target}"


@pytest.mark.parametrize("pipeline", ["instsimplify", "instcombine"])
def test_random_logic_is_refined(pipeline: str) -> None:
    for seed in range(250):
        check(seed, pipeline)
