"""One view of the terminators that compare a value with constants: a switch, and a branch on an equality."""

from __future__ import annotations

from typing import final

from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantExpression, ConstantInt, ConstantZero
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg import weights
from qedopt.passes.simplifycfg.branches import make_branch
from qedopt.passes.simplifycfg.editor import Editor


@final
class Cases:
    """Cases are keyed by their unsigned number. `value` is an integer, or a pointer that stands for its address."""

    def __init__(self, value: Value, default: Block) -> None:
        self.value = value
        self.default = default
        self.targets: dict[int, Block] = {}
        self.is_weighted = False
        self.default_weight = 1
        self.weights: dict[int, int] = {}

    def target(self, number: int) -> Block:
        return self.targets.get(number, self.default)

    def weight(self, number: int) -> int:
        return self.weights.get(number, 1)

    def total_weight(self) -> int:
        total = self.default_weight
        for number in self.targets:
            total += self.weight(number)
        return total

    def groups(self) -> dict[Block, list[int]]:
        """The cases that lead to each block."""
        found: dict[Block, list[int]] = {}
        for number, target in self.targets.items():
            found.setdefault(target, []).append(number)
        return found

    def install(self, editor: Editor, block: Block, models: dict[Block, Block] | None = None) -> None:
        """End the block with the simplest terminator that makes these choices."""
        old = block.terminator
        numbers: list[int] = []
        default_weight = self.default_weight
        for number, target in self.targets.items():
            if target is self.default:
                default_weight += self.weight(number)
            else:
                numbers.append(number)
        if not numbers:
            editor.set_terminator(block, Instruction(op.JUMP, types.VOID, [self.default]), models)
            return
        builder = Builder(old)
        value = self.value
        if value.type.is_pointer and numbers != [0]:
            value = builder.cast(op.PTRTOINT, value, _address_type(value.type, old.layout), 0, "magicptr")
        edge_weights = [self.weight(number) for number in numbers]
        if len(numbers) == 1:
            constant = constants.integer(value.type, numbers[0]) if numbers[0] else constants.zero(value.type)
            test = builder.compare(predicates.EQ, value, constant, 0, "cond")
            new = make_branch(test, self.targets[numbers[0]], self.default)
            new.set_metadata("make.implicit", old.metadata("make.implicit"))
            edge_weights.append(default_weight)
        else:
            operands: list[Value] = [value, self.default]
            for number in numbers:
                operands.append(constants.integer(value.type, number))
                operands.append(self.targets[number])
            new = Instruction(op.SWITCH, types.VOID, operands)
            edge_weights.insert(0, default_weight)
        if self.is_weighted:
            weights.write(new, edge_weights)
        new.set_metadata("unpredictable", old.metadata("unpredictable"))
        editor.set_terminator(block, new, models)


def _address_type(pointer: Type, layout: DataLayout) -> Type:
    return types.integer(layout.pointer_width(pointer.address_space))


def case_number(constant: Value, layout: DataLayout) -> int | None:
    """The number of a scalar integer constant, or the address of a constant pointer."""
    if isinstance(constant, ConstantInt):
        return None if constant.type.is_vector else constant.value
    if not constant.is_constant or constant.type.kind != types.POINTER or not _is_plain_address(constant.type, layout):
        return None
    if isinstance(constant, ConstantZero):
        return 0
    if isinstance(constant, ConstantExpression) and constant.opcode == op.INTTOPTR:
        address = constant.operands[0]
        if isinstance(address, ConstantInt):
            return constants.integer(_address_type(constant.type, layout), address.value).value
    return None


def _is_plain_address(pointer: Type, layout: DataLayout) -> bool:
    space = pointer.address_space
    return not layout.is_non_integral(pointer) and layout.index_width(space) == layout.pointer_width(space)


def compared_value(terminator: Instruction) -> Value | None:
    """The value that it compares with constants, if it does."""
    if terminator.opcode != op.BR and terminator.opcode != op.SWITCH:
        return None
    value = terminator.inputs[0]
    if terminator.opcode == op.BR:
        if not isinstance(value, Instruction) or value.opcode != op.ICMP or value.predicate > predicates.NE:
            return None
        if case_number(value.inputs[1], terminator.layout) is None:
            return None
        value = value.inputs[0]
    if isinstance(value, Instruction) and value.opcode == op.PTRTOINT:
        pointer = value.inputs[0]
        layout = terminator.layout
        if _is_plain_address(pointer.type, layout) and value.type is _address_type(pointer.type, layout):
            return pointer
    return value


def read_cases(terminator: Instruction, value: Value) -> Cases:
    """For a terminator whose `compared_value` is `value`, or a switch on it."""
    operands = terminator.inputs
    found = weights.read(terminator)
    test = operands[0]
    if terminator.opcode == op.BR and isinstance(test, Instruction):
        equal_side = 0 if test.predicate == predicates.EQ else 1
        cases = Cases(value, terminator.block_operand(2 - equal_side))
        numbers = [case_number(test.inputs[1], terminator.layout) or 0]
        cases.targets[numbers[0]] = terminator.block_operand(1 + equal_side)
        if equal_side == 0:
            found.reverse()
    else:
        cases = Cases(value, terminator.block_operand(1))
        for index in range(2, len(operands), 2):
            constant = operands[index]
            assert isinstance(constant, ConstantInt)
            cases.targets[constant.value] = terminator.block_operand(index + 1)
    if found:
        cases.is_weighted = True
        cases.default_weight = found[0]
        cases.weights = dict(zip(cases.targets, found[1:], strict=True))
    return cases
