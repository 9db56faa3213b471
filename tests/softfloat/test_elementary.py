"""Elementary functions, against MPFR's own imitation of each format and against the special cases of C's Annex F."""

import gmpy2
import pytest
from softfloat.oracle import EVEN, ROUNDINGS, check, check_function, corners, decode, every_format, samples

from qedopt.softfloat import BINARY16, BINARY64, Format, Rounding, Status
from qedopt.softfloat.elementary import BINARY, UNARY, evaluate, pow_integer
from qedopt.softfloat.text import parse

OVERFLOW = Status.OVERFLOW | Status.INEXACT
UNDERFLOW = Status.UNDERFLOW | Status.INEXACT


def double(text):
    return parse(BINARY64, text, EVEN)[0]


@every_format
@pytest.mark.parametrize("name", UNARY + BINARY)
def test_function_matches_mpfr(format, name):
    def function(format, *arguments):
        return evaluate(name, format, list(arguments[:-1]), arguments[-1])

    for operands in samples(format, 1, 12) if name in UNARY else samples(format, 2, 60):
        check_function(format, "gamma" if name == "tgamma" else name, function, operands)


@every_format
def test_pow_integer_matches_mpfr(format):
    for bits in corners(format):
        value = decode(format, bits)
        for exponent in (0, 1, -1, 2, -3, 2**31 - 1, -(2**200) - 1):
            power = gmpy2.mpfr(exponent, 256)
            for rounding in ROUNDINGS:
                actual = pow_integer(format, bits, exponent, rounding)
                check(format, rounding, actual, lambda context, v=value, p=power: context.pow(v, p), (value, exponent))


@pytest.mark.parametrize(
    ("call", "result", "status"),
    [
        ("sin -0", "-0", Status.OK),
        ("sin 1e22", "-0.8522008497671888", Status.INEXACT),
        ("sin 5e-324", "5e-324", UNDERFLOW),
        ("cos inf", "nan", Status.INVALID),
        ("cos -nan", "-nan", Status.OK),
        ("exp 710", "inf", OVERFLOW),
        ("exp 1e300", "inf", OVERFLOW),
        ("exp -1e300", "0", UNDERFLOW),
        ("exp -inf", "0", Status.OK),
        ("exp2 -1074", "5e-324", Status.OK),
        ("exp2 -1075", "0", UNDERFLOW),
        ("log -0", "-inf", Status.DIV_BY_ZERO),
        ("log -1", "nan", Status.INVALID),
        ("log10 1e22", "22", Status.OK),
        ("atanh -1", "-inf", Status.DIV_BY_ZERO),
        ("cbrt -27", "-3", Status.OK),
        ("tgamma -0", "-inf", Status.DIV_BY_ZERO),
        ("tgamma -2", "nan", Status.INVALID),
        ("atan2 -0 -0", "-3.141592653589793", Status.INEXACT),
        ("hypot nan -inf", "inf", Status.OK),
        ("pow 1 nan", "1", Status.OK),
        ("pow nan -0", "1", Status.OK),
        ("pow 2 -nan", "-nan", Status.OK),
        ("pow -0 -3", "-inf", Status.DIV_BY_ZERO),
        ("pow 0 -inf", "inf", Status.OK),
        ("pow -8 0.5", "nan", Status.INVALID),
    ],
)
def test_special_cases(call, result, status):
    name, *operands = call.split()
    assert evaluate(name, BINARY64, [double(text) for text in operands], EVEN) == (double(result), status)


def test_exact_tie_follows_the_mode():
    # 47**2 = 2209 lies midway between 2208 and 2210.
    assert pow_integer(BINARY16, 0x51E0, 2, EVEN) == (0x6850, Status.INEXACT)
    assert pow_integer(BINARY16, 0x51E0, 2, Rounding.NEAREST_AWAY) == (0x6851, Status.INEXACT)


def test_signalling_nan_is_invalid_even_where_a_quiet_one_is_ignored():
    assert evaluate("pow", BINARY16, [0x3C00, 0x7C01], EVEN) == (0x7E01, Status.INVALID)
    assert pow_integer(BINARY16, 0x7C01, 0, EVEN) == (0x7E01, Status.INVALID)


def test_callers_context_is_neither_used_nor_changed():
    operand = double("1e22")
    with gmpy2.context(precision=5, emax=4, round=gmpy2.RoundUp, trap_inexact=True):
        context = gmpy2.get_context()
        before = repr(context)
        assert evaluate("sin", BINARY64, [operand], EVEN) == (double("-0.8522008497671888"), Status.INEXACT)
        assert gmpy2.get_context() is context
        assert repr(context) == before


@pytest.mark.parametrize(
    ("name", "format", "operands"), [("sinf", BINARY16, [0]), ("pow", BINARY16, [0]), ("sin", Format(40, 8), [0])]
)
def test_unsupported_call_is_refused(name, format, operands):
    with pytest.raises(ValueError, match="elementary function"):
        evaluate(name, format, operands, EVEN)
