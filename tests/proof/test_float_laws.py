"""With the true operations in place of the unknown ones, the laws must give what softfloat gives."""

import itertools
import random

import pytest

from qedopt.proof.smt import floats as f
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.float_laws import Laws, from_integer
from qedopt.softfloat.formats import Format

OPERAND_COUNTS = {"add": 2, "sub": 2, "mul": 2, "div": 2, "fmod": 2, "sqrt": 1, "fma": 3}
MOST_ROWS = 1024


@pytest.mark.parametrize("format", [Format(3, 2), Format(3, 3, explicit_integer_bit=True)], ids=["ieee", "x87"])
@pytest.mark.parametrize("name", OPERAND_COUNTS)
def test_laws_agree_with_softfloat(name: str, format: Format) -> None:
    laws = Laws(format, lambda operation, *operands: f.arithmetic(operation, format, *operands))
    rows = list(itertools.product(range(1 << format.width), repeat=min(OPERAND_COUNTS[name], 2)))
    generator = random.Random(0)
    for row in generator.sample(rows, min(len(rows), MOST_ROWS)):
        addend = [generator.getrandbits(format.width)] if name == "fma" else []
        operands = [t.constant(bits, format.width) for bits in [*row, *addend]]
        assert getattr(laws, name)(*operands).data == f.arithmetic(name, format, *operands).data, (row, addend)


@pytest.mark.parametrize("is_signed", [False, True])
def test_conversion_agrees_with_softfloat(is_signed: bool) -> None:
    format = Format(3, 3)
    for number in range(64):
        value = t.constant(number, 6)
        outlined = from_integer(value, is_signed, lambda magnitude: f.from_integer(format, magnitude, False))
        assert outlined.data == f.from_integer(format, value, is_signed).data
