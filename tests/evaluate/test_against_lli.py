"""The interpreter against the folder, and against machine code."""

import platform
import subprocess
from pathlib import Path

import pytest
from evaluate import cases

from qedopt.evaluate.choices import Choices
from qedopt.evaluate.folding import fold
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.evaluate.interpreter.memory import Memory
from qedopt.evaluate.interpreter.pure import constant_value
from qedopt.evaluate.interpreter.state import State, flaw

PROGRAMS = Path(__file__).parent / "programs"


@pytest.mark.parametrize("flags", [False, True])
def test_the_usual_choices_give_what_the_folder_gives(flags):
    generated = cases.generate(8, 5, flags=flags)
    for case, function in zip(generated, cases.functions_of(cases.module_text(generated)), strict=True):
        folded = fold(function.entry.first)
        outcome = interpret(function, [])
        if folded is None:
            assert outcome.kind == "returned" and "fpexcept.strict" in case.text
            continue
        expected = constant_value(folded, State(Memory(function.module.layout), Choices(), 0))
        if outcome.kind == "undefined":
            assert flaw(expected) == "poison", case.text
        else:
            assert outcome.value == expected, case.text


def _checking_function(index, case):
    """It hides the operands from LLVM's folder, and prints whether the result is the interpreter's."""
    function = cases.functions_of(cases.module_text([case]))[0]
    outcome = interpret(function, [])
    if outcome.kind != "returned" or outcome.asked or outcome.approximate or flaw(outcome.value):
        return None
    layout = function.module.layout
    lines = [f"define i1 @f{index}() noinline optnone {{"]
    for number, (type, text) in enumerate(case.operands):
        lines += [f"%p{number} = alloca {type}", f"store volatile {type} {text}, ptr %p{number}"]
        lines.append(f"%v{number} = load volatile {type}, ptr %p{number}")
    lines.append("%r = " + case.pattern.format(*[f"%v{number}" for number in range(len(case.operands))]))
    parts = [("%r", function.return_type, outcome.value)]
    if function.return_type.is_aggregate:
        lines += [f"%r{field} = extractvalue {case.type} %r, {field}" for field in range(2)]
        parts = [(f"%r{field}", function.return_type.members[field], outcome.value[field]) for field in range(2)]
    for name, type, value in parts:
        bits = f"i{layout.bit_size(type)}"
        expected = sum(lane << type.width * place for place, lane in enumerate(value)) if type.is_vector else value
        lines += [f"{name}.p = alloca {bits}, align 32", f"store volatile {type} {name}, ptr {name}.p, align 1"]
        lines.append(f"{name}.bits = load volatile {bits}, ptr {name}.p")
        lines.append(f"{name}.same = icmp eq {bits} {name}.bits, {expected}")
    return "\n".join([*lines, f"%same = and i1 {parts[0][0]}.same, {parts[-1][0]}.same", "ret i1 %same }"])


def test_each_operation_gives_what_the_machine_gives(llvm):
    # Left out: what the back end cannot compile for every type, or hands to a libm that may be older than LLVM.
    names = [name for name in cases.TEMPLATES if not any(word in name for word in ["constrained", ".round", "num"])]
    floats = ["float", "double"] + ["x86_fp80"] * (platform.machine() == "x86_64")
    generated = cases.generate(9, 4, names, ["i8", "i13", "i32", "i64"], floats, vectors=0.1)
    # lli-22 crashes on these.
    generated = [case for case in generated if not ("imum" in case.text and "x86_fp80" in case.text)]
    checked = {index: _checking_function(index, case) for index, case in enumerate(generated)}
    checked = {index: text for index, text in checked.items() if text is not None}
    calls = [
        f"%c{index} = call i1 @f{index}() "
        f"%d{index} = select i1 %c{index}, i32 49, i32 48 call i32 @putchar(i32 %d{index})"
        for index in checked
    ]
    text = "\n".join([*checked.values(), "declare i32 @putchar(i32)", "define i32 @main() {", *calls, "ret i32 0 }"])
    done = subprocess.run([llvm("lli"), "-O0"], input=text, text=True, capture_output=True)
    assert len(done.stdout) == len(checked) > 300, done.stderr
    assert [generated[index].text for index, mark in zip(checked, done.stdout, strict=True) if mark != "1"] == []


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("source", sorted(PROGRAMS.glob("*.c")), ids=lambda path: path.stem)
def test_programs(source, level, llvm, shell, tmp_path):
    path = tmp_path / "program.ll"
    subprocess.run([llvm("clang"), "-w", level, "-S", "-emit-llvm", source, "-o", path], check=True)
    expected = subprocess.run([llvm("lli"), path, "zoo"], text=True, capture_output=True, check=True).stdout
    assert shell(f"qedopt run {path} @main zoo").stdout == expected + "i32 0\n"
