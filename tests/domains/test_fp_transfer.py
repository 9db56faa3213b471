"""Every floating-point transfer function against softfloat, on every operand of a small format."""

import itertools
from functools import cache, reduce
from operator import or_

import pytest

from qedopt.domains import fp_classes as fc
from qedopt.domains import fp_functions, fp_regions, known_bits
from qedopt.domains import fp_transfer as transfer
from qedopt.evaluate import floats
from qedopt.softfloat import arithmetic, comparison, conversion, elementary, scaling
from qedopt.softfloat.formats import BINARY16, BINARY32, X87, Format, Rounding

SMALL = Format(4, 3)
# For three operands. It has a single subnormal and no signalling NaN.
TINY = Format(3, 2)
NEAREST = Rounding.NEAREST_EVEN
DIRECTED = [Rounding.TOWARD_ZERO, Rounding.UPWARD, Rounding.DOWNWARD, Rounding.NEAREST_AWAY]
SINGLES = [1 << index for index in range(fc.CLASS_COUNT)]
SOME_SETS = range(1, fc.ALL + 1, 97)


def patterns(format):
    return range(1 << format.width)


@cache
def class_of(format, bits):
    return fc.of_bits(format, bits)


def union(sets):
    return reduce(or_, sets, 0)


def members(classes):
    return [single for single in SINGLES if single & classes]


def image(function, arity, format=SMALL, target=None):
    """For each tuple of classes, the classes of the results. A NaN counts with both signs, as in LLVM."""
    found = {}
    for operands in itertools.product(patterns(format), repeat=arity):
        key = tuple(class_of(format, bits) for bits in operands)
        result = class_of(target or format, function(*operands)[0])
        found[key] = found.get(key, 0) | (fc.either_sign(result) if result & fc.NAN else result)
    return found


def check(claim, results, is_optimal=False):
    """Softfloat quiets every NaN and LLVM need not, so a claimed signalling NaN does not count against precision."""
    for key, reached in results.items():
        claimed = claim(*key)
        where = [str(fc.FloatClasses(classes)) for classes in (*key, reached, claimed)]
        assert reached & ~claimed == 0, where
        assert not is_optimal or claimed & ~fc.SIGNALLING_NAN == reached, where
    # A set gives at least what its members give.
    for sets in itertools.product(SOME_SETS[:: 1 if len(key) < 3 else 6], repeat=len(key)):
        reached = union(results.get(key, 0) for key in itertools.product(*map(members, sets)))
        assert reached & ~claim(*sets) == 0, sets


def computed(name, rounding=NEAREST, format=SMALL):
    code = floats.code_of(name)
    return lambda *operands: floats.compute(code, format, list(operands), rounding)


def mirrored(minimum):
    return lambda left, right: fc.negated(minimum(fc.negated(left), fc.negated(right)))


@pytest.mark.parametrize(
    ("name", "claim", "is_optimal"),
    [
        ("fadd", transfer.add, True),
        ("fsub", transfer.sub, True),
        ("fmul", transfer.mul, True),
        ("fdiv", transfer.div, True),
        ("frem", transfer.fmod, True),
        ("remainder", transfer.remainder, True),
        ("minimum", transfer.minimum, True),
        ("maximum", mirrored(transfer.minimum), True),
        ("minimumnum", transfer.minimumnum, True),
        ("maximumnum", mirrored(transfer.minimumnum), True),
        ("minnum", transfer.minnum, False),
        ("maxnum", mirrored(transfer.minnum), False),
        ("fdim", fp_functions.fdim, False),
        ("nextafter", fp_functions.nextafter, False),
        ("hypot", fp_functions.hypot, False),
        ("atan2", fp_functions.atan2, False),
        ("pow", lambda base, exponent: fp_functions.power(base, exponent, True, True), False),
    ],
)
def test_binary(name, claim, is_optimal):
    check(claim, image(computed(name), 2), is_optimal)


@pytest.mark.parametrize("name", [name for name in fp_functions.UNARY_NAMES if name not in ("frexp", "modf")])
def test_unary(name):
    is_exact = not floats.is_elementary(floats.code_of(name))
    is_optimal = is_exact and name not in ("rint", "nearbyint")
    for format in (SMALL, Format(5, 5)):
        results = image(computed(name, NEAREST, format), 1, format)
        check(lambda classes: fp_functions.unary(name, classes), results, is_optimal)

    def claim(classes):
        result = fp_functions.unary(name, classes)
        return result if is_exact else transfer.in_any_rounding(result, True)

    for rounding in DIRECTED:
        check(claim, image(computed(name, rounding), 1))


