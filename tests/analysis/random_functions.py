"""Random integer functions with branches, switches, loops, assumptions, vectors and addresses."""

from qedopt.domains.predicates import ICMP_BY_NAME

TYPES = ["i1", "i3", "i4", "i4", "i8", "i16", "i64", "<2 x i4>", "<4 x i2>"]
FLAGS = {
    **{name: ["", "", "nuw", "nsw", "nuw nsw"] for name in ("add", "sub", "mul", "shl")},
    **{name: ["", "", "exact"] for name in ("lshr", "ashr", "udiv", "sdiv")},
    **{name: [""] for name in ("and", "xor", "urem", "srem")},
    "or": ["", "", "disjoint"],
}
BINARY = [*FLAGS, "add", "add", "sub", "and", "and", "and", "or", "or", "xor", "shl", "lshr"]
EXTREMES = ["smin", "smax", "umin", "umax"]
SATURATING = [f"{sign}{name}.sat" for sign in "su" for name in ("add", "sub", "shl")]
REDUCTIONS = ["add", "mul", "and", "or", "xor", *EXTREMES]


def lane_type(type):
    return type.strip("<>").split()[-1]


def width_of(type):
    return int(lane_type(type)[1:])


def count_of(type):
    return int(type[1:].split()[0]) if type.startswith("<") else 0


def with_width(type, width):
    return f"<{count_of(type)} x i{width}>" if count_of(type) else f"i{width}"


def interesting_number(random, width):
    bit = 1 << random.randrange(width)
    choices = [0, 1, 1, 2, 3, -1, -1, bit, bit - 1, -bit, 1 << (width - 1), random.getrandbits(width)]
    return random.choice(choices) % (1 << width)


