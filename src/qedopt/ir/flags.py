"""The bits of `Instruction.flags`."""

from __future__ import annotations

from typing import Final

from qedopt.ir import opcodes as op

NUW: Final = 1 << 0
NSW: Final = 1 << 1
EXACT: Final = 1 << 2
DISJOINT: Final = 1 << 3
NNEG: Final = 1 << 4
SAMESIGN: Final = 1 << 5
# An `inbounds` getelementptr always has NUSW too.
INBOUNDS: Final = 1 << 6
NUSW: Final = 1 << 7

REASSOC: Final = 1 << 8
NNAN: Final = 1 << 9
NINF: Final = 1 << 10
NSZ: Final = 1 << 11
ARCP: Final = 1 << 12
CONTRACT: Final = 1 << 13
AFN: Final = 1 << 14
FAST: Final = REASSOC | NNAN | NINF | NSZ | ARCP | CONTRACT | AFN

POISON_GENERATING: Final = NUW | NSW | EXACT | DISJOINT | NNEG | SAMESIGN | INBOUNDS | NUSW | NNAN | NINF
# Those that may be dropped at any time.
OPTIONAL: Final = POISON_GENERATING | FAST

VOLATILE: Final = 1 << 15
WEAK: Final = 1 << 16
CLEANUP: Final = 1 << 17
INALLOCA: Final = 1 << 18
SWIFTERROR: Final = 1 << 19
TAIL: Final = 1 << 20
MUSTTAIL: Final = 1 << 21
NOTAIL: Final = 1 << 22
# The last operand of this catchswitch or cleanupret is the block that it unwinds to.
UNWINDS_TO_BLOCK: Final = 1 << 23

# Two fields hold an atomic ordering; the second is for a cmpxchg that fails.
ORDERING_SHIFT: Final = 24
FAILURE_ORDERING_SHIFT: Final = 27
ATOMIC: Final = 7 << ORDERING_SHIFT
NOT_ATOMIC: Final = 0
UNORDERED: Final = 1
MONOTONIC: Final = 2
ACQUIRE: Final = 3
RELEASE: Final = 4
ACQ_REL: Final = 5
SEQ_CST: Final = 6
ORDERING_NAMES: Final = ["", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"]

# In the order that they are printed.
BY_NAME: Final = {
    "inbounds": INBOUNDS | NUSW,
    "nusw": NUSW,
    "nuw": NUW,
    "nsw": NSW,
    "exact": EXACT,
    "disjoint": DISJOINT,
    "nneg": NNEG,
    "samesign": SAMESIGN,
    "fast": FAST,
    "reassoc": REASSOC,
    "nnan": NNAN,
    "ninf": NINF,
    "nsz": NSZ,
    "arcp": ARCP,
    "contract": CONTRACT,
    "afn": AFN,
}
_TEXTS: Final[dict[int, str]] = {}


def allowed(opcode: int) -> int:
    """The optional flags that an opcode can have. A select, phi or call also needs a floating-point type."""
    if opcode in (op.ADD, op.SUB, op.MUL, op.SHL, op.TRUNC):
        return NUW | NSW
    if opcode == op.GETELEMENTPTR:
        return INBOUNDS | NUSW | NUW
    if opcode == op.ICMP:
        return SAMESIGN
    if opcode in (op.UDIV, op.SDIV, op.LSHR, op.ASHR):
        return EXACT
    if opcode == op.OR:
        return DISJOINT
    if opcode in (op.ZEXT, op.UITOFP):
        return NNEG
    if opcode in (op.CALL, op.SELECT, op.PHI, op.FCMP, op.FNEG, op.FPTRUNC, op.FPEXT):
        return FAST
    return FAST if opcode >= op.FADD and opcode <= op.FREM else 0


def text(flags: int) -> str:
    """The optional flags as printed, each after a space."""
    found = _TEXTS.get(flags)
    if found is None:
        found = ""
        rest = flags
        for name, bits in BY_NAME.items():
            if rest & bits == bits:
                found += " " + name
                rest &= ~bits
        _TEXTS[flags] = found
    return found
