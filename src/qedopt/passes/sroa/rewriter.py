"""Replaces an alloca by one for each of its cells, and each access by accesses to those."""

from __future__ import annotations

from typing import Final, final

from qedopt.analysis.patterns import as_operation
from qedopt.ir import attributes, constants, intrinsics, metadata, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.builder import Builder
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import common_alignment
from qedopt.ir.metadata import MetadataNode
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.passes.mem2reg import drop_assumptions
from qedopt.passes.sroa.cells import Cell, overlapping
from qedopt.passes.sroa.emitter import SCOPE_METADATA, WRITE_METADATA, Emitter, fills_its_bytes
from qedopt.passes.sroa.survey import COPY_IN, FILL, LOAD, MERGE, STORE, Access, Survey
from qedopt.passes.variables import end_assignment_tracking, take_homes

_INBOUNDS: Final = fl.INBOUNDS | fl.NUSW
_EXTENT_ATTRIBUTES: Final = ["dereferenceable", "dereferenceable_or_null", "initializes"]


def new_alloca(old: Instruction, cell: Cell, name: str) -> Instruction:
    made = Builder(old).insert(Instruction(op.ALLOCA, old.type, [constants.integer(types.I32, 1)]), name)
    made.details = cell.type
    made.align = common_alignment(old.align, cell.begin)
    return made


def copy_marker(marker: Instruction, alloca: Instruction) -> None:
    copy = marker.clone()
    copy.set_operand(0, alloca)
    copy.set_attributes(attributes.NO_ATTRIBUTES.with_function(marker.site.attributes.function))
    copy.insert_before(marker)


def argument_alignment(call: Instruction, index: int) -> int:
    return max(1, call.site.attributes.parameter(index).number("align"))


def _set_pointer(instruction: Instruction, index: int, pointer: Value, align: int) -> None:
    instruction.set_operand(index, pointer)
    if instruction.opcode == op.CALL:
        old = instruction.site.attributes
        new = old.parameter(index).without(_EXTENT_ATTRIBUTES).with_attribute(attributes.numeric("align", align))
        instruction.set_attributes(old.with_parameter(index, new))
    else:
        instruction.align = align
        instruction.set_metadata("invariant.group", None)


def _field_tag(copy: Instruction, offset: int, size: int) -> MetadataNode | None:
    """The `!tbaa` of the field that a copy has at just these bytes."""
    fields = copy.metadata("tbaa.struct")
    if fields is None:
        return None
    for index in range(0, len(fields.operands) - 2, 3):
        start = fields.integer(index)
        length = fields.integer(index + 1)
        tag = fields.operands[index + 2]
        if start is not None and length is not None and start.value == offset and length.value == size:
            return tag if isinstance(tag, MetadataNode) else None
    return None


