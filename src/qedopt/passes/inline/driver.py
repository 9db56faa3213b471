"""inline: replaces a call by the callee's body where the cost model says that it pays.

Callees come first, so a body is copied as the pipeline left it. Functions that use funclets, variable arguments or
the addresses of their blocks, or that call themselves, stay as they are.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.references import mentions
from qedopt.ir import cfg
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.effects import must_stay_in_entry
from qedopt.ir.function import Function
from qedopt.ir.globals import Comdat, GlobalValue
from qedopt.ir.instruction import Instruction
from qedopt.ir.module import Module
from qedopt.ir.types import Type
from qedopt.ir.verifier.exceptions import exception_type
from qedopt.passes.context import PassContext
from qedopt.passes.globaldce import delete_globals, free_name, pinned
from qedopt.passes.inline import cost
from qedopt.passes.inline.legality import Survey, are_compatible, is_plain_call
from qedopt.passes.inline.splicing import inline_call
from qedopt.passes.joining import is_heart
from qedopt.passes.simplifycfg.editor import has_phis

# Calls brought in by inlining are looked at in turn, but only so many times over: they may go round a cycle.
_MAX_DEPTH: Final = 4
# Splitting a block searches the phis of its successors, so that is not done for every entry of a huge one.
_MAX_PHI_ENTRIES: Final = 4096
# Few of a phi's entries can come from terminators wider than this.
_MAX_OPERANDS_SEEN: Final = 64


def _leads_to_huge_phi(block: Block) -> bool:
    if len(block.terminator.inputs) > _MAX_OPERANDS_SEEN:
        return False
    return any(after.use_count > _MAX_PHI_ENTRIES and has_phis(after) for after in block.successors())


@final
class Inliner:
    """Lasts for one walk over a module."""

    def __init__(self, module: Module) -> None:
        self._surveys: dict[Function, Survey] = {}
        self._finished: set[Function] = set()
        self._current: Function | None = None
        # That of the current function's landing pads, which must all have the same.
        self._exception_type: Type | None = None
        # Has it convergence tokens? Then each of its convergent calls needs one.
        self._controls_convergence = False
        self._mentions: dict[GlobalValue, list[GlobalValue]] = {}
        self._use_counts: dict[GlobalValue, int] = dict.fromkeys(pinned(module), 1)
        self._group_sizes: dict[Comdat | None, int] = {}
        self._inlined: list[Function] = []
        self.dead: set[GlobalValue] = set()
        # Only a body that may go needs a count of its uses.
        self._needs_counts = any(function.is_discardable for function in module.functions)
        for value in module.globals():
            self._recount(value)
            self._group_sizes[value.comdat] = self._group_sizes.get(value.comdat, 0) + 1

    def _count(self, mentioned: list[GlobalValue], change: int) -> None:
        for value in mentioned:
            self._use_counts[value] = self._use_counts.get(value, 0) + change

    def _recount(self, owner: GlobalValue) -> None:
        self._count(self._mentions.get(owner, []), -1)
        mentioned = mentions(owner) if self._needs_counts else []
        self._mentions[owner] = [value for value in mentioned if isinstance(value, Function)]
        self._count(self._mentions[owner], 1)

    def leave(self) -> None:
        """The other passes are done with the last function too. Free the callees that it no longer needs."""
        if self._current is not None:
            self._count([*self._inlined], 1)
            self._recount(self._current)
            self._finished.add(self._current)
        self._current = None
        while self._inlined:
            callee = self._inlined.pop()
            is_alone = callee.comdat is None or self._group_sizes[callee.comdat] == 1
            if self._use_counts.get(callee, 0) == 0 and callee.is_discardable and is_alone and callee not in self.dead:
                self.dead.add(callee)
                free_name(callee)
                self._surveys.pop(callee, None)
                self._count(self._mentions.pop(callee), -1)
                callee.release_body()
                callee.is_declaration = True

    def _survey(self, callee: Function) -> Survey:
        survey = self._surveys.get(callee) or Survey(callee)
        if callee in self._finished:
            self._surveys[callee] = survey
        return survey

    def run(self, caller: Function, context: PassContext, only_demanded: bool) -> bool:
        self.leave()
        self._current = caller
        self._exception_type = None
        self._controls_convergence = False
        instructions = cfg.reachable_instructions(caller)
        size = len(instructions)
        # Taken from the back, so that splitting a block moves no instruction twice.
        pending: list[tuple[Instruction, int]] = []
        for instruction in instructions:
            opcode = instruction.opcode
            if opcode == op.CALL or opcode == op.INVOKE:
                callee = instruction.called_function
                if callee is not None and not callee.is_declaration:
                    pending.append((instruction, 0))
                elif callee is not None and callee.is_reserved and callee.intrinsic == 0:
                    self._controls_convergence |= callee.name.startswith("llvm.experimental.convergence.")
                    # Inlining a call before it may split the block.
                    if must_stay_in_entry(instruction) or is_heart(instruction):
                        while pending and pending[-1][0].block is instruction.block:
                            pending.pop()
            elif opcode == op.LANDINGPAD or opcode == op.RESUME:
                self._exception_type = exception_type(instruction)
        changed = False
        while pending:
            call, depth = pending.pop()
            callee = call.called_function
            if callee is None or not is_plain_call(call, callee):
                continue
            specialization = self._decide(call, callee, only_demanded, size)
            if specialization is None:
                continue
            if context.trace is not None:
                context.trace(f"inlined @{callee.name} in @{caller.name}")
            survey = self._survey(callee)
            brought = inline_call(call, callee, survey, specialization)
            self._note(caller, callee, brought)
            self._exception_type = self._exception_type or survey.exception_type
            context.count("calls inlined")
            size += survey.size
            changed = True
            # The callee has already turned down its own calls, unless this one's arguments tell it more.
            if depth < _MAX_DEPTH and (specialization.constants or callee not in self._finished):
                pending += [(inner, depth + 1) for inner in brought]
        if changed:
            cfg.delete_unreachable_blocks(caller)
        return changed

    def _decide(
        self, call: Instruction, callee: Function, only_demanded: bool, caller_size: int
    ) -> cost.Specialization | None:
        is_demanded = call.has_function_attribute("alwaysinline")
        if not is_demanded and (only_demanded or callee not in self._finished or callee.has_attribute("noinline")):
            return None
        survey = self._survey(callee)
        if not survey.can_move or callee.has_attribute("optnone"):
            return None
        if call.opcode == op.INVOKE and survey.has_throwing_intrinsic:
            return None
        if self._controls_convergence and survey.has_convergent_call:
            return None
        thrown = survey.exception_type
        if thrown is not None and self._exception_type is not None and thrown is not self._exception_type:
            return None
        if is_demanded:
            found: cost.Specialization | None = cost.whatever_it_costs(call, callee, survey)
        else:
            adds_edges = call.opcode == op.INVOKE or callee.first_block is not callee.last_block
            if adds_edges and _leads_to_huge_phi(call.block):
                return None
            is_last_call = callee.is_local and self._use_counts.get(callee, 0) == 1
            found = cost.if_it_pays(call, callee, survey, is_last_call, caller_size)
        return found if found is not None and are_compatible(call.function, callee, survey) else None

    def _note(self, caller: Function, callee: Function, brought: list[Instruction]) -> None:
        """Keep the counts near enough for the cost model. They are exact again before anything is freed."""
        self._inlined.append(callee)
        self._count([callee], -1)
        added: list[GlobalValue] = [call.callee for call in brought if isinstance(call.callee, Function)]
        self._count(added, 1)
        self._mentions[caller] += added


def inliner_of(module: Module, context: PassContext) -> Inliner:
    inliner = context.state if isinstance(context.state, Inliner) else Inliner(module)
    context.state = inliner
    return inliner


def run(function: Function, context: PassContext) -> bool:
    return inliner_of(function.module, context).run(function, context, False)


def finish(module: Module, context: PassContext) -> None:
    if isinstance(context.state, Inliner):
        context.state.leave()
        delete_globals(module, context.state.dead)
    context.state = None
