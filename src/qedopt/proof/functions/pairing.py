"""Guesses at which allocas of two functions are the same object. A wrong guess only fails a proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from difflib import SequenceMatcher

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value
from qedopt.proof.functions.shape import Shape, underlying


def _pair_blocks(source: Shape, target: Shape) -> dict[Block, Block]:
    """From the target to the source."""
    ours, theirs = source.function.blocks, target.function.blocks
    if [block.name for block in ours] == [block.name for block in theirs]:
        return dict(zip(theirs, ours, strict=True))
    pairs: dict[Block, Block] = {}
    matcher = SequenceMatcher(None, list(map(_outline, ours)), list(map(_outline, theirs)), autojunk=False)
    for _, start, end, their_start, their_end in matcher.get_opcodes():
        if end - start == their_end - their_start:
            pairs.update(zip(theirs[their_start:their_end], ours[start:end], strict=True))
    return pairs


def pair_allocas(source: Shape, target: Shape) -> dict[Instruction, Instruction]:
    """From the source to the target."""
    if not source.allocas or not target.allocas:
        return {}
    ours = _uses(source, {})
    theirs = _uses(target, _pair_blocks(source, target))
    by_size: dict[int, list[tuple[int, Instruction]]] = {}
    for index, (alloca, size) in enumerate(source.allocas.items()):
        by_size.setdefault(size, []).append((index, alloca))
    scored = []
    for their_index, (new, size) in enumerate(target.allocas.items()):
        for index, old in by_size.get(size, []):
            if new.align >= old.align:
                score = len(ours[old] & theirs[new]) / (len(ours[old] | theirs[new]) or 1)
                score += 2 * (new.name == old.name != "") + (new.element_type.text == old.element_type.text) / 100
                score += (new in target.cells) == (old in source.cells)
                scored.append((-score, their_index, index, new, old))
    pairs: dict[Instruction, Instruction] = {}
    taken: set[Instruction] = set()
    for *_, new, old in sorted(scored, key=lambda entry: entry[:3]):
        if old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs


def _outline(block: Block) -> Hashable:
    calls = [instruction.callee for instruction in block.instructions if op.is_call(instruction.opcode)]
    names = tuple(callee.name for callee in calls if callee.is_constant and not callee.name.startswith("llvm."))
    return block.name or (block.terminator.opcode, len(block.predecessors()), names)


def _uses(shape: Shape, renaming: dict[Block, Block]) -> dict[Value, set[Hashable]]:
    """For each alloca, descriptions of its uses that a rewrite tends to leave alone."""
    found: dict[Value, set[Hashable]] = {alloca: set() for alloca in shape.allocas}
    # An address often passes through another variable on its way.
    held: dict[Value, Value] = {}
    for block in shape.blocks:
        place = renaming.get(block, block)
        counts: Counter[Hashable] = Counter()
        for instruction in shape.code[block]:
            opcode = instruction.opcode
            if opcode in (op.GETELEMENTPTR, op.ALLOCA):
                continue
            operands = [underlying(operand) for operand in instruction.operands]
            operands = [held.get(operand, operand) for operand in operands]
            what: Hashable = opcode
            if op.is_call(opcode):
                callee = instruction.callee.name if instruction.callee.is_constant else ""
                counts[callee] += 1
                what = callee if callee.startswith("llvm.lifetime") else (callee, counts[callee])
            elif opcode == op.STORE and isinstance(operands[0], Argument):
                what = ("argument", operands[0].index)
            elif opcode == op.STORE and operands[0] in found and instruction in shape.cell_of:
                held.update(
                    {user: operands[0] for user in shape.users[instruction.operands[1]] if user.opcode == op.LOAD}
                )
                continue
            for index, operand in enumerate(operands):
                if operand in found:
                    found[operand].add((place, what, index))
                    # Being a certain argument says the most, so that counts twice.
                    if isinstance(what, tuple):
                        found[operand].add((what, index, place))
    return found
