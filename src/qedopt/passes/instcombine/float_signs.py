"""A select that is a magnitude but for the sign of a NaN or a zero, which its one user does not see."""

from __future__ import annotations

from qedopt.analysis.fp_tracking import never_nan
from qedopt.analysis.patterns import as_float, as_operation
from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify.floats import has_ieee_denormals
from qedopt.passes.worklist import Worklist


def ignores_nan_sign(user: Instruction) -> bool:
    code = user.operation
    if code == op.RET:
        return user.function.attributes.result.number("nofpclass") & 3 == 3
    if code >= intrinsics.FIRST:
        return intrinsics.FABS <= code <= intrinsics.IS_FPCLASS and code != intrinsics.COPYSIGN
    return op.FADD <= code <= op.FREM or code in (op.FCMP, op.FPTRUNC, op.FPEXT, op.FPTOSI, op.FPTOUI)


def _ignores_zero_sign(user: Instruction) -> bool:
    code = user.operation
    if code in (op.FCMP, op.FPTOSI, op.FPTOUI, intrinsics.FABS, intrinsics.FPTOSI_SAT, intrinsics.FPTOUI_SAT):
        return True
    return op.FADD <= code <= op.FREM and user.flags & fl.NSZ != 0


def combine_magnitude_select(worklist: Worklist, select: Instruction) -> Value | None:
    compare = as_operation(select.inputs[0], op.FCMP)
    format = select.type.format
    if compare is None or format is None:
        return None
    subject = compare.inputs[0]
    zero = as_float(compare.inputs[1])
    keeps_if_true = select.inputs[1] is subject
    negation = as_operation(select.inputs[2 if keeps_if_true else 1], op.FNEG)
    if zero is None or zero.bits != 0 or negation is None or negation.inputs[0] is not subject:
        return None
    is_above = compare.predicate & predicates.GREATER != 0
    if select.inputs[1 if keeps_if_true else 2] is not subject or is_above == (
        compare.predicate & predicates.LESS != 0
    ):
        return None
    user = select.sole_user() if select.use_count == 1 else None
    if not select.flags & fl.NSZ and (user is None or not _ignores_zero_sign(user)):
        return None
    if (user is None or not ignores_nan_sign(user)) and not never_nan(subject, select):
        return None
    if not has_ieee_denormals(select, format) or select.function.has_attribute("strictfp"):
        return None
    builder = worklist.builder(select)
    made = builder.intrinsic(intrinsics.FABS, select.type, [subject], select.flags)
    return worklist.did(
        "select to fabs", made if is_above == keeps_if_true else builder.unary(op.FNEG, made, select.flags)
    )
