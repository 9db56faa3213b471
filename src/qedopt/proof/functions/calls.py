"""Calls of functions that are known only by their attributes, and accesses that are volatile or atomic."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Final, NamedTuple

from qedopt.evaluate.library import library_name
from qedopt.ir import attributes, intrinsics, types
from qedopt.ir import flags as fl
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import READ, WRITE, AttributeList, AttributeSet
from qedopt.ir.effects import callee_effects, memory_effects
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.metadata import MetadataValue
from qedopt.ir.printer import numbered_operand_text
from qedopt.ir.types import Type
from qedopt.ir.values import InlineAssembly, Value
from qedopt.proof.functions import access, library, promises, unmodelled
from qedopt.proof.functions.constants import operand_lanes
from qedopt.proof.functions.contents import Clobber, Copy, Unknown, UnknownSets, arbitrary, is_local, numbered
from qedopt.proof.functions.events import HANG, UNWIND, Effects, Event, View
from qedopt.proof.functions.objects import is_aligned
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, lane_types, leaves, separate, undefs_in, width_of
from qedopt.proof.semantics.lanes import NO_PROVENANCE, PROVENANCE_WIDTH, Lane, UnsupportedError
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_FUNCTION_PROMISES: Final = "nofree nosync nocallback norecurse speculatable nocreateundeforpoison builtin".split()
_PARAMETER_PROMISES: Final = (
    "captures noalias nofree initializes writable dead_on_return dead_on_unwind allocalign allocptr".split()
)
# These hold an optimizer back, so they may not be dropped.
_RESTRAINTS: Final = ("returns_twice", "nobuiltin")
_LIMITS_ON_ACCESS: Final = ("memory", "readnone", "readonly", "writeonly")
_ABOUT_MEMORY: Final = (*_LIMITS_ON_ACCESS, *_PARAMETER_PROMISES)
_LARGEST_COPY: Final = 512
_PLAIN_INTRINSICS: Final = (intrinsics.TRAP, intrinsics.UBSANTRAP, intrinsics.SIDEEFFECT)
_WRITES_OWN_STATE: Final = attributes.ANY_WRITE & ~attributes.ARGUMENT_MEMORY & ~attributes.ERRNO_MEMORY


class Answer(NamedTuple):
    """What a callee did. If it neither returns nor unwinds, the run ends there."""

    result: Lanes
    returns: Term
    unwinds: Term
    exception: Lanes
    # Was all memory compared at the call?
    has_seen_all: bool = False


def new_event(side: Side, state: State, key: Hashable, action: str, lanes: Lanes, kinds: Sequence[Type]) -> Event:
    return Event(key, action, side.guard, state.clock, state.span, side.instruction, lanes, tuple(kinds))


def leave(side: Side, state: State, how: str, lanes: Lanes = (), type: Type = types.VOID) -> None:
    """The function ends: it returns, unwinds or hangs."""
    if side.guard is t.FALSE:
        return
    forbidding = {UNWIND: "nounwind", HANG: "willreturn"}.get(how, "noreturn")
    if side.function.has_attribute(forbidding):
        side.undefined_if(t.TRUE, f"the function is `{forbidding}`")
        return
    event = new_event(side, state, (how, type.text), how, lanes, lane_types(type))
    if how != HANG:
        left = state.shared
        for guard, place, length in side.dead_writes:
            spoilt = side.histories.make(Copy, left, place, length, access.poisoned_memory(side), place, frozenset())
            left = side.histories.merge(guard, spoilt, left)
        event.view = View(left, frozenset(), state.last_free)
    side.trace.event(event)


def catch(side: Side, state: State, pad: Instruction) -> None:
    """An exception reaches a landing pad. The unwinder reads its clauses, so any but a plain cleanup is an event."""
    if not pad.operands:
        return
    clauses = tuple(numbered_operand_text(clause) for clause in pad.operands)
    side.approximate("the clauses of a landing pad are not modelled")
    event = side.trace.event(new_event(side, state, (clauses, pad.flags), "catches an exception", (), ()))
    side.guard = event.guard
    state.tick(event.clock)


def _attribute_lists(call: Instruction) -> list[AttributeList]:
    callee = call.called_function
    return [call.site.attributes, *([callee.attributes] if callee else [])]


def parameter_sets(call: Instruction, index: int) -> list[AttributeSet]:
    return [owner.parameter(index) for owner in _attribute_lists(call)]


def _effects(side: Side, call: Instruction, arguments: Sequence[Lanes]) -> Effects:
    memory = callee_effects(call) & library.memory_effects(call)
    if call.has_function_attribute("speculatable"):
        memory &= attributes.ANY_READ
    accesses: list[int] = []
    captures: list[bool] = []
    promised = {name for name in _FUNCTION_PROMISES if call.has_function_attribute(name)}
    if call.has_function_attribute("mustprogress") and not call.has_function_attribute("willreturn"):
        promised.add("mustprogress")
    for owner in _attribute_lists(call):
        promised |= {item.text for item in owner.function.items if item.name in promises.OF_ALLOCATORS}
    if call.flags & (fl.TAIL | fl.MUSTTAIL):
        promised.add("tail")
    if call.result_attribute("noalias"):
        promised.add("noalias")
    promised |= {f"!{kind}={side.names.of(node)}" for kind, node in unmodelled.tags(call)}
    for index, lanes in enumerate(arguments):
        sets = parameter_sets(call, index)
        if _copied_type(call, index) is not None:
            accesses += [0] * len(lanes)
            captures += [True] * len(lanes)
            continue
        allowed = (
            memory & promises.parameter_access(*sets)
            if call.operands[index].type.is_pointer or call.operands[index].type.is_aggregate
            else 0
        )
        accesses += [allowed] * len(lanes)
        captures += [bool(promises.parameter_captures(*sets) & promises.PROVENANCE_CAPTURE)] * len(lanes)
        promised |= {
            f"{index} {item.text}" for given in sets for item in given.items if item.name in _PARAMETER_PROMISES
        }
    frees = bool(memory & _WRITES_OWN_STATE) and "nofree" not in promised
    return Effects(memory, tuple(accesses), tuple(captures), frees, frozenset(promised))


def promise_of_site(side: Side, call: Instruction, arguments: Sequence[Lanes]) -> None:
    """What a call whose result is computed says of memory, beyond what its callee's declaration does."""
    given = call.site.attributes
    for index, lanes in enumerate(arguments[: call.site.argument_count]):
        for lane in lanes if call.operands[index].type.is_pointer else ():
            for item in (*given.function.items, *given.parameter(index).items):
                if item.name in _ABOUT_MEMORY:
                    unmodelled.promise(side, item.text, index, lane.provenance)
    sets = [given.function, *given.parameters]
    touches_memory = any(value.type.is_pointer for value in (call, *call.arguments))
    if side.is_source and touches_memory and any(each.has(name) for each in sets for name in _LIMITS_ON_ACCESS):
        side.approximate("a call may do what its own attributes forbid")
    # What is freed is on the heap, though the model has it among the local objects.
    if call.flags & fl.TAIL and memory_effects(call) & attributes.ARGUMENT_MEMORY and library_name(call) != "free":
        reaches = t.or_(*(is_local(lane.provenance) for lanes in arguments for lane in lanes))
        side.approximate("a `tail` call may reach a local object", reaches)
        with side.under(reaches):
            unmodelled.promise(side, "tail", None)
    if call.called_function is not None and call.called_function.convention != call.site.convention:
        unmodelled.promise(side, call.site.convention, None)
    if given.result.has("noalias") and call.operation >= intrinsics.FIRST:
        unmodelled.promise(side, "noalias", "result", *(lane.provenance for lanes in arguments for lane in lanes))


