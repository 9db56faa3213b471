"""Functions made ready to run: each value has a register, and each instruction is a step that knows its operands'."""

from __future__ import annotations

from typing import Final, final

from qedopt.evaluate import library
from qedopt.evaluate.interpreter import libc
from qedopt.evaluate.interpreter.pointers import Strides
from qedopt.evaluate.interpreter.promises import Promises, promises_of
from qedopt.evaluate.operations import Operation, operation_of
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import NO_ATTRIBUTES, AttributeList
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant, ConstantFloat, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.values import Value

# The commonest steps, on scalar integers, have a short way through the interpreter.
OTHER: Final = 0
BINARY: Final = 1
COMPARE: Final = 2
RESIZE: Final = 3


@final
class Edge:
    """A jump: the position that it leads to, and the register that each phi there takes its value from."""

    def __init__(self, block: Block, position: int, phis: list[Step], sources: list[int]) -> None:
        self.block = block
        self.position = position
        self.phis = phis
        self.sources = sources


@final
class Step:
    def __init__(self, instruction: Instruction, target: int, sources: list[int], layout: DataLayout) -> None:
        opcode = instruction.opcode
        source_type = instruction.inputs[0].type if len(instruction.inputs) else types.VOID
        self.instruction = instruction
        self.opcode = opcode
        self.flags = instruction.flags
        self.type = instruction.type
        self.target = target
        self.sources = sources
        self.first = sources[0] if sources else 0
        self.last = sources[-1] if sources else 0
        self.width = source_type.width
        self.shortcut = OTHER
        self.operation: Operation | None = None
        self.strides: Strides | None = None
        # In the order of the successors. A switch also has them by case.
        self.edges: list[Edge] = []
        self.cases: dict[int, Edge] = {}
        self.result_promises: Promises | None = None
        self.argument_promises: list[Promises | None] = []
        # Of a call that the interpreter's own C library answers.
        self.library_name = ""
        # An alloca that is dead until its `llvm.lifetime.start`.
        self.starts_dormant = False
        if opcode == op.GETELEMENTPTR:
            self.strides = Strides(instruction, layout)
        elif op.is_call(opcode):
            self._prepare_call(instruction)
        elif opcode == op.LOAD or opcode == op.INTTOPTR:
            self.result_promises = promises_of("the result", [], instruction)
        elif opcode == op.ALLOCA:
            for user in instruction.users():
                self.starts_dormant = self.starts_dormant or user.operation == intrinsics.LIFETIME_START
        else:
            self.operation = operation_of(instruction)
            self.shortcut = _shortcut(opcode) if source_type.kind == types.INTEGER else OTHER

    def _prepare_call(self, call: Instruction) -> None:
        self.operation = operation_of(call)
        name = library.library_name(call)
        self.library_name = name if name in libc.NAMES else ""
        site = call.site
        # The two sets act as one: what either makes poison, a `noundef` in the other makes undefined.
        callee = call.called_function
        declared = NO_ATTRIBUTES if callee is None else callee.attributes
        self.result_promises = promises_of("the result", site.attributes.result.items + declared.result.items, call)
        self.argument_promises = _parameter_promises(site.attributes, declared, site.argument_count)


def _shortcut(opcode: int) -> int:
    if op.is_integer_binary(opcode):
        return BINARY
    if opcode == op.ICMP:
        return COMPARE
    return RESIZE if op.TRUNC <= opcode <= op.SEXT else OTHER


def _parameter_promises(site: AttributeList, declared: AttributeList, count: int) -> list[Promises | None]:
    return [
        promises_of(f"argument {index + 1}", site.parameter(index).items + declared.parameter(index).items)
        for index in range(count)
    ]


@final
class Code:
    """A function as it was when this was made. A declaration has promises but no steps."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.argument_promises = _parameter_promises(NO_ATTRIBUTES, function.attributes, len(function.arguments))
        self.result_promises = promises_of("the result", function.attributes.result.items)
        self.never_returns = function.has_attribute("noreturn")
        self.steps: list[Step] = []
        # The arguments come first. Numbers are filled in; the other constants depend on the run's memory.
        self.registers: list[object] = []
        self.constants: list[tuple[int, Constant]] = []
        self._numbers: dict[Value, int] = {}
        for argument in function.arguments:
            self._register(argument)
        positions: dict[Block, int] = {}
        phis: dict[Block, list[Step]] = {}
        for block in function.blocks:
            positions[block] = len(self.steps)
            phis[block] = []
            for instruction in block.instructions:
                sources = [self._register(operand) for operand in instruction.inputs]
                step = Step(instruction, self._register(instruction), sources, function.module.layout)
                (phis[block] if instruction.opcode == op.PHI else self.steps).append(step)
        self._connect(positions, phis)

    def _register(self, value: Value) -> int:
        number = self._numbers.get(value)
        if number is not None:
            return number
        number = len(self.registers)
        self._numbers[value] = number
        self.registers.append(None)
        if isinstance(value, ConstantInt) and not value.type.is_vector:
            self.registers[number] = value.value
        elif isinstance(value, ConstantFloat) and not value.type.is_vector:
            self.registers[number] = value.bits
        elif isinstance(value, Constant):
            self.constants.append((number, value))
        return number

    def _connect(self, positions: dict[Block, int], phis: dict[Block, list[Step]]) -> None:
        incoming: dict[Step, dict[Block, int]] = {}
        for steps in phis.values():
            for phi in steps:
                incoming[phi] = {block: phi.sources[index] for index, block in enumerate(phi.instruction.incoming)}
        for step in self.steps:
            instruction = step.instruction
            for block in instruction.successors():
                sources = [incoming[phi][instruction.block] for phi in phis[block]]
                step.edges.append(Edge(block, positions[block], phis[block], sources))
            if step.opcode == op.SWITCH:
                for index in range(1, len(step.edges)):
                    case = instruction.inputs[2 * index]
                    assert isinstance(case, ConstantInt)
                    step.cases[case.value] = step.edges[index]
