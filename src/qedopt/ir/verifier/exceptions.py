"""Rules of exception handling: landing pads, funclet pads, and the edges that lead to them."""

from __future__ import annotations

from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantZero
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.ir.verifier.control import require_block
from qedopt.ir.verifier.faults import fault, require


def _opcode(value: Value) -> int:
    return int(value.opcode) if isinstance(value, Instruction) else 0


def _is_funclet(value: Value) -> bool:
    return _opcode(value) == op.CATCHPAD or _opcode(value) == op.CLEANUPPAD


def _is_none(value: Value) -> bool:
    return isinstance(value, ConstantZero) and value.type is types.TOKEN


def opening_opcode(block: Value) -> int:
    """The opcode of the first instruction after a block's phis."""
    if not isinstance(block, Block):
        raise fault("a branch must lead to a block")
    return block.first_non_phi().opcode


def check_exception_instruction(instruction: Instruction) -> None:
    """A pad, or a terminator that leaves one."""
    opcode = instruction.opcode
    operands = instruction.inputs
    if opcode != op.CATCHRET and opcode != op.CLEANUPRET and instruction.function.personality is None:
        raise fault(f"a function with a {op.NAMES[opcode]} needs a personality")
    if op.is_exception_pad(opcode) and instruction.block.first_non_phi() is not instruction:
        raise fault(f"only phis may stand before a {op.NAMES[opcode]}")
    if opcode == op.LANDINGPAD:
        _check_landing_pad(instruction)
        return
    require(len(operands) > 0, "the instruction lacks an operand")
    if instruction.flags & fl.UNWINDS_TO_BLOCK:
        target = opening_opcode(operands[-1])
        require(target == op.CLEANUPPAD or target == op.CATCHSWITCH, "a funclet must unwind to another funclet's pad")
    if opcode == op.CATCHRET:
        require(_opcode(operands[0]) == op.CATCHPAD, "a catchret must leave a catchpad")
        require_block(operands[-1])
    elif opcode == op.CLEANUPRET:
        require(_opcode(operands[0]) == op.CLEANUPPAD, "a cleanupret must leave a cleanuppad")
    elif opcode == op.CATCHPAD:
        _check_catch_pad(instruction)
    elif opcode != op.RESUME:
        _check_nested_pad(instruction)


def exception_type(instruction: Instruction) -> Type:
    """What a landingpad receives or a resume throws on."""
    return instruction.type if instruction.opcode == op.LANDINGPAD else instruction.inputs[0].type


def _check_landing_pad(pad: Instruction) -> None:
    require(len(pad.inputs) > 0 or pad.flags & fl.CLEANUP != 0, "a landingpad needs a clause or `cleanup`")
    for clause in pad.inputs:
        fits = clause.type.kind == types.POINTER or clause.type.kind == types.ARRAY
        require(fits and clause.is_constant, "a clause must be a constant pointer to catch, or an array to filter")
    _require_not_entry(pad)
    for edge in pad.block.users():
        is_unwind = edge.opcode == op.INVOKE and edge.inputs[-3] is not pad.block
        require(is_unwind, "only the unwind edge of an invoke may lead to a landingpad")


def _require_not_entry(pad: Instruction) -> None:
    require(pad.block.previous is not None, "the entry block cannot be an exception pad")


def _check_catch_pad(pad: Instruction) -> None:
    dispatch = pad.inputs[0]
    if not isinstance(dispatch, Instruction) or dispatch.opcode != op.CATCHSWITCH:
        raise fault("a catchpad must be within a catchswitch")
    _require_not_entry(pad)
    for edge in pad.block.users():
        require(edge is dispatch, "only its own catchswitch may lead to a catchpad")


def _check_nested_pad(pad: Instruction) -> None:
    parent = pad.inputs[0]
    require(_is_none(parent) or _is_funclet(parent), "a pad must be within a catchpad, a cleanuppad or none")
    _require_not_entry(pad)
    if pad.opcode == op.CATCHSWITCH:
        handlers = pad.inputs[1 : -1 if pad.flags & fl.UNWINDS_TO_BLOCK else len(pad.inputs)]
        require(len(handlers) > 0, "a catchswitch needs a handler")
        for handler in handlers:
            require(opening_opcode(handler) == op.CATCHPAD, "every handler of a catchswitch must be a catchpad")
    leavable: set[Value] = set()
    for edge in pad.block.users():
        _check_unwind_edge(edge, pad, leavable)


def _never_unwinds(invoke: Instruction) -> bool:
    """Such as llvm.seh.scope.end, whose edge only marks a region. Objective-C's intrinsics become real calls."""
    callee = invoke.called_function
    if callee is None or not callee.is_reserved or callee.name.startswith("llvm.objc."):
        return False
    return invoke.has_function_attribute("nounwind")


def _check_unwind_edge(edge: Instruction, pad: Instruction, leavable: set[Value]) -> None:
    """An edge may leave any number of pads, and enters only this one. `leavable` has those that other edges left."""
    source: Value | None = edge
    if edge.opcode == op.INVOKE:
        require(edge.inputs[-3] is not pad.block, "only an unwind edge may lead to an exception pad")
        if _never_unwinds(edge):
            return
        funclet = edge.bundle_operands("funclet")
        source = funclet[0] if funclet else None
    elif edge.opcode == op.CLEANUPRET:
        source = edge.inputs[0]
        require(source is not pad.inputs[0], "a cleanupret must leave its cleanup")
    else:
        require(edge.opcode == op.CATCHSWITCH, "only an unwind edge may lead to an exception pad")
    seen: set[Value] = set()
    while isinstance(source, Instruction) and source is not pad.inputs[0]:
        if source in leavable:
            source = pad.inputs[0]
            break
        require(source is not pad, "a pad cannot handle the exceptions that are raised within it")
        require(source not in seen and len(source.inputs) > 0, "exception pads are nested in a cycle")
        require(_is_funclet(source) or source.opcode == op.CATCHSWITCH, "a pad must be within another pad or none")
        seen.add(source)
        source = source.inputs[0]
    require(source is pad.inputs[0] or _is_none(pad.inputs[0]), "an unwind edge may enter only one pad")
    leavable.update(seen)
