"""Building, matching and passes, and the errors that misuse gets."""

import copy
import pickle

import pytest

import qedopt
from qedopt import Builder, analysis, constant, match

TEXT = """
declare void @keep(i32)
define i32 @f(i32 %x, float %real, ptr %p, <2 x i32> %lanes, { i8, i32 } %pair) {
entry:
  %sum = add nsw i32 5, %x
  %less = icmp sgt i32 %x, %sum
  %dead = mul i32 %x, %x
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 %less, label %loop, label %exit
exit:
  ret i32 %sum
}
define internal i32 @g(i32 %y) {
  ret i32 %y
}"""


def scene():
    """The names that the expressions below use. `%dead` is erased."""
    module = qedopt.parse(TEXT)
    f, g = module.function("f"), module.function("g")
    names = {value.name: value for value in [*f.arguments, *f.blocks, *f.instructions, *module.functions]}
    qedopt.erase(names["dead"])
    names |= {"module": module, "y": g.value("y"), "b": Builder(f.block("exit").terminator), "copy": copy}
    names |= {"pickle": pickle, "stranger": qedopt.parse(TEXT), "evolution": analysis.ScalarEvolution(f)}
    exports = {name: getattr(package, name) for package in (qedopt, analysis) for name in package.__all__}
    return exports | names


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("b.binary('sub', -1, x, flags='nsw nuw')", "sub nuw nsw i32 -1, %x"),
        ("b.binary('fmul', real, 0.1, flags='fast')", "fmul fast float %real, 0x3FB99999A0000000"),
        ("b.binary('fadd', real, -3)", "fadd float %real, -3.000000e+00"),
        ("b.binary('and', lanes, 0xFFFFFFFF)", "and <2 x i32> %lanes, splat (i32 -1)"),
        ("b.unary('freeze', pair)", "freeze { i8, i32 } %pair"),
        ("b.cast('zext', lanes, '<2 x i64>', flags='nneg')", "zext nneg <2 x i32> %lanes to <2 x i64>"),
        ("b.icmp('ult', p, constant('ptr', 'null'))", "icmp ult ptr %p, null"),
        ("b.fcmp('ult', real, float('-inf'), flags='nnan')", "fcmp nnan ult float %real, 0xFFF0000000000000"),
        ("b.select(less, 0, x)", "select i1 %less, i32 0, i32 %x"),
        ("b.alloca('[4 x i16]')", "alloca [4 x i16], align 2"),
        ("b.load('i32', p, align=1)", "load i32, ptr %p, align 1"),
        ("b.store(real, p)", "store float %real, ptr %p, align 4"),
        ("b.getelementptr(pair.type, p, x, 1)", "getelementptr { i8, i32 }, ptr %p, i32 %x, i32 1"),
        ("b.extractelement(lanes, 1)", "extractelement <2 x i32> %lanes, i64 1"),
        ("b.insertelement(lanes, 7, x)", "insertelement <2 x i32> %lanes, i32 7, i32 %x"),
        ("b.shufflevector(lanes, lanes, 3, -1)", "<2 x i32> %lanes, <2 x i32> <i32 3, i32 poison>"),
        ("b.extractvalue(pair, 0)", "extractvalue { i8, i32 } %pair, 0"),
        ("b.insertvalue(pair, 9, 1)", "insertvalue { i8, i32 } %pair, i32 9, 1"),
        ("b.call(keep, 3, name='unwanted')", "call void @keep(i32 3)"),
        ("b.call(declare(module, 'printf', 'i32 (ptr, ...)'), p, x)", "call i32 (ptr, ...) @printf(ptr %p, i32 %x)"),
        ("b.intrinsic('abs', x, True)", "call i32 @llvm.abs.i32(i32 %x, i1 true)"),
        ("b.intrinsic('scmp', x, 0, type='i2')", "call i2 @llvm.scmp.i2.i32(i32 %x, i32 0)"),
        ("b.intrinsic('assume', less)", "call void @llvm.assume(i1 %less)"),
        ("set_operand(sum, 0, 6) or set_flags(sum, 'nuw') or sum", "add nuw i32 6, %x"),
    ],
)
def test_what_is_built(code, text):
    names = scene()
    assert str(eval(code, names)).endswith(text)
    qedopt.verify(names["module"])