def _key(side: Side, call: Instruction) -> Hashable:
    """All that two calls must share, beside the address called."""
    site = call.site
    callee = call.callee
    passing = [promises.passing(*parameter_sets(call, index)) for index in range(site.argument_count)]
    passing.append(promises.passing(*(owner.result for owner in _attribute_lists(call))))
    restraints = (call.flags & fl.MUSTTAIL, *map(call.has_function_attribute, _RESTRAINTS))
    name: Hashable = None
    if isinstance(callee, InlineAssembly):
        name = (tuple(callee.options), callee.text, callee.constraints)
    elif isinstance(callee, Function) and callee.is_reserved:
        given = (value.metadata for value in call.arguments if isinstance(value, MetadataValue))
        name = (callee.name, *map(side.names.of, given))
    bundles = tuple((bundle.tag, bundle.size) for bundle in site.bundles)
    kinds = tuple(operand.type.text for operand in call_operands(call))
    return name, site.convention, call.type.text, site.signature.variadic, kinds, str(passing), bundles, restraints


def call_operands(call: Instruction) -> list[Value]:
    return call.operands[: call.site.argument_count + sum(bundle.size for bundle in call.site.bundles)]


def _caveat(side: Side, call: Instruction, effects: Effects) -> str:
    """Why the callee may not be free to do all that its attributes allow."""
    callee = call.callee
    if call.site.bundles or isinstance(callee, InlineAssembly):
        return "inline assembly and operand bundles are not modelled"
    for kind, _ in unmodelled.tags(call):
        return f"`!{kind}` on a call is not modelled"
    if any(call.parameter_attribute(index, "initializes") for index in range(call.site.argument_count)):
        return "`initializes` is not modelled"
    is_aligner = any(call.parameter_attribute(index, "allocalign") for index in range(call.site.argument_count))
    if is_aligner or call.has_function_attribute("allockind") or call.has_function_attribute("allocsize"):
        return "the difference may rest on what an allocator does"
    if isinstance(callee, Function) and callee.intrinsic in _PLAIN_INTRINSICS:
        return ""
    if isinstance(callee, Function):
        if callee.is_reserved or library.is_known(callee):
            return f"the difference may rest on what @{callee.name} does"
        if not callee.is_declaration and not side.world.options.ignores_bodies:
            return f"the difference may rest on the body of @{callee.name}"
    is_limited = effects.memory != attributes.ANY_MEMORY and effects.memory & attributes.ANY_WRITE
    is_repeatable = not effects.memory & attributes.ANY_READ & effects.memory >> 1
    if is_limited and (is_repeatable or call.has_function_attribute("willreturn")):
        return "a call with limited effects may have been moved or removed"
    return ""


