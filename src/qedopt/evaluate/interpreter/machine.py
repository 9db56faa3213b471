"""Running a function: control flow, calls and exceptions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec

from qedopt.evaluate import integers
from qedopt.evaluate.choices import Choices, Oracle
from qedopt.evaluate.interpreter import accesses, arithmetic, intrinsic_calls, libc, pure
from qedopt.evaluate.interpreter.code import BINARY, COMPARE, OTHER, Code, Edge, Step
from qedopt.evaluate.interpreter.frames import Frame
from qedopt.evaluate.interpreter.memory import Memory
from qedopt.evaluate.interpreter.outcome import UNWOUND, Event, Outcome, Stop, undefined, unsupported
from qedopt.evaluate.interpreter.promises import Promises
from qedopt.evaluate.interpreter.state import State, check_size, defined_number, defined_pointer
from qedopt.evaluate.representation import POISON
from qedopt.ir import effects, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.values import InlineAssembly, Value

# What an unknown function does. It may use the state's memory, and returns the result or raises a `Stop`.
External = Callable[[Event, State], object]

DEFAULT_STEP_LIMIT: Final = 1_000_000
_MAX_CALL_DEPTH: Final = 100_000


def interpret(
    function: Function,
    arguments: list[object],
    *,
    memory: Memory | None = None,
    oracle: Oracle | None = None,
    external: External | None = None,
    step_limit: int = DEFAULT_STEP_LIMIT,
    record: bool = False,
    cache: dict[Function, Code] | None = None,
) -> Outcome:
    """Run a function. Runs that share a `cache` prepare each function only once; it must not change between them."""
    if function.is_declaration or len(arguments) != len(function.arguments):
        raise ValueError(f"@{function.name} must have a body, and be given {len(function.arguments)} arguments")
    state = State(Memory(function.module.layout) if memory is None else memory, Choices(oracle), step_limit)
    outcome = _Machine(state, external, record, {} if cache is None else cache).run(function, arguments)
    outcome.steps = step_limit - state.steps_left
    outcome.asked = state.choices.asked or state.memory.placement_was_seen
    outcome.approximate = state.choices.approximate
    return outcome


@final
class _Machine:
    def __init__(self, state: State, external: External | None, record: bool, cache: dict[Function, Code]) -> None:
        self.state = state
        self.external = external
        self.record = record
        self.cache = cache
        self.outcome = Outcome(state.memory)
        self.frames: list[Frame] = []
        # Each function's registers with its constants filled in.
        self.templates: dict[Code, list[object]] = {}
        self.exception: object = None

    def run(self, function: Function, arguments: list[object]) -> Outcome:
        outcome = self.outcome
        state = self.state
        try:
            if function.has_attribute("null_pointer_is_valid"):
                state.memory.null_is_valid = True
            code = self._code(function)
            values = arguments.copy()
            self._keep(code.argument_promises, values, vec[Value](function.arguments))
            self._enter(code, None, values)
            while self.frames:
                self._run_frame(self.frames[-1])
        except Stop as stop:
            outcome.kind = stop.kind
            outcome.reason = stop.reason
            outcome.value = stop.value
            places = [frame.code.steps[frame.position].instruction for frame in reversed(self.frames)]
            outcome.instruction = places[0] if places else outcome.instruction
            outcome.callers = places[1:]
            while self.frames:
                self.frames.pop().leave(state)
        return outcome

    def _code(self, function: Function) -> Code:
        code = self.cache.get(function)
        if code is None:
            code = Code(function)
            self.cache[function] = code
        return code

    def _enter(self, code: Code, call: Instruction | None, values: list[object]) -> None:
        template = self.templates.get(code)
        if template is None:
            bounds = code.function.attributes.function.get("vscale_range")
            if bounds is not None and bounds.numbers[0] > 1:
                raise unsupported("a vscale above 1")
            template = code.registers.copy()
            for number, constant in code.constants:
                template[number] = pure.constant_value(constant, self.state)
            self.templates[code] = template
        if len(self.frames) >= _MAX_CALL_DEPTH:
            raise unsupported(f"calls nested more than {_MAX_CALL_DEPTH} deep")
        frame = Frame(code, template.copy())
        frame.enter(call, values, self.state)
        self.frames.append(frame)
        if self.record:
            for argument in code.function.arguments:
                self.outcome.values.append((argument, frame.registers[argument.index]))

    def _run_frame(self, frame: Frame) -> None:
        """Go on until the top frame changes."""
        state = self.state
        steps = frame.code.steps
        registers = frame.registers
        while True:
            step = steps[frame.position]
            state.pay(1)
            opcode = step.opcode
            first = registers[step.first]
            last = registers[step.last]
            if step.shortcut != OTHER and isinstance(first, int) and isinstance(last, int):
                result = _on_integers(step, first, last)
            elif opcode == op.JUMP:
                self._follow(frame, step.edges[0])
                continue
            elif opcode == op.BR:
                self._follow(frame, step.edges[0 if defined_number(first, "the branch condition") else 1])
                continue
            elif opcode == op.CALL or opcode == op.INVOKE:
                self._call(frame, step)
                return
            elif op.is_terminator(opcode):
                self._terminate(frame, step, first)
                return
            else:
                result = self._execute(frame, step, first, last)
                if step.flags & fl.VOLATILE:
                    self._note_volatile(frame, step, result)
            self._assign(frame, step, result)
            frame.position += 1

    def _assign(self, frame: Frame, step: Step, value: object) -> None:
        if step.result_promises is not None:
            value = step.result_promises.keep(value, step.type, self.state)
        frame.registers[step.target] = value
        if self.record and step.type is not types.VOID:
            self.outcome.values.append((step.instruction, value))

    def _follow(self, frame: Frame, edge: Edge) -> None:
        if edge.phis:
            values = [frame.registers[source] for source in edge.sources]
            for index in range(len(values)):
                phi = edge.phis[index]
                self._assign(frame, phi, pure.with_fast_math(phi.flags, values[index], phi.type, self.state))
        frame.position = edge.position

    def _execute(self, frame: Frame, step: Step, first: object, last: object) -> object:
        """Any step that is neither a call nor a terminator."""
        state = self.state
        instruction = step.instruction
        opcode = step.opcode
        if opcode == op.LOAD:
            if step.type.is_aggregate or step.type.is_vector:
                check_size(step.type)
            return state.memory.load(first, step.type, instruction.align)
        if opcode == op.STORE:
            state.memory.store(last, first, instruction.inputs[0].type, instruction.align)
            return None
        if op.is_pure(opcode):
            return pure.compute(step, [frame.registers[source] for source in step.sources], state)
        match opcode:
            case op.ALLOCA:
                size = defined_number(first, "the count") * state.layout.size(instruction.element_type)
                align = instruction.align or state.layout.preferred_align(instruction.element_type)
                pointer = frame.allocate(size, align, instruction, state)
                frame.objects[-1].is_dormant = step.starts_dormant
                return pointer
            case op.ATOMICRMW:
                return accesses.atomic_update(instruction, first, last, state)
            case op.CMPXCHG:
                return accesses.compare_exchange(instruction, [first, frame.registers[step.sources[1]], last], state)
            case op.VA_ARG:
                return accesses.next_argument(instruction, first, state)
            case op.LANDINGPAD:
                return state.uniform(step.type, "zero") if self.exception is None else self.exception
            case op.FENCE:
                return None
        raise unsupported(f"the instruction {op.NAMES[opcode]}")

    def _note_volatile(self, frame: Frame, step: Step, result: object) -> None:
        event = Event(step.instruction, None, "", [frame.registers[source] for source in step.sources])
        event.result = result
        self.outcome.volatile_accesses.append(event)

    def _terminate(self, frame: Frame, step: Step, first: object) -> None:
        match step.opcode:
            case op.RET:
                self._return(frame, first if step.sources else None)
            case op.SWITCH:
                edge = step.cases.get(defined_number(first, "the value switched on"))
                self._follow(frame, step.edges[0] if edge is None else edge)
            case op.INDIRECTBR:
                target = defined_pointer(first, "the branch target")
                edges = [edge for edge in step.edges if self.state.memory.globals.get(edge.block) == target]
                if not edges:
                    raise undefined("the branch target is none of the listed blocks")
                self._follow(frame, edges[0])
            case op.RESUME:
                self._unwind(first)
            case op.UNREACHABLE:
                raise undefined("unreachable was reached")
            case _:
                raise unsupported(f"the instruction {op.NAMES[step.opcode]}")

    def _keep(self, promised: list[Promises | None], values: list[object], operands: vec[Value]) -> None:
        for index in range(len(promised)):
            promises = promised[index]
            if promises is not None:
                values[index] = promises.keep(values[index], operands[index].type, self.state)

    def _call(self, frame: Frame, step: Step) -> None:
        call = step.instruction
        state = self.state
        count = call.site.argument_count
        values = [frame.registers[step.sources[index]] for index in range(count)]
        self._keep(step.argument_promises, values, call.inputs)
        pointer = frame.registers[step.last]
        callee = None if isinstance(call.callee, InlineAssembly) else self._callee(call, pointer)
        code = None if callee is None else self._code(callee)
        if code is not None and call.called_function is None:
            self._keep(code.argument_promises, values, call.inputs)
        if step.operation is not None:
            result = arithmetic.apply(step.operation, values[: len(step.operation.sources)], state)
            self._resume(frame, self._result(code, result))
            return
        if code is not None and code.steps and not step.library_name:
            self._enter(code, call, values)
            if step.flags & fl.MUSTTAIL and frame.variable_arguments is not None:
                self.frames[-1].variable_arguments = frame.variable_arguments
            return
        if callee is not None and callee.intrinsic:
            values += [frame.registers[source] for source in step.sources[count:-1]]
            result = intrinsic_calls.run(call, callee.intrinsic, values, frame, state)
        elif step.library_name:
            result = libc.run(step.library_name, call, values, state)
        else:
            event = Event(call, pointer, "" if callee is None else callee.name, values)
            if not self._call_external(event):
                return
            result = event.result
        self._resume(frame, self._result(code, pure.with_fast_math(step.flags, result, step.type, state)))

    def _callee(self, call: Instruction, value: object) -> Function | None:
        """The function that a pointer leads to, or None if only the caller of the interpreter can know."""
        pointer = defined_pointer(value, "the callee")
        allocation = self.state.memory.object_of(pointer, 0)
        origin = None if allocation is None else allocation.origin
        if origin is None and pointer.address:
            return None
        if not isinstance(origin, Function) or allocation is None or allocation.address != pointer.address:
            raise undefined("the callee is not a function" if pointer.address else "the callee is null")
        if origin.convention != call.site.convention and not origin.is_declaration:
            raise undefined(f"the call has another calling convention than @{origin.name}")
        signature = origin.value_type
        if signature is not call.site.signature:
            if signature.result is not call.type or signature.members != [value.type for value in call.arguments]:
                raise unsupported(f"a call of @{origin.name} with another signature than its own")
        return origin

    def _call_external(self, event: Event) -> bool:
        """False if it threw."""
        if self.external is None:
            raise unsupported(f"a call of the unknown function @{event.name}" if event.name else "an unknown callee")
        self.outcome.calls.append(event)
        try:
            event.result = self.external(event, self.state)
        except Stop as stop:
            if stop.kind != UNWOUND:
                raise
            self._unwind(stop.value)
            return False
        return True

    def _result(self, code: Code | None, value: object) -> object:
        """What a callee's own attributes make of its result."""
        if code is None:
            return value
        if code.never_returns:
            raise undefined(f"@{code.function.name} is noreturn, but returns")
        if code.result_promises is None:
            return value
        return code.result_promises.keep(value, code.function.return_type, self.state)

    def _return(self, frame: Frame, value: object) -> None:
        value = self._result(frame.code, value)
        self.frames.pop().leave(self.state)
        if not self.frames:
            self.outcome.value = value
            return
        caller = self.frames[-1]
        call = caller.code.steps[caller.position]
        self._resume(caller, pure.with_fast_math(call.flags, value, call.type, self.state))

    def _resume(self, frame: Frame, result: object) -> None:
        """Go on after a call that returned."""
        step = frame.code.steps[frame.position]
        if step.instruction.site.attributes.function.has("noreturn"):
            raise undefined("a noreturn call returns")
        self._assign(frame, step, result)
        if step.opcode == op.INVOKE:
            self._follow(frame, step.edges[0])
        else:
            frame.position += 1

    def _unwind(self, exception: object) -> None:
        """Leave frames up to the nearest invoke. Every landing pad is entered, whatever its clauses."""
        self.exception = exception
        while self.frames:
            frame = self.frames[-1]
            step = frame.code.steps[frame.position]
            if step.opcode != op.RESUME and effects.never_unwinds(step.instruction):
                raise undefined("an exception leaves a nounwind call")
            if step.opcode == op.INVOKE:
                self._follow(frame, step.edges[1])
                return
            if frame.code.function.has_attribute("nounwind"):
                raise undefined(f"an exception leaves @{frame.code.function.name}, which is nounwind")
            self.outcome.instruction = step.instruction if len(self.frames) == 1 else None
            self.frames.pop().leave(self.state)
        raise Stop(UNWOUND, "an exception left the function", exception)


def _on_integers(step: Step, first: int, last: int) -> object:
    if step.shortcut == BINARY:
        result = integers.binary(step.opcode, step.flags, first, last, step.width)
    elif step.shortcut == COMPARE:
        result = integers.compare(step.instruction.predicate, step.flags, first, last, step.width)
    else:
        result = integers.cast(step.opcode, step.flags, first, step.width, step.type.width)
    if result >= 0:
        return result
    if result == integers.POISON:
        return POISON
    raise arithmetic.failure(step.opcode, last)
