"""A running call: its registers, its stack objects, and what its attributes forbid while it lasts."""

from __future__ import annotations

from typing import Final, final

from qedopt.evaluate.interpreter import accesses
from qedopt.evaluate.interpreter.code import Code
from qedopt.evaluate.interpreter.memory import NO_OBJECT, STACK, Allocation, Loan, Pointer, Scope
from qedopt.evaluate.interpreter.state import State
from qedopt.ir import attributes
from qedopt.ir.attributes import READ, WRITE, AttributeSet
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import Value

_OTHER_MEMORY_SHIFT: Final = 2 * attributes.LOCATION_NAMES.index("")


@final
class Frame:
    def __init__(self, code: Code, registers: list[object]) -> None:
        self.code = code
        self.registers = registers
        # Of the step that is running.
        self.position = 0
        self.objects: list[Allocation] = []
        self.variable_arguments: Pointer | None = None
        self._loans: list[tuple[Loan, Allocation | None]] = []
        self._has_scope = False

    def allocate(self, size: int, align: int, origin: Value, state: State) -> Pointer:
        pointer = state.memory.allocate(size, align, None, STACK)
        assert pointer.allocation is not None
        pointer.allocation.origin = origin
        self.objects.append(pointer.allocation)
        return pointer

    def free_from(self, count: int) -> None:
        """Keep only the first `count` stack objects."""
        while len(self.objects) > count:
            self.objects.pop().is_freed = True

    def enter(self, call: Instruction | None, values: list[object], state: State) -> None:
        """Take the arguments. There is no call for the function that a run starts with."""
        function = self.code.function
        site = attributes.NO_ATTRIBUTES if call is None else call.site.attributes
        serial = state.memory.count
        reachable: list[Allocation | None] = []
        for argument in function.arguments:
            value = values[argument.index]
            if argument.type.is_pointer:
                declared = function.attributes.parameter(argument.index)
                if declared.items or site.parameters:
                    value = self._lend(value, argument, declared, site.parameter(argument.index), state)
                reachable.append(value.allocation if isinstance(value, Pointer) else None)
            self.registers[argument.index] = value
        if function.value_type.variadic:
            reachable.append(None)
            if call is None:
                self.variable_arguments = self.allocate(0, 1, function, state)
            else:
                self.variable_arguments = accesses.pack_variable_arguments(call, len(function.arguments), values, state)
        effects = function.attributes.function.memory & site.function.memory
        anywhere = effects >> _OTHER_MEMORY_SHIFT & (READ | WRITE)
        if not anywhere & WRITE:
            self._has_scope = True
            state.memory.scopes.append(Scope(serial, anywhere, effects & attributes.ARGUMENT_MEMORY, reachable))

    def _lend(self, value: object, argument: Value, declared: AttributeSet, site: AttributeSet, state: State) -> object:
        by_value = declared.get("byval")
        if by_value is not None and by_value.type is not None:
            size = state.layout.size(by_value.type)
            own = self.allocate(size, declared.number("align") or state.layout.align(by_value.type), argument, state)
            accesses.copy(own, value, size, False, state)
            value = own
        if not isinstance(value, Pointer):
            return value
        forbidden = WRITE if declared.has("readonly") or site.has("readonly") else 0
        if declared.has("readnone") or site.has("readnone"):
            forbidden = READ | WRITE
        outer = value.loan
        while outer is not None and not outer.is_active:
            outer = outer.outer
        exclusive = value.allocation if declared.has("noalias") or site.has("noalias") else None
        if exclusive is NO_OBJECT:
            exclusive = None
        if exclusive is None and forbidden & ~(0 if outer is None else outer.forbidden) == 0:
            return value
        loan = Loan(forbidden, outer)
        self._loans.append((loan, exclusive))
        if exclusive is not None:
            exclusive.exclusive_loans.append(loan)
        return Pointer(value.address, value.allocation, loan)

    def leave(self, state: State) -> None:
        self.free_from(0)
        for loan, exclusive in self._loans:
            loan.is_active = False
            if exclusive is not None:
                exclusive.exclusive_loans.pop()
        if self._has_scope:
            state.memory.scopes.pop()
