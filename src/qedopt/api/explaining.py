"""What is known of a value, and which rules nearly match it."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Final

from qedopt.analysis import public as analysis
from qedopt.analysis.scev.public import ScalarEvolution
from qedopt.api.near_misses import Attempt, StrippedRule, best_attempts, is_near, uses_text
from qedopt.api.trials import Trials
from qedopt.ir import types
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.printer import operand_text
from qedopt.ir.public import live
from qedopt.ir.values import Argument, Value
from qedopt.ir.verifier.functions import verify_function
from qedopt.rewrite.index import builtin_rules
from qedopt.rewrite.syntax import Rule

_MISSES_SHOWN: Final = 5
_REWRITES_SHOWN: Final = 5
_OPERANDS_TRIED: Final = 6
_WIDEST_SPELLED: Final = 128


def explain(value: Instruction | Argument) -> str:
    """A text for people, as `qedopt explain` prints it."""
    if not isinstance(live(value, Value), (Instruction, Argument)):
        raise TypeError(f"expected Instruction or Argument, not {type(value).__name__}")
    return explanation(value, [], show_all=False)


def explanation(value: Instruction | Argument, own_rules: Sequence[Rule], show_all: bool) -> str:
    """`own_rules` are tried beside the built-in ones, and are of no use afterwards."""
    lines = [str(value).strip()]
    verify_function(value.function)
    lines += [f"  {label:<12}{text}" for label, text in _facts(value, value.function)]
    if isinstance(value, Instruction):
        rules = [*map(StrippedRule, own_rules), *_builtin().get(value.operation, [])]
        lines += _rule_lines(best_attempts(rules, value), own_rules, show_all)
        lines += [] if value.type is types.VOID else _trial_lines(value)
        if value.function.has_attribute("optnone"):
            lines += ["", "The function is optnone, so a pipeline leaves it as it is, whatever is said above."]
    return "\n".join(lines)


@cache
def _builtin() -> dict[int, list[StrippedRule]]:
    by_operation: dict[int, list[StrippedRule]] = {}
    for rule in builtin_rules():
        by_operation.setdefault(rule.pattern.operation, []).append(StrippedRule(rule))
    return by_operation


def _facts(value: Value, function: Function) -> Iterator[tuple[str, str]]:
    type = value.type
    if type.is_integer or type.is_pointer:
        yield "known bits", _bits_text(analysis.known_bits(value))
    if type.is_integer:
        yield "range", _range_text(analysis.constant_range(value))
    if type.is_pointer:
        null = "not null" if analysis.is_non_zero(value) else "may be null"
        yield "pointer", f"align {analysis.known_alignment(value)}, {null}"
    if type.is_floating:
        classes = analysis.fp_classes(value)
        sign = {None: "unknown", True: "set", False: "clear"}[classes.sign_bit]
        yield "FP classes", f"{classes} (sign bit {sign})"
    if type.is_sized():
        byte = analysis.bytewise_value(value, function.module.layout)
        yield (
            "splat",
            "no byte is known to repeat" if byte is None else f"each byte is {byte.type} {operand_text(byte)}",
        )
        doubts = {"undef": analysis.never_undef(value), "poison": analysis.never_poison(value)}
        yield "defined", ", ".join(f"{'never' if never else 'may be'} {what}" for what, never in doubts.items())
    if type.kind in (types.INTEGER, types.POINTER):
        yield from _evolution(value, function)


def _bits_text(known: analysis.KnownBits) -> str:
    if known.is_unknown():
        return "none"
    if known.width > _WIDEST_SPELLED:
        return f"zero {known.zero:#x}, one {known.one:#x}"
    return " ".join(textwrap.wrap(str(known)[::-1], 4))[::-1]


def _range_text(region: analysis.Range) -> str:
    if region.is_full or region.is_empty():
        return "any value" if region.is_full else "empty: it is poison, or never computed"
    form = "{:#x} to {:#x}" if region.width > _WIDEST_SPELLED else "{} to {}"
    readings = []
    if not region.wraps_unsigned():
        readings.append(("unsigned", form.format(region.unsigned_min(), region.unsigned_max())))
    if not region.wraps_signed():
        readings.append(("signed", form.format(region.signed_min(), region.signed_max())))
    if not readings:
        gap = region.complement()
        return "any value but unsigned " + form.format(gap.unsigned_min(), gap.unsigned_max())
    return readings[0][1] if len(readings) == 2 else " ".join(readings[0])


def _evolution(value: Value, function: Function) -> Iterator[tuple[str, str]]:
    evolution = ScalarEvolution(function)
    expression = evolution.of(value)
    loops = list(dict.fromkeys(part.loop for part in expression.parts() if part.loop is not None))
    if not loops:
        yield "recurrence", "none"
        return
    yield "recurrence", f"{expression}, in the range {_range_text(evolution.range(expression))}"
    for loop in loops:
        count, limit = evolution.backedge_taken_count(loop), evolution.max_trip_count(loop)
        if count is not None:
            times = str(count)
        else:
            times = "an unknown number of" if limit is None else f"at most {limit - 1}"
        yield "loop", f"{operand_text(loop.header)} takes its backedge {times} times"


def _rule_lines(attempts: list[Attempt], own_rules: Sequence[Rule], show_all: bool) -> list[str]:
    applying = [attempt for attempt in attempts if not attempt.obstacles]
    misses = [attempt for attempt in attempts if attempt.obstacles]
    near = [attempt for attempt in misses if is_near(attempt)][:_MISSES_SHOWN]
    shown = [attempt for attempt in misses if show_all or attempt in near or attempt.rule in own_rules]
    lines = ["", "Rules that apply:" if applying else "No rule applies."]
    lines += [line for attempt in applying for line in _attempt_lines(attempt)]
    if shown:
        lines += ["", "Rules that nearly match:"]
        lines += [line for attempt in shown for line in _attempt_lines(attempt)]
    fitting = {attempt.rule.name for attempt in attempts if attempt.rule in own_rules}
    unfit = dict.fromkeys(rule.name for rule in own_rules if rule.name not in fitting)
    if unfit:
        lines += ["", f"Your rules whose operations, literals or types differ: {', '.join(unfit)}."]
    if len(shown) < len(misses):
        lines += ["", f"Rules of this shape that are further from matching: {len(misses) - len(shown)} (see --all)."]
    return lines


def _trial_lines(instruction: Instruction) -> list[str]:
    if not instruction.use_count:
        return ["", "Nothing uses it, so instcombine erases it unless it has an effect."]
    trials = Trials(instruction)
    rewrites = trials.rewrites()
    if rewrites:
        return ["", "instcombine rewrites it:", *_indented(rewrites[:_REWRITES_SHOWN])]
    lines = ["", "instcombine does not rewrite it."]
    for operand in trials.shared_operands()[:_OPERANDS_TRIED]:
        rewrites = trials.rewrites(unshared=operand)
        if rewrites:
            lines += [f"It would, but {uses_text(operand)}:", *_indented(rewrites[:1])]
    return lines


def _indented(entries: list[str]) -> list[str]:
    return [textwrap.indent(entry, "  ") for entry in entries]


def _attempt_lines(attempt: Attempt) -> list[str]:
    rule = attempt.rule
    text = " ".join(word for line in rule.text.splitlines() for word in line.partition("#")[0].split())
    choice = f", with {rule.choice_text}" if rule.choice_text else ""
    lines = [f"  {rule.name} ({rule.place}){choice}", f"    {text.removeprefix(rule.name + ':').strip()}"]
    return lines + [f"    but {obstacle.text}" for obstacle in attempt.obstacles]