def call_unknown(side: Side, state: State, call: Instruction, arguments: Sequence[Lanes]) -> Answer:
    """`arguments` include the operands of bundles."""
    callee = call.callee
    kinds: list[Type] = []
    arguments = list(arguments)
    for index, operand in enumerate(call_operands(call)):
        copied = _copied_type(call, index)
        if copied is not None:
            arguments[index] = _copy_of(side, state, arguments[index][0], operand.type, side.layout.size(copied))
            kinds += [side.layout.byte_type] * len(arguments[index])
        elif operand.type is not types.METADATA:
            kinds += lane_types(operand.type)
            if operand.type.kind == types.POINTER:
                promises.lend(side, arguments[index][0], promises.parameter_captures(*parameter_sets(call, index)))
    lanes = tuple(lane for argument in arguments for lane in argument)
    name = numbered_operand_text(callee) if callee.is_constant else "a pointer"
    event = new_event(side, state, _key(side, call), f"calls {name}", lanes, kinds)
    event.effects = _effects(side, call, arguments)
    if not isinstance(callee, InlineAssembly) and not (isinstance(callee, Function) and callee.is_reserved):
        event.callee = _called_address(side, state, call)
    caveat = _caveat(side, call, event.effects)
    if caveat:
        side.approximate(caveat)
    if side.is_source and event.effects.memory != attributes.ANY_MEMORY:
        used = (lane.poison for lane, allowed in zip(lanes, event.effects.accesses, strict=True) if allowed)
        side.approximate("a callee that uses a poison address is undefined", t.or_(*used))
    if "tail" in event.effects.promises:
        side.approximate("a `tail` call may reach a local object", t.boolean(state.escaped or state.pointees(lanes)))
    has_effect = event.effects.memory & attributes.ANY_WRITE or call.has_function_attribute("convergent")
    if has_effect or (isinstance(callee, InlineAssembly) and "sideeffect" in callee.options):
        answer = _happen(side, state, event, call.type)
    else:
        answer = _quiet(side, state, event, call)
    return _held_to_attributes(side, state, call, answer, bool(has_effect))


