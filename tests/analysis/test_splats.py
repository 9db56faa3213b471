"""`splat_value` and `bytewise_value`, on examples and against a bit-by-bit picture of memory."""

import random

import pytest

import qedopt
from qedopt.analysis import bytewise_value, splat_value
from qedopt.ir import constants, types
from qedopt.ir.layout import DataLayout

PARAMETERS = "i8 %x, i8 noundef %y, i16 %w, i1 %c, float %f"


def stored(operand, layout="", body=""):
    text = f'target datalayout = "{layout}"\n@g = global i8 0\ndefine void @f(ptr %p, {PARAMETERS}) {{\n'
    module = qedopt.parse(f"{text}{body}\nstore {operand}, ptr %p\nret void\n}}")
    return module.function("f").instructions[-2].operands[0], module.layout


def shown(value):
    if value is None or not value.is_constant:
        return value and "%" + value.name
    return "undef" if isinstance(value, constants.Undef) else int(value)


@pytest.mark.parametrize(
    ("operand", "bits", "expected"),
    [
        ("i32 u0xABABABAB", 8, 0xAB),
        ("i32 u0xABABABAB", 16, 0xABAB),
        ("i32 u0xABABABAB", 4, None),
        ("i32 u0xABCDABCD", 8, None),
        ("i32 -1", 1, 1),
        ("i32 0", 64, None),
        ("i32 0", 3, None),
        ("i9 u0x16D", 3, 5),
        ("i12 u0xAAA", 8, None),
        ("i1 true", 8, None),
        ("i1 false", 8, 0),
        ("float 1.0", 32, 0x3F800000),
        ("double -0.0", 8, None),
        ("x86_fp80 0xKABABABABABABABABABAB", 8, 0xAB),
        ("ppc_fp128 0xM00000000000000000000000000000000", 8, 0),
        ("ppc_fp128 0xM3FF00000000000000000000000000000", 128, None),
        ("ptr null", 16, 0),
        ("ptr inttoptr (i64 -1 to ptr)", 8, 255),
        ("ptr @g", 8, None),
        ("i32 undef", 8, "undef"),
        ("{} zeroinitializer", 8, "undef"),
        ("<8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 1, i1 0, i1 undef, i1 0>", 2, 1),
        ("<vscale x 4 x i16> splat (i16 257)", 8, 1),
        ("<vscale x 4 x i16> splat (i16 258)", 8, None),
        ("[4 x i8] [i8 1, i8 undef, i8 poison, i8 2]", 16, 0x0201),
        ('[6 x i8] c"abcabc"', 24, 0x636261),
        ("{i8, i32} {i8 7, i32 u0x07070707}", 8, 7),
        ("{i8, i32} {i8 7, i32 u0x01020307}", 32, 0x01020307),
        ("{i8, i32} {i8 7, i32 u0x01020308}", 32, None),
        ("[4000000000 x [3 x i8]] zeroinitializer", 40, 0),
        ('target("spirv.Event") zeroinitializer', 8, None),
        ("i8 %x", 8, "%x"),
        ("i16 %w", 16, "%w"),
        ("i16 %w", 8, None),
        ("float %f", 32, None),
    ],
)
def test_examples(operand, bits, expected):
    value, layout = stored(operand)
    found = splat_value(value, bits, layout)
    assert shown(found) == expected
    assert found is None or found.type is types.integer(bits)


WIDE = "%z = zext i8 %x to i32\n"
LANE = "%a = insertelement <4 x i8> poison, i8 %x, i32 0\n"


