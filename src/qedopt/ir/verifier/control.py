"""Rules of terminators, and of phis against the edges that lead to their block."""

from __future__ import annotations

from typing import Final

from librt.vecs import vec

from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import is_token_like
from qedopt.ir.values import Value, is_among
from qedopt.ir.verifier.faults import fault, require

# Up to here, comparing every pair of entries is cheaper than hashing them.
_FEW: Final = 8
_MISMATCH: Final = "a phi must have one entry for each edge that leads to its block"
_AMBIGUOUS: Final = "a phi has different values for the same block"


def require_block(value: Value) -> None:
    require(isinstance(value, Block), "a branch must lead to a block")


def check_branch(branch: Instruction) -> None:
    """A jump, br, switch or indirectbr."""
    operands = branch.inputs
    opcode = branch.opcode
    if opcode == op.JUMP:
        require(len(operands) == 1, "an unconditional branch has one target")
        require_block(operands[0])
    elif opcode == op.BR:
        require(len(operands) == 3, "a conditional branch has a condition and two targets")
        require(operands[0].type is types.I1, "the condition of a branch must be i1")
        require_block(operands[1])
        require_block(operands[2])
    elif opcode == op.SWITCH:
        _check_switch(operands)
    else:
        require(len(operands) > 0 and operands[0].type.kind == types.POINTER, "an indirectbr needs an address")
        for target in operands[1:]:
            require_block(target)


def _check_switch(operands: vec[Value]) -> None:
    require(len(operands) > 0 and len(operands) % 2 == 0, "a switch needs a default, and a target for each case")
    type = operands[0].type
    require(type.kind == types.INTEGER, "a switch needs an integer")
    require_block(operands[1])
    seen: set[Value] = set()
    for index in range(2, len(operands), 2):
        case = operands[index]
        if not isinstance(case, ConstantInt) or case.type is not type:
            raise fault(f"a case of this switch must be a constant {type.text}")
        if case in seen:
            raise fault(f"the switch has two cases for {case.signed}")
        seen.add(case)
        require_block(operands[index + 1])


def check_return(instruction: Instruction) -> None:
    expected = instruction.function.return_type
    operands = instruction.inputs
    if len(operands) != (0 if expected is types.VOID else 1) or (len(operands) and operands[0].type is not expected):
        raise fault(f"the function must return {expected.text}")


def check_phi(phi: Instruction, predecessors: list[Block]) -> None:
    operands = phi.inputs
    incoming = phi.incoming
    if phi.type.kind >= types.TARGET and (is_token_like(phi.type) or phi.type is types.LABEL):
        raise fault(f"a phi cannot choose a {phi.type.text}")
    require(len(operands) == len(incoming) and len(incoming) == len(predecessors), _MISMATCH)
    for operand in operands:
        require(operand.type is phi.type, "every value of a phi must have its type")
    if len(incoming) > _FEW:
        _match_many(operands, incoming, predecessors)
        return
    if len(incoming) == 2 and incoming[0] is not incoming[1]:
        require(is_among(incoming[0], predecessors) and is_among(incoming[1], predecessors), _MISMATCH)
        return
    for index in range(len(incoming)):
        source = incoming[index]
        surplus = 0
        for other in range(len(incoming)):
            if incoming[other] is source:
                surplus += 1
                require(operands[other] is operands[index], _AMBIGUOUS)
            if predecessors[other] is source:
                surplus -= 1
        require(surplus == 0, _MISMATCH)


def _match_many(operands: vec[Value], incoming: list[Block], predecessors: list[Block]) -> None:
    sources = set(incoming)
    if len(sources) == len(incoming):
        require(sources == set(predecessors), _MISMATCH)
        return
    edges: dict[Block, int] = {}
    for source in predecessors:
        edges[source] = edges.get(source, 0) + 1
    values: dict[Block, Value] = {}
    for index, source in enumerate(incoming):
        left = edges.get(source, 0)
        require(left > 0, _MISMATCH)
        edges[source] = left - 1
        require(values.setdefault(source, operands[index]) is operands[index], _AMBIGUOUS)
