"""Unusual IR that the verifier must accept, and that must come out as text which opt can read."""

import subprocess

import pytest

import qedopt

HEADER = "declare i32 @g() define i32 @f(i1 %c, ptr %p) personality ptr @g "
INVOKE = "x: %a = invoke i32 @g() to label %n unwind label %u n: ret i32 0"
PAD = "landingpad i8 cleanup ret i32 0"
JUMPS = "define void @jumps(i8 %bb1) { br label %1 1: ret void } "
CASES = {
    "invoke used in dead code": f"{{ br i1 %c, label %x, label %n {INVOKE} u: {PAD} dead: ret i32 %a }}",
    "invoke in a phi from dead code": f"{{ ret i32 0 {INVOKE} u: phi i32 [ %a, %x ] {PAD} }}",
    "invoke before a loop": "{ %a = invoke i32 @g() to label %h unwind label %u h: phi i32 [ %a, %0 ], [ %a, %h ] "
    f"br i1 %c, label %h, label %x x: ret i32 %a u: {PAD} }}",
    "region marker in a funclet": "{ ret i32 0 l: %a = cleanuppad within none [] invoke void @llvm.seh.scope.end() "
    "to label %x unwind label %m x: unreachable m: cleanuppad within %a [] unreachable }",
    "equal tbaa types": '{ load i8, ptr %p, !tbaa !{!1, !2, i64 4} ret i32 0 } !0 = !{!"a", !{}} '
    '!1 = !{!"s", !0, i64 0, !0, i64 4} !2 = !{!"a", !{}}',
    "sized tbaa types": '{ load i8, ptr %p, !tbaa !{!1, !0, i64 1, i64 1} ret i32 0 } !0 = !{!{}, i64 1, !"a"} '
    '!1 = !{!{}, i64 3, !"s", !0, i64 0, i64 1, !0, i64 1, i64 1, !0, i64 2, i64 1}',
    "intrinsic in metadata": "{ call void @llvm.own(metadata ptr @llvm.trap) ret i32 0 } declare void @llvm.trap() "
    "declare void @llvm.own(metadata)",
    "scalable atomic": "{ load atomic <vscale x 2 x i32>, ptr %p unordered, align 8 ret i32 0 }",
    "tile as an argument": "{ %a = load x86_amx, ptr %p call void %p(x86_amx %a) ret i32 0 }",
    "recovered slot": "{ %a = alloca i8 call void (...) @llvm.localescape(ptr null, ptr %a) "
    "call ptr @llvm.localrecover(ptr @f, ptr %p, i32 1) ret i32 0 }",
    "equal required flag": '!llvm.module.flags = !{!0, !1} !0 = !{i32 3, !"b", !{!"a", !{i8 0}}} '
    '!1 = !{i32 1, !"a", !{i8 0}}',
    "attributes": 'declare void @f(i8 zeroext noext, ptr "frame-pointer"="some", target("dx.Padding", 4))',
    "alias named twice": "@g = global i8 0 @a = alias i8, getelementptr (i8, ptr @b, i64 ptrtoint (ptr @b to i64)) "
    "@b = alias i8, ptr @g",
    "resolver behind aliases": "define ptr @r() { ret ptr null } @i = ifunc void (), ptr @a "
    "@a = weak alias i8, ptr @b @b = alias i8, ptr @r",
    "late address in a function": "@t = constant ptr blockaddress(@jumps, %1) "
    + JUMPS
    + "define ptr @late() { %a = load ptr, ptr @t ret ptr %a }",
    "late address in metadata": "!n = !{!0} !0 = !{i64 ptrtoint (ptr blockaddress(@jumps, %1) to i64)} " + JUMPS,
}
TEXTS = {name: HEADER + text if text[0] == "{" else text for name, text in CASES.items()}


def optimized(text):
    module = qedopt.parse(text)
    qedopt.optimize(module, "instcombine")
    return str(module)


@pytest.mark.parametrize("name", TEXTS)
def test_it_is_accepted(name):
    qedopt.parse(optimized(TEXTS[name]))


@pytest.mark.parametrize("name", TEXTS)
def test_llvm_reads_it_before_and_after(name, llvm):
    for text in (TEXTS[name], optimized(TEXTS[name])):
        subprocess.run([llvm("llvm-as"), "-disable-output"], input=text.encode(), check=True)


def test_a_block_is_named_only_if_it_must_be_and_only_in_the_text():
    assert "blockaddress(@jumps, %1)" in str(qedopt.parse(TEXTS["late address in a function"]))
    module = qedopt.parse(TEXTS["late address in metadata"])
    assert "blockaddress(@jumps, %bb1_)" in str(module)
    assert [block.name for block in module.function("jumps").blocks] == ["", ""]


def test_a_long_chain_of_aliases():
    chain = "".join(f"@a{n} = alias i8, ptr @a{n + 1}\n" for n in range(5000))
    qedopt.parse(chain + "@a5000 = global i8 0")
    with pytest.raises(qedopt.SourceError, match="cycle"):
        qedopt.parse(chain + "@a5000 = alias i8, ptr @a2500")


def test_scopes_in_a_cycle_are_only_bad_debug_info():
    body = "add i8 0, 0, !dbg !DILocation(scope: !1) " * 2
    nodes = "!0 = distinct !DISubprogram() !1 = distinct !DILexicalBlock(scope: !1)"
    assert (
        not qedopt.parse(f"define void @f() !dbg !0 {{ {body} ret void }} {nodes}").function("f").had_sound_debug_info
    )
