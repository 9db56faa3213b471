"""Runs one instruction that is not a phi or a branch, on terms."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Final

from qedopt.evaluate.choices import UNSPECIFIED
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ, WRITE
from qedopt.ir.instruction import Instruction
from qedopt.proof.functions import (
    access,
    calls,
    constrained,
    heap,
    library,
    pointers,
    promises,
    pure,
    unmodelled,
    variadic,
)
from qedopt.proof.functions.annotations import assume_bundle, attribute_claims, claimed, metadata_claims
from qedopt.proof.functions.calls import Answer
from qedopt.proof.functions.constants import operand_lanes
from qedopt.proof.functions.contents import Filled, Place, Uninitialized
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, choose_lanes, lane_types, width_of
from qedopt.proof.semantics import floats
from qedopt.proof.semantics.lanes import NO_PROVENANCE, Lane, UnsupportedError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_NOTHING: Final = (intrinsics.DONOTHING, intrinsics.NOALIAS_SCOPE_DECL)
_ORDERED: Final = (op.LOAD, op.STORE, op.FENCE, op.CMPXCHG, op.ATOMICRMW, op.VA_ARG)
# Where the exception is kept on the way from an invoke to its landing pad.
IN_FLIGHT: Final = "exception"
_MOST_WATCHED: Final = 64


def execute(side: Side, state: State, instruction: Instruction) -> Lanes:
    """Its value. A call that may not return narrows the side's guard."""
    opcode = instruction.opcode
    if instruction.type.kind == types.POINTER:
        # Refuses a new object whose address is of a width that is not modelled.
        width_of(instruction.type, side.layout)
    if opcode == op.CALL:
        answer = call(side, state, instruction)
        side.narrow(answer.returns)
        return () if side.guard is t.FALSE else call_result(side, state, instruction, answer)
    if opcode == op.ALLOCA:
        return _allocate(side, state, instruction)
    if instruction in side.shape.cell_of:
        return _access_cell(side, state, instruction)
    if opcode == op.LANDINGPAD:
        if instruction.type.text != side.world.exception_type.text:
            raise UnsupportedError(f"a landing pad of type {instruction.type} is not modelled")
        return state.values.pop(IN_FLIGHT)
    operands = [operand_lanes(side, state, operand) for operand in instruction.operands]
    if opcode == op.INTTOPTR:
        lanes = pure.compute(side, state, instruction, operands)
        return claimed(side, state, instruction.type, lanes, metadata_claims(instruction), "the pointer")
    if op.is_pure(opcode):
        return pure.compute(side, state, instruction, operands)
    if opcode == op.LOAD and instruction.is_simple:
        (pointer,) = side.anchor("address", operands[0])
        lanes = access.load(side, state, pointer, instruction.operands[0].type, instruction.type, instruction.align)
        return _loaded(side, state, instruction, lanes)
    if opcode == op.STORE and instruction.is_simple:
        (pointer,) = side.anchor("address", operands[1])
        value = side.anchor(("stored", pointer.bits), operands[0])
        stored, address = instruction.operands
        access.store(side, state, pointer, address.type, stored.type, value, instruction.align)
        return ()
    if opcode == op.VA_ARG and variadic.is_modelled(side):
        return variadic.compute(side, state, instruction, operands)
    if opcode not in _ORDERED:
        raise UnsupportedError(f"{op.NAMES[opcode]} is not modelled")
    answer = calls.ordered_access(side, state, instruction, operands)
    side.narrow(answer.returns)
    return _loaded(side, state, instruction, answer.result)


def _loaded(side: Side, state: State, load: Instruction, lanes: Lanes) -> Lanes:
    if load.type.kind == types.POINTER and lanes[0].provenance is NO_PROVENANCE and not lanes[0].bits.undefs:
        # The bytes are those of an integer, and reading them as a pointer is a cast.
        if t.is_zero(lanes[0].bits) is not t.TRUE:
            lanes = (pointers.convert(side, state, op.INTTOPTR, load.type, [lanes[0]]),)
    if load.attachments is None:
        return lanes
    return claimed(side, state, load.type, lanes, metadata_claims(load), "the loaded value")


def _access_cell(side: Side, state: State, instruction: Instruction) -> Lanes:
    cell = side.shape.cell_of[instruction]
    unmodelled.cell_access(side, cell, instruction.opcode == op.STORE)
    if instruction.opcode == op.LOAD:
        (lane,) = state.values[cell]
        if lane.provenance is not NO_PROVENANCE and not instruction.type.is_pointer:
            # Reading a pointer as a number is a cast.
            state.escape(state.pointees([lane]))
            promises.capture(side, lane)
            lane = Lane(lane.bits, lane.poison)
        return _loaded(side, state, instruction, (lane,))
    stored = instruction.operands[0]
    provenance = side.fixed[cell.alloca][0].provenance
    side.undefined_if(state.dead.get(provenance.data, t.FALSE), "the object is dead")
    lanes = side.anchor(("stored", provenance, cell.offset), operand_lanes(side, state, stored))
    state.values[cell] = side.with_real_signs(lanes) if stored.type.is_floating else lanes
    return ()


