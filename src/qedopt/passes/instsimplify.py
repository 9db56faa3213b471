"""instsimplify: replaces an instruction by a constant or by a value that is already there. It creates nothing."""

from __future__ import annotations

from typing import Final, final

from qedopt.evaluate.folding import fold
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.simplify.dispatch import simplify_in_code
from qedopt.passes.worklist import Worklist
from qedopt.rewrite import syntax
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.conditions import value_of
from qedopt.rewrite.operations import may_have_rules
from qedopt.rewrite.rule_set import builtin_rule_set

_FOLD_NAMES: Final = ["simplify " + name for name in op.NAMES]


def simplify(instruction: Instruction) -> Value | None:
    """For other passes: a value that may replace all uses of the instruction. The function is left as it is."""
    found: Value | None = fold(instruction)
    if found is None:
        found = simplify_in_code(instruction)
    if found is None and may_have_rules(instruction.operation):
        bindings = Bindings()
        bindings.start(instruction)
        rule = builtin_rule_set().find(instruction, False, bindings)
        if rule is not None and rule.result.kind != syntax.OPERATION:
            found = value_of(rule.result, bindings)
    return None if found is instruction else found


def simplify_step(worklist: Worklist, instruction: Instruction) -> Value | None:
    """The same as a step of a worklist."""
    if instruction.use_count == 0 and instruction.opcode != op.CALL:
        return None
    folded = fold(instruction)
    if folded is not None and instruction.flags & fl.MUSTTAIL == 0:
        # A call that folds has no effect, whatever its attributes say.
        worklist.replace(instruction, folded)
        worklist.erase(instruction)
        return worklist.did("constant folding", folded)
    if instruction.use_count == 0:
        return None
    found = simplify_in_code(instruction)
    if found is not None and found is not instruction:
        return worklist.did(_FOLD_NAMES[instruction.opcode], found)
    return worklist.apply_rules(instruction, False)


@final
class _Simplifier(Worklist):
    def visit(self, instruction: Instruction) -> Value | None:
        return simplify_step(self, instruction)


def run(function: Function, context: PassContext) -> bool:
    return _Simplifier(function, context).run()
