"""Verifies the body of a function: its blocks, where each operand comes from, and each instruction's own rules."""

from __future__ import annotations

from typing import cast, final

from mypy_extensions import mypyc_attr

from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant, ConstantInt
from qedopt.ir.dominators import dominators
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import DebugRecord, MetadataNode, MetadataValue, ValueMetadata, find
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, InlineAssembly, Value
from qedopt.ir.verifier import attribute_rules, control, debug_info, exceptions, memory, operations
from qedopt.ir.verifier.attachments import check_attachments, opcode_bit
from qedopt.ir.verifier.calls import CONVERGENCE_PREFIX, check_call
from qedopt.ir.verifier.faults import fault, require


def verify_function(function: Function) -> None:
    """Raise InvalidIRError if the body breaks a rule.

    Like opt, this does not refuse input for its debug info. Debug info that was once found sound must stay so.
    """
    if function.first_block is None:
        return
    _check_blocks(function)
    body = _Body(function)
    try:
        body.check()
    except InvalidIRError as error:
        raise _placed(error, body.current) from None
    if body.makes_convergence_tokens:
        from qedopt.ir.verifier.convergence import check_convergence

        check_convergence(function)
    function.had_sound_debug_info = body.has_sound_debug_info


def _placed(error: InvalidIRError, instruction: Instruction) -> InvalidIRError:
    if error.position >= 0:
        return error
    if instruction.position >= 0:
        return InvalidIRError(error.message, instruction.position)
    # A pass made this instruction, so there is no line to show.
    result = f" %{instruction.name}" if instruction.name else ""
    return InvalidIRError(f"{error.message} (in a new {op.NAMES[instruction.opcode]}{result})", -1)


def _check_blocks(function: Function) -> None:
    """What must hold before the control-flow graph can be walked."""
    block = function.first_block
    while block is not None:
        last = block.last
        if last is None or not op.is_terminator(last.opcode):
            raise InvalidIRError("a block must end with a terminator", block.position)
        for operand in last.inputs:
            if isinstance(operand, Block):
                if operand.function is not function or not operand.is_attached:
                    raise _placed(fault("the branch leads to a block that is not in the function"), last)
                if operand is function.first_block:
                    raise _placed(fault("no branch may lead to the entry block"), last)
        block = block.next