MISUSE = {
    TypeError: """
        parse(5) | load(3) | verify(f) | optimize(TEXT) | optimize(module, ['dce']) | optimize(module, rules=7)
        optimize(module, trace=True) | module.function(0) | f.value(None) | check(module, module) | prove(None)
        check(f, f, timeout='1') | explain(entry) | register_pass(print) | register_pass('a')(3) | match(sum, 'x')
        replace_uses(x, real) | replace_uses(g, keep) | replace_uses(loop, exit) | replace_uses(x, 'y') | erase(x)
        set_operand(sum, 0, real) | set_operand(sum, '0', x) | constant('i8', 0.5) | constant('label', 0)
        constant(8, 0) | declare(module, 'keep', 'void ()')
        declare(module, 'h', 'i32') | add_block(module) | Builder(f)
        b.binary('add', x, real) | b.binary('fadd', x, x) | b.binary('add', 1, 2) | b.binary(14, x, x)
        b.binary('add', x, x, name=1) | b.binary('add', entry, entry) | b.cast('zext', x, 'i8')
        b.icmp('eq', real, real) | b.select(x, x, x)
        b.select(less, x, x, flags='fast') | b.load('i8', x) | b.load('label', p) | b.store(1, p)
        b.getelementptr(pair.type, p, 0, 2) | b.extractelement(x, 0) | b.call(keep) | b.call(keep, real)
        b.intrinsic('umax', real, real) | b.intrinsic('abs', x, less) | b.phi('label') | b.add_incoming(sum, x, entry)
        known_bits(5) | known_bits(real) | known_bits(x, entry) | fp_classes(x) | no_common_bits(x, less)
        decide_icmp(32, x, x) | implied_condition(x, x) | splat_value(x, 8, module) | dominates(x, x) | loops_of(module)
        evolution.of(real) | evolution.trip_count(None) | evolution.range(x) | evolution.substitute(evolution.of(x), [])
        copy.copy(sum) | copy.deepcopy(f) | pickle.dumps(x.type) | copy.copy(evolution) | copy.copy(evolution.of(x))
        copy.copy(evolution.loop_of(loop)) | Rewriter(f) | evolution.add(evolution.of(x), evolution.of(less))
        evolution.multiply(evolution.of(p), evolution.of(p))""",
    ValueError: """
        optimize(module, nsz='lax') | check(f, keep) | check(f, f, timeout=0) | prove('') | register_pass('sroa')
        register_pass('a,b') | erase(sum) | erase(dead) | replace_uses(dead, x) | replace_uses(x, dead) | Builder(dead)
        Builder(dead.block) | match('add x, y', dead) | explain(dead) | known_bits(dead) | replace_uses(x, y)
        set_operand(sum, 0, y) | replace_uses(p, stranger.function('g')) | set_flags(sum, 'exact')
        set_flags(i, 'fast') | constant('i8', 256)
        constant('i8', -129) | constant('i8', 'null') | declare(module, 'llvm.a', 'void ()')
        b.binary('plus', x, x) | b.binary('add', x, y) | b.binary('xor', x, x, flags='nsw') | b.icmp('olt', x, x)
        b.load('i8', p, align=3) | b.shufflevector(lanes, lanes, 4) | b.intrinsic('nothing', x) | b.ret(x)
        b.call(stranger.function('keep'), x) | Builder(i).unary('freeze', x) | Builder(exit).unreachable()
        known_bits(y, sum) | known_bits(next, sum) | overflows('xor', x, x, signed=True) | dominates(entry, g.entry)
        ScalarEvolution(keep) | evolution.of(y) | evolution.range(ScalarEvolution(f).of(x))
        evolution.trip_count(loops_of(stranger.function('f'))[0]) | keep.entry""",
    FileNotFoundError: "load('missing.ll') | prove('missing.rules') | optimize(module, rules='missing.rules')",
    KeyError: "module.function('h') | f.value('z') | f.block('x') | match('add x, y', sum)['z']",
    IndexError: "set_operand(sum, 2, x) | b.extractvalue(pair, 2) | b.extractvalue(pair, -1) | b.extractvalue(x)",
    qedopt.SourceError: """
        parse('define') | optimize(module, 'nothing') | match('add x', sum) | match('add x, y => x', sum) | match('', x)
        constant('i8 i8', 0) | constant('%named', 'undef') | prove('add x, y')""",
}


@pytest.mark.parametrize("error", MISUSE)
def test_misuse_is_refused_and_changes_nothing(error):
    names = scene() | {"TEXT": TEXT}
    before = str(names["f"])
    for code in MISUSE[error].strip().replace("\n", "|").split("|"):
        with pytest.raises(error):
            eval(code, names)
            pytest.fail(f"{code} is accepted")
        assert str(names["f"]) == before, code


