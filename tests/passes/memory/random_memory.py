"""Random functions whose pointers overlap in many ways. `@main` returns all the memory that they can show."""

SIZE = 12
LOG = 24
PRELUDE = """
@first = global [{size} x {byte}] {contents}, align 8
@second = global [{size} x {byte}] {contents}, align 8
@third = global [{size} x {byte}] {contents}, align 8
@table = constant [{size} x {byte}] {contents}, align 8
@log = global [{log} x {word}] zeroinitializer
@logged = global i32 0
@kept = global ptr @second
define void @note({word} %value) memory(readwrite, argmem: none) {{
  %count = load i32, ptr @logged
  %next = add i32 %count, 1
  store i32 %next, ptr @logged
  %index = urem i32 %count, {log}
  %at = getelementptr {word}, ptr @log, i32 %index
  store {word} %value, ptr %at
  ret void
}}
define {byte} @peek(ptr readonly captures(none) %p) memory(argmem: read) nounwind willreturn {{
  %byte = load {byte}, ptr %p
  ret {byte} %byte
}}
define void @poke(ptr writeonly captures(none) %p, {byte} %byte) memory(argmem: write) nounwind willreturn {{
  store {byte} %byte, ptr %p
  ret void
}}
define void @produce(ptr writeonly captures(none) initializes((0, {size})) %p) memory(argmem: write) nounwind {{
  store [{size} x {byte}] {contents}, ptr %p, align 1
  ret void
}}
define void @keep(ptr %p) {{
  store ptr %p, ptr @kept
  ret void
}}
define void @stir() {{
  %p = load ptr, ptr @kept
  %old = load {byte}, ptr %p
  %new = add {byte} %old, 1
  store {byte} %new, ptr %p
  ret void
}}
define {{ [{size} x {byte}], [{size} x {byte}], [{size} x {byte}], [{log} x {word}] }} @main(i1 %c, i1 %d, i64 %n) {{
  %q = select i1 %d, ptr @first, ptr @second
  call void @f(ptr @first, ptr %q, ptr @third, i1 %c, i1 %d, i64 %n)
  {gather}
}}
"""


