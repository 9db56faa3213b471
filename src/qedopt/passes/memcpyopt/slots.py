"""Copies out of a stack slot that need not be made: the slot's writer writes the target, or the two become one."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.calls import ADDRESS, argument_captures
from qedopt.analysis.alias.locations import WHOLE_OBJECT, Location, length_size
from qedopt.analysis.alias.objects import is_alloca, is_hidden_on_unwind, is_lifetime_marker, underlying_object
from qedopt.analysis.alias.tags import drop_aliasing_metadata
from qedopt.analysis.allocations import object_size
from qedopt.analysis.declared import attribute_of
from qedopt.analysis.speculation import is_dereferenceable
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ, WRITE
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import always_continues
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.memcpyopt.editor import Editor

_MAX_DISTANCE: Final = 64


@final
class Transfer:
    """A memcpy, which is both `reader` and `writer`, or a load that only a store in its block uses."""

    def __init__(
        self, reader: Instruction, writer: Instruction, source: Location, target: Location, align: int
    ) -> None:
        self.reader = reader
        self.writer = writer
        # Without their tags, which hold only for the transfer itself.
        self.source = Location(source.pointer, source.size)
        self.target = Location(target.pointer, target.size)
        self.target_align = align

    def whole_slot(self, pointer: Value) -> Instruction | None:
        """The pointer, if it is a plain alloca that the transfer covers exactly."""
        if not isinstance(pointer, Instruction) or pointer.opcode != op.ALLOCA:
            return None
        is_plain = pointer.flags & (fl.INALLOCA | fl.SWIFTERROR) == 0 and self.source.size > 0
        return pointer if is_plain and object_size(pointer) == self.source.size else None

    def erase(self) -> None:
        self.writer.erase()
        if self.reader is not self.writer:
            self.reader.erase()


def write_in_place(editor: Editor, transfer: Transfer) -> bool:
    """`call f(slot); copy target, slot` becomes `call f(target)`."""
    slot = transfer.whole_slot(transfer.source.pointer)
    call = None if slot is None else _only_writer(slot, transfer)
    target = transfer.target.pointer
    if slot is None or call is None or target.type is not slot.type or underlying_object(target) is slot:
        return False
    if not editor.can_align(target, transfer.target_align, slot.align) or not _can_hoist(target, call):
        return False
    start = _lifetime_start_between(call, transfer.writer, underlying_object(target))
    if not _can_write_early(editor, call, transfer, start) or not _is_unobserved(editor, call, slot, transfer):
        return False
    # A byte that the call leaves alone keeps what the target held, which must not be worse than what the slot did.
    if not _fills_slot(call, slot, transfer.source.size):
        if not editor.is_uninitialized(transfer.source, call):
            return False
        if start is None and not editor.is_uninitialized(transfer.target, call):
            return False
    if isinstance(target, Instruction) and not dominators(editor.function).is_available_at(target, call):
        target.move_before(call)
    if start is not None:
        # A copy, which the graph does not know: left out, a marker only makes it find less.
        start.clone().insert_before(call)
        start.erase()
    editor.align(target, transfer.target_align, slot.align)
    call.replace_operand(slot, target)
    drop_aliasing_metadata(call)
    transfer.erase()
    editor.aliases.forget_captures(target)
    return editor.did("results written in place")


def _only_writer(slot: Instruction, transfer: Transfer) -> Instruction | None:
    """The call before the transfer, in its block, that is the slot's only other user."""
    call: Instruction | None = None
    if slot.use_count > _MAX_DISTANCE:
        return None
    for user in slot.users():
        if user is not transfer.reader and user is not call and not is_lifetime_marker(user):
            if call is not None:
                return None
            call = user
    if call is None or call.opcode != op.CALL or call.block is not transfer.reader.block or call.site.bundles:
        return None
    for index in range(len(call.inputs)):
        if call.inputs[index] is slot and call.parameter_attribute(index, "byval") is not None:
            return None
    return call if call.callee is not slot and call.comes_before(transfer.reader) else None


def _fills_slot(call: Instruction, slot: Instruction, size: int) -> bool:
    if call.uses_of(slot) != 1:
        return False
    index = call.index_of(slot)
    if intrinsics.is_memory_transfer_or_set(call.operation):
        return index == 0 and length_size(call.inputs[2]) == size
    written = call.parameter_attribute(index, "initializes")
    return written is not None and written.numbers[0] <= 0 and written.numbers[1] >= size


def _can_hoist(target: Value, call: Instruction) -> bool:
    tree = dominators(call.function)
    if not isinstance(target, Instruction) or tree.is_available_at(target, call):
        return True
    if target.opcode != op.GETELEMENTPTR:
        return False
    for operand in target.inputs:
        if not tree.is_available_at(operand, call):
            return False
    return True


