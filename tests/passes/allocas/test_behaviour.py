"""Random programs behave the same after the passes that promote, split and delete."""

import random
import subprocess

import pytest
from passes.allocas.programs import program

import qedopt
from qedopt.evaluate.folding import fold_cast
from qedopt.ir import opcodes as op
from qedopt.ir import types

HOST = 'target datalayout = "e-i64:64-n8:16:32:64"\n'


def optimized(text, pipeline):
    module = qedopt.parse(text)
    qedopt.optimize(module, pipeline)
    return module


def printed(llvm, text):
    done = subprocess.run([llvm("lli"), "-O0"], input=text, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("pipeline", ["sroa", "sroa<preserve-cfg>,dce", "mem2reg,adce", "mem2reg,sroa,adce,sroa"])
def test_programs_print_the_same(llvm, pipeline):
    text = HOST + program(random.Random(pipeline), 60)
    result = str(optimized(text, pipeline))
    assert result.count("alloca") < text.count("alloca") * 0.6
    assert printed(llvm, result) == printed(llvm, text)


def straight_line(choose, byte_width, order):
    """Constant stores and fills, then loads, with the integers that a model of the bytes expects of them."""
    sizes = {f"i{size * byte_width}": size for size in (1, 2, 3, 4, 8)} | {"float": 32 // byte_width}
    sizes |= {f"<2 x i{2 * byte_width}>": 4, f"<4 x i{byte_width}>": 4, "<2 x double>": 128 // byte_width}
    kinds = choose.sample(list(sizes), 3)
    memory = [1] * 16
    fill = f"call void @llvm.memset.p0.i64(ptr {{}}, i{byte_width} {{}}, i64 {{}}, i1 false)"
    lines = [f"%slot = alloca [16 x i{byte_width}]", fill.format("%slot", 1, 16)]
    expected = []
    for step in range(12):
        type = choose.choice(kinds)
        size = sizes[type]
        offset = choose.randint(0, 16 - size)
        places = list(range(offset, offset + size))[::order]
        lines.append(f"%at{step} = getelementptr i{byte_width}, ptr %slot, i64 {offset}")
        action = choose.choice(["load", "load", "store", "store", "fill"])
        if action == "load":
            expected.append(sum(memory[place] << rank * byte_width for rank, place in enumerate(places)))
            lines += [f"%v{step} = load {type}, ptr %at{step}", f"call void (...) @use({type} %v{step})"]
            continue
        byte = choose.getrandbits(byte_width)
        for place in places:
            memory[place] = byte if action == "fill" else choose.getrandbits(byte_width)
        value = sum(memory[place] << rank * byte_width for rank, place in enumerate(places))
        store = f"store {type} bitcast (i{size * byte_width} {value} to {type}), ptr %at{step}"
        lines.append(fill.format(f"%at{step}", byte, size) if action == "fill" else store)
    return "\n".join(["declare void @use(...)", "define void @f() {", *lines, "ret void", "}"]), expected


@pytest.mark.parametrize("byte_width", [8, 16])
@pytest.mark.parametrize("endianness", ["e", "E"])
def test_bytes_end_up_where_the_layout_says(byte_width, endianness):
    choose = random.Random(byte_width)
    for _ in range(100):
        text, expected = straight_line(choose, byte_width, 1 if endianness == "e" else -1)
        module = optimized(f'target datalayout = "{endianness}-b:{byte_width}"\n{text}', "sroa")
        values = [call.operands[0] for call in module.function("f").instructions[:-1]]
        widths = [types.integer(module.layout.bit_size(value.type)) for value in values]
        found = [int(fold_cast(op.BITCAST, *pair, module.layout)) for pair in zip(values, widths, strict=True)]
        assert found == expected, text
