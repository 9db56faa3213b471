"""Exception edges that are never taken or change nothing, and pads and invokes that repeat each other."""

from __future__ import annotations

from typing import Final

from qedopt.ir import attributes, cfg, effects, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.passes.simplifycfg.blocks import bypass
from qedopt.passes.simplifycfg.combining import can_combine, combine
from qedopt.passes.simplifycfg.common_code import differing_operands, gather_operands
from qedopt.passes.simplifycfg.editor import Editor, has_phis, is_dead_end, stays_local

# These catch hardware faults too, which `nounwind` does not rule out.
_ASYNCHRONOUS_PERSONALITIES: Final = ["_except_handler3", "_except_handler4", "__C_specific_handler"]
# Under this one a catchpad only tests a type. Under others it may run a constructor.
_PASSIVE_CATCH_PERSONALITY: Final = "ProcessCLRException"
_MAX_LIFETIME_ENDS: Final = 64


def _personality(function: Function) -> str:
    return "" if function.personality is None else function.personality.name


def _catches_faults(function: Function) -> bool:
    if _personality(function) in _ASYNCHRONOUS_PERSONALITIES:
        return True
    for flag in function.module.named_metadata.get("llvm.module.flags", []):
        if flag.string(1) == "eh-asynch":
            return True
    return False


def simplify_invoke(editor: Editor, block: Block, invoke: Instruction) -> bool:
    if effects.never_unwinds(invoke) and not _catches_faults(editor.function):
        editor.erase_if_dead(_to_call(editor, invoke))
        return True
    normal = invoke.block_operand(len(invoke.inputs) - 3)
    if not is_dead_end(normal) and invoke.has_function_attribute("noreturn"):
        editor.move_edge(block, normal, editor.add_dead_end(normal.name and normal.name + ".unreachable", normal))
        return True
    return False


def _to_call(editor: Editor, invoke: Instruction) -> Instruction:
    operands = invoke.inputs
    call = Instruction(op.CALL, invoke.type, [*operands[:-3], operands[-1]], invoke.flags)
    call.details = invoke.details
    call.attachments = invoke.attachments
    call.set_metadata("prof", None)
    call.set_metadata("llvm.loop", None)
    Builder(invoke).insert(call, invoke.name)
    call.take_records(invoke)
    invoke.replace_all_uses_with(call)
    editor.end_with_jump(invoke.block, invoke.block_operand(len(operands) - 3))
    return call


def _unwind_to_caller(editor: Editor, pad: Block, is_impossible: bool) -> None:
    """Remove every edge to a pad that only passes the exception on, or that no exception can reach."""
    for terminator in pad.users():
        source = terminator.block
        if terminator.opcode == op.INVOKE:
            # An exception that the pad's clauses do not match passes it by.
            cannot_throw = is_impossible and not effects.may_throw(terminator)
            call = _to_call(editor, terminator)
            if cannot_throw and not effects.never_unwinds(call):
                old = call.site.attributes
                call.set_attributes(old.with_function(old.function.with_attribute(attributes.plain("nounwind"))))
        elif terminator.opcode == op.CLEANUPRET and is_impossible:
            editor.end_with_unreachable(source)
        else:
            terminator.set_operands(list(terminator.inputs[:-1]))
            terminator.flags &= ~fl.UNWINDS_TO_BLOCK
            editor.drop_entries(pad, source)
        editor.touch(source)


def drop_unreachable_pad(editor: Editor, block: Block) -> bool:
    """For a block that ends in `unreachable`, which may come straight after a pad."""
    pad = block.terminator.previous
    if pad is None or not op.is_exception_pad(pad.opcode):
        return False
    if pad.opcode != op.CATCHPAD:
        _unwind_to_caller(editor, block, True)
        return True
    dispatch = block.sole_user()
    if dispatch is None or _personality(editor.function) != _PASSIVE_CATCH_PERSONALITY:
        return False
    unwinds = dispatch.flags & fl.UNWINDS_TO_BLOCK != 0
    if len(dispatch.successors()) > 1 + unwinds:
        dispatch.set_operands([operand for operand in dispatch.inputs if operand is not block])
        editor.drop_entries(block, dispatch.block)
        return True
    if unwinds:
        return bypass(editor, dispatch.block, dispatch.successors()[-1])
    _unwind_to_caller(editor, dispatch.block, False)
    return True


def _last_real_step(block: Block) -> Instruction | None:
    """The last instruction before the terminator that is not the end of a lifetime."""
    instruction = block.terminator.previous
    for _turn in range(_MAX_LIFETIME_ENDS):
        if instruction is None or instruction.operation != intrinsics.LIFETIME_END:
            break
        instruction = instruction.previous
    return instruction