def test_what_is_gone_prints_and_is_refused():
    names = scene()
    assert repr(names["dead"]) == "<Instruction erased mul %dead>"
    qedopt.optimize(names["module"], "globaldce,simplifycfg")
    with pytest.raises(ValueError, match="@g has been removed"):
        analysis.known_bits(names["y"])
    qedopt.add_block(names["f"])
    with pytest.raises(ValueError, match="make a new ScalarEvolution"):
        names["evolution"].of(names["x"])


def test_a_replacement_keeps_its_own_use():
    names = scene()
    frozen = Builder(names["sum"]).unary("freeze", names["x"], name="frozen")
    qedopt.replace_uses(names["x"], frozen)
    assert names["x"].users() == [frozen]
    assert frozen.users() == [names["sum"], names["less"]]
    qedopt.verify(names["module"])


def test_a_function_from_nothing():
    module = qedopt.parse("")
    function = qedopt.declare(module, "sum_to", "i8 (i8)")
    entry, loop, done = (qedopt.add_block(function, name) for name in ("entry", "loop", "done"))
    Builder(entry).jump(loop)
    builder = Builder(loop)
    i = builder.phi("i8", name="i")
    following = builder.binary("add", i, 1)
    builder.add_incoming(i, 0, entry)
    builder.add_incoming(i, following, loop)
    builder.branch(builder.icmp("ult", following, 10), loop, done)
    with pytest.raises(qedopt.InputError, match="terminator"):
        qedopt.verify(module)
    Builder(done).ret(following)
    assert analysis.immediate_dominator(done) is loop and analysis.dominates(i, done)
    qedopt.optimize(module, "indvars,loop-deletion,simplifycfg")
    assert [str(instruction) for instruction in function.instructions] == ["ret i8 10"]


def test_matching():
    names = scene()
    found = match("icmp P (a@(add nsw x, C)), x if C s> 0", names["less"])
    assert (found["a"], found["x"], int(found["C"]), found.predicate("P")) == (names["sum"], names["x"], 5, "slt")
    assert match("for OP in sub|add: OP x, 2 + 3", names["sum"])["x"] is names["x"]
    for pattern in ("add nuw x, y", "oneuse add x, y", "add x, x", "add x, 4", "add x, C if non_zero(x)", "sub x, y"):
        assert match(pattern, names["sum"]) is None
    assert match("add x, y", constant("i32", 1)) is None


