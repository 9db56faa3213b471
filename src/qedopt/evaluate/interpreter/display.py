"""Concrete values as people read them."""

from __future__ import annotations

from qedopt.domains.bits import mask, signed
from qedopt.evaluate.representation import Partial, elements, lane_width
from qedopt.ir import types
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type
from qedopt.softfloat.text import to_shortest


def show(value: object, type: Type, layout: DataLayout) -> str:
    """The value without its type. Integers are signed, and a NaN shows its bits."""
    if isinstance(value, list):
        parts = ", ".join([show(part, type.member(index), layout) for index, part in enumerate(elements(value))])
        return {types.VECTOR: "<%s>", types.ARRAY: "[%s]", types.STRUCT: "{ %s }"}[type.kind] % parts
    if isinstance(value, Partial):
        if value.undef == mask(lane_width(type, layout)):
            return "undef"
        return f"{value.bits:#x} with the bits {value.undef:#x} undef"
    if not isinstance(value, int):
        return repr(value)
    if type.is_boolean:
        return "true" if value else "false"
    if type.format is not None:
        return f"nan ({value:#x})" if type.format.is_nan(value) else to_shortest(type.format, value)
    # Python refuses to print an int of many thousand digits in decimal.
    return str(signed(value, type.width)) if type.is_integer and type.width <= 4096 else hex(value)
