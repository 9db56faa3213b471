"""A line that repeats an earlier one is copied from it. That must never show."""

import random
from pathlib import Path

import pytest

import qedopt

HEAD = """\
%0 = type { i32 }
%pair = type { i32, i32 }
declare void @take(i32, i32)
declare void @"odd%a"(i32)
!0 = !{}
!1 = !{i32 1}
define void @f(i32 %a, i32 %b, i64 %wide, ptr %p, ptr %q, i1 %c) {
"""
TRANSFORMS = sorted((Path(__file__).parent.parent / "transforms").rglob("*.ll"))


def outcome(text):
    try:
        return str(qedopt.parse(text))
    except qedopt.SourceError as error:
        return error.line, error.column, error.message


def unshared(text):
    """A comment of its own on each line leaves nothing to copy from."""
    return "".join(f"{line} ;{number}\n" for number, line in enumerate(text.split("\n")))


@pytest.mark.parametrize(
    "body",
    [
        "%x = sub i32 %a, %a\n%y = sub i32 %a, %b\n%z = sub i32 %b, %a",
        "call void %p(ptr %p, ptr %q)\ncall void %q(ptr %p, ptr %p)\ncall void %q(ptr %p, ptr null)",
        "%x = load i32, ptr %p\n%y = load i32, ptr %q\n, align 1\n%z = load i32, ptr %q\n, !tag !0",
        "%y = load i32, ptr %q\n, align 1\n%x = load i32, ptr %q\n%z = load i32, ptr %q",
        'call void @take(i32 %a, i32 %b)\ncall void @take(i32 %b, i32 %a)\nnounwind\n[ "tag"() ]',
        '%x = add i32 %"a", 1 ; %a\n%y = add i32 %"a", 1 ; %b',
        'call void @"odd%a"(i32 %"a")\ncall void @"odd%b"(i32 %"a")',
        "%x = add i32 %a, 1 /*\n; */\n%y = add i32 %b, 1 /*\n%z = add i32 %a, 2 */",
        "%x = add i32 %a, 1 ; %123456789012345\n%y = add i32 %b, 1 ; %123456789012345",
        "%x = alloca %pair\n%y = alloca %0\n%pair = alloca %pair\n%z = load i8, ptr %pair\n%w = load i8, ptr %x",
        "%x = add i32 %a, 1, !tag !0\n%y = add i32 %a, 1, !tag !1\n%z = add i32 %a, 1, !dbg !7",
        "%x = add i32 %a, 1, !dbg !0\n%y = add i32 %a, 1, !dbg !7",
        "%x = add i32 %a, 1, !tag !0\n%y = add i32 %a, 1, !dbg !1\n%z = add i32 %a, 1, !tag !0",
        "br label %br\nbr:\nbr label %br.i32\nbr.i32:\nbr label %i32\ni32:",
        "%x = add i32 %a, 1\n%y = add i32 %wide, 1",
        "%x = add i32 %a, 1\n%y = add i32 %missing, 1",
        "%x = add i32 %a, 1\n%x = add i32 %b, 1",
        "%x= add i32 %a, 1\n= add i32 %a, 1",
        'store i32 %a, ptr %p\n%"x"store i32 %a, ptr %p',
        "store i32 %a, ptr %p\n%x = store i32 %a, ptr %p",
        "br label %one\none:\nbr label %a\ntwo:",
        "br label %one\none:\n%x = phi i32 [ %a, %1 ]\nbr label %two\ntwo:\n%y = phi i32 [ %b, %one ]",
        "br i1 %c, label %one, label %two\none:\nbr i1 %c, label %two, label %two\ntwo:",
    ],
)
def test_copies_agree_with_the_full_reader(body):
    text = f"{HEAD}{body}\nret void\n}}\n"
    assert outcome(text) == outcome(unshared(text))


TAGS = """\
!2 = !{!"root"}
!3 = !{!"int", !2, i64 0}
!4 = !{!3, !3, i64 0}
!5 = !{!"long", !2, i64 0}
!6 = !{!5, !5, i64 0}
"""


@pytest.mark.parametrize(
    "ending",
    [
        ", !tbaa !{}",
        ", !tbaa !{}, !tag !0",
        ", !tag !0, !tbaa !{}",
        ", !tag !{0}, !tbaa !{0}",
        ", !tbaa !4, !tbaa !{}",
        ", !tbaa  !4 ; !tbaa !{}",
        " ; !tbaa !{}",
        ", !tbaa !{}\n, !tag !0",
        ", !tbaa !{}\r",
    ],
)
@pytest.mark.parametrize("last", [3, 4, 1, 9])
def test_a_copy_has_its_own_access_tag(ending, last):
    """Node 3 is a tag in the older form, 1 is no tag, and 9 is not defined."""
    body = "".join(f"store i32 %a, ptr %p{ending.format(tag)}\n" for tag in [4, 4, 4, 6, 4, last])
    text = f"{HEAD}{body}ret void\n}}\n{TAGS}"
    assert outcome(text) == outcome(unshared(text.replace("\r", "")))


def test_a_copy_has_its_own_operands():
    module = qedopt.parse(f"{HEAD}%x = sub i32 %a, %b\n%y = sub i32 %b, %a\n%z = sub i32 %x, %y\nret void\n}}\n")
    function = module.function("f")
    qedopt.set_operand(function.value("y"), 0, function.value("x"))
    assert [str(function.value(name)) for name in "xyz"] == [
        "%x = sub i32 %a, %b",
        "%y = sub i32 %x, %a",
        "%z = sub i32 %x, %y",
    ]


@pytest.mark.parametrize("path", random.Random(0).sample(TRANSFORMS, 40), ids=lambda path: path.stem)
def test_files_read_the_same_without_copies(path):
    text = path.read_text("utf-8", "replace")
    assert outcome(text) == outcome(unshared(text))
