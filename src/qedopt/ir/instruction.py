"""Instructions. `opcodes` gives the order of the operands, and `Builder` makes well-typed ones."""

from __future__ import annotations

from typing import Final, cast, final

from librt.vecs import append, pop, vec
from mypy_extensions import i32, i64

from qedopt.domains import predicates
from qedopt.ir import flags as fl
from qedopt.ir import metadata, types
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import Attribute, AttributeList
from qedopt.ir.block import Block
from qedopt.ir.constants import ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.layout import DataLayout
from qedopt.ir.metadata import Attachment, DebugRecord, MetadataNode
from qedopt.ir.module import Module
from qedopt.ir.salvage import salvage_debug_uses
from qedopt.ir.types import Type
from qedopt.ir.values import Value

# The block of every instruction that is in none, so that `block` is never None.
NOWHERE: Final = Block(Function(Module(), "", types.function(types.VOID, [])))
NO_OPERANDS: Final[list[Value]] = []
_NO_INPUTS: Final = vec[Value]()

POISON_GENERATING_METADATA: Final = ["range", "nonnull", "align"]
_POISON_GENERATING_ATTRIBUTES: Final = ["range", "nonnull", "align", "nofpclass"]
_DEFINED_ANYWHERE_METADATA: Final = ["range", "nonnull", "align", "annotation", "prof", "fpmath"]
_UNDEFINING_ATTRIBUTES: Final = ["noundef", "dereferenceable", "dereferenceable_or_null"]
_ARGUMENT_CLAIMS: Final = [*_POISON_GENERATING_ATTRIBUTES, *_UNDEFINING_ATTRIBUTES, "returned"]


def occurrences(value: Value, operands: vec[Value]) -> int:
    count: i64 = 0
    for operand in operands:
        if operand is value:
            count += 1
    return count


@final
class Bundle:
    """An operand bundle. Its `size` operands follow the call's arguments and those of earlier bundles."""

    def __init__(self, tag: str, size: int) -> None:
        self.tag = tag
        self.size = size


@final
class CallSite:
    """What a call has beside its operands. Immutable."""

    def __init__(
        self, signature: Type, attributes: AttributeList, convention: str, argument_count: int, bundles: list[Bundle]
    ) -> None:
        self.signature = signature
        self.attributes = attributes
        self.convention = convention
        self.argument_count = argument_count
        self.bundles = bundles
        self.is_verified = False

    def with_signature(self, signature: Type) -> CallSite:
        return CallSite(signature, self.attributes, self.convention, self.argument_count, self.bundles)


