"""Rules of the metadata that is attached to instructions. An unknown kind may hold anything."""

from __future__ import annotations

from typing import Final

from mypy_extensions import i32

from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.constants import ConstantFloat, ConstantInt
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import Attachment, Metadata, MetadataNode, MetadataString, ValueMetadata
from qedopt.ir.printing.nodes import NodeNumbers
from qedopt.ir.types import Type
from qedopt.ir.verifier.faults import fault, require
from qedopt.ir.verifier.memory import check_alignment

_ACCESSES: Final = [op.LOAD, op.STORE, op.CMPXCHG, op.ATOMICRMW]
_CALLS: Final = [op.CALL, op.INVOKE, op.CALLBR]
# The kinds that only some instructions can have.
_OPCODES: Final = {
    "tbaa": [*_ACCESSES, op.CALL, op.VA_ARG],
    "range": [op.LOAD, op.CALL, op.INVOKE],
    "nonnull": [op.LOAD],
    "align": [op.LOAD],
    "dereferenceable": [op.LOAD, op.INTTOPTR],
    "dereferenceable_or_null": [op.LOAD, op.INTTOPTR],
    "nofree": [op.INTTOPTR],
    "invariant.group": [op.LOAD, op.STORE],
    "captures": [op.STORE],
    "noalias.addrspace": [*_ACCESSES, op.CALL],
    "mmra": [*_ACCESSES, *_CALLS, op.FENCE],
    "memprof": _CALLS,
    "callsite": _CALLS,
    "callee_type": _CALLS,
    "alloc_token": _CALLS,
}
_OF_POINTERS: Final = ["nonnull", "align", "dereferenceable", "dereferenceable_or_null", "nofree"]
# Verdicts for `verified_as`. No kind of attachment can have a null byte.
_SCALAR_TYPE: Final = "\0scalar"
_STRUCT_TYPE: Final = "\0struct"


def opcode_bit(opcode: i32) -> i32:
    """For `Attachment.verified_on`, which covers only the opcodes that touch memory or call."""
    if opcode < op.ALLOCA:
        return 0
    return 1 << opcode - op.ALLOCA


def check_attachments(instruction: Instruction, attachments: Attachment) -> None:
    is_reusable = True
    entry: Attachment | None = attachments
    while entry is not None:
        kind = entry.kind
        opcodes = _OPCODES.get(kind)
        if opcodes is not None and instruction.opcode not in opcodes:
            raise fault(f"{op.NAMES[instruction.opcode]} cannot have !{kind}")
        if entry.node.verified_as != kind:
            _check_node(kind, entry.node)
        if _check_against_instruction(kind, entry.node, instruction):
            is_reusable = False
        entry = entry.next
    if is_reusable:
        attachments.verified_on |= opcode_bit(instruction.opcode)


def _check_node(kind: str, node: MetadataNode) -> None:
    """A long node may stand under several kinds by turns, which must not make it forget its verdict."""
    if kind == "noalias" or kind == "alias.scope":
        if node.verified_as != "noalias" and node.verified_as != "alias.scope":
            check_scope_list(node)
        node.verified_as = kind
    elif _check_contents(kind, node) or len(node.operands) < 2 or not node.verified_as:
        node.verified_as = kind


def _check_against_instruction(kind: str, node: MetadataNode, instruction: Instruction) -> bool:
    """Returns whether the kind has such a rule."""
    if kind == "tbaa":
        return False
    if kind == "range":
        require(_bound(node, 0).type is instruction.type.scalar, "!range must have the type of the value")
    elif kind == "prof":
        _check_weights(node, instruction)
    elif kind == "fpmath":
        require(instruction.type.is_floating, "!fpmath needs a floating-point result")
    elif kind in _OF_POINTERS:
        if instruction.type.kind != types.POINTER:
            raise fault(f"!{kind} needs a pointer result")
    else:
        return False
    return True


