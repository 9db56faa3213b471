"""Signatures and attributes of the target-independent intrinsics.

In a signature, a capital stands for a type that is part of the name: I integer, F floating point (either may be a
vector), P pointer, V vector, A any. A digit tells two apart. `mask:T` is i1 in the shape of T, `lane:T` its lane,
`byte` the layout's byte, and `{A; B}` a struct. Attributes stand before a type; `imm` is immarg.
"""

from __future__ import annotations

from typing import Final

_ORDERED: Final = "nocallback nofree nosync nounwind willreturn"
_PURE: Final = _ORDERED + " memory(none)"
_SPECULATABLE: Final = _PURE + " speculatable"
_TOTAL: Final = _SPECULATABLE + " nocreateundeforpoison"
_CONVERGENT: Final = _PURE + " convergent"
_READS: Final = _ORDERED + " memory(read)"
_WRITES: Final = _ORDERED + " memory(write)"
_READS_ARGUMENTS: Final = _ORDERED + " memory(argmem:read)"
_WRITES_ARGUMENTS: Final = _ORDERED + " memory(argmem:write)"
_MARKS: Final = _ORDERED + " memory(argmem:readwrite)"
_HIDDEN: Final = _ORDERED + " memory(inaccessiblemem:readwrite)"
_LAUNDERS: Final = _HIDDEN + " speculatable"
_STRICT: Final = _HIDDEN + " strictfp"
_ASSUMES: Final = _ORDERED + " memory(inaccessiblemem:write)"
_COPIES: Final = "nocallback nofree nounwind willreturn memory(argmem:readwrite)"
_FILLS: Final = "nocallback nofree nounwind willreturn memory(argmem:write)"
_GUARDS: Final = "nocallback nofree nosync"
_TRAPS: Final = "cold noreturn nounwind memory(inaccessiblemem:write)"

