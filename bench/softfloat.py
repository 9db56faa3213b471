"""Time softfloat's arithmetic on doubles. Exits with 1 if an fma misses its target, which assumes a compiled build."""

import random
import sys
import time

from qedopt.softfloat import BINARY64, Rounding, add, arithmetic, div, fma, mul, sqrt

FMA_TARGET_MICROSECONDS = 2.0
CALLS = 20_000
REPEATS = 15


def random_double(generator, signed):
    """A full significand and an exponent within 30 of zero, so that terms overlap and results need rounding."""
    negative = signed and generator.random() < 0.5
    return BINARY64.pack(negative, BINARY64.integer_bit | generator.getrandbits(52), generator.randint(-30, 30) - 52)


def microseconds_per_call(operation, arity):
    """The best CPU time of several runs, including the cost of calling from Python."""
    generator = random.Random(0)
    calls = [
        (BINARY64, *(random_double(generator, operation is not sqrt) for _ in range(arity)), Rounding.NEAREST_EVEN)
        for _ in range(CALLS)
    ]
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        for arguments in calls:
            operation(*arguments)
        times.append(time.process_time() - start)
    return min(times) / CALLS * 1e6


def main():
    print("uncompiled" if arithmetic.__file__.endswith(".py") else "compiled")
    costs = {}
    for operation, arity in [(add, 2), (mul, 2), (div, 2), (sqrt, 1), (fma, 3)]:
        costs[operation] = microseconds_per_call(operation, arity)
        print(f"{operation.__name__:5}{costs[operation]:6.2f} us")
    return 0 if costs[fma] < FMA_TARGET_MICROSECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
