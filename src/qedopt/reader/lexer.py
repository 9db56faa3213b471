"""The lexer: a cursor over bytes that hashes each name in place, so a name seen before allocates nothing."""

from __future__ import annotations

from typing import Final, NoReturn

from librt.strings import BytesWriter, read_u64_le
from librt.vecs import append, vec
from mypy_extensions import i64, u64

from qedopt.ir import chunks, types
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.names import to_text
from qedopt.reader.words import Word

END: Final = 0
WORD: Final = 1
LOCAL: Final = 2
GLOBAL: Final = 3
COMDAT: Final = 4
LABEL: Final = 5
INTEGER: Final = 6
FLOAT: Final = 7
STRING: Final = 8
METADATA_NAME: Final = 9
METADATA_NUMBER: Final = 10
GROUP: Final = 11
RECORD: Final = 12
DOTS: Final = 13
# The kind of a punctuation mark is its character code.
BANG: Final = 33
OPEN: Final = 40
CLOSE: Final = 41
STAR: Final = 42
COMMA: Final = 44
COLON: Final = 58
OPEN_ANGLE: Final = 60
EQUALS: Final = 61
CLOSE_ANGLE: Final = 62
OPEN_SQUARE: Final = 91
CLOSE_SQUARE: Final = 93
CARET: Final = 94
OPEN_CURLY: Final = 123
BAR: Final = 124
CLOSE_CURLY: Final = 125

_LETTER: Final = 1
_DIGIT: Final = 2
_NAME_MARK: Final = 4
_NAME: Final = _LETTER | _DIGIT | _NAME_MARK
_SPACE: Final = 8
_PUNCTUATION: Final = 16
# What may stand between the brackets of a phrase.
_PHRASE: Final = 32
_HEX_DIGITS: Final = b"0123456789abcdefABCDEF"
# Python refuses longer runs of digits, for which it would need quadratic time.
_DIGITS_AT_ONCE: Final = 4000
_RECENT_BITS: Final = 7
# Enough for the widest integer.
_MOST_DIGITS: Final = types.MAX_INTEGER_WIDTH // 3


def _classes() -> bytes:
    table = bytearray(256)
    letters = b"abcdefghijklmnopqrstuvwxyz"
    for members, bit in [
        (letters + letters.upper() + b"_", _LETTER),
        (b"0123456789", _DIGIT),
        (b"-$.", _NAME_MARK),
        (b" \t\r\n\0", _SPACE),
        (b"()*,:<=>[]^{|}", _PUNCTUATION),
        (letters + letters.upper() + b"0123456789_-.,:% ", _PHRASE),
    ]:
        for code in members:
            table[code] |= bit
    return bytes(table)


_CLASSES: Final = _classes()


def _chain(buckets: list[Word | None], word: Word) -> None:
    """At the end of its chain, which leaves the keywords in front."""
    slot = _slot(word.hash, len(buckets))
    last = buckets[slot]
    if last is None:
        buckets[slot] = word
        return
    while last.next is not None:
        last = last.next
    last.next = word


def _slot(hash: u64, buckets: i64) -> i64:
    return i64(hash & u64(buckets - 1))


def _has_opening(source: bytes, start: int, end: int) -> bool:
    """Of a brace, a string or a long comment."""
    return (
        source.find(b"{", start, end) >= 0 or source.find(b'"', start, end) >= 0 or source.find(b"/", start, end) >= 0
    )


def unescape(raw: bytes) -> bytes:
    if b"\\" not in raw:
        return raw
    result = BytesWriter()
    index: i64 = 0
    while index < len(raw):
        code: i64 = raw[index]
        index += 1
        if code == ord("\\") and index < len(raw):
            if raw[index] == code:
                index += 1
            elif index + 1 < len(raw) and raw[index] in _HEX_DIGITS and raw[index + 1] in _HEX_DIGITS:
                code = 16 * _hex_value(raw[index]) + _hex_value(raw[index + 1])
                index += 2
        result.append(code)
    return result.getvalue()


