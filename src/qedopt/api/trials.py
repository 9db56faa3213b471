"""Finds out what instcombine does to one instruction by running it on a copy. This sees the folds that are code."""

from __future__ import annotations

from qedopt.ir import types
from qedopt.ir.builder import Builder
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.names import to_bytes
from qedopt.ir.printer import operand_text
from qedopt.passes.context import PassContext
from qedopt.passes.instcombine import driver as instcombine
from qedopt.reader.modules import ModuleReader


class Trials:
    def __init__(self, instruction: Instruction) -> None:
        self._instruction = instruction
        self._function = instruction.function
        self._text = to_bytes(str(self._function.module))

    def rewrites(self, unshared: Instruction | None = None) -> list[str]:
        """The entries of --trace about the instruction, as they would be if `unshared` had only its nearest use."""
        function = self._copy()
        twins = dict(zip(self._function.instructions, function.instructions, strict=True))
        if unshared is not None:
            _unshare(twins[unshared], twins[self._instruction])
        about = f"\n  - {operand_text(twins[self._instruction])} = "
        entries: list[str] = []
        context = PassContext([])
        context.trace = entries.append
        instcombine.run(function, context)
        return [entry for entry in entries if about in entry]

    def shared_operands(self) -> list[Instruction]:
        """Its operands, and theirs, that have other uses."""
        first = _instruction_operands(self._instruction)
        both = first + [operand for instruction in first for operand in _instruction_operands(instruction)]
        return [
            operand
            for operand in dict.fromkeys(both)
            if operand.use_count > 1 and operand is not self._instruction and operand.type.is_sized()
        ]

    def _copy(self) -> Function:
        module = self._function.module
        reader = ModuleReader(self._text, module.name)
        reader.module.loose_nsz = module.loose_nsz
        reader.read_top_level()
        function = reader.module.functions[module.functions.index(self._function)]
        reader.read_linked_bodies()
        reader.read_body(function)
        return function


def _instruction_operands(instruction: Instruction) -> list[Instruction]:
    return [operand for operand in instruction.operands if isinstance(operand, Instruction)]


def _unshare(shared: Instruction, root: Instruction) -> None:
    """Its other users get a value of which nothing is known."""
    users = shared.users()
    kept = root if root in users else next(user for user in _instruction_operands(root) if user in users)
    function = root.function
    source = Function(function.module, "unknown", types.function(shared.type, []))
    function.module.add(source)
    unknown = Builder(function.entry.first_non_phi()).call(source, [], name="unknown")
    for user in users:
        if user is not kept:
            user.replace_operand(shared, unknown)
