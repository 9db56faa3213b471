"""Sends an instruction to the simplifications for its opcode."""

from __future__ import annotations

from qedopt.analysis.definedness import never_undef_or_poison
from qedopt.ir import flags as fl
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplify import aggregates, pointers, vectors
from qedopt.passes.simplify.conditions import simplify_compare, simplify_junction
from qedopt.passes.simplify.divisions import simplify_division
from qedopt.passes.simplify.equal_operands import simplify_equal_operands
from qedopt.passes.simplify.floats import simplify_floats
from qedopt.passes.simplify.intrinsic_calls import simplify_arithmetic_call
from qedopt.passes.simplify.logic import simplify_logic
from qedopt.passes.simplify.phis import simplify_phi
from qedopt.passes.simplify.repeated_operands import simplify_repeated
from qedopt.passes.simplify.selects import thread_over_select
from qedopt.passes.simplify.sums import simplify_sum


def simplify_in_code(instruction: Instruction) -> Value | None:
    opcode = instruction.opcode
    match opcode:
        case op.GETELEMENTPTR:
            return pointers.simplify_getelementptr(instruction)
        case op.LOAD:
            return pointers.simplify_load(instruction)
        case op.PHI:
            return simplify_phi(instruction)
    found = _simplify_operation(instruction)
    if found is None and (op.is_binary(opcode) or opcode == op.ICMP or opcode == op.FCMP):
        found = thread_over_select(instruction)
        if found is None and (opcode == op.SUB or op.UDIV <= opcode <= op.SREM or op.AND <= opcode <= op.XOR):
            return simplify_equal_operands(instruction)
    return found


def _simplify_operation(instruction: Instruction) -> Value | None:
    by_floats = simplify_floats(instruction)
    if by_floats is not None:
        return by_floats
    opcode = instruction.opcode
    if opcode == op.ICMP or (opcode >= op.AND and opcode <= op.XOR):
        constant = simplify_repeated(instruction)
        if constant is not None:
            return constant
    match opcode:
        case op.ADD | op.SUB:
            return simplify_sum(instruction) or pointers.simplify_difference(instruction)
        case op.ICMP:
            return pointers.simplify_pointer_compare(instruction) or simplify_compare(instruction)
        case op.AND | op.OR | op.SELECT:
            return simplify_junction(instruction) or simplify_logic(instruction)
        case op.CALL if instruction.flags & fl.MUSTTAIL and instruction.site.bundles:
            # The bundles may keep it alive, and then it must be returned.
            return None
        case op.CALL if instruction.operation == intrinsics.PTRMASK:
            return pointers.simplify_ptrmask(instruction)
        case op.CALL if intrinsics.VECTOR_REVERSE <= instruction.operation <= intrinsics.MASKED_GATHER:
            return vectors.simplify_vector_call(instruction)
        case op.CALL:
            return simplify_arithmetic_call(instruction) or simplify_logic(instruction)
        case op.XOR:
            return simplify_logic(instruction)
        case op.PTRTOINT | op.PTRTOADDR | op.INTTOPTR | op.BITCAST | op.ADDRSPACECAST:
            return pointers.simplify_pointer_cast(instruction)
        case op.EXTRACTELEMENT:
            return vectors.simplify_extractelement(instruction)
        case op.INSERTELEMENT:
            return vectors.simplify_insertelement(instruction)
        case op.SHUFFLEVECTOR:
            return vectors.simplify_shuffle(instruction)
        case op.EXTRACTVALUE:
            return aggregates.simplify_extractvalue(instruction)
        case op.INSERTVALUE:
            return aggregates.simplify_insertvalue(instruction)
        case op.FREEZE:
            return instruction.inputs[0] if never_undef_or_poison(instruction.inputs[0], instruction) else None
        case op.UDIV | op.SDIV | op.UREM | op.SREM:
            return simplify_division(instruction)
    return None
