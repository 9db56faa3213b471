"""Phis: dead cycles, duplicates, those that mirror a branch, and an operation that all their values share."""

from __future__ import annotations

from typing import Final

from qedopt.analysis.declared import is_swift_error
from qedopt.analysis.non_zero import is_non_zero
from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import may_write_memory
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type, is_token_like
from qedopt.ir.values import Value, is_among
from qedopt.passes.instcombine.trial import copy_with
from qedopt.passes.simplifycfg.combining import combine
from qedopt.passes.worklist import Worklist
from qedopt.rewrite.conditions import may_retype

_MAX_WEB: Final = 16
_MAX_NEIGHBOURS: Final = 32
_MAX_INCOMING: Final = 128


def combine_phi(worklist: Worklist, phi: Instruction) -> Value | None:
    if _is_dead_web(phi):
        return worklist.did("dead phi cycle", constants.poison(phi.type))
    only = _only_value_of_web(phi)
    if only is not None:
        return worklist.did("phi cycle of one value", only)
    if len(phi.inputs) > _MAX_INCOMING:
        return None
    return (
        _duplicate(worklist, phi)
        or _sink_common_operation(worklist, phi)
        or _mirror_condition(worklist, phi)
        or _narrow_extensions(worklist, phi)
        or _only_tested_for_zero(worklist, phi)
    )


def make_phi(worklist: Worklist, like: Instruction, values: list[Value]) -> Instruction:
    """A new phi just before another, with a value for each of that one's blocks."""
    phi = Instruction(op.PHI, values[0].type, values)
    phi.details = like.incoming.copy()
    return worklist.builder(like).insert(phi)


def place_to_replace(phi: Instruction) -> Instruction | None:
    """Where an instruction may stand that takes over its uses. Nowhere, if the exception pad of its block is one."""
    first = phi.block.first_non_phi()
    return None if op.is_exception_pad(first.opcode) and first.uses(phi) else phi.block.insertion_point()


def may_change_type(old: Type, new: Type, layout: DataLayout) -> bool:
    return old.kind != types.INTEGER or new.kind != types.INTEGER or may_retype(old, new, layout)


def _is_dead_web(phi: Instruction) -> bool:
    """Does its value only feed itself, through phis and pure operations?"""
    if phi.use_count > 2:
        return False
    web = [phi]
    position = 0
    while position < len(web):
        member = web[position]
        position += 1
        if member.use_count > 2 or position > _MAX_WEB:
            return False
        for index in range(member.use_count):
            user = member.user(index)
            if user.opcode != op.PHI and (
                member.use_count > 1 or not op.is_pure(user.opcode) or op.is_division(user.opcode)
            ):
                return False
            if not is_among(user, web):
                web.append(user)
    return True


def _takes_a_phi(phi: Instruction) -> bool:
    for value in phi.inputs:
        if isinstance(value, Instruction) and value.opcode == op.PHI:
            return True
    return False


def _only_value_of_web(phi: Instruction) -> Value | None:
    """The one value that enters a group of phis which otherwise only take from each other."""
    if not _takes_a_phi(phi):
        return None
    only: Value | None = None
    web = [phi]
    position = 0
    while position < len(web):
        for value in web[position].inputs:
            if isinstance(value, Instruction) and value.opcode == op.PHI and value is not only:
                if not is_among(value, web):
                    if len(web) == _MAX_WEB:
                        return None
                    web.append(value)
            elif only is None:
                only = value
            elif value is not only:
                return None
        position += 1
    return only if len(web) > 1 else None


def _duplicate(worklist: Worklist, phi: Instruction) -> Value | None:
    other = phi.block.first
    if other is not None and other is not phi and other.incoming != phi.incoming:
        phi.set_operands([phi.incoming_value(block) for block in other.incoming])
        phi.details = other.incoming.copy()
        worklist.changed = True
    for _turn in range(_MAX_NEIGHBOURS):
        if other is None or other.opcode != op.PHI:
            break
        if other is not phi and other.same_inputs(phi):
            if other.incoming == phi.incoming:
                other.flags &= phi.flags
                return worklist.did("duplicate phi", other)
        other = other.next
    return None


def _only_feeds(value: Instruction, phi: Instruction) -> bool:
    return value.use_count == 1 or value.use_count == phi.uses_of(value)


def _can_sink_load(load: Instruction, source: Block) -> bool:
    if load.block is not source or not load.is_simple:
        return False
    # A phi of addresses would keep a stack slot in memory, and cost a register.
    pointer = load.inputs[0]
    if isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR and pointer.inputs[-1].is_constant:
        pointer = pointer.inputs[0]
    if isinstance(pointer, Instruction) and pointer.opcode == op.ALLOCA:
        return False
    if is_swift_error(pointer):
        return False
    later = load.next
    for _turn in range(_MAX_NEIGHBOURS):
        if later is None:
            return True
        if may_write_memory(later):
            break
        later = later.next
    return False


def _may_vary(phi: Instruction, operation: Instruction, index: int, column: list[Value]) -> bool:
    """May that operand become a phi of these values?"""
    if operation.opcode == op.GETELEMENTPTR:
        user = phi.sole_user()
        if index == 1 and user is not None and user.opcode == op.GETELEMENTPTR and user.block is phi.block:
            return not isinstance(operation.inputs[0], Instruction) or operation.inputs[0].opcode != op.ALLOCA
        # A constant index is cheaper than a variable one, and a field must be constant.
        for value in column:
            if index > 0 and value.is_constant:
                return False
            if index == 0 and not (isinstance(value, Instruction) and value.opcode == op.ALLOCA):
                return True
        return index > 0
    if op.is_cast(operation.opcode):
        return may_change_type(operation.type, column[0].type, operation.layout)
    return not is_token_like(column[0].type)


