"""Dominators against their definition, on seeded random graphs."""

import random

import pytest

import qedopt
from qedopt.ir import cfg
from qedopt.ir.dominators import dominators


def random_function(seed):
    generator = random.Random(seed)
    count = generator.randint(2, 14)
    blocks = []
    for number in range(count):
        targets = [f"label %b{generator.randrange(1, count)}" for _ in range(generator.choice([0, 1, 2, 2, 3]))]
        blocks.append(f"b{number}: indirectbr ptr null, [{', '.join(targets)}]")
    return qedopt.parse("define void @f() {\n" + "\n".join(blocks) + "\n}").function("f")


def reached(function, without_block=None, without_edge=None, start=None):
    seen = set()
    pending = [start or function.entry]
    while pending:
        block = pending.pop()
        if block not in seen and block is not without_block:
            seen.add(block)
            pending += [target for target in block.successors() if (block, target) != without_edge]
    return seen


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_a_dominator_lies_on_every_path(first_seed):
    for seed in range(first_seed, first_seed + 100):
        function = random_function(seed)
        tree = dominators(function)
        live = reached(function)
        assert set(tree.preorder) == live
        for first in function.blocks:
            around = reached(function, without_block=first)
            for second in function.blocks:
                assert tree.dominates(first, second) == (second not in around), seed
        for block in live:
            above = {other for other in live if other is not block and tree.dominates(other, block)}
            assert above == {other for other in live if block.idom and tree.dominates(other, block.idom)}, seed
            assert set(tree.children(block)) == {other for other in live if other.idom is block}, seed


def test_a_dominating_edge_lies_on_every_path():
    for seed in range(150):
        function = random_function(seed)
        tree = dominators(function)
        for source in tree.preorder:
            for target in source.successors():
                around = reached(function, without_edge=(source, target))
                is_single = source.successors().count(target) == 1
                for block in tree.preorder:
                    assert tree.edge_dominates(source, target, block) == (is_single and block not in around), seed


def test_the_tree_is_kept_until_an_edge_changes():
    text = "define void @f() { e: br i1 true, label %a, label %b a: br label %b b: ret void }"
    function = qedopt.parse(text).function("f")
    tree = dominators(function)
    assert dominators(function) is tree
    assert function.block("b").idom is function.entry
    cfg.replace_with_jump(function.entry, function.block("a"))
    assert dominators(function) is not tree
    assert function.block("b").idom is function.block("a")


def test_the_order_and_the_cycles_of_a_graph():
    for seed in range(200):
        function = random_function(seed)
        live = reached(function)
        order = cfg.reverse_post_order(function)
        assert len(order) == len(live) and set(order) == live, seed
        assert cfg.unreachable_blocks(function) == [block for block in function.blocks if block not in live], seed
        edges = [(block, target) for block in order for target in block.successors()]
        back_edges = [(block, target) for block, target in edges if order.index(target) <= order.index(block)]
        assert all(block in reached(function, start=target) for block, target in back_edges), seed
        assert cfg.has_cycle(function) == bool(back_edges), seed


def test_the_list_of_reachable_instructions_follows_every_edit():
    function = qedopt.parse(
        "define i8 @f(i8 %x) { entry: %a = add i8 %x, 1 br label %on on: ret i8 0 off: %b = add i8 %x, 2 ret i8 %b }"
    ).function("f")

    def names():
        return [each.name or each.opcode_name for each in cfg.reachable_instructions(function)]

    assert names() == ["a", "br", "ret"]
    function.value("a").erase()
    assert names() == ["br", "ret"]
    function.value("b").clone().insert_before(function.entry.terminator)
    assert names() == ["add", "br", "ret"]
    function.entry.terminator.set_operand(0, function.block("off"))
    assert names() == ["add", "br", "b", "ret"]
