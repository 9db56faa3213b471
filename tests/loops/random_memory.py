"""Random nests of short loops that load and store through pointers that may overlap. `f` shows memory at its end."""

import random

CELLS = 12
_START = ", ".join(f"i32 {11 * cell + 3}" for cell in range(CELLS))
_OPERATIONS = ["add", "add", "add nsw", "sub", "sub", "mul", "and", "or", "xor"]


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.lines = []
        self.count = 0
        self.block = "entry"
        self.pointers = ["@a", "@b", "%p", "%q", "%local"]
        self.is_tidy = rng.random() < 0.4

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def emit(self, text):
        name = "%" + self.name("v")
        self.lines.append(f"  {name} = {text}")
        return name

    def start(self, label):
        self.lines.append(f"{label}:")
        self.block = label

    def pick(self, values):
        if self.rng.random() < 0.25:
            return self.rng.choice([0, 0, 1, -1, 3, 0x01010101])
        return self.rng.choice(values[-3:] if self.rng.random() < 0.5 else values)

    def address(self, counters):
        pointer = self.rng.choice(self.pointers)
        if counters and self.rng.random() < (0.9 if self.is_tidy else 0.4):
            pointer = self.emit(f"getelementptr inbounds i32, ptr {pointer}, i32 {counters[-1]}")
        offset = self.rng.choice([0, 0, 0, 1, 2])
        return self.emit(f"getelementptr inbounds i32, ptr {pointer}, i32 {offset}") if offset else pointer

    def tree(self, values):
        operation = self.rng.choice(_OPERATIONS)
        result = self.pick(values)
        for _ in range(self.rng.randint(1, 4)):
            operands = [result, self.pick(values)]
            self.rng.shuffle(operands)
            operation = self.rng.choice(_OPERATIONS) if self.rng.random() < 0.3 else operation
            result = self.emit(f"{operation} i32 {operands[0]}, {operands[1]}")
        return result

    def condition(self, values):
        predicate = self.rng.choice(["eq", "ne", "ult", "sgt"])
        return self.emit(f"icmp {predicate} i32 {self.pick(values)}, {self.pick(values)}")

    def statement(self, values, counters, exits):
        rng = self.rng
        kind = rng.choice([0, 0, 1, 1, 2, 8] if self.is_tidy else range(10))
        if kind == 0:
            self.lines.append(f"  store i32 {self.pick(['0', '-1', '%x'])}, ptr {self.address(counters)}")
        elif kind < 3:
            loaded = self.emit(f"load i32, ptr {self.address(counters)}")
            values.append(loaded)
            if kind == 1:
                self.lines.append(f"  store i32 {loaded}, ptr {self.address(counters)}")
        elif kind == 3:
            pointer = self.address([])
            total = self.emit(f"add i32 {self.emit(f'load i32, ptr {pointer}')}, {self.pick(values)}")
            self.lines.append(f"  store i32 {total}, ptr {pointer}")
        elif kind == 4:
            values.append(self.tree(values))
        elif kind == 5:
            values.append(self.emit(f"{rng.choice(['udiv', 'srem'])} i32 {self.pick(values)}, {rng.choice(['%x', 3])}"))
        elif kind == 6:
            self.branch(values, counters, exits)
        elif kind == 7:
            self.lines.append(rng.choice(["  call void @may_stop()", f"  call void @see(i32 {self.pick(values)})"]))
        elif len(counters) < 3:
            self.loop(values, counters, exits)

    def branch(self, values, counters, exits):
        then, join, above = self.name("then"), self.name("join"), self.block
        target = self.rng.choice(exits) if exits and self.rng.random() < 0.4 else None
        self.lines.append(f"  br i1 {self.condition(values)}, label %{target[0] if target else then}, label %{join}")
        if target:
            target[1].append(f"[ {self.pick(values)}, %{above} ]")
            self.start(join)
            return
        self.start(then)
        inside = values.copy()
        self.statement(inside, counters, exits)
        self.lines.append(f"  br label %{join}")
        entries = f"[ {self.pick(values)}, %{above} ], [ {self.pick(inside)}, %{self.block} ]"
        self.start(join)
        values.append(self.emit(f"phi i32 {entries}"))

    def loop(self, outer, counters, exits):
        rng = self.rng
        header, exit, counter, carried = (
            self.name("loop"),
            self.name("exit"),
            "%" + self.name("i"),
            "%" + self.name("s"),
        )
        trips = rng.choice([1, 2, 3, 4, "%n", "%n"])
        first, step, last = rng.choice([(0, 1, trips), (0, 1, trips), (trips, -1, 0)])
        above, leaving, is_top_tested = self.block, [], rng.random() < 0.4
        self.lines.append(f"  br label %{header}")
        self.start(header)
        place = len(self.lines)
        values = [*outer, counter, carried]
        inside = [*counters, counter], [*exits, (exit, leaving)]

        def leave(tested, stay):
            self.lines.append(f"  br i1 {self.emit(f'icmp eq i32 {tested}, {last}')}, label %{exit}, label %{stay}")
            leaving.append(f"[ {self.pick(values)}, %{self.block} ]")

        if is_top_tested:
            if rng.random() < 0.5:
                self.statement(values, *inside)
            body = self.name("body")
            leave(counter, body)
            self.start(body)
        for _ in range(rng.randint(1, 2 if self.is_tidy else 4)):
            self.statement(values, *inside)
        following = self.emit(f"add i32 {counter}, {step}")
        if is_top_tested:
            self.lines.append(f"  br label %{header}")
        else:
            leave(following, header)
        self.lines[place:place] = [
            f"  {counter} = phi i32 [ {first}, %{above} ], [ {following}, %{self.block} ]",
            f"  {carried} = phi i32 [ {self.pick(outer)}, %{above} ], [ {self.pick(values)}, %{self.block} ]",
        ]
        self.start(exit)
        outer.append(self.emit(f"phi i32 {', '.join(leaving)}"))


def random_memory_nest(seed):
    """The text of a module with a function `f` of three i3."""
    writer = _Writer(random.Random(seed))
    values = ["%x", "%n"]
    for _ in range(writer.rng.choice([1, 1, 2])):
        writer.loop(values, [], [])
    whole = f"i{32 * CELLS}"
    for pointer in ("@a", "@b", "%local"):
        writer.lines.append(f"  call void @show({whole} {writer.emit(f'load {whole}, ptr {pointer}, align 4')})")
    body = "\n".join(writer.lines)
    return f"""target datalayout = "{writer.rng.choice(["e", "E"])}"
@a = global [{CELLS} x i32] [{_START}], align 4
@b = global [{CELLS} x i32] [{_START.replace("i32 ", "i32 7")}], align 4
declare void @may_stop() memory(inaccessiblemem: readwrite)
declare void @see(i32) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @show({whole}) nounwind willreturn memory(inaccessiblemem: readwrite)
define i32 @f(i3 %a0, i3 %a1, i3 %a2) {{
entry:
  %local = alloca [{CELLS} x i32], align 4
  store [{CELLS} x i32] [{_START}], ptr %local, align 4
  %x = sext i3 %a0 to i32
  %low = and i3 %a1, 3
  %less = zext i3 %low to i32
  %n = add i32 %less, 1
  %shift = urem i3 %a2, 3
  %p = getelementptr i32, ptr @a, i3 %shift
  %odd = trunc i3 %a2 to i1
  %q = select i1 %odd, ptr @a, ptr @b
{body}
  ret i32 {values[-1]}
}}
"""
