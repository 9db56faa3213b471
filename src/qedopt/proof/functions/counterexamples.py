"""Counterexamples for people: small inputs, the values on both sides, and the first place where they part."""

from __future__ import annotations

from typing import Final

from qedopt.domains.bits import signed
from qedopt.ir import constants, types
from qedopt.ir.instruction import Instruction
from qedopt.ir.printer import instruction_text, numbered_operand_text
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.proof.functions.execution import argument_value
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.values import Lanes, lane_types, undefs_in
from qedopt.proof.functions.whole import Comparison, Fault
from qedopt.proof.semantics.lanes import Lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.answers import Answer, Deadline
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import Model, rename_undefs

_MOST_STEPS: Final = 24
_SECONDS_TO_SHRINK: Final = 0.5


def shrink(comparison: Comparison, answer: Answer, deadline: Deadline) -> Answer:
    """An answer with plainer arguments, if one is found soon."""
    source = comparison.source
    lanes = [
        pair for argument in source.function.arguments
        for pair in zip(lane_types(argument.type), argument_value(source, argument), strict=True)
    ]  # fmt: skip
    numbers = [lane.bits for kind, lane in lanes if kind.is_integer and kind.width > 4 and not lane.bits.undefs]
    wishes = [t.and_(*(t.not_(lane.poison) for _, lane in lanes))]
    wishes += [t.ult(t.plus(bits, 4), t.constant(13, bits.width)) for bits in numbers[:8]]
    limit = deadline.share(0.3, _SECONDS_TO_SHRINK)
    granted = t.TRUE
    for wish in wishes:
        better = answer if answer.model.holds(wish) else comparison.find_certain_fault(limit, t.and_(granted, wish))
        if better.is_sat:
            answer, granted = better, t.and_(granted, wish)
    return answer


class Story:
    def __init__(self, comparison: Comparison, model: Model) -> None:
        self._comparison = comparison
        self._objects = comparison.world.objects
        self._model = model
        self._names: dict[int, str] = {}
        faults = [fault for fault in comparison.faults if model.holds(fault.certain)]
        self.fault = min(faults, key=self._time) if faults else comparison.faults[0]

    def _time(self, fault: Fault) -> float:
        """What follows a difference between two events may be only its consequence."""
        return self._model.value(fault.events[1].clock) if fault.events else float("inf")

    def text(self) -> str:
        source, target = self._comparison.source, self._comparison.target
        lines = []
        if source.function.arguments:
            lines.append("input:")
            for argument in source.function.arguments:
                lines.append(f"  {self._line(argument, argument_value(source, argument))}")
        runs = [self._steps(side) for side in (source, target)]
        known = dict(reversed(runs[0]))
        parted = next(
            (name for name, value in runs[1] if known.get(name, value) not in (value, "poison", "undef")), None
        )
        for title, steps in zip(("source:", "target:"), runs, strict=True):
            if steps:
                lines += [title, *(["  ..."] if len(steps) > _MOST_STEPS else [])]
                lines += [f"  {name} = {value}" for name, value in steps[-_MOST_STEPS:]]
        if parted is not None and not parted.split("%")[-1].isdigit() and len(known) == len(runs[0]):
            lines.append(f"they first part at {parted}")
        return "\n".join(lines + self._ending())

    def _steps(self, side: Side) -> list[tuple[str, str]]:
        taken = [step for step in side.steps if self._model.holds(step.guard)]
        return [(_name(step.value), self._value(step.value.type, step.lanes)) for step in taken]

    def _ending(self) -> list[str]:
        fault = self.fault
        lines = [f"at: {_place(fault.instruction)}"] if fault.instruction is not None else []
        if fault.events is None or fault.lanes is None:
            return lines
        if fault.place is not None:
            kind = self._comparison.source.layout.byte_type
            lines.append(f"the byte at {self._pointer(*fault.place)}")
        else:
            assert fault.lane is not None
            kind = fault.events[0].types[fault.lane]
            lines += (
                [f"in scalar {fault.lane + 1} of {len(fault.events[0].lanes)}"]
                if len(fault.events[0].lanes) > 1
                else []
            )
        old, new = (self._scalar(kind, lane) for lane in fault.lanes)
        if old == new:
            old, new = (
                f"{text}, of {self._object(lane.provenance)}"
                for text, lane in zip((old, new), fault.lanes, strict=True)
            )
        return [*lines, f"source value: {old}", f"target value: {new}"]

    def _line(self, value: Value, lanes: Lanes) -> str:
        return f"{_name(value)} = {self._value(value.type, lanes)}"

    def _value(self, type: Type, lanes: Lanes) -> str:
        texts = [self._scalar(kind, lane) for kind, lane in zip(lane_types(type), lanes, strict=True)]
        if type.kind <= types.POINTER:
            return texts[0]
        return ("<{}>" if type.is_vector else "{{ {} }}").format(", ".join(texts))

    def _scalar(self, type: Type, lane: Lane) -> str:
        model = self._model
        if model.holds(lane.poison):
            return "poison"
        bits = model.value(lane.bits)
        ones = {variable: t.constant(-1, variable.width) for variable in undefs_in([lane])}
        if ones and model.value(rename_undefs(lane.bits, ones)) != bits:
            return "undef"
        if type.is_pointer:
            return self._pointer(lane.provenance, lane.bits)
        if type.is_floating:
            return numbered_operand_text(constants.floating(type, bits))
        if type.width == 1:
            return "true" if bits else "false"
        number = signed(bits, type.width)
        return str(number) if abs(number) < 1000 else f"{number} ({bits:#x})"

    def _object(self, provenance: Term) -> str:
        number = self._model.value(provenance)
        if number in self._objects.known:
            return self._objects.known[number].label
        return self._names.setdefault(number, f"object{len(self._names) + 1}") if number else "no object"

    def _pointer(self, provenance: Term, address: Term) -> str:
        value = self._model.value(address)
        if not self._model.value(provenance) or not value:
            return f"address {value:#x}" if value else "null"
        known = self._objects.known.get(self._model.value(provenance))
        if known is None:
            return f"{self._object(provenance)} at {value:#x}"
        offset = signed((value - self._model.value(known.base)) % (1 << address.width), address.width)
        return known.label + (f"{offset:+}" if offset else "")


def _name(value: Value) -> str:
    return f"{value.type} {numbered_operand_text(value)}"


def _place(instruction: Instruction) -> str:
    return instruction_text(instruction).strip().split(", !")[0]
