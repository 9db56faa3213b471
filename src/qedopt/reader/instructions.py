"""Reads instructions. Beyond what it needs to build them, their types are the verifier's business."""

from __future__ import annotations

from qedopt.domains import predicates
from qedopt.ir import constants, metadata, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.builder import address_type, indexed_type
from qedopt.ir.constants import ConstantAggregate, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.reader import lexer as token
from qedopt.reader.attributes import read_alignment
from qedopt.reader.calls import read_argument, read_call, read_label_list
from qedopt.reader.constants import read_flags
from qedopt.reader.metadata import read_attachment, read_node
from qedopt.reader.parser import Parser
from qedopt.reader.types import read_address_space, read_result_type, read_type
from qedopt.reader.values import read_block_name, read_label, read_typed_value, read_value


def read_instruction(parser: Parser) -> Instruction:
    """From the opcode to the last attachment."""
    opcode = int(parser.word.opcode) if parser.kind == token.WORD else 0
    if opcode == 0 or opcode > op.CLEANUPPAD:
        instruction = _read_tail_call(parser)
    else:
        parser.advance()
        instruction = _read_operation(parser, opcode)
    # A list of operands may already have taken the comma before the attachments.
    while parser.take(token.COMMA) or parser.comma_taken:
        parser.comma_taken = False
        if parser.kind == token.METADATA_NAME and parser.word.text == "dbg":
            parser.advance()
            parser.variable_parts.append(parser.start)
            instruction.location = read_node(parser)
        else:
            others = instruction.attachments
            if others is not None:
                others = metadata.without(others, [parser.word.text])
            instruction.attachments = read_attachment(parser, others)
    return instruction


def _more_operands(parser: Parser) -> bool:
    if not parser.take(token.COMMA):
        return False
    parser.comma_taken = parser.kind == token.METADATA_NAME
    return not parser.comma_taken


def _next_operand(parser: Parser) -> Value:
    parser.expect(token.COMMA)
    return read_typed_value(parser)


def _next_label(parser: Parser) -> Block:
    parser.expect(token.COMMA)
    return read_label(parser)


def _read_tail_call(parser: Parser) -> Instruction:
    kind = parser.expect_one_of(["tail", "musttail", "notail"], "an instruction")
    parser.expect_word("call")
    return read_call(parser, op.CALL, fl.TAIL << kind)


def _read_operation(parser: Parser, opcode: int) -> Instruction:
    if opcode == op.LOAD or opcode == op.STORE:
        return _read_access(parser, opcode)
    if op.is_pure(opcode):
        return _read_pure(parser, opcode, read_flags(parser, opcode))
    if op.is_call(opcode):
        return read_call(parser, opcode, 0)
    if op.is_terminator(opcode):
        return _read_terminator(parser, opcode)
    if opcode == op.ALLOCA:
        return _read_alloca(parser)
    if opcode == op.PHI:
        return _read_phi(parser)
    if opcode == op.VA_ARG:
        argument_list = read_typed_value(parser)
        parser.expect(token.COMMA)
        return Instruction(opcode, read_type(parser), [argument_list])
    if opcode == op.LANDINGPAD:
        return _read_landingpad(parser)
    if opcode == op.CATCHPAD or opcode == op.CLEANUPPAD:
        parser.expect_word("within")
        operands = [read_value(parser, types.TOKEN)]
        parser.expect(token.OPEN_SQUARE)
        while parser.more(token.CLOSE_SQUARE, len(operands) == 1):
            operands.append(read_argument(parser, read_type(parser)))
        return Instruction(opcode, types.TOKEN, operands)
    return _read_atomic(parser, opcode)


def _read_pure(parser: Parser, opcode: int, flags: int) -> Instruction:
    if opcode == op.GETELEMENTPTR:
        element_type = read_type(parser)
        start = parser.start
        operands = [_next_operand(parser)]
        if not operands[0].type.is_pointer:
            parser.fail("the base of a getelementptr must be a pointer", start)
        while _more_operands(parser):
            operands.append(read_typed_value(parser))
        address = Instruction(opcode, address_type(operands), operands, flags)
        address.details = element_type
        return address
    if opcode == op.ICMP or opcode == op.FCMP:
        return _read_compare(parser, opcode, flags)
    start = parser.start
    first = read_typed_value(parser)
    if op.is_binary(opcode):
        parser.expect(token.COMMA)
        return Instruction(opcode, first.type, [first, read_value(parser, first.type)], flags)
    if op.is_cast(opcode):
        parser.expect_word("to")
        return Instruction(opcode, read_type(parser), [first], flags)
    if opcode == op.FNEG or opcode == op.FREEZE:
        return Instruction(opcode, first.type, [first], flags)
    if opcode == op.EXTRACTVALUE or opcode == op.INSERTVALUE:
        return _read_member_access(parser, opcode, first, start)
    second = _next_operand(parser)
    if opcode == op.SELECT:
        return Instruction(opcode, second.type, [first, second, _next_operand(parser)], flags)
    if not first.type.is_vector:
        parser.fail("expected a vector", start)
    if opcode == op.EXTRACTELEMENT:
        return Instruction(opcode, first.type.element, [first, second])
    third = _next_operand(parser)
    if opcode == op.INSERTELEMENT:
        return Instruction(opcode, first.type, [first, second, third])
    return Instruction(opcode, third.type.with_scalar(first.type.element), [first, second, _without_undef(third)])


