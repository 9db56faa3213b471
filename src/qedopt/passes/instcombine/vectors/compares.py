"""Integer compares of a vector that was cast to one integer."""

from __future__ import annotations

from qedopt.analysis.patterns import as_operation, inverted_operand
from qedopt.domains import predicates
from qedopt.domains.bits import mask
from qedopt.ir import constants, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine.vectors.building import index_of
from qedopt.passes.simplify.vectors import has_few_lanes, is_full_splat
from qedopt.passes.worklist import Worklist


def compare_cast_vector(worklist: Worklist, compare: Instruction) -> Value | None:
    cast = compare.inputs[0]
    bound = compare.inputs[1]
    if not isinstance(cast, Instruction) or cast.opcode != op.BITCAST or not isinstance(bound, ConstantInt):
        return None
    vector = cast.inputs[0]
    if not isinstance(vector, Instruction) or not has_few_lanes(vector.type) or not vector.type.is_integer:
        return None
    predicate = compare.predicate
    width = vector.type.width
    builder = worklist.builder(compare)
    if is_full_splat(vector) and bound.value == mask(bound.type.width) // mask(width) * (bound.value & mask(width)):
        lane = builder.extract_element(vector, index_of(0))
        return worklist.did(
            "compare one lane", builder.compare(predicate, lane, constants.integer(lane.type, bound.value))
        )
    if cast.use_count != 1 or not predicates.is_equality(predicate):
        return None
    inverted = inverted_operand(vector)
    if inverted is not None:
        opposite = constants.integer(bound.type, ~bound.value)
        return worklist.did(
            "compare before not", builder.compare(predicate, builder.cast(op.BITCAST, inverted, cast.type), opposite)
        )
    if bound.value == 0 and (vector.opcode == op.ZEXT or vector.opcode == op.SEXT):
        narrow = types.integer(vector.inputs[0].type.width * vector.type.count)
        bits = builder.cast(op.BITCAST, vector.inputs[0], narrow)
        return worklist.did("compare before extension", builder.compare(predicate, bits, constants.zero(narrow)))
    lanes = as_operation(vector, op.ICMP)
    if lanes is None or lanes.use_count != 1 or not lanes.inputs[0].type.is_integer:
        return None
    whole = types.integer(lanes.inputs[0].type.width * vector.type.count)
    all_equal = (lanes.predicate == predicates.EQ and bound.signed == -1) or (
        lanes.predicate == predicates.NE and bound.value == 0
    )
    if not all_equal or not worklist.layout.is_native_width(whole.width):
        return None
    left = builder.cast(op.BITCAST, lanes.inputs[0], whole)
    return worklist.did(
        "compare all lanes at once",
        builder.compare(predicate, left, builder.cast(op.BITCAST, lanes.inputs[1], whole)),
    )
