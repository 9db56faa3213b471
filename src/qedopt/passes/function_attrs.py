"""function-attrs: gives a function the attributes that its body justifies, so that its callers can use them.

Callees come first. A call of the function itself is taken to do only what the rest of the body does; along a longer
cycle, a call does what its callee declares. A body that the linker may swap for another copy tells nothing.
"""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.non_zero import is_non_null
from qedopt.ir import attributes, cfg, constants, effects, intrinsics
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import AttributeSet
from qedopt.ir.constants import ConstantExpression
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalValue, GlobalVariable
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Argument, Value
from qedopt.passes.context import PassContext

_ACCESS_NAMES: Final = ["readnone", "readonly", "writeonly"]
# A pointer may point anywhere but into the memory that no pointer reaches.
_REACHABLE_MEMORY: Final = attributes.ARGUMENT_MEMORY | attributes.ERRNO_MEMORY | attributes.OTHER_MEMORY
_MAX_STEPS: Final = 8
_MAX_DERIVED: Final = 64


def run(function: Function, context: PassContext) -> bool:
    if not function.is_exact or function.has_attribute("naked") or function.has_attribute("presplitcoroutine"):
        return False
    old = function.attributes
    findings = _Findings(function)
    own = findings.function_attributes(old.function)
    parameters = [
        _parameter_attributes(argument, findings.memory)
        if argument.type.is_pointer and not argument.type.is_vector
        else old.parameter(argument.index)
        for argument in function.arguments
    ]
    new = attributes.AttributeList(own, old.result, parameters)
    if function.return_type.is_pointer and findings.returns and not function.return_type.is_vector:
        if all(is_non_null(exit.inputs[0], exit) for exit in findings.returns) and not old.result.has("nonnull"):
            new = new.with_result(old.result.with_attribute(attributes.plain("nonnull")))
    if new.same_as(old):
        return False
    function.attributes = new
    context.count("functions given attributes")
    return True


@final
class _Findings:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.memory = 0
        self.may_unwind = False
        self.may_hang = cfg.has_cycle(function)
        self.may_free = False
        self.may_synchronize = False
        self.may_recurse = False
        self.returns: list[Instruction] = []
        # What the function's own accesses to its arguments would come to, in the calls that it makes of itself.
        self._passed_to_itself = 0
        for instruction in cfg.reachable_instructions(function):
            if not op.is_pure(instruction.opcode):
                self._note(instruction)
        self.memory |= self._passed_to_itself & _everywhere(self.memory & attributes.ARGUMENT_MEMORY)

    def _note(self, instruction: Instruction) -> None:
        opcode = instruction.opcode
        if opcode == op.RET:
            self.returns.append(instruction)
        elif op.is_call(opcode):
            self._note_call(instruction)
        elif (opcode == op.LOAD or opcode == op.STORE) and instruction.is_simple:
            access = attributes.ANY_READ if opcode == op.LOAD else attributes.ANY_WRITE
            self.memory |= access & _locations(instruction.inputs[-1])
        else:
            self.memory |= effects.memory_effects(instruction)
            self.may_synchronize |= op.LOAD <= opcode <= op.ATOMICRMW
            self.may_unwind |= effects.may_throw(instruction)
            self.may_hang |= not effects.will_return(instruction)

    def _note_call(self, call: Instruction) -> None:
        callee = call.called_function
        if callee is self.function and not call.site.bundles:
            self.may_recurse = self.may_hang = True
            self._passed_to_itself |= _passed_locations(call, attributes.READ | attributes.WRITE)
            return
        touched = effects.memory_effects(call)
        self.memory |= touched & ~attributes.ARGUMENT_MEMORY
        # An argument that has escaped is other memory to the callee.
        self.memory |= touched >> attributes.OTHER_SHIFT & attributes.ARGUMENT_MEMORY
        self.memory |= _passed_locations(call, touched & attributes.ARGUMENT_MEMORY)
        is_only_reading = touched & attributes.ANY_WRITE == 0
        is_plain_copy = intrinsics.is_memory_transfer_or_set(call.operation) and touched != attributes.ANY_MEMORY
        # An invoke unwinds into this function, but only if its pad takes that exception.
        self.may_unwind |= not effects.never_unwinds(call) and not _catches_everything(call)
        self.may_hang |= not effects.will_return(call)
        self.may_free |= not is_only_reading and not call.has_function_attribute("nofree")
        self.may_synchronize |= not is_plain_copy and not call.has_function_attribute("nosync")
        is_leaf = callee is not None and callee.is_declaration and callee.has_attribute("nocallback")
        self.may_recurse |= not is_leaf and not call.has_function_attribute("norecurse")

    def function_attributes(self, old: AttributeSet) -> AttributeSet:
        memory = self.memory & old.memory
        for parameter in self.function.attributes.parameters:
            if parameter.has("inalloca") or parameter.has("preallocated"):
                memory = old.memory
        only_reads = memory & attributes.ANY_WRITE == 0
        found = [
            ("nounwind", not self.may_unwind),
            ("willreturn", not self.may_hang or (only_reads and old.has("mustprogress"))),
            ("nofree", not self.may_free),
            ("nosync", not self.may_synchronize),
            ("norecurse", not self.may_recurse),
            ("noreturn", not self.returns),
        ]
        added = [attributes.plain(name) for name, holds in found if holds and not old.has(name)]
        if memory != old.memory:
            added.append(attributes.memory(memory))
        return AttributeSet(old.items + added) if added else old


