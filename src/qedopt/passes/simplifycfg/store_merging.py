"""Two conditional stores to one address, one after the other, become a single store on either condition."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.speculation import is_safe_to_speculate
from qedopt.ir import effects, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.simplifycfg.branches import make_branch
from qedopt.passes.simplifycfg.combining import combine, run_early
from qedopt.passes.simplifycfg.editor import Editor
from qedopt.passes.simplifycfg.speculation import Fork, body_of, choose, find_fork, join_values

_MAX_ARM_LENGTH: Final = 3
_MAX_DISTANCE: Final = 8
_MAX_PHIS: Final = 3


@final
class _GuardedStore:
    """A fork in which all but one store could run early."""

    def __init__(self, fork: Fork, store: Instruction, others: list[Instruction]) -> None:
        self.fork = fork
        self.store = store
        self.others = others
        self.runs_if = store.block is fork.true_side


def _guarded_store(fork: Fork | None) -> _GuardedStore | None:
    if fork is None or fork.join.use_count != 2 or len(fork.join.phis()) > _MAX_PHIS:
        return None
    stores: list[Instruction] = []
    others: list[Instruction] = []
    for arm in fork.arms:
        body = body_of(arm, _MAX_ARM_LENGTH)
        if body is None or arm.terminator.attachments is not None:
            return None
        for instruction in body:
            if instruction.opcode == op.STORE and instruction.is_simple:
                stores.append(instruction)
            elif op.is_pure(instruction.opcode) and is_safe_to_speculate(instruction):
                others.append(instruction)
            else:
                return None
    return _GuardedStore(fork, stores[0], others) if len(stores) == 1 else None


def merge_stores(editor: Editor, fork: Fork) -> bool:
    block = fork.branch.block
    first = _guarded_store(fork)
    later = fork.join.terminator
    if first is None or not editor.options.speculate or fork.join is block or later.opcode != op.BR:
        return False
    between = body_of(fork.join, _MAX_DISTANCE)
    second = _guarded_store(find_fork(later))
    if between is None or second is None or second.fork.join is block:
        return False
    if first.store.inputs[1] is not second.store.inputs[1] or not first.store.same_operation(second.store):
        return False
    for instruction in between:
        if effects.memory_effects(instruction) or not effects.always_continues(instruction):
            return False
    first_test = _flatten(editor, first)
    second_test = _flatten(editor, second)
    values = [second.store.inputs[0], first.store.inputs[0]]
    value = choose(later, values[0 if second.runs_if else 1], values[1 if second.runs_if else 0])
    either = Builder(later).binary(op.OR, first_test, second_test)
    store = second.store
    combine(store, first.store)
    store.set_operand(0, value)
    first.store.erase()
    editor.set_terminator(block, Instruction(op.JUMP, types.VOID, [fork.join]), fork.models())
    editor.set_terminator(later.block, make_branch(either, store.block, second.fork.join), second.fork.models())
    return True


def _flatten(editor: Editor, guarded: _GuardedStore) -> Value:
    """Run all but the store early, and give the condition on which that runs."""
    branch = guarded.fork.branch
    for instruction in guarded.others:
        run_early(instruction, branch)
    join_values(editor, guarded.fork)
    return branch.inputs[0] if guarded.runs_if else Builder(branch).invert(branch.inputs[0])
