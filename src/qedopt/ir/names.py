"""Spelling of names and strings in the textual format."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from qedopt.ir import chunks

# From here on, it pays to encode a text and look at it in chunks.
_LONG_TEXT: Final = 24


def to_text(raw: bytes) -> str:
    """IR names and strings are arbitrary bytes; this keeps those that are not UTF-8."""
    return raw.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _needs_escape(code: int) -> bool:
    return code < 32 or code > 126 or code == ord('"') or code == ord("\\")


def quote_bytes(raw: bytes) -> str:
    pieces = ['"']
    start = 0
    for index in range(len(raw)):
        byte = raw[index]
        if _needs_escape(byte):
            pieces.append(raw[start:index].decode("ascii"))
            pieces.append("\\\\" if byte == ord("\\") else escape(byte))
            start = index + 1
    pieces.append(raw[start:].decode("ascii"))
    pieces.append('"')
    return "".join(pieces)


def escape(byte: int) -> str:
    return "\\" + "0123456789ABCDEF"[byte >> 4] + "0123456789ABCDEF"[byte & 15]


def _consists_of(text: str, characters: int) -> bool:
    raw = to_bytes(text)
    return chunks.run_end(raw, 0, characters) == len(raw)


def quote(text: str) -> str:
    if len(text) >= _LONG_TEXT:
        return f'"{text}"' if _consists_of(text, chunks.UNESCAPED_STRING) else quote_bytes(to_bytes(text))
    for index in range(len(text)):
        if _needs_escape(ord(text[index])):
            return quote_bytes(to_bytes(text))
    return f'"{text}"'


def is_digit(code: int) -> bool:
    return code >= ord("0") and code <= ord("9")


def _is_plain(code: i64) -> bool:
    lower = code | 32
    if (lower >= ord("a") and lower <= ord("z")) or (code >= ord("0") and code <= ord("9")):
        return True
    return code == ord(".") or code == ord("_") or code == ord("-")


def spell(name: str) -> str:
    """A name as it stands after `%`, `@` or `$`: in quotes if it needs them."""
    if not name or is_digit(ord(name[0])):
        return quote(name)
    if len(name) >= _LONG_TEXT:
        return name if _consists_of(name, chunks.UNQUOTED_NAME) else quote(name)
    for index in range(i64(len(name))):
        if not _is_plain(ord(name[index])):
            return quote(name)
    return name


def spell_metadata_name(name: str) -> str:
    """A name as it stands after `!`, where there are escapes but no quotes."""
    pieces: list[str] = []
    for byte in to_bytes(name):
        plain = (_is_plain(byte) or byte == ord("$")) and not (is_digit(byte) and not pieces)
        pieces.append(chr(byte) if plain else escape(byte))
    return "".join(pieces)


def decimal_text(number: int) -> str:
    """`str`, without Python's limit on the number of digits."""
    if number.bit_length() < 10000:
        return str(number)
    import gmpy2

    return str(gmpy2.mpz(number))


def abridged(text: str, most_lines: int = 200) -> str:
    lines = text.rstrip("\n").split("\n")
    rest = [f"; ... {len(lines) - most_lines} more lines, which print() shows"] if len(lines) > most_lines else []
    return "\n".join(lines[:most_lines] + rest)


def without_sigil(name: object, sigil: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name is a str, not {type(name).__name__}")
    return name.removeprefix(sigil)
