"""`and`, `or` and `xor` of two tests of the same values, in the form of a select too, as one test.

An `or` is the opposite of the `and` of the opposites, so `truth` below is True for an `and` and False for an `or`.
The one test is made afresh from values that both read, so it is poison only where both are.
"""

from __future__ import annotations

from qedopt.analysis.declared import width_of
from qedopt.analysis.definedness import never_poison
from qedopt.analysis.patterns import as_operation, second_condition
from qedopt.domains import predicates, ranges
from qedopt.domains.bits import is_power_of_two, mask
from qedopt.domains.ranges import Range
from qedopt.ir import constants
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.value_sets import (
    BitTest,
    RangeTest,
    as_bit_test,
    as_field,
    as_range_test,
    build_bit_test,
    build_range_test,
    needs_offset,
)
from qedopt.passes.worklist import Worklist


def combine_compare_pair(worklist: Worklist, root: Instruction) -> Value | None:
    """For `and`, `or`, `xor` and `select`."""
    first = root.inputs[0]
    if root.opcode == op.XOR:
        result = _differ(worklist, root, first, root.inputs[1])
    else:
        truth = second_condition(root, True) is not None
        second = second_condition(root, truth)
        if second is None:
            return None
        result = _merge(worklist, root, first, second, truth)
        if result is None:
            result = _merge_nested(worklist, root, first, second, truth)
        if result is None:
            result = _merge_nested(worklist, root, second, first, truth)
    return None if result is None else worklist.did("icmp_pair", result)


def split_differences(worklist: Worklist, compare: Instruction) -> Value | None:
    """The other way: `(a ^ b) | (c - d) | ... == 0` is a compare for each pair."""
    if not predicates.is_equality(compare.predicate) or as_operation(compare.inputs[0], op.OR) is None:
        return None
    if not constants.is_zero(compare.inputs[1]):
        return None
    pending = [compare.inputs[0]]
    pairs: list[list[Value]] = []
    while pending:
        part = pending.pop()
        if not isinstance(part, Instruction) or part.use_count != 1:
            return None
        if part.opcode == op.OR:
            pending += [part.inputs[1], part.inputs[0]]
        elif part.opcode == op.XOR or part.opcode == op.SUB:
            pairs.append(list(part.inputs))
        elif part.opcode == op.PTRTOINT and width_of(part.inputs[0], part) <= part.type.width:
            pairs.append([part.inputs[0], constants.zero(part.inputs[0].type)])
        else:
            return None
    builder = worklist.builder(compare)
    tests = [builder.compare(compare.predicate, pair[0], pair[1]) for pair in pairs]
    result: Value = tests[0]
    for test in tests[1:]:
        result = _join(builder, result, test, compare.predicate == predicates.EQ, False)
    return worklist.did("icmp_split_differences", result)


def _join(builder: Builder, first: Value, second: Value, truth: bool, is_logical: bool) -> Value:
    if not is_logical:
        return builder.binary(op.AND if truth else op.OR, first, second)
    decided = constants.boolean(first.type, not truth)
    return builder.select(first, second, decided) if truth else builder.select(first, decided, second)


def _merge_nested(worklist: Worklist, root: Instruction, inner: Value, outer: Value, truth: bool) -> Value | None:
    """Merge one condition with a half of the other. The result stands where the earlier of the two stood."""
    if not isinstance(inner, Instruction) or inner.use_count != 1:
        return None
    second = second_condition(inner, truth)
    if second is None:
        return None
    for index in range(2):
        half = second if index else inner.inputs[0]
        is_later = inner is not root.inputs[0] and root.opcode == op.SELECT
        is_logical = is_later or inner.opcode == op.SELECT
        merged = _merge(worklist, root, half, outer, truth)
        if merged is None and as_operation(half, op.ICMP) is not None and as_operation(outer, op.ICMP) is not None:
            if (root.opcode != op.SELECT and not is_logical) or never_poison(half if is_later else outer, root):
                merged = _merge_by_rules(worklist, root, inner, half, outer, truth)
        if merged is not None:
            rest = inner.inputs[0] if index else second
            if index and not is_later:
                return _join(worklist.builder(root), rest, merged, truth, is_logical)
            return _join(worklist.builder(root), merged, rest, truth, is_logical)
    return None


def _merge_by_rules(
    worklist: Worklist, root: Instruction, inner: Instruction, half: Value, outer: Value, truth: bool
) -> Value | None:
    """What the rules make of the two, if they stood side by side. Their old users let go meanwhile, for `oneuse`."""
    half_index = inner.index_of(half)
    outer_index = root.index_of(outer)
    inner.set_operand(half_index, constants.poison(half.type))
    root.set_operand(outer_index, constants.poison(half.type))
    trial = Builder(root).binary(op.AND if truth else op.OR, half, outer)
    worklist.bindings.start(trial)
    merged = worklist.apply_rules(trial, True)
    inner.set_operand(half_index, half)
    root.set_operand(outer_index, outer)
    if merged is not trial:
        trial.erase()
    worklist.bindings.start(root)
    return merged


