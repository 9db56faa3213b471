"""Whether a call may be inlined at all, and what the caller's attributes become if it is."""

from __future__ import annotations

from typing import Final, final

from qedopt.ir import attributes, cfg, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import InlineAssembly
from qedopt.ir.verifier.exceptions import exception_type

# These depend on being in a frame of their own.
_FRAME_INTRINSICS: Final = ("llvm.localescape", "llvm.icall.branch.funnel", "llvm.experimental.deoptimize")
_FRAME_FAMILIES: Final = ("llvm.experimental.convergence.", "llvm.coro.", "llvm.gcroot", "llvm.seh.")
_FRAME_PARAMETERS: Final = ["inalloca", "preallocated", "swifterror"]
_FRAME_ATTRIBUTES: Final = ["naked", "presplitcoroutine", '"aarch64_new_za', '"aarch64_new_zt0']
_THROWING_INTRINSICS: Final = (
    "llvm.experimental.gc.statepoint",
    "llvm.experimental.patchpoint",
    "llvm.wasm.throw",
    "llvm.wasm.rethrow",
)
# These features change how code is made, where others only allow more instructions.
_MODES: Final = ["+thumb-mode", "+soft-float"]
# The caller and the callee must agree on these. A quote starts the name of a string attribute.
_AGREED: Final = (
    'strictfp safestack shadowcallstack noprofile "denormal-fp-math "denormal-fp-math-f32 "use-sample-profile '
    '"sign-return-address "sign-return-address-key "branch-protection-pauth-lr "target-cpu "use-soft-float'
).split()
_AGREED_FAMILIES: Final = ("sanitize_", '"aarch64_')
# What the callee asks for, the caller must then ask for too.
_INHERITED: Final = (
    'noimplicitfloat speculative_load_hardening null_pointer_is_valid "no-jump-tables "probe-stack "stack-probe-size'
).split()
# What the caller promises, it can go on promising only if the callee does too.
_SHARED: Final = (
    'mustprogress "less-precise-fpmad "no-infs-fp-math "no-nans-fp-math "no-signed-zeros-fp-math "unsafe-fp-math'
).split()
_PROTECTORS: Final = ["ssp", "sspstrong", "sspreq"]
_VECTOR_WIDTH: Final = '"min-legal-vector-width'


def is_static_alloca(instruction: Instruction) -> bool:
    if instruction.opcode != op.ALLOCA or instruction.flags & fl.INALLOCA:
        return False
    return instruction.block.previous is None and isinstance(instruction.inputs[0], ConstantInt)


@final
class Survey:
    """What holds of a callee at every call."""

    def __init__(self, callee: Function) -> None:
        self.blocks = cfg.reverse_post_order(callee)
        self.can_move = True
        self.can_copy = True
        self.has_dynamic_alloca = False
        self.has_throwing_intrinsic = False
        self.has_convergent_call = False
        # Where a call passes these depends on the features of the function that it is in.
        self.may_pass_vectors = False
        self.exception_type: types.Type | None = None
        self.stack_bytes = 0
        self.size = 0
        # It costs at least this much where nothing is known of the arguments.
        self.least_cost = 0
        for name in _FRAME_ATTRIBUTES:
            self.can_move = self.can_move and not callee.has_attribute(name)
        for argument in callee.arguments:
            parameter = callee.attributes.parameter(argument.index)
            for name in _FRAME_PARAMETERS:
                self.can_move = self.can_move and not parameter.has(name)
            # The copy would be an alloca.
            if parameter.has("byval") and argument.type.address_space != callee.module.layout.alloca_address_space:
                self.can_move = False
        for block in self.blocks:
            self.can_move = self.can_move and block.address is None
            instruction = block.first
            while instruction is not None:
                self._note(instruction, callee)
                instruction = instruction.next

    def _note(self, instruction: Instruction, callee: Function) -> None:
        opcode = instruction.opcode
        self.size += 1
        if opcode == op.ALLOCA:
            count = instruction.inputs[0]
            if is_static_alloca(instruction) and isinstance(count, ConstantInt):
                self.stack_bytes += count.value * instruction.layout.size(instruction.element_type)
            else:
                self.has_dynamic_alloca = True
        elif opcode == op.CALL or opcode == op.INVOKE:
            self.can_move = self.can_move and _can_move_call(instruction, callee)
            self.can_copy = self.can_copy and not instruction.has_function_attribute("noduplicate")
            self.has_convergent_call = self.has_convergent_call or instruction.has_function_attribute("convergent")
            target = instruction.callee
            if not isinstance(target, Function) or not target.is_reserved:
                self.may_pass_vectors = self.may_pass_vectors or _may_pass_vectors(instruction)
            elif target.intrinsic == 0 and target.name.startswith(_THROWING_INTRINSICS):
                self.has_throwing_intrinsic = True
        elif opcode == op.LANDINGPAD or opcode == op.RESUME:
            self.exception_type = exception_type(instruction)
            self.can_move = self.can_move and exception_type(instruction) is not types.TOKEN
        elif opcode in (op.INDIRECTBR, op.CALLBR, op.CATCHSWITCH, op.CATCHPAD, op.CLEANUPPAD):
            self.can_move = False


