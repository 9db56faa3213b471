"""Completes a parsed rule: binds its names to slots, and infers which of its nodes share a type."""

from __future__ import annotations

from typing import Final, NoReturn, final

from librt.vecs import vec

from qedopt.domains import predicates
from qedopt.ir import intrinsics, types
from qedopt.ir import opcodes as op
from qedopt.ir.types import Type
from qedopt.ir.values import is_among
from qedopt.rewrite import operations, syntax, vocabulary
from qedopt.rewrite.shapes import conjuncts_of
from qedopt.rewrite.syntax import ANY, FLOATS, INTEGERS, POINTERS, Node, Rule, TypeClass
from qedopt.softfloat import text as decimal
from qedopt.softfloat.formats import BINARY128, Rounding

_MAX_COMMUTING: Final = 10
_KINDS: Final = {
    "T": INTEGERS,
    "U": INTEGERS,
    "F": FLOATS,
    "G": FLOATS,
    "N": INTEGERS | FLOATS,
    "M": INTEGERS | FLOATS,
    "X": INTEGERS | POINTERS,
    "C": INTEGERS | FLOATS | POINTERS,
    "A": ANY,
    "Z": ANY,
    "int": INTEGERS,
    "fp": FLOATS,
    "ptr": POINTERS,
}


def complete(rule: Rule) -> None:
    """Raises SourceError."""
    _Binder(rule).bind()
    _Typer(rule).infer()
    for node in rule.slots:
        if node.kind == syntax.OPERATION and node.operation == op.SELECT and _may_choose_by_lane(rule, node):
            rule.conversions.append(node)


def _below(rule: Rule) -> list[Node]:
    """Every node outside the pattern."""
    return rule.result.walk() + ([] if rule.condition is None else rule.condition.walk())


def _unread(nodes: list[Node]) -> list[Node]:
    """The values that are asked only for their type or their uses."""
    words = (vocabulary.WIDTH_OF, vocabulary.HAS_ONE_USE, vocabulary.IS_VECTOR, vocabulary.MAY_RETYPE)
    asking = [node for node in nodes if node.kind == syntax.FUNCTION and node.operation in words]
    return [child for node in asking for child in node.children]


@final
class _Binder:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.names: dict[str, Node] = {}
        self.equations: list[Node] = []

    def bind(self) -> None:
        rule = self.rule
        if rule.pattern.kind != syntax.OPERATION:
            rule.file.fail("a pattern must start with an operation", rule.pattern.position)
        self.pattern(rule.pattern)
        if len([node for node in rule.slots if operations.commutes(node.operation)]) > _MAX_COMMUTING:
            rule.file.fail(f"at most {_MAX_COMMUTING} operations of a pattern may commute", rule.pattern.position)
        for equation in reversed(self.equations):
            both = rule.condition
            rule.condition = equation if both is None else _function(vocabulary.BOTH, equation, both)
        # Other uses can see what a freeze chose.
        has_freeze = any(node.kind == syntax.OPERATION and node.operation == op.FREEZE for node in rule.slots)
        rule.may_fill_lanes = not has_freeze
        rule.same_undef = rule.result.is_constant() and not has_freeze
        outside = _below(rule)
        unread = _unread(outside)
        for node in outside:
            if node.kind in (syntax.VALUE, syntax.CONSTANT, syntax.PREDICATE_VARIABLE):
                self.refer(node)
            if node in unread:
                continue
            if node.kind == syntax.VALUE and any(part.is_constant() for part in _reads(rule, [node])):
                rule.may_fill_lanes = False
            if node.kind == syntax.VALUE and node.slot == 0 and node in rule.result.walk():
                rule.file.fail("the result cannot use the instruction that it replaces", node.position)
        for node in rule.pattern.walk() + outside:
            if node.same_type_as is not None:
                self.refer(node.same_type_as)

    def refer(self, node: Node) -> None:
        bound = self.names.get(node.name)
        if bound is None:
            self.rule.file.fail(f"the pattern has no '{node.name}'", node.position)
        node.slot = bound.slot

    def pattern(self, node: Node) -> None:
        rule = self.rule
        if node.kind in (syntax.VALUE, syntax.CONSTANT) and node.name in self.names:
            self.refer(node)
            return
        node.slot = len(rule.slots)
        node.binds = True
        rule.slots.append(node)
        if node.kind in (syntax.VALUE, syntax.CONSTANT):
            self.names[node.name] = node
        predicate = node.predicate
        if predicate is not None:
            for part in predicate.walk():
                if part.kind != syntax.PREDICATE_VARIABLE:
                    continue
                if part is predicate and part.name not in self.names:
                    part.binds = True
                    part.slot = node.slot
                    self.names[part.name] = part
                self.refer(part)
        for index, child in enumerate(node.children):
            if child.kind == syntax.FUNCTION:
                node.children[index] = self.stand_in(child)
            self.pattern(node.children[index])
        if node.alias:
            if node.alias in self.names:
                rule.file.fail(f"'{node.alias}' already names something else", node.position)
            self.names[node.alias] = node

    def stand_in(self, expression: Node) -> Node:
        """A constant expression in a pattern matches any constant that is then found equal to it."""
        name = f"{syntax.STAND_IN}{len(self.equations)}"
        equation = _function(vocabulary.COMPARE, Node(syntax.CONSTANT, name, expression.position), expression)
        equation.number = predicates.EQ
        self.equations.append(equation)
        return Node(syntax.CONSTANT, name, expression.position)


