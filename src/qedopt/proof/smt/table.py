"""The table that gives each term one object, and the leaves of terms: constants, symbols and boxes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import count
from operator import attrgetter
from typing import Any, Final

BOOLEAN: Final = 0
_NOTHING: Final[frozenset[Term]] = frozenset()


class Term:
    """Made here and in `terms`. `data` is a constant's value, a symbol's name or an operation's detail."""

    __slots__ = ("arguments", "axiom", "data", "definition", "number", "op", "undefs", "width")

    def __init__(self, op: str, width: int, arguments: tuple[Term, ...], data: Any) -> None:
        self.op = op
        self.width = width
        self.arguments = arguments
        self.data = data
        self.number = next(_NUMBERS)
        # What a box stands for, or how to find that out.
        self.definition: Term | Callable[[], Term] | None = None
        # Something that always holds of this symbol. Solvers assume it wherever the symbol occurs.
        # For a function it is made from the arguments, since a substitution may change them.
        self.axiom: Term | Callable[..., Term] | None = None
        # The variables in it that `undef` made.
        self.undefs = _NOTHING
        for argument in arguments:
            if argument.undefs:
                self.undefs = self.undefs | argument.undefs if self.undefs else argument.undefs

    @property
    def is_constant(self) -> bool:
        return self.op == "const"

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value: compare it with TRUE or FALSE")

    def __repr__(self) -> str:
        return self.text(4)

    def text(self, depth: int) -> str:
        if self.op == "const":
            return f"{self.data}:{self.width}" if self.width else str(bool(self.data))
        if not self.arguments or depth == 0:
            return str(self.data) if self.op == "variable" else f"{self.op}#{self.number}"
        detail = "" if self.data is None else f"[{self.data}]"
        return f"({self.op}{detail} {' '.join(argument.text(depth - 1) for argument in self.arguments)})"


_NUMBERS: Final = count()
_CONSTANTS: Final[dict[tuple[int, int], Term]] = {}
_TERMS: Final[dict[Hashable, Term]] = {}
by_number: Final = attrgetter("number")


def forget() -> None:
    """Free every term but the constants 0 and 1. Older terms must not be mixed with newer ones."""
    _TERMS.clear()
    for key in [key for key in _CONSTANTS if key[0] > 1]:
        del _CONSTANTS[key]


def make(op: str, width: int, arguments: tuple[Term, ...], data: Hashable = None) -> Term:
    """A term just as it is given, with no simplification."""
    key = (op, width, arguments, data)
    found = _TERMS.get(key)
    if found is None:
        found = _TERMS[key] = Term(op, width, arguments, data)
    return found


def constant(value: int, width: int) -> Term:
    """`value` wrapped to the width."""
    key = (value & ((1 << width) - 1) if width else value, width)
    found = _CONSTANTS.get(key)
    if found is None:
        found = _CONSTANTS[key] = Term("const", width, (), key[0])
    return found


TRUE: Final = constant(1, BOOLEAN)
FALSE: Final = constant(0, BOOLEAN)


def boolean(truth: object) -> Term:
    return TRUE if truth else FALSE


def variable(name: Hashable, width: int) -> Term:
    """The same name and width give the same variable."""
    return make("variable", width, (), name)


def fresh(name: str, width: int) -> Term:
    return variable((name, next(_NUMBERS)), width)


def undef(name: Hashable, width: int) -> Term:
    """A variable that is listed in the `undefs` of every term that holds it."""
    made = variable(("undef", name), width)
    if not made.undefs:
        made.undefs = frozenset((made,))
    return made


def apply(name: Hashable, width: int, *arguments: Term) -> Term:
    """An uninterpreted function. It is told apart by its name and its widths."""
    if not arguments:
        return variable(name, width)
    return make("apply", width, arguments, (name, width, *(argument.width for argument in arguments)))


def box(term: Term) -> Term:
    """The same value under a name, which a query may leave unopened."""
    if not term.arguments or term.undefs:
        return term
    made = make("box", term.width, (), term)
    made.definition = term
    return made


def lazy_box(key: Hashable, width: int, definition: Callable[[], Term]) -> Term:
    """A box whose contents, which hold no undef, are built only if it is opened. The key decides the contents."""
    made = make("box", width, (), key)
    if made.definition is None:
        made.definition = definition
    return made


def opened(boxed: Term) -> Term:
    definition = boxed.definition
    assert definition is not None
    if not isinstance(definition, Term):
        definition = boxed.definition = definition()
    return definition