def _copied_type(call: Instruction, index: int) -> Type | None:
    copied = call.parameter_attribute(index, "byval")
    return None if copied is None else copied.type


def _copy_of(side: Side, state: State, pointer: Lane, type: Type, size: int) -> Lanes:
    """What a `byval` argument passes is the bytes."""
    if size > _LARGEST_COPY:
        raise UnsupportedError("a `byval` argument is too large")
    place = access.check(side, state, pointer, type, t.constant(size, side.objects.width), 1, READ)
    return tuple(lane for (lane,) in separate([(access.read(side, state, place.after(i), 1),) for i in range(size)]))


def _called_address(side: Side, state: State, call: Instruction) -> Lane:
    address = side.single(operand_lanes(side, state, call.callee)[0], "the callee")
    if not side.allows_null(call.callee.type.address_space):
        side.undefined_if(side.objects.is_null(address), "the callee is null")
    function = call.called_function
    if function is None or function.convention != call.site.convention:
        known = [found for found in side.objects.known.values() if found.signature]
        signature = f"{call.site.convention} {call.site.signature}"
        for found in known:
            if found.signature != signature:
                side.approximate("a callee has another signature", t.eq(address.bits, found.base))
        if side.is_source:
            side.world.indirect_callees.append((side.guard, address.bits))
    return address


def _held_to_attributes(side: Side, state: State, call: Instruction, answer: Answer, has_effect: bool) -> Answer:
    returns, unwinds = answer.returns, t.and_(t.not_(answer.returns), answer.unwinds)
    hangs = t.and_(t.not_(answer.returns), t.not_(answer.unwinds))
    makes_progress = has_effect and side.function.attributes.function.memory & attributes.ANY_WRITE
    must_end = side.function.has_attribute("willreturn") or (
        not makes_progress and side.function.has_attribute("mustprogress")
    )
    if library.only_reads(call) or call.has_function_attribute("speculatable"):
        side.undefined_if(t.boolean(call.has_function_attribute("noreturn")), "a `noreturn` callee returns")
        return answer._replace(returns=t.TRUE, unwinds=t.FALSE)
    if call.has_function_attribute("willreturn") or must_end:
        side.undefined_if(hangs, "the callee must return or unwind, and does not")
        if call.has_function_attribute("nounwind"):
            side.undefined_if(t.not_(returns), "the callee must return, and does not")
            returns = t.TRUE
    elif not has_effect:
        with side.under(hangs):
            leave(side, state, HANG)
    elif side.function.has_attribute("mustprogress") and not memory_effects(call) & _WRITES_OWN_STATE:
        side.approximate("a callee that writes only through its arguments may make no progress", hangs)
    if call.has_function_attribute("noreturn"):
        side.undefined_if(returns, "a `noreturn` callee returns")
        returns = t.FALSE
    if call.has_function_attribute("nounwind"):
        side.undefined_if(unwinds, "a `nounwind` callee unwinds")
        unwinds = t.FALSE
    elif call.opcode == op.CALL:
        if not side.world.has_handlers and not side.other.has_attribute("nounwind"):
            side.approximate("the difference shows only if a callee unwinds", unwinds)
        if side.function.has_attribute("nounwind"):
            side.undefined_if(unwinds, "the function is `nounwind`")
        elif side.world.has_handlers or not answer.has_seen_all:
            # After a callee that has seen all memory, there is nothing new to compare.
            with side.under(unwinds):
                leave(side, state, UNWIND, answer.exception, side.world.exception_type)
    return answer._replace(returns=returns, unwinds=unwinds)