def _check_contents(kind: str, node: MetadataNode) -> bool:
    """Returns whether the kind has such a rule."""
    operands = node.operands
    if kind == "tbaa":
        _check_access_tag(node)
    elif kind == "range" or kind == "noalias.addrspace":
        check_ranges(node, _bound(node, 0).type if kind == "range" else types.I32, False)
    elif kind == "captures":
        require(len(operands) > 0, "!captures must not be empty")
        for index in range(len(operands)):
            fits = node.string(index) in ("address", "address_is_null", "provenance", "read_provenance")
            require(fits, "!captures names parts of a pointer")
    elif kind == "nonnull" or kind == "nofree":
        if operands:
            raise fault(f"!{kind} must be empty")
    elif kind in _OF_POINTERS:
        number = node.integer(0)
        if number is None or number.type is not types.I64 or len(operands) != 1:
            raise fault(f"!{kind} holds one i64")
        if kind == "align":
            require(number.value > 0, "an alignment must be a power of two")
            check_alignment(number.value)
    elif kind == "fpmath":
        error = operands[0].value if len(operands) == 1 and isinstance(operands[0], ValueMetadata) else None
        fits = isinstance(error, ConstantFloat) and error.type is types.FLOAT and 0 < error.bits < 0x7F800000
        require(fits, "!fpmath holds one positive, finite float")
    elif kind == "annotation":
        require(len(operands) > 0, "!annotation must not be empty")
        for operand in operands:
            require(isinstance(operand, MetadataString) or _is_strings(operand), "!annotation holds strings")
    elif kind == "mmra" and not _is_relaxation_tag(node):
        for operand in operands:
            require(_is_relaxation_tag(operand), "!mmra holds a pair of strings, or a list of pairs")
    elif kind == "llvm.access.group" and (operands or not node.distinct):
        for operand in operands:
            fits = isinstance(operand, MetadataNode) and operand.distinct and not operand.operands
            require(fits, "an access group must be an empty distinct node")
    elif kind == "callsite":
        _check_call_stack(node)
    elif kind == "memprof":
        require(len(operands) > 0, "!memprof must not be empty")
        for operand in operands:
            if not isinstance(operand, MetadataNode) or operand.string(1) is None:
                raise fault("an entry of !memprof holds a call stack and a string")
            _check_call_stack(operand.operands[0])
            for sizes in operand.operands[2:]:
                require(isinstance(sizes, MetadataNode), "only nodes may follow the string in an entry of !memprof")
    else:
        return False
    return True


def _is_strings(node: Metadata | None) -> bool:
    if not isinstance(node, MetadataNode) or node.kind:
        return False
    for operand in node.operands:
        if not isinstance(operand, MetadataString):
            return False
    return True


def _is_relaxation_tag(node: Metadata | None) -> bool:
    return isinstance(node, MetadataNode) and len(node.operands) == 2 and _is_strings(node)


def _check_call_stack(stack: Metadata | None) -> None:
    if not isinstance(stack, MetadataNode) or not stack.operands:
        raise fault("a call stack must be a node with at least one entry")
    for index in range(len(stack.operands)):
        require(stack.integer(index) is not None, "a call stack holds integers")


def _bound(node: MetadataNode, index: int) -> ConstantInt:
    found = node.integer(index)
    if found is None:
        raise fault("a list of ranges holds pairs of integers")
    return found


def check_ranges(node: MetadataNode, type: Type, may_be_full: bool) -> None:
    """Pairs of bounds, in signed order, that neither overlap nor touch."""
    size = 1 << type.width
    first_start = _bound(node, 0).signed
    end = first_start - 1
    for index in range(0, len(node.operands), 2):
        low = _bound(node, index)
        high = _bound(node, index + 1)
        require(low.type is type and high.type is type, "a bound of the range has the wrong type")
        require(low is not high or (may_be_full and low.signed == -1), "a range must be neither empty nor full")
        require(low.signed > end, "ranges must be in order, and neither overlap nor touch")
        end = low.signed + (high.value - low.value) % size
    require(end - size < first_start, "ranges must be in order, and neither overlap nor touch")


def _check_weights(node: MetadataNode, instruction: Instruction) -> None:
    name = node.string(0)
    require(name is not None and len(node.operands) >= 2, "!prof holds a name and at least one value")
    if name != "branch_weights":
        require(name == "VP" or name == "unknown", '!prof on an instruction holds "branch_weights", "VP" or "unknown"')
        return
    start = 1 if node.string(1) is None else 2
    count = len(node.operands) - start
    opcode = instruction.opcode
    if opcode == op.SELECT or opcode == op.CALL:
        fits = count == (2 if opcode == op.SELECT else 1)
    elif opcode == op.INVOKE:
        fits = count == 1 or count == 2
    else:
        fits = opcode >= op.JUMP and opcode <= op.CALLBR and count == len(instruction.successors())
    require(fits, "branch weights need a branch, select or call, and one weight for each outcome")
    for index in range(start, len(node.operands)):
        require(node.integer(index) is not None, "a branch weight must be an integer")


