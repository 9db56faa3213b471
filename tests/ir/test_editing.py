"""Use lists, the builder, and edits of the control-flow graph."""

import random
import textwrap

import pytest

import qedopt
from qedopt.domains import predicates
from qedopt.ir import cfg, constants, intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder

DIAMOND = """
define i32 @f(i32 %x, i1 %c) {
entry:
  %sum = add i32 %x, %x
  br i1 %c, label %left, label %right
left:
  %double = mul i32 %sum, 2
  br label %join
right:
  br label %join
join:
  %phi = phi i32 [ %double, %left ], [ %sum, %right ]
  ret i32 %phi
}
"""


@pytest.fixture
def f():
    function = qedopt.parse(DIAMOND).function("f")
    yield function
    qedopt.verify(function.module)


def names(values):
    return [value.name for value in values]


def test_the_end_of_the_phis_follows_edits(f):
    phi = f.value("phi")
    join, end = phi.block, phi.next
    assert join.first_non_phi() is end
    added = Builder(end).phi(types.I32)
    assert join.first_non_phi() is end
    added.erase()
    frozen = Builder(end).unary(op.FREEZE, f.value("x"))
    assert join.first_non_phi() is frozen
    phi.replace_and_erase(frozen)
    assert join.first_non_phi() is frozen


def test_users_have_one_entry_for_each_use(f):
    assert names(f.value("x").users()) == ["sum", "sum"]
    assert f.value("x").sole_user() is None
    assert f.value("double").sole_user() is f.value("phi")


def test_replacing_moves_every_use(f):
    f.value("sum").replace_and_erase(f.value("x"))
    assert names(f.value("x").users()) == ["double", "phi"]


def test_a_used_instruction_cannot_be_erased_or_retyped(f):
    with pytest.raises(ValueError, match="still used"):
        f.value("sum").erase()
    with pytest.raises(TypeError):
        f.value("sum").replace_all_uses_with(constants.TRUE)


def test_use_lists_follow_random_edits(f):
    generator = random.Random(1)
    builder = Builder(f.value("sum"))
    x = f.value("x")
    sources = [x] + [builder.unary(op.FREEZE, x) for _ in range(3)]
    users = []
    for _ in range(2000):
        old, new = generator.choices(sources, k=2)
        action = generator.randrange(4) if users else 0
        if action == 0:
            users.append(builder.binary(op.ADD, old, new))
        elif action == 1:
            generator.choice(users).set_operand(generator.randrange(2), new)
        elif action == 2:
            users.pop(generator.randrange(len(users))).erase()
        elif old is not x:
            old.replace_all_uses_with(new)
        expected = [user for user in f.instructions for operand in user.operands if operand is new]
        assert new.use_count == len(expected)
        if generator.random() < 0.2:
            assert sorted(map(id, new.users())) == sorted(map(id, expected))


def test_order_holds_after_many_insertions_at_one_place(f):
    builder = Builder(f.entry.terminator)
    made = [builder.unary(op.FREEZE, f.value("x")) for _ in range(300)]
    assert all(made[index].comes_before(made[index + 1]) for index in range(299))
    assert not made[1].comes_before(made[0])


def test_the_builder_gives_each_result_its_type(f):
    builder = Builder(f.block("right").terminator)
    x = f.value("x")
    slot = builder.alloca(types.struct([types.I8, types.I64]), name="slot")
    builder.store(x, builder.offset_pointer(slot, 4, name="field"))
    lanes = builder.load(types.vector(types.I32, 2), slot, name="lanes")
    mixed = builder.shuffle(lanes, lanes, [3, -1, 0], "mixed")
    builder.compare(predicates.EQ, mixed, mixed, name="equal")
    pair = builder.intrinsic(intrinsics.UADD_WITH_OVERFLOW, types.struct([types.I32, types.I1]), [x, x], name="pair")
    builder.resize(builder.extract_value(pair, [1], "carry"), types.I8, name="sum")
    expected = """
        %slot = alloca { i8, i64 }, align 8
        %field = getelementptr i8, ptr %slot, i64 4
        store i32 %x, ptr %field, align 4
        %lanes = load <2 x i32>, ptr %slot, align 8
        %mixed = shufflevector <2 x i32> %lanes, <2 x i32> %lanes, <3 x i32> <i32 3, i32 poison, i32 0>
        %equal = icmp eq <3 x i32> %mixed, %mixed
        %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %x, i32 %x)
        %carry = extractvalue { i32, i1 } %pair, 1
        %sum1 = zext i1 %carry to i8
    """
    assert [str(made) for made in builder.created] == textwrap.dedent(expected).strip().splitlines()


def test_splitting_a_block_renames_it_in_phis(f):
    cfg.split_block(f.value("double"), "rest")
    assert names(f.blocks) == ["entry", "left", "rest", "right", "join"]
    assert names(f.value("phi").incoming) == ["rest", "right"]


def test_folding_a_branch_and_deleting_what_it_cut_off(f):
    cfg.replace_with_jump(f.entry, f.block("right"))
    assert cfg.delete_unreachable_blocks(f)
    assert names(cfg.reverse_post_order(f)) == names(f.blocks) == ["entry", "right", "join"]
    assert names(f.value("phi").operands) == ["sum"]
    assert not cfg.delete_unreachable_blocks(f)


def test_making_a_block_unreachable_takes_it_out_of_phis(f):
    cfg.make_unreachable(f.value("double"))
    assert [str(instruction) for instruction in f.block("left")] == ["unreachable"]
    assert names(f.block("join").predecessors()) == names(f.value("phi").incoming) == ["right"]


def test_a_debug_record_outlives_its_value():
    record = "#dbg_value(i8 %next, !DILocalVariable(scope: !0), !DIExpression(), !DILocation(scope: !0))"
    text = f"define void @f(i8 %x) {{ %next = add i8 %x, 3 {record} ret void }} !0 = distinct !DISubprogram()"
    function = qedopt.parse(text).function("f")
    function.value("next").erase()
    assert "#dbg_value(i8 %x, !0, !DIExpression(DW_OP_plus_uconst, 3, DW_OP_stack_value)" in str(function)


def test_a_debug_record_takes_no_offset_that_is_too_wide_for_dwarf():
    record = "#dbg_value(ptr %far, !DILocalVariable(scope: !0), !DIExpression(), !DILocation(scope: !0))"
    body = f"%far = getelementptr i8, ptr %p, i128 {1 << 64} {record} ret void"
    text = f'target datalayout = "p:128:128" define void @f(ptr %p) {{ {body} }} !0 = distinct !DISubprogram()'
    function = qedopt.parse(text).function("f")
    function.value("far").erase()
    assert "#dbg_value(ptr poison, !0, !DIExpression()," in str(function)


def test_the_list_of_operands_follows_every_edit():
    function = qedopt.parse(DIAMOND).functions[0]
    phi, x, total, double = map(function.value, ("phi", "x", "sum", "double"))
    operands = phi.operands
    phi.swap_operands()
    assert operands == [total, double]
    phi.set_operand(0, x)
    phi.add_incoming(double, function.entry)
    assert operands == [x, double, double]
    double.replace_all_uses_with(total)
    phi.remove_incoming(0)
    assert operands == [total, total] == list(phi.inputs)
    assert phi.uses(total) and not phi.uses(x)
