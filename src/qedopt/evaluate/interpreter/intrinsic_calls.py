"""The intrinsics that do not work lane by lane."""

from __future__ import annotations

from qedopt.domains.bits import is_power_of_two, mask
from qedopt.evaluate import choices as kinds
from qedopt.evaluate import operations
from qedopt.evaluate.interpreter import accesses, arithmetic, pointers, promises
from qedopt.evaluate.interpreter.frames import Frame
from qedopt.evaluate.interpreter.memory import NO_OBJECT, NULL, Pointer
from qedopt.evaluate.interpreter.outcome import EXITED, Stop, undefined, unsupported
from qedopt.evaluate.interpreter.state import State, check_size, defined_number, defined_pointer, lanes_of
from qedopt.evaluate.representation import POISON, elements
from qedopt.ir import intrinsics
from qedopt.ir.instruction import Instruction


def run(call: Instruction, code: int, values: list[object], frame: Frame, state: State) -> object:
    """`values` are the arguments and then the operands of the bundles."""
    if intrinsics.REDUCE_ADD <= code <= intrinsics.VSCALE:
        return _on_vectors(call, code, values, state)
    if intrinsics.MASKED_LOAD <= code <= intrinsics.MASKED_SCATTER:
        return accesses.masked_access(call, values, state)
    if intrinsics.is_memory_transfer_or_set(code):
        size = defined_number(values[2], "the length")
        if code >= intrinsics.MEMSET:
            accesses.fill(values[0], values[1], size, state)
        else:
            accesses.copy(values[0], values[1], size, code == intrinsics.MEMMOVE, state)
        return None
    match code:
        case intrinsics.LIFETIME_START | intrinsics.LIFETIME_END:
            pointer = values[-1]
            if isinstance(pointer, Pointer) and pointer.allocation is not None and pointer.allocation is not NO_OBJECT:
                pointer.allocation.is_dormant = code == intrinsics.LIFETIME_END
                pointer.allocation.written.clear()
        case intrinsics.EXPECT | intrinsics.EXPECT_WITH_PROBABILITY | intrinsics.THREADLOCAL_ADDRESS:
            return values[0]
        case intrinsics.LAUNDER_INVARIANT_GROUP | intrinsics.STRIP_INVARIANT_GROUP:
            return values[0]
        case intrinsics.INVARIANT_START:
            return NULL
        case intrinsics.PTRMASK:
            bits = lanes_of(values[1], 1)
            lanes = [
                pointers.masked(lane, bits[index], call.type.scalar, state)
                for index, lane in enumerate(lanes_of(values[0], 1))
            ]
            return lanes if call.type.is_vector else lanes[0]
        case intrinsics.OBJECTSIZE:
            # "Unknown" is always a right answer, but an optimizer may find a better one.
            state.choices.asked = True
            return 0 if values[1] else mask(call.type.width)
        case intrinsics.IS_CONSTANT:
            return state.choices.choose(kinds.UNSPECIFIED, 2)
        case intrinsics.STACKSAVE:
            return Pointer(len(frame.objects) + 1, NO_OBJECT)
        case intrinsics.STACKRESTORE:
            frame.free_from(max(0, defined_pointer(values[0], "the saved stack").address - 1))
        case intrinsics.VA_START:
            if frame.variable_arguments is None:
                raise undefined("va_start in a function that takes no variable arguments")
            accesses.start_list(call, values[0], frame.variable_arguments, state)
        case intrinsics.VA_COPY:
            accesses.copy_list(call, values[0], values[1], state)
        case intrinsics.ASSUME:
            _assume(call, values, state)
        case intrinsics.GUARD:
            if not defined_number(values[0], "the condition"):
                raise Stop(EXITED, "a guard failed")
        case intrinsics.TRAP | intrinsics.UBSANTRAP:
            raise Stop(EXITED, "the program trapped")
        case _:
            if code not in (intrinsics.INVARIANT_END, intrinsics.VA_END) and code < intrinsics.DONOTHING:
                raise unsupported(f"the intrinsic @{call.callee.name}")
    return None


def _assume(call: Instruction, values: list[object], state: State) -> None:
    if not defined_number(values[0], "the assumption"):
        raise undefined("the assumption is false")
    end = 1
    for bundle in call.site.bundles:
        start = end
        end += bundle.size
        if bundle.tag not in promises.NAMES or bundle.size == 0:
            continue
        value = values[start]
        numbers = [defined_number(number, "an operand of the assumption") for number in values[start + 1 : end]]
        promised = promises.Promises("the assumed value")
        promised.noundef = True
        if bundle.tag == "align" and isinstance(value, Pointer) and numbers:
            value = value.moved(-sum(numbers[1:]))
            if not is_power_of_two(numbers[0]):
                # Only null has such an alignment.
                numbers = [abs(value.address) + 1]
        promised.add(bundle.tag, numbers)
        promised.keep(value, call.inputs[start].type, state)


def _on_vectors(call: Instruction, code: int, values: list[object], state: State) -> object:
    type = call.type
    if operations.is_reduction(code):
        step = operations.reduction_step(call)
        if not step.is_understood():
            raise unsupported("ppc_fp128 arithmetic")
        lanes = values[:-1] + elements(values[-1])
        total = lanes[0]
        for lane in lanes[1:]:
            total = arithmetic.apply(step, [total, lane], state)
        return total
    check_size(type)
    if code == intrinsics.VSCALE:
        return [1] * type.count if type.is_vector else 1
    if code == intrinsics.STEPVECTOR:
        return [lane & mask(type.width) for lane in range(type.count)]
    if code == intrinsics.GET_ACTIVE_LANE_MASK:
        base = state.settle(values[0])
        limit = state.settle(values[1])
        if not isinstance(base, int) or not isinstance(limit, int):
            return [POISON] * type.count
        return [1 if base + lane < limit else 0 for lane in range(type.count)]
    lanes = elements(values[0])
    if code == intrinsics.VECTOR_REVERSE:
        return lanes[::-1]
    start = defined_number(values[-1], "the index")
    end = start + (type.count if code == intrinsics.VECTOR_EXTRACT else len(elements(values[1])))
    if end > len(lanes):
        return [POISON] * type.count
    return lanes[start:end] if code == intrinsics.VECTOR_EXTRACT else lanes[:start] + elements(values[1]) + lanes[end:]
