"""Writes instructions and debug records."""

from __future__ import annotations

from librt.vecs import vec

from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.constants import MAX_SPELLED_LANES, ConstantInt
from qedopt.ir.garbage_collection import statepoint_of
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord
from qedopt.ir.names import quote
from qedopt.ir.printing.writer import Writer
from qedopt.ir.values import Value


def write_record(writer: Writer, record: DebugRecord) -> None:
    writer.write("    #dbg_")
    writer.write(record.kind)
    for index in range(len(record.operands)):
        writer.write(", " if index else "(")
        writer.metadata(record.operands[index])
    writer.write(")\n")


def write_instruction(writer: Writer, instruction: Instruction) -> None:
    opcode = instruction.opcode
    flags = instruction.flags
    if instruction.type is not types.VOID:
        writer.mark(ord("%"))
        writer.local_name(instruction)
        writer.equals()
    if flags & (fl.TAIL | fl.MUSTTAIL | fl.NOTAIL):
        writer.write("tail " if flags & fl.TAIL else "musttail " if flags & fl.MUSTTAIL else "notail ")
    writer.write(op.NAMES[opcode])
    if flags & fl.OPTIONAL:
        writer.write(fl.text(flags & fl.OPTIONAL))
    if op.is_pure(opcode):
        _write_pure(writer, instruction)
    elif opcode >= op.LOAD and opcode <= op.ATOMICRMW:
        _write_access(writer, instruction)
    elif op.is_call(opcode):
        _write_call(writer, instruction)
    elif op.is_terminator(opcode):
        _write_terminator(writer, instruction)
    else:
        _write_other(writer, instruction)
    if instruction.location is not None:
        writer.write(", !dbg ")
        writer.metadata(instruction.location)
    if instruction.attachments is not None:
        writer.attachments(instruction.attachments, ", ")
    if opcode == op.CALL and instruction.inputs[0].type is types.TOKEN:
        _write_relocation_comment(writer, instruction)


def _write_relocation_comment(writer: Writer, call: Instruction) -> None:
    """Names the base and the derived pointer of a gc.relocate."""
    statepoint = statepoint_of(call) if call.callee.name.startswith("llvm.experimental.gc.relocate") else None
    live = None if statepoint is None else statepoint.bundle_operands("gc-live")
    indices = [index.value for index in call.arguments if isinstance(index, ConstantInt)]
    if live is not None and len(indices) == 2 and max(indices) < len(live):
        writer.write(" ; (")
        writer.operand(live[indices[0]])
        writer.comma()
        writer.operand(live[indices[1]])
        writer.mark(ord(")"))


def _write_pure(writer: Writer, instruction: Instruction) -> None:
    opcode = instruction.opcode
    operands = instruction.inputs
    is_compare = opcode == op.ICMP or opcode == op.FCMP
    if is_compare:
        writer.word(predicates.name(instruction.predicate))
    writer.mark(ord(" "))
    if is_compare or op.is_binary(opcode):
        writer.typed(operands[0])
        writer.comma()
        writer.operand(operands[1])
        return
    mask = operands[-1]
    if (
        opcode == op.SHUFFLEVECTOR
        and isinstance(mask, ConstantInt)
        and mask.value
        and mask.type.count <= MAX_SPELLED_LANES
    ):
        # A mask is never written as a splat.
        writer.typed_list(operands[:2])
        writer.write(f", {mask.type.text} <{', '.join([f'i32 {mask.value}'] * mask.type.count)}>")
        return
    if opcode == op.GETELEMENTPTR:
        writer.type(instruction.element_type)
        writer.comma()
    writer.typed_list(operands)
    if op.is_cast(opcode):
        writer.write(" to ")
        writer.type(instruction.type)
    elif opcode == op.EXTRACTVALUE or opcode == op.INSERTVALUE:
        for index in instruction.indices:
            writer.comma()
            writer.integer(index)


def _write_access(writer: Writer, instruction: Instruction) -> None:
    opcode = instruction.opcode
    flags = instruction.flags
    if flags:
        writer.word("atomic" if flags & fl.ATOMIC and opcode <= op.STORE else "")
        writer.word("weak" if flags & fl.WEAK else "")
        writer.word("volatile" if flags & fl.VOLATILE else "")
    if opcode == op.ATOMICRMW:
        writer.word(op.ATOMIC_OPERATIONS[instruction.predicate])
    if opcode != op.FENCE:
        writer.mark(ord(" "))
    if opcode == op.LOAD:
        writer.type(instruction.type)
        writer.comma()
    writer.typed_list(instruction.inputs)
    if flags & fl.ATOMIC:
        writer.word(f"syncscope({quote(instruction.sync_scope)})" if instruction.sync_scope else "")
        writer.word(fl.ORDERING_NAMES[instruction.ordering])
        writer.word(fl.ORDERING_NAMES[instruction.failure_ordering])
    if opcode != op.FENCE:
        writer.write(", align ")
        writer.integer(instruction.align)


