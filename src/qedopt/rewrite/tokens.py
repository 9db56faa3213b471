"""Splits a rule file into tokens, and the tokens into rules."""

from __future__ import annotations

import codecs
from typing import Final, NoReturn, final

from qedopt.ir.errors import error_at
from qedopt.ir.names import is_digit

WORD: Final = 0
NUMBER: Final = 1
MARK: Final = 2
END: Final = 3

# Longer marks before their prefixes.
_MARKS: Final = (
    b"u>> s>> u<= s<= u>= s>= u< s< u> s> u/ s/ u% s% => == != << && || ( ) [ ] , : @ $ ? ! ~ + - * & | ^"
).split()


@final
class RuleFile:
    def __init__(self, path: str, source: bytes) -> None:
        self.path = path
        self.source = source.removeprefix(codecs.BOM_UTF8)

    def fail(self, message: str, position: int) -> NoReturn:
        raise error_at(self.path, self.source, position, message)


@final
class Token:
    def __init__(self, kind: int, text: str, start: int, end: int, indent: int) -> None:
        self.kind = kind
        self.text = text
        self.start = start
        self.end = end
        # Its column if it is the first on its line, or else -1.
        self.indent = indent


def _is_word_part(code: int) -> bool:
    lower = code | 32
    return (lower >= ord("a") and lower <= ord("z")) or is_digit(code) or code == ord("_") or code == ord(".")


def _end_of_word(source: bytes, start: int, end: int) -> int:
    position = start
    while position < end and _is_word_part(source[position]):
        position += 1
        is_exponent = source[position - 1] == ord("e") and is_digit(source[start]) and b"." in source[start:position]
        if is_exponent and position < end and source[position] in b"+-":
            position += 1
    return position


def tokenize(file: RuleFile, start: int, end: int) -> list[Token]:
    source = file.source
    tokens: list[Token] = []
    position = start
    line_start = start
    while position < end:
        code = source[position]
        if code == ord("#"):
            while position < end and source[position] != ord("\n") and source[position] != ord("\r"):
                position += 1
            continue
        if code <= ord(" "):
            position += 1
            if code == ord("\n") or code == ord("\r"):
                line_start = position
            continue
        kind = NUMBER if is_digit(code) else WORD
        stop = _end_of_word(source, position, end)
        if stop == position or (stop == position + 1 and code in b"us"):
            for mark in _MARKS:
                if mark[0] == code and source[position : position + len(mark)] == mark:
                    kind = MARK
                    stop = position + len(mark)
                    break
        if stop == position:
            hint = ": write u or s before it, for unsigned or signed" if code in b"<>/%" else ""
            file.fail("unexpected character" + hint, position)
        indent = -1 if line_start < 0 else position - line_start
        tokens.append(Token(kind, source[position:stop].decode(), position, stop, indent))
        position = stop
        line_start = -1
    return tokens


def split_rules(tokens: list[Token]) -> list[list[Token]]:
    """A rule starts with `name:`, on a line indented no further than the first rule."""
    rules: list[list[Token]] = []
    for index, token in enumerate(tokens):
        is_named = token.kind == WORD and index + 1 < len(tokens) and tokens[index + 1].text == ":"
        if index == 0 or (is_named and 0 <= token.indent <= tokens[0].indent):
            rules.append([])
        rules[-1].append(token)
    return rules
