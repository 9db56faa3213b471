"""Matches one rule against one instruction, and builds its result."""

from __future__ import annotations

from typing import Final

from qedopt.domains import predicates
from qedopt.evaluate.folding import fold
from qedopt.evaluate.operations import denormal_mode
from qedopt.ir import constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantFloat, ConstantInt, ConstantZero, Poison, Undef
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.rewrite import operations, syntax
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.conditions import float_literal, holds, predicate_of, value_of
from qedopt.rewrite.syntax import Node, Rule, TypeClass

_DEFAULT_LAYOUT: Final = DataLayout("")


def matches(rule: Rule, swaps: int, bindings: Bindings) -> bool:
    """Does the rule apply to `bindings.root`, with the operands of the slots in `swaps` the other way round?"""
    bindings.make_room(len(rule.slots))
    bindings.swaps = swaps
    bindings.lane_count = 0
    bindings.filled_lanes = False
    bindings.failed = False
    if not _match(rule.pattern, bindings.root, bindings):
        return False
    if bindings.filled_lanes and not rule.may_fill_lanes:
        return False
    for node in rule.conversions:
        if not _is_well_typed(node, bindings):
            return False
    bindings.assume_same_undef(rule.same_undef)
    if rule.condition is not None and not holds(rule.condition, bindings):
        return False
    if rule.uses_floats and not _has_default_floats(rule, bindings):
        return False
    _try_constants(rule.result, bindings)
    return not bindings.failed


def _match(node: Node, value: Value, bindings: Bindings) -> bool:
    kind = node.kind
    if kind != syntax.VALUE and kind != syntax.OPERATION:
        if not value.is_constant:
            return False
        if isinstance(value, ConstantAggregate):
            filled = _with_lanes_filled(value, bindings)
            if filled is None:
                return False
            value = filled
    if not node.binds:
        return value is bindings.values[node.slot]
    if node.type.slot == node.slot:
        if not _admits(node.type, value.type):
            return False
    elif value.type is not bindings.values[node.type.slot].type:
        return False
    bindings.values[node.slot] = value
    if kind == syntax.VALUE:
        return True
    if kind == syntax.OPERATION:
        return isinstance(value, Instruction) and _match_operation(node, value, bindings)
    if kind == syntax.CONSTANT:
        return isinstance(value, (ConstantInt, ConstantFloat, ConstantAggregate))
    if kind == syntax.INTEGER:
        return isinstance(value, ConstantInt) and (value.value if node.number >= 0 else value.signed) == node.number
    if kind == syntax.FLOAT:
        return isinstance(value, ConstantFloat) and value.bits == float_literal(node, value.type)
    if node.name == "null":
        return isinstance(value, ConstantZero)
    return isinstance(value, Undef) if node.name == "undef" else isinstance(value, Poison)


def _admits(wanted: TypeClass, type: Type) -> bool:
    if wanted.fixed is not None:
        return type.scalar is wanted.fixed
    if type.is_integer:
        return wanted.kinds & syntax.INTEGERS != 0 and type.width >= wanted.min_width
    if type.is_pointer:
        return wanted.kinds & syntax.POINTERS != 0
    return wanted.kinds & (syntax.OTHERS if type.format is None else syntax.FLOATS) != 0


def _with_lanes_filled(vector: ConstantAggregate, bindings: Bindings) -> Constant | None:
    """A vector of numbers. Its poison and undef lanes may be refined to anything, so they copy another lane."""
    if not vector.type.is_vector or vector.type.is_pointer:
        return None
    donor: Constant | None = None
    gaps = False
    for lane in vector.elements:
        if constants.is_undef_or_poison(lane):
            gaps = True
        elif not isinstance(lane, (ConstantInt, ConstantFloat)):
            return None
        elif donor is None:
            donor = lane
    if donor is None or bindings.lane_count not in (0, vector.type.count):
        return None
    result: Constant = vector
    if gaps:
        bindings.filled_lanes = True
        lanes = [donor if constants.is_undef_or_poison(lane) else lane for lane in vector.elements]
        result = constants.aggregate(vector.type, lanes)
    if isinstance(result, ConstantAggregate):
        bindings.lane_count = vector.type.count
    return result


def _match_operation(node: Node, instruction: Instruction, bindings: Bindings) -> bool:
    if instruction.operation != node.operation or (node.one_use and instruction.use_count != 1):
        return False
    if instruction.flags & (node.required_flags | node.forbidden_flags) != node.required_flags:
        return False
    operands = instruction.inputs
    swapped = bindings.swaps != 0 and bindings.swaps >> node.slot & 1 == 1
    wanted = node.predicate
    if wanted is not None:
        predicate = predicates.swapped(instruction.predicate) if swapped else int(instruction.predicate)
        bindings.predicates[node.slot] = predicate
        if not wanted.binds and predicate != predicate_of(wanted, bindings):
            return False
    elif node.operation == op.BITCAST and not _same_shape(instruction.type, operands[0].type):
        return False
    elif node.operation == intrinsics.BSWAP and not _has_usual_bytes(instruction):
        return False
    elif instruction.opcode == op.CALL and (instruction.site.bundles or instruction.flags & fl.MUSTTAIL):
        return False
    children = node.children
    for index in range(len(children)):
        if not _match(children[index], operands[1 - index if swapped and index < 2 else index], bindings):
            return False
    return True


