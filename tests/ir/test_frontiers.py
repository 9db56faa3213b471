"""Frontiers and post-dominators against their definitions, on random graphs."""

import random

import qedopt
from qedopt.ir.dominators import dominators
from qedopt.ir.frontiers import dominance_frontiers
from qedopt.ir.post_dominators import PostDominatorTree


def random_function(choose):
    count = choose.randint(2, 12)
    lines = ["define void @f(i32 %x) {"]
    for index in range(count):
        targets = [f"label %b{choose.randrange(1, count)}" for _ in range(choose.choice([0, 1, 2, 2, 3]))]
        cases = " ".join(f"i32 {number}, {target}" for number, target in enumerate(targets[1:]))
        lines += [f"b{index}:", f"switch i32 %x, {targets[0]} [{cases}]" if targets else "ret void"]
    return qedopt.parse("\n".join([*lines, "}"])).function("f")


def test_iterated_frontiers():
    choose = random.Random(1)
    for _ in range(300):
        tree = dominators(random_function(choose))
        frontiers = dominance_frontiers(tree)
        for _ in range(3):
            starts = choose.choices(tree.preorder, k=2)
            expected = set()
            for _ in tree.preorder:
                expected |= {
                    target
                    for block in [*starts, *expected]
                    for source in tree.preorder[block.tree_enter : block.tree_leave]
                    for target in source.successors()
                    if target is block or not tree.dominates(block, target)
                }
            found = frontiers.iterated([block.tree_enter for block in starts])
            assert found == sorted(block.tree_enter for block in expected)


def can_leave(start, avoided, exits):
    seen = [start]
    for block in seen:
        seen += [successor for successor in block.successors() if successor not in seen and successor is not avoided]
    return any(block in exits for block in seen)


def test_post_dominators():
    choose = random.Random(2)
    for _ in range(300):
        function = random_function(choose)
        tree = PostDominatorTree(function)
        for block in function.blocks:
            above = [block]
            while tree.parent(above[-1]) is not None:
                above.append(tree.parent(above[-1]))
            assert set(above[1:]) == {other for other in function.blocks if not can_leave(block, other, tree.exits)}
