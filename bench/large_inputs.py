"""Modules with about `count` parts, in the shapes that tempt a pass into quadratic time.

More, made of branches, are in tests/passes/graphs/large_graphs.py.
"""

from __future__ import annotations

from collections.abc import Iterable

_DECLARATIONS = "declare void @use(i32)\ndeclare i32 @get()\ndeclare void @see(ptr)\n"
_BRANCHING_CALLEE = (
    "define i32 @g(i32 %x, i1 %c) { br i1 %c, label %a, label %b a: call void @use(i32 %x) ret i32 1 b: ret i32 %x }"
)


def _function(*parts: Iterable[str]) -> str:
    body = "\n".join(line for part in parts for line in part)
    return _DECLARATIONS + f"define i32 @f(i32 %x, i32 %y, i1 %c, ptr %p) {{\nentry:\n{body}\n}}\n"


def _chain(count: int, link: str, type: str = "i32", start: str = "%v0 = add i32 %x, %y") -> str:
    """`link` computes {new} from {old}."""
    links = (link.format(old=f"%v{i}", new=f"%v{i + 1}", i=i, odd=2 * i + 3) for i in range(count))
    return _function([start], links, [f"store {type} %v{count}, ptr %p ret i32 0"])


def _switch(value: str, targets: Iterable[str]) -> str:
    return f"switch i32 {value}, label %end [{' '.join(f'i32 {3 * i}, label %{to}' for i, to in enumerate(targets))}]"


def chain_of_sums(count: int) -> str:
    return _chain(count, "%g{i} = call i32 @get() {new} = add i32 {old}, %g{i}")


def chain_that_folds(count: int) -> str:
    return _chain(count, "{new} = add i32 {old}, {odd}")


def chain_of_hashes(count: int) -> str:
    return _chain(count, "%a{i} = mul i32 {old}, {odd} %b{i} = lshr i32 %a{i}, 7 {new} = xor i32 %a{i}, %b{i}")


def chain_of_logic(count: int) -> str:
    return _chain(count, "%a{i} = mul i32 %x, {odd} %b{i} = or i32 {old}, %a{i} {new} = xor i32 %b{i}, -1")


def chain_of_selects(count: int) -> str:
    return _chain(count, "%c{i} = icmp eq i32 %x, {odd} {new} = select i1 %c{i}, i32 {i}, i32 {old}")


def chain_of_conditions(count: int) -> str:
    link = "%c{i} = icmp ne i32 %x, {odd} {new} = select i1 {old}, i1 %c{i}, i1 false"
    return _chain(count, link, "i1", "%v0 = icmp ult i32 %x, %y")


def chain_of_addresses(count: int) -> str:
    link = "{new} = getelementptr inbounds i32, ptr {old}, i32 %x store i32 {i}, ptr {new}"
    return _chain(count, link, "ptr", "%v0 = load ptr, ptr %p")


def chain_of_floats(count: int) -> str:
    link = "%a{i} = fmul fast float {old}, %v0 {new} = fsub fast float {odd}.0, %a{i}"
    return _chain(count, link, "float", "%v0 = sitofp i32 %x to float")


def chain_of_inserts(count: int) -> str:
    link = "%a{i} = extractelement <4 x i32> {old}, i32 %y {new} = insertelement <4 x i32> {old}, i32 %a{i}, i32 1"
    return _chain(count, link, "<4 x i32>", "%v0 = load <4 x i32>, ptr %p")


def many_extracts(count: int) -> str:
    link = "{new} = extractvalue [1000000 x i32] %all, {i} call void @use(i32 {new})"
    return _chain(count, link, start="%all = call [1000000 x i32] @whole()") + "declare [1000000 x i32] @whole()"


def extracts_from_inserts(count: int) -> str:
    type = "[1000000 x i32]"
    link = f"{{new}} = insertvalue {type} {{old}}, i32 %x, {{odd}} %e{{i}} = extractvalue {type} {{new}}, 0"
    return _chain(count, link + " call void @use(i32 %e{i})", type, f"%v0 = load {type}, ptr %p")


