"""A branch on `x == 1 || x == 5 || ...`, or on `x != 1 && x != 5 && ...`, becomes a switch."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.definedness import never_undef, never_undef_or_poison
from qedopt.analysis.patterns import second_condition
from qedopt.domains import bits, predicates, regions
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg import weights
from qedopt.passes.simplifycfg.branches import make_branch
from qedopt.passes.simplifycfg.cases import Cases, case_number
from qedopt.passes.simplifycfg.editor import Editor

# The most cases that one ordering compare may turn into.
_MAX_RANGE: Final = 8


@final
class _Leaf:
    """A condition that decides the chain exactly when `subject` is one of `numbers`."""

    def __init__(self, condition: Value, subject: Value, numbers: list[int], is_masked: bool = False) -> None:
        self.condition = condition
        self.subject = subject
        self.numbers = numbers
        # It does not look at one bit of the subject.
        self.is_masked = is_masked


def convert_chain(editor: Editor, block: Block, branch: Instruction) -> bool:
    """One link of the chain may be any other condition, which is then tested first."""
    root = branch.inputs[0]
    truth = _links(root, True) is not None
    if not truth and _links(root, False) is None:
        return False
    value: Value | None = None
    numbers: list[int] = []
    extras: list[Value] = []
    is_masked = False
    for subject, leaves in _group_leaves(root, truth).items():
        if len(leaves) > 1 and value is None:
            value = subject
            for leaf in leaves:
                numbers.extend(leaf.numbers)
                is_masked = is_masked or leaf.is_masked
        else:
            extras.extend([leaf.condition for leaf in leaves])
    if value is None or len(extras) > 1 or (extras and editor.function.has_attribute("sanitize_memory")):
        return False
    hit = branch.block_operand(1 if truth else 2)
    cases = Cases(value, branch.block_operand(2 if truth else 1))
    cases.targets = dict.fromkeys(sorted(numbers), hit)
    if len(cases.targets) < 2:
        return False
    # The bit that a mask hid may be undef, as beside a bit-field, and a switch looks at them all.
    if is_masked and not never_undef(value, branch):
        cases.value = Builder(branch).unary(op.FREEZE, value)
    found = weights.read(branch)
    if found:
        cases.is_weighted = True
        cases.default_weight = found[1 if truth else 0] * len(cases.targets)
        cases.weights = dict.fromkeys(cases.targets, found[0 if truth else 1])
    cases.install(editor, _test_first(editor, branch, extras[0], truth) if extras else block)
    return True


def _links(value: Value, truth: bool) -> list[Value] | None:
    """The two sides of an `or` if `truth`, and of an `and` if not. Either may be written as a select."""
    if not isinstance(value, Instruction):
        return None
    second = second_condition(value, not truth)
    return None if second is None else [value.inputs[0], second]


def _group_leaves(root: Value, truth: bool) -> dict[Value, list[_Leaf]]:
    """The conditions of which any, by being `truth`, decides the root, by subject. Empty for over two subjects."""
    groups: dict[Value, list[_Leaf]] = {}
    seen = {root}
    pending = [root]
    while pending and len(groups) <= 2:
        value = pending.pop()
        links = _links(value, truth)
        if links is None:
            leaf = _as_compare(value, truth) or _Leaf(value, value, [1 if truth else 0])
            groups.setdefault(leaf.subject, []).append(leaf)
            continue
        for link in links:
            if link not in seen:
                seen.add(link)
                pending.append(link)
    return groups if len(groups) <= 2 else {}


def _as_compare(leaf: Value, truth: bool) -> _Leaf | None:
    if not isinstance(leaf, Instruction) or leaf.opcode != op.ICMP:
        return None
    number = case_number(leaf.inputs[1], leaf.layout)
    if number is None:
        return None
    value = leaf.inputs[0]
    predicate = leaf.predicate if truth else predicates.inverse(leaf.predicate)
    if value.type.is_pointer:
        return _Leaf(leaf, value, [number]) if predicate == predicates.EQ else None
    width = value.type.width
    offset = 0
    if isinstance(value, Instruction) and op.is_binary(value.opcode) and isinstance(value.inputs[1], ConstantInt):
        operand = value.inputs[1].value
        # A mask may make two numbers that differ in one bit look alike.
        ignored = operand ^ bits.mask(width) if value.opcode == op.AND else operand
        if predicate == predicates.EQ and value.opcode in (op.AND, op.OR) and bits.is_power_of_two(ignored):
            if number & ignored == (ignored if value.opcode == op.OR else 0):
                return _Leaf(leaf, value.inputs[0], [number, number ^ ignored], True)
        if value.opcode == op.ADD and predicate != predicates.EQ:
            offset = operand
            value = value.inputs[0]
    region = regions.exact_region(predicate, number, width)
    if region.is_empty() or region.size() > _MAX_RANGE:
        return None
    return _Leaf(leaf, value, [(region.low + step - offset) & bits.mask(width) for step in range(region.size())])


def _test_first(editor: Editor, branch: Instruction, condition: Value, truth: bool) -> Block:
    """Branch on one link alone, and leave a copy of the branch in a new block for when that does not decide."""
    block = branch.block
    rest = editor.add_block("switch.early.test", block.next)
    rest.append(branch.clone())
    for target in branch.successors():
        editor.copy_entries(target, rest, block)
    # Another link may have hidden its poison.
    if not never_undef_or_poison(condition):
        condition = Builder(branch).unary(op.FREEZE, condition)
    hit = branch.block_operand(1 if truth else 2)
    editor.set_terminator(block, make_branch(condition, hit, rest) if truth else make_branch(condition, rest, hit))
    return rest
