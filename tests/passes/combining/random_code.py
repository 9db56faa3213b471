"""Random functions that are rich in what instcombine folds in code: lanes, memory, addresses and phis."""

import random

# Lanes and the bits in each. No lanes is a scalar.
SHAPES = [(4, 8), (4, 8), (4, 8), (2, 8), (8, 8), (2, 16), (4, 16), (4, 1), (1, 32), (0, 8), (0, 16), (0, 32)]
OPERATIONS = ["add", "add nsw", "sub", "mul", "mul nuw", "and", "or", "xor", "shl", "lshr", "udiv", "srem"]
BUFFER_BYTES = 32


def spell(shape):
    return f"<{shape[0]} x i{shape[1]}>" if shape[0] else f"i{shape[1]}"


class Code:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []

    def emit(self, text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *options):
        return self.random.choice(options)


class LaneCode(Code):
    """A tree of vector operations, with some values shared. There are two arguments of each shape."""

    def __init__(self, seed):
        super().__init__(seed)
        self.arguments = {}
        self.made = {}

    def function(self):
        shape = self.pick(*SHAPES)
        result = self.value(shape, self.pick(2, 3, 4))
        parameters = ", ".join(f"{spell(shape)} {name}" for name, shape in self.arguments.items())
        body = "\n".join(self.lines)
        return f"define {spell(shape)} @f({parameters}) {{\n{body}\n  ret {spell(shape)} {result}\n}}\n"

    def constant(self, shape):
        lanes = [
            f"i{shape[1]} {self.pick(0, 1, 1, 2, 3, 5, -1, 'poison') if shape[1] > 1 else self.pick(0, 1)}"
            for _ in range(shape[0])
        ]
        return f"<{', '.join(lanes)}>" if lanes else str(self.pick(0, 1) if shape[1] == 1 else self.pick(0, 1, 8, -1))

    def value(self, shape, depth):
        if shape in self.made and self.chance(0.25):
            return self.pick(*self.made[shape])
        if depth <= 0:
            if self.chance(0.25):
                return self.constant(shape)
            name = f"%a{shape[0]}x{shape[1]}.{self.pick(0, 1)}"
            self.arguments[name] = shape
            return name
        makers = [self.shuffle, self.shuffle, self.inserts] if shape[0] else [self.extract, self.extract, self.reduce]
        name = self.pick(*makers, self.binary, self.binary, self.cast, self.select)(shape, depth - 1)
        self.made.setdefault(shape, []).append(name)
        return name

    def typed(self, shape, depth):
        return f"{spell(shape)} {self.value(shape, depth)}"

    def binary(self, shape, depth):
        if shape[1] == 1:
            wide = (shape[0], 8)
            return self.emit(
                f"icmp {self.pick('eq', 'ne', 'slt')} {self.typed(wide, depth)}, {self.value(wide, depth)}"
            )
        operands = [self.value(shape, depth), self.constant(shape) if self.chance(0.5) else self.value(shape, depth)]
        if self.chance(0.2):
            operands.reverse()
        return self.emit(f"{self.pick(*OPERATIONS)} {spell(shape)} {operands[0]}, {operands[1]}")

    def select(self, shape, depth):
        condition = self.typed((self.pick(shape[0], shape[0], 0), 1), depth - 1)
        return self.emit(f"select {condition}, {self.typed(shape, depth)}, {self.typed(shape, depth)}")

    def cast(self, shape, depth):
        bits = max(shape[0], 1) * shape[1]
        if self.chance(0.6):
            source = self.pick((0, bits), *[other for other in SHAPES if max(other[0], 1) * other[1] == bits])
            return self.emit(f"bitcast {self.typed(source, depth)} to {spell(shape)}")
        width = self.pick(*[width for width in (1, 8, 16, 32) if width != shape[1]])
        opcode = "trunc" if width > shape[1] else self.pick("zext", "sext")
        return self.emit(f"{opcode} {self.typed((shape[0], width), depth)} to {spell(shape)}")

    def extract(self, shape, depth):
        count = self.pick(2, 4)
        return self.emit(f"extractelement {self.typed((count, shape[1]), depth)}, i32 {self.random.randrange(count)}")

    def reduce(self, shape, depth):
        kind = self.pick("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
        return self.emit(f"call {spell(shape)} @llvm.vector.reduce.{kind}({self.typed((4, shape[1]), depth)})")

    def inserts(self, shape, depth):
        vector = "poison" if self.chance(0.4) else self.value(shape, depth)
        for lane in self.random.sample(range(shape[0]), self.random.randint(1, min(4, shape[0]))):
            scalar = self.typed((0, shape[1]), min(depth, 1))
            vector = self.emit(f"insertelement {spell(shape)} {vector}, {scalar}, i32 {lane}")
        return vector

    def shuffle(self, shape, depth):
        length = shape[0]
        source = (self.pick(length, length, 2, 4), shape[1])
        count = source[0]
        is_unary = self.chance(0.5)
        limit = count if is_unary else 2 * count
        lanes = self.pick(
            [self.random.randrange(limit) for _ in range(length)],
            [lane + count * self.pick(0, 1) for lane in range(length)],
            [self.pick(0, 1)] * length,
            range(length),
            range(length - 1, -1, -1),
            range(0, 2 * length, 2),
        )
        mask = ", ".join("i32 poison" if self.chance(0.08) else f"i32 {lane % limit}" for lane in lanes)
        first = self.typed(source, depth)
        second = f"{spell(source)} poison" if is_unary else self.typed(source, depth)
        return self.emit(f"shufflevector {first}, {second}, <{length} x i32> <{mask}>")


class MemoryCode(Code):
    """Accesses through two pointers that may overlap, a slot and a table, in diamonds, triangles and loops."""

    def __init__(self, seed):
        super().__init__(seed)
        self.numbers = ["%x", "%y"]
        self.pointers = ["%p", "%q", "%slot"]
        self.block = "entry"

    def function(self):
        table = ", ".join(f"i8 {self.pick(0, 0, 1, 7)}" for _ in range(BUFFER_BYTES))
        fill = self.pick("memset(ptr %slot, i8 3", "memcpy(ptr %slot, ptr @table", "memcpy(ptr %slot, ptr %q")
        self.lines += [
            f"  %slot = alloca [{BUFFER_BYTES} x i8]",
            f"  call void @llvm.{fill}, i64 {BUFFER_BYTES}, i1 false)",
        ]
        for _ in range(self.pick(1, 2, 3)):
            self.pick(self.statements, self.choice, self.choice, self.loop)()
        result = self.emit(f"xor i64 {self.numbers[-1]}, {self.number()}")
        return (
            f"@table = constant [{BUFFER_BYTES} x i8] [{table}]\n"
            "define i64 @f(ptr %p, ptr %q, i64 %x, i64 %y) {\nentry:\n"
            + "\n".join(self.lines)
            + f"\n  ret i64 {result}\n}}\n"
        )

    def number(self):
        return str(self.pick(0, 1, 2, -1)) if self.chance(0.3) else self.pick(*self.numbers[-3:])

    def condition(self):
        return self.emit(f"icmp {self.pick('eq', 'ne', 'ult', 'sge')} i64 {self.numbers[-1]}, {self.number()}")

    def address(self, base=None):
        pointer = base or self.pick(*self.pointers)
        for _ in range(self.pick(0, 1, 1, 2, 3)):
            index = self.pick(0, 1, 2) if self.chance(0.6) else self.emit(f"and i64 {self.pick(*self.numbers)}, 3")
            if self.chance(0.2):
                index = self.emit(f"{self.pick('add', 'add nsw', 'add nuw', 'shl')} i64 {index}, 1")
            steps = self.pick(
                "i8, ptr @, i64",
                "i16, ptr @, i64",
                "[2 x i8], ptr @, i64 1, i64",
                "{i8, [4 x i8]}, ptr @, i64 0, i32 1, i64",
            )
            pointer = self.emit(
                f"getelementptr {self.pick('', 'inbounds', 'nuw')} {steps.replace('@', pointer)} {index}"
            )
        return pointer

    def load(self, pointer):
        type = self.pick("i8", "i16", "i16")
        return self.emit(f"zext {type} {self.emit(f'load {type}, ptr {pointer}, align 1')} to i64")

    def store(self, pointer):
        type = self.pick("i8", "i16", "i16")
        self.lines.append(f"  store {type} {self.emit(f'trunc i64 {self.number()} to {type}')}, ptr {pointer}, align 1")

    def statements(self):
        for _ in range(self.pick(0, 1, 2, 4)):
            kind = self.pick(
                "load", "load", "store", "store", "copy", "pointer", "compare", "difference", "table", "sum"
            )
            base = self.pick(*self.pointers)
            if kind == "load":
                self.numbers.append(self.load(self.address()))
            elif kind == "store":
                self.store(self.address())
            elif kind == "copy":
                call = self.pick(f"memmove(ptr {base}, ptr {self.address()}", f"memset(ptr {self.address()}, i8 5")
                self.lines.append(f"  call void @llvm.{call}, i64 {self.pick(0, 1, 2, 3, 4)}, i1 false)")
            elif kind == "pointer":
                self.pointers.append(
                    self.emit(f"select i1 {self.condition()}, ptr {self.address()}, ptr {self.address()}")
                )
            elif kind == "compare":
                test = self.emit(f"icmp {self.pick('eq', 'ult', 'uge')} ptr {self.address(base)}, {self.address(base)}")
                self.numbers.append(self.emit(f"zext i1 {test} to i64"))
            elif kind == "difference":
                left, right = [self.emit(f"ptrtoint ptr {self.address(base)} to i64") for _ in range(2)]
                self.numbers.append(self.emit(f"sub i64 {left}, {right}"))
            elif kind == "table":
                entry = self.emit(
                    f"getelementptr {self.pick('', 'inbounds')} {self.pick('i8', 'i32', 'i64')}, ptr @table, i64 %x"
                )
                test = self.emit(f"icmp eq i8 {self.emit(f'load i8, ptr {entry}')}, {self.pick(0, 1, 7)}")
                self.numbers.append(self.emit(f"sext i1 {test} to i64"))
            else:
                self.numbers.append(self.emit(f"{self.pick(*OPERATIONS)} i64 {self.numbers[-1]}, {self.number()}"))

    def start(self, label):
        self.lines.append(f"{label}:")
        self.block = label

    def choice(self):
        name = f"b{len(self.lines)}"
        pointer = self.address()
        ending = self.pick("store", "load", "operation", "constant")
        operation = self.pick(*OPERATIONS)
        is_triangle = self.chance(0.4)
        if is_triangle and ending == "store":
            self.store(pointer)
        incoming = [f"[{self.number()}, %{self.block}]"] if is_triangle else []
        self.lines.append(f"  br i1 {self.condition()}, label %{name}.0, label %{name}.{'join' if is_triangle else 1}")
        for side in range(1 if is_triangle else 2):
            visible = self.numbers.copy(), self.pointers.copy()
            self.start(f"{name}.{side}")
            self.statements()
            value = self.number()
            if ending == "load":
                value = self.load(self.address())
            elif ending == "operation":
                value = self.emit(f"{operation} i64 {value}, %y")
            if ending == "store" or self.chance(0.2):
                self.store(pointer)
            incoming.append(f"[{value}, %{self.block}]")
            self.lines.append(f"  br label %{name}.join")
            self.numbers, self.pointers = visible
        self.start(f"{name}.join")
        self.numbers.append(self.emit(f"phi i64 {', '.join(incoming)}"))

    def loop(self):
        name = f"b{len(self.lines)}"
        before = self.block
        operation = self.pick("add", "mul", "xor", "and")
        self.lines.append(f"  br label %{name}")
        self.start(name)
        counter = self.emit(f"phi i64 [0, %{before}], [%{name}.next, %{name}]")
        phis = [
            self.emit(f"phi i64 [{self.pick(0, 3, '%y')}, %{before}], [%{name}.{index}, %{name}]") for index in range(2)
        ]
        self.numbers.append(self.pick(counter, counter, phis[0]))
        self.statements()
        self.lines.append(f"  %{name}.next = add i64 {counter}, 1")
        for index, phi in enumerate(phis):
            operands = self.pick(f"{phi}, 3", f"{phi}, 5", f"{phi}, {self.number()}", f"%y, %{name}.next")
            self.lines.append(f"  %{name}.{index} = {operation} i64 {operands}")
        self.lines.append(f"  br i1 {self.emit(f'icmp ult i64 %{name}.next, 3')}, label %{name}, label %{name}.exit")
        self.start(f"{name}.exit")
        self.numbers.append(self.emit(f"{operation} i64 %{name}.0, %{name}.1"))
