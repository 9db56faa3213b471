"""The worklist that instsimplify and instcombine share: it visits instructions until none changes."""

from __future__ import annotations

import warnings
from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from qedopt.domains import predicates
from qedopt.ir import cfg, constants
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import Builder
from qedopt.ir.effects import is_removable, is_trivially_dead
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction, occurrences
from qedopt.ir.printer import instruction_text, numbered_operand_text
from qedopt.ir.values import Value
from qedopt.passes.context import PassContext
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.matcher import build
from qedopt.rewrite.operations import may_have_rules
from qedopt.rewrite.rule_set import builtin_rule_set
from qedopt.rewrite.syntax import Rule

# Rewrites allowed for each instruction before they are taken to go round in a cycle.
_REWRITES_EACH: Final = 50
_REWRITES_ANYWAY: Final = 2000
# How many of the last rewrites are named when that happens.
_REWRITES_NAMED: Final = 60
_REACH_OF_A_CHANGE: Final = 4
_USUAL_BLOCK_SIZE: Final = 4


class RewriteCycleWarning(UserWarning):
    """Rewrites kept undoing each other, and were stopped. The IR is valid, but may be less optimized."""


def _unsettle_users(blocks: list[Block]) -> list[Instruction] | None:
    """A change matters as far up as patterns and analyses mostly look. `scratch` is how much of that is left.

    Returns all that is unsettled, or None if something is dead, since erasing it may unsettle more.
    """
    unsettled: list[Instruction] | None = []
    rank = len(blocks)
    for block in blocks:
        rank -= 1
        block.rank = rank
        instruction = block.first
        while instruction is not None:
            reach = 0
            # An alloca may have lost its last reader at the end of any chain of addresses.
            if not instruction.is_settled or instruction.opcode == op.ALLOCA:
                reach = _REACH_OF_A_CHANGE if op.is_pure(instruction.opcode) or instruction.opcode == op.PHI else 2
            else:
                for operand in instruction.inputs:
                    if isinstance(operand, Instruction) and instruction.opcode != op.PHI:
                        reach = max(reach, operand.scratch - 1)
            instruction.is_settled = reach == 0
            instruction.scratch = reach
            if unsettled is not None:
                if is_trivially_dead(instruction):
                    unsettled = None
                elif reach:
                    unsettled.append(instruction)
            instruction = instruction.next
    return unsettled


def _may_heed_user(value: Instruction, user: Instruction) -> bool:
    """Can a fold of the value depend on its one user? For the commonest kinds, only sinking to another block does."""
    if user.block is not value.block or user.opcode == op.PHI or value.type.is_vector or value.type.is_boolean:
        return True
    opcode = value.opcode
    if opcode == op.GETELEMENTPTR:
        return not value.inputs[-1].is_constant
    return not (opcode == op.LOAD or op.is_integer_binary(opcode) or op.TRUNC <= opcode <= op.SEXT)


def _has_bound(predicate: int, operands: vec[Value]) -> bool:
    """Is it an integer order with a constant? The range of the other operand decides all spellings of one alike."""
    return predicate >= predicates.EQ and not predicates.is_equality(predicate) and operands[1].is_constant


