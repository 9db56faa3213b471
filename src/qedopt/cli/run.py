"""`qedopt run FILE @f ARG...`: interpret a function."""

from __future__ import annotations

import argparse
import os
import random
import re
import sys
from functools import partial

from qedopt.cli import status
from qedopt.cli.files import defined_function, read_input
from qedopt.cli.parsing import CommandParser
from qedopt.domains.bits import mask
from qedopt.driver.bitcode import as_text
from qedopt.driver.loading import read_module
from qedopt.evaluate.choices import Choices, Oracle
from qedopt.evaluate.integers import fits_signed, fits_unsigned
from qedopt.evaluate.interpreter import outcome as kinds
from qedopt.evaluate.interpreter.console import Console
from qedopt.evaluate.interpreter.display import show
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.memory import NULL, Memory
from qedopt.evaluate.interpreter.outcome import Outcome, Stop
from qedopt.evaluate.interpreter.pure import constant_value, pointer_to
from qedopt.evaluate.interpreter.state import State
from qedopt.ir import types
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantInt, element
from qedopt.ir.errors import InputError, SourceError, error_at
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.module import Module
from qedopt.ir.printer import operand_text
from qedopt.ir.types import Type
from qedopt.softfloat import text as float_text
from qedopt.softfloat.formats import Rounding

_STEP_LIMIT = 10_000_000
_CALLERS_SHOWN = 10
_NEGATIVE_NUMBER = re.compile(r"-(\d|\.\d|inf|nan)")
# What a pointer argument may be besides an object to point to.
_POINTER_CONSTANT = re.compile(r"@|(null|undef|poison|zeroinitializer|getelementptr|inttoptr)\b")
_EPILOG = """\
An argument is a constant without its type: 42, -0.5, poison, @table,
'<i8 1, i8 2>'. For a pointer, a constant with its type, such as
'[2 x i32] [i32 1, i32 2]', makes an object to point to. The arguments of
main(argc, argv) are words.
example: qedopt run gcd.ll @gcd 12 18"""


def _parser() -> argparse.ArgumentParser:
    parser = CommandParser(
        prog="qedopt run",
        usage="qedopt run [options] FILE [@FUNCTION] [ARG...]",
        description="Interpret a function. Say when the result is poison, or where the behaviour became undefined.",
        epilog=_EPILOG,
    )
    add = parser.add_argument
    add("file", metavar="FILE")
    add("function", nargs="?", default="@main", metavar="@FUNCTION", help="default: @main")
    add("arguments", nargs="*", default=[], metavar="ARG")
    add("--steps", type=int, default=_STEP_LIMIT, metavar="N", help=f"stop after N steps (default: {_STEP_LIMIT:,})")
    add("--seed", type=int, metavar="N", help="make the choices that the semantics leaves open at random")
    add("--trace", action="store_true", help="print every value computed")
    return parser


def main(arguments: list[str]) -> int:
    parser = _parser()
    # The space keeps a negative number from being taken for an option.
    options = parser.parse_intermixed_args([" " * bool(_NEGATIVE_NUMBER.match(word)) + word for word in arguments])
    if options.steps <= 0:
        parser.error("--steps must be positive")
    words = [word[1:] if _NEGATIVE_NUMBER.match(word[1:]) and word[0] == " " else word for word in options.arguments]
    function, given = _load(options.file, options.function, words)
    state = State(Memory(function.module.layout), Choices(), options.steps)
    run = partial(
        interpret,
        memory=state.memory,
        oracle=None if options.seed is None else _random_oracle(options.seed),
        external=Console(sys.stdout.buffer.write).call,
        step_limit=options.steps,
        record=options.trace,
    )
    try:
        values = _command_line(function, words, state) if _takes_words(function) else _values(given, state)
    except Stop as stop:
        raise InputError(f"qedopt run: error: {stop.reason}") from None
    for constructor in _constructors(function.module) if function.name == "main" else []:
        outcome = run(constructor, [])
        if outcome.kind != kinds.RETURNED:
            return _report(outcome, constructor)
    outcome = run(function, values)
    result = _report(outcome, function)
    for index, argument in enumerate(given):
        if outcome.kind == kinds.RETURNED and isinstance(argument, GlobalVariable) and _is_ours(argument):
            _show_object(index, argument, state)
    return result


def _random_oracle(seed: int) -> Oracle:
    generator = random.Random(seed)
    return lambda _, count: generator.randrange(count)


def _takes_words(function: Function) -> bool:
    parameters = function.value_type.members
    return function.name == "main" and len(parameters) == 2 and parameters[0].is_integer and parameters[1] is types.PTR


def _load(path: str, name: str, words: list[str]) -> tuple[Function, list[Constant | int]]:
    """The function and its arguments. The reader parses all but plain numbers, as globals added to the file."""
    source, path = read_input(path)
    source = as_text(source, path)
    function = defined_function(read_module(source, path), name)
    if _takes_words(function):
        return function, []
    if len(words) != len(function.arguments):
        wanted = ", ".join(str(argument.type) for argument in function.arguments)
        raise InputError(f"qedopt run: error: @{function.name} takes ({wanted}), but is given {len(words)} arguments")
    numbers = [_number(word, argument.type) for word, argument in zip(words, function.arguments, strict=True)]
    lines = [
        _definition(index, word, function.arguments[index].type) if numbers[index] is None else ""
        for index, word in enumerate(words)
    ]
    if any(lines):
        try:
            function = read_module(source + os.fsencode("\n" + "\n".join(lines)), path).function(name)
        except SourceError as error:
            index = min(max(error.line - source.count(b"\n") - 2, 0), len(words) - 1)
            raise InputError(f"qedopt run: error: argument {index + 1}, '{words[index]}': {error.message}") from None
    given: list[Constant | int] = []
    for index, number in enumerate(numbers):
        holder = function.module.symbols.get(_holder_name(index))
        if number is not None:
            given.append(number)
        elif isinstance(holder, GlobalVariable) and holder.initializer is not None:
            given.append(holder.initializer if holder.is_read_only else holder)
    return function, given


