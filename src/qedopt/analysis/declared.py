"""What types, attributes and metadata declare about one value."""

from __future__ import annotations

from qedopt.domains import ranges
from qedopt.domains.ranges import Range
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import Attribute
from qedopt.ir.constants import Constant
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import DataLayout
from qedopt.ir.values import Argument, Value


def function_of(value: Value, context: Instruction | None) -> Function | None:
    if isinstance(value, Instruction) and value.is_attached:
        return value.function
    if isinstance(value, Argument):
        return value.function
    return context.function if context is not None and context.is_attached else None


def layout_of(value: Value, context: Instruction | None) -> DataLayout | None:
    """None for a value that leads to no module, such as `null` with no context."""
    function = function_of(value, context)
    if function is not None:
        return function.module.layout
    if isinstance(value, Constant) and value.anchor is not None:
        return value.anchor.module.layout
    return None


def width_of(value: Value, context: Instruction | None) -> int:
    """The bits in a lane. A pointer that leads to no module has the default layout's."""
    type = value.type
    if type.is_integer:
        return type.width
    if not type.is_pointer:
        raise TypeError(f"a value of type {type} is no integer or pointer")
    return (layout_of(value, context) or DataLayout("")).pointer_width(type.address_space)


def common_width(left: Value, right: Value, context: Instruction | None) -> int:
    """The bits in a lane of two values of one type."""
    if left.type.is_integer:
        return left.type.width
    return width_of(right if layout_of(left, context) is None else left, context)


def attribute_of(value: Value, name: str) -> Attribute | None:
    """An attribute of an argument, or of a call's result."""
    if isinstance(value, Argument):
        return value.function.attributes.parameter(value.index).get(name)
    if isinstance(value, Instruction) and op.is_call(value.opcode):
        return value.result_attribute(name)
    return None


def declared_number(value: Value, name: str) -> int:
    """The number in the attribute or the metadata of that name: 1 if it carries none, and 0 if it is absent."""
    if isinstance(value, Instruction) and value.opcode == op.LOAD:
        node = value.metadata(name)
        if node is None:
            return 0
        number = node.integer(0)
        return 1 if number is None else number.value
    attribute = attribute_of(value, name)
    return 0 if attribute is None else max(1, attribute.number)


def has_range(load: Instruction) -> bool:
    return load.attachments is not None and load.attachments.range is not None


def declared_ranges(value: Value) -> list[Range] | None:
    """The ranges of a `range` attribute or `!range`: the value is in one of them, or poison."""
    width = value.type.width
    attribute = attribute_of(value, "range")
    if attribute is not None:
        return [ranges.half_open(width, attribute.numbers[0], attribute.numbers[1])]
    attachments = value.attachments if isinstance(value, Instruction) else None
    node = None if attachments is None else attachments.range
    if node is None or width == 0:
        return None
    found: list[Range] = []
    for index in range(0, len(node.operands), 2):
        lower = node.integer(index)
        upper = node.integer(index + 1)
        if lower is None or upper is None:
            return None
        found.append(ranges.half_open(width, lower.signed, upper.signed))
    return found or None


def vscale_range(instruction: Instruction, width: int) -> Range:
    """What `llvm.vscale` may give in the instruction's function."""
    attribute = instruction.function.attributes.function.get("vscale_range")
    top = ranges.greatest(width, False)
    if attribute is None:
        return ranges.interval(width, 1, top)
    return ranges.clipped(width, attribute.numbers[0], attribute.numbers[-1] or top, False)


def null_is_valid(pointer: Value, context: Instruction | None) -> bool:
    """May an object lie at address zero?"""
    if pointer.type.address_space != 0:
        return True
    function = function_of(pointer, context)
    return function is not None and function.has_attribute("null_pointer_is_valid")


def is_swift_error(value: Value) -> bool:
    """Such a pointer may only be loaded from, stored to or passed on, as it is."""
    if isinstance(value, Argument):
        return value.function.attributes.parameter(value.index).has("swifterror")
    return isinstance(value, Instruction) and value.opcode == op.ALLOCA and value.flags & fl.SWIFTERROR != 0
