"""Walks over terms: listing, substitution, and evaluation in a model."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Final

from qedopt.proof.smt import floats
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term

_NAMES: Final = "not and ite eq ult slt add sub mul udiv urem sdiv srem bit_and bit_or bit_xor shl lshr ashr concat"
_BUILDERS: Final[dict[str, Callable[..., Term]]] = {
    name: getattr(t, name + "_" if name in ("not", "and") else name) for name in _NAMES.split()
}


def subterms(roots: Iterable[Term], open_boxes: bool = False) -> list[Term]:
    """Each once, after its arguments."""
    order: list[Term] = []
    seen: set[Term] = set()
    stack = [(root, False) for root in roots]
    while stack:
        term, finished = stack.pop()
        if finished:
            order.append(term)
        elif term not in seen:
            seen.add(term)
            stack.append((term, True))
            if open_boxes and term.op == "box":
                stack.append((t.opened(term), False))
            for argument in term.arguments:
                if argument not in seen:
                    stack.append((argument, False))
    return order


def rebuilt(term: Term, arguments: tuple[Term, ...]) -> Term:
    """The same operation on other arguments."""
    if arguments == term.arguments:
        return term
    op = term.op
    if op == "extract":
        return t.extract(arguments[0], term.data, term.width)
    if op == "sext":
        return t.sign_extend(arguments[0], term.width)
    if op == "overflows":
        return t.overflows(term.data[0], term.data[1], arguments[0], arguments[1])
    if op == "float":
        return floats.build(term.data, term.width, arguments)
    if op == "with_nan":
        return floats.with_nan(term.data, arguments[2], arguments[1])
    if op == "apply":
        applied = t.make(op, term.width, arguments, term.data)
        if applied.axiom is None:
            applied.axiom = term.axiom
        return applied
    return _BUILDERS[op](*arguments)


def transform(root: Term, step: Callable[[Term], Term], done: dict[Term, Term] | None = None) -> Term:
    """Rebuild from the leaves up with boxes opened, passing each new term through `step`. `done` is a memo."""
    done = {} if done is None else done
    stack = [root]
    while stack:
        term = stack[-1]
        if term in done:
            stack.pop()
            continue
        parts = (t.opened(term),) if term.op == "box" else term.arguments
        if term.op == "ite" and (parts[0] not in done or done[parts[0]].is_constant):
            # Only the arm that is taken is looked at.
            parts = (parts[0] if parts[0] not in done else parts[1] if done[parts[0]] is t.TRUE else parts[2],)
        waiting = [part for part in parts if part not in done]
        if waiting:
            stack += waiting
        elif len(parts) != len(term.arguments):
            done[term] = done[parts[0]]
        else:
            done[term] = step(rebuilt(term, tuple([done[part] for part in parts])))
    return done[root]


def substitute(root: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms all at once. Boxes are opened."""
    return transform(root, lambda term: term, dict(replacements))


def rename_undefs(root: Term, done: dict[Term, Term]) -> Term:
    """`substitute` for undef variables, which looks only where they are. `done` has them, and becomes a memo."""
    if not root.undefs:
        return root
    found = done.get(root)
    if found is None:
        found = done[root] = rebuilt(root, tuple([rename_undefs(part, done) for part in root.arguments]))
    return found


def with_axioms(formula: Term) -> Term:
    """The formula and all that is known of the symbols in it, outside boxes."""
    parts = {formula: None}
    newest = [formula]
    while newest:
        axioms = [
            term.axiom if isinstance(term.axiom, Term) else term.axiom(*term.arguments)
            for term in subterms(newest)
            if term.axiom is not None
        ]
        newest = [axiom for axiom in axioms if axiom not in parts]
        parts.update(dict.fromkeys(newest))
    return t.and_(*parts)


class Model:
    """A value for every variable and function. Those that it was not given are 0."""

    def __init__(self, variables: Mapping[Term, int] | None = None) -> None:
        self.variables = dict(variables or {})
        self.functions: dict[Hashable, dict[tuple[int, ...], int]] = {}
        self._values: dict[Term, Term] = {}

    def value(self, term: Term) -> int:
        """Unsigned; 0 or 1 for a Boolean."""
        found: int = transform(term, self._concrete, self._values).data
        return found

    def holds(self, term: Term) -> bool:
        return self.value(term) == 1

    def restrict(self, term: Term, free: Iterable[Term]) -> Term:
        """The term with all fixed as in the model but these variables."""
        kept = set(free)
        return transform(term, lambda part: part if part in kept else self._concrete(part))

    def _concrete(self, term: Term) -> Term:
        if term.op == "variable":
            return t.constant(self.variables.get(term, 0), term.width)
        if term.op != "apply":
            return term
        table = self.functions.get(term.data, {})
        if all(argument.is_constant for argument in term.arguments):
            return t.constant(table.get(tuple(argument.data for argument in term.arguments), 0), term.width)
        result = t.constant(0, term.width)
        for point, value in table.items():
            pairs = zip(term.arguments, point, strict=True)
            here = t.and_(*(t.eq(argument, t.constant(number, argument.width)) for argument, number in pairs))
            result = t.ite(here, t.constant(value, term.width), result)
        return result

    @staticmethod
    def read(terms: Iterable[Term], value_of: Callable[[Term], int]) -> Model:
        """The model that a solver has for the symbols among these terms."""
        model = Model()
        for term in terms:
            if term.op == "variable":
                model.variables[term] = value_of(term)
            elif term.op == "apply":
                model.functions.setdefault(term.data, {})[tuple(map(value_of, term.arguments))] = value_of(term)
        return model
