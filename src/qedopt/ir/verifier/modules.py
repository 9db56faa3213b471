"""Verifies a module: its variables, aliases, function headers and named metadata."""

from __future__ import annotations

from typing import Final

from qedopt.ir import constants, metadata, types
from qedopt.ir import opcodes as op
from qedopt.ir.constants import Constant, ConstantAggregate, ConstantExpression
from qedopt.ir.errors import InvalidIRError
from qedopt.ir.function import Function
from qedopt.ir.globals import GlobalAlias, GlobalValue, GlobalVariable
from qedopt.ir.metadata import MetadataNode, ValueMetadata
from qedopt.ir.module import Module
from qedopt.ir.verifier import attribute_rules
from qedopt.ir.verifier.attachments import check_ranges
from qedopt.ir.verifier.calls import has_reserved_types
from qedopt.ir.verifier.faults import fault, located, require
from qedopt.ir.verifier.functions import verify_function
from qedopt.ir.verifier.memory import check_alignment
from qedopt.ir.verifier.named_metadata import check_named_metadata
from qedopt.ir.verifier.operations import INTRINSIC_ADDRESS, check_constant, is_first_class, is_unchecked

_ALIAS_LINKAGES: Final = ["", "private", "internal", "weak", "weak_odr", "linkonce", "linkonce_odr"]
_SPECIAL_ARRAYS: Final = ["llvm.used", "llvm.compiler.used", "llvm.global_ctors", "llvm.global_dtors"]
_KERNEL_CONVENTIONS: Final = ["amdgpu_kernel", "spir_kernel", "amdgpu_cs_chain", "amdgpu_cs_chain_preserve"]
_SHADER_CONVENTIONS: Final = ["amdgpu_vs", "amdgpu_hs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs"]
_FIXED_CONVENTIONS: Final = ["fastcc", "coldcc", "intel_ocl_bicc", "ptx_kernel", "ptx_device"]


def verify_module(module: Module) -> None:
    """Raise InvalidIRError if anything in the module breaks a rule."""
    verify_globals(module)
    for function in module.functions:
        verify_function(function)


def verify_globals(module: Module) -> None:
    """All that needs no function body."""
    values: list[GlobalValue] = [*module.variables, *module.aliases, *module.functions]
    bases: dict[GlobalAlias, Constant] = {}
    for value in values:
        try:
            _check_global(value, bases)
        except InvalidIRError as error:
            raise located(error, value.position) from None
    check_named_metadata(module)


def _is_declaration(value: GlobalValue) -> bool:
    if isinstance(value, GlobalVariable):
        return value.initializer is None
    return isinstance(value, Function) and value.is_declaration


def _check_global(value: GlobalValue, bases: dict[GlobalAlias, Constant]) -> None:
    linkage = value.linkage
    if _is_declaration(value):
        require(linkage == "" or linkage == "extern_weak", "a declaration must have external or extern_weak linkage")
    else:
        require(linkage != "extern_weak", "a definition cannot have extern_weak linkage")
    is_elsewhere = _is_declaration(value) or linkage == "available_externally"
    require(value.comdat is None or not is_elsewhere, "a declaration cannot be in a comdat")
    if value.is_local:
        require(value.visibility == "", "a symbol with local linkage must have default visibility")
        require(value.dll_storage == "", "a symbol with local linkage cannot be imported or exported")
    if value.dll_storage == "dllimport":
        require(not value.dso_local and value.visibility == "", "a dllimport symbol cannot be dso_local or hidden")
        require(is_elsewhere, "a dllimport symbol cannot be defined here")
    require(value.dll_storage == "" or value.visibility != "hidden", "a dllexport symbol cannot be hidden")
    check_alignment(value.align)
    if value.attachments is not None:
        _check_attachments(value)
    if isinstance(value, GlobalVariable):
        _check_variable(value)
    elif isinstance(value, Function):
        _check_header(value)
    elif isinstance(value, GlobalAlias):
        _check_alias(value, bases)


def _check_part(constant: Constant | None, module: Module) -> None:
    if isinstance(constant, Function):
        require(not constant.is_reserved, INTRINSIC_ADDRESS)
    elif constant is not None and is_unchecked(constant):
        check_constant(constant, module.layout)


