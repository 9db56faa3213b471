"""Opcodes. They share one range of numbers with the intrinsics, which start above them.

Operands stand in the order of the text, with these exceptions:

    switch                value, default, then each case's constant and block
    call, invoke, callbr  arguments, bundle operands, successors, callee
    phi                   values only; the blocks are in `incoming`
    alloca                the count, always
    extract/insertvalue   values only; the rest is in `indices`
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i32

# Terminators. An unconditional `br` is JUMP.
RET: Final = 1
JUMP: Final = 2
BR: Final = 3
SWITCH: Final = 4
INDIRECTBR: Final = 5
INVOKE: Final = 6
CALLBR: Final = 7
RESUME: Final = 8
CATCHSWITCH: Final = 9
CATCHRET: Final = 10
CLEANUPRET: Final = 11
UNREACHABLE: Final = 12

# Arithmetic.
FNEG: Final = 13
ADD: Final = 14
SUB: Final = 15
MUL: Final = 16
UDIV: Final = 17
SDIV: Final = 18
UREM: Final = 19
SREM: Final = 20
SHL: Final = 21
LSHR: Final = 22
ASHR: Final = 23
AND: Final = 24
OR: Final = 25
XOR: Final = 26
FADD: Final = 27
FSUB: Final = 28
FMUL: Final = 29
FDIV: Final = 30
FREM: Final = 31

# Casts.
TRUNC: Final = 32
ZEXT: Final = 33
SEXT: Final = 34
FPTRUNC: Final = 35
FPEXT: Final = 36
FPTOUI: Final = 37
FPTOSI: Final = 38
UITOFP: Final = 39
SITOFP: Final = 40
PTRTOINT: Final = 41
PTRTOADDR: Final = 42
INTTOPTR: Final = 43
BITCAST: Final = 44
ADDRSPACECAST: Final = 45

# Other operations that touch no memory.
ICMP: Final = 46
FCMP: Final = 47
SELECT: Final = 48
FREEZE: Final = 49
GETELEMENTPTR: Final = 50
EXTRACTELEMENT: Final = 51
INSERTELEMENT: Final = 52
SHUFFLEVECTOR: Final = 53
EXTRACTVALUE: Final = 54
INSERTVALUE: Final = 55

# The rest.
PHI: Final = 56
ALLOCA: Final = 57
LOAD: Final = 58
STORE: Final = 59
FENCE: Final = 60
CMPXCHG: Final = 61
ATOMICRMW: Final = 62
VA_ARG: Final = 63
CALL: Final = 64
LANDINGPAD: Final = 65
CATCHPAD: Final = 66
CLEANUPPAD: Final = 67

# Constant expressions only.
DSO_LOCAL_EQUIVALENT: Final = 68
NO_CFI: Final = 69
PTRAUTH: Final = 70

NAMES: Final = (
    "- ret br br switch indirectbr invoke callbr resume catchswitch catchret cleanupret unreachable fneg add sub "
    "mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem trunc zext sext fptrunc fpext "
    "fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast addrspacecast icmp fcmp select freeze "
    "getelementptr extractelement insertelement shufflevector extractvalue insertvalue phi alloca load store "
    "fence cmpxchg atomicrmw va_arg call landingpad catchpad cleanuppad dso_local_equivalent no_cfi ptrauth "
).split()
BY_NAME: Final = {name: opcode for opcode, name in enumerate(NAMES) if opcode}

# The `predicate` of an atomicrmw is an index into this.
ATOMIC_OPERATIONS: Final = (
    "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin fmaximum fminimum "
    "uinc_wrap udec_wrap usub_cond usub_sat"
).split()


def is_terminator(opcode: i32) -> bool:
    return opcode <= UNREACHABLE


def is_binary(opcode: i32) -> bool:
    return opcode >= ADD and opcode <= FREM


def is_integer_binary(opcode: i32) -> bool:
    return opcode >= ADD and opcode <= XOR


def is_division(opcode: i32) -> bool:
    """Integer division or remainder: the arithmetic that can be undefined."""
    return opcode >= UDIV and opcode <= SREM


def is_shift(opcode: i32) -> bool:
    return opcode >= SHL and opcode <= ASHR


def is_test(opcode: i32) -> bool:
    return opcode == ICMP or opcode == FCMP or opcode == SWITCH


def is_cast(opcode: i32) -> bool:
    return opcode >= TRUNC and opcode <= ADDRSPACECAST


def is_pure(opcode: i32) -> bool:
    """Does the result follow from the operands alone, with no other effect?"""
    return opcode >= FNEG and opcode <= INSERTVALUE


def is_call(opcode: i32) -> bool:
    return opcode in (CALL, INVOKE, CALLBR)


def is_exception_pad(opcode: i32) -> bool:
    return opcode in (LANDINGPAD, CATCHPAD, CLEANUPPAD, CATCHSWITCH)


def is_commutative(opcode: i32) -> bool:
    return opcode in (ADD, MUL, AND, OR, XOR, FADD, FMUL)