def _lifetime_start_between(call: Instruction, end: Instruction, base: Value) -> Instruction | None:
    current = call.next
    for _turn in range(_MAX_DISTANCE):
        if current is None or current is end:
            break
        if current.operation == intrinsics.LIFETIME_START and current.inputs[0] is base:
            return current
        current = current.next
    return None


def _can_write_early(editor: Editor, call: Instruction, transfer: Transfer, start: Instruction | None) -> bool:
    """Is the target there at the call, and does nothing notice a write to it from then until the transfer?"""
    target = transfer.target
    base = underlying_object(target.pointer)
    if not is_alloca(base) and attribute_of(base, "writable") is None and attribute_of(base, "byval") is None:
        return False
    if not is_dereferenceable(target.pointer, target.size, 1, call):
        return False
    # The marker moves up to the call, and wipes all of the object.
    watched = target if start is None else Location(base, WHOLE_OBJECT)
    current: Instruction | None = call
    for _turn in range(_MAX_DISTANCE):
        if current is None or current is transfer.writer:
            break
        if current is start:
            watched = target
        elif editor.aliases.may_touch(current, watched):
            return False
        if not always_continues(current) and (not is_hidden_on_unwind(base) or editor.aliases.calls_setjmp()):
            return False
        if is_lifetime_marker(current) and current.inputs[0] is transfer.source.pointer:
            if current.comes_before(transfer.reader):
                return False
        current = current.next
    return current is transfer.writer


def _is_unobserved(editor: Editor, call: Instruction, slot: Instruction, transfer: Transfer) -> bool:
    """If the call may keep the pointer or compare it, can nothing tell that it is now the target?"""
    captured = 0
    for index in range(call.site.argument_count):
        if call.inputs[index] is slot:
            captured |= argument_captures(call, index)
    if not captured:
        return True
    base = underlying_object(transfer.target.pointer)
    if captured & ADDRESS:
        # The two addresses differed, and a caller knows that of its own object.
        if not (is_alloca(base) or attribute_of(base, "byval")) or editor.aliases.captures(base).shows_address:
            return False
    if not editor.aliases.is_hidden(transfer.target.pointer, call):
        return False
    current = call.next
    for _turn in range(_MAX_DISTANCE):
        if current is None or current.opcode == op.RET:
            return True
        if current.operation == intrinsics.LIFETIME_END and current.inputs[0] is slot:
            return True
        is_own = current is transfer.reader or current is transfer.writer
        if op.is_terminator(current.opcode) or (not is_own and editor.aliases.may_touch(current, transfer.source)):
            break
        current = current.next
    return False


def share_slot(editor: Editor, transfer: Transfer) -> bool:
    """Two slots become one if, after the transfer, neither is written while the other is still read."""
    source = transfer.whole_slot(transfer.source.pointer)
    target = transfer.whole_slot(transfer.target.pointer)
    if source is None or target is None or source is target or source.type is not target.type:
        return False
    if source.block is not editor.function.entry or target.block is not source.block:
        return False
    aliases = editor.aliases
    # The lists of users must include the calls that this pass has made.
    aliases.forget_captures(source)
    aliases.forget_captures(target)
    ours = aliases.captures(source)
    theirs = aliases.captures(target)
    if not ours.is_private or not theirs.is_private or ours.shows_address or theirs.shows_address:
        return False
    tree = dominators(editor.function)
    order = aliases.order()
    of_target = 0
    for user in theirs.users:
        if user.is_attached and user is not transfer.writer and not is_lifetime_marker(user):
            if not tree.is_available_at(transfer.writer, user):
                return False
            of_target |= aliases.access(user, Location(target, WHOLE_OBJECT), READ | WRITE)
    of_source = READ if order.is_on_cycle(transfer.reader.block) else 0
    for user in ours.users:
        if user.is_attached and user is not transfer.reader and not is_lifetime_marker(user):
            # An invariant lasts, so the source counts as read from there on.
            if user.operation == intrinsics.INVARIANT_START or order.may_precede(transfer.reader, user):
                of_source |= aliases.access(user, Location(source, WHOLE_OBJECT), READ | WRITE)
    if (of_target & WRITE and of_source & READ) or (of_target & READ and of_source & WRITE):
        return False
    # A call that takes both may have been promised that they differ.
    if not set(ours.users).isdisjoint([user for user in theirs.users if user is not transfer.writer]):
        return False
    # After a longjmp, any user may follow any other.
    if aliases.calls_setjmp():
        return False
    transfer.erase()
    for user in ours.users + theirs.users:
        if user.is_attached and is_lifetime_marker(user):
            user.erase()
        else:
            drop_aliasing_metadata(user)
    if target.comes_before(source):
        source.move_before(target)
    source.align = max(source.align, target.align)
    aliases.forget_captures(source)
    target.replace_and_erase(source)
    return editor.did("slots shared")
