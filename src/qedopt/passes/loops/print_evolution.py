"""print<scalar-evolution>: the expression of each value and the counts of each loop, in opt's format."""

from __future__ import annotations

import sys

from qedopt.analysis.loops import Loop
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.analysis.scev.expressions import Expression, text_of
from qedopt.analysis.scev.values import is_tracked
from qedopt.domains.bits import bit
from qedopt.domains.ranges import Range, interval
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.printer import instruction_text, numbered_operand_text
from qedopt.passes.context import PassContext


def _text(evolution: ScalarEvolution, expression: Expression) -> str:
    """With every flag that can be proved."""
    for part in reversed(expression.parts()):
        if not part.type.is_pointer or part.loop is not None:
            address = evolution.as_integer(part)
            for is_signed in (True, False):
                if address is not None and evolution.never_wraps(address, is_signed) and address.kind == part.kind:
                    evolution.flagged(part, address.flags)
    return text_of(expression)


def _hull(region: Range, is_signed: bool) -> Range:
    hull = interval(region.width, region.minimum(is_signed), region.maximum(is_signed))
    return region if hull.is_full else hull


def _disposition(expression: Expression, loop: Loop) -> str:
    disposition = "Invariant"
    for part in expression.parts():
        if part.loop is loop:
            disposition = "Computable"
        elif (part.loop is not None and loop.includes(part.loop)) or (
            part.value is not None and loop.defines(part.value)
        ):
            return "Variant"
    return disposition


def _describe_value(evolution: ScalarEvolution, instruction: Instruction, lines: list[str]) -> None:
    expression = evolution.of(instruction)
    loop = evolution.loop_of(instruction.block)
    seen = evolution.after_loops(expression, loop)
    line = ""
    for form in [expression] if seen is expression else [expression, seen]:
        line += f"  -->  {_text(evolution, form)}"
        line += f" U: {_hull(evolution.range(form), False)} S: {_hull(evolution.range(form), True)}"
    if loop is not None:
        last = evolution.after_loops(expression, loop.parent)
        line += "\t\tExits: " + (_text(evolution, last) if _disposition(last, loop) == "Invariant" else "<<Unknown>>")
        related: list[Loop] = []
        around: Loop | None = loop
        while around is not None:
            related.append(around)
            around = around.parent
        if loop.children:
            related += [inner for inner in evolution.nest.loops if inner is not loop and loop.includes(inner)]
        names = [f"{numbered_operand_text(each.header)}: {_disposition(expression, each)}" for each in related]
        line += "\t\tLoopDispositions: { " + ", ".join(names) + " }"
    lines.append("  " + instruction_text(instruction).strip())
    lines.append(line)


def _count_text(evolution: ScalarEvolution, count: Expression | None) -> str:
    if count is None:
        return "***COULDNOTCOMPUTE***"
    return (f"{count.type} " if count.is_constant else "") + _text(evolution, count)


def _describe_loop(evolution: ScalarEvolution, loop: Loop, lines: list[str]) -> None:
    counts = evolution.counts(loop)
    prefix = f"Loop {numbered_operand_text(loop.header)}: "
    exiting = loop.exiting_blocks()
    exits = counts.exits if len(exiting) > 1 else []
    start = prefix + ("" if len(exiting) == 1 else "<multiple exits> ")
    if counts.exact is None:
        lines.append(start + "Unpredictable backedge-taken count.")
    else:
        lines.append(start + "backedge-taken count is " + _count_text(evolution, counts.exact))
    for index, exit in enumerate(exits):
        lines.append(f"  exit count for {exiting[index].name}: {_count_text(evolution, exit.exact)}")
    if counts.symbolic is None:
        lines.append(prefix + "Unpredictable constant max backedge-taken count. ")
        lines.append(prefix + "Unpredictable symbolic max backedge-taken count. ")
    else:
        maximum = evolution.constant(
            types.integer(max(counts.symbolic.width, counts.maximum.bit_length())), counts.maximum
        )
        lines.append(prefix + "constant max backedge-taken count is " + _count_text(evolution, maximum))
        lines.append(prefix + "symbolic max backedge-taken count is " + _count_text(evolution, counts.symbolic))
    for index, exit in enumerate(exits):
        lines.append(f"  symbolic max exit count for {exiting[index].name}: {_count_text(evolution, exit.symbolic)}")
    if counts.exact is not None:
        trips = evolution.plus(counts.exact, 1)
        multiple = bit(min(evolution.trailing_zeros(trips), 31))
        if counts.exact.is_constant and counts.exact.number < bit(32) - 1:
            multiple = counts.exact.number + 1
        lines.append(f"{prefix}Trip multiple is {multiple}")


def run(function: Function, context: PassContext) -> bool:
    evolution = ScalarEvolution(function)
    for loop in evolution.nest.loops:
        evolution.counts(loop)
    function.number_values()
    name = numbered_operand_text(function)
    lines = [f"Printing analysis 'Scalar Evolution Analysis' for function '{function.name}':"]
    lines.append(f"Classifying expressions for: {name}")
    for instruction in function.instructions:
        if is_tracked(instruction.type) and instruction.opcode != op.ICMP and instruction.opcode != op.FCMP:
            _describe_value(evolution, instruction, lines)
    lines.append(f"Determining loop execution counts for: {name}")
    # As in opt: the last outermost loop first, and each loop after those inside it.
    nests: list[list[Loop]] = [[]]
    for loop in evolution.nest.inner_first():
        nests[-1].append(loop)
        if loop.parent is None:
            nests.append([])
    for nest in reversed(nests):
        for loop in nest:
            _describe_loop(evolution, loop, lines)
    sys.stderr.write("\n".join(lines) + "\n")
    return False
