"""Random programs that work their allocas hard, have no undefined behaviour, and print checksums."""

SIZES = {
    "i8": 1,
    "i16": 2,
    "i24": 3,
    "i32": 4,
    "i64": 8,
    "float": 4,
    "double": 8,
    "ptr": 8,
    "<2 x i16>": 4,
    "<8 x i8>": 8,
    "<2 x float>": 8,
    "<4 x i32>": 16,
    "<2 x double>": 16,
}
# None has padding.
RECORDS = {"{ i32, float }": 8, "{ ptr, [2 x i32] }": 16, "[3 x i16]": 6, "<{ i8, i64, <2 x i16> }>": 13}
SLOTS = {**SIZES, **RECORDS, "[24 x i8]": 24, "{ double, ptr, [4 x float] }": 32}
PRELUDE = """
@outside = global [64 x i8] c"Sphinx of black quartz, judge my vow; how vexingly quick zebras!", align 16
@state = global i64 1
@format = constant [5 x i8] c"%lx\\0A\\00"
declare i32 @printf(ptr, ...)
define i64 @mix(i64 %value) {
  %old = load i64, ptr @state
  %sum = add i64 %old, %value
  %product = mul i64 %sum, 6364136223846793005
  %new = call i64 @llvm.fshl.i64(i64 %product, i64 %product, i64 23)
  store i64 %new, ptr @state
  ret i64 %new
}
define void @peek(ptr readonly captures(none) %pointer) {
  %byte = load i8, ptr %pointer
  %wide = zext i8 %byte to i64
  call i64 @mix(i64 %wide)
  ret void
}
"""