@pytest.mark.parametrize("name", ["frexp", "modf"])
def test_fractions(name):
    results = image(lambda bits: floats.field(floats.code_of(name), 0, SMALL, bits, NEAREST), 1)
    check(lambda classes: fp_functions.unary(name, classes), results, True)


def test_canonicalize():
    check(transfer.canonicalize, image(computed("canonicalize"), 1), True)
    assert transfer.canonicalize(fc.ALL) & fc.SIGNALLING_NAN == 0


def test_bitwise():
    for bits in patterns(SMALL):
        own = class_of(SMALL, bits)
        assert fc.negated(own) == class_of(SMALL, bits ^ SMALL.sign_bit)
        assert fc.magnitudes(own) == class_of(SMALL, bits & SMALL.magnitude_mask)
        for sign in patterns(SMALL):
            copied = bits & SMALL.magnitude_mask | sign & SMALL.sign_bit
            assert fc.with_signs_of(own, class_of(SMALL, sign)) == class_of(SMALL, copied)


@pytest.mark.parametrize("rounding", DIRECTED)
@pytest.mark.parametrize(("name", "claim"), [("fadd", transfer.add), ("fmul", transfer.mul), ("fdiv", transfer.div)])
def test_other_roundings(name, claim, rounding):
    check(lambda *sets: transfer.in_any_rounding(claim(*sets), name == "fadd"), image(computed(name, rounding), 2))


def test_fused_and_unfused():
    def claim(left, right, addend):
        return transfer.add_to_product(transfer.mul(left, right), addend)

    def unfused(left, right, addend):
        return arithmetic.add(TINY, arithmetic.mul(TINY, left, right, NEAREST)[0], addend, NEAREST)

    check(claim, image(computed("fma", NEAREST, TINY), 3, TINY))
    check(claim, image(unfused, 3, TINY))


def test_with_a_constant():
    for constant in filter(SMALL.is_normal, patterns(SMALL)):
        for name, claim in [
            ("fadd", lambda classes, c=constant: transfer.add_constant(classes, SMALL, c)),
            ("fmul", lambda classes, c=constant: transfer.scale_by_constant(classes, SMALL, c, False)),
            ("fdiv", lambda classes, c=constant: transfer.scale_by_constant(classes, SMALL, c, True)),
        ]:
            check(claim, image(lambda bits, name=name, c=constant: computed(name)(bits, c), 1))


def test_scale():
    for count in [*range(-20, 20), -(2**31), 2**31]:
        results = image(lambda bits, n=count: scaling.scalb(SMALL, bits, n, NEAREST), 1)
        check(lambda classes, n=count: transfer.scale(classes, SMALL, n, n), results, True)
        check(lambda classes, n=count: transfer.scale(classes, SMALL, n - 3, n + 2), results)


@pytest.mark.parametrize("count", [-100, -3, -2, -1, 0, 1, 2, 3, 101])
def test_integer_power(count):
    exponent = fc.POSITIVE_ZERO if count == 0 else fc.POSITIVE_NORMAL if count > 0 else fc.NEGATIVE_NORMAL
    results = image(lambda bits: elementary.pow_integer(SMALL, bits, count, NEAREST), 1)
    check(lambda base: fp_functions.power(base, exponent, count % 2 == 1, False), results)


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations([SMALL, Format(4, 5), Format(5, 3)], 2)))
def test_convert(source, target):
    results = image(lambda bits: conversion.convert(source, target, bits, NEAREST), 1, source, target)
    check(lambda classes: transfer.convert(classes, source, target), results, True)


def test_from_integers():
    for low, high in itertools.combinations_with_replacement([-300, -240, -239, -225, -1, 0, 1, 224, 239, 240], 2):
        for roundings in ([NEAREST], DIRECTED):
            numbers = itertools.product(range(low, high + 1), roundings)
            reached = union(class_of(SMALL, conversion.from_integer(SMALL, *pair)[0]) for pair in numbers)
            claimed = transfer.from_integers(SMALL, low, high, roundings == [NEAREST])
            assert reached == claimed, (low, high)