class Program:
    def __init__(self, random, width):
        self.random = random
        self.width = width
        self.byte = f"i{width}"
        self.word = f"i{4 * width}"
        self.lines = []
        self.count = 0
        self.block = "entry"
        self.values = []
        self.pointers = []
        self.indices = ["%n"]
        self.objects = random.sample(["%p", "%q", "%r", "%a", "%b", "%a", "@first", "@second"], random.randint(2, 4))
        types = [(f"i{size * width}", size) for size in (1, 1, 2, 3, 4)] + [(f"<2 x {self.byte}>", 2)]
        self.types = random.sample([*types, (f"[4 x {self.byte}]", 4)], random.randint(1, 3))
        rare = [self.copy, self.copy, self.fill, self.run, self.call, self.relay, self.temporary, self.walk]
        self.steps = [self.load, self.store] * 2 + random.sample(rare, 3) + random.sample([self.fork, self.loop] * 2, 2)

    def name(self):
        self.count += 1
        return f"v{self.count}"

    def emit(self, text):
        name = "%" + self.name()
        self.lines.append(f"{name} = {text}")
        return name

    def start(self, block):
        self.lines.append(f"{block}:")
        self.block = block

    def place(self, size):
        """A pointer with room for that many bytes."""
        known = [pointer for pointer, room in self.pointers if room >= size]
        if known and self.random.random() < 0.5:
            return self.random.choice(known)
        base = self.random.choice(self.objects)
        room = SIZE
        if size <= 4 and self.random.random() < 0.3:
            # An index is at most 2.
            scale = self.random.choice([1, 2])
            index = self.emit(f"add nsw i64 {self.random.choice(self.indices)}, {self.random.randint(0, 1)}")
            base = self.emit(f"getelementptr inbounds nuw [{scale} x {self.byte}], ptr {base}, i64 {index}")
            room -= 3 * scale
        elif self.random.random() < 0.1:
            base = self.emit(f"select i1 %c, ptr {base}, ptr {self.random.choice(self.objects)}")
        elif self.random.random() < 0.05:
            base = self.emit("load ptr, ptr @kept")
        offset = self.random.choice([offset for offset in (0, 0, 0, 1, 2, 4) if offset + size <= room])
        pointer = self.emit(f"getelementptr inbounds {self.byte}, ptr {base}, i64 {offset}") if offset else base
        self.pointers.append((pointer, room - offset))
        return pointer

    def constant(self, type, size, byte):
        if type.startswith("i"):
            return sum(byte << self.width * index for index in range(size))
        return type[0] + ", ".join([f"{self.byte} {byte}"] * size) + type[-1]

    def load(self):
        type, size = self.random.choice(self.types)
        value = self.emit(f"load {type}, ptr {self.place(size)}, align 1")
        self.values.append((type, value))
        if type.startswith("i") and self.random.random() < 0.7:
            wide = value if size == 4 else self.emit(f"zext {type} {value} to {self.word}")
            slot = self.emit(f"getelementptr {self.word}, ptr @log, i64 {self.count % LOG}")
            self.lines.append(f"store {self.word} {wide}, ptr {slot}")

    def store(self):
        type, size = self.random.choice(self.types)
        choices = [value for other, value in self.values if other == type][-2:]
        choices.append(self.constant(type, size, self.random.choice([0, 7])))
        if type.startswith("i"):
            choices.append(self.random.getrandbits(size * self.width))
        value = "poison" if self.random.random() < 0.03 else self.random.choice(choices)
        self.lines.append(f"store {type} {value}, ptr {self.place(size)}, align 1")

    def relay(self):
        type, size = self.random.choice([*self.types, (f"[{SIZE} x {self.byte}]", SIZE)])
        value = self.emit(f"load {type}, ptr {self.place(size)}, align 1")
        if self.random.random() < 0.3:
            self.store()
        self.lines.append(f"store {type} {value}, ptr {self.place(size)}, align 1")

    def run(self):
        base = self.random.choice(self.objects)
        byte = self.random.choice([0, 7])
        for _ in range(self.random.randint(2, 5)):
            type, size = self.random.choice(self.types)
            at = self.emit(f"getelementptr {self.byte}, ptr {base}, i64 {self.random.randint(0, 6)}")
            self.lines.append(f"store {type} {self.constant(type, size, byte)}, ptr {at}, align 1")

    def transfer(self, name, target, source, length):
        self.lines.append(f"call void @llvm.{name}.p0.p0.i64(ptr {target}, ptr {source}, i64 {length}, i1 false)")

    def copy(self):
        size = self.random.choice([2, 4, 6, SIZE, SIZE])
        source = "@table" if self.random.random() < 0.1 else self.place(size)
        target = self.place(size)
        may_overlap = "%a" not in (source, target) or not {source, target} <= set(self.objects)
        self.transfer("memmove" if may_overlap else "memcpy", target, source, self.random.choice([size] * 5 + ["%n"]))

    def fill(self):
        size = self.random.choice([2, 4, 6, SIZE])
        arguments = f"{self.byte} {self.random.choice([0, 7])}, i64 {self.random.choice([size] * 5 + ['%n'])}"
        self.lines.append(f"call void @llvm.memset.p0.i64(ptr {self.place(size)}, {arguments}, i1 false)")

    def call(self):
        kind = self.random.randrange(5)
        if kind == 0:
            byte = self.emit(f"call {self.byte} @peek(ptr {self.place(1)})")
            self.lines.append(f"call void @note({self.word} {self.emit(f'zext {self.byte} {byte} to {self.word}')})")
        elif kind == 1:
            self.lines.append(f"call void @poke(ptr {self.place(1)}, {self.byte} {self.count % 100})")
        elif kind == 2:
            self.lines.append(f"call void @keep(ptr {self.random.choice(self.objects)})")
        else:
            self.lines.append("call void @stir()" if kind == 3 else f"call void @produce(ptr {self.place(SIZE)})")

    def temporary(self):
        """A slot of its own, filled and then copied out."""
        slot = "%" + self.name()
        self.lines.insert(0, f"{slot} = alloca [{SIZE} x {self.byte}]")
        self.lines.append(f"call void @llvm.lifetime.start.p0(ptr {slot})")
        if self.random.random() < 0.4:
            self.lines.append(f"call void @produce(ptr {slot})")
        else:
            self.transfer("memcpy", slot, self.place(SIZE), SIZE)
        for _ in range(self.random.randint(0, 2)):
            self.random.choice([self.load, self.store, self.call])()
        if self.random.random() < 0.3:
            self.values.append((self.byte, self.emit(f"call {self.byte} @peek(ptr {slot})")))
        self.transfer("memcpy", self.place(SIZE), slot, self.random.choice([4, SIZE, SIZE]))
        self.lines.append(f"call void @llvm.lifetime.end.p0(ptr {slot})")

    def walk(self):
        """A pointer that moves with a loop."""
        self.loop(self.random.choice(self.objects))

    def body(self, length):
        for _ in range(length):
            if self.count < 60:
                self.random.choice(self.steps)()

    def arm(self):
        saved = self.values.copy(), self.pointers.copy(), self.indices.copy()
        self.body(self.random.randint(0, 2))
        pointer = self.place(4)
        self.values, self.pointers, self.indices = saved
        return pointer

    def fork(self):
        arms = [self.name(), self.name()]
        join = self.name()
        self.lines.append(f"br i1 {self.random.choice(['%c', '%d'])}, label %{arms[0]}, label %{arms[1]}")
        incoming = []
        for arm in arms:
            self.start(arm)
            incoming.append(f"[{self.arm()}, %{self.block}]")
            self.lines.append(f"br label %{join}")
        self.start(join)
        self.pointers.append((self.emit(f"phi ptr {', '.join(incoming)}"), 4))

    def loop(self, base=None):
        header, latch, done = self.name(), self.name(), self.name()
        entry = self.block
        self.lines.append(f"br label %{header}")
        self.start(header)
        index = self.emit(f"phi i64 [0, %{entry}], [%{latch}.index, %{latch}]")
        if base:
            pointer = self.emit(f"phi ptr [{base}, %{entry}], [%{latch}.pointer, %{latch}]")
            self.lines.append(f"%{latch}.pointer = getelementptr inbounds {self.byte}, ptr {pointer}, i64 1")
            self.pointers += [(pointer, 6), (f"%{latch}.pointer", 6)]
        self.indices.append(index)
        self.body(self.random.randint(1, 4))
        self.lines.append(f"br label %{latch}")
        self.start(latch)
        self.lines.append(f"%{latch}.index = add i64 {index}, 1")
        self.lines.append(f"br i1 {self.emit(f'icmp ult i64 {index}, %n')}, label %{header}, label %{done}")
        self.start(done)

    def text(self, endianness):
        array = f"[{SIZE} x {self.byte}]"
        self.lines += [f"%a = alloca {array}", f"%b = alloca {array}"]
        self.transfer("memcpy", "%a", "@table", SIZE)
        self.transfer("memcpy", "%b", self.random.choice(["%a", "%p"]), SIZE)
        self.body(self.random.randint(4, 12))
        if self.random.random() < 0.5:
            self.transfer("memcpy", "%r", self.random.choice(["%a", "%b"]), SIZE)
        parts = [(array, "@first"), (array, "@second"), (array, "@third"), (f"[{LOG} x {self.word}]", "@log")]
        whole = "{ " + ", ".join(type for type, _ in parts) + " }"
        gather = []
        for index, (type, name) in enumerate(parts):
            gather.append(f"%part{index} = load {type}, ptr {name}")
            so_far = f"%all{index - 1}" if index else "poison"
            gather.append(f"%all{index} = insertvalue {whole} {so_far}, {type} %part{index}, {index}")
        prelude = PRELUDE.format(
            size=SIZE,
            log=LOG,
            byte=self.byte,
            word=self.word,
            contents="[" + ", ".join(f"{self.byte} {index + 20}" for index in range(SIZE)) + "]",
            gather="\n".join([*gather, f"ret {whole} %all3"]),
        )
        head = "define void @f(ptr %p, ptr %q, ptr noalias %r, i1 %c, i1 %d, i64 %n) {\nentry:"
        layout = f'target datalayout = "{endianness}-b:{self.width}-p:{pointer_bits(self.width)}-n{4 * self.width}"'
        return "\n".join([layout, prelude, head, *self.lines, "ret void", "}"])


def pointer_bits(width):
    """The size and alignment of a pointer: a whole number of bytes."""
    return f"{96 if width == 24 else 64}:{width}"