def _check_attachments(value: GlobalValue) -> None:
    seen: list[str] = []
    for entry in metadata.entries(value.attachments):
        kind = entry.kind
        node = entry.node
        if kind == "associated":
            other = node.operands[0] if len(node.operands) == 1 else None
            if not isinstance(other, ValueMetadata) or other.value.type.kind != types.POINTER:
                raise fault("!associated holds one pointer")
            require(other.value is not value, "a global cannot be associated with itself")
        elif kind == "absolute_symbol":
            check_ranges(node, types.integer(value.module.layout.pointer_width(value.type.address_space)), True)
        elif isinstance(value, Function) and (kind == "prof" or kind == "kcfi_type"):
            if kind in seen:
                raise fault(f"a function can have only one !{kind}")
            seen.append(kind)
            _check_function_attachment(value, kind, node)


def _check_function_attachment(function: Function, kind: str, node: MetadataNode) -> None:
    if kind == "kcfi_type":
        identifier = node.integer(0)
        fits = identifier is not None and identifier.type is types.I32 and len(node.operands) == 1
        require(fits, "!kcfi_type holds one i32")
        return
    require(not function.is_declaration, "a declaration cannot have !prof")
    is_count = node.string(0) in ("function_entry_count", "synthetic_function_entry_count")
    fits = node.string(0) == "unknown" or (
        is_count and len(node.operands) > 1 and isinstance(node.operands[1], ValueMetadata)
    )
    require(fits, "!prof on a function holds an entry count")


def _check_variable(variable: GlobalVariable) -> None:
    type = variable.value_type
    initializer = variable.initializer
    is_unknown = type.kind == types.TARGET and not type.is_sized()
    if is_unknown or type.kind == types.FUNCTION or type.kind == types.SPECIAL or type.contains_scalable():
        raise fault(f"a global variable cannot have the type {type.text}")
    if initializer is not None:
        require(initializer.type is type, "the initializer must have the type of the variable")
        require(type.is_sized(), "a variable with an initializer must have a size")
        _check_part(initializer, variable.module)
        require(initializer.name not in _SPECIAL_ARRAYS, "only the code generator can use this variable")
        if variable.linkage == "common":
            require(constants.is_zero(initializer), "a common variable must start as zero")
            require(not variable.is_read_only, "a common variable cannot be constant")
            require(variable.comdat is None, "a common variable cannot be in a comdat")
    require(variable.linkage != "appending" or type.kind == types.ARRAY, "only an array can have appending linkage")
    if variable.name in _SPECIAL_ARRAYS:
        _check_special_array(variable)


def _check_special_array(variable: GlobalVariable) -> None:
    initializer = variable.initializer
    if initializer is not None and variable.linkage != "appending":
        raise fault(f"@{variable.name} must have appending linkage")
    if variable.value_type.kind != types.ARRAY:
        return
    element = variable.value_type.element
    if not variable.name.endswith("used"):
        function_pointer = types.pointer(variable.module.layout.program_address_space)
        fields = element.members
        fits = element.kind == types.STRUCT and len(fields) == 3 and fields[:2] == [types.I32, function_pointer]
        require(fits and fields[2].kind == types.POINTER, "a constructor or destructor is { i32, ptr, ptr }")
        return
    require(element.kind == types.POINTER, "a list of used globals holds pointers")
    if initializer is not None and variable.value_type.count:
        members = initializer.elements if isinstance(initializer, ConstantAggregate) else [initializer]
        for member in members:
            require(member.anchor is not None and member.anchor.name != "", "a used global must have a name")