def many_type_tests(count: int) -> str:
    link = '{new} = call i1 @llvm.type.test(ptr %p, metadata !"{i}") store volatile i1 {new}, ptr %p'
    return _chain(count, link, "i1")


def many_parameters(count: int) -> str:
    parameters = ", ".join(f"ptr %a{i}" for i in range(count))
    stores = "\n".join(f"store i32 {i}, ptr %a{i}" for i in range(count))
    return f"define void @f({parameters}) {{ {stores} ret void }}"


def many_assumptions(count: int) -> str:
    return _chain(count, "%c{i} = icmp ne i32 %x, {odd} call void @llvm.assume(i1 %c{i}) {new} = udiv i32 {old}, %x")


def many_accesses(count: int) -> str:
    link = "%a{i} = getelementptr i32, ptr %p, i64 {i} {new} = load i32, ptr %a{i} store i32 {old}, ptr %a{i}"
    return _chain(count, link)


def many_variables(count: int) -> str:
    slots = (f"%s{i} = alloca i32" for i in range(count))
    body = (
        f"store i32 %x, ptr %s{i} br i1 %c, label %t{i}, label %j{i} t{i}: %g{i} = call i32 @get() "
        f"store i32 %g{i}, ptr %s{i} br label %j{i} j{i}: %v{i} = load i32, ptr %s{i} call void @use(i32 %v{i})"
        for i in range(count)
    )
    return _function(slots, body, ["ret i32 0"])


def many_escaped_variables(count: int) -> str:
    return _chain(
        count, "%s{i} = alloca i32 store i32 {old}, ptr %s{i} call void @see(ptr %s{i}) {new} = load i32, ptr %s{i}"
    )


def one_large_variable(count: int) -> str:
    link = "%a{i} = getelementptr i32, ptr %s, i64 {i} store i32 {old}, ptr %a{i} {new} = load i32, ptr %a{i}"
    return _chain(count, link, start=f"%s = alloca [{count} x i32] %v0 = add i32 %x, %y")


def blocks_in_a_row(count: int) -> str:
    link = "%c{i} = icmp ult i32 {old}, %y br i1 %c{i}, label %t{i}, label %j{i} t{i}: call void @use(i32 {old}) "
    return _chain(count, link + "br label %j{i} j{i}: %l{i} = load i32, ptr %p {new} = xor i32 {old}, %l{i}")


def wide_switch_and_phi(count: int) -> str:
    arms = (f"b{i}: %g{i} = call i32 @get() %v{i} = mul i32 %g{i}, {i} br label %end" for i in range(count))
    phi = ", ".join(f"[%v{i}, %b{i}]" for i in range(count))
    return _function(
        [_switch("%x", (f"b{i}" for i in range(count)))], arms, [f"end: %r = phi i32 [0, %entry], {phi} ret i32 %r"]
    )


def switch_that_becomes_constant(count: int) -> str:
    start = ["%a = or i32 %x, 1 %k = and i32 %a, 1", _switch("%k", (f"b{i}" for i in range(count)))]
    arms = (f"b{i}: call void @use(i32 {i}) br label %end" for i in range(count))
    phi = ", ".join(f"[{i}, %b{i}]" for i in range(count))
    return _function(start, arms, [f"end: %r = phi i32 [%y, %entry], {phi} ret i32 %r"])


def many_cases_of_one_block(count: int) -> str:
    start = ["%a = or i32 %x, 1 %k = and i32 %a, 1", _switch("%k", ["b"] * count)]
    phi = ", ".join(["[%y, %entry]"] * count)
    return _function(start, [f"end: call void @use(i32 0) br label %b b: %r = phi i32 [%x, %end], {phi} ret i32 %r"])


def many_phis(count: int) -> str:
    phis = (f"%v{i} = phi i32 [{i}, %entry], [%w{i}, %loop]" for i in range(count))
    steps = (f"%w{i} = mul i32 %v{i}, %v{(i + 1) % count}" for i in range(count))
    ending = ["%go = icmp ult i32 %w0, %x br i1 %go, label %loop, label %end end: ret i32 %w1"]
    return _function(["br label %loop loop:"], phis, steps, ending)


