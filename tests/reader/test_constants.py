"""Equal constants are one object, which passes rely on."""

import pytest

import qedopt


@pytest.mark.parametrize(
    ("number", "struct"),
    [
        ("i32 1065353216", "{ float, i32 } { float 1.0, i32 3 }"),
        ("float 0.0", "{ i64, float } { i64 4294967296, float 2.0 }"),
    ],
)
def test_a_number_is_one_object_on_both_sides_of_a_struct_that_mixes_types(number, struct):
    before, _, after = qedopt.parse(f"@a = global {number} @s = global {struct} @b = global {number}").variables
    assert before.initializer is after.initializer
