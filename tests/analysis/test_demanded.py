"""Bits that are not demanded change neither the demanded bits of a result, nor whether it is poison."""

from itertools import product

import pytest
from analysis.random_functions import EXTREMES, FLAGS

import qedopt
from qedopt.analysis.demanded import demanded_operand_bits
from qedopt.domains.predicates import ICMP_BY_NAME
from qedopt.evaluate.folding import fold_with
from qedopt.ir import constants, types

I3 = types.integer(3)
FORMS = [
    *(f"{name} {flag} i3 %x, %y" for name, flags in FLAGS.items() for flag in dict.fromkeys(flags)),
    *(f"icmp {flag} {name} i3 %x, %y" for name in ICMP_BY_NAME for flag in ("", "samesign")),
    *(f"call i3 @llvm.{name}(i3 %x, i3 %y)" for name in EXTREMES),
    *(f"call i3 @llvm.{name}(i3 %x, i3 %x, i3 %y)" for name in ("fshl", "fshr")),
    *(f"{name} i3 %x to i5" for name in ("zext", "zext nneg", "sext")),
    *(f"trunc {flag} i3 %x to i2" for flag in ("", "nuw", "nsw")),
    "call i3 @llvm.bitreverse(i3 %x)",
]


def parsed(form):
    return qedopt.parse(f"define void @f(i3 %x, i3 %y) {{\n%r = {form}\nret void\n}}").function("f")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("second", ["variable", "constant"])
def test_demanded_bits_decide_the_result(form, second):
    for fixed in [None] if second == "variable" else range(8):
        function = parsed(form if fixed is None else form.replace("%y", str(fixed)))
        instruction = function.value("r")
        results = {}
        for numbers in product(range(8), range(8 if fixed is None else 1)):
            known = {value: constants.integer(I3, n) for value, n in zip(function.arguments, numbers, strict=True)}
            results[numbers] = fold_with(instruction, [known.get(each, each) for each in instruction.operands])
        for demanded in range(1 << instruction.type.width):
            masks = dict.fromkeys(function.arguments, 0)
            for index, operand in enumerate(instruction.operands):
                if operand in masks:
                    masks[operand] |= demanded_operand_bits(instruction, index, demanded, instruction.flags)
            seen = {}
            for numbers, result in results.items():
                key = tuple(map(int.__and__, numbers, masks.values()))
                visible = result.value & demanded if isinstance(result, constants.ConstantInt) else "poison"
                assert seen.setdefault(key, visible) == visible, (fixed, demanded, numbers)