def _number(word: str, type: Type) -> int | None:
    """The bits of a number in C's notation. LLVM's own hex floats have no `p`, and are left to the reader."""
    try:
        if type.kind == types.FLOATING and type.format is not None and (word[:2] != "0x" or "p" in word):
            return float_text.parse(type.format, word, Rounding.NEAREST_EVEN)[0]
        number = int(word, 16 if "x" in word else 10) if type.kind == types.INTEGER else None
    except ValueError:
        return None
    if number is not None and not fits_signed(number, type.width) and not fits_unsigned(number, type.width):
        raise InputError(f"qedopt run: error: {word} does not fit in an {type}")
    return None if number is None else number & mask(type.width)


def _holder_name(index: int) -> str:
    return f"argument {index + 1}"


def _is_ours(variable: GlobalVariable) -> bool:
    return variable.name.startswith("argument ")


def _definition(index: int, word: str, type: Type) -> str:
    word = word.replace("\n", " ")
    if type.kind == types.POINTER and not _POINTER_CONSTANT.match(word):
        return f'@"{_holder_name(index)}" = addrspace({type.address_space}) global {word}'
    return f'@"{_holder_name(index)}" = constant {type} {word}'


def _values(given: list[Constant | int], state: State) -> list[object]:
    return [argument if isinstance(argument, int) else constant_value(argument, state) for argument in given]


def _command_line(function: Function, words: list[str], state: State) -> list[object]:
    memory = state.memory
    pointers: list[object] = []
    for word in [function.module.name, *words]:
        data: list[object] = [*os.fsencode(word), 0]
        pointers.append(memory.allocate(len(data)))
        memory.write(pointers[-1], data)
    type = types.array(types.PTR, len(pointers) + 1)
    table = memory.allocate(state.layout.size(type), state.layout.align(type))
    memory.store(table, [*pointers, NULL], type)
    return [len(pointers) & mask(function.arguments[0].type.width), table]


def _constructors(module: Module) -> list[Function]:
    table = module.symbols.get("llvm.global_ctors")
    entries = table.initializer if isinstance(table, GlobalVariable) else None
    found: list[tuple[int, Function]] = []
    for entry in entries.elements if isinstance(entries, ConstantAggregate) else []:
        priority, function = element(entry, 0), element(entry, 1)
        if isinstance(priority, ConstantInt) and isinstance(function, Function):
            if not function.is_declaration and not function.arguments:
                found.append((priority.value, function))
    return [function for _, function in sorted(found, key=lambda pair: pair[0])]


def _say(line: str) -> None:
    """The program's own output goes to the same buffer, so the two keep their order."""
    sys.stdout.buffer.write(line.encode(errors="replace") + b"\n")


def _show_object(index: int, variable: GlobalVariable, state: State) -> None:
    type = variable.value_type
    try:
        contents = show(state.memory.load(pointer_to(variable, state), type), type, state.layout)
    except Stop as stop:
        contents = f"({stop.reason})"
    _say(f"argument {index + 1} now points to {type} {contents}")


def _located(instruction: Instruction, label: str, message: str) -> str:
    module = instruction.function.module
    error = error_at(module.name, module.source, instruction.position, message)
    return str(error).replace(": error: ", f": {label}: ", 1)


def _report(outcome: Outcome, function: Function) -> int:
    layout = function.module.layout
    for value, concrete in outcome.values:
        _say(f"{operand_text(value)} = {value.type} {show(concrete, value.type, layout)}")
    type = function.return_type
    if outcome.kind == kinds.RETURNED:
        _say("void" if type is types.VOID else f"{type} {show(outcome.value, type, layout)}")
    elif outcome.kind == kinds.EXITED and isinstance(outcome.value, int):
        _say(f"{outcome.reason} with status {outcome.value}")
    else:
        labels = {kinds.UNDEFINED: "undefined behaviour", kinds.UNSUPPORTED: "not supported"}
        label = labels.get(outcome.kind, "stopped")
        reason = outcome.reason + " (raise it with --steps)" * (outcome.kind == kinds.OUT_OF_STEPS)
        place = outcome.instruction
        _say(f"{function.module.name}: {label}: {reason}" if place is None else _located(place, label, reason))
        for caller in outcome.callers[:_CALLERS_SHOWN]:
            _say(_located(caller, "note", f"called from @{caller.function.name}").partition("\n")[0])
    if outcome.asked:
        sys.stdout.flush()
        print("note: this run made choices that the semantics leaves open; another may differ", file=sys.stderr)
    if outcome.kind == kinds.UNDEFINED:
        return status.REFUTED
    return status.UNDECIDED if outcome.kind in (kinds.OUT_OF_STEPS, kinds.UNSUPPORTED) else status.DONE