def test_a_pass_that_fails():
    @qedopt.register_pass("use-too-early")
    def use_too_early(function):
        qedopt.set_operand(function.value("sum"), 0, function.value("next"))

    with pytest.raises(qedopt.PassError, match="'use-too-early' left @f invalid: the definition of %next"):
        qedopt.optimize(qedopt.parse(TEXT), "function(use-too-early),instcombine")
    qedopt.register_pass("use-too-early")(lambda function: 1 // 0)
    with pytest.raises(ZeroDivisionError) as caught:
        qedopt.optimize(qedopt.parse(TEXT), "use-too-early")
    assert caught.value.__notes__ == ["in the pass 'use-too-early', on @f"]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_copies(duplicate):
    names = scene()
    module, text = names["module"], str(names["module"])
    twin = duplicate(module)
    assert str(twin) == text
    rewrites = []
    qedopt.optimize(twin, trace=rewrites.append)
    assert str(twin) != text == str(module)
    assert any("- %less = icmp" in rewrite for rewrite in rewrites)
    facts = [analysis.known_bits(names["i"]), analysis.constant_range(names["sum"]), analysis.fp_classes(names["real"])]
    for fact in [*facts, module.layout]:
        assert repr(duplicate(fact)) == repr(fact)


def test_notebooks_show_the_start_of_the_text():
    class Printer:
        stack = ("the object",)

        def text(self, text):
            self.lines = text.splitlines()

    printer = Printer()
    module = qedopt.parse("".join(f"@v{index} = global i8 0\n" for index in range(300)))
    module._repr_pretty_(printer, False)
    assert len(printer.lines) == 201 and "more lines" in printer.lines[-1]
    module.variables[0]._repr_pretty_(printer, False)
    assert printer.lines == ["@v0 = global i8 0"]
    printer.stack = ("a list", "the object")
    module.variables[0]._repr_pretty_(printer, False)
    assert printer.lines == ["<GlobalVariable ptr @v0>"]


@pytest.mark.parametrize(
    ("code", "answer"),
    [
        ("sign_bits(low), is_non_zero(low), is_non_zero(bit), sign_bit_must_be_zero(low)", (4, False, True, True)),
        ("is_power_of_two(bit), is_power_of_two(low, or_zero=True), no_common_bits(low, high)", (True, False, True)),
        ("overflows('add', low, low, signed=False), overflows('mul', low, low, signed=True)", (False, None)),
        ("implied_condition(tiny, small), implied_condition(small, tiny, False), demanded_bits(y)", (True, False, 240)),
        (
            "known_alignment(p), never_undef(x), never_poison(y), is_safe_to_speculate(quotient)",
            (16, True, False, False),
        ),
        ("never_nan(root), never_nan(root, flags='nnan'), cannot_be_negative_zero(root)", (False, True, False)),
        ("decide_fcmp('olt', root, constant('float', 0)), decide_fcmp('ult', root, root)", (False, None)),
        ("int(splat_value(constant('i32', 0x01020102), 16, layout)), bytewise_value(x, layout) is x", (0x0102, True)),
    ],
)
def test_analyses(code, answer):
    module = qedopt.parse("""
    define void @f(i8 noundef %x, i8 %y, float %real, ptr align 16 %p) {
      %low = and i8 %x, 15
      %high = and i8 %y, -16
      %bit = shl i8 1, %x
      %tiny = icmp ult i8 %x, 2
      %small = icmp ult i8 %x, 9
      %quotient = udiv i8 %high, %x
      %root = call float @llvm.sqrt.f32(float %real)
      ret void
    }""")
    function = module.function("f")
    names = {value.name: value for value in [*function.arguments, *function.instructions]}
    names |= {name: getattr(analysis, name) for name in analysis.__all__}
    assert eval(code, names | {"constant": constant, "layout": module.layout}) == answer


def test_rewrites_cannot_deepen_an_expression_without_end():
    function = qedopt.parse("define i8 @f(i8 %x, i8 %y) {\n%q = udiv i8 %y, %x\nret i8 %q\n}").function("f")
    evolution = analysis.ScalarEvolution(function)
    quotient = deep = evolution.of(function.value("q"))
    for _ in range(100):
        deep = deep and evolution.substitute(quotient, {function.value("x"): deep})
    assert deep is None


def test_a_rewriter_is_asked_about_each_kind_of_part():
    function = qedopt.parse("define i8 @f(i8 %x) {\n%q = udiv i8 %x, 3\nret i8 %q\n}").function("f")
    evolution, seen = analysis.ScalarEvolution(function), []

    class SquareUnknowns(analysis.Rewriter):
        def visit_operation(self, operation):
            seen.append(str(operation))

        def visit_constant(self, constant):
            seen.append(int(constant))

        def visit_unknown(self, unknown):
            return self.evolution.multiply(unknown, unknown)

    assert str(SquareUnknowns(evolution).rewrite(evolution.of(function.value("q")))) == "((%x * %x) /u 3)"
    assert seen == ["(%x /u 3)", 3]


QUOTIENT = "define i32 @f(i32 %x) {\n%q = sdiv i32 %x, 4\nret i32 %q\n}"


def make_exact(function):
    qedopt.set_flags(function.value("q"), "exact")


def test_a_second_run_sees_an_edit():
    module = qedopt.parse(QUOTIENT)
    qedopt.optimize(module)
    make_exact(module.function("f"))
    qedopt.optimize(module)
    assert "ashr exact" in str(module)


def test_the_rest_of_a_pipeline_sees_what_a_pass_did():
    qedopt.register_pass("make-exact")(make_exact)
    module = qedopt.parse(QUOTIENT)
    qedopt.optimize(module, "default<O1>,make-exact,default<O1>")
    assert "ashr exact" in str(module)


def test_a_second_run_uses_its_own_reading_of_nsz():
    text = """define float @f(float %x) {
      %size = call nsz float @llvm.fabs.f32(float %x)
      %sum = fadd float %size, 0.0
      ret float %sum
    }"""
    module = qedopt.parse(text)
    qedopt.optimize(module)
    assert "fadd" in str(module)
    qedopt.optimize(module, nsz="loose")
    assert "fadd" not in str(module)


def test_an_erased_call_calls_nothing():
    module = qedopt.parse("define void @f() { call void @f() ret void }")
    call = module.function("f").instructions[0]
    assert call.called_function is module.function("f")
    qedopt.erase(call)
    assert call.called_function is None
