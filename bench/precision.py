"""Print how often each integer transfer function gives the best possible result, over all operands of a small width."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from domains.operations import OPERATIONS, all_known_bits, all_ranges, best_known_bits, best_range_size, outcomes

KNOWN_BITS_WIDTH = 4
# Also that of the known bits of operations with three operands.
RANGE_WIDTH = 3


def is_best_known_bits(result, values):
    return result == best_known_bits(result.width, values)


def is_best_range(result, values):
    return result.size() == best_range_size(result.width, values)


def share(operation, transfer, domain, is_best):
    if transfer is None:
        return "-"
    width = KNOWN_BITS_WIDTH if domain is all_known_bits and operation.arity < 3 else RANGE_WIDTH
    cases = [is_best(transfer(*operands), values) for operands, values in outcomes(operation, width, domain) if values]
    # Rounded down, so that 100% means every case.
    return f"{100 * sum(cases) // len(cases)}%"


def main():
    """Operations that differ only in their flags share a row."""
    rows = {}
    for operation in OPERATIONS:
        name, _, flags = operation.name.partition(" ")
        if name == "x" or flags == "overflow":
            name, flags = operation.name, ""
        elif name == "icmp":
            flags = flags.rpartition(" ")[0]
        bits = share(operation, operation.on_bits, all_known_bits, is_best_known_bits)
        spans = share(operation, operation.on_ranges, all_ranges, is_best_range)
        rows.setdefault(name, []).append((flags or "none", bits, spans))
    print("| Operation | Flags | Known bits | Ranges |\n|---|---|---|---|")
    for name, variants in rows.items():
        flags, *columns = zip(*dict.fromkeys(variants), strict=True)
        cells = [column[0] if len(set(column)) == 1 else ", ".join(column) for column in columns]
        print(f"| `{name}` | {'' if len(flags) == 1 else ', '.join(flags)} | {cells[0]} | {cells[1]} |")


if __name__ == "__main__":
    main()
