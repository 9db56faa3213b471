"""Paths that are sure to reach undefined behaviour, and so are never taken."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.declared import null_is_valid
from qedopt.ir import constants, effects, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantZero, Poison
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg.editor import Editor, discard, is_dead_end, is_plain_branch

# How far from a phi its fatal use is looked for.
_MAX_DISTANCE: Final = 32


def cut_after_last_step(editor: Editor, block: Block) -> bool:
    """End the block at an instruction that is undefined, or after a call that never returns."""
    instruction = block.first
    while instruction is not None:
        following = instruction.next
        opcode = instruction.opcode
        if opcode == op.STORE:
            if _is_bad_access(instruction, instruction.inputs[1]):
                return _cut_from(editor, instruction)
        elif opcode == op.CALL or opcode == op.INVOKE:
            if _is_bad_call(instruction):
                return _cut_from(editor, instruction)
            if following is not None and following.opcode != op.UNREACHABLE and _never_returns(instruction):
                return _cut_from(editor, following)
        instruction = following
    return False


def _cut_from(editor: Editor, start: Instruction) -> bool:
    """Unless an llvm.localescape follows, which another function may refer to."""
    later = start if start.block.previous is None else None
    while later is not None:
        if effects.must_stay_in_entry(later):
            return False
        later = later.next
    editor.cut_from(start)
    return True


def _is_invalid_null(value: Value, user: Instruction) -> bool:
    return isinstance(value, ConstantZero) and value.type.kind == types.POINTER and not null_is_valid(value, user)


def _is_bad_pointer(value: Value, user: Instruction) -> bool:
    return value.is_constant and (constants.is_undef_or_poison(value) or _is_invalid_null(value, user))


def _is_bad_access(access: Instruction, pointer: Value) -> bool:
    return _is_bad_pointer(pointer, access) and access.flags & fl.VOLATILE == 0 and not effects.is_empty_access(access)


def _may_be_zero(value: Value) -> bool:
    return constants.is_zero(value) or constants.is_undef_or_poison(value)


def _is_bad_call(call: Instruction) -> bool:
    if call.operation == intrinsics.ASSUME:
        return _may_be_zero(call.inputs[0])
    return _is_bad_pointer(call.callee, call)


def _never_returns(call: Instruction) -> bool:
    if call.operation == intrinsics.GUARD:
        return constants.is_zero(call.inputs[0])
    return call.has_function_attribute("noreturn") and not effects.is_tied_to_return(call)


def trim_dead_end(editor: Editor, block: Block) -> bool:
    """Erase what is sure to run into the `unreachable` that ends the block."""
    end = block.terminator
    changed = False
    last = end.previous
    while last is not None and effects.always_continues(last) and not op.is_exception_pad(last.opcode):
        if effects.must_stay_in_entry(last):
            break
        last.records = None
        discard(last)
        changed = True
        last = end.previous
    if changed and last is None:
        editor.wake_users(block)
    return changed


def avoid_dead_end(editor: Editor, block: Block, branch: Instruction) -> bool:
    """A branch with one edge to `unreachable` takes the other. An assumption keeps what that says."""
    side = 1 if is_dead_end(branch.block_operand(1)) else 2
    if not is_dead_end(branch.block_operand(side)):
        return False
    other = branch.block_operand(3 - side)
    if not is_dead_end(other):
        builder = Builder(branch)
        condition = branch.inputs[0]
        builder.intrinsic(intrinsics.ASSUME, types.VOID, [builder.invert(condition) if side == 1 else condition])
    editor.end_with_jump(block, other)
    return True


def cut_fatal_edges(editor: Editor, block: Block) -> bool:
    """Send to `unreachable` the edges that bring a phi a value on which its block is undefined."""
    phi = block.first
    while phi is not None and phi.opcode == op.PHI:
        verdicts: dict[Value, bool] | None = None
        sources: list[Block] = []
        for index in range(len(phi.inputs)):
            value = phi.inputs[index]
            if value.is_constant and _may_be_zero(value):
                verdicts = verdicts or {}
                if value not in verdicts:
                    verdicts[value] = is_fatal(phi, value)
                if verdicts[value] and is_plain_branch(phi.incoming[index].terminator):
                    sources.append(phi.incoming[index])
        if sources:
            dead_end = editor.add_dead_end("unreachable", block)
            for source in sources:
                editor.move_edge(source, block, dead_end)
            return True
        phi = phi.next
    return False


def is_fatal(phi: Instruction, value: Value) -> bool:
    """Is the block sure to be undefined when the phi has this value?"""
    if not _may_be_zero(value):
        return False
    # The phi, and addresses that are as bad as it is.
    carriers: list[Value] = [phi]
    # Fields of it. They need not be null, but no more lie in an object than it does.
    fields: list[Value] = []
    user: Instruction | None = phi.block.first_non_phi()
    for _turn in range(_MAX_DISTANCE):
        if user is None:
            break
        for index in range(len(user.inputs)):
            for carrier in carriers:
                if user.inputs[index] is carrier and _is_fatal_operand(user, index, value):
                    return True
        if (user.opcode == op.LOAD or user.opcode == op.STORE) and user.inputs[-1] in fields:
            return _is_bad_access(user, value)
        if user.opcode == op.GETELEMENTPTR and user.inputs[0] in carriers:
            if _stays_bad(user, value):
                carriers.append(user)
            elif user.layout.constant_offset(user.element_type, user.inputs) is not None:
                fields.append(user)
        elif not op.is_pure(user.opcode) and not effects.always_continues(user):
            break
        user = user.next
    return False


def _stays_bad(address: Instruction, base: Value) -> bool:
    """An inbounds step from an invalid null is null or poison."""
    if address.type.is_vector:
        return False
    if constants.is_undef_or_poison(base) or (address.flags & fl.INBOUNDS and _is_invalid_null(base, address)):
        return True
    for index in address.inputs[1:]:
        if not constants.is_zero(index):
            return False
    return True


def _is_fatal_operand(user: Instruction, index: int, value: Value) -> bool:
    opcode = user.opcode
    if opcode == op.LOAD or opcode == op.STORE:
        return index == len(user.inputs) - 1 and _is_bad_access(user, value)
    if op.is_division(opcode):
        return index == 1
    is_undefined = constants.is_undef_or_poison(value)
    if opcode == op.BR or opcode == op.SWITCH:
        return isinstance(value, Poison)
    if opcode == op.RET:
        result = user.function.attributes.result
        if result.has("dereferenceable"):
            return _is_bad_pointer(value, user)
        return result.has("noundef") and (is_undefined or (result.has("nonnull") and constants.is_zero(value)))
    if opcode != op.CALL and opcode != op.INVOKE:
        return False
    if index == len(user.inputs) - 1:
        return _is_bad_pointer(value, user)
    if index >= user.site.argument_count:
        return False
    if user.operation == intrinsics.ASSUME:
        return True
    if user.parameter_attribute(index, "dereferenceable") is not None and _is_bad_pointer(value, user):
        return True
    needs_value = user.parameter_attribute(index, "noundef") is not None
    if not needs_value and user.parameter_attribute(index, "dereferenceable_or_null") is None:
        return False
    return is_undefined or (user.parameter_attribute(index, "nonnull") is not None and _is_invalid_null(value, user))