def _without_undef(mask: Value) -> Value:
    """In a shuffle mask, undef is an older spelling of poison."""
    if isinstance(mask, ConstantAggregate):
        lanes = [constants.poison(lane.type) if isinstance(lane, Undef) else lane for lane in mask.elements]
        return mask if lanes == mask.elements else constants.aggregate(mask.type, lanes)
    return constants.poison(mask.type) if isinstance(mask, Undef) else mask


def _read_compare(parser: Parser, opcode: int, flags: int) -> Instruction:
    names = predicates.ICMP_BY_NAME if opcode == op.ICMP else predicates.FCMP_BY_NAME
    predicate = names.get(parser.word.text, -1) if parser.kind == token.WORD else -1
    if predicate < 0:
        parser.fail(f"expected a predicate of {op.NAMES[opcode]}")
    parser.advance()
    left = read_typed_value(parser)
    parser.expect(token.COMMA)
    compare = Instruction(opcode, left.type.with_scalar(types.I1), [left, read_value(parser, left.type)], flags)
    compare.predicate = predicate
    return compare


def _read_member_access(parser: Parser, opcode: int, aggregate: Value, start: int) -> Instruction:
    operands = [aggregate] if opcode == op.EXTRACTVALUE else [aggregate, _next_operand(parser)]
    indices: list[int] = []
    while _more_operands(parser):
        indices.append(parser.unsigned_integer())
    member = indexed_type(aggregate.type, indices)
    if member is None or not indices:
        parser.fail(f"these indices lead to no member of '{aggregate.type}'", start)
    access = Instruction(opcode, member if opcode == op.EXTRACTVALUE else aggregate.type, operands)
    access.details = indices
    return access


def _read_phi(parser: Parser) -> Instruction:
    flags = read_flags(parser, op.PHI)
    type = read_type(parser)
    values: list[Value] = []
    blocks: list[Block] = []
    while _more_operands(parser) if values else parser.kind == token.OPEN_SQUARE:
        parser.expect(token.OPEN_SQUARE)
        values.append(read_value(parser, type))
        parser.expect(token.COMMA)
        blocks.append(read_block_name(parser))
        parser.expect(token.CLOSE_SQUARE)
    phi = Instruction(op.PHI, type, values, flags)
    phi.details = blocks
    return phi


def _read_terminator(parser: Parser, opcode: int) -> Instruction:
    operands: list[Value] = []
    flags = 0
    if opcode == op.BR:
        operands.append(read_typed_value(parser))
        if isinstance(operands[0], Block):
            return Instruction(op.JUMP, types.VOID, operands)
        operands.append(_next_label(parser))
        operands.append(_next_label(parser))
    elif opcode == op.RET:
        type = read_result_type(parser)
        if type is not types.VOID:
            operands.append(read_value(parser, type))
    elif opcode == op.SWITCH:
        _read_switch(parser, operands)
    elif opcode == op.RESUME or opcode == op.INDIRECTBR:
        operands.append(read_typed_value(parser))
        if opcode == op.INDIRECTBR:
            parser.expect(token.COMMA)
            read_label_list(parser, operands)
    elif opcode != op.UNREACHABLE:
        flags = _read_funclet_exit(parser, opcode, operands)
    return Instruction(opcode, types.TOKEN if opcode == op.CATCHSWITCH else types.VOID, operands, flags)


def _read_switch(parser: Parser, operands: list[Value]) -> None:
    operands.append(read_typed_value(parser))
    parser.expect(token.COMMA)
    operands.append(read_label(parser))
    parser.expect(token.OPEN_SQUARE)
    while not parser.take(token.CLOSE_SQUARE):
        operands.append(read_typed_value(parser))
        operands.append(_next_label(parser))


def _read_funclet_exit(parser: Parser, opcode: int, operands: list[Value]) -> int:
    parser.expect_word("within" if opcode == op.CATCHSWITCH else "from")
    operands.append(read_value(parser, types.TOKEN))
    if opcode == op.CATCHRET:
        parser.expect_word("to")
        operands.append(read_label(parser))
        return 0
    if opcode == op.CATCHSWITCH:
        read_label_list(parser, operands)
    parser.expect_word("unwind")
    if parser.take_word("to"):
        parser.expect_word("caller")
        return 0
    operands.append(read_label(parser))
    return fl.UNWINDS_TO_BLOCK


