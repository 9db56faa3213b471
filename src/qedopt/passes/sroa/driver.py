"""sroa: splits the allocas of the entry block into parts that are accessed alone, and promotes those to SSA values.

An alloca whose address escapes is left as it is. If the escape can only read, its loads are still forwarded.
As in opt, bytes that are only copied may travel as one integer, which is poison as a whole if one of them is.
"""

from __future__ import annotations

from typing import final

from mypy_extensions import mypyc_attr

from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import is_token_like
from qedopt.passes.context import PassContext
from qedopt.passes.mem2reg import Promoter, entry_allocas
from qedopt.passes.sroa.cells import is_uniform, partition, spans
from qedopt.passes.sroa.preparation import prepare
from qedopt.passes.sroa.reach import step_offset, underlying_alloca
from qedopt.passes.sroa.rewriter import Rewriter, copy_marker, new_alloca
from qedopt.passes.sroa.survey import COPY_OUT, LOAD, Survey, allocated_size
from qedopt.passes.sroa.tidy import tidy


@final
@mypyc_attr(acyclic=True)
class _Splitter:
    def __init__(self, function: Function, context: PassContext) -> None:
        self.function = function
        self.context = context
        self.may_branch = "preserve-cfg" not in context.parameters
        self.has_changed = False
        self.promoter = Promoter(function, context)
        self.promotable: list[Instruction] = []
        self.queue: list[Instruction] = []
        # Allocas that are only copied. They go last, when splitting the other ends may have given them types.
        self.postponed: list[Instruction] = []
        # The allocas that were left alone and, in step with them, the instructions to blame.
        self.blocked: list[Instruction] = []
        self.blockers: list[Instruction] = []
        self.created: list[Instruction] = []

    def run(self, allocas: list[Instruction]) -> None:
        self.promotable = allocas
        while self.promotable or self.queue or self.postponed:
            self._promote()
            self._queue_unblocked()
            is_last_resort = not self.queue
            while is_last_resort and self.postponed:
                self._enqueue(self.postponed.pop())
            index = 0
            while index < len(self.queue):
                self.queue[index].queued = False
                self._visit(self.queue[index], is_last_resort)
                index += 1
            self.queue.clear()
            if self.created and not self.promotable and not self.postponed:
                tidy(self.created)
                self._queue_unblocked()

    def _promote(self) -> None:
        if self.promoter.tree.version != self.function.cfg_version:
            self.promoter = Promoter(self.function, self.context)
        others = self.promoter.promote(self.promotable, False)
        self.has_changed = self.has_changed or len(others) < len(self.promotable)
        self.promotable = []
        for alloca in others:
            self._enqueue(alloca)

    def _enqueue(self, alloca: Instruction | None) -> None:
        if alloca is not None and not alloca.queued and alloca.block is self.function.first_block:
            alloca.queued = True
            self.queue.append(alloca)

    def _queue_unblocked(self) -> None:
        for index in range(len(self.blockers) - 1, -1, -1):
            blocker = self.blockers[index]
            if not blocker.is_attached or (blocker.opcode == op.GETELEMENTPTR and _has_become_constant(blocker)):
                self.blockers.pop(index)
                self._enqueue(self.blocked.pop(index))

    def _visit(self, alloca: Instruction, is_last_resort: bool) -> None:
        size = allocated_size(alloca) if alloca.is_attached else None
        if size is None:
            return
        survey = Survey(alloca, size)
        while survey.blocker is None:
            partners = _partners(survey)
            if not prepare(survey, self.may_branch, self.created):
                break
            self.has_changed = True
            for partner in partners:
                self._enqueue(partner)
            survey = Survey(alloca, size)
        if survey.blocker is not None:
            if survey.blocker.opcode != op.GETELEMENTPTR or not _has_become_constant(survey.blocker):
                self.blocked.append(alloca)
                self.blockers.append(survey.blocker)
            if not survey.escapes and not survey.forks:
                self._forward_stores(survey)
        elif not is_last_resort and _partners(survey) and not any(access.is_typed for access in survey.accesses):
            self.postponed.append(alloca)
        else:
            self._split(survey)

    def _split(self, survey: Survey) -> None:
        cells = partition(survey)
        if cells is None:
            for user in survey.alloca.users():
                if user.opcode == op.GETELEMENTPTR and step_offset(user) == 0:
                    user.replace_and_erase(survey.alloca)
                    self.has_changed = True
            return
        for partner in _partners(survey):
            self._enqueue(partner)
        rewriter = Rewriter(survey, cells, self.created)
        rewriter.run()
        self.promotable += [rewriter.allocas[cell] for cell in cells if not cell.stays_in_memory]
        self.has_changed = True
        self.context.count("allocas split")

    def _forward_stores(self, survey: Survey) -> None:
        """The memory stays for those that read it unseen, but the loads can use a copy that is promoted."""
        for span in spans(survey) or []:
            span.accesses = [access for access in span.accesses if access.kind != COPY_OUT]
            loads = [access for access in span.accesses if access.kind == LOAD and access.instruction.is_simple]
            if (
                not loads
                or loads[0].type.is_aggregate
                or loads[0].type.scalable
                or is_token_like(loads[0].type)
                or not is_uniform(span, loads[0].type, False)
            ):
                continue
            span.type = loads[0].type
            shadow = new_alloca(survey.alloca, span, survey.alloca.name)
            for access in span.accesses:
                if not access.is_read:
                    store = access.instruction.clone()
                    store.set_operand(1, shadow)
                    store.insert_before(access.instruction)
            for access in loads:
                access.instruction.set_operand(0, shadow)
            for marker in survey.markers:
                if marker.operation == intrinsics.LIFETIME_START:
                    copy_marker(marker, shadow)
            self.created += survey.pointers[1:]
            self.promotable.append(shadow)


def _has_become_constant(step: Instruction) -> bool:
    return step_offset(step) is not None


def _partners(survey: Survey) -> list[Instruction]:
    """The other allocas that this one is copied from or to."""
    found: list[Instruction] = []
    for access in survey.accesses:
        partner = underlying_alloca(access.partner) if access.is_copy else None
        if partner is not None and partner is not survey.alloca:
            found.append(partner)
    return found


def run(function: Function, context: PassContext) -> bool:
    allocas = entry_allocas(function)
    if not allocas:
        return False
    splitter = _Splitter(function, context)
    splitter.run(allocas)
    return splitter.has_changed