_GROUPS: Final = [
    # Integers.
    ("abs", "I(I, imm i1)", _SPECULATABLE),
    ("smax smin umax umin", "I(I, I)", _TOTAL),
    ("scmp ucmp", "I(I2, I2)", _TOTAL),
    ("bswap bitreverse ctpop", "I(I)", _TOTAL),
    ("ctlz cttz", "I(I, imm i1)", _SPECULATABLE),
    ("fshl fshr", "I(I, I, I)", _TOTAL),
    ("clmul", "I(I, I)", _TOTAL),
    ("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow", "{I; mask:I}(I, I)", _TOTAL),
    ("smul.with.overflow umul.with.overflow", "{I; mask:I}(I, I)", _TOTAL),
    ("sadd.sat uadd.sat ssub.sat usub.sat", "I(I, I)", _TOTAL),
    ("sshl.sat ushl.sat", "I(I, I)", _SPECULATABLE),
    ("smul.fix umul.fix smul.fix.sat umul.fix.sat", "I(I, I, imm i32)", _SPECULATABLE),
    ("sdiv.fix udiv.fix sdiv.fix.sat udiv.fix.sat", "I(I, I, imm i32)", _PURE),
    # Floating point.
    ("fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize sin cos tan asin", "F(F)", _TOTAL),
    ("acos atan sinh cosh tanh exp exp2 exp10 log log2 log10", "F(F)", _TOTAL),
    ("copysign minnum maxnum minimum maximum minimumnum maximumnum pow atan2", "F(F, F)", _TOTAL),
    ("fma fmuladd", "F(F, F, F)", _TOTAL),
    ("powi ldexp", "F(F, I)", _TOTAL),
    ("frexp", "{F; I}(F)", _TOTAL),
    ("modf sincos sincospi", "{F; F}(F)", _TOTAL),
    ("lround llround lrint llrint fptosi.sat fptoui.sat", "I(F)", _TOTAL),
    ("is.fpclass", "mask:F(F, imm i32)", _TOTAL),
    ("fptrunc.round", "F(F2, metadata)", _SPECULATABLE),
    ("arithmetic.fence", "F(F)", _SPECULATABLE),
    ("convert.from.fp16", "F(i16)", _PURE),
    ("convert.to.fp16", "i16(F)", _PURE),
    # Vectors.
    ("vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.xor vector.reduce.smax vector.reduce.smin vector.reduce.umax", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.umin vector.reduce.fmax vector.reduce.fmin vector.reduce.fmaximum", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.fminimum", "lane:V(V)", _SPECULATABLE),
    ("vector.reduce.fadd vector.reduce.fmul", "lane:V(lane:V, V)", _SPECULATABLE),
    ("vector.reverse", "V(V)", _SPECULATABLE),
    ("vector.extract", "V(V2, imm i64)", _SPECULATABLE),
    ("vector.insert", "V(V, V2, imm i64)", _SPECULATABLE),
    ("get.active.lane.mask", "V(I, I)", _PURE),
    ("stepvector", "V()", _PURE),
    ("vscale", "I()", _SPECULATABLE),
    ("masked.load", "V(captures(none) P, mask:V, V)", _READS_ARGUMENTS),
    ("masked.store", "void(V, captures(none) P, mask:V)", _WRITES_ARGUMENTS),
    ("masked.gather", "V(V2, mask:V, V)", _READS),
    ("masked.scatter", "void(V, V2, mask:V)", _WRITES),
    # Memory.
    (
        "memcpy memcpy.inline",
        "void(noalias writeonly captures(none) P, noalias readonly captures(none) P2, I, imm i1)",
        _COPIES,
    ),
    ("memmove", "void(writeonly captures(none) P, readonly captures(none) P2, I, imm i1)", _COPIES),
    ("memset memset.inline", "void(writeonly captures(none) P, byte, I, imm i1)", _FILLS),
    ("lifetime.start lifetime.end", "void(captures(none) P)", _MARKS),
    ("invariant.start", "ptr(imm i64, captures(none) P)", _MARKS),
    ("invariant.end", "void(ptr, imm i64, captures(none) P)", _MARKS),
    ("launder.invariant.group", "P(P)", _LAUNDERS),
    ("strip.invariant.group", "P(P)", _SPECULATABLE),
    ("ptrmask", "P(P, I)", _SPECULATABLE),
    ("threadlocal.address", "nonnull P(nonnull P)", _SPECULATABLE),
    ("objectsize", "I(P, imm i1, imm i1, imm i1)", _SPECULATABLE),
    ("stacksave", "P()", _ORDERED),
    ("stackrestore", "void(P)", _ORDERED),
    ("va_start va_end", "void(P)", _ORDERED),
    ("va_copy", "void(P, P)", _ORDERED),
    # Hints and traps.
    ("assume", "void(noundef i1)", _ASSUMES),
    ("expect", "I(I, I)", _PURE),
    ("expect.with.probability", "I(I, I, imm double)", _PURE),
    ("is.constant", "i1(A)", _CONVERGENT),
    ("donothing", "void()", _PURE),
    ("sideeffect", "void()", _HIDDEN),
    ("experimental.noalias.scope.decl", "void(metadata)", _HIDDEN),
    ("experimental.guard", "void(i1, ...)", _GUARDS),
    ("trap", "void()", _TRAPS),
    ("ubsantrap", "void(imm i8)", _TRAPS),
    # Not understood, but their names start like those above.
    (
        "memcpy.element.unordered.atomic",
        "void(writeonly captures(none) P, readonly captures(none) P2, I, imm i32)",
        _MARKS,
    ),
    (
        "memmove.element.unordered.atomic",
        "void(writeonly captures(none) P, readonly captures(none) P2, I, imm i32)",
        _MARKS,
    ),
    ("memset.element.unordered.atomic", "void(writeonly captures(none) P, byte, I, imm i32)", _WRITES_ARGUMENTS),
]
_CONSTRAINED_GROUPS: Final = [
    ("fadd fsub fmul fdiv frem pow atan2", "F(F, F, metadata, metadata)"),
    ("fma fmuladd", "F(F, F, F, metadata, metadata)"),
    ("sqrt rint nearbyint exp exp2 log log2 log10", "F(F, metadata, metadata)"),
    ("sin cos tan asin acos atan sinh cosh tanh", "F(F, metadata, metadata)"),
    ("ceil floor round roundeven trunc", "F(F, metadata)"),
    ("maxnum minnum maximum minimum", "F(F, F, metadata)"),
    ("powi", "F(F, i32, metadata, metadata)"),
    ("ldexp", "F(F, I, metadata, metadata)"),
    ("fptosi fptoui lround llround", "I(F, metadata)"),
    ("lrint llrint", "I(F, metadata, metadata)"),
    ("sitofp uitofp", "F(I, metadata, metadata)"),
    ("fptrunc", "F(F2, metadata, metadata)"),
    ("fpext", "F(F2, metadata)"),
    ("fcmp fcmps", "mask:F(F, F, metadata, metadata)"),
]


def _rows() -> dict[str, tuple[str, str]]:
    rows = {stem: (signature, attributes) for stems, signature, attributes in _GROUPS for stem in stems.split()}
    for stems, signature in _CONSTRAINED_GROUPS:
        for stem in stems.split():
            rows["experimental.constrained." + stem] = (signature, _STRICT)
    return rows


# The signature and the function attributes, by stem.
ROWS: Final = _rows()