class Generator:
    """Blocks jump forward at random, and back as long as a counter lasts."""

    def __init__(self, random):
        self.random = random
        self.lines = []
        self.count = 0
        self.slots = [(f"%slot{index}", random.choice(list(SLOTS))) for index in range(random.randint(1, 5))]
        self.types = random.sample(list(SIZES), random.randint(1, 4))
        self.steps = [self.load, self.store] * 2 + random.sample(
            [self.copy, self.copy, self.fill, self.record, self.relay, self.peek, self.restart, self.compute], 4
        )
        self.places = [self.direct] * 6 + random.sample([self.direct, self.selected, self.indexed, self.stored], 2)
        self.oddness = random.choice([0, 0, 0.2])

    def emit(self, text):
        self.count += 1
        self.lines.append(f"  %v{self.count} = {text}")
        return f"%v{self.count}"

    def do(self, text):
        self.lines.append(f"  {text}")

    def noise(self, width):
        if self.random.random() < 0.2 and width > 1:
            return str(self.random.choice([0, self.random.getrandbits(width - 1)]))
        return self.resize(self.emit("call i64 @mix(i64 1)"), 64, width)

    def resize(self, value, old, new):
        return value if old == new else self.emit(f"{'trunc' if new < old else 'zext'} i{old} {value} to i{new}")

    def observe(self, value, type):
        width = SIZES[type] * 8
        value = self.emit(f"{'ptrtoint' if type == 'ptr' else 'bitcast'} {type} {value} to i{width}")
        for shift in range(0, width, 64):
            self.emit(f"call i64 @mix(i64 {self.resize(self.emit(f'lshr i{width} {value}, {shift}'), width, 64)})")

    def spot(self, size):
        fitting = [(name, SLOTS[type]) for name, type in self.slots if SLOTS[type] >= size]
        name, total = self.random.choice(fitting * 3 + [("@outside", 64)])
        return name, self.random.randrange(0, total - size + 1, 1 if self.random.random() < self.oddness else size)

    def direct(self, size):
        name, offset = self.spot(size)
        return self.emit(f"getelementptr inbounds i8, ptr {name}, i64 {offset}") if offset else name

    def selected(self, size):
        first, second = (self.place(size + 2) for _ in range(2))
        chosen = self.emit(f"select i1 {self.noise(1)}, ptr {first}, ptr {second}")
        return self.emit(f"getelementptr inbounds i8, ptr {chosen}, i64 {self.random.choice([0, 2])}")

    def indexed(self, size):
        name, offset = self.spot(size)
        index = self.emit(f"select i1 {self.noise(1)}, i64 {offset}, i64 0")
        return self.emit(f"getelementptr inbounds i8, ptr {name}, i64 {index}")

    def stored(self, size):
        self.do(f"store ptr {self.direct(size)}, ptr %holder")
        return self.emit("load ptr, ptr %holder")

    def place(self, size):
        return self.random.choice(self.places if size < 40 else [self.direct])(size)

    def volatile(self):
        return self.random.random() < self.oddness / 4

    def load(self):
        type = self.random.choice(self.types)
        self.observe(
            self.emit(f"load {'volatile ' * self.volatile()}{type}, ptr {self.place(SIZES[type])}, align 1"), type
        )

    def store(self):
        type = self.random.choice(self.types)
        width = SIZES[type] * 8
        value = self.emit(f"{'inttoptr' if type == 'ptr' else 'bitcast'} i{width} {self.noise(width)} to {type}")
        self.do(f"store {'volatile ' * self.volatile()}{type} {value}, ptr {self.place(SIZES[type])}, align 1")

    def move(self, type, size):
        value = self.emit(f"load {type}, ptr {self.place(size)}, align 1")
        self.do(f"store {type} {value}, ptr {self.place(size)}, align 1")

    def record(self):
        self.move(*self.random.choice(list(RECORDS.items())))

    def relay(self):
        self.move("i64", 8)

    def length(self):
        return self.random.choice([SLOTS[self.random.choice(self.slots)[1]], self.random.randint(1, 12)])

    def copy(self):
        size = self.length()
        ends = f"ptr {self.direct(size)}, ptr {self.direct(size)}"
        self.do(f"call void @llvm.memmove.p0.p0.i64({ends}, i64 {size}, i1 {int(self.volatile())})")

    def fill(self):
        size = self.length()
        length = self.emit(f"and i64 {self.noise(64)}, {size}") if self.volatile() else size
        self.do(f"call void @llvm.memset.p0.i64(ptr {self.direct(size)}, i8 {self.noise(8)}, i64 {length}, i1 0)")

    def peek(self):
        self.do(f"call void @peek(ptr {self.direct(1)})")

    def compute(self):
        """Work for adce: a sum that may never be observed."""
        old = self.emit("load i64, ptr %sum")
        self.do(f"store i64 {self.emit(f'add i64 {old}, {self.random.randint(1, 99)}')}, ptr %sum")

    def restart(self):
        name, type = self.random.choice(self.slots)
        self.do(f"call void @llvm.lifetime.end.p0(ptr {name})")
        self.start(name, type)

    def start(self, name, type):
        self.do(f"call void @llvm.lifetime.start.p0(ptr {name})")
        if type in SIZES:
            self.do(f"store {type} zeroinitializer, ptr {name}")
        else:
            self.do(f"call void @llvm.memcpy.p0.p0.i64(ptr {name}, ptr @outside, i64 {SLOTS[type]}, i1 0)")

    def block(self, index, count):
        self.lines.append(f"b{index}:")
        if self.random.random() < 0.3:
            self.observe(self.emit(f"load i8, ptr {self.emit('load ptr, ptr %cursor')}"), "i8")
        for _ in range(self.random.choice([0, 0, 2, 5])):
            self.random.choice(self.steps)()
        if self.random.random() < self.oddness + 0.05:
            self.do(f"store ptr {self.direct(1)}, ptr %cursor")
        other = self.random.randint(0, count)
        if other > index:
            condition = self.emit(f"trunc i64 {self.emit(f'lshr i64 %choices, {index}')} to i1")
        else:
            fuel = self.emit(f"sub i32 {self.emit('load i32, ptr %fuel')}, 1")
            self.do(f"store i32 {fuel}, ptr %fuel")
            condition = self.emit(f"icmp sgt i32 {fuel}, 0")
        self.do(f"br i1 {condition}, label %b{other}, label %b{index + 1}")

    def function(self, name):
        for slot, type in [*self.slots, ("%holder", "ptr"), ("%cursor", "ptr"), ("%fuel", "i32"), ("%sum", "i64")]:
            self.do(f"{slot} = alloca {type}")
        for slot, type in self.slots:
            self.start(slot, type)
        self.lines += ["  store ptr @outside, ptr %cursor", "  store i32 4, ptr %fuel", "  store i64 0, ptr %sum"]
        self.do("br label %b0")
        count = self.random.randint(1, 9)
        for index in range(count):
            self.block(index, count)
        self.lines.append(f"b{count}:")
        for _ in range(4):
            self.load()
        if self.random.random() < 0.5:
            self.observe(self.emit("load i64, ptr %sum"), "i64")
        for offset in range(0, 64, 16):
            self.observe(self.emit(f"load <4 x i32>, ptr getelementptr (i8, ptr @outside, i64 {offset})"), "<4 x i32>")
        return "\n".join([f"define void @{name}(i64 %choices) {{", *self.lines, "  ret void", "}"])


def program(random, count):
    """Prints one line for each of `count` functions."""
    parts = [PRELUDE] + [Generator(random).function(f"f{index}") for index in range(count)]
    parts.append("define i32 @main() {")
    for index in range(count):
        parts += [f"  call void @f{index}(i64 {random.getrandbits(16)})" for _ in range(4)]
        parts.append(f"  %state{index} = load i64, ptr @state")
        parts.append(f"  call i32 (ptr, ...) @printf(ptr @format, i64 %state{index})")
    return "\n".join([*parts, "  ret i32 0", "}", ""])
