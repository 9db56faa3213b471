"""Ask how often a loop runs, how its address moves, and whether its index stays in bounds."""

import qedopt
from qedopt.analysis import ScalarEvolution, loops_of

function = qedopt.parse("""
define void @clear(ptr %array, i64 %length) {
entry:
  %is_empty = icmp eq i64 %length, 0
  br i1 %is_empty, label %exit, label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %address = getelementptr i32, ptr %array, i64 %i
  store i32 0, ptr %address
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %length
  br i1 %more, label %body, label %exit
exit:
  ret void
}""").function("clear")

(loop,) = loops_of(function)
evolution = ScalarEvolution(function)
i, address, length = (evolution.of(function.value(name)) for name in ("i", "address", "length"))

print("backedges taken:", evolution.backedge_taken_count(loop))
print("address:", address)
print("first address:", evolution.init(address, loop))
print("next address:", evolution.post_increment(address, loop))
print("last index:", evolution.after_loops(i))
print("always in bounds:", evolution.is_known_predicate("ult", i, length))