def read_in_mode(bits, mode):
    """The patterns that an input may be taken for."""
    if not SMALL.is_subnormal(bits):
        return [bits]
    choices = [(fc.KEEP, bits), (fc.FLUSH_WITH_SIGN, bits & SMALL.sign_bit), (fc.FLUSH_TO_POSITIVE, 0)]
    return [pattern for choice, pattern in choices if mode & choice]


@pytest.mark.parametrize("mode", [fc.KEEP, fc.FLUSH_WITH_SIGN, fc.FLUSH_TO_POSITIVE, fc.DYNAMIC])
def test_compares_are_optimal(mode):
    by_class = {}
    for right in patterns(SMALL):
        readings = read_in_mode(right, mode)
        assert fc.flushed(class_of(SMALL, right), mode) == union(class_of(SMALL, bits) for bits in readings)
        by_relation = dict.fromkeys([1, 2, 4, 8], 0)
        for left in patterns(SMALL):
            for pair in itertools.product(read_in_mode(left, mode), readings):
                by_relation[comparison.compare(SMALL, *pair)[0]] |= class_of(SMALL, left)
        for predicate in range(16):
            reached = union(classes for relation, classes in by_relation.items() if relation & predicate)
            claimed = fp_regions.satisfying_constant(predicate, SMALL, right, mode)
            # Where a subnormal may or may not be flushed, its size is not used.
            is_loose = mode == fc.DYNAMIC and SMALL.is_subnormal(right)
            assert reached == (claimed & reached if is_loose else claimed), (predicate, right)
            key = (predicate, class_of(SMALL, right))
            by_class[key] = by_class.get(key, 0) | reached
    for predicate, others in itertools.product(range(16), [*SINGLES, *SOME_SETS]):
        reached = union(by_class[predicate, single] for single in members(others))
        assert fp_regions.satisfying(predicate, others, mode) == reached, (predicate, others)


def test_compare_with_itself():
    for predicate in range(16):
        holding = [bits for bits in patterns(SMALL) if comparison.compare(SMALL, bits, bits)[0] & predicate]
        assert fp_regions.satisfying_itself(predicate) == union(class_of(SMALL, bits) for bits in holding)


def test_classes_from_known_bits_are_optimal():
    for zero, one in itertools.product(patterns(SMALL), repeat=2):
        if zero & one == 0:
            fitting = [bits for bits in patterns(SMALL) if bits & zero == 0 and bits & one == one]
            claimed = fc.from_known_bits(SMALL, known_bits.from_masks(SMALL.width, zero, one))
            assert claimed == union(class_of(SMALL, bits) for bits in fitting)


@pytest.mark.parametrize("format", [Format(3, 4), Format(3, 4, explicit_integer_bit=True)])
def test_known_bits_from_classes(format):
    everything = (1 << format.width) - 1
    ones = dict.fromkeys(SINGLES, 0)
    zeros = dict.fromkeys(SINGLES, 0)
    for bits in patterns(format):
        ones[class_of(format, bits)] |= bits
        zeros[class_of(format, bits)] |= everything ^ bits
    for classes in range(1, fc.ALL + 1):
        known = fc.to_known_bits(format, classes)
        never_one = everything ^ union(ones[single] for single in members(classes))
        never_zero = everything ^ union(zeros[single] for single in members(classes))
        if format.explicit_integer_bit:
            assert (known.zero & ~never_one, known.one & ~never_zero) == (0, 0)
        else:
            assert (known.zero, known.one) == (never_one, never_zero)


def test_masks_and_names():
    examples = [0x7C01, 0xFE00, 0xFC00, 0xBC00, 0x8001, 0x8000, 0, 0x03FF, 0x0400, 0x7C00]
    assert [fc.to_mask(fc.of_bits(BINARY16, bits)) for bits in examples] == [1 << index for index in range(10)]
    assert [fc.to_mask(fc.from_mask(mask)) for mask in range(1024)] == list(range(1024))
    magnitude = fc.FloatClasses(fc.magnitudes(fc.NAN | fc.ZERO))
    assert (str(magnitude), magnitude.mask, magnitude.sign_bit) == ("+snan +qnan pzero", 0x43, False)
    assert fc.FloatClasses(fc.POSITIVE | fc.QUIET_NAN).sign_bit is None
    assert fc.FloatClasses(fc.of_bits(BINARY32, 0xFFC00000)).sign_bit is True
    # A pseudo-denormal has the value of a normal number.
    assert fc.of_bits(X87, 1 << 63) == fc.POSITIVE_NORMAL
