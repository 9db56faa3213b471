"""instcombine: simplifies, then tries the rules that create instructions, then the folds that are code.

It never changes the edges of the control-flow graph, though it empties the blocks that constant branches cut off.
"""

from __future__ import annotations

from typing import final

from mypy_extensions import i64

from qedopt.analysis.allocations import allocates
from qedopt.analysis.patterns import inverted_operand, negated_operand
from qedopt.domains import predicates
from qedopt.evaluate.folding import fold_constant
from qedopt.ir import cfg, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantExpression
from qedopt.ir.effects import memory_effects
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.passes.instcombine.addresses import combine_getelementptr, select_addresses
from qedopt.passes.instcombine.aggregates import select_exchanged
from qedopt.passes.instcombine.compares import is_selection_idiom
from qedopt.passes.instcombine.dead_edges import empty_after, poison_phi_inputs
from qedopt.passes.instcombine.dispatch import combine_in_code
from qedopt.passes.instcombine.logic import combine_logic, combine_logic_first
from qedopt.passes.instcombine.phi_arms import fold_into_phi
from qedopt.passes.instcombine.recurrences import join_recurrences
from qedopt.passes.instcombine.scopes import declares_one_of, scopes_at_work
from qedopt.passes.instcombine.selects import sink_into_select
from qedopt.passes.instcombine.sinking import sink
from qedopt.passes.instcombine.stores import merge_stores
from qedopt.passes.instcombine.table_compares import combine_table_compare
from qedopt.passes.instcombine.vectors.dispatch import combine_vectors
from qedopt.passes.instsimplify import simplify_step
from qedopt.passes.worklist import Worklist
from qedopt.rewrite.operations import commutes


@final
class _Combiner(Worklist):
    def __init__(self, function: Function, context: PassContext) -> None:
        super().__init__(function, context)
        # The allocas and allocating calls seen so far, and whether one may have lost a reader since.
        self._objects: list[Instruction] = []
        self._has_lost_access = False
        # Found when first needed. No fold puts an access in a scope that none was in.
        self._scopes: set[object] | None = None

    def lost_use(self, value: Value) -> None:
        self._has_lost_access |= value.type.is_pointer
        super().lost_use(value)

    def visit(self, instruction: Instruction) -> Value | None:
        opcode = instruction.opcode
        if opcode == op.JUMP:
            return merge_stores(self, instruction)
        self._tidy_operands(instruction)
        if opcode == op.STORE or (op.is_terminator(opcode) and instruction.type is types.VOID and opcode != op.INVOKE):
            return combine_in_code(self, instruction)
        if opcode == op.CALL and instruction.operation == intrinsics.NOALIAS_SCOPE_DECL:
            return self._drop_if_idle(instruction)
        if opcode == op.CALL and instruction.site.attributes.parameters and _is_computation(instruction):
            # Folds put other operands in, or change them in place, wherever the result stays the same.
            self.changed |= instruction.drop_claims_on_arguments()
        result = None if self.was_just_respelled(instruction) else simplify_step(self, instruction)
        if result is not None or (opcode == op.ICMP and is_selection_idiom(instruction)):
            return result
        if op.is_pure(opcode) and sink(self, instruction) is not None:
            # Before the folds, which would be tried again in its new place.
            return instruction
        if opcode == op.LOAD or opcode == op.PHI or instruction.operation == op.CALL:
            result = combine_in_code(self, instruction)
        elif opcode == op.GETELEMENTPTR and not instruction.type.is_vector:
            result = combine_getelementptr(self, instruction) or sink_into_select(self, instruction)
        else:
            result = self._combine_operation(instruction)
        if result is not None or instruction.use_count == 0:
            return result
        result = self._combine_used(instruction) or fold_into_phi(self, instruction)
        return sink(self, instruction) if result is None and not op.is_pure(opcode) else result

    def _combine_operation(self, instruction: Instruction) -> Value | None:
        """Every kind of fold in turn. `visit` spares the commonest instructions the kinds that never apply to them."""
        result: Value | None = None
        if instruction.use_count:
            result = combine_logic_first(self, instruction) or self.apply_rules(instruction, True)
        return (
            result
            or combine_in_code(self, instruction)
            or combine_logic(self, instruction)
            or combine_vectors(self, instruction)
        )

    def _drop_if_idle(self, declaration: Instruction) -> Value | None:
        scopes = self._scopes
        if scopes is None:
            scopes = scopes_at_work(self.function)
            self._scopes = scopes
        if declares_one_of(declaration, scopes):
            return None
        self.erase(declaration)
        return self.did("idle scope", declaration)

    def _combine_used(self, instruction: Instruction) -> Value | None:
        opcode = instruction.opcode
        if opcode == op.SELECT:
            return select_addresses(self, instruction) or select_exchanged(self, instruction)
        if opcode == op.FCMP:
            return combine_table_compare(self, instruction)
        if op.is_commutative(opcode):
            return join_recurrences(self, instruction)
        if opcode == op.ALLOCA or (op.is_call(opcode) and allocates(instruction)):
            self._objects.append(instruction)
        return None

    def _tidy_operands(self, instruction: Instruction) -> None:
        """Fold constant expressions, and put the simpler operand on the right, where the rules look for a constant."""
        operands = instruction.inputs
        index: i64 = 0
        for operand in operands:
            if isinstance(operand, ConstantExpression):
                folded = fold_constant(operand, self.layout)
                self.changed |= folded is not operand
                instruction.set_operand(index, folded)
            index += 1
        if index < 2 or (operands[1].is_constant and not operands[0].is_constant):
            return
        if commutes(instruction.operation) and _rank(operands[0]) < _rank(operands[1]):
            if instruction.opcode != op.CALL or (operands[0].is_constant and _has_plain_arguments(instruction)):
                instruction.swap_operands()
                if instruction.opcode == op.ICMP or instruction.opcode == op.FCMP:
                    instruction.predicate = predicates.swapped(instruction.predicate)
                self.changed = True

    def settle(self) -> bool:
        """An object may have lost its last reader at the end of a chain of addresses, which wakes nobody."""
        objects = self._objects
        self._objects = []
        if not self._has_lost_access:
            return False
        self._has_lost_access = False
        is_pushed = False
        for site in objects:
            self.push(site)
            is_pushed |= site.queued
        return is_pushed

    def live_blocks(self) -> list[Block]:
        for dead in cfg.unreachable_blocks(self.function):
            empty_after(self, dead, None)
            for target in dead.successors():
                poison_phi_inputs(self, dead, target)
        return cfg.reverse_post_order(self.function)


def _rank(value: Value) -> int:
    """Constants are the simplest, then what has one operand."""
    if not isinstance(value, Instruction):
        return 0 if value.is_constant else 2
    if op.is_cast(value.opcode) or value.opcode == op.FNEG:
        return 1
    return 2 if inverted_operand(value) is None and negated_operand(value) is None else 1


def _is_computation(call: Instruction) -> bool:
    return call.operation >= intrinsics.FIRST and call.type is not types.VOID and memory_effects(call) == 0


def _has_plain_arguments(call: Instruction) -> bool:
    """Attributes would have to change places with their arguments."""
    attributes = call.site.attributes
    return attributes.parameter(0).text == attributes.parameter(1).text


def run(function: Function, context: PassContext) -> bool:
    return _Combiner(function, context).run()