def _hex_value(digit: i64) -> i64:
    return (digit & 15) + 9 * (digit >> 6)


def _decimal(digits: bytes) -> int:
    if len(digits) <= _DIGITS_AT_ONCE:
        return int(digits)
    import gmpy2

    return int(gmpy2.mpz(digits.decode(), 10))


class Lexer:
    """The current token is `kind` at `start`, with its `word`, `number` or `data`."""

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.kind: i64 = END
        self.start: i64 = 0
        self.end: i64 = 0
        self.word = Word(b"", 0, False)
        self.number = 0
        self.data = b""
        self._string_is_plain = True
        self._buckets: list[Word | None] = [None] * 1024
        # Oldest first, which is their order in memory: a walk of a large table would miss the cache at every word.
        self._words: list[Word] = []
        # The words of `%0`, `%1` and so on, which need no hashing.
        self._numbered = vec[Word]()
        # Short keywords with the space after them, which are then known by one chunk of the text.
        self._recent_spellings = vec[u64]([0] * (1 << _RECENT_BITS))
        self._recent_words = vec[Word]([self.word] * (1 << _RECENT_BITS))
        # Quoted names that are spelled like numbers.
        self._quoted_numbers: dict[bytes, Word] = {}

    def fail(self, message: str, position: int = -1) -> NoReturn:
        raise InvalidIRError(message, self.start if position < 0 else position)

    def release(self) -> None:
        self.source = b""
        self._buckets = [None]
        self._words = []

    def seek(self, position: i64) -> None:
        self.end = position
        self.advance()

    def advance(self) -> None:
        source = self.source
        classes = _CLASSES
        size: i64 = len(source)
        position = self.end
        while position < size:
            code: i64 = source[position]
            kind: i64 = classes[code]
            if kind & _SPACE:
                position += 1
                continue
            self.start = position
            if kind & _PUNCTUATION:
                self.kind = code
                self.end = position + 1
            elif kind & _LETTER:
                self._keyword(position)
            elif code == ord("%"):
                self._local_name(position + 1)
            elif kind & _DIGIT:
                self._number(position, position)
            elif code == ord(";") or code == ord("/"):
                position = self._skip_comment(position)
                continue
            else:
                self._other(code, position)
            return
        self.kind = END
        self.start = size
        self.end = size

    def _other(self, code: i64, position: i64) -> None:
        following = self._peek(position + 1)
        if code == ord("!"):
            if _CLASSES[following] & _DIGIT:
                self._identifier(position + 1)
                self.kind = METADATA_NUMBER
            elif _CLASSES[following] & _NAME or following == ord("\\"):
                self._metadata_name(position + 1)
            else:
                self.kind = BANG
                self.end = position + 1
        elif code == ord("@"):
            self._name(GLOBAL, position + 1)
        elif code == ord("#"):
            if _CLASSES[following] & _DIGIT:
                self._identifier(position + 1)
                self.kind = GROUP
            else:
                self._name(RECORD, position + 1)
        elif code == ord('"'):
            self._string(position)
            if self._peek(self.end) == COLON:
                self._quoted_name(LABEL)
                self.end += 1
        elif (code == ord("-") or code == ord("+")) and _CLASSES[following] & _DIGIT:
            self._number(position, position + 1)
        elif not self._label(position):
            if code == ord("$"):
                self._name(COMDAT, position + 1)
            elif self.source[position : position + 3] == b"...":
                self.kind = DOTS
                self.end = position + 3
            else:
                self.fail("unexpected character")

    def _peek(self, position: i64) -> i64:
        source = self.source
        if position < len(source):
            return source[position]
        return 0

    def _skip_comment(self, position: i64) -> i64:
        source = self.source
        if source[position] == ord("/"):
            close = source.find(b"*/", position + 2) if self._peek(position + 1) == STAR else -1
            if close < 0:
                self.fail("unexpected '/', or a comment that is never closed", position)
            return close + 2
        return chunks.find_first(source, position, ord("\n"), ord("\r"), ord("\r"))

    def _scan(self, start: i64, characters: i64) -> None:
        """Take the run of these characters as `word`."""
        self.end = chunks.run_end(self.source, start, characters)
        self.word = self._intern(self.source, start, self.end)

    def _intern(self, text: bytes, start: i64, end: i64) -> Word:
        hash = chunks.hash_of(text, start, end)
        word = self._buckets[_slot(hash, len(self._buckets))]
        length = end - start
        while word is not None:
            if word.hash == hash and word.length == length:
                if length <= chunks.SIZE or chunks.stands_at(word.raw, text, start):
                    return word
            word = word.next
        return self._add_word(text[start:end], hash)

    def _add_word(self, raw: bytes, hash: u64) -> Word:
        length = len(raw)
        numbered = raw.isdigit()
        if numbered and length > 10:
            self.fail("this number is too large")
        if numbered and length > 1 and raw[0] == ord("0"):
            return self.intern(str(int(raw)).encode())
        made = Word(raw, hash, numbered)
        _chain(self._buckets, made)
        self._words.append(made)
        if len(self._words) > len(self._buckets):
            self._grow()
        return made

    def intern(self, raw: bytes) -> Word:
        return self._intern(raw, 0, len(raw))

    def _grow(self) -> None:
        buckets: list[Word | None] = [None] * (4 * len(self._buckets))
        for word in self._words:
            word.next = None
            _chain(buckets, word)
        self._buckets = buckets

    def _keyword(self, start: i64) -> None:
        self.kind = WORD
        spaced = chunks.through_space(self.source, start)
        slot = chunks.slot_of(spaced, _RECENT_BITS)
        if spaced and self._recent_spellings[slot] == spaced:
            self.word = self._recent_words[slot]
            self.end = start + self.word.length
            return
        self._scan(start, chunks.KEYWORD)
        following = self._peek(self.end)
        if following == ord(" "):
            if self.end - start < chunks.SIZE:
                self._recent_spellings[slot] = spaced
                self._recent_words[slot] = self.word
            return
        if following == COLON:
            self._end_label()
        elif _CLASSES[following] & _NAME_MARK:
            self._label(start)

    def _label(self, start: i64) -> bool:
        end = start
        while _CLASSES[self._peek(end)] & _NAME:
            end += 1
        if end == start or self._peek(end) != COLON:
            return False
        self._scan(start, chunks.NAME)
        self._end_label()
        return True

    def _end_label(self) -> None:
        """At its colon. Printers pad a label up to the comment after it."""
        self.kind = LABEL
        self.end = chunks.skip_spaces(self.source, self.end + 1)

    def _local_name(self, start: i64) -> None:
        self.kind = LOCAL
        word = self.scan_plain_local(start)
        if word is None:
            self._name(LOCAL, start)
        else:
            self.word = word

    def scan_small_number(self, start: i64) -> i64:
        """Up to seven digits that are a whole token, as far as `end`. -1 for other text, or in the last chunk."""
        source = self.source
        if start + chunks.SIZE > len(source):
            return -1
        chunk = read_u64_le(source, start)
        length = chunks.digit_count(chunk)
        if length == 0 or _CLASSES[i64(chunk >> u64(8 * length) & 0xFF)] & _NAME:
            return -1
        self.end = start + length
        return chunks.number_of(chunk, length)

    def scan_plain_local(self, start: i64) -> Word | None:
        """The name after a `%`, as far as `end`, unless it is quoted or could be an error."""
        number = self.scan_small_number(start)
        if number >= 0:
            return self.numbered_word(number)
        if not _CLASSES[self._peek(start)] & (_LETTER | _NAME_MARK):
            return None
        self._scan(start, chunks.NAME)
        return self.word

    def numbered_word(self, number: i64) -> Word:
        return self._numbered[number] if number < len(self._numbered) else self._new_numbered_word(number)

    def _new_numbered_word(self, number: i64) -> Word:
        if number > len(self._numbered) + 16:
            return self.intern(str(number).encode())
        while len(self._numbered) <= number:
            word = self.intern(str(len(self._numbered)).encode())
            self._numbered = append(self._numbered, word)
        return self._numbered[number]

    def _name(self, kind: int, start: i64) -> None:
        self.kind = kind
        self._scan(start, chunks.NAME)
        if self.end == start:
            if self._peek(start) != ord('"'):
                self.fail("expected a name")
            self._string(start)
            self._quoted_name(kind)

    def _quoted_name(self, kind: int) -> None:
        if 0 in self.data:
            self.fail("a name cannot contain a null byte")
        self.kind = kind
        if self.data.isdigit():
            self.word = self._quoted_numbers.setdefault(self.data, Word(self.data, 0, False))
        else:
            self.word = self.intern(self.data)

    def _metadata_name(self, start: i64) -> None:
        self.kind = METADATA_NAME
        self._scan(start, chunks.NAME)
        if self._peek(self.end) == ord("\\"):
            while _CLASSES[self._peek(self.end)] & _NAME or self._peek(self.end) == ord("\\"):
                self.end += 1
            self.word = Word(unescape(self.source[start : self.end]), 0, False)

    def _string(self, start: i64) -> None:
        close = self._closing_quote(start)
        self.kind = STRING
        self.data = self.source[start + 1 : close]
        if not self._string_is_plain:
            self.data = unescape(self.data.replace(b"\r\n", b"\n"))
        self.end = close + 1

    def _closing_quote(self, start: i64) -> i64:
        source = self.source
        size: i64 = len(source)
        position = start
        self._string_is_plain = True
        while True:
            position = chunks.find_first(source, position + 1, ord('"'), ord("\\"), ord("\r"))
            if position == size:
                self.fail("this string is never closed", start)
            if source[position] == ord('"'):
                return position
            self._string_is_plain = False

    def _digits(self, start: i64) -> None:
        source = self.source
        chunk = chunks.chunk_at(source, start)
        length = chunks.digit_count(chunk)
        if length < 7:
            self.end = start + length
            self.number = chunks.number_of(chunk, length)
            return
        size: i64 = len(source)
        position = start
        value: i64 = 0
        while position < size:
            digit: i64 = source[position] - ord("0")
            if digit < 0 or digit > 9:
                break
            if position - start < 18:
                value = value * 10 + digit
            position += 1
        self.end = position
        if position - start <= 18:
            self.number = value
        elif position - start <= _MOST_DIGITS:
            self.number = _decimal(source[start:position])
        else:
            self.fail("the number is too large")

    def _identifier(self, start: i64) -> None:
        """That of a metadata node or an attribute group."""
        self._digits(start)
        if self.number >> 64:
            self.fail("the number is too large")

    def _number(self, start: i64, digits: i64) -> None:
        self._digits(digits)
        self.kind = INTEGER
        if digits != start and self.source[start] == ord("-"):
            self.number = -self.number
        following = self._peek(self.end)
        if following == COLON and digits == start and self.end - start < chunks.SIZE:
            self.word = self.numbered_word(self.number)
            self._end_label()
        elif (following == COLON or _CLASSES[following] & _NAME) and not self._label(start):
            if following == ord(".") or (following == ord("x") and self.end == start + 1 and self.number == 0):
                self._float(start)

    def _float(self, start: i64) -> None:
        end = self.end + 1
        while _CLASSES[self._peek(end)] & (_LETTER | _DIGIT):
            is_exponent = self.source[end] | 32 == ord("e") and self.source[self.end] == ord(".")
            end += 2 if is_exponent and self._peek(end + 1) in (ord("+"), ord("-")) else 1
        self.kind = FLOAT
        self.data = self.source[start:end]
        self.end = end

    def skip_braces(self) -> None:
        """Go from an opening brace to the token after its partner, without making tokens."""
        source = self.source
        position = self.end
        close = source.find(b"}", position)
        # Most bodies of C have no other brace and no string, and the library's search is the fastest.
        if close > 0 and source[close - 1] == ord("\n") and not _has_opening(source, position, close):
            self.seek(close + 1)
            return
        depth = 1
        while True:
            position = chunks.find_landmark(source, position)
            if position == len(source):
                self.fail("this '{' is never closed")
            code: i64 = source[position]
            if code == ord('"'):
                position = self._closing_quote(position) + 1
            elif code == OPEN_CURLY or code == CLOSE_CURLY:
                position += 1
                depth += 1 if code == OPEN_CURLY else -1
                if depth == 0:
                    self.seek(position)
                    return
            else:
                position = self._skip_comment(position)

    def is_followed_by(self, code: i64) -> bool:
        return self._peek(self.end) == code

    def phrase(self, opening: i64, close: i64) -> Word | None:
        """The word that spells a short bracketed text from this token on, in which a reader may keep its meaning."""
        source = self.source
        size: i64 = len(source)
        position = self.start
        while position < size:
            code: i64 = source[position]
            if code == close:
                return self._intern(source, self.start, position + 1)
            if position > opening and not _CLASSES[code] & _PHRASE:
                break
            position += 1
        return None

    def skip(self, phrase: Word) -> None:
        self.seek(self.start + phrase.length)

    def take(self, kind: i64) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: i64) -> None:
        """For punctuation."""
        if self.kind != kind:
            self.fail(f"expected '{chr(kind)}'")
        self.advance()

    def at_word(self, text: str) -> bool:
        return self.kind == WORD and self.word.text == text

    def take_word(self, text: str) -> bool:
        if not self.at_word(text):
            return False
        self.advance()
        return True

    def expect_word(self, text: str) -> None:
        if not self.take_word(text):
            self.fail(f"expected '{text}'")

    def take_one_of(self, texts: list[str]) -> str:
        """The keyword taken, or ""."""
        if self.kind == WORD:
            for text in texts:
                if text == self.word.text:
                    self.advance()
                    return text
        return ""

    def expect_one_of(self, texts: list[str], what: str) -> int:
        """The index of the keyword taken."""
        text = self.take_one_of(texts)
        if not text:
            self.fail(f"expected {what}")
        return texts.index(text)

    def at_integer(self) -> bool:
        """Also turns the words `u0x1F` and `s0x1F` into integer tokens."""
        if self.kind == WORD and self.word.raw[:3] in (b"u0x", b"s0x"):
            digits = self.word.raw[3:]
            if digits and not digits.strip(_HEX_DIGITS):
                value = int(digits, 16)
                self.kind = INTEGER
                self.number = value - (1 << value.bit_length()) if value and self.word.raw[0] == ord("s") else value
        return self.kind == INTEGER

    def signed_integer(self) -> int:
        if not self.at_integer():
            self.fail("expected an integer")
        number = self.number
        self.advance()
        return number

    def offset(self) -> int:
        if self.at_integer() and self.number.bit_length() > 64:
            self.fail("expected an integer of at most 64 bits")
        return self.signed_integer()

    def unsigned_integer(self, bits: int = 32) -> int:
        if self.at_integer() and (self.number < 0 or self.number >> bits):
            self.fail(f"expected an unsigned integer of at most {bits} bits")
        return self.signed_integer()

    def string_bytes(self) -> bytes:
        if self.kind != STRING:
            self.fail("expected a string")
        data = self.data
        self.advance()
        return data

    def string(self) -> str:
        return to_text(self.string_bytes())

    def more(self, close: int, first: bool) -> bool:
        """Drives a list separated by commas: is there another item before `close`?"""
        if self.take(close):
            return False
        if not first and not self.take(COMMA):
            self.fail(f"expected ',' or '{chr(close)}'")
        return True
