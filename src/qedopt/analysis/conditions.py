"""What branches, switches and `llvm.assume` say at a point of a function.

Conditions are found from a value's users, a bounded number of them, so nothing is cached and nothing goes stale.
A branch on undef is undefined, so a fact from a branch holds however undef is chosen.
"""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from qedopt.analysis.patterns import inverted_operand, second_condition
from qedopt.domains import predicates
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt
from qedopt.ir.dominators import dominators_if_cheap
from qedopt.ir.effects import always_continues
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

# How many operands deep every analysis looks, and how deep it looks for conditions on them.
MAX_DEPTH: Final = 6
MAX_FACT_DEPTH: Final = 4
MAX_USERS: Final = 24
_MAX_INDIRECT_USERS: Final = 4
_MAX_NESTING: Final = 4
_MAX_CASES: Final = 32
_MAX_STEPS: Final = 16


@final
@mypyc_attr(acyclic=True)
class Fact:
    """A compare that holds. `left` is the value asked about, or one simple operation on it."""

    def __init__(self, predicate: int, left: Value, right: Value) -> None:
        self.predicate = predicate
        self.left = left
        self.right = right


def _strictly_dominates(first: Block, block: Block) -> bool:
    tree = dominators_if_cheap(block.function)
    if tree is not None:
        return first is not block and tree.is_reachable(block) and tree.dominates(first, block)
    for _turn in range(_MAX_STEPS):
        predecessor = block.single_predecessor()
        if predecessor is None:
            return False
        if predecessor is first:
            return True
        block = predecessor
    return False


def _took_edge(terminator: Instruction, index: int, block: Block) -> bool:
    """Is the edge to the block in that operand on every path to `block`?"""
    target = terminator.block_operand(index)
    if target.use_count == 1:
        return target is block or _strictly_dominates(target, block)
    if target.use_count > _MAX_STEPS:
        return False
    tree = dominators_if_cheap(block.function)
    if tree is None or target.idom is not terminator.block or not tree.is_reachable(block):
        return False
    return tree.edge_dominates(terminator.block, target, block)


def runs_with(instruction: Instruction, context: Instruction) -> bool:
    """Whenever `context` is reached, has the instruction run, or is it sure to? False for `context` itself."""
    if instruction is context or not instruction.is_attached:
        return False
    if instruction.block is not context.block:
        return _strictly_dominates(instruction.block, context.block)
    if instruction.comes_before(context):
        return True
    current: Instruction | None = context
    for _turn in range(_MAX_STEPS):
        if current is None or not always_continues(current):
            return False
        current = current.next
        if current is instruction:
            return True
    return False


def _assumed_at(assume: Instruction, context: Instruction) -> bool:
    # An assumption must not be used to fold away what only states it.
    if assume.inputs[0] is context:
        return False
    user = context.sole_user()
    for _turn in range(MAX_DEPTH):
        if user is None:
            break
        if user is assume:
            return False
        user = user.sole_user()
    return runs_with(assume, context)


def truth_at(condition: Value, context: Instruction, nesting: int = 0) -> bool | None:
    """The value of an i1, if it, or an `and`, `or` or `not` of it, was branched on or assumed."""
    limit: i64 = MAX_USERS if nesting == 0 else _MAX_INDIRECT_USERS
    for index in range(limit):
        user = condition.user_entry(index)
        if user is None:
            break
        if not len(user.inputs):
            continue
        opcode = user.opcode
        is_first = user.inputs[0] is condition
        if opcode == op.BR:
            if is_first and user.block is not context.block and user.is_attached:
                if _took_edge(user, 1, context.block):
                    return True
                if _took_edge(user, 2, context.block):
                    return False
        elif opcode == op.CALL:
            if is_first and user.operation == intrinsics.ASSUME and _assumed_at(user, context):
                return True
        elif user.type is types.I1 and nesting < _MAX_NESTING and user is not context:
            truth = _truth_through(condition, user, context, nesting + 1)
            if truth is not None:
                return truth
    return None


