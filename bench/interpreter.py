"""Time the interpreter on a loop of arithmetic, a loop of memory accesses and a short function, and the folder."""

import time

import qedopt
from qedopt.evaluate import folding
from qedopt.evaluate.interpreter.machine import interpret

REPEATS = 7
LOOP = """
define i32 @{name}() {{
entry:
  %array = alloca [16 x i32]
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %index = and i32 %i, 15
  {body}
  %next = add nuw i32 %i, 1
  %done = icmp eq i32 %next, 10000
  br i1 %done, label %out, label %loop
out:
  ret i32 %r
}}"""
BODIES = {
    "arithmetic": "%a = mul i32 %i, 77  %b = lshr i32 %a, %index  %r = xor i32 %a, %b",
    "memory": "%p = getelementptr inbounds i32, ptr %array, i32 %index  store i32 %i, ptr %p  %r = load i32, ptr %p",
}
SHORT = "define i32 @short(i32 %x) { %a = add nsw i32 3, 4  %b = mul i32 %a, %x  ret i32 %b }"


def microseconds(action, count=1):
    """The best CPU time of one call."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        for _ in range(count):
            action()
        times.append(time.process_time() - start)
    return min(times) / count * 1e6


def main():
    print("uncompiled" if folding.__file__.endswith(".py") else "compiled")
    module = qedopt.parse("\n".join([SHORT, *(LOOP.format(name=name, body=body) for name, body in BODIES.items())]))
    for name in BODIES:
        function = module.function(name)
        cost = microseconds(lambda function=function: interpret(function, [])) / interpret(function, []).steps
        print(f"{cost:6.2f} us a step, {name}")
    short = module.function("short")
    cache = {}
    print(f"{microseconds(lambda: interpret(short, [5], cache=cache), 2000):6.2f} us a run of three instructions")
    constant, variable, _ = short.instructions
    print(f"{microseconds(lambda: folding.fold(constant), 20000):6.2f} us a fold of an integer add")
    print(f"{microseconds(lambda: folding.fold(variable), 20000):6.2f} us where an operand is not constant")


if __name__ == "__main__":
    main()
