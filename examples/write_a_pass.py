"""Write a pass in Python, put it in a pipeline, and prove what it did to a function."""

import copy

import qedopt
from qedopt.analysis import constant_range


@qedopt.register_pass("narrow-division")
def narrow_division(function: qedopt.Function) -> None:
    """Divide in 32 bits where both operands fit, which is faster on many processors."""
    for instruction in function.instructions:
        found = qedopt.match("udiv x:i64, y if !is_vector(x)", instruction)
        if found and all(constant_range(found[name], instruction).unsigned_max() < 2**32 for name in "xy"):
            builder = qedopt.Builder(instruction)
            x, y = (builder.cast("trunc", found[name], "i32", flags="nuw") for name in "xy")
            quotient = builder.cast("zext", builder.binary("udiv", x, y), "i64", name=instruction.name)
            qedopt.replace_uses(instruction, quotient)
            qedopt.erase(instruction)


before = qedopt.parse("""
define i64 @average(i64 %packed, i64 %count) {
entry:
  %total = lshr i64 %packed, 40
  %is_small = icmp ult i64 %count, 1000
  br i1 %is_small, label %small, label %large
small:
  %quick = udiv i64 %total, %count
  ret i64 %quick
large:
  %slow = udiv i64 %total, %count
  ret i64 %slow
}""")
after = copy.copy(before)
qedopt.optimize(after, "instsimplify,narrow-division,dce")
print(after.function("average"))
print(qedopt.check(before.function("average"), after.function("average"), timeout=60))
