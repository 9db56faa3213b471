"""instcombine on random integer expressions, checked against their values for every input."""

from __future__ import annotations

import random

import pytest
from passes.arithmetic.exhaustive import check

WIDTH = 4
WIDTHS = [1, 3, WIDTH, 6, 8]
WRAPPING = ["", "", " nsw", " nuw"]
FLAGS = dict.fromkeys(["add", "sub", "mul", "shl"], WRAPPING) | {
    name: ["", "", "", " exact"] for name in ["lshr", "ashr", "udiv", "sdiv"]
}
MIXES = [
    "add add sub sub sub mul shl xor",
    "and and or xor add sub shl lshr ashr mul",
    "add sub mul udiv sdiv urem srem shl lshr and",
    "shl lshr ashr shl lshr add and or",
]


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.opcodes = self.random.choice(MIXES).split()
        self.lines: list[str] = []
        self.values = [("%x", WIDTH), ("%y", WIDTH)]

    def emit(self, text: str, width: int) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        self.values.append((name, width))
        return name

    def constant(self, width: int) -> str:
        power = 1 << self.random.randrange(width)
        choices = [0, 1, -1, power, -power, power - 1, width - 1, self.random.getrandbits(width)]
        return str(self.random.choice(choices) % (1 << width))

    def cast(self, value: str, old: int, new: int) -> str:
        casts = ["trunc", "trunc", "trunc nuw", "trunc nsw"] if new < old else ["zext", "sext", "sext", "zext nneg"]
        return value if old == new else self.emit(f"{self.random.choice(casts)} i{old} {value} to i{new}", new)

    def expression(self, width: int, depth: int) -> str:
        roll = self.random.random()
        if depth <= 0 or roll < 0.1:
            name, old = self.random.choice(self.values)
            return self.cast(name, old, width)
        if roll < 0.3:
            old = self.random.choice(WIDTHS)
            return self.cast(self.expression(old, depth - 1), old, width)
        left = self.expression(width, depth - 1)
        is_constant = self.random.random() < 0.5
        right = self.constant(width) if is_constant else self.expression(width, depth - self.random.randint(1, 3))
        if roll < 0.37:
            return self.emit(f"select i1 {self.expression(1, 1)}, i{width} {left}, i{width} {right}", width)
        if roll < 0.42:
            predicate = self.random.choice(["eq", "ne", "slt", "sgt", "ult", "ugt"])
            return self.cast(self.emit(f"icmp {predicate} i{width} {left}, {right}", 1), 1, width)
        opcode = self.random.choice(self.opcodes)
        if is_constant and self.random.random() < (0.9 if opcode == "sub" else 0.15):
            left, right = right, left
        elif is_constant and "sh" in opcode:
            right = str(self.random.randrange(width))
        return self.emit(f"{opcode}{self.random.choice(FLAGS.get(opcode, ['']))} i{width} {left}, {right}", width)

    def module(self) -> str:
        width = self.random.choice(WIDTHS[1:])
        result = self.expression(width, self.random.randint(2, 5))
        head = f'target datalayout = "n3:4:6:8"\ndefine i{width} @f(i{WIDTH} noundef %x, i{WIDTH} noundef %y) {{'
        return "\n".join([head, *self.lines, f"  ret i{width} {result}", "}"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("batch", range(4))
def test_the_result_refines_the_input(batch: int) -> None:
    for seed in range(batch * 100, batch * 100 + 100):
        check(Generator(seed).module(), range(1 << WIDTH))