def _sink_common_operation(worklist: Worklist, phi: Instruction) -> Value | None:
    first = phi.inputs[0]
    if not isinstance(first, Instruction) or not _only_feeds(first, phi):
        return None
    opcode = first.opcode
    if not (op.FNEG <= opcode <= op.FCMP or opcode in (op.GETELEMENTPTR, op.EXTRACTVALUE, op.INSERTVALUE, op.LOAD)):
        return None
    arms: list[Instruction] = []
    for value in phi.inputs:
        if not isinstance(value, Instruction) or not first.same_operation(value) or not _only_feeds(value, phi):
            return None
        if opcode == op.LOAD and not _can_sink_load(value, phi.incoming[len(arms)]):
            return None
        arms.append(value)
    place = place_to_replace(phi)
    if place is None or arms.count(first) == len(arms):
        return None
    columns: list[list[Value]] = []
    varying = 0
    for index in range(len(first.inputs)):
        column = [arm.inputs[index] for arm in arms]
        shared = column[0]
        # A value of the phi's own block is that of the last time round, which only a phi can name.
        if column.count(shared) == len(column) and not (isinstance(shared, Instruction) and shared.block is phi.block):
            column = [shared]
        elif _may_vary(phi, first, index, column):
            varying += 1
        else:
            return None
        columns.append(column)
    if varying > 1 and opcode != op.INSERTVALUE:
        return None
    operands = [column[0] if len(column) == 1 else make_phi(worklist, phi, column) for column in columns]
    sunk = worklist.builder(place).insert(copy_with(first, operands, first.type))
    sunk.location = first.location
    sunk.attachments = first.attachments
    for arm in arms:
        combine(sunk, arm)
    return worklist.did("sink operation through phi", sunk)


def _narrow_extensions(worklist: Worklist, phi: Instruction) -> Value | None:
    """A phi of constants and at least two zexts. With one, the zext would be folded back into the phi."""
    if len(phi.inputs) < 3 or phi.type.kind != types.INTEGER:
        return None
    sources: list[Value] = []
    for value in phi.inputs:
        if isinstance(value, Instruction) and value.opcode == op.ZEXT and value.use_count == 1:
            sources.append(value.inputs[0])
        elif not isinstance(value, ConstantInt):
            return None
    place = place_to_replace(phi)
    if len(sources) < 2 or len(sources) == len(phi.inputs) or place is None:
        return None
    narrow = sources[0].type
    values: list[Value] = []
    for value in phi.inputs:
        if isinstance(value, ConstantInt) and value.value >> narrow.width == 0:
            values.append(constants.integer(narrow, value.value))
        elif isinstance(value, Instruction) and value.inputs[0].type is narrow:
            values.append(value.inputs[0])
        else:
            return None
    widened = worklist.builder(place).cast(op.ZEXT, make_phi(worklist, phi, values), phi.type)
    return worklist.did("narrow phi", widened)


def _target_for(terminator: Instruction, value: int) -> Block | None:
    """The block that a branch or switch goes to for that value of its condition, and for no other."""
    if terminator.opcode == op.BR:
        return terminator.block_operand(1 if value else 2)
    operands = terminator.inputs
    for index in range(2, min(len(operands), 2 * _MAX_INCOMING), 2):
        case = operands[index]
        if isinstance(case, ConstantInt) and case.value == value:
            return terminator.block_operand(index + 1)
    return None


def _mirrors(phi: Instruction, terminator: Instruction, flipped: int) -> bool:
    tree = dominators(phi.function)
    for index in range(len(phi.inputs)):
        value = phi.inputs[index]
        target = _target_for(terminator, value.value ^ flipped) if isinstance(value, ConstantInt) else None
        if target is None:
            return False
        source = phi.incoming[index]
        if source is terminator.block:
            if target is not phi.block or terminator.uses_of(target) != 1:
                return False
        elif target is phi.block or not tree.edge_dominates(terminator.block, target, source):
            return False
    return True


def _mirror_condition(worklist: Worklist, phi: Instruction) -> Value | None:
    for value in phi.inputs:
        if not isinstance(value, ConstantInt):
            return None
    dominators(phi.function)
    above = phi.block.idom
    place = place_to_replace(phi)
    if above is None or place is None:
        return None
    terminator = above.terminator
    if (terminator.opcode != op.BR and terminator.opcode != op.SWITCH) or terminator.inputs[0].type is not phi.type:
        return None
    if _mirrors(phi, terminator, 0):
        return worklist.did("phi of condition", terminator.inputs[0])
    if _mirrors(phi, terminator, constants.integer(phi.type, -1).value):
        return worklist.did("phi of condition", worklist.builder(place).invert(terminator.inputs[0]))
    return None


def _only_tested_for_zero(worklist: Worklist, phi: Instruction) -> Value | None:
    """Then any value that is not zero is as good as 1."""
    if phi.use_count > 2 or phi.type.kind != types.INTEGER:
        return None
    for use in range(phi.use_count):
        user = phi.user(use)
        test = user.sole_user() if user.opcode == op.OR else user
        if test is None or test.opcode != op.ICMP or test.flags & fl.SAMESIGN:
            return None
        if not predicates.is_equality(test.predicate) or not constants.is_zero(test.inputs[1]):
            return None
    result: Value | None = None
    for index in range(len(phi.inputs)):
        value = phi.inputs[index]
        if not value.is_constant and is_non_zero(value, phi.incoming[index].terminator):
            for twin in range(index, len(phi.inputs)):
                if phi.incoming[twin] is phi.incoming[index]:
                    worklist.set_operand(phi, twin, constants.integer(phi.type, 1))
            for user in phi.users():
                user.flags &= ~fl.DISJOINT
            result = worklist.did("phi tested for zero", phi)
    return result