def _merge(worklist: Worklist, root: Instruction, first: Value, second: Value, truth: bool) -> Value | None:
    if not isinstance(first, Instruction) or not isinstance(second, Instruction):
        return None
    result = _merge_orders(worklist, root, first, second, op.AND if truth else op.OR)
    if result is not None:
        return result
    tests = _range_tests(first, second, truth)
    if tests is not None:
        both = tests[0].region.exact_intersection(tests[1].region)
        if both is not None:
            return build_range_test(worklist.builder(root), tests[0].value, both if truth else both.complement())
        if first.use_count == 1 and second.use_count == 1:
            result = _merge_twin_gaps(worklist, root, tests[0], tests[1].region, truth)
    return (
        result
        or _merge_bits(worklist, root, first, second, truth)
        or _merge_range_and_bits(worklist, root, first, second, truth)
        or _merge_range_and_bits(worklist, root, second, first, truth)
        or _merge_fields(worklist, root, first, second, truth)
    )


def _merge_orders(
    worklist: Worklist, root: Instruction, first: Instruction, second: Instruction, opcode: int
) -> Value | None:
    """Two compares of the same two operands."""
    if first.opcode != op.ICMP or second.opcode != op.ICMP:
        return None
    left = first.inputs[0]
    right = first.inputs[1]
    other = second.predicate
    if second.inputs[0] is right and second.inputs[1] is left:
        other = predicates.swapped(other)
    elif second.inputs[0] is not left or second.inputs[1] is not right:
        return None
    is_signed = predicates.is_signed(first.predicate) or predicates.is_signed(other)
    if is_signed and (predicates.is_unsigned(first.predicate) or predicates.is_unsigned(other)):
        return None
    mine = predicates.outcomes(first.predicate)
    theirs = predicates.outcomes(other)
    outcomes = mine & theirs if opcode == op.AND else mine | theirs if opcode == op.OR else mine ^ theirs
    for predicate in range(predicates.EQ, predicates.SGT):
        if predicates.outcomes(predicate) == outcomes:
            wanted = predicates.to_signed(predicate) if is_signed else predicate
            return worklist.builder(root).compare(wanted, left, right)
    return constants.boolean(root.type, outcomes != 0)


def _range_tests(first: Value, second: Value, truth: bool) -> tuple[RangeTest, RangeTest] | None:
    """Both as tests of one value."""
    mine = as_range_test(first, truth)
    theirs = None if mine is None else as_range_test(second, truth)
    if mine is None or theirs is None:
        return None
    if mine.value is theirs.value:
        return mine, theirs
    my_base = mine.without_offset()
    if my_base.value is theirs.value:
        return my_base, theirs
    their_base = theirs.without_offset()
    if mine.value is their_base.value:
        return mine, their_base
    return (my_base, their_base) if my_base.value is their_base.value else None


def _merge_twin_gaps(worklist: Worklist, root: Instruction, test: RangeTest, other: Range, truth: bool) -> Value | None:
    """The values that fail are two runs that differ in one bit, so they are one run once it is cleared."""
    first = test.region.complement()
    second = other.complement()
    flipped = first.lower ^ second.lower
    if first.size() != second.size() or first.wraps_unsigned() or second.wraps_unsigned():
        return None
    if not is_power_of_two(flipped) or first.unsigned_max() ^ second.unsigned_max() != flipped:
        return None
    lower = second if first.lower & flipped else first
    builder = worklist.builder(root)
    cleared = builder.binary(op.AND, test.value, constants.integer(test.value.type, ~flipped))
    return build_range_test(builder, cleared, lower.complement() if truth else lower)


def _merge_bits(worklist: Worklist, root: Instruction, first: Value, second: Value, truth: bool) -> Value | None:
    mine = as_bit_test(first, truth)
    theirs = None if mine is None else as_bit_test(second, truth)
    if mine is None or theirs is None:
        return None
    if mine.value is not theirs.value:
        mine = mine.widened()
        theirs = theirs.widened()
        if mine.value is not theirs.value:
            return None
    if not mine.is_equal:
        mine, theirs = theirs, mine
    both = _both_patterns(mine, theirs)
    if both is not None:
        return build_bit_test(worklist.builder(root), both if truth else both.opposite())
    block = mine.as_range() if mine.is_equal else None
    gap = BitTest(mine.value, mine.selected | theirs.selected, mine.expected | theirs.expected, False).as_range()
    region = None if block is None or gap is None else block.exact_intersection(gap)
    if region is None:
        return None
    return build_range_test(worklist.builder(root), mine.value, region if truth else region.complement())