def _set_view(state: State, event: Event) -> None:
    effects = event.effects
    if any(lane.provenance.undefs for lane in event.lanes):
        raise UnsupportedError("a callee gets a pointer whose object depends on undef")
    read = [lane for lane, allowed in zip(event.lanes, effects.accesses, strict=True) if allowed & READ]
    reads_other = promises.other_access(effects.memory) & READ
    if read or reads_other or effects.memory & attributes.ERRNO_MEMORY & attributes.ANY_READ:
        seen = state.copy({})
        kept = [lane for lane, is_kept in zip(event.lanes, effects.captures, strict=True) if is_kept and reads_other]
        seen.escape(state.pointees([*read, *kept]))
        readable = seen.escaped
        seen.escape(state.pointees(event.lanes if reads_other else ()))
        only = (
            None if reads_other else tuple(dict.fromkeys([*(lane.provenance for lane in read), *_errno(effects, READ)]))
        )
        event.view = View(seen.shared, seen.escaped, state.last_free, only, seen.escaped - readable)


def _errno(effects: Effects, kind: int) -> list[Term]:
    if effects.memory & attributes.ERRNO_MEMORY & (attributes.ANY_READ * kind):
        return [t.zero_extend(t.variable("errno", PROVENANCE_WIDTH - 1), PROVENANCE_WIDTH)]
    return []


def _hand_over(side: Side, state: State, lanes: Lanes, effects: Effects) -> None:
    """Let escape what the callee may keep, and hold the function to its own attributes."""
    for lane, allowed, is_kept in zip(lanes, effects.accesses, effects.captures, strict=True):
        if lane.provenance is NO_PROVENANCE:
            continue
        if is_kept:
            state.escape(state.pointees([lane]), is_sure=lane.provenance.is_constant)
            promises.capture(side, lane)
        elif allowed & READ:
            state.escape(held for number in state.pointees([lane]) for held in state.contents(number).pointees)


def _answer(side: Side, name: Hashable, type: Type, escaped: frozenset[int], *inputs: Term) -> Answer:
    def value(role: str, kind: Type) -> Lanes:
        found = []
        for index, scalar in enumerate(lane_types(kind)):
            width = width_of(scalar, side.layout)
            loose = [t.undef((role, index), width)] if side.world.options.undef_inputs and role == "result" else []
            key = (name, role, index, scalar.text)
            found.append(arbitrary(key, width, escaped if scalar.is_pointer else None, *inputs, *loose))
        return tuple(found)

    returns, unwinds = (t.apply((name, role), t.BOOLEAN, *inputs) for role in ("returns", "unwinds"))
    return Answer(value("result", type), returns, unwinds, value("exception", side.world.exception_type))


def _happen(side: Side, state: State, event: Event, type: Type) -> Answer:
    _set_view(state, event)
    own_lanes = event.lanes
    own_view = event.view
    event = side.trace.event(event)
    side.guard = event.guard
    effects = event.effects
    _hand_over(side, state, own_lanes, effects)
    escaped = state.escaped
    if event.view is not None and own_view is not None:
        # Where a rewrite has changed what seems to escape, the callee still reaches only what it did.
        escaped = event.view.escaped - (own_view.escaped - escaped)
    clock = event.clock
    state.tick(clock)
    written = [lane for lane, allowed in zip(own_lanes, effects.accesses, strict=True) if allowed & WRITE]
    writes_other = promises.other_access(effects.memory) & WRITE
    if not event.sees_all:
        _promise_lifetimes(side, state, written, bool(writes_other))
    # Forgetting the past keeps terms small, and is safe when all of it has just been compared.
    forgets = not side.world.is_exact and promises.other_access(effects.memory) == READ | WRITE
    # What the callee does not write stays as it was, and that may be undef.
    keeps_undef = forgets and event.view is not None and event.view.contents.has_undef
    has_undef = keeps_undef or (side.world.options.undef_inputs and not side.world.is_exact)
    left = side.histories.make(UnknownSets if has_undef else Unknown, "call", escaped, (clock,))
    for number in sorted(state.pointees(written)):
        old = state.contents(number)
        is_forgotten = forgets and old.pointees <= escaped
        state.private[number] = left if is_forgotten else side.histories.make(Clobber, old, None, left)
    shared = [lane.provenance for lane in written if not state.is_private(lane.provenance)] + _errno(effects, WRITE)
    if forgets:
        state.shared = left
    elif writes_other or shared:
        state.shared = side.histories.make(Clobber, state.shared, None if writes_other else tuple(shared), left)
    if effects.frees:
        state.last_free = state.clock
    answer = _answer(side, "call", type, escaped, clock)._replace(has_seen_all=event.sees_all)
    if side.world.is_exact:
        _note_freedom(side, state, event, written, t.or_(answer.returns, answer.unwinds))
    elif side.restricts_memory:
        promises.may_break(side, "a callee may do what the function's attributes forbid")
    return answer