def _truth_through(condition: Value, user: Instruction, context: Instruction, nesting: int) -> bool | None:
    if inverted_operand(user) is condition:
        truth = truth_at(user, context, nesting)
        return None if truth is None else not truth
    second = second_condition(user, True)
    is_and = second is not None
    if second is None:
        second = second_condition(user, False)
    if second is None or (second is not condition and user.inputs[0] is not condition):
        return None
    truth = truth_at(user, context, nesting)
    return truth if truth is not None and truth == is_and else None


def _is_simple_operation(instruction: Instruction) -> bool:
    """Can a compare of its result say something of an operand?"""
    opcode = instruction.opcode
    if opcode >= op.ADD and opcode <= op.XOR:
        return opcode == op.AND or opcode == op.OR or instruction.inputs[1].is_constant
    if opcode == op.CALL:
        return instruction.operation in (intrinsics.CTPOP, intrinsics.FABS, intrinsics.IS_FPCLASS)
    return opcode in (op.TRUNC, op.ZEXT, op.SEXT, op.PTRTOINT, op.BITCAST)


def _is_made_from(candidate: Value, value: Value) -> bool:
    if not isinstance(candidate, Instruction) or not _is_simple_operation(candidate):
        return False
    return candidate.inputs[0] is value or candidate.inputs[-1] is value


def with_fact(facts: list[Fact] | None, value: Value, predicate: int, left: Value, right: Value) -> list[Fact] | None:
    """The list with one more fact, if the compare is about the value."""
    if left is value or (right is not value and _is_made_from(left, value)):
        fact = Fact(predicate, left, right)
    elif right is value or _is_made_from(right, value):
        fact = Fact(predicates.swapped(predicate), right, left)
    else:
        return facts
    if facts is None:
        return [fact]
    facts.append(fact)
    return facts


def _with_compare(facts: list[Fact] | None, value: Value, compare: Instruction, truth: bool) -> list[Fact] | None:
    predicate = int(compare.predicate) if truth else predicates.inverse(compare.predicate)
    left = compare.inputs[0]
    right = compare.inputs[1]
    if compare.flags & fl.SAMESIGN and not predicates.is_equality(predicate):
        facts = with_fact(facts, value, predicates.to_signed(predicate), left, right)
        predicate = predicates.to_unsigned(predicate)
    return with_fact(facts, value, predicate, left, right)


def _with_case(facts: list[Fact] | None, value: Value, switch: Instruction, index: int) -> list[Fact] | None:
    """For the edge to the block in that operand."""
    operands = switch.inputs
    if index > 1:
        return with_fact(facts, value, predicates.EQ, operands[0], operands[index - 1])
    for case in range(2, len(operands), 2):
        facts = with_fact(facts, value, predicates.NE, operands[0], operands[case])
    return facts


def _is_small_switch(instruction: Instruction) -> bool:
    return instruction.opcode == op.SWITCH and len(instruction.inputs) <= 2 * _MAX_CASES and instruction.is_attached


def _with_switch(
    facts: list[Fact] | None, value: Value, switch: Instruction, context: Instruction
) -> list[Fact] | None:
    if _is_small_switch(switch):
        for index in range(1, len(switch.inputs), 2):
            if _took_edge(switch, index, context.block):
                return _with_case(facts, value, switch, index)
    return facts


def _may_dominate(first: Block, block: Block) -> bool:
    """A quick test that builds no tree."""
    tree = block.function.dominator_tree
    return tree is None or tree.version != block.function.cfg_version or tree.dominates(first, block)


def _may_be_tested(value: Instruction) -> bool:
    return value.is_tested or value.type is types.I1


def _collect(facts: list[Fact] | None, value: Value, subject: Value, context: Instruction) -> list[Fact] | None:
    if subject.type is types.I1:
        truth = truth_at(subject, context)
        if truth is not None:
            return with_fact(facts, value, predicates.EQ, subject, constants.boolean(types.I1, truth))
    first = subject.user_entry(0)
    entries = subject.user_entries()
    if entries is None:
        return facts if first is None else _through_user(facts, value, subject, first, context)
    limit: i64 = MAX_USERS if subject is value else _MAX_INDIRECT_USERS
    for user in entries:
        if op.is_test(user.opcode) or _may_be_tested(user):
            facts = _through_user(facts, value, subject, user, context)
        limit -= 1
        if limit == 0:
            break
    return facts


