"""Records on a ctpop, ctlz or cttz the range of its result, which known bits cannot say."""

from __future__ import annotations

from qedopt.analysis.bit_tracking import known_bits
from qedopt.analysis.intrinsic_ranges import counted_bits
from qedopt.ir.attributes import value_range
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def annotate_count(worklist: Worklist, call: Instruction) -> Value | None:
    if call.type.is_boolean or call.result_attribute("range") is not None or call.metadata("range") is not None:
        return None
    counts = counted_bits(call, known_bits(call.inputs[0], call))
    if counts.is_empty() or counts.is_full:
        return None
    bounds = value_range(call.type.scalar, counts.lower, counts.upper)
    attributes = call.site.attributes
    call.set_attributes(attributes.with_result(attributes.result.with_attribute(bounds)))
    return worklist.did("range of bit count", call)
