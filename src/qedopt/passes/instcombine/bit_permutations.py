"""Finds a byte swap or a bit reversal in a tree of shifts, masks and ors of one value."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.patterns import as_integer
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist

_MAX_WIDTH: Final = 128
_MAX_DEPTH: Final = 48
_ZERO: Final = -1


def _moved_operands(value: Value) -> int:
    """How many of its first operands an instruction takes bits from, if all it does is to move or clear them."""
    if not isinstance(value, Instruction):
        return 0
    match value.operation:
        case op.OR:
            return 2
        case op.AND | op.SHL | op.LSHR:
            return 0 if as_integer(value.inputs[1]) is None else 1
        case op.ZEXT | op.TRUNC | intrinsics.BSWAP | intrinsics.BITREVERSE:
            return 1 if value.inputs[0].type.width <= _MAX_WIDTH else 0
        case intrinsics.FSHL:
            return 0 if as_integer(value.inputs[2]) is None else 2
    return 0


def _swapped(bit: int, width: int, byte_width: int) -> int:
    return width - byte_width - bit + 2 * (bit % byte_width)


@final
class _Tracer:
    def __init__(self) -> None:
        self.source: Value | None = None
        # Operands come before their users.
        self.steps: list[Instruction] = []
        self.origins: dict[Value, list[int]] = {}

    def collect(self, value: Value, depth: int) -> bool:
        """Do all the bits come from one source?"""
        if value in self.origins:
            return True
        count = _moved_operands(value)
        if count == 0 or not isinstance(value, Instruction):
            if self.source is None:
                self.source = value
            return self.source is value and not value.is_constant
        for index in range(count):
            if depth >= _MAX_DEPTH or not self.collect(value.inputs[index], depth + 1):
                return False
        self.origins[value] = []
        self.steps.append(value)
        return True

    def trace(self, source: Value) -> list[int]:
        """For each bit of the root, the bit of the source that it is, or _ZERO. Empty if two bits are mixed."""
        bits = list(range(source.type.width))
        self.origins[source] = bits
        for step in self.steps:
            bits = self._trace_step(step)
            if not bits:
                break
            self.origins[step] = bits
        return bits

    def _trace_step(self, step: Instruction) -> list[int]:
        width = step.type.width
        bits = self.origins[step.inputs[0]]
        operation = step.operation
        if operation == op.OR:
            return _merged(bits, self.origins[step.inputs[1]])
        if operation == op.ZEXT or operation == op.TRUNC:
            return (bits + [_ZERO] * width)[:width]
        if operation == intrinsics.BITREVERSE:
            return bits[::-1]
        if operation == intrinsics.BSWAP:
            byte_width = step.layout.byte_width
            return [bits[_swapped(bit, width, byte_width)] for bit in range(width)]
        constant = as_integer(step.inputs[2 if operation == intrinsics.FSHL else 1])
        number = 0 if constant is None else constant.value
        if operation == op.AND:
            return [bits[bit] if number >> bit & 1 else _ZERO for bit in range(width)]
        if number >= width:
            return []
        if operation == op.LSHR:
            return bits[number:] + [_ZERO] * number
        below = [_ZERO] * width if operation == op.SHL else self.origins[step.inputs[1]]
        return below[width - number :] + bits[: width - number]


def _merged(first: list[int], second: list[int]) -> list[int]:
    merged = first.copy()
    for index, bit in enumerate(second):
        if bit != _ZERO:
            if merged[index] != _ZERO and merged[index] != bit:
                return []
            merged[index] = bit
    return merged


def recognize_reversal(worklist: Worklist, root: Instruction) -> Value | None:
    if root.type.width > _MAX_WIDTH or root.type.is_boolean or _moved_operands(root) == 0:
        return None
    tracer = _Tracer()
    if not tracer.collect(root, 0) or len(tracer.steps) < 3:
        return None
    source = tracer.source
    if source is None:
        return None
    bits = tracer.trace(source)
    while bits and bits[-1] == _ZERO:
        bits = bits[:-1]
    width = len(bits)
    byte_width = worklist.layout.byte_width
    is_swap = width % (2 * byte_width) == 0
    is_reversal = True
    mask = 0
    for index, bit in enumerate(bits):
        if bit != _ZERO:
            mask |= 1 << index
            is_swap = is_swap and bit == _swapped(index, width, byte_width)
            is_reversal = is_reversal and bit == width - 1 - index
    is_masked = mask != (1 << width) - 1
    needed = 1 + int(width != source.type.width) + int(width != root.type.width) + int(is_masked)
    if width < 2 or not (is_swap or is_reversal) or needed >= len(tracer.steps):
        return None
    builder = worklist.builder(root)
    type = root.type.with_scalar(types.integer(width))
    intrinsic = intrinsics.BSWAP if is_swap else intrinsics.BITREVERSE
    result = builder.intrinsic(intrinsic, type, [builder.resize(source, type)])
    if is_masked:
        result = builder.binary(op.AND, result, constants.integer(type, mask))
    return worklist.did("recognize " + intrinsics.stem(intrinsic), builder.resize(result, root.type))
