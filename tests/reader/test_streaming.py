"""A module that is read a function at a time gives what it gives when it is read whole."""

import pytest

from qedopt.driver.runner import Runner
from qedopt.ir.errors import InputError
from qedopt.passes.pipeline import parse_pipeline

# Keeps the functions on its two sides out of one batch.
GAP = "; " + "-" * 20_000 + "\n"
PARTS = [
    "@table = constant [1 x ptr] [ptr blockaddress(@jumps, %3)]",
    "define ptr @loads_early() { %a = load ptr, ptr @table ret ptr %a }",
    "define ptr @mentions_early() { ret ptr blockaddress(@jumps, %4) }",
    "define ptr @mentions_dead() { ret ptr blockaddress(@jumps, %5) }",
    """define i32 @jumps(ptr %to, i32 %x) {
      %1 = add i32 %x, 0
      %2 = add i32 %1, 0
      indirectbr ptr %to, [label %3, label %4]
    3: ret i32 %2
    4: call void @loads_late() unreachable
    5: ret i32 9
    }""",
    "define ptr @loads_late() { %a = load ptr, ptr @table ret ptr %a }",
]


def optimized(text, passes, whole_module):
    return "".join(Runner(parse_pipeline(passes)).run_text(text.encode(), "in.ll", whole_module))


@pytest.mark.parametrize("passes", ["instcombine", "instcombine,simplifycfg", "instcombine,globaldce", "default<O1>"])
def test_addresses_of_blocks_across_functions(passes):
    text = f"\n{GAP}".join(PARTS)
    streamed = optimized(text, passes, False)
    assert streamed == optimized(text, passes, True)
    # Both loads are folded, and the block has lost two numbers. The late load makes it need a name.
    assert streamed.count("blockaddress(@jumps, %bb1)") == 3
    assert ("inttoptr (i32 1 to ptr)" in streamed) == ("simplifycfg" in passes or "default" in passes)


@pytest.mark.parametrize("whole_module", [False, True])
def test_the_address_of_a_missing_block_is_a_located_error(whole_module):
    text = f"define ptr @f() {{ ret ptr blockaddress(@g, %none) }}\n{GAP}define void @g() {{ ret void }}"
    with pytest.raises(InputError, match=r"in\.ll:1:40: error: '@g' has no block '%none'"):
        optimized(text, "instcombine", whole_module)
