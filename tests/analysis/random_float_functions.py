"""Random floating-point functions with flags, denormal modes, branches, loops, assumptions and vectors."""

from analysis.random_functions import FunctionWriter, count_of, lane_type, with_width

from qedopt.domains.predicates import FCMP_BY_NAME, ICMP_BY_NAME
from qedopt.ir import constants, types

TYPES = ["half", "half", "bfloat", "float", "double", "x86_fp80", "<2 x half>"]
SCALARS = ["half", "bfloat", "float", "double", "x86_fp80", "fp128"]
OPCODES = ["fadd", "fsub", "fmul", "fdiv", "frem"]
EXTREMES = ["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"]
EXACT = "fabs fabs fabs sqrt sqrt floor ceil trunc rint nearbyint round roundeven canonicalize arithmetic.fence".split()
ELEMENTARY = "sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10".split()
UNARY_LIBRARY = "fabs sqrt logb asinh acosh atanh expm1 log1p cbrt erf erfc".split()
BINARY_LIBRARY = "fmod remainder fdim fmin fmax nextafter hypot copysign pow".split()
ROUNDINGS = ["tonearest", "towardzero", "upward", "downward"]
MODES = ["ieee", "preserve-sign", "positive-zero", "dynamic"]
CLASS_NAMES = "nan nan snan inf ninf nnorm nsub nzero pzero psub pnorm pinf sub zero".split()


def interesting_float(random, format):
    """A pattern at or near the edge of a class, a small number, or any."""
    step = 1 << format.exponent_shift
    edges = [0, 0, 1, format.integer_bit - 1, format.smallest_normal, format.largest, format.infinity]
    numbers = [format.one + count * step + random.choice([0, 0, format.quiet_bit]) for count in (-1, 0, 0, 1, 2)]
    others = [format.quiet_nan, format.infinity + 1, random.getrandbits(format.width - 1)]
    return format.signed(random.random() < 0.4, random.choice(edges + numbers + others))