def _read_landingpad(parser: Parser) -> Instruction:
    type = read_type(parser)
    flags = fl.CLEANUP if parser.take_word("cleanup") else 0
    clauses: list[Value] = []
    while parser.at_word("catch") or parser.at_word("filter"):
        start = parser.start
        is_filter = parser.at_word("filter")
        parser.advance()
        clause = read_typed_value(parser)
        if is_filter != (clause.type.kind == types.ARRAY):
            parser.fail("a filter takes an array, and a catch does not", start)
        clauses.append(clause)
    return Instruction(op.LANDINGPAD, type, clauses, flags)


def _check_sized(parser: Parser, type: Type, position: int) -> None:
    if not type.is_sized():
        parser.fail(f"'{type}' has no size", position)


def _read_alloca(parser: Parser) -> Instruction:
    flags = fl.INALLOCA if parser.take_word("inalloca") else 0
    flags |= fl.SWIFTERROR if parser.take_word("swifterror") else 0
    start = parser.start
    type = read_type(parser)
    count: Value = constants.integer(types.I32, 1)
    align = 0
    space = 0
    more = _more_operands(parser)
    if more and not parser.at_word("align") and not parser.at_word("addrspace"):
        count = read_typed_value(parser)
        more = _more_operands(parser)
    if more and parser.take_word("align"):
        align = read_alignment(parser)
        more = _more_operands(parser)
    if more:
        if not parser.at_word("addrspace"):
            parser.fail("expected 'addrspace' or an attachment")
        space = read_address_space(parser, 0)
    if not align:
        _check_sized(parser, type, start)
        align = parser.module.layout.preferred_align(type)
    alloca = Instruction(op.ALLOCA, types.pointer(space) if space else types.PTR, [count], flags)
    alloca.details = type
    alloca.align = align
    return alloca


def _read_optional_alignment(parser: Parser) -> int:
    if not _more_operands(parser):
        return 0
    parser.expect_word("align")
    return read_alignment(parser)


def _read_ordering(parser: Parser) -> int:
    return parser.expect_one_of(fl.ORDERING_NAMES, "an atomic ordering")


def _read_scope_and_ordering(parser: Parser, instruction: Instruction) -> None:
    if parser.take_word("syncscope"):
        parser.expect(token.OPEN)
        instruction.details = parser.string() or None
        parser.expect(token.CLOSE)
    instruction.flags |= _read_ordering(parser) << fl.ORDERING_SHIFT


def _read_access(parser: Parser, opcode: int) -> Instruction:
    atomic = False
    flags = 0
    if parser.word.keyword_type is None:
        atomic = parser.take_word("atomic")
        flags = fl.VOLATILE if parser.take_word("volatile") else 0
    start = parser.start
    type = read_type(parser)
    if opcode == op.LOAD:
        access = Instruction(opcode, type, [_next_operand(parser)], flags)
    else:
        value = read_value(parser, type)
        access = Instruction(opcode, types.VOID, [value, _next_operand(parser)], flags)
    if atomic:
        _read_scope_and_ordering(parser, access)
    access.align = _read_optional_alignment(parser)
    if not access.align:
        if atomic:
            parser.fail("an atomic access needs an explicit alignment", start)
        _check_sized(parser, type, start)
        access.align = parser.module.layout.align(type)
    return access


def _read_atomic(parser: Parser, opcode: int) -> Instruction:
    if opcode == op.FENCE:
        fence = Instruction(opcode, types.VOID, [])
        _read_scope_and_ordering(parser, fence)
        return fence
    flags = fl.WEAK if opcode == op.CMPXCHG and parser.take_word("weak") else 0
    flags |= fl.VOLATILE if parser.take_word("volatile") else 0
    operation = parser.expect_one_of(op.ATOMIC_OPERATIONS, "an atomic operation") if opcode == op.ATOMICRMW else 0
    start = parser.start
    operands = [read_typed_value(parser), _next_operand(parser)]
    type = operands[1].type
    _check_sized(parser, type, start)
    if opcode == op.CMPXCHG:
        operands.append(_next_operand(parser))
    access = Instruction(opcode, type if opcode == op.ATOMICRMW else types.struct([type, types.I1]), operands, flags)
    access.predicate = operation
    _read_scope_and_ordering(parser, access)
    if opcode == op.CMPXCHG:
        access.flags |= _read_ordering(parser) << fl.FAILURE_ORDERING_SHIFT
    access.align = _read_optional_alignment(parser) or parser.module.layout.store_size(type)
    return access