class Worklist:
    """Unreachable blocks are never visited, since their instructions may use themselves."""

    def __init__(self, function: Function, context: PassContext) -> None:
        self.function = function
        self.context = context
        self.layout = function.module.layout
        self.rules = context.rules or builtin_rule_set()
        self.bindings = Bindings()
        self.changed = False
        # Popping is slow, so only `_height` says where the top is.
        self._stack = vec[Instruction](capacity=_USUAL_BLOCK_SIZE * function.block_count)
        self._builders: list[Builder] = []
        self._respelled: Instruction | None = None
        self._dying: list[Instruction] = []
        self._height: i64 = 0
        self._budget: i64 = 0
        self._next_number = 0
        self._last_names: dict[str, None] = {}
        # What made the change that is being applied.
        self._name = ""
        self._rule: Rule | None = None

    def visit(self, instruction: Instruction) -> Value | None:
        """None for no change, the instruction if it was changed in place or erased, or else its replacement."""
        raise NotImplementedError

    def did(self, name: str, result: Value) -> Value:
        """Name a fold that is written as code, for --trace and -stats: `return combiner.did("name", result)`."""
        self._name = name
        self._rule = None
        return result

    def respelled(self, name: str, instruction: Instruction) -> Value:
        """As `did`, for a change in place after which it simplifies no more than before. Its next visit won't try."""
        self._note_respelled(instruction)
        return self.did(name, instruction)

    def _note_respelled(self, instruction: Instruction) -> None:
        self._respelled = instruction
        self.bindings.keep_facts()

    def was_just_respelled(self, instruction: Instruction) -> bool:
        found = self._respelled
        if found is not None:
            self._respelled = None
        return found is instruction

    def apply_rules(self, instruction: Instruction, creating: bool) -> Value | None:
        if not may_have_rules(instruction.operation):
            return None
        rule = self.rules.find(instruction, creating, self.bindings)
        if rule is None:
            return None
        self._name = rule.name
        self._rule = rule
        old_operands = instruction.inputs
        old_flags = instruction.flags
        old_predicate = instruction.predicate
        result = build(rule, self.bindings, self.builder(instruction))
        if result is not instruction:
            return result
        if instruction.has_inputs(old_operands):
            if instruction.predicate == old_predicate and old_flags & ~instruction.flags == 0:
                # A flag that the analyses have found tells them nothing new.
                self._note_respelled(instruction)
        else:
            for operand in old_operands:
                if instruction.uses_of(operand) < occurrences(operand, old_operands):
                    self.lost_use(operand)
        if _has_bound(instruction.predicate, instruction.inputs) and _has_bound(old_predicate, old_operands):
            if instruction.inputs[0] is old_operands[0]:
                self._note_respelled(instruction)
        return result

    def builder(self, before: Instruction) -> Builder:
        """What it makes is visited next."""
        builder = Builder(before)
        self._builders.append(builder)
        return builder

    def is_live(self, block: Block) -> bool:
        return block.rank >= 0

    def retire(self, block: Block) -> None:
        """It has turned out never to run."""
        block.rank = -1

    def is_back_edge(self, source: Block, target: Block) -> bool:
        """For two live blocks. Every cycle has such an edge."""
        return source.rank <= target.rank

    def remove(self, name: str, instruction: Instruction) -> Value:
        """Erase the visited instruction as a fold: `return worklist.remove("name", instruction)`."""
        self.erase(instruction)
        return self.did(name, instruction)

    def settle(self) -> bool:
        """Called when nothing is left to visit. True if it has pushed more."""
        return False

    def push(self, value: Value) -> None:
        if isinstance(value, Instruction) and not value.queued and value.block.rank >= 0:
            value.queued = True
            if self._height == len(self._stack):
                self._stack = append(self._stack, value)
            else:
                self._stack[self._height] = value
            self._height += 1

    def push_users(self, value: Value) -> None:
        for index in range(value.use_count):
            self.push(value.user(index))

    def lost_use(self, value: Value) -> None:
        """It may now be dead, or its last user may match a `oneuse` pattern."""
        if isinstance(value, Instruction) and value.use_count <= 1:
            user = value.sole_user()
            if user is not None:
                self.push(user)
            if user is None or _may_heed_user(value, user):
                self.push(value)
            elif not value.queued:
                value.is_settled = self.context.skips_unchanged

    def set_operand(self, instruction: Instruction, index: int, value: Value) -> None:
        old = instruction.inputs[index]
        instruction.set_operand(index, value)
        self.lost_use(old)
        self.push(instruction)
        self.changed = True

    def replace(self, instruction: Instruction, value: Value) -> None:
        """Replace all its uses, and erase it unless it has effects."""
        if isinstance(value, Instruction) and not value.name and value.use_count == 0:
            value.name = instruction.name
        self.push_users(instruction)
        instruction.replace_all_uses_with(constants.poison(value.type) if value is instruction else value)
        self.changed = True
        if is_removable(instruction):
            self.erase(instruction)

    def erase(self, instruction: Instruction) -> None:
        """With the operands that die with it, so that use counts are true for the next pattern."""
        self.changed = True
        self._erase_one(instruction)
        while self._dying:
            self._erase_one(self._dying.pop())

    def _erase_one(self, dead: Instruction) -> None:
        if dead.is_attached:
            operands = dead.inputs
            dead.erase()
            for operand in operands:
                if isinstance(operand, Instruction) and is_trivially_dead(operand):
                    self._dying.append(operand)
                else:
                    self.lost_use(operand)

    def live_blocks(self) -> list[Block]:
        return cfg.reverse_post_order(self.function)

    def _queue_all(self) -> None:
        if cfg.unreachable_blocks(self.function):
            for other in self.function.blocks:
                other.rank = -1
        blocks = self.live_blocks()
        skips_settled = self.context.skips_unchanged
        unsettled = _unsettle_users(blocks) if skips_settled else None
        if unsettled is not None:
            for waiting in reversed(unsettled):
                waiting.queued = False
                self.push(waiting)
            return
        for rank, block in enumerate(reversed(blocks)):
            block.rank = rank
            instruction = block.last
            while instruction is not None:
                previous = instruction.previous
                if is_trivially_dead(instruction):
                    instruction.erase()
                    self.changed = True
                elif previous is None and instruction.opcode == op.JUMP:
                    # Front ends leave many such blocks, and nothing folds in them.
                    instruction.is_settled = skips_settled
                elif not (skips_settled and instruction.is_settled):
                    instruction.queued = False
                    self.push(instruction)
                instruction = previous

    def run(self) -> bool:
        if self.context.trace is not None:
            self._next_number = _number_unnamed(self.function)
        self._queue_all()
        skips_settled = self.context.skips_unchanged
        self._budget = _REWRITES_EACH * self._height + _REWRITES_ANYWAY
        while self._height or (self._budget > 0 and self.settle()):
            self._height -= 1
            current = self._stack[self._height]
            current.queued = False
            if current.block.rank < 0:
                continue
            if is_trivially_dead(current):
                self.erase(current)
            elif self._budget > 0:
                current.is_settled = skips_settled
                self._step(current)
        if self._budget <= 0:
            message = f"stopped a cycle of rewrites in @{self.function.name}: {', '.join(self._last_names)}"
            warnings.warn(RewriteCycleWarning(message), stacklevel=1)
        return self.changed

    def _step(self, instruction: Instruction) -> None:
        before = "" if self.context.trace is None else instruction_text(instruction)
        self.bindings.start(instruction)
        result = self.visit(instruction)
        if result is None and not self._builders:
            return
        if result is not None:
            self._apply(instruction, result)
        if not self._builders and not before:
            return
        created = self._take_created()
        for made in reversed(created):
            # It may be queued already, but too deep: operands must be visited before their users.
            made.queued = False
            self.push(made)
        if result is not None and before:
            self._trace(before, created, result)

    def _take_created(self) -> list[Instruction]:
        builders = self._builders
        created = builders[0].created if len(builders) == 1 else [made for each in builders for made in each.created]
        builders.clear()
        return created

    def _apply(self, instruction: Instruction, result: Value) -> None:
        self.changed = True
        self.context.count(self._name)
        self._budget -= 1
        if self._budget < _REWRITES_NAMED:
            self._last_names[self._name] = None
        if not instruction.is_attached:
            return
        if result is not instruction:
            self.replace(instruction, result)
        else:
            self.push_users(instruction)
            self.push(instruction)

    def _trace(self, before: str, created: list[Instruction], result: Value) -> None:
        """Unnamed values keep their numbers from one rewrite to the next, and new ones get fresh numbers."""
        lines = [f"{self._name} ({'code' if self._rule is None else self._rule.place}) in @{self.function.name}"]
        lines.append(f"  - {before}")
        shown = [made for made in created if made.is_attached]
        # Some folds make a user before its operands.
        shown.sort(key=lambda new: len([old for old in created if old.block is new.block and old.comes_before(new)]))
        for made in shown:
            made.number = self._next_number
            self._next_number += 1
        lines += [f"  + {instruction_text(made)}" for made in shown]
        if result is self.bindings.root:
            lines += [f"  + {instruction_text(self.bindings.root)}"] if self.bindings.root.is_attached else []
        elif result not in shown:
            lines.append(f"  = {numbered_operand_text(result)}")
        if self.context.trace is not None:
            self.context.trace("\n".join(lines))


def _number_unnamed(function: Function) -> int:
    """Names that clash stay as they are, so that tracing does not change the output."""
    values: list[Value] = [*function.blocks, *function.instructions]
    names = [value.name for value in values]
    count = function.number_values()
    for index, value in enumerate(values):
        value.name = names[index]
    return count