class FloatWriter(FunctionWriter):
    """Writes @f(%x, %y, %z, %n), where %n is an integer of the width of the others."""

    def __init__(self, random, with_undef):
        super().__init__(random, with_undef)
        self.type = random.choice(TYPES)
        self.format = types.BY_KEYWORD[lane_type(self.type)].format
        self.integer = with_width(self.type, self.format.width)
        self.scope = [(self.type, name) for name in ("%x", "%y", "%z")] + [(self.integer, "%n")]
        self.declarations = set()
        self.is_strict = random.random() < 0.1

    def text(self):
        self.statements(self.random.randint(5, 10), 2)
        attributes = "strictfp" if self.is_strict else ""
        if self.random.random() < 0.3:
            attributes += ' "denormal-fp-math"="{},{}"'.format(*self.random.choices(MODES, k=2))
        first, second = (" ".join(self.random.sample(CLASS_NAMES, count)) for count in (1, 3))
        type = self.type
        parameters = f"{type} noundef %x, {type} nofpclass({first}) %y, {type} nofpclass({second}) %z"
        head = f"define void @f({parameters}, {self.integer} noundef %n) {attributes} {{"
        return "\n".join([*sorted(self.declarations), head, *self.lines, "ret void", "}"])

    def constant(self, type):
        scalar = types.BY_KEYWORD.get(type)
        if scalar is not None and self.random.random() < 0.97:
            return str(constants.floating(scalar, interesting_float(self.random, scalar.format))).split()[-1]
        if type != self.type or scalar is not None:
            return "undef" if scalar is not None and self.with_undef else "poison" if scalar else super().constant(type)
        lanes = [f"half {self.constant('half')}" for _ in range(2)]
        return f"<{lanes[0]}, {self.random.choice(lanes)}>"

    def flags(self):
        return " ".join(flag for flag in ("nnan", "ninf", "nsz") if self.random.random() < 0.12)

    def operand(self, constant_share=0.05):
        return f"{self.type} {self.value(self.type, constant_share)}"

    def flagged_call(self, type, name, *arguments):
        return self.emit(type, f"call {self.flags()} {type} @{name}({', '.join(arguments)})")

    def operation(self, type, left, right):
        name = self.random.choice(OPCODES * 4 + EXTREMES + ["copysign", "copysign", "pow", "atan2"])
        if name not in OPCODES:
            return self.flagged_call(type, "llvm." + name, f"{type} {left}", f"{type} {right}")
        if not self.is_strict:
            return self.emit(type, f"{name} {self.flags()} {type} {left}, {right}")
        environment = f'metadata !"round.{self.random.choice(ROUNDINGS)}", metadata !"fpexcept.ignore"'
        return self.call(type, "experimental.constrained." + name, f"{type} {left}", f"{type} {right}", environment)

    def unary(self):
        if self.random.random() < 0.2:
            return self.emit(self.type, f"fneg {self.flags()} {self.operand()}")
        return self.flagged_call(self.type, "llvm." + self.random.choice(EXACT * 2 + ELEMENTARY), self.operand())

    def with_itself(self):
        value = self.value(self.type)
        self.operation(self.type, value, value)

    def fused(self):
        first = self.operand()
        second = self.random.choice([first, self.operand(0.5)])
        self.flagged_call(self.type, self.random.choice(["llvm.fma", "llvm.fmuladd"]), first, second, self.operand(0.3))

    def some_integer(self):
        name = self.random.choice(["and", "or", "lshr", "ashr", "srem"])
        return self.emit(
            self.integer, f"{name} {self.integer} {self.value(self.integer)}, {self.constant(self.integer)}"
        )

    def with_count(self):
        self.emit("i16", f"and i16 {self.constant('i16')}, {self.random.choice([-1, -2, 7, 31])}")
        count = f"i16 {self.value('i16', 0.5)}"
        self.flagged_call(
            self.type,
            self.random.choice(["llvm.powi", "llvm.ldexp"][: 1 if count_of(self.type) else 2]),
            self.operand(),
            count,
        )

    def from_integer(self):
        name = self.random.choice(["sitofp", "uitofp", "uitofp nneg", "bitcast"])
        self.emit(self.type, f"{name} {self.integer} {self.some_integer()} to {self.type}")

    def to_integer(self):
        return self.emit(self.integer, f"bitcast {self.operand()} to {self.integer}")

    def resize(self):
        other = types.BY_KEYWORD[self.random.choice(SCALARS)]
        if other.width != self.format.width:
            type = self.type.replace(lane_type(self.type), other.text)
            there, back = ["fpext", "fptrunc"][:: 1 if other.width > self.format.width else -1]
            value = self.emit(type, f"{there} {self.flags()} {self.operand()} to {type}")
            self.emit(self.type, f"{back} {self.flags()} {type} {value} to {self.type}")

    def field(self):
        name = self.random.choice(["frexp", "modf", "sincos"])
        pair = f"{{{self.type}, {with_width(self.type, 32) if name == 'frexp' else self.type}}}"
        index = 0 if name == "frexp" else self.random.randrange(2)
        self.emit(self.type, f"extractvalue {pair} {self.call(pair, name, self.operand())}, {index}")

    def library(self):
        suffix = {"float": "f", "double": "", "x86_fp80": "l"}.get(self.type)
        if suffix is not None:
            name = self.random.choice(UNARY_LIBRARY + BINARY_LIBRARY)
            operands = [self.operand(), self.operand(0.4)][: 2 if name in BINARY_LIBRARY else 1]
            self.declarations.add(f"declare {self.type} @{name}{suffix}({', '.join([self.type] * len(operands))})")
            self.flagged_call(self.type, name + suffix, *operands)

    def lanes(self):
        if count_of(self.type):
            name = self.random.choice(["fmin", "fmax", "fminimum", "fmaximum", "fadd", "fmul"])
            start = [f"half {self.value('half', 0.5)}"] * (name in OPCODES)
            self.flagged_call("half", "llvm.vector.reduce." + name, *start, self.operand())
            self.emit("half", f"extractelement {self.operand()}, i32 {self.random.randrange(2)}")
            self.emit(self.type, f"insertelement {self.operand()}, half {self.value('half', 0.3)}, i32 0")
            mask = ", ".join(f"i32 {self.random.randrange(4)}" for _ in range(2))
            self.emit(self.type, f"shufflevector {self.operand()}, {self.operand(0.4)}, <2 x i32> <{mask}>")

    def compare(self, type):
        boolean = with_width(type, 1)
        subject = f"{type} {self.value(type)}"
        kind = self.random.randrange(8)
        if kind == 0:
            return self.call(boolean, "is.fpclass", subject, f"i32 {self.random.randrange(1024)}")
        if kind == 1:
            integer = with_width(type, self.format.width)
            bits = self.emit(integer, f"bitcast {subject} to {integer}")
            predicate = self.random.choice(list(ICMP_BY_NAME))
            return self.emit(boolean, f"icmp {predicate} {integer} {bits}, {self.constant(integer)}")
        if kind == 2:
            subject = f"{type} {self.flagged_call(type, 'llvm.fabs', subject)}"
        predicate = self.random.choice(list(FCMP_BY_NAME))
        return self.emit(boolean, f"fcmp {self.flags()} {predicate} {subject}, {self.value(type, 0.6)}")

    def scalar_condition(self):
        return self.condition(lane_type(self.type))

    def branch(self, nesting):
        arms = [self.fresh("b"), self.fresh("b")]
        join = self.fresh("b")
        self.lines.append(f"br i1 {self.scalar_condition()}, label %{arms[0]}, label %{arms[1]}")
        outer = self.scope
        incoming = []
        for arm in arms:
            self.scope = outer.copy()
            self.start(arm)
            self.statements(self.random.randint(0, 2), nesting)
            incoming.append(f"[ {self.value(self.type, 0.3)}, %{self.block} ]")
            self.lines.append(f"br label %{join}")
        self.scope = outer
        self.start(join)
        self.emit(self.type, f"phi {self.flags()} {self.type} {', '.join(incoming)}")

    def statements(self, count, nesting):
        simple = [self.binary, self.unary] * 5 + [self.select, self.library, self.lanes, self.from_integer] * 2
        simple += [self.with_itself, self.fused, self.with_count, self.to_integer, self.resize, self.field, self.freeze]
        for _ in range(count):
            if nesting and self.random.random() < 0.2:
                self.random.choice([self.branch, self.branch, self.loop])(nesting - 1)
            else:
                self.random.choice(simple if self.random.random() < 0.98 else [self.assume])()
