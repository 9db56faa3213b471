"""What passes the type checker and runs uncompiled, but goes wrong under mypyc."""

import ast
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src" / "qedopt"


def holds_operands(node, aliases):
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice):
        return holds_operands(node.value, aliases)
    return getattr(node, "attr", None) == "inputs" or getattr(node, "id", None) in aliases


def misuses(source):
    """The lines that ask `in` or `reversed` of the `vec` of an instruction's operands."""
    for function in ast.walk(ast.parse(source)):
        if not isinstance(function, ast.FunctionDef):
            continue
        aliases = set()
        for node in ast.walk(function):
            if isinstance(node, ast.arg) and node.annotation and ast.unparse(node.annotation) == "vec[Value]":
                aliases.add(node.arg)
            elif isinstance(node, ast.Assign) and holds_operands(node.value, aliases):
                aliases.add(ast.unparse(node.targets[0]))
        for node in ast.walk(function):
            is_search = isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn)
            is_reversal = isinstance(node, ast.Call) and ast.unparse(node.func) == "reversed"
            subject = node.comparators[0] if is_search else node.args[0] if is_reversal else None
            if holds_operands(subject, aliases):
                yield node.lineno


def test_a_misuse_is_found():
    source = "def f(a, b):\n rest = b.inputs[1:]\n a in rest\n a in list(rest)\n reversed(b.inputs)"
    assert list(misuses(source)) == [3, 5]


def test_no_operands_are_searched_or_reversed_as_a_vec():
    paths = list(SOURCES.rglob("*.py"))
    assert paths and [f"{path}:{line}" for path in paths for line in misuses(path.read_bytes())] == []