def _reads(rule: Rule, nodes: list[Node]) -> dict[Node, int]:
    """These and the operands below them, with names looked up, and whether each is read once or twice and more."""
    found: dict[Node, int] = {}
    waiting = list(nodes)
    while waiting:
        node = waiting.pop()
        node = rule.slots[node.slot] if node.kind == syntax.VALUE else node
        if found.get(node, 0) < 2:
            found[node] = found.get(node, 0) + 1
            waiting += list(node.children) if node.kind == syntax.OPERATION else []
    return found


def _may_choose_by_lane(rule: Rule, select: Node) -> bool:
    """Might a proof for one lane settle the condition of this select to suit that lane? A scalar serves them all."""
    below = _reads(rule, [select.children[0]])
    if any(node.type is select.type for node in below):
        return False
    result = rule.result
    is_arm = result.kind == syntax.VALUE and any(arm.slot == result.slot for arm in select.children[1:])
    if is_arm and select is rule.pattern and select.children[0].kind == syntax.KEYWORD:
        return False
    freezes = [node for node in rule.slots[1:] if node.kind == syntax.OPERATION and node.operation == op.FREEZE]
    reads = _reads(rule, [result, *freezes])
    asked = [
        node for node in conjuncts_of(rule.condition) if node.operation in (vocabulary.NOUNDEF, vocabulary.NOT_UNDEF)
    ]
    for node in below:
        if node.kind == syntax.VALUE:
            if reads.get(node, 0) > 1 and not any(each.children[0].slot == node.slot for each in asked):
                return True
        elif node.kind == syntax.OPERATION:
            if operations.may_choose(node.operation) and (node.operation != op.SELECT or node.type.kinds & FLOATS):
                return True
        elif node.name == "undef":
            return True
    return False


def _function(code: int, left: Node, right: Node) -> Node:
    node = Node(syntax.FUNCTION, vocabulary.ENTRIES[code][0], right.position)
    node.operation = code
    node.children = vec[Node]([left, right])
    return node


def _find(type: TypeClass) -> TypeClass:
    while type.merged_into is not None:
        type = type.merged_into
    return type


def _fixed(lane: Type) -> TypeClass:
    made = TypeClass(INTEGERS if lane.is_integer else FLOATS)
    made.fixed = lane
    return made


def _named_type(name: str) -> TypeClass | None:
    if name in ("int", "fp", "ptr"):
        return TypeClass(_KINDS[name])
    if name[0] == "i" and name[1:].isdigit() and len(name) < 7 and int(name[1:]):
        return _fixed(types.integer(int(name[1:])))
    lane = types.BY_KEYWORD.get(name)
    return _fixed(lane) if lane is not None and lane.format is not None else None