def _through_user(
    facts: list[Fact] | None, value: Value, subject: Value, user: Instruction, context: Instruction
) -> list[Fact] | None:
    opcode = user.opcode
    if opcode == op.SWITCH:
        return _with_switch(facts, value, user, context)
    if user is context or user.use_count == 0:
        return facts
    if opcode == op.ICMP or opcode == op.FCMP:
        truth = truth_at(user, context) if _may_dominate(user.block, context.block) else None
        return facts if truth is None else _with_compare(facts, value, user, truth)
    if subject is value and user is not value and _may_be_tested(user) and _is_simple_operation(user):
        if _may_dominate(user.block, context.block):
            return _collect(facts, value, user, context)
    return facts


def facts_about(value: Value, context: Instruction | None, depth: i64 = 0) -> list[Fact] | None:
    """The compares of a value that hold at `context`. Below depth 0, one use is the operand that led here."""
    if context is None or depth > MAX_FACT_DEPTH or value.use_count == 0:
        return None
    if value.use_count == 1 and (depth > 0 or value.sole_user() is context):
        return None
    return _collect(None, value, value, context)


def facts_if(
    facts: list[Fact] | None, value: Value, condition: Value, truth: bool, nesting: int = 0
) -> list[Fact] | None:
    """The list with the compares of a value that follow from a condition, lane by lane."""
    if condition is not value and isinstance(condition, Instruction):
        if condition.opcode == op.ICMP or condition.opcode == op.FCMP:
            return _with_compare(facts, value, condition, truth)
        if nesting < _MAX_NESTING:
            second = second_condition(condition, truth)
            if second is not None:
                facts = facts_if(facts, value, condition.inputs[0], truth, nesting + 1)
                return facts_if(facts, value, second, truth, nesting + 1)
            inner = inverted_operand(condition)
            if inner is not None:
                return facts_if(facts, value, inner, not truth, nesting + 1)
    return with_fact(facts, value, predicates.EQ, condition, constants.boolean(condition.type, truth))


def facts_on_edge(value: Value, terminator: Instruction, target: Block) -> list[Fact] | None:
    """The compares of a value that follow from going to `target`."""
    operands = terminator.inputs
    if terminator.opcode == op.BR and operands[1] is not operands[2]:
        return facts_if(None, value, operands[0], operands[1] is target)
    if _is_small_switch(terminator) and terminator.uses_of(target) == 1:
        return _with_case(None, value, terminator, terminator.index_of(target))
    return None


def assumed_number(value: Value, tag: str, context: Instruction | None) -> int:
    """The greatest N of the `"tag"(value, N)` bundles assumed at `context`; 1 for one with no N; 0 for none."""
    best = 0
    if context is None or "llvm.assume" not in context.function.module.symbols:
        return best
    first = value.user_entry(0)
    entries = value.user_entries()
    if entries is None:
        return 0 if first is None else _number_assumed_by(first, value, tag, context)
    limit: i64 = MAX_USERS
    for user in entries:
        if user.opcode == op.CALL:
            best = max(best, _number_assumed_by(user, value, tag, context))
        limit -= 1
        if limit == 0:
            break
    return best


def _number_assumed_by(user: Instruction, value: Value, tag: str, context: Instruction) -> int:
    best = 0
    if len(user.inputs) and user.operation == intrinsics.ASSUME:
        start = 1
        for bundle in user.site.bundles:
            if bundle.tag == tag and bundle.size > 0 and user.inputs[start] is value and runs_with(user, context):
                best = max(best, _bundle_number(list(user.inputs[start + 1 : start + bundle.size]), tag))
            start += bundle.size
    return best


def _bundle_number(arguments: list[Value], tag: str) -> int:
    numbers = [argument.value for argument in arguments if isinstance(argument, ConstantInt)]
    if len(numbers) < len(arguments):
        return 0
    if not numbers:
        return 1
    if tag != "align":
        return numbers[0]
    # A second number is an offset from the aligned address.
    both = numbers[0] | numbers[-1]
    return both & -both if numbers[0].bit_count() == 1 else 0
