"""Functions with `count` blocks or cases, in the shapes that tempt a pass into quadratic time."""


def function(lines):
    return "declare void @use(i32)\ndefine i32 @f(i32 %x, i1 %c) {\n" + "\n".join(lines) + "\n}\n"


def join(entries):
    return [f"end: %r = phi i32 {', '.join(f'[{value}, %{block}]' for value, block in entries)}", "ret i32 %r"]


def switch(count, default="end"):
    return f"entry: switch i32 %x, label %{default} [{' '.join(f'i32 {3 * i}, label %b{i}' for i in range(count))}]"


def chain_written_backwards(count):
    blocks = [f"b{i}: call void @use(i32 {i}) br label %b{i + 1}" for i in reversed(range(count))]
    return function(["br label %b0", f"b{count}: ret i32 0", *blocks])


def diamonds(count):
    lines = ["%v0 = add i32 %x, 1"]
    for i in range(count):
        lines += [
            f"%c{i} = icmp ult i32 %v{i}, {i + 9} br i1 %c{i}, label %t{i}, label %f{i}",
            f"t{i}: %a{i} = add i32 %v{i}, 1 br label %j{i}",
            f"f{i}: br label %j{i}",
            f"j{i}: %v{i + 1} = phi i32 [%a{i}, %t{i}], [%x, %f{i}]",
        ]
    return function([*lines, f"ret i32 %v{count}"])


def ladder_of_returns(count):
    lines = []
    for i in range(count):
        lines += [f"b{i}: %c{i} = icmp eq i32 %x, {3 * i} br i1 %c{i}, label %r{i}, label %b{i + 1}"]
        lines += [f"r{i}: ret i32 {i}"]
    return function([*lines, f"b{count}: ret i32 -1"])


def nested_joins(count):
    lines = []
    for i in range(count):
        lines += [f"b{i}: %c{i} = icmp ult i32 %x, {9 * i + 9} br i1 %c{i}, label %t{i}, label %b{i + 1}"]
        lines += [f"t{i}: call void @use(i32 {i}) br label %j{i}"]
        lines += [f"j{i}: %v{i} = phi i32 [{i}, %t{i}], [%v{i + 1}, %j{i + 1}] br label %j{i - 1}"]
    lines += [f"b{count}: br label %j{count}", f"j{count}: %v{count} = add i32 %x, 1 br label %j{count - 1}"]
    return function([*lines, "j-1: ret i32 %v0"])


def switch_to_empty_arms(count):
    arms = [f"b{i}: br label %end" for i in range(count)]
    return function([switch(count), *arms, *join([(-1, "entry"), *((i % 50, f"b{i}") for i in range(count))])])


def switch_that_falls_through(count):
    arms = [f"b{i}: br label %b{i + 1}" for i in range(count)]
    return function([switch(count), *arms, f"b{count}: call void @use(i32 0) br label %end", "end: ret i32 0"])


def switch_to_chains(count):
    arms = [f"b{i}: call void @use(i32 {i}) br label %n{i} n{i}: br label %end" for i in range(count)]
    return function([switch(count), *arms, *join([(-1, "entry"), *((i, f"n{i}") for i in range(count))])])


def switch_to_dead_ends(count):
    arms = [f"b{i}: store i32 0, ptr null br label %end" for i in range(count)]
    return function([switch(count), *arms, *join([(-1, "entry"), *((i, f"b{i}") for i in range(count))])])


def switch_to_triangles(count):
    arms = [f"b{i}: br i1 %c, label %n{i}, label %end n{i}: br label %end" for i in range(count)]
    entries = [entry for i in range(count) for entry in [(i, f"b{i}"), (-i, f"n{i}")]]
    return function([switch(count), *arms, *join([(-1, "entry"), *entries])])


def switch_to_compares(count):
    arms = [f"b{i}: %c{i} = icmp eq i32 %x, 6 br label %end" for i in range(count)]
    phi = ", ".join(f"[%c{i}, %b{i}]" for i in range(count))
    return function([switch(count), *arms, f"end: %p = phi i1 [%c, %entry], {phi} %r = zext i1 %p to i32 ret i32 %r"])


def guards(count):
    lines = [
        f"b{i}: %s{i} = lshr i32 %x, {i % 32} %c{i} = icmp ult i32 %s{i}, {i} br i1 %c{i}, label %end, label %b{i + 1}"
        for i in range(count)
    ]
    return function([*lines, f"b{count}: call void @use(i32 0) br label %end", "end: ret i32 0"])


def flags_to_thread(count):
    arms = [f"b{i}: call void @use(i32 {i}) br label %test" for i in range(count)]
    phi = ", ".join(f"[{('true', 'false', '%c')[i % 3]}, %b{i}]" for i in range(count))
    test = f"test: %p = phi i1 {phi} br i1 %p, label %yes, label %end"
    return function([switch(count), *arms, test, "yes: call void @use(i32 0) br label %end", "end: ret i32 0"])


def invokes(count):
    lines = []
    for i in range(count):
        lines += [f"b{i}: invoke void @use(i32 {i}) to label %b{i + 1} unwind label %p{i}"]
        lines += [f"p{i}: %e{i} = landingpad i32 cleanup br label %end"]
    ending = [f"b{count}: ret i32 0", *join([(f"%e{i}", f"p{i}") for i in range(count)])]
    return function(lines + ending).replace("%c) {", "%c) personality ptr @use {")
