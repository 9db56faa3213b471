"""May two locations meet, and may an instruction read or write one?

A value that both sides of a question mention is taken to be the same on both. To ask about different iterations
of a loop, pass the location through `across_iterations` first.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.alias.addresses import Address, are_apart, distance
from qedopt.analysis.alias.calls import argument_access, argument_location, call_effects
from qedopt.analysis.alias.captures import BlockOrder, Captures
from qedopt.analysis.alias.locations import WHOLE_OBJECT, Location, location_of
from qedopt.analysis.alias.objects import (
    comes_from_outside,
    is_alloca,
    is_constant_memory,
    is_global_object,
    is_local_object,
    is_same_address,
    may_pass_a_capture,
)
from qedopt.analysis.alias.tags import tags_keep_apart, tags_say_constant
from qedopt.analysis.allocations import object_size
from qedopt.analysis.declared import null_is_valid
from qedopt.ir import attributes, cfg, intrinsics, metadata
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ, WRITE
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantZero
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value

_MAX_USES: Final = 400
_MAX_USES_IF_BRIEF: Final = 24
_BOTH: Final = READ | WRITE
_REACHABLE: Final = attributes.ARGUMENT_MEMORY | attributes.ERRNO_MEMORY | attributes.OTHER_MEMORY
_MAX_ERRNO_BITS: Final = 32


@final
class AliasAnalysis:
    """One for a run of a pass over a function. What it caches survives the erasing and replacing of instructions.

    Call `forget` after changing an address in place, and `forget_captures` after giving a pointer a new kind of use.
    A brief one is for a few questions: it never looks at the whole function.
    """

    def __init__(self, function: Function, is_brief: bool = False) -> None:
        self.function = function
        self.layout = function.module.layout
        self._is_brief = is_brief
        self._addresses: dict[Value, Address] = {}
        self._captures: dict[Value, Captures] = {}
        self._order: BlockOrder | None = None
        self._calls_setjmp: bool | None = None

    def forget(self) -> None:
        self._addresses.clear()
        self._captures.clear()

    def forget_address(self, pointer: Value) -> None:
        """The pointer takes over the users of another, for which its flags may not have held."""
        self._addresses.pop(pointer, None)

    def forget_captures(self, pointer: Value) -> None:
        """The pointer has a new user."""
        for base in self.address(pointer).objects:
            self._captures.pop(base, None)

    def may_alias(self, first: Location, second: Location) -> bool:
        if first.size == 0 or second.size == 0:
            return False
        if first.pointer is second.pointer:
            return True
        ours = self.address(first.pointer)
        theirs = self.address(second.pointer)
        if ours.base is theirs.base:
            if are_apart(ours, first.size, theirs, second.size):
                return False
            # Where the overlap is plain to see, the types are not believed.
            return (not ours.terms and not theirs.terms) or not tags_keep_apart(first.tags, second.tags)
        for one in ours.objects:
            for other in theirs.objects:
                if not self._are_distinct(one, first.size, other, second.size):
                    return not tags_keep_apart(first.tags, second.tags)
        return False

    def distance(self, first: Value, second: Value) -> int | None:
        """How many bytes the second pointer lies after the first, if that is a constant."""
        return 0 if is_same_address(first, second) else distance(self.address(first), self.address(second))

    def offset_within(self, inner: Location, outer: Location) -> int:
        """Where in the outer location the inner one starts, if it surely lies all inside. Otherwise -1."""
        if inner.size < 0 or inner.size > outer.size:
            return -1
        offset = self.distance(outer.pointer, inner.pointer)
        return offset if offset is not None and offset >= 0 and offset + inner.size <= outer.size else -1

    def across_iterations(self, location: Location, header: Block) -> Location:
        """What stands for the location in other rounds of a cycle through the block. Scopes hold for one round only."""
        tags = location.tags
        if metadata.find(tags, "alias.scope") is not None or metadata.find(tags, "noalias") is not None:
            tags = metadata.only(tags, ["tbaa"])
        size = location.size if self.address(location.pointer).is_fixed_at(header) else WHOLE_OBJECT
        return location if size == location.size and tags is location.tags else Location(location.pointer, size, tags)

    def may_read(self, instruction: Instruction, location: Location) -> bool:
        return self.access(instruction, location, READ) != 0

    def may_write(self, instruction: Instruction, location: Location) -> bool:
        """Also if it may order those bytes with another thread's writes, or free them."""
        return self.access(instruction, location, WRITE) != 0

    def may_touch(self, instruction: Instruction, location: Location) -> bool:
        return self.access(instruction, location, _BOTH) != 0

    def access(self, instruction: Instruction, location: Location, wanted: int) -> int:
        """Which of the wanted ones, READ and WRITE, the instruction may do to the location."""
        opcode = instruction.opcode
        if op.is_call(opcode):
            found = self._access_by_call(instruction, location, wanted)
        elif opcode == op.LOAD or opcode == op.STORE or opcode == op.CMPXCHG or opcode == op.ATOMICRMW:
            ordering = max(instruction.ordering, instruction.failure_ordering)
            found = wanted & (_BOTH if ordering > fl.UNORDERED else READ if opcode == op.LOAD else WRITE)
            if found and (ordering <= fl.MONOTONIC or self.is_hidden(location.pointer, instruction)):
                found = found if self.may_alias(location_of(instruction), location) else 0
        elif opcode == op.FENCE or opcode == op.CATCHPAD or opcode == op.CATCHRET:
            found = 0 if opcode == op.FENCE and self.is_hidden(location.pointer, instruction) else wanted
        else:
            return wanted if opcode == op.VA_ARG else 0
        if found & WRITE and (is_constant_memory(location.pointer) or tags_say_constant(location.tags)):
            return found & READ
        return found

    def _access_by_call(self, call: Instruction, location: Location, wanted: int) -> int:
        effects = call_effects(call)
        if effects & _REACHABLE & wanted * attributes.ANY_READ == 0:
            return 0
        if tags_keep_apart(call.attachments, location.tags):
            return 0
        if call.operation == intrinsics.STACKRESTORE:
            return wanted
        found = effects >> attributes.OTHER_SHIFT & wanted
        if effects & attributes.ERRNO_MEMORY and self._may_be_errno(location):
            found |= effects >> 4 & wanted
        if found and self._is_out_of_reach(location.pointer, call):
            found = 0
        operands = call.inputs
        for index in range(len(operands) - 1):
            if found != wanted and operands[index].type.is_pointer:
                through = effects & _BOTH
                if index < call.site.argument_count:
                    through &= argument_access(call, index)
                if through & wanted & ~found and self.may_alias(argument_location(call, index), location):
                    found |= through & wanted
        return found

    def _is_out_of_reach(self, pointer: Value, call: Instruction) -> bool:
        """Of the callee, except through its arguments."""
        if call.flags & (fl.TAIL | fl.MUSTTAIL):
            objects = self.address(pointer).objects
            if len(objects) == 1 and is_alloca(objects[0]):
                return True
        return self.is_hidden(pointer, call) and not call.has_function_attribute("returns_twice")

    def _may_be_errno(self, location: Location) -> bool:
        if location.size * self.layout.byte_width > _MAX_ERRNO_BITS:
            return False
        for base in self.address(location.pointer).objects:
            if not is_alloca(base):
                return True
        return False

    def address(self, pointer: Value) -> Address:
        found = self._addresses.get(pointer)
        if found is None or not found.is_current():
            found = Address(pointer, self.layout)
            self._addresses[pointer] = found
        return found

    def captures(self, base: Value) -> Captures:
        found = self._captures.get(base)
        if found is None:
            found = Captures(base, _MAX_USES_IF_BRIEF if self._is_brief else _MAX_USES)
            self._captures[base] = found
        return found

    def order(self) -> BlockOrder:
        order = self._order
        if order is None or order.version != self.function.cfg_version:
            order = BlockOrder(self.function)
            self._order = order
            self._captures.clear()
        return order

    def calls_setjmp(self) -> bool:
        """Then any call that does not return may lead back into the function, by no edge."""
        found = self._calls_setjmp
        if found is None:
            found = _calls_setjmp(self.function)
            self._calls_setjmp = found
        return found

    def is_hidden(self, pointer: Value, point: Instruction) -> bool:
        """Does it lead into local objects that nothing has captured by the time that `point` has run?"""
        for base in self.address(pointer).objects:
            if base is point or not is_local_object(base) or self._is_captured_by(base, point):
                return False
        return True

    def _is_captured_by(self, base: Value, point: Instruction) -> bool:
        captures = self.captures(base)
        if captures.is_private or not captures.is_complete or self._is_brief:
            return not captures.is_private
        order = self.order()
        earliest = captures.earliest
        if earliest is None:
            earliest = captures.escapes[0]
            for escape in captures.escapes:
                if order.is_dead(earliest) or (not order.is_dead(escape) and order.is_listed_before(escape, earliest)):
                    earliest = escape
            captures.earliest = earliest
        if earliest is point:
            return True
        return not order.is_dead(earliest) and (order.may_precede(earliest, point) or self.calls_setjmp())

    def _are_distinct(self, first: Value, first_size: int, second: Value, second_size: int) -> bool:
        if first is second:
            return False
        if is_local_object(first) and self._is_other_than(first, second):
            return True
        if is_local_object(second) and self._is_other_than(second, first):
            return True
        if is_global_object(first) and is_global_object(second):
            return True
        return self._has_no_room(first, second_size) or self._has_no_room(second, first_size)

    def _is_other_than(self, local: Value, other: Value) -> bool:
        if isinstance(other, Argument) or is_global_object(other) or is_local_object(other):
            return True
        if not isinstance(other, Instruction) or not comes_from_outside(other):
            return False
        return self.captures(local).is_private if may_pass_a_capture(other) else not self._is_captured_by(local, other)

    def _has_no_room(self, base: Value, size: int) -> bool:
        if isinstance(base, ConstantZero):
            return not null_is_valid(base, self.function.entry.first)
        room = object_size(base) if size > 1 else None
        return room is not None and room < size


def _calls_setjmp(function: Function) -> bool:
    for instruction in cfg.reachable_instructions(function):
        if op.is_call(instruction.opcode) and instruction.has_function_attribute("returns_twice"):
            return True
    return False