def _catches_everything(call: Instruction) -> bool:
    pad = call.successors()[1].first_non_phi() if call.opcode == op.INVOKE else call
    return pad.opcode == op.LANDINGPAD and any(constants.is_zero(c) and c.type.is_pointer for c in pad.inputs)


def _everywhere(access: int) -> int:
    """READ, WRITE or both, for every location."""
    return access * attributes.ANY_READ


def _passed_locations(call: Instruction, access: int) -> int:
    found = 0
    for index in range(call.site.argument_count):
        pointer = call.inputs[index]
        if pointer.type.is_pointer:
            found |= _everywhere(_parameter_access(call, index, access)) & _locations(pointer)
    return found


def _parameter_access(call: Instruction, index: int, access: int) -> int:
    """What the call does through one argument, given what it may do through any."""
    for allowed, name in enumerate(_ACCESS_NAMES):
        if access and call.parameter_attribute(index, name) is not None:
            access &= allowed
    return attributes.READ if call.parameter_attribute(index, "byval") is not None else access


def _locations(pointer: Value) -> int:
    """Where an access through it may land, as far as a caller can tell."""
    for _turn in range(_MAX_STEPS):
        if isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR:
            pointer = pointer.inputs[0]
        elif isinstance(pointer, ConstantExpression) and pointer.opcode == op.GETELEMENTPTR:
            pointer = pointer.operands[0]
        else:
            break
    if isinstance(pointer, Instruction) and pointer.opcode == op.ALLOCA:
        return 0
    if isinstance(pointer, Argument):
        return attributes.ARGUMENT_MEMORY
    if isinstance(pointer, GlobalVariable) and pointer.is_read_only:
        return 0
    is_global = isinstance(pointer, GlobalValue)
    return _REACHABLE_MEMORY & ~attributes.ARGUMENT_MEMORY if is_global else _REACHABLE_MEMORY


def _parameter_attributes(argument: Argument, memory: int) -> AttributeSet:
    old = argument.function.attributes.parameter(argument.index)
    access = None if old.has("inalloca") or old.has("preallocated") else _access_through(argument)
    new = old if access is None else old.with_attribute(attributes.CAPTURES_NONE)
    if access is not None and access < len(_ACCESS_NAMES) and not any(old.has(name) for name in _ACCESS_NAMES):
        new = new.with_attribute(attributes.plain(_ACCESS_NAMES[access]))
    if new.has("readonly") or new.has("readnone") or memory & attributes.ARGUMENT_MEMORY & attributes.WRITE == 0:
        return new.without(["writable", "initializes"])
    return new


def _access_through(argument: Argument) -> int | None:
    """READ, WRITE, both or 0. None if the pointer may be kept or looked at, and so be used in any way."""
    access = 0
    derived: set[Value] = {argument}
    pending: list[Value] = [argument]
    while pending:
        pointer = pending.pop()
        for user in pointer.users():
            opcode = user.opcode
            if opcode == op.GETELEMENTPTR or opcode == op.PHI or opcode == op.SELECT:
                if len(derived) > _MAX_DERIVED:
                    return None
                if user not in derived:
                    derived.add(user)
                    pending.append(user)
            elif opcode == op.LOAD and not user.flags & fl.VOLATILE:
                access |= attributes.READ
            elif opcode == op.STORE and not user.flags & fl.VOLATILE and user.inputs[0] is not pointer:
                access |= attributes.WRITE
            else:
                passed = _access_by_call(user, pointer, argument) if op.is_call(opcode) else None
                if passed is None:
                    return None
                access |= passed
    return access


def _access_by_call(call: Instruction, pointer: Value, argument: Argument) -> int | None:
    access = 0
    for index, operand in enumerate(call.inputs):
        if operand is not pointer or (call.called_function is argument.function and index == argument.index):
            continue
        if index >= call.site.argument_count:
            return None
        captures = call.parameter_attribute(index, "captures")
        if captures is None or captures.number != 0 or _is_volatile_copy(call):
            return None
        access |= _parameter_access(call, index, effects.memory_effects(call) & attributes.ARGUMENT_MEMORY)
    return access


def _is_volatile_copy(call: Instruction) -> bool:
    return intrinsics.is_memory_transfer_or_set(call.operation) and not constants.is_zero(call.inputs[3])
