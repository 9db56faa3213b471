"""Rules of calls: arguments, attributes, operand bundles, inline assembly and guaranteed tail calls."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import AttributeSet
from qedopt.ir.constants import ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import CallSite, Instruction
from qedopt.ir.intrinsic_signatures import is_target_specific
from qedopt.ir.layout import DataLayout
from qedopt.ir.types import Type, is_token_like
from qedopt.ir.values import Argument, InlineAssembly, Value
from qedopt.ir.verifier import attribute_rules as rules
from qedopt.ir.verifier.control import require_block
from qedopt.ir.verifier.exceptions import opening_opcode
from qedopt.ir.verifier.faults import fault, require
from qedopt.ir.verifier.intrinsic_calls import check_intrinsic_call
from qedopt.ir.verifier.memory import MAX_ALIGNMENT

CONVERGENCE_PREFIX: Final = "llvm.experimental.convergence."
# Traits of a call's attributes whose rules depend on the callee or on the arguments.
_DEPENDENT: Final = rules.IMMARG | rules.ELEMENTTYPE | rules.SWIFTERROR | rules.INALLOCA
_SINGLE_BUNDLES: Final = (
    "deopt gc-transition funclet cfguardtarget ptrauth kcfi preallocated gc-live clang.arc.attachedcall convergencectrl"
).split()
_ENTRY_CONVENTIONS: Final = (
    "amdgpu_kernel amdgpu_vs amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_hs amdgpu_es amdgpu_ls amdgpu_cs_chain "
    "amdgpu_cs_chain_preserve spir_kernel"
).split()
_PASSING_ATTRIBUTES: Final = "sret byval inalloca inreg alignstack swiftself swiftasync swifterror preallocated byref"
_NOT_WITH_TAIL_CONVENTIONS: Final = ["inalloca", "inreg", "swifterror", "preallocated", "byref"]


def check_call(call: Instruction, layout: DataLayout) -> None:
    """A call, invoke or callbr."""
    site = call.site
    signature = site.signature
    parameters = signature.members
    operands = call.inputs
    count = site.argument_count
    require(len(operands) > count, "the call lacks an operand")
    callee = operands[-1]
    require(callee.type.kind == types.POINTER, "the callee must be a pointer")
    require(call.type is signature.result, "the call must have the result type of its signature")
    if count != len(parameters) and (count < len(parameters) or not signature.variadic):
        raise fault(f"the call has {count} arguments, but its signature is {signature.text}")
    for index in range(len(parameters)):
        if operands[index].type is not parameters[index]:
            raise fault(f"argument {index + 1} of the call must have the type {parameters[index].text}")
    is_intrinsic = isinstance(callee, Function) and callee.is_reserved
    if not site.is_verified or count != len(parameters):
        _check_site(call, site, is_intrinsic, layout)
    if call.opcode != op.CALL or len(site.bundles) > 0 or len(operands) != count + 1:
        _check_tail_operands(call)
    if isinstance(callee, Function):
        if is_intrinsic:
            check_intrinsic_call(call, callee)
    elif isinstance(callee, InlineAssembly):
        _check_assembly(call, callee)
    if call.flags & fl.MUSTTAIL:
        _check_musttail(call, is_intrinsic)


def _check_site(call: Instruction, site: CallSite, is_intrinsic: bool, layout: DataLayout) -> None:
    """Marks the site as verified if nothing here depends on the call that has it."""
    signature = site.signature
    attributes = site.attributes
    if site.convention and site.convention in _ENTRY_CONVENTIONS:
        raise fault(f"a function with the {site.convention} convention cannot be called")
    seen = rules.check_attributes(attributes, signature, layout)
    for index in range(len(signature.members), len(attributes.parameters)):
        parameter = attributes.parameters[index]
        if index >= site.argument_count:
            require(not parameter.items, "the call has attributes for an argument that it does not pass")
            continue
        found = rules.check_parameter(parameter, call.inputs[index].type, layout)
        rules.check_role(parameter, seen, call.inputs[index].type, signature)
        require(found & rules.SRET == 0 or is_intrinsic, "a variadic argument cannot be sret")
        require(
            found & rules.INALLOCA == 0 or index == site.argument_count - 1, "inalloca must be on the last argument"
        )
        seen |= found
    for type in [signature.result, *signature.members]:
        if type.kind == types.VECTOR and not is_intrinsic:
            require(layout.align(type) <= MAX_ALIGNMENT, "a call cannot pass a type that is aligned to over 2^32")
    is_special = has_reserved_types(signature, False)
    require(is_intrinsic or not is_special, "only an intrinsic can take or return a token, a handle or metadata")
    if attributes.function.traits & rules.SPECULATABLE:
        callee = call.callee
        is_declared = isinstance(callee, Function) and callee.has_attribute("speculatable")
        require(is_declared, "only its callee can make a call speculatable")
    elif seen & _DEPENDENT:
        _check_marked_arguments(call, is_intrinsic)
    else:
        site.is_verified = not is_special


def has_reserved_types(signature: Type, is_header: bool) -> bool:
    """Does the signature mention a type that only intrinsics may take or return? A call may still pass x86_amx."""
    for type in signature.members:
        if type.kind >= types.TARGET and _is_reserved(type, is_header):
            return True
    return signature.result.kind >= types.TARGET and _is_reserved(signature.result, True)


def _is_reserved(type: Type, with_tiles: bool) -> bool:
    if type.kind == types.TARGET:
        return is_token_like(type)
    return type is not types.VOID and (with_tiles or type is not types.X86_AMX)


def _check_marked_arguments(call: Instruction, is_intrinsic: bool) -> None:
    callee = call.called_function
    for index, argument in enumerate(call.arguments):
        found = rules.traits(call.site.attributes.parameter(index))
        if found & rules.IMMARG:
            is_declared = callee is not None and callee.attributes.parameter(index).has("immarg")
            require(is_declared, "only the callee can make an argument immarg")
        if found & rules.ELEMENTTYPE:
            fits = is_intrinsic or isinstance(call.callee, InlineAssembly)
            require(fits, "elementtype is only for intrinsics and inline assembly")
        is_alloca = isinstance(argument, Instruction) and argument.opcode == op.ALLOCA
        alloca_flags = int(argument.flags) if isinstance(argument, Instruction) and is_alloca else 0
        if found & rules.INALLOCA and is_alloca:
            require(alloca_flags & fl.INALLOCA != 0, "an inalloca argument needs an inalloca alloca")
        if found & rules.SWIFTERROR:
            fits = alloca_flags & fl.SWIFTERROR != 0
            if isinstance(argument, Argument):
                fits = argument.function.attributes.parameter(argument.index).has("swifterror")
            require(fits, "a swifterror argument must be a swifterror alloca or parameter")


def _check_tail_operands(call: Instruction) -> None:
    """What stands between the arguments and the callee: bundle operands, then successors."""
    start = call.site.argument_count
    tags: list[str] = []
    for bundle in call.site.bundles:
        if bundle.tag in _SINGLE_BUNDLES:
            if bundle.tag in tags:
                raise fault(f'a call can have only one "{bundle.tag}" bundle')
            tags.append(bundle.tag)
            _check_bundle(call, bundle.tag, list(call.inputs[start : start + bundle.size]))
        start += bundle.size
    successors = len(call.inputs) - 1 - start
    fits = successors > 0 if call.opcode == op.CALLBR else successors == (2 if call.opcode == op.INVOKE else 0)
    require(fits, "the call has the wrong number of operands")
    for index in range(start, start + successors):
        require_block(call.inputs[index])
    if call.opcode == op.INVOKE:
        require(op.is_exception_pad(opening_opcode(call.inputs[-2])), "an invoke must unwind to an exception pad")
    elif call.opcode == op.CALLBR:
        callee = call.callee
        if isinstance(callee, InlineAssembly):
            require("unwind" not in callee.options, "a callbr cannot unwind")
        else:
            fits = isinstance(callee, Function) and callee.is_reserved and is_target_specific(callee.name)
            require(fits, "a callbr needs assembly or a target's intrinsic")


def _check_bundle(call: Instruction, tag: str, inputs: list[Value]) -> None:
    first = inputs[0] if inputs else constants.poison(types.VOID)
    is_key = isinstance(first, ConstantInt) and first.type is types.I32
    if tag == "funclet":
        is_pad = isinstance(first, Instruction) and first.opcode in (op.CATCHPAD, op.CLEANUPPAD)
        require(len(inputs) == 1 and is_pad, 'a "funclet" bundle holds one catchpad or cleanuppad')
    elif tag == "ptrauth":
        fits = len(inputs) == 2 and is_key and inputs[1].type is types.I64
        require(fits, 'a "ptrauth" bundle holds a constant i32 key and an i64 discriminator')
        require(call.called_function is None, 'a direct call cannot have a "ptrauth" bundle')
    elif tag == "kcfi":
        require(len(inputs) == 1 and is_key, 'a "kcfi" bundle holds one constant i32')
    elif tag == "cfguardtarget":
        require(len(inputs) == 1, 'a "cfguardtarget" bundle holds one value')
    elif tag == "preallocated" or tag == "convergencectrl":
        maker = first.called_function if isinstance(first, Instruction) and first.opcode == op.CALL else None
        family = "llvm.call.preallocated.setup" if tag == "preallocated" else CONVERGENCE_PREFIX
        if len(inputs) != 1 or maker is None or not maker.name.startswith(family):
            raise fault(f'a "{tag}" bundle holds one token, which a call of {family.rstrip(".")} made')
    elif tag == "clang.arc.attachedcall":
        require(len(inputs) == 1 and isinstance(first, Function), "an attached call names one function")
        never_returns = call.type is types.VOID and call.has_function_attribute("noreturn")
        require(call.type.kind == types.POINTER or never_returns, "a call with an attached call returns a pointer")


def _check_assembly(call: Instruction, assembly: InlineAssembly) -> None:
    outputs = 0
    arguments = 0
    labels = 0
    stage = 0
    output_count = 0
    for constraint in assembly.constraints.split(",") if assembly.constraints else []:
        _check_constraint(constraint, output_count)
        is_indirect = constraint.lstrip("=").startswith("*")
        rank = 0 if constraint[0] == "=" else 2 if constraint[0] == "~" else 1
        require(rank >= stage, "constraints must list outputs, then inputs and labels, then clobbers")
        stage = rank
        output_count += 1 if rank == 0 else 0
        if constraint[0] == "!":
            labels += 1
        elif rank == 0 and not is_indirect:
            outputs += 1
        elif rank < 2:
            is_typed = call.site.attributes.parameter(arguments).has("elementtype")
            require(is_typed == is_indirect, "an operand has an elementtype exactly if its constraint is indirect")
            arguments += 1
    result = call.type
    if outputs > 1:
        fits = result.kind == types.STRUCT and result.length == outputs
    else:
        fits = result.kind != types.STRUCT if outputs else result is types.VOID
    require(fits, "inline assembly must return one value for each output")
    require(not call.site.signature.variadic, "inline assembly cannot be variadic")
    require(arguments == call.site.argument_count, "inline assembly must take one argument for each input")
    require(labels == max(0, len(call.successors()) - 1) * (call.opcode == op.CALLBR), "labels must match the targets")


def _check_constraint(constraint: str, output_count: int) -> None:
    code = constraint.lstrip("~=!*&%")
    require(code != "", "the inline assembly has an empty constraint")
    require(constraint[0] != "~" or code[0] == "{", "a clobber stands in braces, as in ~{memory}")
    require(code[0] != "{" or "}" in code, "the brace of a constraint is never closed")
    require(constraint[0] != "&", "only an output can be clobbered early")
    if code.isascii() and code.isdigit() and len(code) < 10:
        require(constraint[0] != "=" and int(code) < output_count, "only an input can be tied, and only to an output")


def _passing(attributes: AttributeSet) -> list[str]:
    """The attributes that decide how an argument is passed."""
    names = _PASSING_ATTRIBUTES.split()
    if attributes.has("byval") or attributes.has("byref"):
        names.append("align")
    return [attribute.text for attribute in attributes.items if attribute.name in names]


def _check_musttail(call: Instruction, is_intrinsic: bool) -> None:
    caller = call.function
    signature = call.site.signature
    require(not isinstance(call.callee, InlineAssembly), "inline assembly cannot be musttail")
    require(caller.convention == call.site.convention, "a musttail call needs the caller's calling convention")
    require(caller.value_type.variadic == signature.variadic, "a musttail call is variadic only if its caller is")
    require(caller.return_type is call.type, "a musttail call needs the caller's result type")
    result = call
    following = call.next
    if following is not None and following.opcode == op.BITCAST and following.inputs[0] is call:
        result = following
        following = following.next
    if following is None or following.opcode != op.RET:
        raise fault("a musttail call must stand just before a ret")
    for returned in following.inputs:
        require(returned is result or constants.is_undef_or_poison(returned), "a musttail call must be returned")
    if caller.convention == "tailcc" or caller.convention == "swifttailcc":
        require(not signature.variadic, "a musttail call with a tail-call convention cannot be variadic")
        for attributes in caller.attributes.parameters + call.site.attributes.parameters:
            for name in _NOT_WITH_TAIL_CONVENTIONS:
                if attributes.has(name):
                    raise fault(f"a musttail call with a tail-call convention cannot involve {name}")
        return
    require(is_intrinsic or caller.value_type is signature, "a musttail call needs the caller's parameter types")
    for index in range(len(caller.arguments)):
        is_alike = _passing(caller.attributes.parameter(index)) == _passing(call.site.attributes.parameter(index))
        require(is_alike, "a musttail call must pass its arguments as the caller received them")
