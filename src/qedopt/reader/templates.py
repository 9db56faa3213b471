"""Reads an instruction by copying an earlier one, whose line was the same but for its locals, `!dbg` and `!tbaa`.

Most lines that a compiler writes are such repeats. Whatever is in doubt, errors included, goes to the full reader.
"""

from __future__ import annotations

from typing import Final, final

from librt.strings import read_u64_le
from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr, u64

from qedopt.ir import chunks
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.constants import ConstantAggregate, ConstantString
from qedopt.ir.instruction import NO_OPERANDS, Instruction
from qedopt.ir.metadata import Attachment, MetadataNode
from qedopt.ir.types import Type
from qedopt.ir.values import Value
from qedopt.reader import lexer as token
from qedopt.reader.instructions import read_instruction
from qedopt.reader.metadata import with_attachment
from qedopt.reader.parser import Parser, Placeholder
from qedopt.reader.values import use_before_definition
from qedopt.reader.words import Word

# So that memory does not grow with the module.
_MOST_SLOTS: Final = 1 << 15
_MOST_CHUNKS: Final = 64
_MOST_HOLES: Final = 12
# No text gives these chunks, since a chunk ends at its first `%`.
_HOLE: Final = 0x2525
_TAG_HOLE: Final = 0x252525
_DBG: Final = 0x2120676264
_DBG_MASK: Final = 0xFFFFFFFFFF
_DBG_LENGTH: Final = 5
_TBAA: Final = 0x212061616274
_TBAA_MASK: Final = 0xFFFFFFFFFFFF
_TBAA_LENGTH: Final = 6


@final
@mypyc_attr(acyclic=True)
class _Template:
    """Each hole of the line has a `Placeholder` of its type among the operands, at the index in `places`."""

    def __init__(self, spelling: vec[u64], model: Instruction, operands: vec[Value], places: u64) -> None:
        self.spelling = spelling
        self.operands = operands
        # Four bits for each hole.
        self.places = places
        self.opcode = model.opcode
        self.type = model.type
        self.flags = model.flags
        self.predicate = model.predicate
        self.align = model.align
        self.details = model.details
        self.attachments = model.attachments


