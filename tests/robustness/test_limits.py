"""What is past a limit is refused at once, and what is within them needs neither a deep stack nor much memory."""

import pytest

import qedopt
from qedopt.driver.loading import MAX_FILE_BYTES
from qedopt.ir.types import MAX_INTEGER_WIDTH, MAX_OPTIMIZED_LANES, MAX_OPTIMIZED_WIDTH
from qedopt.passes.registry import PASSES

pytestmark = pytest.mark.filterwarnings("error")


def optimized(text, pipeline="default<O1>"):
    module = qedopt.parse(text)
    qedopt.optimize(module, pipeline)
    return str(module)


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "sparse.ll"
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(qedopt.InputError, match="larger than 1 GiB"):
        qedopt.load(path)


@pytest.mark.parametrize(
    "text",
    [
        f"@g = external global i{MAX_INTEGER_WIDTH + 1}",
        f"@g = external global <{1 << 32} x i8>",
        f"@g = external global [{1 << 64} x i8]",
        "@g = global i8 " + "9" * (MAX_INTEGER_WIDTH // 3 + 1),
        "!a = !{!" + "9" * 5000 + "}",
        "@g = global ptr getelementptr inrange(0, " + "9" * 5000 + ") (i8, ptr @g, i8 1)",
        "declare void @f(ptr initializes((0, " + "9" * 5000 + ")))",
    ],
    ids=["width", "lanes", "elements", "digits", "node", "inrange", "initializes"],
)
def test_a_huge_number_is_refused(text):
    with pytest.raises(qedopt.SourceError):
        qedopt.parse(text)


def test_a_long_constant_is_printed_as_it_was_read():
    line = "@g = global i400000 -" + "1234567890" * 10_000
    assert line in str(qedopt.parse(line))


@pytest.mark.parametrize(
    ("type", "is_folded"),
    [
        (f"i{MAX_OPTIMIZED_WIDTH}", True),
        (f"i{MAX_OPTIMIZED_WIDTH + 1}", False),
        (f"<{MAX_OPTIMIZED_LANES} x i8>", True),
        (f"<{MAX_OPTIMIZED_LANES + 1} x i8>", False),
    ],
)
def test_only_the_function_with_an_oversized_type_is_left_alone(type, is_folded):
    template = "define {0} @{1}({0} %x) {{ %r = {1} {0} %x, zeroinitializer ret {0} %r }}"
    text = optimized(template.format(type, "add") + template.format("i8", "xor"))
    assert ("= add" not in text) == is_folded
    assert "= xor" not in text


def test_an_oversized_type_may_come_from_a_callee():
    lanes = "<4000000000 x i8>"
    callee = f"""define i8 @g(i8 %x) {{
      %v = insertelement {lanes} splat (i8 3), i8 %x, i64 3999999999 %w = udiv {lanes} %v, splat (i8 7)
      %r = call i8 @llvm.vector.reduce.or({lanes} %w) ret i8 %r }}"""
    assert len(optimized(callee + "define i8 @f() { %r = call i8 @g(i8 9) ret i8 %r }")) < 2000


def copies(type):
    """Every way to move a value of this type through memory."""
    return f"""@zero = constant {type} zeroinitializer
    define i8 @f(ptr %p, i1 %c) {{
      %a = alloca {type} store {type} zeroinitializer, ptr %a %v = load {type}, ptr %a store {type} %v, ptr %p
      %z = load {type}, ptr @zero %w = load {type}, ptr %p %s = select i1 %c, {type} %z, {type} %w
      %t = freeze {type} %s store {type} %t, ptr %a %e = getelementptr {type}, ptr %p, i64 1 store {type} undef, ptr %e
      %x = load i8, ptr %a %y = load i8, ptr @zero %r = add i8 %x, %y ret i8 %r }}"""


def nested_structs(depth, fields):
    return "%t0 = type { i8 }" + "".join(
        f"%t{n + 1} = type {{ {', '.join([f'%t{n}'] * fields)} }}\n" for n in range(depth)
    )


@pytest.mark.parametrize("pipeline", ["default<O1>", "instcombine", "gvn,memcpyopt,dse"])
@pytest.mark.parametrize(
    ("types", "type"),
    [("", "[1000000000000 x i32]"), (nested_structs(50, 2), "%t50"), (nested_structs(3000, 1), "%t3000")],
    ids=["long", "doubling", "deep"],
)
def test_a_huge_aggregate_is_never_spelled_out(types, type, pipeline):
    assert len(optimized(types + copies(type), pipeline)) < len(types) + 20_000


SELF_REFERENCES = """define i32 @f(i32 %x, ptr %p) {
entry: br label %end
dead:
  %a = add i32 %a, 1  %b = xor i32 %c, -1  %c = xor i32 %b, -1  %s = select i1 %k, i32 %s, i32 %a
  %k = icmp ult i32 %s, %b  %g = getelementptr i8, ptr %g, i32 4  %l = load ptr, ptr %l  store ptr %l, ptr %g
  %v = insertelement <2 x i32> %v, i32 %e, i32 0  %e = extractelement <2 x i32> %v, i32 1  %n = fneg float %n
  %u = insertvalue { i32 } %u, i32 %w, 0  %w = extractvalue { i32 } %u, 0  %z = freeze i32 %z
  br i1 %k, label %dead, label %end
end:
  %i = phi i32 [%x, %entry], [%s, %dead]  %j = phi i32 [1, %entry], [%e, %dead]  %q = phi ptr [%p, %entry], [%g, %dead]
  %f = phi float [0.0, %entry], [%n, %dead]  %h = fptosi float %f to i32
  store i32 %h, ptr %q  %m = load i32, ptr %p  %d = udiv i32 %i, %j  %r = and i32 %d, %m
  ret i32 %r
}"""


@pytest.mark.parametrize("name", sorted(PASSES))
def test_unreachable_code_may_use_itself(name):
    assert "ret i32" in optimized(SELF_REFERENCES, name)


def test_names_do_not_grow_with_the_depth_of_inlining():
    links = [f"define i32 @f{i}() {{ %r = call i32 @f{i + 1}() ret i32 %r }}" for i in range(300)]
    module = qedopt.parse("\n".join([*links, "declare i32 @f300()"]))
    qedopt.optimize(module, "inline")
    call, _ = module.function("f0").instructions
    assert "@f300" in str(call)
    assert len(call.name) < 80


def test_accesses_keep_their_order_among_half_a_million_blocks():
    count = 530_000
    stores = {1: "store i32 1, ptr %p\n", count - 1: "store i32 2, ptr %p\n"}
    chain = "".join(f"b{index}:\n{stores.get(index, '')}br label %b{index + 1}\n" for index in range(count))
    last = f"b{count}:\n%v = load i32, ptr %p\nret i32 %v\n"
    module = qedopt.parse(f"define i32 @f() {{\n%p = alloca i32\nbr label %b0\n{last}{chain}}}")
    qedopt.optimize(module, "mem2reg")
    assert [str(instruction) for instruction in module.functions[0].blocks[1]] == ["ret i32 2"]
