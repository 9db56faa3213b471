"""What a callee would cost at one call, once the constant arguments have been folded through it.

The units and thresholds are opt's, so that programs come out about as large and as fast.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.pointers import split_pointer
from qedopt.evaluate.folding import fold_with
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.inline.legality import Survey

_INSTRUCTION: Final = 5
_CALL: Final = 25
_USUAL: Final = 225
_HINTED: Final = 325
_COLD: Final = 45
_FOR_SIZE: Final = 50
_FOR_LEAST_SIZE: Final = 5
# The body goes once its only call is inlined, so the program cannot grow.
_LAST_CALL: Final = 15_000
# More than this would weigh on every frame of a caller that recurses.
_MAX_STACK_BYTES: Final = 4096
_MAX_CALLER_SIZE: Final = 30_000
_FREE_CASTS: Final = (op.TRUNC, op.BITCAST, op.PTRTOINT, op.INTTOPTR, op.FREEZE, op.EXTRACTVALUE)


@final
class Specialization:
    """The values of the callee that are constant at one call, and the blocks that can then run."""

    def __init__(self, call: Instruction, callee: Function) -> None:
        self.constants: dict[Value, Constant] = {}
        # Pointers into the caller's allocas: sroa will take the accesses through them away.
        self.on_stack: set[Value] = set()
        self.live = {callee.entry}
        # The one successor that a branch on a constant can go to.
        self.taken: dict[Block, Block] = {}
        for argument in callee.arguments:
            passed = call.inputs[argument.index]
            if callee.attributes.parameter(argument.index).has("byval"):
                self.on_stack.add(argument)
            elif isinstance(passed, Constant):
                self.constants[argument] = passed
            elif passed.type.is_pointer and _is_alloca(split_pointer(passed, call.layout)[0]):
                self.on_stack.add(argument)

    def measure(self, survey: Survey, limit: int) -> int:
        """Stops once the cost is over the limit, and the specialization is then of no use."""
        total = 0
        visited = 0
        for block in survey.blocks:
            instruction = block.first if block in self.live else None
            visited += 0 if instruction is None else 1
            while instruction is not None:
                total += self._cost(instruction)
                if total > limit:
                    return total
                instruction = instruction.next
        if visited < len(self.live):
            # A cycle with two ways in came alive behind the walk.
            self.live = set(survey.blocks)
            self.taken.clear()
            return _INSTRUCTION * survey.size
        return total

    def _cost(self, instruction: Instruction) -> int:
        opcode = instruction.opcode
        if op.is_terminator(opcode):
            return self._branch_cost(instruction)
        if opcode == op.PHI:
            return 0
        if opcode == op.ALLOCA:
            self.on_stack.add(instruction)
            return 0
        if opcode == op.CALL:
            return _call_cost(instruction)
        if opcode == op.STORE:
            return 0 if instruction.inputs[1] in self.on_stack else _INSTRUCTION
        if self.constants and (opcode == op.LOAD or op.is_pure(opcode)) and self._folds(instruction):
            return 0
        if opcode == op.LOAD:
            return 0 if instruction.inputs[0] in self.on_stack else _INSTRUCTION
        if opcode == op.GETELEMENTPTR:
            for index in range(1, len(instruction.inputs)):
                if not instruction.inputs[index].is_constant and instruction.inputs[index] not in self.constants:
                    return _INSTRUCTION
            if instruction.inputs[0] in self.on_stack:
                self.on_stack.add(instruction)
            return 0
        return 0 if opcode in _FREE_CASTS else _INSTRUCTION

    def _constant(self, value: Value) -> Constant | None:
        return value if isinstance(value, Constant) else self.constants.get(value)

    def _folds(self, instruction: Instruction) -> bool:
        operands: list[Constant] = []
        for operand in instruction.inputs:
            known = self._constant(operand)
            if known is None:
                return False
            operands.append(known)
        folded = fold_with(instruction, operands)
        if folded is not None:
            self.constants[instruction] = folded
        return folded is not None

    def _branch_cost(self, branch: Instruction) -> int:
        opcode = branch.opcode
        condition = self._constant(branch.inputs[0]) if opcode == op.BR or opcode == op.SWITCH else None
        if isinstance(condition, ConstantInt):
            target = branch.successor_for(condition)
            self.taken[branch.block] = target
            self.live.add(target)
            return 0
        for operand in branch.inputs:
            if isinstance(operand, Block):
                self.live.add(operand)
        if opcode == op.INVOKE:
            return _call_cost(branch)
        if opcode == op.SWITCH:
            return _INSTRUCTION * (len(branch.inputs) // 2 + 1)
        return _INSTRUCTION if opcode == op.BR else 0


def _is_alloca(value: Value) -> bool:
    return isinstance(value, Instruction) and value.opcode == op.ALLOCA


def _call_cost(call: Instruction) -> int:
    operation = call.operation
    if operation < intrinsics.FIRST or intrinsics.is_memory_transfer_or_set(operation):
        return _CALL + _INSTRUCTION * (call.site.argument_count + 1)
    return 0 if intrinsics.LIFETIME_START <= operation <= intrinsics.NOALIAS_SCOPE_DECL else _INSTRUCTION


def _threshold(call: Instruction, callee: Function, survey: Survey) -> int:
    caller = call.function
    if caller.has_attribute("minsize"):
        return _FOR_LEAST_SIZE
    following = call.successors()[0] if call.opcode == op.INVOKE else call.block
    if following.terminator.opcode == op.UNREACHABLE:
        return 0
    if call.has_function_attribute("cold"):
        return _COLD
    threshold = _HINTED if callee.has_attribute("inlinehint") else _USUAL
    threshold = _FOR_SIZE if caller.has_attribute("optsize") else threshold
    return threshold + threshold // 2 if len(survey.blocks) == 1 else threshold


def if_it_pays(
    call: Instruction, callee: Function, survey: Survey, is_last_call: bool, caller_size: int
) -> Specialization | None:
    if survey.has_dynamic_alloca or survey.stack_bytes > _MAX_STACK_BYTES or not (survey.can_copy or is_last_call):
        return None
    # The call itself is saved in any case.
    limit = _call_cost(call)
    if caller_size < _MAX_CALLER_SIZE:
        limit += _threshold(call, callee, survey) + (_LAST_CALL if is_last_call else 0)
    found = Specialization(call, callee)
    is_general = not found.constants and not found.on_stack
    if is_general and survey.least_cost > limit:
        return None
    cost = found.measure(survey, limit)
    if is_general:
        survey.least_cost = cost
    return found if cost <= limit else None


def whatever_it_costs(call: Instruction, callee: Function, survey: Survey) -> Specialization:
    found = Specialization(call, callee)
    found.measure(survey, 1 << 60)
    return found