def _allocate(side: Side, state: State, alloca: Instruction) -> Lanes:
    width = side.objects.width
    key: Hashable
    align = alloca.align
    if alloca in side.shape.allocas:
        key = side.world.partners.get(alloca, alloca)
        size = t.constant(side.shape.allocas[alloca], width)
        align = key.align
    else:
        if not side.world.is_exact and any(alloca.block in blocks for blocks in side.shape.loops.values()):
            raise UnsupportedError("an alloca in a loop is not modelled")
        (count,) = side.anchor("count", operand_lanes(side, state, alloca.operands[0]))
        count = side.single(count, "the size of the alloca")
        size = t.mul(t.resize(count.bits, width), t.constant(side.layout.size(alloca.element_type), width))
        side.approximate("an alloca may be too large", t.ult(t.constant(1 << (width // 2), width), size))
        key = ("alloca", size, align, side.count(("alloca", size, align)))
    made = side.objects.get(key)
    if made is None:
        made = side.objects.add(key, f"%{alloca.name or alloca.number}", size, align, True)
        made.contents = side.histories.make(Uninitialized)
    if side.is_source:
        side.alignments[made.number] = alloca.align
    starts_dead = side.shape.has_lifetime(alloca)
    if starts_dead:
        state.dead[made.number] = t.TRUE
    if alloca in side.shape.cells:
        access.reset_cells(side, state, side.shape.cells[alloca], made.number, starts_dead)
    elif starts_dead:
        state.set_contents(made.number, access.poisoned_memory(side))
    if alloca in side.shape.allocas:
        side.fixed[alloca] = (made.pointer,)
    else:
        side.dynamic_allocas.append((made.number, state.clock))
    return (made.pointer,)


def call(side: Side, state: State, call: Instruction) -> Answer:
    operation = call.operation
    arguments: list[Lanes] = []
    for index, operand in enumerate(calls.call_operands(call)):
        lanes = () if operand.type is types.METADATA else operand_lanes(side, state, operand)
        if operation < intrinsics.FIRST or intrinsics.is_memory_transfer_or_set(operation):
            lanes = side.anchor(("argument", index, call.callee.name if call.callee.is_constant else ""), lanes)
        claims = attribute_claims(*calls.parameter_sets(call, index))
        arguments.append(claimed(side, state, operand.type, lanes, claims, f"argument {index + 1}"))
    result = _intrinsic(side, state, call, arguments) if operation >= intrinsics.FIRST else None
    if operation < intrinsics.FIRST:
        result = heap.compute(side, state, call, arguments)
        result = library.compute(side, state, call, arguments) if result is None else result
    if result is not None:
        calls.promise_of_site(side, call, arguments)
        if call.has_function_attribute("noreturn"):
            side.undefined_if(t.TRUE, "a `noreturn` callee returns")
        if any(call.parameter_attribute(index, "returned") for index in range(call.site.argument_count)):
            side.approximate("a computed call may not return its `returned` argument")
        return Answer(_returned(side, call, arguments, result), t.TRUE, t.FALSE, ())
    answer = calls.call_unknown(side, state, call, arguments)
    if operation == intrinsics.STACKRESTORE:
        access.restore_stack(side, state)
    with side.under(answer.returns):
        side.approximate("the difference may rest on a `noalias` result", t.boolean(call.result_attribute("noalias")))
        library.assume_length(side, state, call, arguments, answer.result)
        library.assume_allocation(side, state, call, arguments, answer.result)
        result = _returned(side, call, arguments, answer.result)
    kinds = lane_types(call.type)
    if kinds and kinds[0].is_floating and len(set(kinds)) == 1:
        side.approximate("fast-math flags on a call are modelled only in part", t.boolean(call.flags & fl.FAST))
        excluded = _has_excluded_argument(side, call, arguments)
        flagged = [floats.under_flags(kinds[0], call.flags, lane, side).poisoned(excluded) for lane in result]
        result = unmodelled.loosened(side, operation, kinds[0], call.flags, flagged)
    return answer._replace(result=result)


def _returned(side: Side, call: Instruction, arguments: Sequence[Lanes], result: Lanes) -> Lanes:
    """The argument that is `returned`, if there is one. That the callee does return it is a promise."""
    for index, lanes in enumerate(arguments[: call.site.argument_count]):
        if call.parameter_attribute(index, "returned") and lanes != result:
            unmodelled.promise(side, "returned", index, *(lane.bits for lane in result))
            return lanes if call.operands[index].type is call.type else result
    return result


def _has_excluded_argument(side: Side, call: Instruction, arguments: Sequence[Lanes]) -> Term:
    """`nnan` and `ninf` speak of the arguments as well as of the result."""
    flags = call.flags & (fl.NNAN | fl.NINF)
    given = zip(call.arguments, arguments, strict=False)
    numbers = [(value.type, lane) for value, lanes in given if flags and value.type.is_floating for lane in lanes]
    return t.or_(*(floats.under_flags(type, flags, lane, side).poison for type, lane in numbers))


def call_result(side: Side, state: State, call: Instruction, answer: Answer) -> Lanes:
    callee = call.called_function
    claims = attribute_claims(call.site.attributes.result, *([callee.attributes.result] if callee else []))
    return claimed(side, state, call.type, answer.result, claims + metadata_claims(call), "the result of the call")


def _intrinsic(side: Side, state: State, call: Instruction, arguments: list[Lanes]) -> Lanes | None:
    operation = call.operation
    if operation in _NOTHING:
        return ()
    if operation in (intrinsics.LIFETIME_START, intrinsics.LIFETIME_END):
        (pointer,) = operand_lanes(side, state, call.operands[0])
        access.mark_lifetime(side, state, call, pointer, operation == intrinsics.LIFETIME_END)
        return ()
    if pure.is_pure_intrinsic(operation):
        return pure.compute(side, state, call, arguments[: call.site.argument_count])
    if operation == intrinsics.ASSUME:
        condition = side.single(arguments[0][0], "the assumption")
        side.undefined_if(t.not_(t.truth(condition.bits)), "the assumption is false")
        start = 1
        for bundle in call.site.bundles:
            assume_bundle(side, state, bundle.tag, call.operands[start].type, arguments[start : start + bundle.size])
            start += bundle.size
        return ()
    if operation in variadic.OPERATIONS and variadic.is_modelled(side):
        return variadic.compute(side, state, call, arguments)
    if operation == intrinsics.CONSTRAINED:
        return constrained.compute(side, state, call, arguments)
    if operation == intrinsics.IS_CONSTANT:
        return (Lane(side.pick(UNSPECIFIED, 1)),)
    if intrinsics.is_memory_transfer_or_set(operation) and constants.is_zero(call.operands[3]):
        _transfer(side, state, call, [lanes[0] for lanes in arguments])
        return ()
    if intrinsics.MASKED_LOAD <= operation <= intrinsics.MASKED_SCATTER:
        return _masked(side, state, call, arguments)
    return None


def _transfer(side: Side, state: State, call: Instruction, arguments: Sequence[Lane]) -> None:
    length = t.resize(side.single(arguments[2], "the length").bits, side.objects.width)
    destination = access.check(side, state, arguments[0], call.operands[0].type, length, 1, WRITE)
    side.approximate(
        "a pointer to no bytes is poison", t.and_(t.is_zero(length), arguments[0].poison, t.boolean(side.is_source))
    )
    if t.is_zero(length) is t.TRUE:
        return
    if call.operation >= intrinsics.MEMSET:
        access.fill(side, state, destination, length, side.histories.make(Filled, arguments[1]))
        side.fills.append(arguments[1].bits)
        return
    start = access.check(side, state, arguments[1], call.operands[1].type, length, 1, READ)
    if call.operation != intrinsics.MEMMOVE:
        distance = t.sub(destination.address, start.address)
        is_near = t.or_(t.ult(distance, length), t.ult(t.neg(distance), length))
        overlaps = t.and_(t.eq(destination.provenance, start.provenance), t.not_(t.is_zero(distance)), is_near)
        side.undefined_if(overlaps, "the ranges of memcpy overlap")
    if side.is_source and side.world.is_exact and length.is_constant:
        _watch_bytes(side, state, start, length.data)
    access.copy(side, state, destination, start, length)


def _watch_bytes(side: Side, state: State, start: Place, length: int) -> None:
    """LLVM copies memory through integers, knowing that this spreads poison and loses provenance."""
    reason = "the difference may rest on poison or pointers in bytes that memcpy copies"
    if length > _MOST_WATCHED:
        side.approximate(reason)
        return
    for index in range(length):
        byte = access.read(side, state, start.after(index), 1)
        side.approximate(reason, t.or_(byte.poison, t.not_(t.is_zero(byte.provenance))))


def _masked(side: Side, state: State, call: Instruction, arguments: list[Lanes]) -> Lanes | None:
    stores = call.operation in (intrinsics.MASKED_STORE, intrinsics.MASKED_SCATTER)
    scalar = (call.operands[0] if stores else call).type.scalar
    size = side.layout.store_size(scalar)
    if side.layout.bit_size(scalar) != size * side.byte_width:
        return None
    addresses, mask = arguments[stores], arguments[stores + 1]
    pointer_type = call.operands[stores].type
    result: list[Lane] = []
    for index, bit in enumerate(mask):
        side.doubt("a mask is undef or poison", t.TRUE if bit.bits.undefs else bit.poison)
        is_on = t.truth(side.frozen((bit,))[0].bits)
        pointer = addresses[index] if pointer_type.is_vector else addresses[0]
        if not pointer_type.is_vector:
            pointer = pointer._replace(bits=t.plus(pointer.bits, index * size))
        changed = state.copy({})
        with side.under(is_on):
            if stores:
                access.store(side, changed, pointer, pointer_type.scalar, scalar, (arguments[0][index],), 1)
            else:
                loaded = access.load(side, state, pointer, pointer_type.scalar, scalar, 1)
                result += choose_lanes(is_on, loaded, (arguments[2][index],))
        if stores:
            state.take_memory_if(is_on, changed)
    return tuple(result)