@final
class Rewriter:
    def __init__(self, survey: Survey, cells: list[Cell], created: list[Instruction]) -> None:
        self.survey = survey
        self.cells = cells
        self.created = created
        self.allocas: dict[Cell, Instruction] = {}
        # A phi must have the same operand for each edge from one block.
        self._moved: dict[Value, Value] = {}
        # For each merge, an offset and an alignment: all that it takes so far lies that far past such a boundary.
        self._boundaries: dict[Instruction, tuple[int, int]] = {}
        self._own_pointers: set[Value] = set(survey.pointers)
        for access in survey.accesses:
            if access.kind == MERGE and access.instruction not in self._own_pointers:
                self._own_pointers.update(survey.reach(access.instruction).pointers)
        for index, name in enumerate(_names(survey, cells)):
            made = self.allocas[cells[index]] = new_alloca(survey.alloca, cells[index], name)
            self._own_pointers.add(made)

    def run(self) -> None:
        survey = self.survey
        old = survey.alloca
        end_assignment_tracking(old, survey.pointers, [access.instruction for access in survey.accesses])
        for access in survey.accesses:
            self._rewrite(access, overlapping(self.cells, access))
        for marker in survey.markers:
            for cell in self.cells:
                if cell.stays_in_memory or marker.operation == intrinsics.LIFETIME_START:
                    copy_marker(marker, self.allocas[cell])
            marker.erase()
        for assume, pointer in survey.assumes:
            drop_assumptions(assume, pointer)
        for pointer in reversed(survey.pointers[1:]):
            pointer.erase()
        for home in take_homes(old):
            for cell in self.cells:
                home.declare_part(self.allocas[cell], cell.begin, cell.end, old)
        old.erase()

    def _rewrite(self, access: Access, cells: list[Cell]) -> None:
        instruction = access.instruction
        if access.kind == MERGE:
            self._redirect_merge(access, cells[0])
            return
        emitter = Emitter(instruction, self.created)
        if (access.is_typed or access.is_pinned) and cells[0].stays_in_memory:
            self._point_into(emitter, instruction, access.operand, cells[0], access.begin)
            return
        relay = self._relay(access) if len(cells) > 1 else None
        if relay is not None:
            self._split_relay(emitter, access, cells, relay)
            return
        if access.kind == LOAD:
            instruction.replace_all_uses_with(self._load(emitter, access, cells))
        elif access.kind == STORE:
            self._store(emitter, access, cells)
        else:
            for cell in cells:
                self._rewrite_piece(emitter, access, cell, max(access.begin, cell.begin), min(access.end, cell.end))
        instruction.erase()

    def _name_after(self, emitter: Emitter, cell: Cell, offset: int) -> None:
        if self.survey.alloca.name:
            emitter.prefix = f"{self.allocas[cell].name}.{offset}."

    def _address(self, emitter: Emitter, cell: Cell, offset: int, type: Type) -> Value:
        self._name_after(emitter, cell, offset)
        builder = emitter.builder
        pointer = builder.offset_pointer(self.allocas[cell], offset - cell.begin, _INBOUNDS, emitter.name("sroa_idx"))
        if pointer.type is type:
            return pointer
        return builder.cast(op.ADDRSPACECAST, pointer, type, 0, emitter.name("sroa_cast"))

    def _point_into(self, emitter: Emitter, instruction: Instruction, index: int, cell: Cell, offset: int) -> None:
        pointer = self._address(emitter, cell, offset, instruction.inputs[index].type)
        _set_pointer(instruction, index, pointer, common_alignment(self.allocas[cell].align, offset - cell.begin))

    def _redirect_merge(self, access: Access, cell: Cell) -> None:
        merge = access.instruction
        old = merge.inputs[access.operand]
        if old not in self._moved:
            self._moved[old] = self._address(Emitter(self.survey.alloca, self.created), cell, access.begin, old.type)
        merge.set_operand(access.operand, self._moved[old])
        start = access.begin - cell.begin
        align = self.allocas[cell].align
        # The accesses are visited again only if the alignment falls, or a wide phi would take quadratic time.
        earlier = self._boundaries.get(merge)
        if earlier is not None:
            align = common_alignment(min(align, earlier[1]), start - earlier[0])
            if align == earlier[1]:
                return
        self._boundaries[merge] = (start, align)
        reach = self.survey.reach(merge)
        reach.drop_invariant_groups()
        for user, offset in zip(reach.accesses, reach.offsets, strict=True):
            user.align = min(user.align, common_alignment(align, start + offset))

    def _read(self, emitter: Emitter, cell: Cell, begin: int, end: int) -> Value:
        self._name_after(emitter, cell, begin)
        alloca = self.allocas[cell]
        whole = emitter.builder.load(cell.type, alloca, alloca.align, 0, emitter.name("load"))
        return emitter.extract(whole, begin - cell.begin, end - begin)

    def _write(self, emitter: Emitter, cell: Cell, begin: int, end: int, value: Value) -> None:
        self._name_after(emitter, cell, begin)
        value = emitter.convert(value, emitter.part_type(cell.type, end - begin))
        if cell.is_widened:
            value = emitter.builder.unary(op.FREEZE, value, 0, emitter.name("frozen"))
        if end - begin < cell.size:
            value = emitter.insert(self._read(emitter, cell, cell.begin, cell.end), value, begin - cell.begin)
        emitter.builder.store(value, self.allocas[cell], self.allocas[cell].align)

    def _load(self, emitter: Emitter, access: Access, cells: list[Cell]) -> Value:
        if len(cells) == 1:
            return emitter.convert(self._read(emitter, cells[0], access.begin, access.end), access.type)
        whole = emitter.integer_type(access.end - access.begin)
        value: Value | None = None
        for cell in cells:
            begin = max(access.begin, cell.begin)
            part = self._read(emitter, cell, begin, min(access.end, cell.end))
            value = emitter.join(value, part, begin - access.begin, whole)
        assert value is not None
        return emitter.convert(value, access.type)

    def _store(self, emitter: Emitter, access: Access, cells: list[Cell]) -> None:
        value = access.instruction.inputs[0]
        if len(cells) == 1:
            self._write(emitter, cells[0], access.begin, access.end, value)
            return
        value = emitter.convert(value, emitter.integer_type(access.end - access.begin))
        for cell in cells:
            self._name_after(emitter, cell, cell.begin)
            part = emitter.extract(value, cell.begin - access.begin, cell.size)
            self._write(emitter, cell, cell.begin, cell.end, part)

    def _relay(self, access: Access) -> Instruction | None:
        """The store that alone takes what this loads, or the load whose value only this stores, if it is elsewhere."""
        if (
            not access.is_typed
            or access.type.kind != types.INTEGER
            or not fills_its_bytes(access.type, self.survey.layout)
        ):
            return None
        instruction = access.instruction
        other = instruction.sole_user() if access.kind == LOAD else as_operation(instruction.inputs[0], op.LOAD)
        if other is None or other.opcode != (op.STORE if access.kind == LOAD else op.LOAD) or other.use_count > 1:
            return None
        return other if other.is_simple and other.inputs[-1] not in self._own_pointers else None

    def _split_relay(self, emitter: Emitter, access: Access, cells: list[Cell], relay: Instruction) -> None:
        """Such a pair is a copy, and is cheaper piece by piece than taken apart or put together in a register."""
        far = Emitter(relay, self.created).builder
        for cell in cells:
            begin = max(access.begin, cell.begin)
            end = min(access.end, cell.end)
            pointer = far.offset_pointer(relay.inputs[-1], begin - access.begin, _INBOUNDS)
            align = common_alignment(relay.align, begin - access.begin)
            if access.kind == LOAD:
                made = far.store(self._read(emitter, cell, begin, end), pointer, align)
            else:
                made = far.load(cell.type, pointer, align)
                self._write(emitter, cell, begin, end, made)
            made.attachments = metadata.only(relay.attachments, WRITE_METADATA)
        (relay if access.kind == LOAD else access.instruction).erase()
        (access.instruction if access.kind == LOAD else relay).erase()

    def _rewrite_piece(self, emitter: Emitter, access: Access, cell: Cell, begin: int, end: int) -> None:
        """The part of a fill or a copy that falls in one cell."""
        call = access.instruction
        self._name_after(emitter, cell, begin)
        if cell.stays_in_memory:
            self._shorten(emitter, access, cell, begin, end)
            return
        type = emitter.part_type(cell.type, end - begin)
        if access.kind == FILL:
            self._write(emitter, cell, begin, end, emitter.repeat(call.inputs[1], type))
            return
        partner, align = _partner_at(emitter, access, begin)
        if access.kind == COPY_IN:
            made = emitter.builder.load(type, partner, align, 0, emitter.name("copyload"))
            self._write(emitter, cell, begin, end, made)
        else:
            made = emitter.builder.store(self._read(emitter, cell, begin, end), partner, align)
        made.attachments = metadata.only(call.attachments, SCOPE_METADATA if access.kind == COPY_IN else WRITE_METADATA)
        made.set_metadata("tbaa", _field_tag(call, begin - access.begin, end - begin))

    def _shorten(self, emitter: Emitter, access: Access, cell: Cell, begin: int, end: int) -> None:
        call = access.instruction
        piece = call.clone()
        self._point_into(emitter, piece, access.operand, cell, begin)
        if access.is_copy:
            partner, align = _partner_at(emitter, access, begin)
            _set_pointer(piece, 1 - access.operand, partner, align)
        piece.set_operand(2, constants.integer(call.inputs[2].type, end - begin))
        if piece.inputs[2] is not call.inputs[2]:
            piece.attachments = metadata.only(call.attachments, WRITE_METADATA)
        emitter.builder.insert(piece)


def _partner_at(emitter: Emitter, copy: Access, begin: int) -> tuple[Value, int]:
    """Where the byte at `begin` is copied from or to, and the alignment there."""
    offset = begin - copy.begin
    pointer = emitter.builder.offset_pointer(copy.partner, offset, _INBOUNDS, emitter.name("sroa_idx"))
    return pointer, common_alignment(argument_alignment(copy.instruction, 1 - copy.operand), offset)


def _names(survey: Survey, cells: list[Cell]) -> list[str]:
    """As opt does, number a cell by how many uses of the alloca begin before it."""
    stem = survey.alloca.name
    if not stem or (len(cells) == 1 and cells[0].type is survey.alloca.element_type):
        return [stem] * len(cells)
    begins = sorted([access.begin for access in survey.accesses] + [0] * len(survey.markers))
    names: list[str] = []
    count = 0
    for cell in cells:
        while count < len(begins) and begins[count] < cell.begin:
            count += 1
        names.append(f"{stem}.sroa.{count}")
    return names