def _promise_lifetimes(side: Side, state: State, written: list[Lane], writes_other: bool) -> None:
    """A callee must not write a dead object. Where it reads all memory, the poison in one shows instead."""
    given = {leaf for lane in written for leaf in leaves(lane.provenance)}
    reaches_escaped = writes_other or not all(leaf.is_constant for leaf in given)
    for number, is_dead in state.dead.items():
        if numbered(number) in given or (reaches_escaped and number in state.escaped):
            with side.under(is_dead):
                unmodelled.promise(side, "llvm.lifetime.end", number, state.clock)


def _note_freedom(side: Side, state: State, event: Event, written: list[Lane], goes_on: Term) -> None:
    """Where the model lets a callee do more than a real one could."""
    with side.under(goes_on):
        unsure = t.or_(*(t.not_(state.has_escaped.get(number, t.FALSE)) for number in sorted(state.escaped)))
        side.approximate("a local object is taken to have escaped", unsure)
        for lane in written:
            if state.pointees([lane]) and not lane.provenance.is_constant:
                side.approximate("a callee gets one of several local objects")
        if side.is_source and (side.restricts_memory or side.function.has_attribute("nofree")):
            side.approximate("a callee may do what the function's attributes forbid")
        is_partial = any(
            " " in promise and not promise.endswith("captures(none)") for promise in event.effects.promises
        )
        rows = zip(event.lanes, event.effects.accesses, event.effects.captures, strict=True)
        lent = (is_local(lane.provenance) for lane, allowed, is_kept in rows if is_kept and not allowed & WRITE)
        side.approximate(
            "the attributes of a call's arguments are modelled only in part", t.or_(t.boolean(is_partial), *lent)
        )
        if any(side.function.attributes.parameter(index).has("noalias") for index in side.argument_of.values()):
            side.approximate("a callee may reach a `noalias` argument")
    if side.restricts_memory and not side.is_source:
        promises.may_break(side, "a callee may do what the function's attributes forbid")


def _quiet(side: Side, state: State, event: Event, call: Instruction) -> Answer:
    """A callee that writes nothing is a function of its arguments and of what it can read."""
    _set_view(state, event)
    own = event
    event = side.trace.quiet_call(event)
    _hand_over(side, state, own.lanes, own.effects)
    memory = None if event.view is None else event.view.contents
    name = (event.key, memory, tuple(lane for lane in event.lanes if undefs_in([lane])))
    inputs = [] if event.callee is None else [event.callee.bits]
    if event.effects.memory & ~attributes.ARGUMENT_MEMORY:
        inputs.append(event.clock)
    for lane in side.frozen(event.lanes):
        inputs += [t.ite(lane.poison, t.constant(0, lane.bits.width), lane.bits), t.bit(lane.poison), lane.provenance]
    if side.world.is_exact:
        reason = "a call without effects is known only by its exact inputs"
        varies = side.world.memories.setdefault((event.key, event.action), name) != name or bool(name[2])
        if varies:
            side.caveats.append(reason)
        side.approximate(reason, t.or_(*(t.or_(lane.poison, is_local(lane.provenance)) for lane in event.lanes)))
    if side.restricts_memory and event.effects.memory:
        promises.may_break(side, "a callee may do what the function's attributes forbid")
    for text in _quiet_promises(own):
        unmodelled.promise(side, text, name, *inputs)
    if not call.has_function_attribute("speculatable"):
        side.undefined_if(t.apply((name, "undefined"), t.BOOLEAN, *inputs), "the callee may be undefined here")
    return _answer(side, name, call.type, state.escaped, *inputs)


