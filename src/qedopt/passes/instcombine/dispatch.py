"""Sends an instruction to the folds for its operation. Each is `fold(worklist, instruction)`, as `Worklist.visit`.

Several folds of one operation are joined with `or`.
"""

from __future__ import annotations

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.instcombine import (
    addresses,
    aggregates,
    allocations,
    assumptions,
    branches,
    calls,
    freezes,
    loads,
    phis,
    pointers,
    stores,
)
from qedopt.passes.instcombine.arithmetic import combine_arithmetic
from qedopt.passes.instcombine.compares import combine_compare, combine_conditions
from qedopt.passes.instcombine.demanded_bits import simplify_compared_bits, simplify_demanded
from qedopt.passes.instcombine.fences import combine_fence
from qedopt.passes.instcombine.floats import combine_floats
from qedopt.passes.instcombine.phi_slices import slice_phi
from qedopt.passes.instcombine.recurrences import combine_recurrence
from qedopt.passes.instcombine.string_calls import combine_library_call
from qedopt.passes.worklist import Worklist


def combine_in_code(worklist: Worklist, instruction: Instruction) -> Value | None:
    opcode = instruction.opcode
    match opcode:
        case op.LOAD:
            return loads.combine_load(worklist, instruction)
        case op.BR:
            return branches.combine_branch(worklist, instruction)
        case op.PHI:
            found = phis.combine_phi(worklist, instruction) or combine_recurrence(worklist, instruction)
            return found or slice_phi(worklist, instruction)
        case op.STORE:
            return stores.combine_store(worklist, instruction)
    by_floats = combine_floats(worklist, instruction)
    if by_floats is not None:
        return by_floats
    if opcode == op.SUB or opcode == op.ICMP:
        found = pointers.combine_as_pointers(worklist, instruction)
        if found is not None:
            return found
    if instruction.type.is_boolean and (op.AND <= opcode <= op.XOR or opcode == op.SELECT):
        merged = combine_conditions(worklist, instruction)
        if merged is not None:
            return merged
    if op.is_integer_binary(opcode) or (opcode >= op.TRUNC and opcode <= op.SEXT):
        return combine_arithmetic(worklist, instruction)
    match instruction.operation:
        case op.ICMP:
            return combine_compare(worklist, instruction) or simplify_compared_bits(worklist, instruction)
        case intrinsics.FSHL | intrinsics.FSHR:
            return simplify_demanded(worklist, instruction)
        case op.GETELEMENTPTR:
            return addresses.combine_getelementptr(worklist, instruction)
        case op.CALL | op.INVOKE:
            return calls.combine_call(worklist, instruction) or combine_library_call(worklist, instruction)
        case op.RET:
            return calls.combine_return(worklist, instruction)
        case op.SWITCH:
            return branches.combine_switch(worklist, instruction)
        case op.UNREACHABLE:
            return branches.combine_unreachable(worklist, instruction)
        case op.ALLOCA:
            return allocations.combine_alloca(worklist, instruction)
        case op.EXTRACTVALUE:
            return aggregates.combine_extractvalue(worklist, instruction)
        case op.INSERTVALUE:
            return aggregates.combine_insertvalue(worklist, instruction)
        case op.FREEZE:
            return freezes.combine_freeze(worklist, instruction)
        case op.BITCAST:
            return loads.load_as(worklist, instruction)
        case op.PTRTOINT | op.PTRTOADDR:
            return pointers.combine_ptrtoint(worklist, instruction)
        case op.INTTOPTR:
            return pointers.combine_inttoptr(worklist, instruction)
        case op.ADDRSPACECAST:
            return pointers.combine_addrspacecast(worklist, instruction)
        case intrinsics.PTRMASK:
            return pointers.combine_ptrmask(worklist, instruction)
        case intrinsics.ASSUME:
            return assumptions.combine_assume(worklist, instruction)
        case intrinsics.MEMCPY | intrinsics.MEMCPY_INLINE | intrinsics.MEMMOVE | intrinsics.MEMSET:
            return calls.combine_memory_call(worklist, instruction)
        case intrinsics.LIFETIME_END | intrinsics.VA_END:
            return calls.combine_range_end(worklist, instruction)
        case intrinsics.STACKRESTORE:
            return calls.combine_stackrestore(worklist, instruction)
        case intrinsics.OBJECTSIZE:
            return calls.combine_objectsize(worklist, instruction)
        case intrinsics.LAUNDER_INVARIANT_GROUP | intrinsics.STRIP_INVARIANT_GROUP:
            return calls.combine_group_barrier(worklist, instruction)
        case op.FENCE:
            return combine_fence(worklist, instruction)
    return None
