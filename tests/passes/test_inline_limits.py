"""The inputs are too large to keep as files."""

import pytest

import qedopt

BRANCHING = "br i1 %c, label %a, label %b a: ret i32 1 b: ret i32 2"
STRAIGHT = "ret i32 1"


@pytest.mark.parametrize(
    ("entries", "attribute", "body", "is_inlined"),
    [
        (4096, "", BRANCHING, True),
        (4097, "", BRANCHING, False),
        (4097, "alwaysinline", BRANCHING, True),
        (4097, "", STRAIGHT, True),
    ],
)
def test_a_block_before_a_huge_phi_is_split_only_on_demand(entries, attribute, body, is_inlined):
    cases = " ".join(f"i32 {i}, label %end" for i in range(entries - 1))
    module = qedopt.parse(f"""
        define i32 @g(i1 %c) {attribute} {{ {body} }}
        define i32 @f(i32 %x, i1 %c) {{
        entry: switch i32 %x, label %arm [{cases}]
        arm: %v = call i32 @g(i1 %c) br label %end
        end: %r = phi i32 {"[0, %entry], " * (entries - 1)} [%v, %arm] ret i32 %r
        }}""")
    qedopt.optimize(module, "inline")
    assert ("call i32 @g" not in str(module)) == is_inlined