class FunctionWriter:
    """Writes @f(%x, %y, %z, ptr %p). Most values have one type and recent operands, so that shapes recur."""

    def __init__(self, random, with_undef):
        self.random = random
        self.with_undef = with_undef
        self.type = random.choice(TYPES)
        self.scope = [(self.type, name) for name in ("%x", "%y", "%z")] + [("ptr", "%p")]
        self.lines = ["entry:"]
        self.block = "entry"
        self.names = 0

    def text(self):
        self.statements(self.random.randint(4, 10), 2)
        width = width_of(self.type)
        low = interesting_number(self.random, width)
        high = (low + max(1, interesting_number(self.random, width))) % (1 << width)
        bounded = self.random.choice(["", f"range(i{width} {low}, {high})"])
        head = (
            f"define void @f({self.type} noundef %x, {self.type} %y, {self.type} {bounded} %z, ptr noundef align 4 %p)"
        )
        return "\n".join(
            ['target datalayout = "' + self.random.choice("eE") + '"', head + " {", *self.lines, "ret void", "}"]
        )

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def emit(self, type, text):
        name = self.fresh("%v")
        self.lines.append(f"{name} = {text}")
        self.scope.append((type, name))
        return name

    def start(self, block):
        self.lines.append(f"{block}:")
        self.block = block

    def constant(self, type):
        if self.random.random() < 0.03:
            return "undef" if self.with_undef else "poison"
        if not count_of(type):
            return str(interesting_number(self.random, width_of(type)))
        if self.random.random() < 0.6:
            return f"splat ({lane_type(type)} {interesting_number(self.random, width_of(type))})"
        return (
            "<" + ", ".join(f"{lane_type(type)} {self.constant(lane_type(type))}" for _ in range(count_of(type))) + ">"
        )

    def value(self, type, constant_share=0.05):
        names = [name for other, name in self.scope if other == type]
        if type != "ptr" and (not names or self.random.random() < constant_share):
            return self.constant(type)
        return names[-1 - int(self.random.expovariate(0.5)) % len(names)]

    def call(self, type, name, *arguments):
        return self.emit(type, f"call {type} @llvm.{name}({', '.join(arguments)})")

    def operation(self, type, left, right):
        name = self.random.choice(BINARY + EXTREMES)
        if name in EXTREMES:
            return self.call(type, name, f"{type} {left}", f"{type} {right}")
        return self.emit(type, f"{name} {self.random.choice(FLAGS[name])} {type} {left}, {right}")

    def binary(self):
        self.operation(self.type, self.value(self.type, 0.15), self.value(self.type, 0.55))

    def twins(self):
        """One operation on two values, or two operations on one."""
        type = self.type
        name = self.random.choice(BINARY)
        operands = [self.value(type), self.value(type, 0.6)]
        for _ in range(2):
            self.emit(type, f"{name} {self.random.choice(FLAGS[name])} {type} {', '.join(operands)}")
            operands[self.random.randrange(2)] = self.value(type, 0.5)

    def complement(self):
        value = self.value(self.type)
        opposite = self.emit(
            self.type,
            self.random.choice(["xor {} {}, {}", "sub {0} zeroinitializer, {1}"]).format(
                self.type, value, f"splat ({lane_type(self.type)} -1)" if count_of(self.type) else -1
            ),
        )
        for operand in (opposite, value):
            self.emit(
                self.type,
                f"{self.random.choice(['and', 'and', 'or', 'xor'])} {self.type} {operand}, {self.value(self.type)}",
            )

    def compare(self, type):
        flag = self.random.choice(["", "", "", "samesign"])
        predicate = self.random.choice([*ICMP_BY_NAME, "eq", "ne"])
        return self.emit(
            with_width(type, 1), f"icmp {flag} {predicate} {type} {self.value(type)}, {self.value(type, 0.6)}"
        )

    def condition(self, type):
        boolean = with_width(type, 1)
        first = self.compare(type)
        if self.random.random() < 0.7:
            return first
        second = self.compare(type)
        true = "splat (i1 true)" if count_of(type) else "true"
        return self.emit(
            boolean,
            self.random.choice(
                [
                    f"and {boolean} {first}, {second}",
                    f"or {boolean} {first}, {second}",
                    f"xor {boolean} {second}, {true}",
                    f"select {boolean} {first}, {boolean} {second}, {boolean} zeroinitializer",
                    f"select {boolean} {first}, {boolean} {true}, {boolean} {second}",
                ]
            ),
        )

    def scalar_condition(self):
        return self.condition(
            self.random.choice([type for type, _ in self.scope[-4:] if type[0] == "i"] or [lane_type(self.type)])
        )

    def select(self):
        type = self.type
        condition = self.condition(type)
        self.emit(
            type,
            f"select {with_width(type, 1)} {condition}, {type} {self.value(type, 0.3)}, {type} {self.value(type, 0.3)}",
        )

    def freeze(self):
        self.emit(self.type, f"freeze {self.type} {self.value(self.type)}")

    def cast(self, name, source, value, target):
        flags = {"trunc": FLAGS["add"], "zext": ["", "nneg"]}.get(name, [""])
        return self.emit(target, f"{name} {self.random.choice(flags)} {source} {value} to {target}")

    def resize(self):
        """Go to another width and back."""
        width = width_of(self.type)
        other = self.random.choice([each for each in (1, width // 2, width + 1, 2 * width) if each not in (0, width)])
        type = with_width(self.type, other)
        names = [self.random.choice(["zext", "sext"]), "trunc"][:: 1 if other > width else -1]
        for _ in range(self.random.randint(1, 2)):
            value = self.cast(names[0], self.type, self.value(self.type), type)
        if self.random.random() < 0.5:
            value = self.operation(type, value, self.value(type, 0.5))
        self.cast(names[1], type, value, self.type)

    def intrinsic(self):
        type = self.type
        first, second, third = (f"{type} {self.value(type, share)}" for share in (0.05, 0.4, 0.5))
        flag = f"i1 {self.random.choice(['true', 'false'])}"
        calls = [(name, first, second) for name in [*SATURATING, "clmul", "expect"]]
        calls += [(name, first, flag) for name in ("abs", "ctlz", "cttz")] + [("ctpop", first), ("bitreverse", first)]
        calls += [(name, first, self.random.choice([first, second]), third) for name in ("fshl", "fshr")]
        calls += [("scmp", first, second), ("ucmp", first, second)] * (width_of(type) > 1)
        fixed = f"{self.random.choice('su')}{self.random.choice(['mul', 'div'])}.fix{self.random.choice(['', '.sat'])}"
        calls += [(fixed, first, second, f"i32 {self.random.randrange(width_of(type))}")] * 2
        calls += [("bswap", first)] * (width_of(type) % 16 == 0)
        if self.random.random() < 0.9:
            return self.call(type, *self.random.choice(calls))
        pair = f"{{{type}, {with_width(type, 1)}}}"
        name = self.random.choice("su") + self.random.choice(["add", "sub", "mul"]) + ".with.overflow"
        return self.emit(type, f"extractvalue {pair} {self.call(pair, name, first, second)}, 0")

    def lanes(self):
        type = self.type
        count = count_of(type)
        if not count:
            return self.binary()
        lane = lane_type(type)
        vector = f"{type} {self.value(type)}"
        index = f"i2 {self.random.choice([self.random.randrange(count), self.value('i2')])}"
        mask = ", ".join(f"i32 {self.random.choice([*range(2 * count), 'poison'])}" for _ in range(count))
        match self.random.randrange(6):
            case 0:
                return self.emit(lane, f"extractelement {vector}, {index}")
            case 1:
                return self.emit(type, f"insertelement {vector}, {lane} {self.value(lane, 0.5)}, {index}")
            case 2:
                return self.emit(
                    type, f"shufflevector {vector}, {type} {self.value(type, 0.4)}, <{count} x i32> <{mask}>"
                )
            case 3:
                return self.call(lane, "vector.reduce." + self.random.choice(REDUCTIONS), vector)
            case 4:
                return self.call(type, "vector.reverse", vector)
        other = self.random.choice(["i8", "<1 x i8>", "<2 x i4>", "<4 x i2>", "<8 x i1>"])
        value = self.operation(other, self.emit(other, f"bitcast {vector} to {other}"), self.constant(other))
        return self.emit(type, f"bitcast {other} {value} to {type}")

    def address(self):
        lane = lane_type(self.type)
        flag = self.random.choice(["", "", "nuw", "nusw"])
        element = self.random.choice(["i8", "i32", "[3 x i16]", "{}"])
        moved = self.emit(
            "ptr", f"getelementptr {flag} {element}, ptr {self.value('ptr')}, {lane} {self.value(lane, 0.5)}"
        )
        self.emit(lane, f"ptrtoint ptr {moved} to {lane}")

    def assume(self):
        self.lines.append(f"call void @llvm.assume(i1 {self.scalar_condition()})")

    def branch(self, nesting):
        arms = [self.fresh("b") for _ in range(self.random.choice([2, 2, 2, 3]))]
        join = self.fresh("b")
        if len(arms) == 2:
            self.lines.append(f"br i1 {self.scalar_condition()}, label %{arms[0]}, label %{arms[1]}")
        else:
            lane = lane_type(self.type)
            cases = zip(self.random.sample(range(min(4, 1 << width_of(lane))), 2), arms[1:], strict=True)
            table = " ".join(f"{lane} {case}, label %{arm}" for case, arm in cases)
            self.lines.append(f"switch {lane} {self.value(lane)}, label %{arms[0]} [ {table} ]")
        outer = self.scope
        incoming = []
        for arm in arms:
            self.scope = outer.copy()
            self.start(arm)
            self.statements(self.random.randint(0, 3), nesting)
            incoming.append([f"[ {self.value(self.type, 0.3)}, %{self.block} ]" for _ in range(2)])
            self.lines.append(f"br label %{join}")
        self.scope = outer
        self.start(join)
        for entries in zip(*incoming, strict=True):
            self.emit(self.type, f"phi {self.type} {', '.join(entries)}")

    def loop(self, nesting):
        type = self.type
        before, header, after = self.block, self.fresh("b"), self.fresh("b")
        starts = [self.value(type, 0.7) for _ in range(2)]
        self.lines.append(f"br label %{header}")
        self.start(header)
        position = len(self.lines)
        phis = [self.emit(type, "") for _ in starts]
        rounds = self.emit("i5", "")
        self.statements(self.random.randint(0, 2), nesting)
        step = self.value(type, 0.7)
        updates = [self.operation(type, phis[0], step)]
        if self.random.random() < 0.4:
            updates.append(self.emit(type, self.lines[-1].partition(" = ")[2].replace(phis[0] + ",", phis[1] + ",")))
        else:
            updates.append(self.random.choice([self.operation(type, self.value(type, 0.5), phis[1]), self.value(type)]))
        stays = self.scalar_condition()
        counted = self.emit("i5", f"add i5 {rounds}, 1")
        unfinished = self.emit("i1", f"icmp ult i5 {counted}, 4")
        self.lines.append(f"br i1 {self.emit('i1', f'and i1 {stays}, {unfinished}')}, label %{header}, label %{after}")
        for index, (kind, start, update) in enumerate(
            zip([type, type, "i5"], [*starts, 0], [*updates, counted], strict=True)
        ):
            self.lines[position + index] += f"phi {kind} [ {start}, %{before} ], [ {update}, %{self.block} ]"
        self.start(after)

    def statements(self, count, nesting):
        simple = [self.binary] * 8 + [self.select, self.intrinsic, self.lanes] * 2
        simple += [self.twins, self.complement, self.resize, self.freeze, self.address, self.assume]
        for _ in range(count):
            if nesting and self.random.random() < 0.2:
                self.random.choice([self.branch, self.branch, self.loop])(nesting - 1)
            else:
                self.random.choice(simple)()
