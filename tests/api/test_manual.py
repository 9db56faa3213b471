"""docs/api.md lists exactly what the package exports, and its examples run."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import qedopt
from qedopt import analysis

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "api.md").read_text()
ROWS = re.findall(r"^\| `(\w+)(?:\((.*?)\))?` \| (.*) \|$", PAGE, re.MULTILINE)
PUBLIC = {name: getattr(package, name) for package in (qedopt, analysis) for name in package.__all__}
SAMPLE = """
@g = global float 1.0
define i8 @f(i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  br label %loop
}"""


def parameters(function):
    """As the page writes them."""
    words = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind == parameter.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        words.append("*" * (parameter.kind == parameter.VAR_POSITIONAL) + parameter.name)
    return ", ".join(words)


def samples():
    module = qedopt.parse(SAMPLE)
    function, variable = module.function("f"), module.variables[0]
    i, step = function.value("i"), function.value("next")
    evolution = analysis.ScalarEvolution(function)
    things = [module, module.layout, function, function.entry, function.arguments[0], variable, variable.initializer]
    things += [
        i,
        i.type,
        step.operands[1],
        evolution,
        evolution.of(i),
        analysis.Rewriter(evolution),
        evolution.loop_of(i.block),
        qedopt.Builder(step),
    ]
    things += [analysis.known_bits(i), analysis.constant_range(i), analysis.fp_classes(variable.initializer)]
    return [*things, qedopt.match("add x, 1", step), qedopt.Verdict("f", "proved")]


def test_the_page_lists_the_exports():
    assert {name for name, _, _ in ROWS} == set(PUBLIC)
    assert set(qedopt.__all__) <= set(dir(qedopt))


def test_the_page_has_the_parameters_of_each_call():
    calls = {name: written for name, written, _ in ROWS if inspect.isfunction(PUBLIC[name])}
    assert calls == {name: parameters(thing) for name, thing in PUBLIC.items() if inspect.isfunction(thing)}


@pytest.mark.parametrize("thing", samples(), ids=lambda thing: type(thing).__name__)
def test_the_members_exist(thing):
    kinds = [name for name, kind in PUBLIC.items() if inspect.isclass(kind) and isinstance(thing, kind)]
    lists = [text for name, _, text in ROWS if name in kinds and text.startswith("`")]
    members = dict(re.findall(r"`(\w+)(\(.*?\))?`", " ".join(lists)))
    assert members
    for name, written in members.items():
        member = getattr(thing, name)
        assert callable(member) == bool(written), name
        if inspect.ismethod(member) and inspect.isfunction(member.__func__):
            assert f"({parameters(member)})" == written
    if type(thing).__name__ in ("Builder", "Match", "Rewriter", "ScalarEvolution"):
        assert {name for name in dir(thing) if not name.startswith("_")} == set(members)
    assert "object at" not in repr(thing) and "\n" not in repr(thing)


@pytest.mark.parametrize("page", ["api", "bitcode", "analysis", "fp-classes", "splats", "scalar-evolution", "checking"])
def test_the_examples_run(page):
    if page == "bitcode":
        pytest.importorskip("llvmlite")
    examples = re.findall(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
    assert examples
    exec("\n".join(examples), {})


def test_importing_changes_no_global_state_and_loads_no_solver():
    script = """
import gc, os, signal, sys, threading, warnings
def state():
    handlers = [signal.getsignal(number) for number in signal.valid_signals()]
    limits = sys.getrecursionlimit(), sys.get_int_max_str_digits(), gc.isenabled(), gc.get_threshold()
    hooks = sys.excepthook, sys.stdout, warnings.formatwarning, warnings.filters[:], sys.path[:]
    return handlers, limits, hooks, dict(os.environ), threading.active_count()
before = state()
import qedopt
assert [name for name in sys.modules if name.startswith("qedopt.")] == []
from qedopt import Builder, match, optimize, parse
from qedopt.analysis import *
assert not {"bitwuzla", "z3", "gmpy2", "llvmlite", "rich"} & set(sys.modules)
from qedopt import *
assert state() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)
