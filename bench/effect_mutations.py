"""Random changes that put memory, calls, guards and loops around an instruction. The caller verifies the result."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from mutations import add_use, call_unknown, can_copy, change_flags, data_operand, earlier_value, some_constant

from qedopt.domains import predicates
from qedopt.ir import cfg, constants, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

Mutation = Callable[[Instruction, Random], None]

_POINTER = types.pointer(0)
_STORED_TYPES = (types.I1, types.I8, types.I16, types.I32, types.I32, types.I64, types.FLOAT, _POINTER)
_SIZES = (0, 1, 2, 3, 4, 4, 8, 12, 16)


def _outside_phis(mutation: Mutation) -> Mutation:
    """Nothing may go before a phi or a pad, or after a `musttail` call."""

    def guarded(instruction: Instruction, random: Random) -> None:
        is_free = instruction is instruction.block.last or can_copy(instruction)
        if is_free and not op.is_exception_pad(instruction.opcode):
            mutation(instruction, random)

    return guarded


def _some_value(place: Instruction, type: types.Type, random: Random) -> Value:
    value = earlier_value(place, type, random)
    return some_constant(type, value, random) if value.is_constant or random.random() < 0.3 else value


def _some_address(place: Instruction, random: Random) -> Value:
    pointer = earlier_value(place, _POINTER, random)
    if pointer.is_constant:
        pointer = Builder(place.function.entry.first_non_phi()).alloca(types.array(types.I32, 4))
    offset = random.choice([0, 0, 0, 0, 1, 2, 4, 8, -4])
    return Builder(place).offset_pointer(pointer, offset, random.choice([0, fl.INBOUNDS | fl.NUSW]))


def _some_condition(instruction: Instruction, random: Random) -> Value:
    """Where it can, a compare of one of its operands."""
    index = data_operand(instruction, random)
    if index is None or instruction.operands[index].type.is_vector:
        return earlier_value(instruction, types.I1, random)
    left = instruction.operands[index]
    names = predicates.FCMP_BY_NAME if left.type.is_floating else predicates.ICMP_BY_NAME
    right = _some_value(instruction, left.type, random)
    return Builder(instruction).compare(random.choice(list(names.values())), left, right)


def _insert_access(place: Instruction, random: Random) -> None:
    type, address = random.choice(_STORED_TYPES), _some_address(place, random)
    if random.random() < 0.6:
        Builder(place).store(_some_value(place, type, random), address, 1)
    else:
        add_use(Builder(place).load(type, address, 1), random)


def _insert_transfer(place: Instruction, random: Random) -> None:
    intrinsic = random.choice([intrinsics.MEMSET, intrinsics.MEMCPY, intrinsics.MEMMOVE])
    source = _some_value(place, types.I8, random) if intrinsic == intrinsics.MEMSET else _some_address(place, random)
    size = constants.integer(types.I64, random.choice(_SIZES))
    length = earlier_value(place, types.I64, random) if random.random() < 0.15 else size
    operands = [_some_address(place, random), source, length, constants.zero(types.I1)]
    Builder(place).intrinsic(intrinsic, types.VOID, operands)


def _insert_call(place: Instruction, random: Random) -> None:
    arguments = [_some_address(place, random) for _ in range(random.randrange(3))]
    call_unknown(place, random.choice([types.VOID, types.I1, types.I32, _POINTER]), arguments)


def _insert_lifetime(place: Instruction, random: Random) -> None:
    allocas = [each for each in place.function.entry if each.opcode == op.ALLOCA]
    if allocas:
        marker = random.choice([intrinsics.LIFETIME_START, intrinsics.LIFETIME_END])
        Builder(place).intrinsic(marker, types.VOID, [random.choice(allocas)])


def _insert_assumption(place: Instruction, random: Random) -> None:
    condition = _some_condition(place, random)
    Builder(random.choice([place, place.block.terminator])).intrinsic(intrinsics.ASSUME, types.VOID, [condition])


def _pass_through_memory(instruction: Instruction, random: Random) -> None:
    index = data_operand(instruction, random)
    if index is not None:
        old, builder = instruction.operands[index], Builder(instruction)
        slot = Builder(instruction.function.entry.first_non_phi()).alloca(old.type)
        builder.store(old, slot)
        if random.random() < 0.5:
            builder.store(_some_value(instruction, random.choice(_STORED_TYPES[:3]), random), slot, 1)
        instruction.set_operand(index, builder.load(old.type, slot))


def _repeat_later(instruction: Instruction, random: Random) -> None:
    if can_copy(instruction):
        later = instruction.block.instructions
        copy = Builder(random.choice(later[later.index(instruction) + 1 :])).insert(instruction.clone())
        change_flags(copy, random)
        add_use(copy, random)


def _erase_effect(instruction: Instruction, random: Random) -> None:
    if instruction.use_count == 0 and can_copy(instruction):
        instruction.erase()


def _guard(instruction: Instruction, random: Random) -> None:
    """The function returns early, or passes the instruction by."""
    function, head = instruction.function, instruction.block
    condition = _some_condition(instruction, random)
    guarded = cfg.split_block(instruction)
    if instruction.next is not None and random.random() < 0.5:
        other = cfg.split_block(instruction.next)
        if instruction.use_count:
            phi = Builder(other).phi(instruction.type)
            instruction.replace_all_uses_with(phi)
            phi.add_incoming(instruction, guarded)
            phi.add_incoming(_some_value(head.terminator, instruction.type, random), head)
    else:
        other = function.add_block()
        Builder(other).ret(None if function.return_type is types.VOID else constants.zero(function.return_type))
    head.terminator.erase()
    Builder(head).branch(condition, *random.sample([guarded, other], 2))


def _loop(first: Instruction, random: Random) -> None:
    """Some instructions run a few times. One of them takes the counter, or its own last result."""
    rest = first.block.instructions
    body, head = rest[rest.index(first) : -1][: random.randint(1, 6)], first.block
    if not body or body[-1].next is None:
        return
    user = random.choice(body)
    index = data_operand(user, random)
    old = None if index is None else user.operands[index]
    type = old.type if old is not None and old.type.kind == types.INTEGER and old.type.width > 2 else types.I64
    start, limit = (constants.integer(type, number) for number in random.choice([(0, 3), (0, 1), (1, 4), (-2, 1)]))
    bound = earlier_value(first, type, random) if random.random() < 0.3 else limit
    exit, loop = cfg.split_block(body[-1].next), cfg.split_block(first)
    loop.terminator.erase()
    builder = Builder(loop)
    counter = builder.phi(type)
    stepped = builder.binary(op.ADD, counter, constants.integer(type, 1), random.choice([0, fl.NSW]))
    builder.branch(builder.compare(random.choice([predicates.NE, predicates.SLT]), stepped, bound), loop, exit)
    counter.add_incoming(start, head)
    counter.add_incoming(stepped, loop)
    if index is None or old is None:
        return
    if old.type is user.type and old not in body and random.random() < 0.6:
        carried = builder.phi(old.type)
        carried.add_incoming(old, head)
        carried.add_incoming(user, loop)
        user.set_operand(index, carried)
    elif old.type is _POINTER:
        user.set_operand(index, Builder(user).getelementptr(random.choice([types.I8, types.I32]), old, [counter]))
    elif old.type is type:
        user.set_operand(index, counter)


MUTATIONS = tuple(
    _outside_phis(mutation)
    for mutation in (
        *[_insert_access, _guard] * 4,
        *[_insert_transfer, _insert_call, _repeat_later, _loop] * 3,
        *[_pass_through_memory, _insert_assumption] * 2,
        _insert_lifetime,
        _erase_effect,
    )
)
