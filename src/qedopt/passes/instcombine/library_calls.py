"""Making and replacing calls of the C library."""

from __future__ import annotations

from qedopt.evaluate.library import can_call
from qedopt.ir import attributes, types
from qedopt.ir import flags as fl
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist


def may_replace(call: Instruction) -> bool:
    return call.flags & (fl.MUSTTAIL | fl.NOTAIL) == 0 and not call.site.bundles


def replace_call(worklist: Worklist, name: str, call: Instruction, value: Value | None) -> Value | None:
    """The call goes, whatever its attributes say: the caller has made up for its effects."""
    if value is None:
        return None
    if call.use_count:
        worklist.replace(call, value)
    worklist.erase(call)
    return worklist.did(name, value)


def declare(
    caller: Function, name: str, result: Type, parameters: list[Type], variadic: bool = False
) -> Function | None:
    """The library function, if a call of it with that signature may be added."""
    if not can_call(caller, name):
        return None
    module = caller.module
    signature = types.function(result, parameters, variadic)
    found = module.symbols.get(name)
    if isinstance(found, Function):
        return found if found.value_type is signature else None
    made = Function(module, name, signature, module.layout.program_address_space)
    made.attributes = made.attributes.with_function(attributes.AttributeSet([attributes.plain("nounwind")]))
    module.add(made)
    return made


def call_library(
    worklist: Worklist, like: Instruction, name: str, result: Type, arguments: list[Value]
) -> Instruction | None:
    """A call of another function, before `like`."""
    callee = declare(like.function, name, result, [argument.type for argument in arguments])
    if callee is None:
        return None
    return worklist.builder(like).call(callee, arguments, like.flags & (fl.FAST if result.is_floating else 0))