def drop_rethrowing_pads(editor: Editor, block: Block, resume: Instruction) -> bool:
    """A landing pad that only resumes is no different from having none."""
    last = _last_real_step(block)
    exception = resume.inputs[0]
    if last is None or not isinstance(exception, Instruction) or exception.block is not block:
        return False
    if exception is last and last.opcode == op.LANDINGPAD:
        _unwind_to_caller(editor, block, False)
        return True
    if last.opcode != op.PHI:
        return False
    pads: list[Block] = []
    for value, source in zip(exception.inputs, exception.incoming, strict=True):
        if isinstance(value, Instruction) and value.opcode == op.LANDINGPAD and value is _last_real_step(source):
            if source.terminator.opcode == op.JUMP:
                pads.append(source)
    for pad in pads:
        _unwind_to_caller(editor, pad, False)
    return len(pads) > 0


def simplify_cleanup(editor: Editor, block: Block, end: Instruction) -> bool:
    """An empty cleanup goes, and one that alone leads to another takes it in."""
    pad = end.inputs[0]
    if not isinstance(pad, Instruction):
        return False
    target = end.block_operand(1) if end.flags & fl.UNWINDS_TO_BLOCK else None
    following = None if target is None or target is block else target.first
    if following is not None and following.opcode == op.CLEANUPPAD and following.block.use_count == 1:
        if following.same_inputs(pad):
            target = following.block
            following.replace_and_erase(pad)
            editor.end_with_jump(block, target)
            return True
    if pad is not _last_real_step(block) or pad.use_count != 1 or target is block:
        return False
    if target is not None:
        return bypass(editor, block, target)
    _unwind_to_caller(editor, block, False)
    return True


def merge_landing_pads(editor: Editor, block: Block, pad: Instruction, join: Block) -> bool:
    """Of like pads that do nothing but jump to the same block with the same values, one serves all."""
    if pad.next is not block.last or pad.use_count > 1 or (pad.use_count and not has_phis(join)):
        return False
    key: list[object] = [join, pad.type, pad.flags, *pad.inputs]
    uses = 0
    for phi in join.phis():
        value = editor.slots.value(phi, block)
        key.append(None if value is pad else value)
        uses += value is pad
    if uses != pad.use_count:
        return False
    twin = editor.landing_pads.get(tuple(key))
    editor.landing_pads[tuple(key)] = block
    if twin is None or twin is block or not _is_same_pad(editor, twin, block, join):
        return False
    editor.landing_pads[tuple(key)] = twin
    for source in block.predecessors():
        editor.move_edge(source, block, twin)
    return True


def _is_same_pad(editor: Editor, twin: Block, block: Block, join: Block) -> bool:
    """Is a pad that was like this one when it was visited still so?"""
    pad = twin.first
    if pad is None or pad.next is None or pad.next.opcode != op.JUMP or pad.next.inputs[0] is not join:
        return False
    for phi in join.phis():
        theirs = editor.slots.value(phi, twin)
        if editor.slots.value(phi, block) is not (block.first if theirs is pad else theirs):
            return False
    return pad.opcode == op.LANDINGPAD


def merge_invokes(editor: Editor, pad: Block) -> bool:
    """Invokes of one function with the same way out, whether or not it throws, become one."""
    if pad.use_count < 2:
        return False
    rows: dict[object, list[Instruction]] = {}
    for invoke in pad.users():
        normal = invoke.block_operand(len(invoke.inputs) - 3)
        # A result that is used past the phis there must outlast the other invokes, which run in a loop.
        if (is_dead_end(normal) or normal.use_count > 1) and stays_local(editor, invoke):
            callee = invoke.callee if invoke.callee.is_constant else None
            row = rows.setdefault((callee, None if is_dead_end(normal) else normal), [])
            if not row or _can_join(editor, row[0], invoke):
                row.append(invoke)
    changed = False
    for row in rows.values():
        differing = differing_operands(row) if len(row) > 1 else None
        if differing is not None:
            _merge_row(editor, row, differing)
            changed = True
    return changed


def _can_join(editor: Editor, first: Instruction, second: Instruction) -> bool:
    if not can_combine(first, second) or first.type is types.TOKEN:
        return False
    normal, pad = first.successors()
    for phi in normal.phis():
        ours = editor.slots.value(phi, first.block)
        theirs = editor.slots.value(phi, second.block)
        if theirs is not (second if ours is first else ours):
            return False
    return editor.phis_agree(pad, first.block, second.block)


def _merge_row(editor: Editor, row: list[Instruction], differing: list[int]) -> None:
    first = row[0]
    shared = editor.add_block(first.block.name and first.block.name + ".invoke", first.block.next)
    gather_operands(row, differing, shared)
    merged = first.clone()
    shared.append(merged)
    for invoke in row:
        combine(merged, invoke)
        invoke.replace_all_uses_with(merged)
    for target in merged.successors():
        editor.copy_entries(target, shared, first.block)
    for invoke in row:
        source = invoke.block
        for target in invoke.successors():
            editor.drop_entries(target, source)
        cfg.replace_terminator(source, Instruction(op.JUMP, types.VOID, [shared]))
        editor.touch(source)
