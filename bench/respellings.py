"""Random changes to the text of a module. What comes out may be invalid: the caller reads it again."""

from __future__ import annotations

import re
from random import Random

_INTRINSIC_FAMILIES = (
    "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat".split(),
    "sadd.with uadd.with ssub.with usub.with smul.with umul.with".split(),
    "minnum maxnum minimum maximum minimumnum maximumnum copysign".split(),
    "fabs sqrt floor ceil trunc rint round canonicalize".split(),
    "ctpop bswap bitreverse".split(),
    "ctlz cttz abs".split(),
    "fshl fshr".split(),
    "scmp ucmp".split(),
)
_WIDTHS = (1, 2, 3, 7, 8, 13, 16, 32, 33, 63, 64, 65, 128)
_FLOAT_TYPES = ("half", "bfloat", "float", "double")
_LAYOUTS = ("E", "E-p:32:32-n32", "e-p:16:16-n8:16", "e-p:64:64:64:32", "e-p:32:32-i64:32", "e-i64:64-n8:16:32:64")

_POINTER_ATTRIBUTES = (
    "noundef, nonnull, noalias, readonly, writeonly, readnone, nofree, returned, byval(i32), align 8, captures(none), "
    "captures(address), captures(ret: address), dereferenceable(4), dereferenceable(16), dereferenceable_or_null(8), "
    "writable dereferenceable(8), dead_on_unwind, dead_on_return"
)
_FUNCTION_ATTRIBUTES = (
    "nounwind, willreturn, nounwind willreturn, noreturn, nofree, nosync, mustprogress, null_pointer_is_valid, "
    "memory(none), memory(read), memory(write), memory(argmem: read), memory(argmem: readwrite), "
    "memory(inaccessiblemem: readwrite), nounwind willreturn memory(read), nounwind willreturn memory(none), "
    "nounwind willreturn memory(argmem: write), nobuiltin, minsize"
)
_IN_A_LIST = r"(?= [%@][\w.]+[,)](?!.*\]| align))"
# A place in printed IR, and what may replace it.
_ANNOTATIONS = (
    *[(rf"\bptr{_IN_A_LIST}", [f"ptr {a}" for a in _POINTER_ATTRIBUTES.split(", ")])] * 2,
    (rf"\b(i\d+){_IN_A_LIST}", [r"\1 noundef", r"\1 returned", r"\1 range(\1 0, 2)", r"\1 range(\1 -3, 0)"]),
    (rf"(<\d+ x \w+>){_IN_A_LIST}", [r"\1 noundef"]),
    (r"(?<=call |fine )(<\d+ x \w+>)", [r"noundef \1"]),
    (rf"(<\d+ x (i\d+)>){_IN_A_LIST}", [r"\1 range(\2 0, 2)", r"\1 range(\2 -3, 0)"]),
    (r"(?<=call |fine )(half|float|double)", [r"noundef \1", r"nofpclass(nan) \1", r"nofpclass(nzero ninf) \1"]),
    (r"(?<=call |fine )(i\d+)", [r"noundef \1", r"range(\1 1, 0) \1", r"noundef range(\1 0, 9) \1"]),
    (r"(?<=call |fine )ptr", ["noundef ptr", "nonnull ptr", "align 4 ptr", "dereferenceable(4) ptr", "noalias ptr"]),
    (
        rf"\b(half|float|double){_IN_A_LIST}",
        [rf"\1 nofpclass({classes})" for classes in ("nan", "inf", "nzero", "zero sub", "ninf nnorm nsub", "snan")],
    ),
    *[(r"(?m)^((?:de|.*call )(?!.*@llvm).*\))", [rf"\1 {a}" for a in _FUNCTION_ATTRIBUTES.split(", ")])] * 2,
    (r"(?m)^(define .*\))", [r'\1 "denormal-fp-math"="preserve-sign"', r"\1 null_pointer_is_valid"]),
    (r"(= load (i\d+),.*)", [r"\1, !noundef !{}", r"\1, !range !{\2 0, \2 2}", r"\1, !range !{\2 -2, \2 0}"]),
    (r"(= load ptr,.*)", [r"\1, !noundef !{}", r"\1, !nonnull !{}", r"\1, !align !{i64 8}, !noundef !{}"]),
    (r"\balign \d+", ["align 1", "align 2", "align 4", "align 16"]),
    (r" (?:noundef|nonnull|noalias|nounwind|willreturn|readonly|inbounds|captures\(none\)|#\d+(?! =))", [""]),
)


def respell(text: str, random: Random) -> str:
    """Change one type, or one intrinsic, wherever it stands, or else the data layout."""
    choice = random.randrange(10)
    if choice < 3:
        return replace_one_of(r"\bi\d+\b", f"i{random.choice(_WIDTHS)}", text, random)
    if choice == 3:
        return replace_one_of(rf"\b(?:{'|'.join(_FLOAT_TYPES)})\b", random.choice(_FLOAT_TYPES), text, random)
    if choice == 4:
        return replace_one_of(r"<\d+ x ", random.choice(["<1 x ", "<3 x ", "<vscale x 2 x "]), text, random)
    if choice == 5:
        return _vectorize(text)
    if choice < 8:
        layout = f'target datalayout = "{random.choice(_LAYOUTS)}"\n'
        return layout + re.sub(r"target datalayout.*", "", text)
    for family in _INTRINSIC_FAMILIES:
        text = replace_one_of(rf"@llvm\.(?:{'|'.join(family)})\.", f"@llvm.{random.choice(family)}.", text, random)
    return text


def annotate(text: str, random: Random) -> str:
    """Add, change or drop one attribute, alignment or piece of metadata."""
    places = [(place, ways) for pattern, ways in _ANNOTATIONS for place in re.finditer(pattern, text)]
    if not places:
        return text
    place, replacements = random.choice(places)
    return text[: place.start()] + place.expand(random.choice(replacements)) + text[place.end() :]


def replace_one_of(pattern: str, replacement: str, text: str, random: Random) -> str:
    """Pick one match, and replace all that are spelled like it."""
    found = re.findall(pattern, text)
    chosen = random.choice(found) if found else ""
    return re.sub(pattern, lambda match: replacement if match[0] == chosen else match[0], text)


def _vectorize(text: str) -> str:
    """Right for straight-line arithmetic only."""
    text = re.sub(r"\b(i\d+|half|float|double)\b(?<!\.i8)(?<!\.i\d\d)", r"<2 x \1>", text)
    number = r"(?<![\w%#!.])(-?\d[\w.+-]*|true|false)(?=[,)]|$)"
    lines = []
    for line in text.splitlines():
        lane = re.findall(r"<2 x (\w+)>", line)
        lines.append(re.sub(number, rf"splat ({lane[-1]} \1)", line) if lane else line)
    return "\n".join(lines)