@pytest.mark.parametrize(
    ("body", "type", "bits", "expected"),
    [
        (WIDE + "%v = mul i32 %z, u0x01010101", "i32", 8, "%x"),
        (WIDE + "%v = mul i32 u0x01010101, %z", "i32", 8, "%x"),
        (WIDE + "%v = mul i32 %z, u0x00010101", "i32", 8, None),
        (WIDE + "%v = mul i32 %z, u0x01010101", "i32", 16, None),
        (WIDE + "%m = mul i32 %z, u0x01010101\n%v = bitcast i32 %m to float", "float", 8, "%x"),
        (WIDE + "%a = shl i32 %z, 8\n%b = or i32 %a, %z\n%d = shl i32 %b, 16\n%v = or i32 %d, %b", "i32", 8, "%x"),
        (WIDE + "%a = mul i32 %z, u0x01010100\n%v = add i32 %a, %z", "i32", 8, "%x"),
        (WIDE + "%a = mul i32 %z, u0x010100FF\n%b = shl i32 %z, 1\n%v = or i32 %a, %b", "i32", 8, None),
        ("%z = sext i8 %x to i32\n%v = mul i32 %z, u0x01010101", "i32", 8, None),
        ("%z = zext i16 %w to i64\n%v = mul i64 %z, u0x0001000100010001", "i64", 16, "%w"),
        ("%v = sext i1 %c to i32", "i32", 1, "%c"),
        (LANE + "%v = shufflevector <4 x i8> %a, <4 x i8> poison, <8 x i32> zeroinitializer", "<8 x i8>", 8, "%x"),
        (LANE + "%v = shufflevector <4 x i8> %a, <4 x i8> poison, <2 x i32> <i32 0, i32 1>", "<2 x i8>", 8, "%x"),
        (LANE + "%v = insertelement <4 x i8> %a, i8 %y, i32 1", "<4 x i8>", 8, None),
        (LANE + "%v = insertelement <4 x i8> %a, i8 0, i32 1", "<4 x i8>", 8, None),
        ("%a = insertvalue [2 x i8] undef, i8 %x, 0\n%v = insertvalue [2 x i8] %a, i8 %x, 1", "[2 x i8]", 8, "%x"),
        # The undef member must not turn to poison.
        ("%v = insertvalue [2 x i8] undef, i8 %x, 0", "[2 x i8]", 8, None),
        ("%v = insertvalue [2 x i8] undef, i8 %y, 0", "[2 x i8]", 8, "%y"),
        ("%v = insertvalue {i8, i16} poison, i8 %x, 0", "{i8, i16}", 8, None),
        ("%v = insertvalue <{i8, i16, i8}> poison, i16 %w, 1", "<{i8, i16, i8}>", 16, None),
    ],
)
def test_values_that_are_not_constant(body, type, bits, expected):
    value, layout = stored(f"{type} %v", body=body)
    assert shown(splat_value(value, bits, layout)) == expected


def test_the_layout_gives_the_byte_and_its_order():
    assert shown(bytewise_value(*stored("i32 u0x4D2E4D2E", "b:16"))) == 0x4D2E
    assert bytewise_value(*stored("i32 u0x4D2E4D2E")) is None
    assert bytewise_value(*stored("ptr addrspace(1) null", "ni:1")) is None
    value, layout = stored("[4 x i8] [i8 1, i8 2, i8 1, i8 2]", "E")
    assert shown(splat_value(value, 16, layout)) == 0x0102


def test_a_vast_tree_of_zeros_is_not_walked():
    type = types.I8
    for level in range(60):
        pair = types.identified_struct(f"level{level}")
        pair.set_body([type, type], False)
        type = pair
    assert shown(bytewise_value(constants.zero(type), DataLayout(""))) == 0


def test_a_pattern_needs_a_bit():
    with pytest.raises(ValueError, match="cannot have 0 bits"):
        splat_value(constants.TRUE, 0, DataLayout(""))


def random_type(generator, depth):
    kind = generator.randrange(4 if depth else 2)
    if kind == 0:
        return generator.choice([types.I8, types.I16, types.integer(24), types.I32, types.HALF])
    if kind == 1:
        return types.vector(types.integer(generator.choice([2, 4, 6, 8, 12])), 4)
    if kind == 2:
        return types.array(random_type(generator, depth - 1), generator.randint(1, 3))
    return types.struct([random_type(generator, depth - 1) for _ in range(3)], generator.random() < 0.3)


def random_constant(type, offset, layout, pattern, memory, generator):
    """A constant that mostly follows the pattern. Its defined bits go into `memory`, by position."""
    if generator.random() < 0.1:
        return constants.undef(type)
    if type.is_aggregate or type.is_vector:
        members = []
        for index in range(type.length):
            start = index * type.width if type.is_vector else layout.member_offset(type, index) * layout.byte_width
            members.append(random_constant(type.member(index), offset + start, layout, pattern, memory, generator))
        return constants.aggregate(type, members)
    for position in range(offset, offset + type.width):
        memory[position] = pattern[position % len(pattern)] ^ (generator.random() < 0.003)
    number = number_of([memory[offset + index] for index in range(type.width)], layout)
    return constants.floating(type, number) if type.is_floating else constants.integer(type, number)


def number_of(bits, layout):
    return sum(bit << index for index, bit in enumerate(bits[::-1] if layout.big_endian else bits))


@pytest.mark.parametrize("order", "eE")
def test_against_the_bits_in_memory(order):
    generator = random.Random(order)
    layout = DataLayout(order)
    found = 0
    for _ in range(400):
        type = random_type(generator, 2)
        size = layout.store_size(type) * layout.byte_width
        widths = [bits for bits in range(1, min(size, 64) + 1) if size % bits == 0]
        pattern = [generator.getrandbits(1) for _ in range(generator.choice(widths))]
        memory = {}
        value = random_constant(type, 0, layout, pattern, memory, generator)
        for bits in widths:
            demands = {(position % bits, bit) for position, bit in memory.items()}
            slots = dict(demands)
            expected = number_of([slots.get(slot, 0) for slot in range(bits)], layout) if slots else "undef"
            assert shown(splat_value(value, bits, layout)) == (expected if len(slots) == len(demands) else None), value
            found += len(slots) == len(demands)
    assert found > 400