def loops_in_a_row(count: int) -> str:
    link = (
        "br label %p{i} p{i}: br label %l{i} l{i}: %i{i} = phi i32 [{old}, %p{i}], [{new}, %l{i}] "
        "store volatile i32 %i{i}, ptr %p {new} = add nsw i32 %i{i}, 1 %c{i} = icmp slt i32 {new}, %y "
        "br i1 %c{i}, label %l{i}, label %e{i} e{i}:"
    )
    return _chain(count, link)


def nested_loops(count: int) -> str:
    heads = (
        f"br label %h{i} h{i}: %i{i} = phi i32 [0, %{f'h{i - 1}' if i else 'entry'}], [%n{i}, %l{i}]"
        for i in range(count)
    )
    latches = (
        f"l{i}: call void @use(i32 %i{i}) %n{i} = add nsw i32 %i{i}, 1 %c{i} = icmp slt i32 %n{i}, %x "
        f"br i1 %c{i}, label %h{i}, label %l{i - 1}"
        for i in reversed(range(count))
    )
    return _function(heads, [f"br label %l{count - 1}"], latches, ["l-1: ret i32 0"])


def many_functions(count: int) -> str:
    body = "%s = alloca i32 store i32 %x, ptr %s %v = load i32, ptr %s %r = mul i32 %v, {0} ret i32 %r"
    return "".join(f"define i32 @f{i}(i32 %x) {{ {body.format(i)} }}\n" for i in range(count))


def chain_of_calls(count: int) -> str:
    callers = (
        f"define internal i32 @f{i}(i32 %x) {{ call void @use(i32 {i}) %r = call i32 @f{i + 1}(i32 %x) ret i32 %r }}\n"
        for i in range(count)
    )
    return _function(["%r = call i32 @f0(i32 %x) ret i32 %r"]) + "".join(callers) + f"declare i32 @f{count}(i32)"


def ring_of_calls(count: int) -> str:
    return "".join(
        f"define i32 @f{i}(ptr %p) {{ store i32 {i}, ptr %p %r = call i32 @f{(i + 1) % count}(ptr %p) ret i32 %r }}\n"
        for i in range(count)
    )


def many_calls_to_inline(count: int) -> str:
    return _chain(count, "{new} = call i32 @g(i32 {old}, i1 %c)") + _BRANCHING_CALLEE


def inlining_before_a_phi(count: int) -> str:
    arms = (f"b{i}: %v{i} = call i32 @g(i32 {i}, i1 %c) br label %end" for i in range(count))
    phi = ", ".join(f"[%v{i}, %b{i}]" for i in range(count))
    end = f"end: %r = phi i32 [0, %entry], {phi} ret i32 %r"
    return _function([_switch("%x", (f"b{i}" for i in range(count)))], arms, [end]) + _BRANCHING_CALLEE


def many_exits(count: int) -> str:
    """Each uses another value of the loop."""
    tests = (
        f"b{i}: %v{i} = call i32 @get() %c{i} = icmp eq i32 %v{i}, %x br i1 %c{i}, label %e{i}, label %b{i + 1} "
        f"e{i}: call void @use(i32 %w{i}) ret i32 {i}"
        for i in range(count)
    )
    values = (f"%w{i} = call i32 @get()" for i in range(count))
    return _function(["br label %top top:"], values, ["br label %b0"], tests, [f"b{count}: br label %top"])


def many_globals(count: int) -> str:
    variables = "".join(f"@g{i} = internal global i32 {i}\n" for i in range(count))
    return variables + _chain(count, "{new} = load i32, ptr @g{i} store i32 {old}, ptr @g{i}")


def chain_of_structs(count: int) -> str:
    """Each holds the next, and the outermost is used first."""
    structs = "".join(f"%s{i} = type {{ %s{i + 1}, i8 }}\n" for i in range(count)) + f"%s{count} = type {{ i8 }}\n"
    return structs + _chain(count, "{new} = getelementptr %s{i}, ptr %p, i32 1 store i32 %x, ptr {new}", "ptr")