@final
class TemplateReader:
    """The hot methods take the parser as an argument, which compiled code borrows where it would count an attribute."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        slots = min(_MOST_SLOTS, 1 << (len(parser.source) >> 6).bit_length())
        self._templates = vec[_Template | None]([None] * slots)
        # For each slot, the hash of the last other line that wanted it.
        self._rivals = vec[u64]([0] * slots)
        self._blanks: dict[Type, Placeholder] = {}
        # The line that was scanned last: its text without the holes, then what stands in them, and where.
        self._spelling = vec[u64]([0] * _MOST_CHUNKS)
        self._chunk_count: i64 = 0
        self._words = vec[Word]([parser.word] * _MOST_HOLES)
        self._starts = vec[i64]([0] * _MOST_HOLES)
        self._hole_count: i64 = 0
        self._location: MetadataNode | None = None
        self._location_start: i64 = -1
        self._tag: Attachment | None = None
        self._tag_start: i64 = -1
        self._tag_kind = parser.intern(b"tbaa").text
        self._line_end: i64 = 0
        # Until a location or a tag has been read, a scan need not stop at each attachment.
        self._with_bangs: u64 = 0

    def read(self, parser: Parser) -> Instruction:
        """From the name of the result, or from the opcode if there is none."""
        start = parser.start
        is_named = parser.kind == token.LOCAL
        hash = self._scan(parser, parser.source, self._spelling, parser.end if is_named else start, is_named)
        slot = i64(hash & u64(len(self._templates) - 1))
        template = self._templates[slot] if hash else None
        if template is not None and _spells(self._spelling, self._chunk_count, template.spelling):
            copy = self._copy(parser, template)
            if copy is not None:
                return copy
        return self._read_in_full(parser, start, is_named, hash, slot)

    def _read_in_full(self, parser: Parser, start: i64, is_named: bool, hash: u64, slot: i64) -> Instruction:
        parser.seek(start)
        if is_named:
            parser.advance()
            parser.expect(token.EQUALS)
        parser.variable_parts.clear()
        old_calls = len(parser.old_calls)
        instruction = read_instruction(parser)
        attachments = instruction.attachments
        if instruction.location is not None or (attachments is not None and attachments.kind is self._tag_kind):
            self._with_bangs = chunks.WITH_BANGS
        if hash and len(parser.old_calls) == old_calls and self._is_the_line(instruction):
            self._offer(instruction, hash, slot)
        return instruction

    def _offer(self, instruction: Instruction, hash: u64, slot: i64) -> None:
        """Only a line that has come twice displaces another. Freeing old templates scatters what is made next."""
        if self._templates[slot] is not None and self._rivals[slot] != hash:
            self._rivals[slot] = hash
            return
        template = self._template_of(instruction)
        if template is not None:
            self._templates[slot] = template

    def _scan(self, parser: Parser, source: bytes, spelling: vec[u64], position: i64, is_named: bool) -> u64:
        """The hash of the line from here on, or 0 if it can have no template."""
        spelling[0] = _HOLE
        count = i64(is_named)
        hash = u64(count)
        self._hole_count = 0
        self._location_start = -1
        self._tag_start = -1
        last: i64 = len(source) - chunks.SIZE
        while count < _MOST_CHUNKS - 1 and position <= last:
            chunk = read_u64_le(source, position)
            marks = chunks.sigils(chunk, self._with_bangs)
            chunk &= chunks.through_first(marks)
            spelling[count] = chunk
            hash = chunks.mix(hash, chunk)
            count += 1
            if not marks:
                position += chunks.SIZE
                continue
            start = position + chunks.first_index(marks) + 1
            sigil: i64 = source[start - 1]
            if sigil == ord("\n"):
                self._chunk_count = count
                self._line_end = start
                return chunks.finish(hash)
            position = self._local_hole(parser, start) if sigil == ord("%") else self._node_hole(start)
            if position < 0:
                return 0
            if position != start:
                spelling[count] = _HOLE if self._tag_start < 0 else _TAG_HOLE
                count += 1
        return 0

    def _local_hole(self, parser: Parser, start: i64) -> i64:
        """Its end, which is `start` if there is no hole here, or -1 to give the line up."""
        word = parser.scan_plain_local(start)
        if word is None or word.named_type is not None:
            return start
        count = self._hole_count
        if count == _MOST_HOLES:
            return -1
        self._words[count] = word
        self._starts[count] = start - 1
        self._hole_count = count + 1
        return parser.end

    def _node_hole(self, start: i64) -> i64:
        """As `_local_hole`."""
        chunk = chunks.chunk_at(self.parser.source, start)
        if chunk & _TBAA_MASK == _TBAA:
            return self._tag_hole(start)
        return self._location_hole(start) if chunk & _DBG_MASK == _DBG else start

    def _tag_hole(self, start: i64) -> i64:
        """Only at the end of the line: with other attachments, a tag is not a list of its own."""
        parser = self.parser
        number = parser.scan_small_number(start + _TBAA_LENGTH)
        node = parser.nodes[number] if 0 <= number < len(parser.nodes) else None
        if node is None or not parser.is_followed_by(ord("\n")):
            return start
        self._tag = with_attachment(parser, None, self._tag_kind, node)
        self._tag_start = start + _TBAA_LENGTH - 1
        return parser.end

    def _location_hole(self, start: i64) -> i64:
        parser = self.parser
        number = parser.scan_small_number(start + _DBG_LENGTH)
        if number < 0 or number >= len(parser.nodes) or self._location_start >= 0:
            return -1
        self._location = parser.nodes[number]
        self._location_start = start + _DBG_LENGTH - 1
        if self._location is None:
            return -1
        return parser.end

    def _copy(self, parser: Parser, template: _Template) -> Instruction | None:
        operands = template.operands[:]
        for hole in range(self._hole_count):
            place = i64(template.places >> u64(4 * hole) & 15)
            type = operands[place].type
            word = self._words[hole]
            value = word.local
            if value is None:
                value = use_before_definition(parser, word, type, self._starts[hole])
            elif value.type is not type:
                return None
            operands[place] = value
        parser.seek(self._line_end)
        if not _is_past_an_instruction(parser):
            return None
        copy = Instruction(template.opcode, template.type, NO_OPERANDS, template.flags)
        copy.adopt(operands)
        copy.predicate = template.predicate
        copy.align = template.align
        if template.details is not None:
            copy.details = template.details
        if self._tag_start >= 0:
            copy.attachments = self._tag
        elif template.attachments is not None:
            copy.attachments = template.attachments
        if self._location_start >= 0:
            copy.location = self._location
        return copy

    def _is_the_line(self, instruction: Instruction) -> bool:
        """Was the instruction read from all of the scanned line and no more, with the holes as its only variables?"""
        parser = self.parser
        if parser.start < self._line_end or instruction.opcode == op.PHI or instruction.flags & fl.MUSTTAIL:
            return False
        for position in range(self._line_end, parser.start):
            if parser.source[position] > ord(" "):
                return False
        if self._tag_start >= 0:
            if parser.attachment_start != self._tag_start or instruction.attachments is not self._tag:
                return False
        parts = parser.variable_parts
        if len(parts) != self._hole_count + (1 if self._location_start >= 0 else 0):
            return False
        for hole in range(self._hole_count):
            if parts[hole] != self._starts[hole]:
                return False
        return self._location_start < 0 or parts[-1] == self._location_start

    def _template_of(self, instruction: Instruction) -> _Template | None:
        """None unless each hole is just one operand, and every other operand can be shared."""
        operands = instruction.inputs[:]
        places: u64 = 0
        for hole in range(self._hole_count):
            local = self._words[hole].local
            place: i64 = 0
            while place < len(operands) and operands[place] is not local:
                place += 1
            if local is None or place == len(operands) or len(operands) > 16:
                return None
            # Of one local in two holes, the callee comes first in the text and last among the operands.
            if op.is_call(instruction.opcode) and instruction.uses_of(local) > 1:
                return None
            places |= u64(place) << u64(4 * hole)
            operands[place] = self._blank(local.type)
        shared = 0
        for operand in operands:
            if operand.is_constant and not isinstance(operand, (ConstantAggregate, ConstantString)):
                shared += 1
        if shared + self._hole_count != len(operands):
            return None
        return _Template(self._spelling[: self._chunk_count], instruction, operands, places)

    def _blank(self, type: Type) -> Placeholder:
        """Templates share it, so it stays in the processor's cache."""
        blank = self._blanks.get(type)
        if blank is None:
            blank = self._blanks[type] = Placeholder(type, -1)
        return blank


def _spells(line: vec[u64], count: i64, template: vec[u64]) -> bool:
    if len(template) != count:
        return False
    index: i64 = 0
    for chunk in template:
        if line[index] != chunk:
            return False
        index += 1
    return True


def _is_past_an_instruction(parser: Parser) -> bool:
    """Line ends mean nothing, so only the next token can tell that an instruction does not go on."""
    if parser.kind == token.WORD:
        return parser.word.opcode != 0 or parser.word.text == "tail"
    return parser.kind in (token.LOCAL, token.LABEL, token.RECORD, token.CLOSE_CURLY)
