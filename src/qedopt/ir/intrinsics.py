"""The intrinsics that qedopt understands. Their numbers continue those of the opcodes."""

from __future__ import annotations

from typing import Final

from qedopt.ir.intrinsic_table import ROWS

FIRST: Final = 100
# Every llvm.experimental.constrained.* intrinsic; `stem_of` tells which.
CONSTRAINED: Final = FIRST

# Integers.
ABS: Final = 101
SMAX: Final = 102
SMIN: Final = 103
UMAX: Final = 104
UMIN: Final = 105
SCMP: Final = 106
UCMP: Final = 107
BSWAP: Final = 108
BITREVERSE: Final = 109
CTPOP: Final = 110
CTLZ: Final = 111
CTTZ: Final = 112
FSHL: Final = 113
FSHR: Final = 114
CLMUL: Final = 115
SADD_WITH_OVERFLOW: Final = 116
UADD_WITH_OVERFLOW: Final = 117
SSUB_WITH_OVERFLOW: Final = 118
USUB_WITH_OVERFLOW: Final = 119
SMUL_WITH_OVERFLOW: Final = 120
UMUL_WITH_OVERFLOW: Final = 121
SADD_SAT: Final = 122
UADD_SAT: Final = 123
SSUB_SAT: Final = 124
USUB_SAT: Final = 125
SSHL_SAT: Final = 126
USHL_SAT: Final = 127
SMUL_FIX: Final = 128
UMUL_FIX: Final = 129
SMUL_FIX_SAT: Final = 130
UMUL_FIX_SAT: Final = 131
SDIV_FIX: Final = 132
UDIV_FIX: Final = 133
SDIV_FIX_SAT: Final = 134
UDIV_FIX_SAT: Final = 135

# Floating point.
FABS: Final = 136
SQRT: Final = 137
FLOOR: Final = 138
CEIL: Final = 139
TRUNC: Final = 140
RINT: Final = 141
NEARBYINT: Final = 142
ROUND: Final = 143
ROUNDEVEN: Final = 144
CANONICALIZE: Final = 145
SIN: Final = 146
COS: Final = 147
TAN: Final = 148
ASIN: Final = 149
ACOS: Final = 150
ATAN: Final = 151
SINH: Final = 152
COSH: Final = 153
TANH: Final = 154
EXP: Final = 155
EXP2: Final = 156
EXP10: Final = 157
LOG: Final = 158
LOG2: Final = 159
LOG10: Final = 160
COPYSIGN: Final = 161
MINNUM: Final = 162
MAXNUM: Final = 163
MINIMUM: Final = 164
MAXIMUM: Final = 165
MINIMUMNUM: Final = 166
MAXIMUMNUM: Final = 167
POW: Final = 168
ATAN2: Final = 169
FMA: Final = 170
FMULADD: Final = 171
POWI: Final = 172
LDEXP: Final = 173
FREXP: Final = 174
MODF: Final = 175
SINCOS: Final = 176
SINCOSPI: Final = 177
LROUND: Final = 178
LLROUND: Final = 179
LRINT: Final = 180
LLRINT: Final = 181
FPTOSI_SAT: Final = 182
FPTOUI_SAT: Final = 183
IS_FPCLASS: Final = 184
FPTRUNC_ROUND: Final = 185
ARITHMETIC_FENCE: Final = 186
CONVERT_FROM_FP16: Final = 187
CONVERT_TO_FP16: Final = 188

# Vectors.
REDUCE_ADD: Final = 189
REDUCE_MUL: Final = 190
REDUCE_AND: Final = 191
REDUCE_OR: Final = 192
REDUCE_XOR: Final = 193
REDUCE_SMAX: Final = 194
REDUCE_SMIN: Final = 195
REDUCE_UMAX: Final = 196
REDUCE_UMIN: Final = 197
REDUCE_FMAX: Final = 198
REDUCE_FMIN: Final = 199
REDUCE_FMAXIMUM: Final = 200
REDUCE_FMINIMUM: Final = 201
REDUCE_FADD: Final = 202
REDUCE_FMUL: Final = 203
VECTOR_REVERSE: Final = 204
VECTOR_EXTRACT: Final = 205
VECTOR_INSERT: Final = 206
GET_ACTIVE_LANE_MASK: Final = 207
STEPVECTOR: Final = 208
VSCALE: Final = 209
MASKED_LOAD: Final = 210
MASKED_STORE: Final = 211
MASKED_GATHER: Final = 212
MASKED_SCATTER: Final = 213

