"""Write a fold, prove it, and use it. From the shell:

qedopt prove even_product.rules
qedopt --rules even_product.rules -passes=instcombine in.ll
"""

from pathlib import Path

import qedopt

RULES = Path(__file__).with_name("even_product.rules")

# One of two neighbouring integers is even. A first attempt claims too much, and gets a counterexample.
(attempt,) = qedopt.prove("multiple_of_four: and (mul x, (add x, 1)), 3 => 0", small=True)
print(attempt)

(verdict,) = qedopt.prove(RULES)
print(verdict)

module = qedopt.parse("""
define i32 @parity(i32 %n) {
  %next = add i32 %n, 1
  %product = mul i32 %next, %n
  %low = and i32 %product, 1
  ret i32 %low
}""")
qedopt.optimize(module, "instcombine", rules=RULES, trace=print)
print(module.function("parity"))
