import random
import re

import pytest

from qedopt.ir import chunks

RUNS = {
    chunks.KEYWORD: rb"\w*",
    chunks.UNQUOTED_NAME: rb"[-.\w]*",
    chunks.NAME: rb"[-.$\w]*",
    chunks.UNESCAPED_STRING: rb"[ !#-\[\]-~]*",
}


@pytest.mark.parametrize("characters", RUNS)
def test_every_byte_in_every_place_ends_a_run_or_does_not(characters):
    for code in range(256):
        for place in range(10):
            text = b"a" * place + bytes([code]) + b"Z9"
            assert chunks.run_end(text, 0, characters) == re.match(RUNS[characters], text).end()


def test_names_that_differ_in_one_digit_spread_over_a_small_table():
    for length in range(1, 20):
        names = [b"v" * length + bytes([code]) for code in b"0123456789"]
        assert len({chunks.hash_of(name, 0, len(name)) % 1024 for name in names}) >= 8


@pytest.mark.parametrize(("with_bangs", "sigils"), [(0, b"%\n"), (chunks.WITH_BANGS, b"%\n!")])
def test_only_sigils_stop_the_scan_of_a_line(with_bangs, sigils):
    for place in range(chunks.SIZE):
        for code in range(256):
            text = b"a" * place + bytes([code]) + b"a" * chunks.SIZE
            marks = chunks.sigils(chunks.chunk_at(text, 0), with_bangs)
            assert (chunks.first_index(marks) if marks else None) == (place if code in sigils else None)


def test_searches_agree_with_patterns():
    generator = random.Random(0)
    for _ in range(3000):
        text = bytes(generator.choices(b"0123456789" * 3 + b'{}";/:z\x00\xb0\xff', k=generator.randrange(20)))
        start = generator.randint(0, len(text))
        digits = re.match(rb"\d{0,7}", text[start:])[0]
        chunk = chunks.chunk_at(text, start)
        assert chunks.digit_count(chunk) == len(digits)
        assert not digits or chunks.number_of(chunk, len(digits)) == int(digits)
        assert chunks.find_landmark(text, start) == start + re.match(rb'[^{}";/]*', text[start:]).end()
        assert chunks.find_first(text, start, *b":z\xff") == start + re.match(rb"[^:z\xff]*", text[start:]).end()