# Memory.
MEMCPY: Final = 214
MEMCPY_INLINE: Final = 215
MEMMOVE: Final = 216
MEMSET: Final = 217
MEMSET_INLINE: Final = 218
LIFETIME_START: Final = 219
LIFETIME_END: Final = 220
INVARIANT_START: Final = 221
INVARIANT_END: Final = 222
LAUNDER_INVARIANT_GROUP: Final = 223
STRIP_INVARIANT_GROUP: Final = 224
PTRMASK: Final = 225
THREADLOCAL_ADDRESS: Final = 226
OBJECTSIZE: Final = 227
STACKSAVE: Final = 228
STACKRESTORE: Final = 229
VA_START: Final = 230
VA_END: Final = 231
VA_COPY: Final = 232

# Hints and traps.
ASSUME: Final = 233
EXPECT: Final = 234
EXPECT_WITH_PROBABILITY: Final = 235
IS_CONSTANT: Final = 236
DONOTHING: Final = 237
SIDEEFFECT: Final = 238
NOALIAS_SCOPE_DECL: Final = 239
GUARD: Final = 240
TRAP: Final = 241
UBSANTRAP: Final = 242

LIMIT: Final = 243

# In the order of the numbers above.
_STEMS: Final = (
    "experimental.constrained abs smax smin umax umin scmp ucmp bswap bitreverse ctpop ctlz cttz fshl fshr clmul "
    "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow "
    "umul.with.overflow sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat smul.fix umul.fix smul.fix.sat "
    "umul.fix.sat sdiv.fix udiv.fix sdiv.fix.sat udiv.fix.sat fabs sqrt floor ceil trunc rint nearbyint round "
    "roundeven canonicalize sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 copysign "
    "minnum maxnum minimum maximum minimumnum maximumnum pow atan2 fma fmuladd powi ldexp frexp modf sincos "
    "sincospi lround llround lrint llrint fptosi.sat fptoui.sat is.fpclass fptrunc.round arithmetic.fence "
    "convert.from.fp16 convert.to.fp16 vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or "
    "vector.reduce.xor vector.reduce.smax vector.reduce.smin vector.reduce.umax vector.reduce.umin "
    "vector.reduce.fmax vector.reduce.fmin vector.reduce.fmaximum vector.reduce.fminimum vector.reduce.fadd "
    "vector.reduce.fmul vector.reverse vector.extract vector.insert get.active.lane.mask stepvector vscale "
    "masked.load masked.store masked.gather masked.scatter memcpy memcpy.inline memmove memset memset.inline "
    "lifetime.start lifetime.end invariant.start invariant.end launder.invariant.group strip.invariant.group "
    "ptrmask threadlocal.address objectsize stacksave stackrestore va_start va_end va_copy assume expect "
    "expect.with.probability is.constant donothing sideeffect experimental.noalias.scope.decl experimental.guard "
    "trap ubsantrap "
).split()
BY_STEM: Final = {name: FIRST + index for index, name in enumerate(_STEMS) if index}


def stem(intrinsic: int) -> str:
    """Its name without `llvm.` and the types: `umax`."""
    return _STEMS[intrinsic - FIRST]


def stem_of(name: str) -> str:
    """The stem of a function's name, if the table has that intrinsic, or else ""."""
    if not name.startswith("llvm."):
        return ""
    candidate = name[5:]
    while candidate and candidate not in ROWS:
        candidate = candidate.rpartition(".")[0]
    # Only an intrinsic with a type to choose has anything after its stem.
    has_suffix = candidate != "" and len(candidate) + 5 < len(name)
    return "" if has_suffix and ROWS[candidate][0].islower() else candidate


def identify(name: str) -> int:
    """The number for a function's name, or 0."""
    found = stem_of(name)
    return CONSTRAINED if found.startswith("experimental.constrained.") else BY_STEM.get(found, 0)


def is_memory_transfer_or_set(intrinsic: int) -> bool:
    """Operands: destination, source or byte, length, volatile."""
    return intrinsic >= MEMCPY and intrinsic <= MEMSET_INLINE


def is_min_or_max(intrinsic: int) -> bool:
    return intrinsic >= SMAX and intrinsic <= UMIN


def is_with_overflow(intrinsic: int) -> bool:
    return intrinsic >= SADD_WITH_OVERFLOW and intrinsic <= UMUL_WITH_OVERFLOW


def is_commutative(intrinsic: int) -> bool:
    """In its first two operands."""
    return (
        is_min_or_max(intrinsic)
        or (intrinsic >= MINNUM and intrinsic <= MAXIMUMNUM)
        or intrinsic in (SADD_SAT, UADD_SAT, FMA, FMULADD, CLMUL)
        or intrinsic in (SADD_WITH_OVERFLOW, UADD_WITH_OVERFLOW, SMUL_WITH_OVERFLOW, UMUL_WITH_OVERFLOW)
    )
