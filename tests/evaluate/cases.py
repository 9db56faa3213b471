"""Seeded single instructions with constant operands, for every operation that the folder knows."""

import random
import re
from dataclasses import dataclass, field

import qedopt
from qedopt.domains import predicates
from qedopt.ir import constants, types
from qedopt.ir.printer import operand_text
from qedopt.softfloat import Rounding
from qedopt.softfloat.text import parse

INTEGERS = ["i1", "i4", "i8", "i13", "i32", "i64", "i128"]
FLOATS = ["half", "bfloat", "float", "double", "x86_fp80", "fp128"]
ROUNDINGS = ["tonearest", "tonearestaway", "towardzero", "upward", "downward"]
ELEMENTARY = "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10".split()


def _call(result, name, *parameters):
    """A template. `$T` is an operand of type T, and the rest stands as it is."""
    return result, f"call {result} @llvm.{name}({', '.join(parameters)})"


def _templates():
    """By name: the result type and the text. I and F are the chosen types, J and G wider ones, B their i1."""
    found = {}
    for name in "add sub mul udiv sdiv urem srem shl lshr ashr and or xor".split():
        found[name] = "I", f"{name} FLAGS $I, $$I"
    for name in "fadd fsub fmul fdiv frem".split():
        found[name] = "F", f"{name} FLAGS $F, $$F"
        found["constrained." + name] = _call("F", "experimental.constrained." + name, "$F, $F, ROUNDING, EXCEPT")
    found["fneg"] = "F", "fneg FLAGS $F"
    for name in predicates.ICMP_BY_NAME:
        found["icmp." + name] = "B", f"icmp FLAGS {name} $I, $$I"
    for name in predicates.FCMP_BY_NAME:
        found["fcmp." + name] = "B", f"fcmp FLAGS {name} $F, $$F"
    casts = "trunc:JI zext:IJ sext:IJ fptrunc:GF fpext:FG fptoui:FI fptosi:FI uitofp:IF sitofp:IF"
    for name, (source, result) in (cast.split(":") for cast in casts.split()):
        found[name] = result, f"{name} FLAGS ${source} to {result}"
    found["select"] = "I", "select $B, $I, $I"
    pairs = "smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat clmul"
    rows = [
        (pairs, "I", "$I, $I"),
        ("scmp ucmp", "J", "$I, $I"),
        ("bitreverse ctpop", "I", "$I"),
        ("bswap", "i48", "$i48"),
        ("abs ctlz cttz", "I", "$I, BOOLEAN"),
        ("fshl fshr", "I", "$I, $I, $I"),
        (" ".join(f"{s}{name}.with.overflow" for s in "su" for name in ["add", "sub", "mul"]), "{I, B}", "$I, $I"),
        (
            " ".join(f"{s}{n}.fix{sat}" for s in "su" for n in ["mul", "div"] for sat in ["", ".sat"]),
            "I",
            "$I, $I, SCALE",
        ),
        ("fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize", "F", "$F"),
        (" ".join(ELEMENTARY), "F", "$F"),
        ("copysign minnum maxnum minimum maximum minimumnum maximumnum pow atan2", "F", "$F, $F"),
        ("fma fmuladd", "F", "$F, $F, $F"),
        ("ldexp", "F", "$F, $N"),
        ("powi", "F", "$F, $i16"),
        ("frexp", "{F, N}", "$F"),
        ("modf sincos", "{F, F}", "$F"),
        ("fptosi.sat fptoui.sat", "I", "$F"),
        ("lround lrint", "i32", "$double"),
        ("llround llrint", "i64", "$float"),
        ("is.fpclass", "B", "$F, CLASSES"),
        ("fptrunc.round", "F", "$G, ROUNDING"),
        (" ".join(f"vector.reduce.{name}" for name in "add mul and or xor smax smin umax umin".split()), "i8", "$V"),
        (" ".join(f"vector.reduce.{name}" for name in "fmax fmin fmaximum fminimum".split()), "float", "$W"),
        ("vector.reduce.fadd vector.reduce.fmul", "float", "$float, $W"),
        ("vector.reverse", "V", "$V"),
        ("vector.extract", "<2 x i8>", "$V, i64 2"),
        ("vector.insert", "V", "$V, $U, i64 2"),
        ("get.active.lane.mask", "<4 x i1>", "$i8, $i8"),
        ("experimental.constrained.fma", "F", "$F, $F, $F, ROUNDING, EXCEPT"),
        ("experimental.constrained.rint experimental.constrained.nearbyint", "F", "$F, ROUNDING, EXCEPT"),
        ("experimental.constrained.floor experimental.constrained.round", "F", "$F, EXCEPT"),
        ("experimental.constrained.fcmp experimental.constrained.fcmps", "B", '$F, $F, metadata !"ole", EXCEPT'),
    ]
    for names, result, parameters in rows:
        for name in names.split():
            found["llvm." + name.removeprefix("experimental.")] = _call(result, name, parameters)
    found["extractelement"] = "i8", "extractelement $V, $i3"
    found["insertelement"] = "V", "insertelement $V, $i8, $i3"
    found["shufflevector"] = "<3 x i8>", "shufflevector $V, $V, <3 x i32> <i32 6, i32 poison, i32 1>"
    for index, (source, result) in enumerate([("V", "float"), ("i32", "V"), ("W", "<2 x i64>"), ("U", "<4 x i4>")]):
        found[f"bitcast.{index}"] = result, f"bitcast ${source} to {result}"
    return found