def _may_pass_vectors(call: Instruction) -> bool:
    if isinstance(call.callee, InlineAssembly):
        return False
    for operand in call.inputs:
        if operand.type.is_vector or operand.type.is_aggregate:
            return True
    return call.type.is_vector or call.type.is_aggregate


def _can_move_call(call: Instruction, owner: Function) -> bool:
    target = call.called_function
    if target is owner or call.flags & fl.MUSTTAIL or call.has_function_attribute("returns_twice"):
        return False
    if target is not None and target.is_reserved:
        if target.intrinsic == 0:
            return not target.name.startswith(_FRAME_INTRINSICS + _FRAME_FAMILIES)
        return target.intrinsic != intrinsics.VA_START and target.intrinsic != intrinsics.GUARD
    return len(call.site.bundles) == 0


def is_plain_call(call: Instruction, callee: Function) -> bool:
    """Is the callee's body sure to be what the call runs, with nothing more to the call than that?"""
    if callee.is_declaration or callee.is_interposable or callee is call.function:
        return False
    if call.site.bundles or call.flags & fl.MUSTTAIL or call.site.convention != callee.convention:
        return False
    if call.opcode == op.INVOKE and call.successors()[1].first_non_phi().opcode != op.LANDINGPAD:
        return False
    for index, parameter in enumerate(call.site.attributes.parameters):
        if parameter.types and parameter.has("byval") and not callee.attributes.parameter(index).has("byval"):
            return False
    return not call.site.attributes.function.has("noinline")


def are_compatible(caller: Function, callee: Function, survey: Survey) -> bool:
    if callee.collector and callee.collector != caller.collector:
        return False
    if callee.personality is not None and caller.personality not in (None, callee.personality):
        return False
    ours = caller.attributes.function
    theirs = callee.attributes.function
    if ours is theirs:
        return True
    for attribute in ours.items + theirs.items:
        name = attribute.name
        if name in _AGREED or name.startswith(_AGREED_FAMILIES):
            if _text(ours, name) != _text(theirs, name):
                return False
        elif name.startswith('"no-builtin') and not ours.has(name) and not ours.has('"no-builtins'):
            return False
    return _features_suit(ours.string("target-features") or "", theirs.string("target-features") or "", survey)


def _features_suit(ours: str, theirs: str, survey: Survey) -> bool:
    """The callee may use no feature of the processor that the caller lacks."""
    if ours == theirs:
        return True
    present = ours.split(",")
    wanted = theirs.split(",")
    if survey.may_pass_vectors or any(mode in present and mode not in wanted for mode in _MODES):
        return False
    return all(feature in present for feature in wanted if feature.startswith("+"))


def _text(among: attributes.AttributeSet, name: str) -> str:
    found = among.get(name)
    return "" if found is None else found.text


def merge_attributes(caller: Function, callee: Function) -> None:
    caller.personality = caller.personality or callee.personality
    ours = caller.attributes.function
    theirs = callee.attributes.function
    if ours is theirs:
        return
    merged = ours.without([name for name in _SHARED if _text(ours, name) != _text(theirs, name)])
    for name in _INHERITED:
        wanted = theirs.get(name)
        if wanted is not None and not ours.has(name):
            merged = merged.with_attribute(wanted)
    if 0 < _protection(ours) < _protection(theirs):
        merged = merged.without(_PROTECTORS).with_attribute(attributes.plain(_PROTECTORS[_protection(theirs) - 1]))
    own_width = ours.get(_VECTOR_WIDTH)
    width = theirs.get(_VECTOR_WIDTH)
    if own_width is not None and width is None:
        merged = merged.without([_VECTOR_WIDTH])
    elif own_width is not None and width is not None and own_width.string.zfill(20) < width.string.zfill(20):
        merged = merged.with_attribute(width)
    if merged is not ours:
        caller.attributes = caller.attributes.with_function(merged)


def _protection(among: attributes.AttributeSet) -> int:
    return max([index + 1 for index, name in enumerate(_PROTECTORS) if among.has(name)], default=0)
