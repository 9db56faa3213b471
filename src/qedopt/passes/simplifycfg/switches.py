"""Switches with cases that cannot happen, need not be listed, or are a compare in disguise."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.range_tracking import constant_range
from qedopt.domains import bits, predicates
from qedopt.ir import constants, intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg import weights
from qedopt.passes.simplifycfg.branches import make_branch
from qedopt.passes.simplifycfg.cases import Cases, read_cases
from qedopt.passes.simplifycfg.editor import Editor, forwarding_target, has_phis, is_dead_end
from qedopt.passes.simplifycfg.switch_selects import contiguous_run, convert_switch, in_run


def simplify_switch(editor: Editor, block: Block, switch: Instruction) -> bool:
    cases = read_cases(switch, switch.inputs[0])
    count = len(cases.targets)
    changed = _drop_impossible(editor, switch, cases)
    changed = _decide_compares(editor, cases) or changed
    changed = _share_arms(editor, cases) or changed
    targets = list(cases.targets.values())
    if targets and is_dead_end(cases.default) and targets.count(targets[0]) == len(targets):
        editor.end_with_jump(block, targets[0])
        return True
    if changed or count < 2 or cases.default in targets:
        cases.install(editor, block)
        return True
    if _branch_on_ordering(editor, switch, cases) or convert_switch(editor, switch, cases):
        return True
    if editor.options.switch_range_to_compare and _branch_on_range(editor, switch, cases):
        return True
    return editor.options.forward_switch_condition and _forward_condition(editor, switch, cases)


def _drop_impossible(editor: Editor, switch: Instruction, cases: Cases) -> bool:
    """Drop the cases that the value cannot have or that are undefined, and the default if the rest cover it."""
    width = cases.value.type.width
    known = known_bits(cases.value, switch)
    region = constant_range(cases.value, switch)
    count = len(cases.targets)
    possible = [number for number in cases.targets if known.contains(number) and region.contains(number)]
    unknown_bits = width - (known.zero | known.one).bit_count()
    is_covered = len(possible) >= min(bits.bit(unknown_bits), region.size())
    if len(possible) < count or any(is_dead_end(target) for target in cases.targets.values()):
        cases.targets = {number: cases.targets[number] for number in possible if not is_dead_end(cases.targets[number])}
    if is_covered and not is_dead_end(cases.default):
        cases.default = editor.add_dead_end("default.unreachable", cases.default)
        cases.default_weight = 0
        return True
    return len(cases.targets) < count


def _lone_compare(arm: Block, value: Value) -> Instruction | None:
    """In an arm with one way in that does nothing else, a test of the value for equality with a constant."""
    test = arm.first
    if test is None or test.opcode != op.ICMP or test.predicate > predicates.NE or arm.use_count != 1:
        return None
    if test.inputs[0] is not value or not isinstance(test.inputs[1], ConstantInt):
        return None
    return test if test.next is arm.last and arm.terminator.opcode == op.JUMP else None


def _decide_compares(editor: Editor, cases: Cases) -> bool:
    """The switch answers such a test, in the default arm by gaining a case."""
    changed = False
    for number, arm in cases.targets.items():
        test = _lone_compare(arm, cases.value)
        if test is not None:
            _answer(editor, test, test.inputs[1] is constants.integer(cases.value.type, number))
            changed = True
    arm = cases.default
    test = _lone_compare(arm, cases.value)
    user = None if test is None else test.sole_user()
    if test is None or user is None or user.opcode != op.PHI or user.block is not arm.terminator.inputs[0]:
        return changed
    constant = test.inputs[1]
    if not isinstance(constant, ConstantInt) or editor.slots.value(user, arm) is not test:
        return changed
    if constant.value in cases.targets:
        _answer(editor, test, False)
        return True
    bridge = editor.add_bridge("switch.edge", user.block, arm)
    user.set_operand(editor.slots.find(user, bridge), constants.boolean(test.type, test.predicate == predicates.EQ))
    _answer(editor, test, False)
    cases.targets[constant.value] = bridge
    cases.default_weight = (cases.default_weight + 1) // 2
    cases.weights[constant.value] = cases.default_weight
    return True


def _answer(editor: Editor, test: Instruction, is_equal: bool) -> None:
    editor.touch(test.block)
    editor.replace(test, constants.boolean(test.type, is_equal == (test.predicate == predicates.EQ)))


def _share_arms(editor: Editor, cases: Cases) -> bool:
    """Empty blocks that give the same values to the same block need be there only once."""
    changed = False
    arms: dict[object, Block] = {}
    _twin(editor, cases.default, arms)
    for number, target in cases.targets.items():
        twin = _twin(editor, target, arms)
        if twin is not target:
            cases.targets[number] = twin
            changed = True
    return changed


def _twin(editor: Editor, arm: Block, arms: dict[object, Block]) -> Block:
    join = forwarding_target(arm)
    if join is None:
        return arm
    loop = arm.terminator.metadata("llvm.loop")
    # The first phi tells most arms apart, with no key to build.
    start = join.first
    first = arms.setdefault(editor.slots.value(start, arm) if start is not None and has_phis(join) else join, arm)
    if first is arm:
        return arm
    is_alike = forwarding_target(first) is join and first.terminator.metadata("llvm.loop") is loop
    if is_alike and editor.phis_agree(join, first, arm):
        return first
    key: list[object] = [join, loop]
    for phi in join.phis():
        key.append(editor.slots.value(phi, arm))
    return arms.setdefault(tuple(key), arm)


def _split(editor: Editor, switch: Instruction, cases: Cases, test: Value, target: Block, other: Block) -> None:
    """Replace the switch by a branch to `target` if the test holds, and to `other` if not."""
    branch = make_branch(test, target, other)
    if cases.is_weighted:
        taken = sum([cases.weight(number) for number in cases.groups().get(target, [])])
        if target is cases.default:
            taken += cases.default_weight
        weights.write(branch, [taken, cases.total_weight() - taken])
    branch.set_metadata("unpredictable", switch.metadata("unpredictable"))
    editor.set_terminator(switch.block, branch)


def _branch_on_ordering(editor: Editor, switch: Instruction, cases: Cases) -> bool:
    """A two-way switch on a three-way compare is a plain compare."""
    order = cases.value
    if not isinstance(order, Instruction) or order.use_count != 1:
        return False
    if order.operation != intrinsics.SCMP and order.operation != intrinsics.UCMP:
        return False
    less = cases.target(bits.mask(order.type.width))
    equal = cases.target(0)
    greater = cases.target(1)
    is_signed = order.operation == intrinsics.SCMP
    if less is greater:
        predicate, target, other = predicates.EQ, equal, less
    elif less is equal:
        predicate, target, other = predicates.SGT if is_signed else predicates.UGT, greater, less
    elif equal is greater:
        predicate, target, other = predicates.SLT if is_signed else predicates.ULT, less, equal
    else:
        return False
    if target is other:
        editor.end_with_jump(switch.block, target)
    else:
        test = Builder(switch).compare(predicate, order.inputs[0], order.inputs[1])
        _split(editor, switch, cases, test, target, other)
    return True


def _branch_on_range(editor: Editor, switch: Instruction, cases: Cases) -> bool:
    """A two-way switch whose cases for one way are consecutive is a range check."""
    groups = cases.groups()
    ways = list(groups) if is_dead_end(cases.default) else [*groups, cases.default]
    if len(ways) != 2:
        return False
    for target, numbers in groups.items():
        run = contiguous_run(numbers, cases.value.type.width)
        if run is not None:
            test = in_run(Builder(switch), cases.value, run)
            _split(editor, switch, cases, test, target, ways[1 if target is ways[0] else 0])
            return True
    return False


def _forward_condition(editor: Editor, switch: Instruction, cases: Cases) -> bool:
    """Where several cases give a phi their own number, give it the switch's value, so that their arms are alike."""
    entries: dict[Instruction, list[int]] = {}
    for target, numbers in cases.groups().items():
        if len(numbers) > 1:
            continue
        join = forwarding_target(target) if target.use_count == 1 else None
        for phi in (join or target).phis():
            index = editor.slots.find(phi, switch.block if join is None else target)
            if phi.inputs[index] is constants.integer(cases.value.type, numbers[0]):
                entries.setdefault(phi, []).append(index)
    changed = False
    for phi, indices in entries.items():
        if len(indices) > 1 or phi.uses(cases.value):
            for index in indices:
                phi.set_operand(index, cases.value)
            changed = True
    return changed
