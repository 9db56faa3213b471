"""Rules of convergence tokens, which concern a whole function. Imported only for one that makes such a token."""

from __future__ import annotations

from typing import Final

from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.dominators import DominatorTree, dominators
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.flow_graph import flow_graph
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.verifier.calls import CONVERGENCE_PREFIX

_ENTRY: Final = "llvm.experimental.convergence.entry"
_HEART: Final = "llvm.experimental.convergence.loop"


def check_convergence(function: Function) -> None:
    """Of a body that obeys all the other rules."""
    for block in function.blocks:
        _check_block(block)
    order = flow_graph(function).walk().order
    _check_nesting(order)
    _check_loops(order, dominators(function))


def _require(condition: bool, message: str, call: Instruction) -> None:
    if not condition:
        raise InvalidIRError(message, call.position)


def _calls(block: Block) -> list[Instruction]:
    return [instruction for instruction in block.instructions if op.is_call(instruction.opcode)]


def _makes_token(call: Instruction) -> bool:
    return isinstance(call.callee, Function) and call.callee.name.startswith(CONVERGENCE_PREFIX)


def _token_of(call: Instruction) -> Instruction | None:
    operands = call.bundle_operands("convergencectrl")
    token = operands[0] if operands else None
    return token if isinstance(token, Instruction) else None


def _check_block(block: Block) -> None:
    is_first = True
    for call in _calls(block):
        is_convergent = call.has_function_attribute("convergent")
        has_token = _token_of(call) is not None
        if _makes_token(call):
            name = call.callee.name
            _require(has_token == (name == _HEART), "a loop token is made from a token, and the others from none", call)
            if name == _ENTRY or name == _HEART:
                _require(is_first, "an entry or loop token must be the first convergent call of its block", call)
            if name == _ENTRY:
                fits = block.previous is None and block.function.has_attribute("convergent")
                _require(fits, "an entry token belongs in the entry block of a convergent function", call)
        elif is_convergent:
            _require(has_token, "in a function with convergence tokens, every convergent call needs one", call)
        is_first = is_first and not is_convergent


def _check_nesting(order: list[Block]) -> None:
    """A use of a token ends the life of those made after it. Sets of tokens are bits, in the order they are made."""
    ranks: dict[Instruction, int] = {}
    arriving: dict[Block, int] = {}
    for block in order:
        alive = arriving.pop(block, 0)
        for call in _calls(block):
            token = _token_of(call)
            if token is not None:
                bit = 1 << ranks[token]
                _require(alive & bit != 0, "an older convergence token is used between this one and its use", call)
                alive &= 2 * bit - 1
            if _makes_token(call):
                alive |= 1 << len(ranks)
                ranks[call] = len(ranks)
        for target in block.successors():
            arriving[target] = arriving.get(target, alive) & alive


def _check_loops(order: list[Block], tree: DominatorTree) -> None:
    """A token enters a loop only through a loop token in the header, so it enters one loop at a time."""
    headers, enclosing = _loops(order, tree)
    for block in order:
        for call in _calls(block) if block in headers or block in enclosing else []:
            token = _token_of(call)
            is_own = block in headers and call.callee.name != _HEART
            header = block if is_own else enclosing.get(block)
            if token is not None and header is not None:
                message = "a convergence token can enter a loop only through a loop token in its header"
                _require(tree.dominates(header, token.block), message, call)


def _loops(order: list[Block], tree: DominatorTree) -> tuple[set[Block], dict[Block, Block]]:
    """The headers of the natural loops, and for each block that of the innermost loop around it, its own aside."""
    headers: set[Block] = set()
    enclosing: dict[Block, Block] = {}
    # Leads from a block towards the header of the largest loop found around it so far.
    shortcuts: dict[Block, Block] = {}
    for header in reversed(order):
        pending = [latch for latch in header.predecessors() if latch.tree_enter >= 0 and tree.dominates(header, latch)]
        if pending:
            headers.add(header)
        while pending:
            block = pending.pop()
            while block in shortcuts:
                passed = block
                block = shortcuts[passed]
                shortcuts[passed] = header
            if block is not header and block.tree_enter >= 0:
                enclosing[block] = header
                shortcuts[block] = header
                pending += block.predecessors()
    return headers, enclosing
