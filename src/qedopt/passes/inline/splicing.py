"""Puts the copy of a body in the place of its call: the way in, the returns, the exceptions and the stack."""

from __future__ import annotations

from qedopt.ir import cfg, constants, intrinsics, metadata, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.effects import never_unwinds
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import InlineAssembly, Value
from qedopt.passes.inline.copying import Copy
from qedopt.passes.inline.cost import Specialization
from qedopt.passes.inline.legality import Survey, merge_attributes


def inline_call(
    call: Instruction, callee: Function, survey: Survey, specialization: Specialization
) -> list[Instruction]:
    """Returns the calls that this brings into the caller."""
    merge_attributes(call.function, callee)
    copy = Copy(call, callee, survey, specialization)
    _scope_the_stack(copy, survey)
    returns = [exit for exit in copy.exits if exit.opcode == op.RET]
    if call.opcode == op.INVOKE:
        _route_exceptions(copy, call.successors()[1])
        _splice_invoke(copy, returns)
    elif len(copy.blocks) == 1 and returns:
        _splice_in_line(call, returns[0])
    else:
        _splice_call(copy, returns)
    return copy.calls


def _scope_the_stack(copy: Copy, survey: Survey) -> None:
    """The callee's frame went when it returned, and its part of the caller's frame must do so too."""
    start = Builder(copy.blocks[0].first_non_phi())
    returns = [Builder(exit) for exit in copy.exits if exit.opcode == op.RET]
    if survey.has_dynamic_alloca:
        saved = start.intrinsic(intrinsics.STACKSAVE, types.pointer(copy.call.layout.alloca_address_space), [])
        for end in returns:
            end.intrinsic(intrinsics.STACKRESTORE, types.VOID, [saved])
    for alloca in copy.allocas:
        if alloca.flags == 0 and not any(user.operation == intrinsics.LIFETIME_START for user in alloca.users()):
            start.intrinsic(intrinsics.LIFETIME_START, types.VOID, [alloca])
            for end in returns:
                end.intrinsic(intrinsics.LIFETIME_END, types.VOID, [alloca])


def _splice_in_line(call: Instruction, exit: Instruction) -> None:
    """A body of one block needs no new edges."""
    body = exit.block
    records = call.records
    call.records = None
    while body.first is not None:
        instruction = body.first
        own = instruction.records
        instruction.records = None
        instruction.move_before(call)
        instruction.records = own if records is None else records + (own or [])
        records = None
    call.function.unlink_block(body)
    if len(exit.inputs):
        call.replace_all_uses_with(exit.inputs[0])
    exit.erase()
    call.erase()


def _enter(call: Instruction, entry: Block, result: Value) -> None:
    """Replace the call, which is the last instruction of its block by now, by a jump into the body."""
    jump = Builder(call.block).jump(entry)
    jump.location = call.location
    call.replace_and_erase(result)


def _gather_returns(call: Instruction, returns: list[Instruction], join: Block) -> Value:
    result: Value = constants.poison(call.type)
    if call.use_count or call.watchers is not None:
        if len(returns) == 1:
            result = returns[0].inputs[0]
        elif returns:
            phi = Builder(join).phi(call.type, call.name)
            for exit in returns:
                phi.add_incoming(exit.inputs[0], exit.block)
            result = phi
    for exit in returns:
        cfg.replace_terminator(exit.block, Instruction(op.JUMP, types.VOID, [join]))
    return result


def _splice_call(copy: Copy, returns: list[Instruction]) -> None:
    assert copy.call.next is not None
    rest = cfg.split_off(copy.call.next, copy.blocks[-1])
    _enter(copy.call, copy.blocks[0], _gather_returns(copy.call, returns, rest))


def _splice_invoke(copy: Copy, returns: list[Instruction]) -> None:
    invoke = copy.call
    normal, handler = invoke.successors()
    join = invoke.function.add_block("", copy.blocks[-1].next)
    Builder(join).jump(normal).location = invoke.location
    cfg.rename_incoming(normal, invoke.block, join)
    cfg.remove_edge_from_phis(invoke.block, handler)
    _enter(invoke, copy.blocks[0], _gather_returns(invoke, returns, join))
    if handler.use_count == 0:
        for phi in handler.phis():
            phi.replace_and_erase(constants.poison(phi.type))


def _route_exceptions(copy: Copy, handler: Block) -> None:
    """What would have left the callee goes to the handler of the invoke."""
    pad = handler.first_non_phi()
    phis = handler.phis()
    passed = [phi.incoming_value(copy.call.block) for phi in phis]
    # An inner pad must now be entered for all that the outer one wants.
    for inner in copy.landing_pads:
        inner.flags |= pad.flags & fl.CLEANUP
        for clause in pad.inputs:
            inner.append_operand(clause)
    # From the back, so that no instruction is moved twice.
    for index in range(len(copy.calls) - 1, -1, -1):
        call = copy.calls[index]
        if call.opcode == op.CALL and _may_unwind(call):
            copy.calls[index] = _to_invoke(call, handler)
            for phi, value in zip(phis, passed, strict=True):
                phi.add_incoming(value, copy.calls[index].block)
    resumes = [exit for exit in copy.exits if exit.opcode == op.RESUME]
    if resumes:
        _resume_after_pad(pad, passed, resumes)


def _may_unwind(call: Instruction) -> bool:
    callee = call.callee
    if isinstance(callee, InlineAssembly):
        return "unwind" in callee.options
    return not never_unwinds(call) and not (isinstance(callee, Function) and callee.is_reserved)


def _to_invoke(call: Instruction, handler: Block) -> Instruction:
    block = call.block
    assert call.next is not None
    rest = cfg.split_off(call.next, block)
    invoke = call.clone_with([*call.inputs[:-1], rest, handler, call.callee])
    invoke.opcode = op.INVOKE
    invoke.flags = 0
    invoke.name = call.name
    invoke.attachments = metadata.without(call.attachments, ["fpmath", "prof", "tbaa"])
    block.append(invoke)
    call.replace_and_erase(invoke)
    return invoke


def _resume_after_pad(pad: Instruction, passed: list[Value], resumes: list[Instruction]) -> None:
    """A resume carries on in the handler as if its landingpad had given the exception."""
    handler = pad.block
    assert pad.next is not None
    body = cfg.split_block(pad.next)
    values = [*handler.phis(), pad]
    phis = [Builder(body).phi(value.type) for value in values]
    for index, phi in enumerate(phis):
        for resume in resumes:
            phi.add_incoming(resume.inputs[0] if values[index] is pad else passed[index], resume.block)
    # Only now, since in a loop the invoke may pass the handler's own values back to it.
    for index, phi in enumerate(phis):
        values[index].replace_all_uses_with(phi)
        phi.add_incoming(values[index], handler)
    for resume in resumes:
        cfg.replace_terminator(resume.block, Instruction(op.JUMP, types.VOID, [body]))
