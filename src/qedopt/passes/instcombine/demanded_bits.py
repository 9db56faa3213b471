"""Demanded bits: simplifies an expression, given that only some bits of its value matter.

Every function here gives a value that agrees with the old one in the demanded bits and is no more poisonous, or None.
An instruction with other uses can be bypassed; only one with a single use is rebuilt. One change is made at a time.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from qedopt.analysis.bit_tracking import binary_bits, bits_of
from qedopt.analysis.conditions import facts_about
from qedopt.analysis.demanded import demanded_operand_bits
from qedopt.analysis.patterns import as_integer, as_operation
from qedopt.analysis.range_tracking import sign_bits
from qedopt.analysis.sources import ALL_LANES
from qedopt.domains import predicates
from qedopt.domains.bits import high_mask, is_power_of_two, mask, trailing_zeros
from qedopt.domains.known_bits import KnownBits
from qedopt.ir import constants, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.effects import is_trivially_dead
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.rebuilding import rebuilt
from qedopt.passes.worklist import Worklist
from qedopt.rewrite.bindings import Bindings

_MAX_DEPTH: Final = 5
_NAME: Final = "demanded bits"


def simplify_demanded(worklist: Worklist, root: Instruction) -> Value | None:
    """For an integer instruction, all of whose own bits are demanded."""
    if root.use_count == 0:
        return None
    result = _simplified(worklist, root, mask(root.type.width), 0)
    return None if result is None else worklist.did(_NAME, result)


def simplify_compared_bits(worklist: Worklist, compare: Instruction) -> Value | None:
    """An ordered icmp with a constant may ignore the low bits."""
    if predicates.is_equality(compare.predicate) or as_integer(compare.inputs[1]) is None:
        return None
    result = _with_simpler_operand(worklist, compare, 0, demanded_operand_bits(compare, 0, 1, 0), 0)
    return None if result is None else worklist.did(_NAME, result)


def _known(worklist: Worklist, value: Value, depth: i64) -> KnownBits:
    if depth <= 1:
        return worklist.bindings.known_bits(value)
    return bits_of(value, value.type.width, ALL_LANES, worklist.bindings.root, depth - 1)


def _known_of_root(bindings: Bindings, root: Instruction) -> KnownBits:
    """The rules have asked about its operands, so there is no need to walk them again."""
    if not op.is_integer_binary(root.opcode) or facts_about(root, root) is not None:
        return bindings.known_bits(root)
    left = bindings.known_bits(root.inputs[0])
    return binary_bits(root, root.opcode, root.flags, left, bindings.known_bits(root.inputs[1]), root, 1)


def _may_be_constant(worklist: Worklist, root: Instruction) -> bool:
    """Not if it passes on a bit of an unknown value. The rules have asked about that value, so this costs nothing."""
    opcode = root.opcode
    if opcode == op.TRUNC or (op.SHL <= opcode <= op.XOR and isinstance(root.inputs[1], ConstantInt)):
        return not worklist.bindings.known_bits(root.inputs[0]).is_unknown()
    return True


def _simplified(worklist: Worklist, value: Instruction, demanded: int, depth: i64) -> Value | None:
    opcode = value.opcode
    if opcode == op.LOAD and value.attachments is None:
        return None
    if depth or _may_be_constant(worklist, value):
        known = _known(worklist, value, depth) if depth else _known_of_root(worklist.bindings, value)
        if demanded & ~(known.off | known.on) == 0:
            return constants.integer(value.type, known.on & demanded)
    may_rebuild = depth == 0 or value.use_count == 1
    result: Value | None = None
    if opcode >= op.AND and opcode <= op.XOR:
        return _bitwise(worklist, value, demanded, depth)
    if opcode >= op.ADD and opcode <= op.MUL:
        result = _arithmetic(worklist, value, demanded, depth) if depth else None
    elif op.is_shift(opcode):
        result = _shift(worklist, value, demanded, depth) if depth else None
    elif opcode == op.SEXT and may_rebuild and demanded >> value.inputs[0].type.width == 0:
        return rebuilt(worklist, value, op.ZEXT, [value.inputs[0]])
    elif opcode == op.TRUNC:
        result = _truncated_shift(worklist, value, demanded) if depth and may_rebuild else None
    elif opcode == op.SREM:
        divisor = as_integer(value.inputs[1])
        is_low_bits = divisor is not None and is_power_of_two(divisor.value) and demanded < divisor.value
        return value.inputs[0] if is_low_bits else None
    elif opcode == op.CALL:
        return _intrinsic(worklist, value, demanded, depth)
    elif opcode != op.SELECT and opcode != op.ZEXT and opcode != op.SEXT:
        return None
    if result is not None or not may_rebuild:
        return result
    for index in range(len(value.inputs) - 1, -1, -1):
        wanted = demanded_operand_bits(value, index, demanded, _kept_flags(value))
        result = _with_simpler_operand(worklist, value, index, wanted, depth)
        if result is not None:
            break
    return result


def _kept_flags(value: Instruction) -> int:
    """The flags of a shift to the left by a constant say more than its high bits would save."""
    return int(value.flags) if value.opcode == op.SHL and isinstance(value.inputs[1], ConstantInt) else 0


def _with_simpler_operand(worklist: Worklist, user: Instruction, index: int, demanded: int, depth: i64) -> Value | None:
    operand = user.inputs[index]
    simpler: Value | None = None
    if isinstance(operand, ConstantInt):
        # The constant of a select is often that of its compare, and -1 shifted is how a mask is spelled.
        if operand.value & ~demanded and op.is_integer_binary(user.opcode) and not op.is_shift(user.opcode):
            simpler = constants.integer(operand.type, operand.value & demanded)
    elif isinstance(operand, Instruction) and depth < _MAX_DEPTH and demanded != mask(operand.type.width):
        simpler = _simplified(worklist, operand, demanded, depth + 1)
    return None if simpler is None else _with_operand(worklist, user, index, simpler, depth)


def _with_operand(worklist: Worklist, user: Instruction, index: int, operand: Value, depth: i64) -> Value:
    """Only the root keeps its whole value, and so may change in place."""
    changed = user if depth == 0 else worklist.builder(user).insert(user.clone(), user.name)
    if depth:
        user.name = ""
    kept = _kept_flags(user)
    changed.drop_poison_generating()
    changed.flags |= kept
    old = changed.inputs[index]
    worklist.set_operand(changed, index, operand)
    if isinstance(old, Instruction) and is_trivially_dead(old):
        worklist.erase(old)
    return changed


def _bitwise(worklist: Worklist, value: Instruction, demanded: int, depth: i64) -> Value | None:
    opcode = value.opcode
    first = value.inputs[0]
    second = value.inputs[1]
    left = _known(worklist, first, depth + 1)
    right = _known(worklist, second, depth + 1)
    # The bits in which each side leaves the other as it is, and those in which it decides the result alone.
    left_neutral = left.on if opcode == op.AND else left.off
    right_neutral = right.on if opcode == op.AND else right.off
    left_decides = 0 if opcode == op.XOR else left.off if opcode == op.AND else left.on
    right_decides = 0 if opcode == op.XOR else right.off if opcode == op.AND else right.on
    if demanded & ~(right_neutral | left_decides) == 0:
        return first
    if demanded & ~(left_neutral | right_decides) == 0:
        return second
    if depth and value.use_count != 1:
        return None
    result = _with_simpler_operand(worklist, value, 0, demanded & ~right_decides, depth)
    if result is not None:
        return result
    if opcode == op.XOR:
        if demanded & ~(left.off | right.off) == 0:
            return rebuilt(worklist, value, op.OR, [first, second], 0 if depth else fl.DISJOINT)
        if isinstance(second, ConstantInt):
            if second.signed == -1:
                return None
            if demanded & ~second.value == 0:
                return _with_operand(worklist, value, 1, constants.integer(value.type, -1), depth)
            if demanded & second.value & ~left.on == 0:
                return rebuilt(
                    worklist, value, op.AND, [first, constants.integer(value.type, ~second.value & demanded)]
                )
    if opcode == op.OR and second.is_constant:
        left_decides = 0
    return _with_simpler_operand(worklist, value, 1, demanded & ~left_decides, depth)


def _arithmetic(worklist: Worklist, value: Instruction, demanded: int, depth: i64) -> Value | None:
    opcode = value.opcode
    first = value.inputs[0]
    second = value.inputs[1]
    # No bit depends on a higher one.
    reaching = mask(demanded.bit_length())
    constant = as_integer(second)
    if opcode == op.MUL:
        if first is second and demanded == 1:
            return first
        if constant is None or value.use_count != 1 or not is_power_of_two(constant.value & reaching):
            return None
        amount = constants.integer(value.type, trailing_zeros(constant.value, value.type.width))
        return rebuilt(worklist, value, op.SHL, [first, amount])
    right = _known(worklist, second, depth + 1)
    if reaching & ~right.off == 0:
        return first
    left = _known(worklist, first, depth + 1)
    if reaching & ~left.off == 0 and (opcode == op.ADD or demanded == 1):
        return second
    if opcode == op.SUB and reaching & ~left.on == 0 and value.use_count == 1:
        return worklist.builder(value).invert(second)
    if opcode == op.ADD and reaching & ~(left.off | right.off) == 0:
        if demanded & ~right.off == 0:
            return first
        return rebuilt(worklist, value, op.OR, [first, second]) if value.use_count == 1 else None
    # Below the lowest demanded bit, what meets only zeros cannot carry.
    ignored = min(trailing_zeros(demanded, value.type.width), right.min_trailing_zeros())
    if ignored and value.use_count == 1:
        return _with_simpler_operand(worklist, value, 0, reaching & ~mask(ignored), depth)
    return None


def _shift(worklist: Worklist, value: Instruction, demanded: int, depth: i64) -> Value | None:
    opcode = value.opcode
    source = value.inputs[0]
    width = value.type.width
    lowest = trailing_zeros(demanded, width)
    if opcode == op.ASHR and lowest and sign_bits(source, worklist.bindings.root) >= width - lowest:
        return source
    amount = as_integer(value.inputs[1])
    if amount is None or amount.value >= width:
        return None
    count = amount.value
    filled = mask(count) if opcode == op.SHL else high_mask(count, width)
    if demanded & filled:
        return None
    if opcode == op.LSHR and sign_bits(source, worklist.bindings.root) >= width - lowest:
        return source
    if opcode == op.SHL and lowest > count and sign_bits(source, worklist.bindings.root) >= width - lowest + count:
        return source
    if (
        isinstance(source, Instruction)
        and op.is_shift(source.opcode)
        and (source.opcode == op.SHL) != (opcode == op.SHL)
    ):
        merged = _opposite_shifts(worklist, value, source, count)
        if merged is not None:
            return merged
    if value.use_count != 1:
        return None
    if opcode == op.ASHR:
        return rebuilt(worklist, value, op.LSHR, list(value.inputs), value.flags)
    return _shifted_constant(worklist, value, source, count) if isinstance(source, Instruction) else None


def _shifted_constant(worklist: Worklist, outer: Instruction, inner: Instruction, count: int) -> Value | None:
    """The constant of the inner operation takes the outer shift, if it loses no bit by that."""
    is_left = outer.opcode == op.SHL
    if not (inner.opcode == op.LSHR if is_left else inner.opcode == op.SHL or inner.opcode == op.MUL):
        return None
    index = 1 if inner.opcode == op.MUL else 0
    constant = as_integer(inner.inputs[index])
    if constant is None or constant.value & (high_mask(count, outer.type.width) if is_left else mask(count)):
        return None
    operands = list(inner.inputs)
    operands[index] = constants.integer(outer.type, constant.value << count if is_left else constant.value >> count)
    return rebuilt(worklist, outer, inner.opcode, operands)


def _truncated_shift(worklist: Worklist, value: Instruction, demanded: int) -> Value | None:
    """A shift to the right is done after the truncation, if nothing from above that is demanded."""
    shift = as_operation(value.inputs[0], op.LSHR)
    amount = None if shift is None else as_integer(shift.inputs[1])
    width = value.type.width
    if shift is None or shift.use_count != 1 or amount is None or amount.value >= width:
        return None
    if demanded & high_mask(amount.value, width):
        return None
    narrow = rebuilt(worklist, value, op.TRUNC, [shift.inputs[0]])
    return rebuilt(worklist, value, op.LSHR, [narrow, constants.integer(value.type, amount.value)])


def _opposite_shifts(worklist: Worklist, outer: Instruction, inner: Instruction, count: int) -> Value | None:
    """None of the bits that the outer one shifts in is demanded."""
    amount = as_integer(inner.inputs[1])
    if amount is None or amount.value >= outer.type.width:
        return None
    if amount.value == count:
        return inner.inputs[0]
    if outer.use_count != 1 or inner.use_count != 1:
        return None
    opcode = outer.opcode if count > amount.value else inner.opcode
    return rebuilt(worklist, outer, opcode, [inner.inputs[0], constants.integer(outer.type, abs(count - amount.value))])


def _intrinsic(worklist: Worklist, call: Instruction, demanded: int, depth: i64) -> Value | None:
    operation = call.operation
    operands = call.inputs
    width = call.type.width
    if operation == intrinsics.ABS:
        return operands[0] if demanded == 1 else None
    if operation == intrinsics.UMAX or operation == intrinsics.UMIN:
        bound = as_integer(operands[1])
        if bound is None:
            return None
        differing = bound.value if operation == intrinsics.UMAX else mask(width) - bound.value
        return operands[0] if differing.bit_length() <= trailing_zeros(demanded, width) else None
    if depth and call.use_count != 1:
        return None
    if operation == intrinsics.BSWAP:
        return _one_swapped_byte(worklist, call, demanded)
    if operation != intrinsics.FSHL and operation != intrinsics.FSHR:
        return None
    amount = as_integer(operands[2])
    if amount is not None and amount.value % width:
        left_count = amount.value % width if operation == intrinsics.FSHL else width - amount.value % width
        if demanded & mask(left_count) == 0:
            return rebuilt(worklist, call, op.SHL, [operands[0], constants.integer(call.type, left_count)])
        if demanded >> left_count == 0:
            return rebuilt(worklist, call, op.LSHR, [operands[1], constants.integer(call.type, width - left_count)])
    # A rotation is worth more than what either half of it could save.
    for index in range(2 if operands[0] is operands[1] else 0, 3):
        result = _with_simpler_operand(worklist, call, index, demanded_operand_bits(call, index, demanded, 0), depth)
        if result is not None:
            return result
    return None


def _one_swapped_byte(worklist: Worklist, call: Instruction, demanded: int) -> Value | None:
    byte_width = worklist.layout.byte_width
    width = call.type.width
    place = trailing_zeros(demanded, width) // byte_width * byte_width
    if demanded >> place >> byte_width:
        return None
    origin = width - byte_width - place
    amount = constants.integer(call.type, abs(origin - place))
    return rebuilt(worklist, call, op.LSHR if origin > place else op.SHL, [call.inputs[0], amount])