def check_scope_list(scopes: MetadataNode) -> None:
    for scope in scopes.operands:
        if not isinstance(scope, MetadataNode) or not _is_named(scope, 2):
            raise fault("an alias scope holds itself or a name, a domain, and perhaps a description")
        domain = scope.operands[1]
        fits = isinstance(domain, MetadataNode) and _is_named(domain, 1)
        require(fits, "an alias domain holds itself or a name, and perhaps a description")


def _is_named(node: MetadataNode, size: int) -> bool:
    if len(node.operands) != size + (node.string(size) is not None):
        return False
    return node.operands[0] is node or node.string(0) is not None


def _check_access_tag(tag: MetadataNode) -> None:
    """Walk from the base type down to the accessed one, as alias analysis will."""
    operands = tag.operands
    require(len(operands) > 0, "a !tbaa tag must not be empty")
    base: Metadata | None = operands[0]
    require(len(operands) >= 3 and isinstance(base, MetadataNode), "a !tbaa tag starts with its base type")
    access = operands[1]
    start = tag.integer(2)
    if not isinstance(access, MetadataNode) or start is None:
        raise fault("a !tbaa tag holds a base type, an access type and an offset")
    require(len(access.operands) >= 2, "the access type of a !tbaa tag cannot be the root")
    # In the newer format a type starts with its parent and size, and a tag has a size too.
    has_sizes = len(access.operands) >= 3 and isinstance(access.operands[0], MetadataNode)
    size = 4 if has_sizes else 3
    require(size <= len(operands) <= size + 1, "the !tbaa tag has the wrong number of operands")
    if len(operands) > size:
        is_constant = tag.integer(size)
        require(is_constant is not None and is_constant.value <= 1, "the last operand of a !tbaa tag must be 0 or 1")
    if not has_sizes:
        _check_scalar_type(access)
    offset = start.value
    # The types that were passed, and the offset in each.
    passed: dict[MetadataNode, int] = {}
    while base is not access:
        if not isinstance(base, MetadataNode) or len(base.operands) < 2 or base in passed:
            offset = _offset_in_twin(access, passed)
            break
        passed[base] = offset
        index = _field_at(base, offset, has_sizes)
        if index < 0:
            base = base.operands[0 if has_sizes else 1]
        else:
            offset -= _field_offset(base, index)
            base = base.operands[index]
    require(offset == 0, "the offset of a !tbaa tag must be the start of a field")


def _check_scalar_type(access: MetadataNode) -> None:
    """Its parents lead to a root."""
    chain: set[MetadataNode] = set()
    node = access
    while len(node.operands) >= 2 and node.verified_as != _SCALAR_TYPE:
        parent = node.operands[1]
        if node in chain or len(node.operands) > 3 or node.string(0) is None or not isinstance(parent, MetadataNode):
            raise fault("the access type of a !tbaa tag holds a name and a parent, and so on up to a root")
        require(len(node.operands) == 2 or _field_offset(node, 1) == 0, "a scalar !tbaa type has its parent at 0")
        chain.add(node)
        node = parent
    for scalar in chain:
        scalar.verified_as = _SCALAR_TYPE


def _offset_in_twin(access: MetadataNode, passed: dict[MetadataNode, int]) -> int:
    """Equal nodes are one type, though they are not one object."""
    numbers = NodeNumbers()
    for type, offset in passed.items():
        if numbers.number(type) == numbers.number(access):
            return offset
    raise fault("the base type of a !tbaa tag must hold the access type at its offset")


def _field_offset(type: MetadataNode, index: int) -> int:
    offset = type.integer(index + 1)
    if offset is None:
        raise fault("the offset of a !tbaa field must be an integer")
    return offset.value


def _field_at(type: MetadataNode, offset: int, has_sizes: bool) -> int:
    """The index of the last field that starts no later, or -1. A wide struct has many tags, so it is bisected."""
    first = 3 if has_sizes else 1
    step = 3 if has_sizes else 2
    low = 0
    high = (len(type.operands) - first + step - 2) // step
    if high > 1 and type.verified_as != _STRUCT_TYPE:
        for index in range(first + step, first + high * step, step):
            fits = _field_offset(type, index - step) <= _field_offset(type, index)
            require(fits, "the fields of a !tbaa type must be in the order of their offsets")
        type.verified_as = _STRUCT_TYPE
    while low < high:
        middle = (low + high) // 2
        if _field_offset(type, first + middle * step) <= offset:
            low = middle + 1
        else:
            high = middle
    return first + (low - 1) * step if low else -1
