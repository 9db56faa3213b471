"""Making and replacing calls of the C library."""

from __future__ import annotations

from typing import Final

from qedopt.evaluate.library import can_call
from qedopt.ir import attributes, types
from qedopt.ir import flags as fl
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.worklist import Worklist

_READERS: Final = ["strlen", "strchr", "memchr", "bcmp"]
# Where a callee takes it that an `int` fills its 64-bit register.
_EXTENDING_TARGETS: Final = (
    "powerpc64",
    "ppc64",
    "s390x",
    "systemz",
    "riscv64",
    "loongarch64",
    "mips64",
    "mipsisa64",
    "sparcv9",
    "sparc64",
)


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


def declare(caller: Function, name: str, result: Type, parameters: list[Type]) -> Function | None:
    """The library function, if a call of it with that signature may be added."""
    if not can_call(caller, name):
        return None
    module = caller.module
    signature = types.function(result, parameters)
    found = module.symbols.get(name)
    if isinstance(found, Function):
        return found if found.value_type is signature else None
    made = Function(module, name, signature, module.layout.program_address_space)
    made.attributes = made.attributes.with_function(_attributes(name, result))
    if module.triple.startswith(_EXTENDING_TARGETS):
        extended = attributes.AttributeSet([attributes.plain("signext")])
        for index in range(len(parameters)):
            if parameters[index] is types.I32:
                made.attributes = made.attributes.with_parameter(index, extended)
    module.add(made)
    return made


def _attributes(name: str, result: Type) -> attributes.AttributeSet:
    """So that later passes know as much of the new call as they did of the old."""
    found = [attributes.plain("nofree"), attributes.plain("nounwind")]
    if result.is_floating:
        effects = attributes.ERRNO_MEMORY & attributes.ANY_WRITE
    elif name.startswith(("str", "stp", "mem", "bcmp")):
        effects = attributes.ARGUMENT_MEMORY & (attributes.ANY_READ if name in _READERS else attributes.ANY_MEMORY)
    else:
        return attributes.AttributeSet(found)
    return attributes.AttributeSet([*found, attributes.plain("willreturn"), attributes.memory(effects)])


def call_library(
    worklist: Worklist, like: Instruction, name: str, result: Type, arguments: list[Value]
) -> Instruction | None:
    """A call of another function, before `like`."""
    callee = declare(like.function, name, result, [argument.type for argument in arguments])
    if callee is None:
        return None
    return worklist.builder(like).call(
        callee, arguments, like.flags & (fl.FAST | fl.TAIL if result.is_floating else fl.TAIL)
    )