def _check_header(function: Function) -> None:
    signature = function.value_type
    attributes = function.attributes
    require(function.linkage != "common" and function.linkage != "appending", "a function cannot have this linkage")
    for parameter in signature.members:
        require(is_first_class(parameter) and parameter is not types.LABEL, "a parameter cannot have this type")
    seen = attribute_rules.check_attributes(attributes, signature, function.module.layout)
    if function.is_reserved:
        require(function.is_declaration, "an intrinsic cannot be defined")
    else:
        is_special = has_reserved_types(signature, True)
        require(not is_special, "only an intrinsic can take or return a token, a handle, metadata or x86_amx")
        require(seen & attribute_rules.IMMARG == 0, "only an intrinsic can have an immarg parameter")
    require(seen & attribute_rules.ELEMENTTYPE == 0, "elementtype can only stand on a call")
    require(seen & attribute_rules.SRET == 0 or signature.result is types.VOID, "a function with sret returns void")
    require(not function.has_attribute("builtin"), "builtin can only stand on a call")
    if function.has_attribute("jumptable"):
        require(function.unnamed_addr == "unnamed_addr", "jumptable needs unnamed_addr")
    require(function.personality is None or not function.is_declaration, "a declaration cannot have a personality")
    if function.convention:
        _check_convention(function)
    for constant in (function.prefix, function.prologue, function.personality):
        _check_part(constant, function.module)


def _check_convention(function: Function) -> None:
    convention = function.convention
    is_kernel = convention in _KERNEL_CONVENTIONS
    is_shader = is_kernel or convention in _SHADER_CONVENTIONS
    if function.value_type.variadic and (is_shader or convention in _FIXED_CONVENTIONS):
        raise fault(f"a function with the {convention} convention cannot be variadic")
    require(not is_kernel or function.return_type is types.VOID, "a kernel must return void")
    for attributes in function.attributes.parameters if is_shader else []:
        require(not attributes.has("sret"), "a kernel or shader cannot have an sret parameter")
        require(convention == "spir_kernel" or not attributes.has("byval"), "a shader cannot have a byval parameter")
    if convention == "x86_intrcc" and function.arguments:
        require(function.attributes.parameter(0).has("byval"), "the first parameter of an interrupt must be byval")


def _check_alias(alias: GlobalAlias, bases: dict[GlobalAlias, Constant]) -> None:
    """Each alias answers for the globals that it names, so a chain is walked only once, to find its base."""
    target = alias.target
    is_copy = alias.linkage == "available_externally" and not alias.is_ifunc
    require(is_copy or alias.linkage in _ALIAS_LINKAGES, "an alias or ifunc cannot have this linkage")
    _check_part(target, alias.module)
    require(target.type.kind == types.POINTER, "an alias or ifunc must point to something")
    fits = isinstance(target, GlobalValue) or (isinstance(target, ConstantExpression) and op.is_pure(target.opcode))
    require(fits, "an alias must point to a global or a constant expression")
    base = _base_of(alias, bases)
    if alias.is_ifunc:
        fits = isinstance(base, Function) and base.return_type.kind == types.POINTER
        require(fits, "the resolver of an ifunc must be a function that returns a pointer")
    for named in _globals_in(base if alias.is_ifunc else target):
        require(not _is_declaration(named), "an alias or ifunc must point to a definition")
        fits = (named.linkage == "available_externally") == is_copy
        require(fits, "an alias is available_externally exactly if its target is")
        if isinstance(named, GlobalAlias) and not named.is_ifunc:
            require(not named.is_interposable, "an alias cannot point to an interposable alias")


def _globals_in(constant: Constant) -> list[GlobalValue]:
    found: list[GlobalValue] = []
    pending = [constant]
    while pending:
        part = pending.pop()
        if isinstance(part, GlobalValue):
            found.append(part)
        elif isinstance(part, ConstantExpression):
            pending += part.operands
    return found


def _base_of(alias: GlobalAlias, bases: dict[GlobalAlias, Constant]) -> Constant:
    """What it leads to past all other aliases. An alias is its own entry in `bases` while it is on the path."""
    pending = [alias]
    while pending:
        current = pending[-1]
        if current not in bases:
            bases[current] = current
            for named in _globals_in(current.target):
                if isinstance(named, GlobalAlias) and not named.is_ifunc:
                    require(bases.get(named) is not named, "aliases cannot form a cycle")
                    pending.append(named)
            continue
        pending.pop()
        if bases[current] is current:
            anchor = current.target.anchor
            if isinstance(anchor, GlobalAlias) and not anchor.is_ifunc:
                bases[current] = bases.get(anchor, anchor)
            else:
                bases[current] = current.target if anchor is None else anchor
    return bases[alias]
