"""Seeded random functions, rich in the shapes that simplifycfg looks for. Variables are allocas, for mem2reg."""

import random

VARIABLES = ["a", "b", "c", "flag"]
ARITHMETIC = ["add", "add nsw", "sub nuw", "and", "or", "xor", "mul", "shl", "udiv", "srem"]
PREDICATES = ["eq", "eq", "eq", "ne", "ne", "ult", "ugt", "slt", "sge", "samesign ult"]
PRELUDE = """
@cell = global i8 0
declare i8 @note(i8)
declare i8 @quiet(i8) nounwind
declare i8 @fail(i8) noreturn
declare i32 @personality(...)
"""


class Generator:
    """Writes `@f(i8, i8, i8, i1)`. Every edge backwards spends fuel, so the function ends."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = self.random.randint(2, 14)
        self.busyness = self.random.choice([0, 1, 1, 2, 3])
        self.hazards = self.random.random() < 0.5
        self.lines = []
        self.latches = []
        self.throws = self.random.random() < 0.3

    def emit(self, text):
        name = f"%t{len(self.lines)}"
        self.lines.append(f"  {name} = {text}")
        return name

    def constant(self):
        return str(self.random.choice([0, 0, 1, 1, 2, 3, 4, 5, 6, 8, -1, 127]))

    def variable(self):
        return self.emit(f"load i8, ptr %{self.random.choice('aaabc')}")

    def value(self):
        kind = self.random.random()
        if kind < 0.4:
            return "poison" if self.hazards and kind < 0.02 else self.constant()
        if kind < 0.7:
            return self.variable()
        if kind < 0.75:
            return self.emit(f"select i1 {self.condition(0)}, i8 {self.constant()}, i8 {self.constant()}")
        if kind < 0.78:
            return self.emit(f"call i8 @llvm.{self.random.choice('us')}cmp(i8 {self.variable()}, i8 {self.variable()})")
        if kind < 0.82:
            return self.emit("load i8, ptr @cell")
        operation = self.random.choice(ARITHMETIC if self.hazards else ARITHMETIC[:1] + ARITHMETIC[3:7])
        return self.emit(f"{operation} i8 {self.variable()}, {self.random.choice([self.constant, self.variable])()}")

    def condition(self, depth=2):
        kind = self.random.random()
        if kind < 0.25:
            return self.emit("load i1, ptr %flag")
        if kind < 0.45 and depth:
            shape = self.random.choice(
                ["and i1 {}, {}", "or i1 {}, {}", "select i1 {}, i1 true, i1 {}", "select i1 {}, i1 {}, i1 false"]
            )
            return self.emit(shape.format(self.condition(depth - 1), self.condition(depth - 1)))
        left = self.value() if kind > 0.85 else self.variable()
        right = self.variable() if self.random.random() < 0.15 else self.constant()
        return self.emit(f"icmp {self.random.choice(PREDICATES)} i8 {left}, {right}")

    def statement(self):
        kind = self.random.random()
        if kind < 0.45:
            self.lines.append(f"  store i8 {self.value()}, ptr %{self.random.choice('abcc')}")
        elif kind < 0.65:
            truth = self.random.choice(["true", "false", None]) or self.condition()
            self.lines.append(f"  store i1 {truth}, ptr %flag")
        elif kind < 0.8:
            self.lines.append(f"  store i8 {self.value()}, ptr @cell")
        elif kind < 0.82 and self.hazards:
            self.lines.append(f"  store ptr {self.random.choice(['null', '@cell'])}, ptr %pointer")
        elif kind < 0.84 and self.hazards:
            self.lines.append(f"  store i8 {self.value()}, ptr {self.emit('load ptr, ptr %pointer')}")
        elif kind < 0.86 and self.hazards:
            self.lines.append(f"  call void @llvm.assume(i1 {self.condition()})")
        else:
            self.emit(f"call i8 @note(i8 {self.random.choice([self.constant, self.variable])()})")

    def target(self, block):
        kind = self.random.random()
        if kind < 0.06:
            self.latches.append(self.random.randint(0, block))
            return f"label %latch{len(self.latches) - 1}"
        if kind < 0.09 and self.hazards:
            return "label %never"
        return f"label %b{min(self.count, block + self.random.choice([1, 1, 1, 2, 2, 3, 4]))}"

    def invoke(self, block):
        """Pad N goes on to a block after block N, or resumes."""
        callee = self.random.choice(["note", "note", "quiet", "fail"])
        pad = min(self.count - 1, block | self.random.choice([0, 1, 3]))
        return f"invoke i8 @{callee}(i8 {self.value()}) to {self.target(block)} unwind label %pad{pad}"

    def pad(self, block):
        self.lines.append(f"pad{block}:")
        exception = self.emit("landingpad i8 cleanup")
        self.lines.append(f"  store i8 {exception}, ptr %{self.random.choice(['thrown', 'thrown', 'a'])}")
        if self.random.random() < 0.3:
            self.statement()
        self.lines.append(f"  br {self.random.choice(['label %rethrow', self.target(block)])}")

    def indirect(self, block):
        targets = [self.target(block) for _ in range(3)]
        first, second = (f"ptr blockaddress(@f, {target.removeprefix('label ')})" for target in targets[:2])
        address = self.emit(f"select i1 {self.condition()}, {first}, {second}")
        hidden = self.emit(f"freeze ptr {address}") if self.random.random() < 0.5 and not self.hazards else address
        return f"indirectbr ptr {hidden}, [{', '.join(targets)}]"

    def terminator(self, block):
        if self.throws and self.random.random() < 0.4:
            return self.invoke(block)
        kind = self.random.random()
        if kind < 0.02:
            return self.indirect(block)
        if kind < 0.35:
            return f"br {self.target(block)}"
        if kind < 0.8:
            weights = self.random.choice(["", "", ", !prof !0"])
            return f"br i1 {self.condition()}, {self.target(block)}, {self.target(block)}{weights}"
        if kind < 0.95:
            value = self.random.choice([self.variable, self.variable, self.value])()
            numbers = dict.fromkeys(self.constant() for _ in range(self.random.randint(0, 6)))
            cases = " ".join(f"i8 {number}, {self.target(block)}" for number in numbers)
            return f"switch i8 {value}, {self.target(block)} [ {cases} ]"
        return f"ret i8 {self.value()}"

    def text(self):
        self.lines += ["define i8 @f(i8 %in.a, i8 %in.b, i8 %in.c, i1 %in.flag) personality ptr @personality {"]
        self.lines += ["  %fuel = alloca i8", "  %thrown = alloca i8", "  %pointer = alloca ptr"]
        for name in VARIABLES:
            type = "i1" if name == "flag" else "i8"
            self.lines += [f"  %{name} = alloca {type}", f"  store {type} %in.{name}, ptr %{name}"]
        self.lines += ["  store i8 4, ptr %fuel", "  store i8 0, ptr %thrown", "  store ptr @cell, ptr %pointer"]
        self.lines.append("  br label %b0")
        states = []
        for block in range(self.count):
            self.lines.append(f"b{block}:")
            # Replaying an earlier block's choices makes common code.
            resumed = self.random.getstate()
            is_replay = states and self.random.random() < 0.2
            states.append(states[-1] if is_replay else resumed)
            self.random.setstate(states[-1])
            for _ in range(self.random.randint(0, self.busyness)):
                self.statement()
            if is_replay:
                self.random.setstate(resumed)
            self.lines.append("  " + self.terminator(block))
        for block in range(self.count if self.throws else 0):
            self.pad(block)
        self.lines.append("rethrow:")
        self.lines.append(f"  resume i8 {self.emit('load i8, ptr %thrown')}")
        for index, header in enumerate(self.latches):
            self.lines.append(f"latch{index}:")
            left = self.emit(f"sub i8 {self.emit('load i8, ptr %fuel')}, 1")
            self.lines.append(f"  store i8 {left}, ptr %fuel")
            self.lines.append(f"  br i1 {self.emit(f'icmp sgt i8 {left}, 0')}, label %b{header}, label %b{self.count}")
        self.lines += ["never:", "  unreachable", f"b{self.count}:"]
        self.lines.append(f"  ret i8 {self.emit('load i8, ptr %c')}")
        return "\n".join([PRELUDE, *self.lines, "}", '!0 = !{!"branch_weights", i32 3, i32 5}', ""])
