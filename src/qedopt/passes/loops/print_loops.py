"""print<loops>: the loop nest, in opt's format."""

from __future__ import annotations

import sys

from qedopt.analysis.loops import loop_nest
from qedopt.ir.block import Block
from qedopt.ir.cfg import reverse_post_order
from qedopt.ir.function import Function
from qedopt.ir.printer import numbered_operand_text
from qedopt.passes.context import PassContext


def run(function: Function, context: PassContext) -> bool:
    function.number_values()
    lines = [f"Loop info for function '{function.name}':"]
    rank: dict[Block, int] = {block: index for index, block in enumerate(reverse_post_order(function))}
    pending = loop_nest(function).outermost.copy()
    while pending:
        loop = pending.pop()
        pending.extend(reversed(loop.children))
        exiting = set(loop.exiting_blocks())
        names: list[str] = []
        for block in sorted(loop.blocks, key=rank.__getitem__):
            roles = "<header>" * (block is loop.header) + "<latch>" * (block in loop.latches)
            names.append(numbered_operand_text(block) + roles + "<exiting>" * (block in exiting))
        lines.append(f"{'    ' * (loop.depth - 1)}Loop at depth {loop.depth} containing: {','.join(names)}")
    sys.stderr.write("\n".join(lines) + "\n")
    return False
