"""Small random changes to the values and edges of a function. What comes out may be invalid: the caller verifies it."""

from __future__ import annotations

from random import Random

from qedopt.domains import predicates
from qedopt.ir import cfg, constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value

_INTEGER_OPCODES = range(op.ADD, op.XOR + 1)
_FLOAT_OPCODES = range(op.FADD, op.FREM + 1)
_OPCODE_FAMILIES = (
    _INTEGER_OPCODES,
    _FLOAT_OPCODES,
    (op.ZEXT, op.SEXT),
    (op.UITOFP, op.SITOFP),
    (op.FPTOUI, op.FPTOSI),
)


def some_constant(type: Type, like: Value, random: Random) -> Constant:
    if random.random() < 0.12:
        return random.choice([constants.poison, constants.undef])(type)
    if type.is_vector and not type.scalable and type.count <= 16 and random.random() < 0.5:
        lanes = list((constants.lanes(like) if isinstance(like, Constant) else None) or [])
        lanes = lanes or [some_constant(type.scalar, like, random)] * type.count
        lanes[random.randrange(type.count)] = some_constant(type.scalar, lanes[0], random)
        return constants.aggregate(type, lanes)
    sign = 1 << max(type.width - 1, 0)
    if type.is_integer:
        old = like.value if isinstance(like, ConstantInt) else 0
        bit = 1 << random.randrange(type.width)
        near = [old + 1, old - 1, -old, ~old, old * 2, old // 2, old ^ bit]
        return constants.integer(type, random.choice([*near, 0, 1, -1, sign, sign - 1, bit, bit - 1, type.width - 1]))
    if type.is_floating and type.format is not None and type is not types.X86_FP80:
        unit = 1 << (type.format.precision - 1)
        infinity = sign - unit
        one = infinity >> 1 & infinity
        magnitude = random.choice([0, 0, 1, unit, one, one + unit, one - unit, infinity - 1, infinity, sign - 1])
        return constants.floating(type, magnitude | random.choice([0, sign]))
    return constants.zero(type)


def data_operand(instruction: Instruction, random: Random) -> int | None:
    """The index of a number or a pointer that is not the callee."""
    operands = instruction.arguments if op.is_call(instruction.opcode) else instruction.operands
    indices = [index for index, operand in enumerate(operands) if operand.type.kind <= types.VECTOR]
    return random.choice(indices) if indices else None


def earlier_value(instruction: Instruction, type: Type, random: Random) -> Value:
    everything = instruction.function.instructions
    earlier: list[Value] = [*instruction.function.arguments, *everything[: everything.index(instruction)]]
    return random.choice([value for value in earlier if value.type is type] or [constants.zero(type)])


def _change_operand(instruction: Instruction, random: Random) -> None:
    index = data_operand(instruction, random)
    if index is not None:
        old = instruction.operands[index]
        if random.random() < (0.8 if old.is_constant else 0.25):
            instruction.set_operand(index, some_constant(old.type, old, random))
        else:
            instruction.set_operand(index, earlier_value(instruction, old.type, random))


def _swap_operands(instruction: Instruction, random: Random) -> None:
    first, second = data_operand(instruction, random), data_operand(instruction, random)
    if (
        first is not None
        and second is not None
        and instruction.operands[first].type is instruction.operands[second].type
    ):
        instruction.swap_operands(first, second)
    elif instruction.opcode == op.BR:
        instruction.swap_operands(1, 2)


def change_flags(instruction: Instruction, random: Random) -> None:
    allowed = fl.VOLATILE if instruction.opcode in (op.LOAD, op.STORE) else fl.allowed(instruction.opcode)
    if instruction.opcode not in (op.CALL, op.SELECT, op.PHI) or instruction.type.is_floating:
        # The other fast-math flags define no values, so nothing could be refuted with them.
        instruction.flags ^= random.getrandbits(16) & allowed & (fl.POISON_GENERATING | fl.NSZ | fl.VOLATILE)


def _change_operation(instruction: Instruction, random: Random) -> None:
    if instruction.opcode in (op.ICMP, op.FCMP):
        names = predicates.ICMP_BY_NAME if instruction.opcode == op.ICMP else predicates.FCMP_BY_NAME
        instruction.predicate = random.choice(list(names.values()))
    for family in _OPCODE_FAMILIES:
        if instruction.opcode in family:
            instruction.opcode = random.choice(family)
            instruction.flags &= fl.allowed(instruction.opcode)


def _insert_operation(instruction: Instruction, random: Random) -> None:
    index = data_operand(instruction, random)
    if index is None or instruction.opcode == op.PHI:
        return
    old = instruction.operands[index]
    builder = Builder(instruction)
    other = random.choice([earlier_value(instruction, old.type, random), some_constant(old.type, old, random)])
    pair = random.sample([old, other], 2)
    if random.random() < 0.15:
        new = builder.unary(op.FNEG if old.type.is_floating else op.FREEZE, old)
    elif random.random() < 0.25 or old.type.is_pointer:
        new = builder.select(earlier_value(instruction, types.I1, random), *pair)
    else:
        new = builder.binary(random.choice(_INTEGER_OPCODES if old.type.is_integer else _FLOAT_OPCODES), *pair)
    instruction.set_operand(index, new)


def add_use(instruction: Instruction, random: Random) -> None:
    """A value that is seen elsewhere must keep its meaning when a fold reuses its instruction."""
    if instruction.type.kind <= types.VECTOR and not op.is_terminator(instruction.opcode):
        call_unknown(instruction.block.terminator, types.VOID, [instruction])


def call_unknown(before: Instruction, result: Type, arguments: list[Value]) -> Instruction:
    module = before.function.module
    callee = Function(module, "observe", types.function(result, [argument.type for argument in arguments]))
    module.add(callee)
    return Builder(before).call(callee, arguments)


def _share_a_choice(instruction: Instruction, random: Random) -> None:
    """Every use must see the same sign of an `nsz` zero, and the same NaN."""
    floats = [other for other in instruction.function.instructions if other.type.is_floating]
    if floats:
        chosen = random.choice(floats)
        chosen.flags |= random.choice([0, fl.NSZ]) & fl.allowed(chosen.opcode)
        add_use(chosen, random)


def _move_up(instruction: Instruction, random: Random) -> None:
    if instruction.previous is not None and not op.is_terminator(instruction.opcode):
        instruction.move_before(instruction.previous)


def _change_edge(instruction: Instruction, random: Random) -> None:
    last = instruction.block.terminator
    target = random.choice(instruction.function.blocks)
    if last.opcode in (op.JUMP, op.BR, op.SWITCH) and target is not instruction.function.entry:
        index = random.choice([index for index, operand in enumerate(last.operands) if operand.type is types.LABEL])
        cfg.remove_edge_from_phis(last.block, last.block_operand(index))
        last.set_operand(index, target)
        for phi in target.phis():
            is_known = last.block in phi.incoming
            value = phi.incoming_value(last.block) if is_known else earlier_value(last, phi.type, random)
            phi.add_incoming(value, last.block)


def _add_dead_cycle(instruction: Instruction, random: Random) -> None:
    """Unreachable code may use itself, and a phi lets reachable code see it."""
    block = instruction.block
    if block is block.function.entry:
        return
    dead = block.function.add_block()
    builder = Builder(dead)
    copies = [builder.insert(original.clone()) for original in block.function.instructions if can_copy(original)]

    def some_copy(old: Value) -> Value:
        return random.choice([copy for copy in copies if copy.type is old.type] or [old])

    for copy in copies:
        copy.set_operands([operand if operand.is_constant else some_copy(operand) for operand in copy.operands])
    builder.jump(block)
    for phi in block.phis():
        phi.add_incoming(some_copy(phi), dead)


def can_copy(instruction: Instruction) -> bool:
    return op.is_pure(instruction.opcode) or instruction.opcode in (op.LOAD, op.STORE, op.CALL)


def _pass_through_phi(instruction: Instruction, random: Random) -> None:
    index = data_operand(instruction, random)
    if index is None or not (instruction is instruction.block.last or can_copy(instruction)):
        return
    old, head = instruction.operands[index], instruction.block
    other = random.choice([earlier_value(instruction, old.type, random), some_constant(old.type, old, random)])
    condition = earlier_value(instruction, types.I1, random)
    if condition.is_constant and old.type.kind == types.INTEGER:
        condition = Builder(instruction).compare(random.randint(predicates.EQ, predicates.SLE), old, other)
    tail = cfg.split_block(instruction)
    side = head.function.add_block(before=tail)
    Builder(side).jump(tail)
    head.terminator.erase()
    Builder(head).branch(condition, side, tail)
    phi = Builder(instruction).phi(old.type)
    phi.add_incoming(old, head)
    phi.add_incoming(other, side)
    instruction.set_operand(index, phi)


MUTATIONS = (
    *[_change_operand] * 5,
    *[change_flags, _change_operation] * 3,
    *[_swap_operands, _insert_operation] * 2,
    add_use,
    _share_a_choice,
    _move_up,
    _change_edge,
    _add_dead_cycle,
    _pass_through_phi,
)
