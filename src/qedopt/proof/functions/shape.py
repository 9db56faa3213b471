"""What is known of a function before it is run: the order of its blocks, its loops, its cells and what is live."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise

from qedopt.evaluate.library import library_name
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.block import Block
from qedopt.ir.cfg import reverse_post_order
from qedopt.ir.constants import ConstantInt
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.layout import common_alignment
from qedopt.ir.types import Type
from qedopt.ir.values import Value


@dataclass(eq=False)
class Cell:
    """A scalar in an alloca whose address is used only to load and store it. It is treated like a register."""

    alloca: Instruction
    offset: int
    type: Type
    has_several_tags: bool = False


class Shape:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.layout = function.module.layout
        self.blocks = reverse_post_order(function)
        self.rank = {block: index for index, block in enumerate(self.blocks)}
        self.code = {block: block.instructions for block in self.blocks}
        self.successors = {block: list(dict.fromkeys(block.successors())) for block in self.blocks}
        self.predecessors: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        self.users: dict[Value, list[Instruction]] = {}
        for block in self.blocks:
            for successor in self.successors[block]:
                self.predecessors[successor].append(block)
            for instruction in self.code[block]:
                for operand in instruction.operands:
                    if isinstance(operand, Instruction):
                        self.users.setdefault(operand, []).append(instruction)
        # The blocks of the loop that each header starts, and all blocks from which a loop can be reached.
        self.loops = {block: self._loop_of(block) for block in self.blocks if self._latches(block)}
        self.before_loops = self._reaching(list(self.loops), None)
        # The sizes of the allocas that are made once and for all.
        self.allocas: dict[Instruction, int] = {}
        # The cell of each load and store that has one, the cells of each alloca, and the addresses of cells.
        self.cell_of: dict[Instruction, Cell] = {}
        self.cells: dict[Value, list[Cell]] = {}
        self.cell_addresses: set[Instruction] = set()
        for instruction in self.code[self.blocks[0]]:
            if instruction.opcode == op.ALLOCA and isinstance(instruction.operands[0], ConstantInt):
                self.allocas[instruction] = self.layout.size(instruction.element_type) * instruction.operands[0].value
                self._find_cells(instruction)
        # What is live in each block once its phis have their values.
        self.live: dict[Block, dict[Hashable, None]] = {block: {} for block in self.blocks}
        self._find_live()
        code = [instruction for block in self.blocks for instruction in self.code[block]]
        kinds = {value.type for instruction in code for value in (instruction, *instruction.operands)}
        kinds.update(step.element_type for step in code if step.opcode in (op.ALLOCA, op.GETELEMENTPTR))
        self.private_allocations = {call for call in code if call.opcode == op.CALL and self._stays_private(call)}
        self.has_va_arg = any(instruction.opcode == op.VA_ARG for instruction in code)
        self.exception_type = next((pad.type for pad in code if pad.opcode == op.LANDINGPAD), None)
        self.has_handlers = any(instruction.opcode in (op.INVOKE, op.RESUME) for instruction in code)
        self.is_scalable = any(kind.contains_scalable() for kind in kinds) or any(
            instruction.operation == intrinsics.VSCALE for instruction in code
        )
        self.may_use_null = function.has_attribute("null_pointer_is_valid") or any(
            kind.is_pointer and kind.scalar.address_space for kind in kinds
        )

    def _latches(self, header: Block) -> list[Block]:
        return [block for block in self.predecessors[header] if self.rank[block] >= self.rank[header]]

    def _loop_of(self, header: Block) -> list[Block]:
        return sorted({header, *self._reaching(self._latches(header), header)}, key=self.rank.__getitem__)

    def _reaching(self, blocks: list[Block], barrier: Block | None) -> set[Block]:
        found: set[Block] = set()
        while blocks:
            block = blocks.pop()
            if block not in found and block is not barrier:
                found.add(block)
                blocks += self.predecessors[block]
        return found

    def _stays_private(self, call: Instruction) -> bool:
        """Is it a malloc or a calloc, run at most once, whose result is only accessed, compared and freed?"""
        if library_name(call) not in ("malloc", "calloc") or any(
            call.block in blocks for blocks in self.loops.values()
        ):
            return False
        addresses = [call]
        for address in addresses:
            for user in self.users.get(address, []):
                if user.opcode == op.GETELEMENTPTR:
                    addresses.append(user)
                elif user.opcode in (op.LOAD, op.STORE):
                    if not user.is_simple or (user.opcode == op.STORE and user.operands[0] is address):
                        return False
                elif user.opcode != op.ICMP and not intrinsics.is_memory_transfer_or_set(user.operation):
                    if user.opcode != op.CALL or library_name(user) != "free":
                        return False
        return True

    def sunk_into(self, header: Block) -> list[Instruction]:
        """The first instructions of a loop's header, as long as each is all that uses a phi or the one before."""
        phis = header.phis()
        found: list[Instruction] = []
        for instruction in self.code[header][len(phis) :]:
            is_plain = instruction.opcode == op.LOAD and instruction.is_simple and instruction not in self.cell_of
            feeds = [value for value in (*phis, *found) if self.users.get(value) == [instruction]]
            if not feeds or not (is_plain or op.is_pure(instruction.opcode)):
                break
            found.append(instruction)
        return found

    def passed_structs(self) -> dict[str, str]:
        """The body of each named type that the function or its calls pass. The two sides compare these by name."""
        calls = [step for code in self.code.values() for step in code if op.is_call(step.opcode)]
        lists = [self.function.attributes, *(call.site.attributes for call in calls)]
        lists += [call.called_function.attributes for call in calls if call.called_function]
        pending = [self.function.return_type, *(argument.type for argument in self.function.arguments)]
        pending += [value.type for call in calls for value in (call, *call.operands)]
        pending += [type for owner in lists for given in owner.parameters for type in given.types]
        found: dict[str, str] = {}
        while pending:
            type = pending.pop()
            if type.is_aggregate and type.text not in found:
                found[type.text] = type.body_text() if type.kind == types.STRUCT else ""
                pending += type.members if type.kind == types.STRUCT else [type.element]
        return found

    def has_lifetime(self, alloca: Instruction) -> bool:
        return any(user.operation == intrinsics.LIFETIME_START for user in self.users.get(alloca, []))

    def _find_cells(self, alloca: Instruction) -> None:
        size = self.allocas[alloca]
        addresses = [(alloca, 0)]
        cells: dict[int, Cell] = {}
        accesses: dict[Instruction, Cell] = {}
        for address, offset in addresses:
            for user in self.users.get(address, []):
                if is_lifetime_marker(user) and address is alloca:
                    continue
                if user.opcode == op.GETELEMENTPTR and user.type.kind == types.POINTER:
                    step = self.layout.constant_offset(user.element_type, user.inputs)
                    indices = user.operands[1:]
                    if step is None or offset + step > size or any(_is_negative(index) for index in indices):
                        return
                    addresses.append((user, offset + step))
                    continue
                type = _accessed_scalar(user, address)
                if type is None or user.align > common_alignment(alloca.align, offset):
                    return
                accesses[user] = cells.setdefault(offset, Cell(alloca, offset, type))
                if self.layout.bit_size(accesses[user].type) != self.layout.bit_size(type):
                    return
                if type.is_pointer:
                    accesses[user].type = type
        for first, second in pairwise([*sorted(cells), size]):
            if first + self.layout.store_size(cells[first].type) > second:
                return
        tags: dict[Cell, object] = {}
        for user, cell in accesses.items():
            tag = user.metadata("tbaa")
            cell.has_several_tags |= tag is not None and tags.setdefault(cell, tag) is not tag
        self.cells[alloca] = list(cells.values())
        self.cell_of.update(accesses)
        self.cell_addresses.update(address for address, _ in addresses[1:])

    def assigned_cells(self, instruction: Instruction) -> list[Cell]:
        if instruction.opcode == op.STORE:
            return [self.cell_of[instruction]] if instruction in self.cell_of else []
        if instruction.opcode == op.ALLOCA:
            return self.cells.get(instruction, [])
        return self.cells.get(instruction.operands[0], []) if is_lifetime_marker(instruction) else []

    def _find_live(self) -> None:
        defined: dict[Block, set[Hashable]] = {}
        uses: list[tuple[Hashable, Block]] = []
        edge_uses: list[tuple[Hashable, Block]] = []
        for block in self.blocks:
            here = defined[block] = set()
            for instruction in self.code[block]:
                if instruction.opcode == op.PHI:
                    pairs = zip(instruction.operands, instruction.incoming, strict=True)
                    edge_uses += [(value, source) for value, source in pairs if self._is_variable(value)]
                elif instruction in self.cell_of and instruction.opcode == op.LOAD:
                    if self.cell_of[instruction] not in here:
                        uses.append((self.cell_of[instruction], block))
                else:
                    uses += [(value, block) for value in instruction.operands if value not in here]
                    here.update(self.assigned_cells(instruction))
                here.add(instruction)
        uses = [(value, block) for value, block in uses if self._is_variable(value)]
        uses += [(value, block) for value, block in edge_uses if block in defined and value not in defined[block]]
        while uses:
            variable, block = uses.pop()
            if variable not in self.live[block]:
                self.live[block][variable] = None
                uses += [(variable, source) for source in self.predecessors[block] if variable not in defined[source]]

    def _is_variable(self, value: Hashable) -> bool:
        if isinstance(value, Instruction):
            return value not in self.allocas and value not in self.cell_addresses
        return isinstance(value, Cell)


def is_lifetime_marker(instruction: Instruction) -> bool:
    return instruction.opcode == op.CALL and instruction.operation in (
        intrinsics.LIFETIME_START,
        intrinsics.LIFETIME_END,
    )


def underlying(pointer: Value) -> Value:
    """What a pointer is an offset from."""
    while isinstance(pointer, Instruction) and pointer.opcode == op.GETELEMENTPTR:
        pointer = pointer.operands[0]
    return pointer


def _is_negative(index: Value) -> bool:
    return not isinstance(index, ConstantInt) or index.signed < 0 or index.signed >> 31 != 0


def _accessed_scalar(user: Instruction, address: Value) -> Type | None:
    if user.opcode not in (op.LOAD, op.STORE) or not user.is_simple:
        return None
    if user.opcode == op.STORE and user.operands[0] is address:
        return None
    type = user.type if user.opcode == op.LOAD else user.operands[0].type
    return type if type.kind <= types.POINTER else None
