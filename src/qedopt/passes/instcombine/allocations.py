"""Stack and heap objects that are never read or never written, or that only copy constant memory."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis import allocations
from qedopt.analysis.alias.objects import hides_address, is_constant_memory, underlying_object
from qedopt.analysis.bit_tracking import known_alignment
from qedopt.analysis.declared import null_is_valid
from qedopt.analysis.definedness import never_poison
from qedopt.analysis.speculation import is_dereferenceable
from qedopt.domains import predicates
from qedopt.ir import attributes, constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.dominators import dominators
from qedopt.ir.effects import always_continues, memory_effects
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import CallSite, Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.instcombine.accesses import is_unordered
from qedopt.passes.simplify.pointers import is_group_barrier, known_object_size
from qedopt.passes.worklist import Worklist

_MAX_USES: Final = 4096
_CLAIMS_ON_A_BLOCK: Final = ["nonnull", "align", "dereferenceable", "dereferenceable_or_null"]


@final
class _Uses:
    """Everything that is done with an object, if all of it could go with the object."""

    def __init__(self, site: Instruction) -> None:
        self.site = site
        self.users: list[Instruction] = []
        self.is_read = False
        self.is_written = False
        self.may_fail_to_grow = False

    def collect(self) -> bool:
        pending = [self.site]
        while pending:
            pointer = pending.pop()
            if len(self.users) + pointer.use_count > _MAX_USES:
                return False
            for user in pointer.users():
                if user.opcode in (op.GETELEMENTPTR, op.ADDRSPACECAST, op.BITCAST) or self._passes_on(user, pointer):
                    pending.append(user)
                elif not self._note(user, pointer) or (self.is_read and self.is_written):
                    return False
                self.users.append(user)
        site = self.site
        return not (self.is_read and (self.is_written or not _has_known_contents(site)))

    def _passes_on(self, user: Instruction, pointer: Instruction) -> bool:
        if user.opcode != op.CALL or not user.type.is_pointer:
            return False
        if self.site.opcode != op.ALLOCA and allocations.reallocated_pointer(user) is pointer:
            self.is_written = True
            self.may_fail_to_grow |= not allocations.may_always_succeed(user)
            return allocations.family(user) == allocations.family(self.site)
        return is_group_barrier(user) and not user.site.bundles

    def _note(self, user: Instruction, pointer: Instruction) -> bool:
        operation = user.operation
        operands = user.inputs
        if operation == op.LOAD:
            self.is_read = True
            # Not every target type has a zero.
            return is_unordered(user) and (user.type.kind <= types.STRUCT or self.site.opcode == op.ALLOCA)
        if operation == op.STORE:
            self.is_written = True
            return operands[1] is pointer and not user.flags & fl.VOLATILE
        if operation == op.ICMP:
            return self._is_never_equal(user, pointer)
        if operation >= intrinsics.FIRST and user.site.bundles:
            return False
        if intrinsics.is_memory_transfer_or_set(operation):
            self.is_written |= operands[0] is pointer
            self.is_read |= operands[0] is not pointer
            return constants.is_zero(operands[3])
        if operation == intrinsics.OBJECTSIZE or intrinsics.LIFETIME_START <= operation <= intrinsics.INVARIANT_END:
            return True
        if operation != op.CALL or user.use_count:
            return False
        if self.site.opcode != op.ALLOCA and allocations.freed_pointer(user) is pointer:
            return allocations.family(user) == allocations.family(self.site)
        self.is_written = True
        return _only_writes_to(user, pointer)

    def _is_never_equal(self, compare: Instruction, pointer: Instruction) -> bool:
        """An allocation that goes away may be taken to have succeeded, at an address that nobody guesses."""
        site = self.site
        if self.may_fail_to_grow or (site.opcode != op.ALLOCA and not allocations.may_always_succeed(site)):
            return False
        return _is_guess(compare, pointer, site)


def _is_guess(compare: Instruction, pointer: Value, site: Instruction) -> bool:
    """Does it test an address in an object that never escapes for equality with one from elsewhere?"""
    if not predicates.is_equality(compare.predicate):
        return False
    other = underlying_object(compare.inputs[1 if compare.inputs[0] is pointer else 0])
    if isinstance(other, Instruction):
        # What is left of a chain that was too long to follow may still lead to the object.
        if other is site or other.opcode in (op.GETELEMENTPTR, op.ADDRSPACECAST, op.BITCAST) or is_group_barrier(other):
            return False
        return not op.is_call(other.opcode) or allocations.reallocated_pointer(other) is None
    return not constants.is_zero(other) or not null_is_valid(pointer, compare)


def _fold_guesses(worklist: Worklist, alloca: Instruction) -> Value | None:
    """If only such compares see its address, all of them may fail. It must be all or none."""
    compares: list[Instruction] = []
    pending = [alloca]
    seen = 0
    while pending:
        pointer = pending.pop()
        seen += pointer.use_count
        if seen > _MAX_USES:
            return None
        for user in pointer.users():
            if user.opcode == op.GETELEMENTPTR:
                pending.append(user)
            elif user.opcode == op.ICMP and _is_guess(user, pointer, alloca):
                compares.append(user)
            elif not hides_address(user, pointer):
                return None
    for compare in compares:
        worklist.replace(compare, _answer(compare, alloca))
    return worklist.did("compare with a private address", alloca) if compares else None


def _has_known_contents(site: Instruction) -> bool:
    return allocations.is_uninitialized(site) or allocations.is_zeroed(site)


def _only_writes_to(call: Instruction, pointer: Value) -> bool:
    """Is the call's one effect to write through that argument?"""
    if memory_effects(call) & attributes.ANY_WRITE & ~attributes.ARGUMENT_MEMORY or call.site.bundles:
        return False
    for index in range(call.site.argument_count):
        argument = call.inputs[index]
        if argument is not pointer and argument.type.is_pointer and not _is_only_read(call, index):
            return False
    return always_continues(call) and call.callee is not pointer


