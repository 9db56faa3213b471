"""instcombine on random compares and their junctions, checked for every input, poison included."""

from __future__ import annotations

import random

import pytest
from passes.arithmetic.exhaustive import check

from qedopt.evaluate import integers

WIDTH = 4
PREDICATES = "eq eq ne ne ult ugt ule uge slt sgt sle sge".split()
MIXES = [
    ["add", "add", "add nsw", "add nuw", "sub", "sub nsw", "sub nuw"],
    ["and", "and", "and", "or", "xor", "lshr", "add"],
    ["mul nuw", "mul nsw", "shl", "shl nuw", "shl nsw", "lshr", "ashr", "lshr exact", "udiv", "sdiv", "sdiv exact"],
    ["umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"],
]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.operations = self.random.choice(MIXES)
        self.lines: list[str] = []
        self.values = ["%x"] * self.random.choice([1, 8]) + ["%y"]
        self.variety = self.random.choice([0, 0.2, 0.7])

    def emit(self, text: str) -> str:
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self) -> str:
        power = 1 << self.random.randrange(WIDTH)
        return str(self.random.choice([0, power, -power, power - 1, self.random.getrandbits(WIDTH)]) % (1 << WIDTH))

    def operand(self) -> str:
        return self.random.choice(self.values) if self.random.random() < self.variety else self.constant()

    def value(self) -> str:
        left = self.random.choice(self.values)
        if self.random.random() < 0.35:
            return left
        right = self.operand()
        if self.random.random() < 0.2:
            left, right = right, left
        operation = self.random.choice(self.operations)
        if operation in MIXES[-1]:
            made = self.emit(f"call i{WIDTH} @llvm.{operation}.i{WIDTH}(i{WIDTH} {left}, i{WIDTH} {right})")
        else:
            made = self.emit(f"{operation} i{WIDTH} {left}, {right}")
        self.values.append(made)
        return made

    def condition(self, depth: int) -> str:
        if depth > 0:
            first, second = (self.condition(self.random.randrange(depth)) for _ in range(2))
            forms = ["and i1 {}, {}", "or i1 {}, {}", "select i1 {}, i1 {}, i1 false", "select i1 {}, i1 true, i1 {}"]
            return self.emit(self.random.choice([*forms, *forms, "xor i1 {}, {}"]).format(first, second))
        predicate = self.random.choice(["", "", "", "", "samesign "]) + self.random.choice(PREDICATES)
        roll = self.random.random()
        if roll < 0.05:
            return self.emit(f"trunc {self.random.choice(['', 'nuw', 'nsw'])} i{WIDTH} {self.value()} to i1")
        if roll < 0.15:
            narrow = self.emit(f"trunc i{WIDTH} {self.value()} to i2")
            return self.emit(f"icmp {predicate} i2 {narrow}, {self.random.randrange(4)}")
        return self.emit(f"icmp {predicate} i{WIDTH} {self.value()}, {self.operand()}")

    def module(self) -> str:
        result = self.condition(self.random.choice([0, 1, 1, 1, 2, 2]))
        return "\n".join([f"define i1 @f(i{WIDTH} %x, i{WIDTH} %y) {{", *self.lines, f"  ret i1 {result}", "}"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("batch", range(4))
def test_the_result_refines_the_input(batch: int) -> None:
    for seed in range(batch * 100, batch * 100 + 100):
        check(Generator(seed).module(), [integers.POISON, *range(1 << WIDTH)])
