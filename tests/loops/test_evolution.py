"""The Python interface of scalar evolution, the expander, and inputs that are long or deep."""

import re
from pathlib import Path

import pytest

import qedopt
from qedopt.analysis.scev.evolution import ScalarEvolution
from qedopt.analysis.scev.rewriting import InitRewriter, PostIncrementRewriter
from qedopt.evaluate.interpreter.machine import interpret
from qedopt.passes.loops.expander import Expander

NEST = """
define i8 @f(i8 %n, i8 %d, ptr %p) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 1, %entry ], [ %i.next, %latch ]
  %enter = icmp ugt i8 %i, 5
  br i1 %enter, label %before, label %latch
before:
  br label %inner
inner:
  %j = phi i8 [ 5, %before ], [ %j.next, %inner ]
  %larger = call i8 @llvm.umax(i8 %i, i8 %j)
  %mixed = xor i8 %j, %n
  %scaled = mul i8 %j, %n
  %j.next = add i8 %j, 3
  %again = icmp ult i8 %j.next, %i
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add i8 %i, 7
  %more = icmp ne i8 %i.next, %n
  br i1 %more, label %outer, label %exit
exit:
  ret i8 %i
}"""


class _Nest:
    def __init__(self):
        self.module = qedopt.parse(NEST)
        self.function = self.module.function("f")
        self.evolution = ScalarEvolution(self.function)
        self.inner = self.evolution.loop_of(self.function.block("inner"))

    def __getitem__(self, name):
        return self.evolution.of(self.function.value(name))


def test_the_example_in_the_manual():
    manual = Path(__file__).parents[2] / "docs/scalar-evolution.md"
    exec(re.search(r"```python\n(.*?)```", manual.read_text(), re.DOTALL)[1], {})


@pytest.mark.parametrize(("kind", "inner"), [(InitRewriter, "5"), (PostIncrementRewriter, "{8,+,3}<%inner>")])
def test_loop_rewriters(kind, inner):
    nest = _Nest()
    rewriter = kind(nest.evolution, nest.inner)
    assert set(str(rewriter.rewrite(nest["larger"]))[1:-1].split(" umax ")) == {inner, "{1,+,7}<%outer>"}
    assert rewriter.saw_other_loops
    assert (str(rewriter.rewrite(nest["j"])), rewriter.saw_other_loops) == (inner, False)
    assert rewriter.rewrite(nest["mixed"]) is None
    assert kind(nest.evolution, nest.inner, refuse_other_loops=True).rewrite(nest["larger"]) is None


def test_substitution():
    nest = _Nest()
    evolution, n = nest.evolution, nest.function.value("n")
    assert str(evolution.substitute(nest["scaled"], {n: evolution.constant(n.type, 2)})) == "{10,+,6}<%inner>"
    assert evolution.substitute(nest["scaled"], {n: nest["mixed"]}) is None
    with pytest.raises(TypeError):
        evolution.substitute(nest["scaled"], {n: nest["p"]})


def test_predicates_on_two_loops():
    nest = _Nest()
    known = nest.evolution.is_known_predicate
    assert known("ult", nest["j"], nest["i"])
    assert known("ugt", nest["i"], nest["j"])
    assert not known("ult", nest["j.next"], nest["i"])
    assert not known("slt", nest["j"], nest["i"])
    with pytest.raises(ValueError, match="olt"):
        known("olt", nest["j"], nest["i"])
    with pytest.raises(TypeError):
        known("eq", nest["j"], nest["p"])


def test_expansion():
    nest = _Nest()
    evolution = nest.evolution
    expander = Expander(evolution)
    point = nest.function.block("latch").terminator
    assert expander.cost(nest["i.next"], point) == 0
    assert expander.cost(evolution.udiv(nest["n"], nest["d"]), point) == -1
    assert expander.cost(nest["mixed"], point) == -1
    cubic = evolution.add([evolution.multiply([nest["i"]] * 3), nest["d"]])
    nest.function.block("exit").terminator.set_operand(0, expander.expand(cubic, point))
    expander.finish()
    qedopt.verify(nest.module)
    assert interpret(nest.function, [22, 9, None]).value == (15**3 + 9) % 256


def _counted(name, before, after, start="0"):
    """The two halves of a loop that is entered from `before` and goes on to `after`."""
    head = f"h{name}:\n  %i{name} = phi i32 [ {start}, %{before} ], [ %n{name}, %l{name} ]\n"
    tail = f"l{name}:\n  %n{name} = add nsw i32 %i{name}, 1\n  %c{name} = icmp slt i32 %n{name}, %n\n"
    return head, tail + f"  br i1 %c{name}, label %h{name}, label %{after}\n"


def _long_chain(size):
    head, tail = _counted(0, "entry", "exit")
    operations = ["add", "mul", "xor", "sub", "mul"]
    chain = "".join(
        f"  %v{k + 1} = {operations[k % 5 if k > size // 2 else k % 2]} i32 %v{k}, {'%n' if k % 3 else '%i0'}\n"
        for k in range(size)
    )
    return f"{head}  %v0 = add i32 %i0, 1\n{chain}  br label %l0\n{tail}exit:\n  ret i32 %v{size}"


def _deep_nest(size):
    text = f"br label %l{size - 1}\n"
    for k in reversed(range(size)):
        head, tail = _counted(
            k, f"h{k - 1}" if k else "entry", f"l{k - 1}" if k else "exit", f"%i{k - 1}" if k else "0"
        )
        text = head + (f"br label %h{k + 1}\n" if k + 1 < size else "") + text + tail
    return text + "exit:\n  ret i32 %n0"


def _sequence(size):
    text = ""
    for k in range(size):
        after = f"h{k + 1}" if k + 1 < size else "exit"
        head, tail = _counted(k, f"l{k - 1}" if k else "entry", after, f"%n{k - 1}" if k else "0")
        text += f"{head}  br label %l{k}\n{tail}"
    return text + f"exit:\n  ret i32 %n{size - 1}"


def _phi_chain(size):
    head, tail = _counted(0, "entry", "exit")
    phis = "".join(f"  %p{k} = phi i32 [ 0, %entry ], [ %q{k}, %l0 ]\n" for k in range(size))
    sums = "".join(f"  %q{k} = add i32 %p{k}, {f'%p{k + 1}' if k + 1 < size else 1}\n" for k in range(size))
    return f"{head}{phis}{sums}  br label %l0\n{tail}exit:\n  ret i32 %q0"


def large_module(shape, size):
    return qedopt.parse(f"define i32 @f(i32 %n) {{\nentry:\n  br label %h0\n{shape(size)}\n}}")


@pytest.mark.parametrize(("shape", "size"), [(_long_chain, 3000), (_deep_nest, 60), (_sequence, 40), (_phi_chain, 300)])
def test_large_inputs(shape, size):
    module = large_module(shape, size)
    before = interpret(module.function("f"), [1])
    qedopt.optimize(module, "indvars,loop-deletion")
    after = interpret(module.function("f"), [1])
    assert (after.kind, after.value) == ("returned", before.value)