def _is_only_read(call: Instruction, index: int) -> bool:
    if call.parameter_attribute(index, "readonly") is not None or call.parameter_attribute(index, "byval") is not None:
        return True
    return call.parameter_attribute(index, "readnone") is not None or memory_effects(call) & attributes.ANY_WRITE == 0


def remove_unused_object(worklist: Worklist, site: Instruction) -> Value | None:
    uses = _Uses(site)
    if site.flags & fl.MUSTTAIL or not uses.collect():
        return None
    for user in uses.users:
        if uses.is_read and _is_copy(user):
            _fill_instead(worklist, user, site)
    answers = [_answer(user, site) for user in uses.users]
    for index in range(len(answers) - 1, -1, -1):
        user = uses.users[index]
        if user.is_attached:
            worklist.push_users(user)
            user.replace_all_uses_with(answers[index])
            worklist.erase(user)
    if site.opcode == op.INVOKE:
        # The edges must stay.
        nothing = site.function.module.intrinsic("donothing", types.function(types.VOID, []))
        operands: list[Value] = [site.inputs[-3], site.inputs[-2], nothing]
        invoke = Instruction(op.INVOKE, types.VOID, operands)
        invoke.details = CallSite(nothing.value_type, attributes.NO_ATTRIBUTES, nothing.convention, 0, [])
        worklist.builder(site).insert(invoke).take_records(site)
    return worklist.remove("unused object", site)


def _is_copy(user: Instruction) -> bool:
    return intrinsics.MEMCPY <= user.operation <= intrinsics.MEMMOVE


def _fill_instead(worklist: Worklist, copy: Instruction, site: Instruction) -> None:
    """Even a copy of undef cannot just go: the bytes that it overwrites may be poison, which is worse."""
    arguments = [copy.inputs[0], _contents(site, worklist.layout.byte_type), copy.inputs[2], copy.inputs[3]]
    fill = worklist.builder(copy).intrinsic(intrinsics.MEMSET, types.VOID, arguments)
    fill.set_attributes(attributes.NO_ATTRIBUTES.with_parameter(0, copy.site.attributes.parameter(0)))


def _contents(site: Instruction, type: Type) -> Value:
    return constants.undef(type) if allocations.is_uninitialized(site) else constants.zero(type)


def _answer(user: Instruction, site: Instruction) -> Value:
    if user.opcode == op.ICMP:
        return constants.boolean(user.type, user.predicate == predicates.NE)
    if user.opcode == op.LOAD:
        return _contents(site, user.type)
    if user.operation == intrinsics.OBJECTSIZE:
        return known_object_size(user) or constants.integer(user.type, -1 if constants.is_zero(user.inputs[1]) else 0)
    return constants.poison(user.type)


def combine_alloca(worklist: Worklist, alloca: Instruction) -> Value | None:
    count = alloca.inputs[0]
    if count is not constants.integer(types.I32, 1) and not alloca.flags & fl.INALLOCA:
        if isinstance(count, ConstantInt) and count.value >> 63 == 0 and not alloca.element_type.contains_scalable():
            if count.value != 1:
                alloca.details = types.array(alloca.element_type, count.value)
            alloca.set_operand(0, constants.integer(types.I32, 1))
            return worklist.did("alloca of an array", alloca)
    return remove_unused_object(worklist, alloca) or _use_original(worklist, alloca) or _fold_guesses(worklist, alloca)