@final
class _Typer:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    def fail(self, message: str, node: Node) -> NoReturn:
        self.rule.file.fail(message, node.position)

    def unify(self, node: Node, other: TypeClass) -> None:
        kept = _find(node.type)
        other = _find(other)
        if kept is other:
            return
        clash = kept.fixed is not None and other.fixed is not None and kept.fixed is not other.fixed
        kept.kinds &= other.kinds
        if clash or not kept.kinds:
            self.fail("this cannot have the type that it needs here", node)
        kept.fixed = kept.fixed or other.fixed
        kept.min_width = max(kept.min_width, other.min_width)
        kept.is_scalar |= other.is_scalar
        other.merged_into = kept

    def infer(self) -> None:
        rule = self.rule
        everything = rule.pattern.walk() + _below(rule)
        for node in everything:
            self.constrain(node)
        self.unify(rule.result, rule.pattern.type)
        if rule.condition is not None:
            self.require_constant(rule.condition)
            self.unify(rule.condition, _fixed(types.I1))
        for node in everything:
            node.type = _find(node.type)
        for node in reversed(rule.slots):
            node.type.slot = node.slot
        for node in everything:
            self.settle(node)
        for node in rule.result.walk():
            if node.kind == syntax.OPERATION:
                mixes = any(child.type is not node.type or child.type.is_scalar for child in node.children)
                if mixes or node.operation == intrinsics.BSWAP:
                    rule.conversions.append(node)
        for node in everything:
            self.settle_predicates(node)

    def settle_predicates(self, node: Node) -> None:
        """Those that this node takes. `ult` is one of icmp or of fcmp, as the node needs."""
        if node.predicate is not None:
            self.check_predicates(node.predicate, node.operation)
        elif node.kind != syntax.FUNCTION:
            return
        elif node.operation == vocabulary.INCLUDES:
            for child in node.children:
                self.check_predicates(child, op.FCMP)
        elif node.operation in (vocabulary.KNOWN, vocabulary.HOLDS):
            compared = node.children[1].type
            if compared.kinds != FLOATS:
                compared.kinds &= ~FLOATS
            self.check_predicates(node.children[0], op.FCMP if compared.kinds == FLOATS else op.ICMP)
        elif vocabulary.IS_SIGNED <= node.operation <= vocabulary.IS_EQUALITY:
            is_set = any(len(part.children) == 2 for part in node.children[0].walk())
            _fold_predicate(node.children[0], op.FCMP if is_set else op.ICMP)

    def check_predicates(self, node: Node, compare: int) -> None:
        _fold_predicate(node, compare)
        for part in node.walk():
            self.check_predicate(part, compare)

    def constrain(self, node: Node) -> None:
        if node.kind in (syntax.VALUE, syntax.CONSTANT):
            self.unify(node, self.rule.slots[node.slot].type)
            self.unify(node, TypeClass(ANY if node.kind == syntax.VALUE else INTEGERS | FLOATS))
        elif node.kind == syntax.INTEGER:
            literal = TypeClass(INTEGERS)
            literal.min_width = node.number.bit_length() if node.number >= 0 else (~node.number).bit_length() + 1
            self.unify(node, literal)
        elif node.kind == syntax.FLOAT:
            self.check_float(node)
            self.unify(node, TypeClass(FLOATS))
        elif node.kind == syntax.KEYWORD and node.name == "null":
            self.unify(node, TypeClass(POINTERS))
        elif node.kind == syntax.OPERATION:
            self.apply(node, operations.signature(node.operation))
            for term in node.flag_terms:
                if term.condition is not None:
                    self.require_constant(term.condition)
                    self.unify(term.condition, _fixed(types.I1))
        elif node.kind == syntax.FUNCTION:
            self.apply(node, [vocabulary.ENTRIES[node.operation][1][0], *vocabulary.parameters(node.operation)])
        if node.same_type_as is not None:
            self.unify(node, self.rule.slots[node.same_type_as.slot].type)
        if node.annotation:
            named = _named_type(node.annotation)
            if named is None:
                self.fail(f"there is no type '{node.annotation}'", node)
            self.unify(node, named)

    def check_float(self, node: Node) -> None:
        try:
            decimal.parse(BINARY128, node.name, Rounding.NEAREST_EVEN)
        except ValueError:
            self.fail("this is not a number", node)

    def require_constant(self, node: Node) -> None:
        if node.kind not in (syntax.CONSTANT, syntax.INTEGER, syntax.FUNCTION):
            self.fail("expected a constant or a condition: only analyses can ask about other values", node)

    def apply(self, node: Node, signature: list[str]) -> None:
        letters: dict[str, TypeClass] = {}
        for part, letter in zip([node, *node.children], signature, strict=True):
            if letter == "p" or letter == "k":
                continue
            if node.kind == syntax.FUNCTION and part is not node:
                if not letter.startswith("v"):
                    self.require_constant(part)
                elif part.kind == syntax.OPERATION:
                    self.fail("name this in the pattern, as in `a@(add x, y)`, and use the name here", part)
            letter = letter.removeprefix("v")
            if letter in _KINDS:
                self.unify(part, letters.setdefault(letter, TypeClass(_KINDS[letter])))
            elif letter == "B" or letter == "b":
                self.unify(part, _fixed(types.I1))
            else:
                immediate = _fixed(types.integer(int(letter[1:])))
                immediate.is_scalar = True
                self.require_constant(part)
                self.unify(part, immediate)

    def settle(self, node: Node) -> None:
        if node.kind >= syntax.PREDICATE or (
            node.kind == syntax.FUNCTION and vocabulary.gives_predicate(node.operation)
        ):
            return
        rule = self.rule
        type = node.type
        if type.slot < 0 and type.fixed is None:
            if node.kind == syntax.OPERATION or type.kinds != INTEGERS or _is_operand(rule.result, node):
                self.fail("nothing fixes the type of this: add `to type(x)` or `:type(x)`", node)
            # Arithmetic on widths alone.
            type.fixed = types.I64
            type.is_scalar = True
            for other in _below(rule):
                if other.type is type and other.kind == syntax.FUNCTION and other.operation == vocabulary.WIDTH:
                    other.operation = vocabulary.WIDTH_OF
                    other.children = vec[Node]([Node(syntax.VALUE, "", other.position)])
                    other.children[0].slot = 0
                    other.children[0].type = rule.pattern.type
        if type.fixed is not None and type.fixed.width < type.min_width:
            self.fail(f"a number here does not fit in {type.fixed}", node)
        if type not in rule.types:
            rule.types.append(type)
        rule.uses_floats |= type.kinds == FLOATS

    def check_predicate(self, node: Node, compare: int) -> None:
        if node.kind == syntax.PREDICATE:
            names = predicates.ICMP_BY_NAME if compare == op.ICMP else predicates.FCMP_BY_NAME
            if node.name not in names:
                self.fail(f"'{node.name}' is not a predicate of {op.NAMES[compare]}", node)
            node.number = names[node.name]
        elif node.kind == syntax.FUNCTION and node.operation in (vocabulary.MEET, vocabulary.JOIN):
            if compare != op.FCMP:
                self.fail(f"'{node.name}' is for the predicates of fcmp", node)
        elif node.kind == syntax.PREDICATE_VARIABLE and self.rule.slots[node.slot].operation != compare:
            self.fail(f"'{node.name}' is not a predicate of {op.NAMES[compare]}", node)


def _fold_predicate(node: Node, compare: int) -> None:
    """Works out `inverse(ult)` and the like, in place."""
    if node.kind == syntax.PREDICATE and compare == op.FCMP:
        node.number = predicates.FCMP_BY_NAME.get(node.name, node.number)
    for child in node.children:
        _fold_predicate(child, compare)
    if len(node.children) == 1 and node.children[0].kind == syntax.PREDICATE:
        node.number = vocabulary.transform_predicate(node.operation, node.children[0].number)
        node.name = predicates.name(node.number)
        node.kind = syntax.PREDICATE
        node.operation = 0
        node.children = vec[Node]()


def _is_operand(result: Node, node: Node) -> bool:
    return any(part.kind == syntax.OPERATION and is_among(node, list(part.children)) for part in result.walk())
