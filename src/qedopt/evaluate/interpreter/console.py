"""Standard output for a program that runs in the interpreter: `putchar`, `puts` and the `printf` family."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Final, final

from qedopt.domains.bits import mask, signed
from qedopt.evaluate import library
from qedopt.evaluate.interpreter import libc
from qedopt.evaluate.interpreter.memory import Pointer
from qedopt.evaluate.interpreter.outcome import Event, undefined, unsupported
from qedopt.evaluate.interpreter.state import State, defined_number, defined_pointer
from qedopt.ir import flags as fl
from qedopt.ir import types
from qedopt.ir.function import Function
from qedopt.ir.types import Type

_MAX_FIELD_WIDTH: Final = 1 << 20
_DIGITS: Final = "0123456789"


@final
class Console:
    """Its `call` is an `external` for `interpret`. Every stream goes to `write`."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self.write = write

    def call(self, event: Event, state: State) -> object:
        name = event.name
        values = event.arguments
        function = event.instruction.function.module.symbols.get(name)
        if name == "fflush":
            return 0
        if not isinstance(function, Function) or not library.is_library_function(function):
            raise _unknown(name)
        if name in libc.NAMES:
            return libc.run(name, event.instruction, values, state)
        if name in ("putchar", "putc", "fputc"):
            character = defined_number(values[0], "the character") & mask(state.layout.byte_width)
            self._print([character])
            return character
        if name in ("puts", "fputs"):
            return self._print(libc.read_string(values[0], libc.NO_LIMIT, state) + _codes("\n" * (name == "puts")))
        if name == "fwrite":
            size = defined_number(values[1], "the size") * defined_number(values[2], "the count")
            return values[2] if self._print(libc.read_string(values[0], size, state, -1)) else 0
        if not name.endswith("printf"):
            raise _unknown(name)
        if event.instruction.flags & fl.MUSTTAIL:
            raise unsupported(f"a call that forwards its variable arguments to @{name}")
        characters = _Formatter(event, len(function.arguments), state).run()
        if name == "sprintf" or name == "snprintf":
            room = defined_number(values[1], "the size") if name == "snprintf" else len(characters) + 1
            libc.write_string(values[0], [*characters[: room - 1], 0] if room else [], state)
            return len(characters)
        return self._print(characters)

    def _print(self, characters: list[int]) -> int:
        self.write(_text(characters).encode("latin-1", "replace"))
        return len(characters)


def _unknown(name: str) -> Exception:
    return unsupported(f"a call of the unknown function @{name}" if name else "an unknown callee")


def _codes(text: str) -> list[int]:
    return [ord(character) for character in text]


def _text(characters: list[int]) -> str:
    return "".join([chr(min(character, 0xFFFF)) for character in characters])


@final
class _Formatter:
    def __init__(self, event: Event, fixed_count: int, state: State) -> None:
        self.event = event
        self.state = state
        self.format = _text(libc.read_string(event.arguments[fixed_count - 1], libc.NO_LIMIT, state))
        self.position = 0
        self.next_argument = fixed_count

    def run(self) -> list[int]:
        parts: list[str] = []
        while self.position < len(self.format):
            character = self._take()
            parts.append(self._conversion() if character == "%" else character)
        return _codes("".join(parts))

    def _take(self) -> str:
        self.position += 1
        return self.format[self.position - 1 : self.position]

    def _span(self, alphabet: str) -> str:
        start = self.position
        while self.position < len(self.format) and self.format[self.position] in alphabet:
            self.position += 1
        return self.format[start : self.position]

    def _argument(self, kind: int) -> tuple[object, Type]:
        index = self.next_argument
        self.next_argument += 1
        if index >= len(self.event.arguments) or self.event.instruction.inputs[index].type.kind != kind:
            raise undefined(f"argument {index + 1} is missing or does not suit the format")
        return self.event.arguments[index], self.event.instruction.inputs[index].type

    def _integer(self, is_signed: bool, length: str) -> int:
        value, type = self._argument(types.INTEGER)
        plain = min(type.width, library.int_type(self.event.instruction.function.module).width)
        width = {"hh": self.state.layout.byte_width, "h": types.I16.width, "": plain}.get(length, type.width)
        number = defined_number(value, "a number that is printed") & mask(width)
        return signed(number, width) if is_signed else number

    def _count(self) -> int:
        count = self._integer(True, "") if self._span("*") else int(self._span(_DIGITS)[:18] or "0")
        if abs(count) > _MAX_FIELD_WIDTH:
            raise unsupported(f"a printf field of width {count}")
        return count

    def _conversion(self) -> str:
        flags = self._span("-+ #0")
        width = self._count()
        precision = max(-1, self._count()) if self._span(".") else -1
        length = self._span("hljztLq")
        letter = self._take()
        prefix = ""
        pads_with_zeros = False
        if letter == "%":
            return letter
        if letter == "c" and not length:
            body = _text([self._integer(False, "hh")])
        elif letter == "s" and not length:
            body = _text(libc.read_string(self._argument(types.POINTER)[0], precision, self.state))
        elif letter == "p":
            pointer: Pointer = defined_pointer(self._argument(types.POINTER)[0], "a pointer that is printed")
            body = hex(self.state.memory.address_of(pointer)) if pointer.address else "(nil)"
        elif letter and letter in "diuoxX":
            prefix, body = _integer_text(self._integer(letter in "di", length), letter, flags, precision)
            pads_with_zeros = precision < 0
        elif letter and letter in "eEfFgG" and length != "L":
            prefix, body = self._floating_text(letter, flags, precision)
            pads_with_zeros = body[0] in _DIGITS
        else:
            raise unsupported(f"the printf conversion %{length}{letter}")
        if "-" in flags or width < 0:
            return (prefix + body).ljust(abs(width))
        if "0" in flags and pads_with_zeros:
            body = body.rjust(width - len(prefix), "0")
        return (prefix + body).rjust(width)

    def _floating_text(self, letter: str, flags: str, precision: int) -> tuple[str, str]:
        value, type = self._argument(types.FLOATING)
        if type is not types.DOUBLE:
            raise undefined(f"a {type} is printed as a double")
        bits = defined_number(value, "a number that is printed")
        magnitude = bits & mask(type.width - 1)
        # Python prints a double exactly, on every host.
        number = struct.unpack("<d", struct.pack("<Q", magnitude))[0]
        alternate = "#" if "#" in flags else ""
        return _sign(bits != magnitude, flags), format(
            number, f"{alternate}.{6 if precision < 0 else precision}{letter}"
        )


def _sign(negative: bool, flags: str) -> str:
    if negative:
        return "-"
    return "+" if "+" in flags else " " * (" " in flags)


def _integer_text(number: int, letter: str, flags: str, precision: int) -> tuple[str, str]:
    digits = "" if number == 0 and precision == 0 else format(abs(number), letter if letter in "oxX" else "d")
    digits = digits.rjust(precision, "0")
    if letter in "di":
        return _sign(number < 0, flags), digits
    if "#" in flags and letter == "o" and not digits.startswith("0"):
        return "0", digits
    return "0" + letter if "#" in flags and letter in "xX" and number else "", digits
