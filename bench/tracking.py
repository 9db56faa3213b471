"""Time value-tracking queries over a module in SSA form, such as the output of `qedopt -passes=sroa`."""

import argparse
import gc
import time

import qedopt
from qedopt.analysis import bit_tracking, overflow, range_tracking
from qedopt.analysis.compares import decide_icmp
from qedopt.ir import opcodes

REPEATS = 5


def best_time(query, rows):
    """One function's queries, repeated: like a pass, they find that function in the processor's cache."""
    columns = list(zip(*rows, strict=True))
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        list(map(query, *columns))
        times.append(time.perf_counter() - start)
    return min(times)


def operations(function):
    pure = [each for each in function.instructions if opcodes.is_pure(each.opcode)]
    return [(each,) for each in pure if each.type.is_integer and each.opcode != opcodes.ICMP]


def compares(function):
    return [
        (each.predicate, *each.operands, each, True) for each in function.instructions if each.opcode == opcodes.ICMP
    ]


def sums(function):
    wanted = (opcodes.ADD, opcodes.SUB)
    return [(each.opcode, *each.operands, True, each) for each in function.instructions if each.opcode in wanted]


def main(path):
    gc.disable()
    functions = qedopt.load(path).functions
    print(f"{sum(len(function.instructions) for function in functions):,} instructions\n")
    print("| Query | Asked of | µs a query |\n|---|---|---|")
    for query, subjects in [
        (bit_tracking.known_bits, operations),
        (range_tracking.constant_range, operations),
        (decide_icmp, compares),
        (overflow.cannot_overflow, sums),
    ]:
        batches = [rows for rows in map(subjects, functions) if rows]
        count = sum(map(len, batches))
        seconds = sum(best_time(query, rows) for rows in batches)
        print(f"| `{query.__name__}` | {count:,} {subjects.__name__} | {seconds / count * 1e6:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("module", help="a .ll file")
    main(parser.parse_args().module)
