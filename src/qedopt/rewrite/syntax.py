"""A rule once it is parsed and typed. The matcher, the prover and the reference all read this form."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, final

from librt.vecs import vec
from mypy_extensions import i32

from qedopt.ir.types import Type
from qedopt.rewrite.tokens import RuleFile
from qedopt.softfloat.formats import Format

if TYPE_CHECKING:
    from qedopt.rewrite.bindings import Bindings

# Kinds of node.
VALUE: Final = 0  # `x`: any value, or a subpattern by its name
CONSTANT: Final = 1  # `C`: an integer or floating-point constant
OPERATION: Final = 2  # an instruction, or a call of an intrinsic
INTEGER: Final = 3  # `7`, `-1`, `true`
FLOAT: Final = 4  # `-0.0`, `inf`, `nan`; `name` has the text
KEYWORD: Final = 5  # `undef`, `poison`, `null`
FUNCTION: Final = 6  # an operator or function of the vocabulary, worked out while matching
PREDICATE: Final = 7  # `slt`, with its `number`
PREDICATE_VARIABLE: Final = 8  # `P`; its slot is that of the compare that binds it
CLASSES: Final = 9  # `nan|inf`, as the mask of llvm.is.fpclass in `number`

# Starts the name of a constant that stands in for a constant expression of the pattern.
STAND_IN: Final = "C."

# Kinds of type.
INTEGERS: Final = 1
FLOATS: Final = 2
POINTERS: Final = 4
OTHERS: Final = 8
ANY: Final = 15


@final
class TypeClass:
    """The nodes that must have one type."""

    def __init__(self, kinds: int) -> None:
        self.kinds = kinds
        # The lane type, where the rule fixes it.
        self.fixed: Type | None = None
        # A rule applies only at widths that hold its literals.
        self.min_width = 0
        # A node of the pattern that has this type, or -1: the type is then `fixed`.
        self.slot = -1
        # With no slot: is it a scalar even where the root is a vector?
        self.is_scalar = False
        self.merged_into: TypeClass | None = None


@final
class FlagTerm:
    """Gives a new instruction those flags of `mask` that all the matched instructions in `slots` have."""

    def __init__(self, mask: int, slots: list[int], condition: Node | None) -> None:
        self.mask = mask
        self.slots = slots
        self.condition = condition


@final
class Node:
    """What the matcher reads comes first, to share cache lines."""

    def __init__(self, kind: int, name: str, position: int, type: TypeClass | None = None) -> None:
        self.kind: i32 = kind
        # Each node of the pattern has a slot, in preorder, for what it matched. A later mention of a name shares it.
        self.slot = -1
        # The opcode or intrinsic of an OPERATION, or the `vocabulary` code of a FUNCTION.
        self.operation: i32 = 0
        self.children = vec[Node]()
        self.type = type or TypeClass(ANY)
        self.number = 0
        self.binds = False
        # These three are for a pattern.
        self.one_use = False
        self.required_flags: i32 = 0
        self.forbidden_flags: i32 = 0
        self.predicate: Node | None = None
        # In a result.
        self.flag_terms = vec[FlagTerm]()
        # A cache, for a FLOAT.
        self.bits_by_format: dict[Format, int] | None = None
        self.name = name
        self.position = position
        # What was written after `:` or `to`: a type's name, or the variable of `type(x)`.
        self.annotation = ""
        self.same_type_as: Node | None = None
        self.alias = ""

    def is_constant(self) -> bool:
        """Is its value known while matching?"""
        if self.kind == OPERATION:
            return all(child.is_constant() for child in self.children)
        return self.kind != VALUE

    def walk(self) -> list[Node]:
        """This node and all below it, in preorder, with predicates and the conditions of flags."""
        found = [self]
        if self.predicate is not None:
            found += self.predicate.walk()
        for term in self.flag_terms:
            if term.condition is not None:
                found += term.condition.walk()
        for child in self.children:
            found += child.walk()
        return found


@final
class Rule:
    """A rule with a `for` gives one of these for each choice of its variables."""

    def __init__(self, name: str, file: RuleFile, pattern: Node, result: Node, condition: Node | None) -> None:
        self.name = name
        self.file = file
        # Where its text starts and ends in the file.
        self.start = 0
        self.end = 0
        # Which choice it is, and that choice as text: `P = slt`.
        self.choice = 0
        self.choice_text = ""
        self.pattern = pattern
        self.result = result
        self.creates_instructions = result.kind == OPERATION and not result.is_constant()
        # Includes an equation for each constant expression in the pattern, which stands there as a new constant.
        self.condition = condition
        # The nodes of the pattern that bind, by slot.
        self.slots: list[Node] = []
        self.types: list[TypeClass] = []
        self.uses_floats = False
        # The operations of the result whose operands or result differ in type, and so may not fit together.
        # Also the selects of the pattern whose condition must have as many lanes as their arms.
        self.conversions: list[Node] = []
        # Poison and undef lanes of a matched constant can be given values only if the result drops that constant.
        self.may_fill_lanes = True
        # A rule that gives a constant may choose each undef once for all its uses, and so may its analyses.
        self.same_undef = False
        # Of a user's rule: is it proved at the types that it has just matched?
        self.gate: Callable[[Bindings], bool] | None = None

    @property
    def place(self) -> str:
        line = self.file.source.count(b"\n", 0, self.start) + 1
        return f"{self.file.path}:{line}"

    @property
    def text(self) -> str:
        return self.file.source[self.start : self.end].decode(errors="replace").replace("\r\n", "\n")

    def __repr__(self) -> str:
        return f"<Rule {self.name} {self.choice_text}>"