def _quiet_promises(event: Event) -> list[str]:
    """All that it is said not to do. Its result is named by memory as a whole, whichever part it reads."""
    promised = event.effects.promises - {"nofree", "speculatable"}
    memory = event.effects.memory
    if memory & ~attributes.ARGUMENT_MEMORY:
        places = enumerate(attributes.LOCATION_NAMES)
        promised |= {f"memory({name}: none)" for index, name in places if name and not memory >> 2 * index & READ}
    if event.view is None:
        # Most of what is said of an argument is about memory, and so says nothing more.
        return sorted(text for text in promised - {"tail", "nosync"} if "captures" in text or not text[0].isdigit())
    rows = enumerate(zip(event.lanes, event.effects.accesses, strict=True))
    unread = [f"{index} readnone" for index, (lane, read) in rows if lane.provenance is not NO_PROVENANCE and not read]
    limited = [] if event.view.only is None else ["memory(argmem: read)"]
    texts = sorted(promised - (set() if event.view.escaped else {"tail"}))
    return [*texts, *unread, *limited]


def ordered_access(side: Side, state: State, instruction: Instruction, operands: Sequence[Lanes]) -> Answer:
    """A volatile access does anything to its own object. An atomic one, a fence or va_arg does anything at all."""
    opcode = instruction.opcode
    operands = list(operands)
    place = int(opcode == op.STORE)
    if operands:
        operands[place] = (side.single(operands[place][0], "the address"),)
        side.undefined_if(
            t.not_(is_aligned(operands[place][0].bits, instruction.align or 1)), "the address is not aligned"
        )
        if unmodelled.tags(instruction):
            moved = instruction.operands[0 if place else -1] if opcode != op.LOAD else instruction
            size = t.constant(side.layout.store_size(moved.type), side.objects.width)
            unmodelled.access(side, access.place_of(side, operands[place][0]), size, opcode != op.LOAD)
    else:
        for kind, node in unmodelled.tags(instruction):
            unmodelled.promise(side, "!" + kind, side.names.of(node), state.clock)
    lanes = tuple(lane for operand in operands for lane in operand)
    kinds = [scalar for operand in instruction.operands for scalar in lane_types(operand.type)]
    is_volatile = instruction.flags & (fl.VOLATILE | fl.ATOMIC) == fl.VOLATILE
    key = (
        opcode,
        instruction.flags,
        instruction.predicate,
        instruction.sync_scope,
        instruction.type.text,
        *map(str, kinds),
    )
    event = new_event(
        side, state, key, f"does {'a volatile' if is_volatile else 'an ordered'} {op.NAMES[opcode]}", lanes, kinds
    )
    accesses = [0] * len(lanes)
    if operands:
        accesses[sum(map(len, operands[:place]))] = READ if is_volatile and opcode == op.LOAD else READ | WRITE
    memory = attributes.ARGUMENT_MEMORY | attributes.INACCESSIBLE_MEMORY if is_volatile else attributes.ANY_MEMORY
    event.effects = Effects(memory, tuple(accesses), (True,) * len(lanes), not is_volatile)
    if not is_volatile:
        side.approximate("atomic accesses and va_arg are known only by their order")
    answer = _happen(side, state, event, instruction.type)
    if is_volatile:
        side.volatile_objects.append((side.guard, operands[place][0].provenance))
        if opcode == op.STORE and side.function.has_attribute("willreturn"):
            side.undefined_if(t.not_(answer.returns), "the function is `willreturn`, and a volatile store stops it")
    return answer._replace(returns=answer.returns if is_volatile and opcode == op.STORE else t.TRUE, unwinds=t.FALSE)