def _has_usual_bytes(instruction: Instruction) -> bool:
    """Rules about bswap are proved for the bytes of the default layout."""
    return instruction.layout.byte_width == _DEFAULT_LAYOUT.byte_width


def _same_shape(first: Type, second: Type) -> bool:
    return first.count == second.count and first.scalable == second.scalable


def _is_well_typed(node: Node, bindings: Bindings) -> bool:
    if node.operation == intrinsics.BSWAP and not _has_usual_bytes(bindings.root):
        return False
    type = bindings.type_of(node)
    for index, child in enumerate(node.children):
        operand_type = bindings.type_of(child)
        if child.type.is_scalar and index > 0 and intrinsics.FIRST <= node.operation != intrinsics.LDEXP:
            # An immediate.
            if operand_type.is_vector:
                return False
        elif operand_type.is_vector or node.operation != op.SELECT or index != 0 or node.binds:
            if not _same_shape(type, operand_type) or type.is_aggregate:
                return False
    return operations.widths_agree(node.operation, type, bindings.type_of(node.children[0]))


def _has_default_floats(rule: Rule, bindings: Bindings) -> bool:
    """Rules are proved for the default environment and IEEE denormals."""
    function = bindings.root.function
    if function.has_attribute("strictfp"):
        return False
    for node in rule.slots:
        if _may_flush(function, bindings.values[node.slot].type):
            return False
    # A type that only the result has comes and goes by a conversion.
    for node in rule.conversions:
        if _may_flush(function, bindings.type_of(node)) or _may_flush(function, bindings.type_of(node.children[0])):
            return False
    return True


def _may_flush(function: Function, type: Type) -> bool:
    format = type.format
    if format is None:
        return False
    return denormal_mode(function, format, True) != "ieee" or denormal_mode(function, format, False) != "ieee"


def _try_constants(node: Node, bindings: Bindings) -> None:
    """So that nothing is built for a rule whose arithmetic then fails."""
    if node.kind == syntax.OPERATION:
        for child in node.children:
            _try_constants(child, bindings)
    elif node.kind == syntax.FUNCTION or node.kind == syntax.FLOAT:
        value_of(node, bindings)


def build(rule: Rule, bindings: Bindings, builder: Builder) -> Value:
    """The result of a rule that matched. It may be the root itself, changed in place."""
    node = rule.result
    root = bindings.root
    if node.kind != syntax.OPERATION or node.operation != root.opcode or not rule.creates_instructions:
        return _build(node, bindings, builder)
    flags = _flags(node, bindings)
    operands = [_build(child, bindings, builder) for child in node.children]
    # Branch weights are about the condition and the order of the arms.
    old = root.inputs
    if operands[0] is not old[0] or (root.opcode == op.SELECT and (operands[1] is old[2] or operands[2] is old[1])):
        root.attachments = None
    if node.predicate is not None:
        root.predicate = predicate_of(node.predicate, bindings)
    root.flags = flags
    root.set_operands(operands)
    return root


def _flags(node: Node, bindings: Bindings) -> int:
    flags = 0
    for term in node.flag_terms:
        given = term.mask
        for slot in term.slots:
            source = bindings.values[slot]
            given &= int(source.flags) if isinstance(source, Instruction) else 0
        if given and (term.condition is None or holds(term.condition, bindings)):
            flags |= given
        bindings.failed = False
    may_be_fast = node.operation == op.FCMP or bindings.type_of(node).lane_kind == types.FLOATING
    return flags if may_be_fast else flags & ~fl.FAST


def _build(node: Node, bindings: Bindings, builder: Builder) -> Value:
    if node.kind != syntax.OPERATION:
        return value_of(node, bindings)
    flags = _flags(node, bindings)
    operands = [_build(child, bindings, builder) for child in node.children]
    type = bindings.type_of(node)
    if node.operation >= intrinsics.FIRST:
        made = builder.intrinsic(node.operation, type, operands, flags)
    else:
        made = builder.insert(Instruction(node.operation, type, operands, flags))
    if node.predicate is not None:
        made.predicate = predicate_of(node.predicate, bindings)
    found: Value | None = fold(made) or _made_before(made, builder)
    if found is None:
        return made
    builder.created.pop()
    made.erase()
    return found


def _made_before(made: Instruction, builder: Builder) -> Instruction | None:
    for other in builder.created:
        if other is not made and other.operation == made.operation and other.type is made.type:
            if other.flags == made.flags and other.predicate == made.predicate and other.same_inputs(made):
                return other
    return None