def _only_reads(call: Instruction, pointer: Value) -> bool:
    """Does it neither write through the pointer, nor keep it, nor look at its address?"""
    if call.site.bundles or (_is_copy(call) and not constants.is_zero(call.inputs[3])):
        return False
    for index in range(call.site.argument_count):
        if call.inputs[index] is pointer and call.parameter_attribute(index, "byval") is None:
            captures = call.parameter_attribute(index, "captures")
            if captures is None or captures.number or not _is_only_read(call, index):
                return False
            if call.parameter_attribute(index, "inalloca") is not None:
                return False
    return True


def _alignment_needed(user: Instruction, pointer: Value, alloca: Instruction) -> int:
    """A copy relies only on what its arguments promise. Any other callee may rely on all that the slot has."""
    if user.opcode == op.LOAD:
        return user.align
    needed = 1
    for index in range(user.site.argument_count):
        if user.inputs[index] is pointer:
            promised = user.parameter_attribute(index, "align")
            if not _is_copy(user) and (promised is None or user.parameter_attribute(index, "byval") is None):
                return alloca.align
            needed = needed if promised is None else max(needed, promised.number)
    return needed


def _is_always_filled(
    alloca: Instruction, copy: Instruction, markers: list[Instruction], readers: list[Instruction]
) -> bool:
    """Can no reader see a byte that the copy has not written?"""
    length = copy.inputs[2]
    if not isinstance(length, ConstantInt) or length.value != allocations.object_size(alloca):
        return False
    tree = dominators(alloca.function)
    for marker in markers:
        if marker.operation == intrinsics.LIFETIME_START and not tree.is_available_at(marker, copy):
            return False
    for reader in readers:
        if not tree.is_available_at(copy, reader):
            return False
    return alloca.block is alloca.function.first_block


def _holds_no_poison(pointer: Value) -> bool:
    base = underlying_object(pointer)
    contents = base.definitive_initializer() if isinstance(base, GlobalVariable) else None
    return contents is not None and never_poison(contents)


def _use_original(worklist: Worklist, alloca: Instruction) -> Value | None:
    """A slot that is only written by one copy from constant memory is that memory."""
    copy: Instruction | None = None
    markers: list[Instruction] = []
    readers: list[Instruction] = []
    pending = [alloca]
    merges: set[Instruction] = set()
    seen = 0
    align = 1
    while pending:
        pointer = pending.pop()
        seen += pointer.use_count
        if seen > _MAX_USES:
            return None
        for user in pointer.users():
            operation = user.operation
            if operation == op.GETELEMENTPTR or operation == op.ADDRSPACECAST:
                pending.append(user)
            elif operation == op.PHI or operation == op.SELECT:
                if user not in merges:
                    merges.add(user)
                    pending.append(user)
            elif operation == intrinsics.LIFETIME_START or operation == intrinsics.LIFETIME_END:
                markers.append(user)
            elif _is_copy(user) and user.inputs[0] is pointer:
                if copy is not None or pointer is not alloca or not is_constant_memory(user.inputs[1]):
                    return None
                copy = user
            elif user.is_simple if operation == op.LOAD else op.is_call(user.opcode) and _only_reads(user, pointer):
                readers.append(user)
                align = max(align, _alignment_needed(user, pointer, alloca))
            else:
                return None
    size = allocations.object_size(alloca)
    if copy is None or size is None or not constants.is_zero(copy.inputs[3]):
        return None
    source = copy.inputs[1]
    if isinstance(source, Instruction) or source.type is not alloca.type:
        return None
    if known_alignment(source, copy) < min(align, alloca.align) or not is_dereferenceable(source, size, 1, copy):
        return None
    # Bytes that were not copied are undef, for which poison cannot stand.
    if not _is_always_filled(alloca, copy, markers, readers) and not _holds_no_poison(source):
        return None
    worklist.replace(alloca, source)
    for marker in markers:
        worklist.erase(marker)
    worklist.erase(copy)
    return worklist.did("copy of constant memory", source)


def combine_free(worklist: Worklist, call: Instruction, pointer: Value) -> Value | None:
    if constants.is_zero(pointer) and call.use_count == 0:
        return worklist.remove("free of null", call)
    if isinstance(pointer, Instruction) and pointer.opcode == op.CALL and pointer.use_count == 1:
        original = allocations.reallocated_pointer(pointer)
        if original is not None and original.type is pointer.type and call.site.argument_count == 1:
            for claim in _CLAIMS_ON_A_BLOCK:
                if call.parameter_attribute(0, claim) is not None:
                    return None
            worklist.replace(pointer, original)
            worklist.erase(pointer)
            return worklist.did("free of realloc", call)
    return None
