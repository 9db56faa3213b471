"""Functions."""

from __future__ import annotations

from typing import TYPE_CHECKING, final

from mypy_extensions import i32, i64, mypyc_attr

from qedopt.ir import intrinsics, types
from qedopt.ir.attributes import NO_ATTRIBUTES
from qedopt.ir.block import Block
from qedopt.ir.constants import Constant
from qedopt.ir.globals import GlobalValue
from qedopt.ir.names import without_sigil
from qedopt.ir.types import Type
from qedopt.ir.values import Argument, Value

if TYPE_CHECKING:
    from qedopt.ir.dominators import DominatorTree
    from qedopt.ir.flow_graph import FlowGraph
    from qedopt.ir.instruction import Instruction
    from qedopt.ir.module import Module


@final
class Function(GlobalValue):
    """Its `value_type` is its signature."""

    def __init__(self, module: Module, name: str, signature: Type, address_space: int = 0) -> None:
        super().__init__(module, name, signature, address_space)
        # One of the constants in `intrinsics`, or 0.
        self.intrinsic: i32 = intrinsics.identify(name)
        module.intrinsics.add(self.intrinsic)
        # Is it named like an intrinsic, understood or not?
        self.is_reserved = name.startswith("llvm.")
        # Did the verifier find the debug locations and records in order, when it last looked?
        self.had_sound_debug_info = False
        self.attributes = NO_ATTRIBUTES
        self.convention = ""
        self.collector = ""
        self.prefix: Constant | None = None
        self.prologue: Constant | None = None
        self.personality: Constant | None = None
        # A definition has no blocks while its body is not in memory.
        self.is_declaration = True
        self.first_block: Block | None = None
        self.last_block: Block | None = None
        self.block_count: i64 = 0
        # Goes up with every change of blocks or edges, which is what keeps cached analyses honest.
        self.cfg_version: i64 = 0
        self.dominator_tree: DominatorTree | None = None
        self.flow_graph: FlowGraph | None = None
        # Belongs to `cfg.reachable_instructions`: its last answer, and the version that it is for.
        self.listing: list[Instruction] | None = None
        self.listing_version: i64 = -1
        # A compare about to be replaced by a constant, if the analyses find one. Any one reading of its undef inputs
        # may give that constant, so at it an analysis may take all the uses of a value to agree.
        self.being_decided: Instruction | None = None
        # Set by a pass that edits edges as it goes, so that queries do not rebuild the tree after each edit.
        self.is_being_reshaped = False
        self.arguments: list[Argument] = []
        for index, parameter in enumerate(signature.members):
            self.arguments.append(Argument(parameter, "", self, index))

    @property
    def return_type(self) -> Type:
        return self.value_type.result

    @property
    def entry(self) -> Block:
        if self.first_block is None:
            raise ValueError(f"@{self.name} has no body")
        return self.first_block

    @property
    def blocks(self) -> list[Block]:
        """A new list, so the function may change while it is walked."""
        found: list[Block] = []
        block = self.first_block
        while block is not None:
            found.append(block)
            block = block.next
        return found

    @property
    def instructions(self) -> list[Instruction]:
        """A new list of every instruction, block by block."""
        found: list[Instruction] = []
        block = self.first_block
        while block is not None:
            instruction = block.first
            while instruction is not None:
                found.append(instruction)
                instruction = instruction.next
            block = block.next
        return found

    def forget_listing(self) -> None:
        if self.listing is not None:
            self.listing = None

    def has_attribute(self, name: str) -> bool:
        return self.attributes.function.has(name)

    def add_block(self, name: str = "", before: Block | None = None) -> Block:
        block = Block(self, name)
        self.insert_block(block, before)
        return block

    def insert_block(self, block: Block, before: Block | None) -> None:
        previous = self.last_block if before is None else before.previous
        block.function = self
        block.previous = previous
        block.next = before
        block.is_attached = True
        if previous is None:
            self.first_block = block
        else:
            previous.next = block
        if before is None:
            self.last_block = block
        else:
            before.previous = block
        self.is_declaration = False
        self.block_count += 1
        self.cfg_version += 1

    def unlink_block(self, block: Block) -> None:
        """Take a block out of the list, instructions and all. `cfg.delete_blocks` deletes blocks."""
        if block.previous is None:
            self.first_block = block.next
        else:
            block.previous.next = block.next
        if block.next is None:
            self.last_block = block.previous
        else:
            block.next.previous = block.previous
        block.previous = None
        block.next = None
        block.idom = None
        block.tree_enter = -1
        block.is_attached = False
        self.block_count -= 1
        self.cfg_version += 1

    def number_values(self) -> int:
        """Give each unnamed value its number, and each named one a name of its own. Returns the next number."""
        numbering = _Numbering()
        for argument in self.arguments:
            numbering.visit(argument)
        block = self.first_block
        while block is not None:
            numbering.visit(block)
            instruction = block.first
            while instruction is not None:
                if instruction.type is not types.VOID:
                    numbering.visit(instruction)
                instruction = instruction.next
            block = block.next
        numbering.rename_clashes()
        return numbering.count

    def value(self, name: str) -> Value:
        """The argument, instruction or block with this name or number."""
        self.number_values()
        wanted = without_sigil(name, "%")
        candidates: list[Value] = [*self.arguments, *self.blocks, *self.instructions]
        for candidate in candidates:
            if candidate.type is not types.VOID and (candidate.name or str(candidate.number)) == wanted:
                return candidate
        raise KeyError(f"@{self.name} has no value %{wanted}")

    def block(self, name: str) -> Block:
        found = self.value(name)
        if not isinstance(found, Block):
            raise KeyError(f"{name} is not a block of @{self.name}")
        return found

    def release_body(self) -> None:
        """Free the body at once. It is full of cycles, which would otherwise wait for the collector."""
        self.dominator_tree = None
        self.flow_graph = None
        self.listing = None
        for argument in self.arguments:
            argument.forget_users()
            argument.watchers = None
        while self.first_block is not None:
            block = self.first_block
            instruction = block.first
            block.first = None
            block.last = None
            block.late_phi = None
            block.forget_users()
            self.unlink_block(block)
            while instruction is not None:
                following = instruction.next
                instruction.release()
                instruction = following


@final
@mypyc_attr(acyclic=True)
class _Numbering:
    def __init__(self) -> None:
        self.count: i32 = 0
        self.taken: set[str] = set()
        self.clashes: list[Value] = []

    def visit(self, value: Value) -> None:
        if not value.name:
            value.number = self.count
            self.count += 1
        elif value.name in self.taken:
            self.clashes.append(value)
        else:
            self.taken.add(value.name)

    def rename_clashes(self) -> None:
        suffix = 1
        for value in self.clashes:
            while f"{value.name}{suffix}" in self.taken:
                suffix += 1
            value.name = f"{value.name}{suffix}"
            self.taken.add(value.name)