@final
class Instruction(Value):
    """One class for every opcode. Change `inputs` only through the methods, which keep the use lists.

    `inputs` holds the operands. Compiled code reads an item of a `vec` in line, where one of a list takes two calls.
    A `vec` is a value: a copy that is kept shares the items, but does not see the length change.
    """

    def __init__(self, opcode: i32, type: Type, operands: list[Value], flags: i32 = 0) -> None:
        super().__init__(type, "")
        # Belongs to `Value.users`.
        self.listed = False
        # Belongs to the worklist of the running pass, and is False between passes.
        self.queued = False
        # Of a compare; for an atomicrmw, its operation.
        self.predicate: i32 = 0
        # Byte offset in the source, or -1. At 32 bits it fills a gap.
        self.position: i32 = -1
        # What every walk reads comes first, to share a cache line.
        self.opcode = opcode
        self.flags = flags
        self.next: Instruction | None = None
        self.inputs = _NO_INPUTS
        self.block = NOWHERE
        self.previous: Instruction | None = None
        self.align = 0
        # Read through `element_type`, `site`, `incoming`, `indices` or `sync_scope`, according to the opcode.
        self.details: object = None
        self.location: MetadataNode | None = None
        # All but !dbg, which is `location`.
        self.attachments: Attachment | None = None
        self.records: list[DebugRecord] | None = None
        self.order: i64 = 0
        # Free for the running pass, which must not trust what it finds there. Analyses never touch it.
        self.scratch = 0
        self._operand_list: list[Value] | None = None
        if operands:
            self.adopt(vec[Value](operands, capacity=len(operands)))

    def adopt(self, inputs: vec[Value]) -> None:
        """Give an instruction that was made with `NO_OPERANDS` its operands, and spare the copy of a list."""
        self.inputs = inputs
        for operand in inputs:
            operand.add_user(self)

    @property
    def operands(self) -> list[Value]:
        """`inputs` as a list that follows their changes, for code that is not compiled."""
        if self._operand_list is None:
            self._operand_list = list(self.inputs)
        return self._operand_list

    @property
    def element_type(self) -> Type:
        """What an alloca allocates, or a getelementptr steps over."""
        return cast(Type, self.details)

    @property
    def site(self) -> CallSite:
        return cast(CallSite, self.details)

    @property
    def incoming(self) -> list[Block]:
        """A phi's blocks, in step with its operands."""
        return cast("list[Block]", self.details)

    @property
    def indices(self) -> list[int]:
        return cast("list[int]", self.details)

    @property
    def sync_scope(self) -> str:
        return self.details if isinstance(self.details, str) else ""

    @property
    def ordering(self) -> int:
        return self.flags >> fl.ORDERING_SHIFT & 7

    @property
    def failure_ordering(self) -> int:
        return self.flags >> fl.FAILURE_ORDERING_SHIFT & 7

    @property
    def is_simple(self) -> bool:
        """Is this memory access neither volatile nor atomic?"""
        return self.flags & (fl.VOLATILE | fl.ATOMIC) == 0

    @property
    def operation(self) -> i32:
        """The intrinsic that this calls, if it is one that qedopt understands, or else the opcode."""
        return self._operation_of_call() if self.opcode == op.CALL else self.opcode

    def _operation_of_call(self) -> i32:
        """Apart, so that the C compiler inlines `operation`."""
        callee = self.inputs[-1]
        if isinstance(callee, Function) and callee.intrinsic:
            return callee.intrinsic
        return op.CALL

    @property
    def opcode_name(self) -> str:
        return op.NAMES[self.opcode]

    @property
    def predicate_name(self) -> str | None:
        """Of a compare; for an atomicrmw, its operation."""
        if self.opcode == op.ATOMICRMW:
            return op.ATOMIC_OPERATIONS[self.predicate]
        return predicates.name(self.predicate) if self.opcode == op.ICMP or self.opcode == op.FCMP else None

    @property
    def flag_names(self) -> list[str]:
        """The optional flags, as they are printed."""
        return fl.text(self.flags & fl.OPTIONAL).split()

    @property
    def is_attached(self) -> bool:
        return self.block is not NOWHERE

    @property
    def function(self) -> Function:
        return self.block.function

    @property
    def layout(self) -> DataLayout:
        return self.block.function.module.layout

    # Calls

    @property
    def callee(self) -> Value:
        return self.inputs[-1]

    @property
    def called_function(self) -> Function | None:
        """The callee, if the call is direct and has its signature."""
        if not op.is_call(self.opcode) or not len(self.inputs):
            return None
        callee = self.inputs[-1]
        return callee if isinstance(callee, Function) and callee.value_type is self.site.signature else None

    @property
    def arguments(self) -> list[Value]:
        return list(self.inputs[: self.site.argument_count])

    def bundle_operands(self, tag: str) -> list[Value] | None:
        """Those of the first bundle with this tag, or None if there is none."""
        start = self.site.argument_count
        for bundle in self.site.bundles:
            if bundle.tag == tag:
                return list(self.inputs[start : start + bundle.size])
            start += bundle.size
        return None

    def has_function_attribute(self, name: str) -> bool:
        """On the call or on its callee."""
        callee = self.called_function
        return self.site.attributes.function.has(name) or (callee is not None and callee.has_attribute(name))

    def result_attribute(self, name: str) -> Attribute | None:
        found = self.site.attributes.result.get(name)
        callee = self.called_function
        return callee.attributes.result.get(name) if found is None and callee is not None else found

    def parameter_attribute(self, index: int, name: str) -> Attribute | None:
        found = self.site.attributes.parameter(index).get(name)
        callee = self.called_function
        return callee.attributes.parameter(index).get(name) if found is None and callee is not None else found

    def set_attributes(self, attributes: AttributeList) -> None:
        site = self.site
        self.details = CallSite(site.signature, attributes, site.convention, site.argument_count, site.bundles)

    # Operands

    def find_operand(self, value: Value) -> i64:
        """Its first index, or -1. mypyc miscompiles `in` for a `vec` of objects: it finds anything."""
        index: i64 = 0
        for operand in self.inputs:
            if operand is value:
                return index
            index += 1
        return -1

    def uses(self, value: Value) -> bool:
        return self.find_operand(value) >= 0

    def uses_of(self, value: Value) -> int:
        """How many of the operands it is."""
        return occurrences(value, self.inputs)

    def same_inputs(self, other: Instruction) -> bool:
        return self.has_inputs(other.inputs)

    def has_inputs(self, inputs: vec[Value]) -> bool:
        if len(self.inputs) != len(inputs):
            return False
        for index in range(i64(len(inputs))):
            if self.inputs[index] is not inputs[index]:
                return False
        return True

    def index_of(self, value: Value) -> int:
        """Of the first operand that it is."""
        index = self.find_operand(value)
        if index < 0:
            raise ValueError("the value is not an operand")
        return index

    def set_operand(self, index: int, value: Value) -> None:
        old = self.inputs[index]
        if old is value:
            return
        old.drop_use()
        self._put(index, value)

    def _put(self, index: i64, value: Value) -> None:
        self.inputs[index] = value
        if self._operand_list is not None:
            self._operand_list[index] = value
        self._use(value)

    def append_operand(self, value: Value) -> None:
        self.inputs = append(self.inputs, value)
        if self._operand_list is not None:
            self._operand_list.append(value)
        self._use(value)

    def remove_operand(self, index: int) -> None:
        self.inputs, removed = pop(self.inputs, index)
        removed.drop_use()
        if self._operand_list is not None:
            self._operand_list.pop(index)

    def set_operands(self, operands: list[Value]) -> None:
        """Replace them all."""
        for old in self.inputs:
            old.drop_use()
        self.adopt(vec[Value](operands, capacity=len(operands)))
        self._operand_list = None
        self.is_settled = False
        if op.is_terminator(self.opcode):
            self.block.function.cfg_version += 1

    def replace_operand(self, old: Value, new: Value) -> None:
        for index in range(len(self.inputs)):
            if self.inputs[index] is old:
                self.set_operand(index, new)

    def redirect(self, old: Value, new: Value) -> None:
        """`replace_operand` for a value that has already forgotten its users."""
        index: i64 = 0
        for operand in self.inputs:
            if operand is old:
                self._put(index, new)
            index += 1

    def _use(self, value: Value) -> None:
        value.add_user(self)
        self.is_settled = False
        if isinstance(value, Block):
            value.function.cfg_version += 1

    def swap_operands(self, first: int = 0, second: int = 1) -> None:
        operands = self.inputs
        operands[first], operands[second] = operands[second], operands[first]
        listed = self._operand_list
        if listed is not None:
            listed[first], listed[second] = listed[second], listed[first]

    def block_operand(self, index: int) -> Block:
        return cast(Block, self.inputs[index])

    def successors(self) -> list[Block]:
        """One entry for each edge, in the order of the text."""
        if not op.is_terminator(self.opcode):
            return []
        return [operand for operand in self.inputs if isinstance(operand, Block)]

    def successor_for(self, condition: ConstantInt) -> Block:
        """Where a conditional branch or a switch goes on this value."""
        if self.opcode == op.BR:
            return self.block_operand(1 if condition.value else 2)
        for index in range(2, len(self.inputs), 2):
            if self.inputs[index] is condition:
                return self.block_operand(index + 1)
        return self.block_operand(1)

    # Phis

    def add_incoming(self, value: Value, block: Block) -> None:
        self.append_operand(value)
        self.incoming.append(block)

    def remove_incoming(self, index: int) -> None:
        self.remove_operand(index)
        self.incoming.pop(index)
        self.is_settled = False

    def incoming_value(self, block: Block) -> Value:
        return self.inputs[self.incoming.index(block)]

    # Metadata and flags

    def metadata(self, kind: str) -> MetadataNode | None:
        return metadata.find(self.attachments, kind)

    def set_metadata(self, kind: str, node: MetadataNode | None) -> None:
        others = None if self.attachments is None else metadata.without(self.attachments, [kind])
        self.attachments = others if node is None else metadata.added(others, kind, node)

    def drop_poison_generating(self) -> None:
        """Drop the flags, metadata and attributes that were justified by the old operands."""
        self.flags &= ~fl.POISON_GENERATING
        self.attachments = metadata.without(self.attachments, POISON_GENERATING_METADATA)
        if op.is_call(self.opcode):
            self._drop_attributes(_POISON_GENERATING_ATTRIBUTES, _POISON_GENERATING_ATTRIBUTES)

    def drop_undefined_behaviour_hints(self) -> None:
        """Drop what could make it undefined on a path where it did not run before."""
        self.attachments = metadata.only(self.attachments, _DEFINED_ANYWHERE_METADATA)
        if op.is_call(self.opcode):
            self._drop_attributes(_UNDEFINING_ATTRIBUTES, _UNDEFINING_ATTRIBUTES)

    def drop_claims_on_arguments(self) -> bool:
        """Of a call: drop what would not hold of other arguments with the same result. True if there was any."""
        old = self.site.attributes
        self._drop_attributes([], _ARGUMENT_CLAIMS)
        return not self.site.attributes.same_as(old)

    def _drop_attributes(self, of_result: list[str], of_parameters: list[str]) -> None:
        old = self.site.attributes
        parameters = [parameter.without(of_parameters) for parameter in old.parameters]
        self.set_attributes(AttributeList(old.function, old.result.without(of_result), parameters))

    # Place

    def comes_before(self, other: Instruction) -> bool:
        """For two instructions of one block."""
        if not self.block.is_ordered:
            self.block.renumber()
        return self.order < other.order

    def insert_before(self, other: Instruction) -> None:
        other.block.insert(self, other)

    def insert_after(self, other: Instruction) -> None:
        other.block.insert(self, other.next)

    def move_before(self, other: Instruction) -> None:
        self.unlink()
        other.block.insert(self, other)

    def unlink(self) -> None:
        """Take it out of its block, still using its operands. Its debug records stay, on the next instruction.

        The last one of a block keeps its records: `cfg.replace_terminator` hands them on.
        """
        block = self.block
        block.function.forget_listing()
        previous = self.previous
        following = self.next
        if previous is None:
            block.first = following
        else:
            previous.next = following
        if following is None:
            block.last = previous
        else:
            following.previous = previous
            following.take_records(self)
        if op.is_terminator(self.opcode):
            block.function.cfg_version += 1
        elif block.late_phi is self:
            block.late_phi = previous if previous is not None and previous.opcode == op.PHI else None
        self.block = NOWHERE
        self.previous = None
        self.next = None

    def take_records(self, source: Instruction) -> None:
        """Move the debug records of `source` in front of this instruction's own."""
        records = source.records
        if records is not None:
            if self.records is not None:
                records.extend(self.records)
            self.records = records
            source.records = None

    def erase(self) -> None:
        """Delete an instruction that has no uses. Debug records of its value are rewritten, or turn to poison."""
        if self.use_count:
            raise ValueError("cannot erase an instruction that is still used")
        if self.watchers is not None:
            salvage_debug_uses(self)
        if self.block is not NOWHERE:
            self.unlink()
        for operand in self.inputs:
            operand.drop_use()
        self.inputs = _NO_INPUTS
        self._operand_list = None

    def replace_and_erase(self, replacement: Value) -> None:
        self.replace_all_uses_with(replacement)
        self.erase()

    def release(self) -> None:
        """Let go of everything with no bookkeeping, when the whole body goes."""
        self.forget_users()
        self.inputs = _NO_INPUTS
        self._operand_list = None
        self.block = NOWHERE
        self.previous = None
        self.next = None
        self.details = None
        self.watchers = None
        if self.records is not None:
            for record in self.records:
                record.operands.clear()
            self.records = None

    def clone(self) -> Instruction:
        """A copy in no block, without name or debug records."""
        copy = self.clone_with(NO_OPERANDS)
        copy.adopt(self.inputs[:])
        return copy

    def clone_with(self, operands: list[Value]) -> Instruction:
        copy = Instruction(self.opcode, self.type, operands, self.flags)
        copy.predicate = self.predicate
        copy.align = self.align
        copy.details = self.incoming.copy() if self.opcode == op.PHI else self.details
        copy.location = self.location
        copy.attachments = self.attachments
        return copy

    def same_operation(self, other: Instruction) -> bool:
        """Do the two differ at most in operand values, optional flags, alignment and metadata?"""
        if self.opcode != other.opcode or self.type is not other.type or self.predicate != other.predicate:
            return False
        if (self.flags ^ other.flags) & ~fl.OPTIONAL or len(self.inputs) != len(other.inputs):
            return False
        for index in range(len(self.inputs)):
            if self.inputs[index].type is not other.inputs[index].type:
                return False
        if not op.is_call(self.opcode):
            return self.details == other.details
        ours = self.site
        theirs = other.site
        return (
            ours.signature is theirs.signature
            and ours.convention == theirs.convention
            and ours.attributes.same_as(theirs.attributes)
            and [(b.tag, b.size) for b in ours.bundles] == [(b.tag, b.size) for b in theirs.bundles]
        )

    def __repr__(self) -> str:
        return f"<Instruction {self}>"