@final
@mypyc_attr(acyclic=True)
class _Body:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.layout = function.module.layout
        self.current = function.entry.terminator
        self.subprogram = find(function.attachments, "dbg")
        self.has_sound_debug_info = True
        self.exception_type: Type | None = None
        self.makes_convergence_tokens = False
        # The invokes whose normal edge is known to be the only way into its target.
        self.dominating_invokes: set[Instruction] | None = None

    def check(self) -> None:
        function = self.function
        for index, attributes in enumerate(function.attributes.parameters):
            if attribute_rules.traits(attributes) & attribute_rules.SWIFTERROR and index < len(function.arguments):
                memory.check_swifterror_uses(function.arguments[index])
        for argument in function.arguments if function.has_attribute("naked") else []:
            require(argument.use_count == 0, "a naked function cannot use its arguments")
        address = function.entry.address
        require(address is None, "the address of the entry block cannot be taken")
        block = function.first_block
        while block is not None:
            self._check_block(block)
            block = block.next

    def _check_block(self, block: Block) -> None:
        if not block.is_ordered:
            block.renumber()
        instruction = block.first
        if instruction is not None and instruction.opcode == op.PHI:
            predecessors = block.predecessors()
            while instruction is not None and instruction.opcode == op.PHI:
                self.current = instruction
                control.check_phi(instruction, predecessors)
                self._check_incoming(instruction)
                self._check_common(instruction, block)
                instruction = instruction.next
        while instruction is not None:
            self.current = instruction
            self._check_operands(instruction, block)
            self._check_rules(instruction)
            self._check_common(instruction, block)
            instruction = instruction.next

    def _check_incoming(self, phi: Instruction) -> None:
        incoming = phi.incoming
        for index, operand in enumerate(phi.inputs):
            self._check_origin(operand, phi)
            if isinstance(operand, Instruction) and (operand.block is not incoming[index] or operand.next is None):
                source = incoming[index]
                if operand.opcode != op.INVOKE:
                    is_available = dominators(self.function).is_available_on_edge(operand, source, phi.block)
                else:
                    is_on_edge = operand.block is source and operand.inputs[-3] is phi.block
                    is_available = is_on_edge or self._has_returned(operand, source)
                require(is_available, "a value of the phi does not dominate the block that it comes from")

    def _check_operands(self, instruction: Instruction, block: Block) -> None:
        for operand in instruction.inputs:
            if isinstance(operand, Instruction):
                home = operand.block
                if home is block:
                    if operand.order >= instruction.order:
                        self._check_dominance(operand, instruction)
                elif home is not self.function.first_block or operand.next is None:
                    self._check_dominance(operand, instruction)
            elif not isinstance(operand, ConstantInt):
                self._check_origin(operand, instruction)

    def _check_dominance(self, operand: Instruction, user: Instruction) -> None:
        self._check_home(operand)
        if operand.opcode != op.INVOKE:
            is_available = dominators(self.function).is_available_at(operand, user)
        else:
            is_available = self._has_returned(operand, user.block)
        if not is_available:
            name = f"%{operand.name}" if operand.name else "an operand"
            raise fault(f"the definition of {name} does not dominate this use")

    def _has_returned(self, invoke: Instruction, block: Block) -> bool:
        """Does every path to the block take the invoke's normal edge? Its target may have many, so ask only once."""
        tree = dominators(self.function)
        if not tree.is_reachable(block):
            return True
        known = self.dominating_invokes
        if known is None:
            known = set()
            self.dominating_invokes = known
        target = invoke.successors()[0]
        if invoke not in known:
            if not tree.is_reachable(invoke.block) or not tree.edge_dominates(invoke.block, target, target):
                return False
            known.add(invoke)
        return tree.dominates(target, block)

    def _check_home(self, operand: Instruction) -> None:
        if operand.block.function is not self.function or not operand.block.is_attached:
            raise fault("an operand has been erased, or is in another function")

    def _check_origin(self, value: Value, user: Instruction) -> None:
        """That a value exists in this function, wherever that may be."""
        if isinstance(value, Instruction):
            self._check_home(value)
        elif value.is_constant:
            if operations.is_unchecked(value):
                operations.check_constant(cast(Constant, value), self.layout)
            elif isinstance(value, Function) and value.is_reserved:
                _check_intrinsic_use(value, user)
                if value.value_type.result is types.TOKEN and value.name.startswith(CONVERGENCE_PREFIX):
                    self.makes_convergence_tokens = True
        elif isinstance(value, Block):
            # `_check_blocks` has seen those of terminators. Passes take every use of a block for an edge.
            require(user.next is None or op.is_terminator(user.opcode), "only a terminator can use a block")
        elif isinstance(value, Argument):
            require(value.function is self.function, "an operand is an argument of another function")
        elif isinstance(value, InlineAssembly):
            require(op.is_call(user.opcode) and user.callee is value, "inline assembly can only be called")
        elif isinstance(value, MetadataValue) and isinstance(value.metadata, ValueMetadata):
            self._check_mention(value.metadata.value, user)

    def _check_mention(self, value: Value, user: Instruction) -> None:
        """Metadata does not take an address, so it may name an intrinsic."""
        if isinstance(value, Instruction):
            self._check_home(value)
        elif isinstance(value, Block):
            require(value.function is self.function and value.is_attached, "the block is not in this function")
        elif not value.is_constant:
            self._check_origin(value, user)
        elif operations.is_unchecked(value):
            operations.check_constant(cast(Constant, value), self.layout)

    def _check_rules(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode == op.LOAD:
            memory.check_load(instruction)
        elif op.is_pure(opcode):
            operations.check_operation(opcode, instruction.type, instruction.inputs, instruction.details, self.layout)
        elif opcode == op.STORE:
            memory.check_store(instruction)
        elif opcode == op.CALL:
            check_call(instruction, self.layout)
        elif op.is_terminator(opcode):
            require(instruction.next is None, "a terminator must be the last instruction of its block")
            self._check_terminator(instruction)
        elif opcode == op.ALLOCA:
            memory.check_alloca(instruction)
        elif opcode == op.FENCE:
            memory.check_fence(instruction)
        elif opcode == op.CMPXCHG:
            memory.check_cmpxchg(instruction)
        elif opcode == op.ATOMICRMW:
            memory.check_atomicrmw(instruction)
        elif op.is_exception_pad(opcode):
            self._check_exception(instruction)
        else:
            require(opcode == op.VA_ARG, "the phis of a block must stand before its other instructions")

    def _check_terminator(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode == op.RET:
            control.check_return(instruction)
        elif opcode <= op.INDIRECTBR:
            control.check_branch(instruction)
        elif opcode <= op.CALLBR:
            check_call(instruction, self.layout)
        elif opcode != op.UNREACHABLE:
            self._check_exception(instruction)

    def _check_exception(self, instruction: Instruction) -> None:
        exceptions.check_exception_instruction(instruction)
        if instruction.opcode == op.LANDINGPAD or instruction.opcode == op.RESUME:
            type = exceptions.exception_type(instruction)
            is_alike = self.exception_type is None or self.exception_type is type
            require(is_alike, "every landingpad and resume of a function must have the same type")
            self.exception_type = type

    def _check_common(self, instruction: Instruction, block: Block) -> None:
        require(instruction.block is block, "the instruction believes that it is in another block")
        if instruction.type is types.VOID:
            require(instruction.use_count == 0, "an instruction without a result cannot be used")
        elif instruction.type.kind > types.ARRAY:
            _check_result_type(instruction.type)
        if instruction.flags & fl.OPTIONAL:
            operations.check_flags(instruction)
        attachments = instruction.attachments
        if attachments is not None and attachments.verified_on & opcode_bit(instruction.opcode) == 0:
            check_attachments(instruction, attachments)
        if self.subprogram is not None or instruction.location is not None or instruction.records is not None:
            self._check_debug_info(instruction)

    def _check_debug_info(self, instruction: Instruction) -> None:
        location = instruction.location
        if location is not None:
            if location.subprogram is None or location.subprogram is not self.subprogram:
                self._note_debug_fault(debug_info.location_fault(location, self.subprogram))
        elif self.subprogram is not None and op.is_call(instruction.opcode):
            self._note_debug_fault(debug_info.missing_location_fault(instruction))
        if instruction.records is not None:
            for record in instruction.records:
                if not record.dropped:
                    self._check_record(record, instruction)

    def _check_record(self, record: DebugRecord, holder: Instruction) -> None:
        for operand in record.operands:
            if isinstance(operand, ValueMetadata):
                self._check_mention(operand.value, holder)
            elif isinstance(operand, MetadataNode) and operand.kind == "DIArgList":
                for item in operand.operands:
                    if isinstance(item, ValueMetadata):
                        self._check_mention(item.value, holder)
        self._note_debug_fault(debug_info.record_fault(record, holder, self.subprogram))

    def _note_debug_fault(self, message: str) -> None:
        if message:
            require(not self.function.had_sound_debug_info, message)
            self.has_sound_debug_info = False


def _check_result_type(type: Type) -> None:
    if not operations.is_first_class(type) or type is types.METADATA:
        raise fault(f"an instruction cannot give a value of type {type.text}")


def _check_intrinsic_use(intrinsic: Function, user: Instruction) -> None:
    if op.is_call(user.opcode):
        uses = user.uses_of(intrinsic) - (1 if user.callee is intrinsic else 0)
        if uses == 0 or (uses == 1 and user.bundle_operands("clang.arc.attachedcall") == [intrinsic]):
            return
    raise fault(operations.INTRINSIC_ADDRESS)