TEMPLATES = _templates()
FLAGS = {
    "add sub mul shl trunc": ["nuw", "nsw", "nuw nsw"],
    "udiv sdiv lshr ashr": ["exact"],
    "or": ["disjoint"],
    "zext uitofp": ["nneg"],
    "icmp": ["samesign"],
    "fadd fsub fmul fdiv frem fneg fcmp fptrunc fpext": ["nnan", "ninf"],
}


@dataclass
class Case:
    name: str
    type: str
    # The instruction, with `{}` for each operand.
    pattern: str
    operands: list = field(default_factory=list)

    @property
    def text(self):
        return self.pattern.format(*[text for _, text in self.operands])

    @property
    def attributes(self):
        return " strictfp" if "constrained" in self.name else ""


def _integer(generator, width):
    corners = [0, 1, 2, 3, -1, -2, width - 1, width, 1 << (width - 1), (1 << (width - 1)) - 1]
    return generator.choice([generator.choice(corners), generator.getrandbits(width), generator.randrange(-20, 20)])


def _floating(generator, format):
    ordinary = f"{generator.randrange(40) / 4}" if generator.random() < 0.5 else f"{generator.uniform(0, 300)}"
    corners = [0, 1, format.integer_bit - 1, format.smallest_normal, format.one, format.largest, format.infinity]
    corners += [format.quiet_nan, format.quiet_nan | 5, format.infinity | 1]
    anything = format.pack(
        False, generator.getrandbits(format.precision) | format.integer_bit, generator.randint(-24, 5)
    )
    usual = parse(format, ordinary, Rounding.NEAREST_EVEN)[0]
    return format.signed(generator.random() < 0.4, generator.choice([generator.choice(corners), usual, anything]))


def constant(generator, type, holes=0.0):
    """The text of a constant. `holes` is the share of lanes that are undef or poison."""
    if type.startswith("<"):
        count, _, lane = type[1:-1].partition(" x ")
        if generator.random() < 0.2:
            return f"splat ({lane} {constant(generator, lane)})"
        return "<" + ", ".join(f"{lane} {constant(generator, lane, holes)}" for _ in range(int(count))) + ">"
    if generator.random() < holes:
        return generator.choice(["undef", "undef", "poison"])
    if type in FLOATS:
        parsed = types.BY_KEYWORD[type]
        return operand_text(constants.floating(parsed, _floating(generator, parsed.format)))
    return operand_text(constants.integer(types.integer(int(type[1:])), _integer(generator, int(type[1:]))))


def _case(generator, name, integers, floats, vectors, holes, flags):
    lanes = generator.choice([2, 3]) if generator.random() < vectors else 0
    integer = generator.choice(integers)
    result, text = TEMPLATES[name]
    floating = generator.choice([type for type in floats if type != "fp128" or "G" not in result + text])
    wider = [type for type in FLOATS if types.BY_KEYWORD[type].width > types.BY_KEYWORD[floating].width]
    scalars = {"I": integer, "J": f"i{int(integer[1:]) + 3}", "F": floating, "B": "i1", "N": "i32"}
    scalars["G"] = generator.choice(wider or [floating])
    chosen = {letter: f"<{lanes} x {type}>" if lanes else type for letter, type in scalars.items()}
    chosen |= {"U": "<2 x i8>", "V": "<4 x i8>", "W": "<4 x float>"}
    options = [options for names, options in FLAGS.items() if name.partition(".")[0] in names.split()]
    chosen |= {
        "FLAGS": generator.choice(options[0]) if flags and options else "",
        "BOOLEAN": generator.choice(["i1 true", "i1 false"]),
        "SCALE": f"i32 {generator.randrange(int(integer[1:]))}",
        "CLASSES": f"i32 {generator.randrange(1024)}",
        "ROUNDING": f'metadata !"round.{generator.choice(ROUNDINGS)}"',
        "EXCEPT": f'metadata !"fpexcept.{generator.choice(["ignore", "maytrap", "strict"])}"',
    }

    def spell(words):
        return re.sub(r"(?<!\$)\b[A-Z]+\b", lambda word: chosen[word[0]], words)

    case = Case(name, spell(result), "")

    def operand(match):
        type = chosen.get(match[2], match[2])
        case.operands.append((type, constant(generator, type, holes)))
        return "{}" if match[1] else type + " {}"

    case.pattern = re.sub(r"\$(\$?)(\w+)", operand, spell(text).replace("{", "{{").replace("}", "}}"))
    return case


def generate(seed, count, names=TEMPLATES, integers=INTEGERS, floats=FLOATS, vectors=0.2, holes=0.0, flags=False):
    """`count` cases of each operation."""
    generator = random.Random(seed)
    return [_case(generator, name, integers, floats, vectors, holes, flags) for name in names for _ in range(count)]


def module_text(cases, layout=""):
    """One function for each case, which returns it."""
    functions = [
        f"define {case.type} @f{index}(){case.attributes} {{\n"
        f"  %r = {case.text}{case.attributes}\n  ret {case.type} %r\n}}"
        for index, case in enumerate(cases)
    ]
    return "\n".join([f'target datalayout = "{layout}"', *functions])


def functions_of(text):
    return [function for function in qedopt.parse(text).functions if not function.is_declaration]