def _write_call(writer: Writer, call: Instruction) -> None:
    site = call.site
    operands = call.inputs
    callee = operands[-1]
    writer.word(site.convention)
    writer.attributes(site.attributes.result)
    if callee.type.address_space or call.layout.program_address_space:
        writer.write(f" addrspace({callee.type.address_space})")
    writer.mark(ord(" "))
    writer.type(site.signature if site.signature.variadic else call.type)
    writer.mark(ord(" "))
    writer.operand(callee)
    writer.mark(ord("("))
    for index in range(site.argument_count):
        argument = operands[index]
        if index:
            writer.comma()
        writer.type(argument.type)
        writer.attributes(site.attributes.parameter(index))
        writer.mark(ord(" "))
        writer.operand(argument)
    if call.flags & fl.MUSTTAIL and call.function.value_type.variadic:
        writer.write(", ..." if site.argument_count else "...")
    writer.mark(ord(")"))
    writer.group(site.attributes.function)
    position = site.argument_count
    for number, bundle in enumerate(site.bundles):
        writer.write(f"{', ' if number else ' [ '}{quote(bundle.tag)}(")
        writer.typed_list(operands[position : position + bundle.size])
        writer.write(") ]" if number == len(site.bundles) - 1 else ")")
        position += bundle.size
    if call.opcode == op.CALL:
        return
    writer.write("\n          to ")
    writer.typed(operands[position])
    if call.opcode == op.INVOKE:
        writer.write(" unwind ")
        writer.typed(operands[position + 1])
    else:
        _write_bracketed(writer, operands[position + 1 : -1])


def _write_bracketed(writer: Writer, values: vec[Value]) -> None:
    writer.write(" [")
    writer.typed_list(values)
    writer.mark(ord("]"))


def _write_terminator(writer: Writer, instruction: Instruction) -> None:
    opcode = instruction.opcode
    operands = instruction.inputs
    if opcode == op.SWITCH:
        for index in range(0, len(operands), 2):
            writer.write("\n    " if index else " ")
            writer.typed(operands[index])
            writer.comma()
            writer.typed(operands[index + 1])
            writer.word("" if index else "[")
        writer.write("\n  ]")
    elif opcode == op.INDIRECTBR:
        writer.mark(ord(" "))
        writer.typed(operands[0])
        writer.mark(ord(","))
        _write_bracketed(writer, operands[1:])
    elif opcode in (op.CATCHSWITCH, op.CATCHRET, op.CLEANUPRET):
        _write_funclet_exit(writer, instruction)
    elif opcode == op.JUMP:
        writer.write(" label %")
        writer.local_name(operands[0])
    elif len(operands):
        writer.mark(ord(" "))
        writer.typed_list(operands)
    elif opcode == op.RET:
        writer.write(" void")


def _write_funclet_exit(writer: Writer, instruction: Instruction) -> None:
    operands = instruction.inputs
    has_target = instruction.opcode == op.CATCHRET or instruction.flags & fl.UNWINDS_TO_BLOCK != 0
    writer.write(" within " if instruction.opcode == op.CATCHSWITCH else " from ")
    writer.operand(operands[0])
    if instruction.opcode == op.CATCHSWITCH:
        _write_bracketed(writer, operands[1:-1] if has_target else operands[1:])
    writer.write(" to " if instruction.opcode == op.CATCHRET else " unwind ")
    if has_target:
        writer.typed(operands[-1])
    else:
        writer.write("to caller")


def _write_other(writer: Writer, instruction: Instruction) -> None:
    opcode = instruction.opcode
    operands = instruction.inputs
    writer.mark(ord(" "))
    if opcode == op.PHI:
        writer.type(instruction.type)
        writer.mark(ord(" "))
        for index in range(len(operands)):
            writer.write(", [ " if index else "[ ")
            writer.operand(operands[index])
            writer.comma()
            writer.operand(instruction.incoming[index])
            writer.write(" ]")
    elif opcode == op.ALLOCA:
        _write_alloca(writer, instruction)
    elif opcode == op.VA_ARG:
        writer.typed(operands[0])
        writer.comma()
        writer.type(instruction.type)
    elif opcode == op.LANDINGPAD:
        writer.type(instruction.type)
        if instruction.flags & fl.CLEANUP:
            writer.write("\n          cleanup")
        for clause in operands:
            writer.write("\n          filter " if clause.type.kind == types.ARRAY else "\n          catch ")
            writer.typed(clause)
    else:
        writer.write("within ")
        writer.operand(operands[0])
        _write_bracketed(writer, operands[1:])


def _write_alloca(writer: Writer, alloca: Instruction) -> None:
    writer.write("inalloca " if alloca.flags & fl.INALLOCA else "")
    writer.write("swifterror " if alloca.flags & fl.SWIFTERROR else "")
    writer.type(alloca.element_type)
    count = alloca.inputs[0]
    if not (isinstance(count, ConstantInt) and count.value == 1 and count.type is types.I32):
        writer.comma()
        writer.typed(count)
    writer.write(", align ")
    writer.integer(alloca.align)
    if alloca.type.address_space:
        writer.write(f", addrspace({alloca.type.address_space})")