def _merge_range_and_bits(
    worklist: Worklist, root: Instruction, first: Value, second: Value, truth: bool
) -> Value | None:
    """A range across zero, and clear bits that rule out its negative half and none of the other."""
    test = as_range_test(first, truth)
    bits = None if test is None else as_bit_test(second, truth)
    if test is None or bits is None or not bits.is_equal or bits.expected:
        return None
    test = test.without_offset()
    bits = bits if bits.value is test.value else bits.widened()
    region = test.region
    if bits.value is not test.value or region.low >= 0 or region.high < 0 or region.wraps_signed():
        return None
    if bits.selected == 0 or bits.selected & -bits.selected <= region.high:
        return None
    if bits.selected >> (~region.low).bit_length() == 0:
        return None
    kept = ranges.interval(region.width, 0, region.high)
    return build_range_test(worklist.builder(root), test.value, kept if truth else kept.complement())


def _agreeing_bits(condition: Instruction, truth: bool) -> tuple[Value, Value, int] | None:
    """Two values and a mask, if the condition says that they agree under it."""
    if condition.opcode != op.ICMP or condition.use_count != 1:
        return None
    if condition.inputs[1].is_constant:
        test = as_bit_test(condition, truth)
        difference = None if test is None else as_operation(test.value, op.XOR)
        if test is None or difference is None or not test.is_equal or test.expected:
            return None
        return difference.inputs[0], difference.inputs[1], test.selected
    width = condition.inputs[0].type.width
    if condition.predicate != (predicates.EQ if truth else predicates.NE):
        return None
    left, start = as_field(condition.inputs[0])
    right, right_start = as_field(condition.inputs[1])
    if start != right_start or left.type is not right.type or left is condition.inputs[0]:
        return None
    return left, right, mask(width) << start & mask(left.type.width)


def _merge_fields(
    worklist: Worklist, root: Instruction, first: Instruction, second: Instruction, truth: bool
) -> Value | None:
    mine = _agreeing_bits(first, truth)
    theirs = None if mine is None else _agreeing_bits(second, truth)
    if mine is None or theirs is None:
        return None
    left, right, selected = mine
    if not ((left is theirs[0] and right is theirs[1]) or (left is theirs[1] and right is theirs[0])):
        return None
    builder = worklist.builder(root)
    return build_bit_test(builder, BitTest(builder.binary(op.XOR, left, right), selected | theirs[2], 0, truth))


def _both_patterns(first: BitTest, second: BitTest) -> BitTest | None:
    """If only one of them is an equality, it is the first."""
    value = first.value
    clash = (first.expected ^ second.expected) & first.selected & second.selected
    never = BitTest(value, 0, 0, False)
    further = second.selected & ~first.selected
    if second.is_equal:
        return never if clash else BitTest(value, first.selected | further, first.expected | second.expected, True)
    if first.is_equal:
        if clash or further == 0:
            return first if clash else never
        if is_power_of_two(further):
            return BitTest(value, first.selected | further, first.expected | (further & ~second.expected), True)
        return None
    if first.selected == second.selected and is_power_of_two(clash):
        return BitTest(value, first.selected & ~clash, first.expected & ~clash, False)
    if clash == 0 and first.selected & ~second.selected == 0:
        return first
    return second if clash == 0 and further == 0 else None


def _differ(worklist: Worklist, root: Instruction, first: Value, second: Value) -> Value | None:
    left = as_operation(first, op.ICMP)
    right = as_operation(second, op.ICMP)
    if left is None or right is None:
        return None
    result = _merge_orders(worklist, root, left, right, op.XOR)
    tests = _range_tests(left, right, True) if result is None else None
    if tests is None:
        return result
    region = _symmetric_difference(tests[0].region, tests[1].region)
    if region is None or (left.use_count > 1 and right.use_count > 1 and needs_offset(region)):
        return None
    return build_range_test(worklist.builder(root), tests[0].value, region)


def _symmetric_difference(first: Range, second: Range) -> Range | None:
    """Membership changes at each end that just one of them has."""
    ends = [end for end in [first.lower, first.upper] if end != second.lower and end != second.upper]
    ends += [end for end in [second.lower, second.upper] if end != first.lower and end != first.upper]
    if len(ends) > 2 or first.lower == first.upper or second.lower == second.upper:
        return None
    if not ends:
        return ranges.empty(first.width) if first == second else ranges.full(first.width)
    run = ranges.half_open(first.width, ends[0], ends[1])
    return run if first.contains(ends[0]) != second.contains(ends[0]) else run.complement()
