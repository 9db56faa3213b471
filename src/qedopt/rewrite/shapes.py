"""The forms that a pattern can take, one for each way of commuting it, as the decision tree sees them.

A path leads to a value: the root is path 1, and operand i below path p is 4p + i. A test asks one thing about the value
at a path, and gives a key. A shape maps tests to the keys that they must give.
"""

from __future__ import annotations

from typing import Final

from mypy_extensions import i64

from qedopt.domains import predicates
from qedopt.ir import opcodes as op
from qedopt.ir import types
from qedopt.ir.constants import ConstantAggregate, ConstantFloat, ConstantInt, ConstantZero, Poison, Undef
from qedopt.ir.instruction import Instruction
from qedopt.ir.types import Type
from qedopt.rewrite import operations, syntax, vocabulary
from qedopt.rewrite.bindings import Bindings
from qedopt.rewrite.conditions import evaluate
from qedopt.rewrite.syntax import Node, Rule, TypeClass

ROOT: Final = 1
# The least width of a usual integer.
USUAL_WIDTH: Final = 8
_PATH_BITS: Final = 8
_MAX_PATH: Final = 1 << _PATH_BITS

# What a test asks. Tests run in the order of their numbers, so a path is known to exist before it is followed.
KIND: Final = 0
PREDICATE: Final = 1
FLAGS: Final = 2
TYPE: Final = 3
# And from here on, whether it is the value at another path: that path is added to this.
SAME_AS: Final = 4
_ASPECT_BITS: Final = _PATH_BITS + 1
_LAST: Final = 1 << (_ASPECT_BITS + _PATH_BITS)

# The key of an instruction is twice its operation, and one more if it has one use. These are the keys of other
# values, negated. A pattern asks for a set of them.
_ZERO: Final = 1
_ONE: Final = 2
_ALL_ONES: Final = 4
_TRUE: Final = 8
_OTHER_INTEGER: Final = 16
_FLOAT: Final = 32
_LANES: Final = 64
_NULL: Final = 128
_UNDEF: Final = 256
_POISON: Final = 512
_POWER_OF_TWO: Final = 1024
_SIGN_BIT: Final = 2048
_ANYTHING_ELSE: Final = 4096
# What a pattern asks for where any value will do that is not a plain constant.
_NO_NUMBER: Final = 0
_LITERALS: Final = {0: _ZERO, 1: _ONE | _TRUE, -1: _ALL_ONES | _TRUE}
_KEYWORDS: Final = {"null": _NULL, "undef": _UNDEF, "poison": _POISON}

# The flags of integer operations. The others are rare enough to leave to the matcher.
_FLAG_BITS: Final = 6
TESTED_FLAGS: Final = (1 << _FLAG_BITS) - 1
# Enough to tell apart the predicates of one opcode.
_PREDICATE_MASK: Final = 15
# A kind of type, beside those of `syntax`.
_BOOLEANS: Final = syntax.ANY + 1
_MIRROR_BLIND: Final = (vocabulary.IS_EQUALITY, vocabulary.IS_SIGNED, vocabulary.IS_UNSIGNED)


def _test(path: int, aspect: int) -> int:
    return (path << _ASPECT_BITS) + aspect + (_LAST if aspect >= SAME_AS else 0)


def path_of(test: i64) -> i64:
    return test >> _ASPECT_BITS & _MAX_PATH - 1


def aspect_of(test: i64) -> i64:
    return test & (1 << _ASPECT_BITS) - 1


def kind_key(value: object) -> i64:
    if isinstance(value, Instruction):
        operation = value.operation
        if not operations.may_have_rules(operation):
            # One key for all that no pattern can name keeps the tree small.
            return -_ANYTHING_ELSE
        return 2 * i64(operation) + i64(value.use_count == 1)
    if isinstance(value, ConstantInt):
        if value.signed == -1:
            return -_TRUE if value.type.width == 1 else -_ALL_ONES
        if 0 <= value.signed <= 1:
            return -_ONE if value.signed else -_ZERO
        if value.value & (value.value - 1):
            return -_OTHER_INTEGER
        return -_POWER_OF_TWO if value.signed > 0 else -_SIGN_BIT
    if isinstance(value, ConstantZero):
        return -_NULL
    if isinstance(value, ConstantFloat):
        return -_FLOAT
    if isinstance(value, ConstantAggregate):
        return -_LANES
    return -_UNDEF if isinstance(value, Undef) else -_POISON if isinstance(value, Poison) else -_ANYTHING_ELSE


def type_key(type: Type) -> i64:
    if type.lane_kind == types.INTEGER:
        return _BOOLEANS if type.width == 1 else syntax.INTEGERS
    if type.lane_kind == types.POINTER:
        return syntax.POINTERS
    return syntax.OTHERS if type.format is None else syntax.FLOATS


def _type_keys(wanted: TypeClass) -> int:
    if wanted.fixed is not None:
        return type_key(wanted.fixed)
    return wanted.kinds | (_BOOLEANS if wanted.kinds & syntax.INTEGERS and wanted.min_width <= 1 else 0)


def accepts(aspect: i64, wanted: i64, key: i64) -> bool:
    if aspect == KIND and wanted == _NO_NUMBER:
        return key > 0 or key == -_ANYTHING_ELSE
    if aspect == KIND:
        return -wanted & -key != 0 if wanted < 0 and key < 0 else wanted >= 0 and (key == wanted or key == wanted | 1)
    if aspect == FLAGS:
        return key & (wanted >> _FLAG_BITS) == wanted & TESTED_FLAGS
    if aspect == PREDICATE:
        return wanted >> (key & _PREDICATE_MASK) & 1 == 1
    return wanted & key != 0 if aspect == TYPE else wanted == key


def shape_of(rule: Rule, swaps: int) -> dict[int, int]:
    shape: dict[int, int] = {}
    _describe(rule.pattern, ROOT, swaps, conjuncts_of(rule.condition), shape, {})
    del shape[_test(ROOT, KIND)]
    if rule.pattern.predicate is None:
        _describe_type(rule.pattern, ROOT, shape)
    return shape


def _describe_type(node: Node, path: int, shape: dict[int, int]) -> None:
    """Few rules are about booleans or pointers alone, but they are the ones that would be tried most in vain."""
    keys = _type_keys(node.type)
    if keys in (_BOOLEANS, syntax.POINTERS) and path < _MAX_PATH:
        shape[_test(path, TYPE)] = keys


def is_flat(rule: Rule) -> bool:
    """Does the pattern only name the root and its operands, each in its own slot, at all the usual integer types?"""
    pattern = rule.pattern
    code = pattern.operation
    if rule.uses_floats or not (op.is_integer_binary(code) or code == op.ICMP or op.TRUNC <= code <= op.SEXT):
        return False
    for node in rule.slots:
        if node is not pattern and node.kind == syntax.OPERATION:
            return False
        if node is not pattern or node.operation != op.ICMP:
            if node.type.fixed is not None or node.type.min_width > USUAL_WIDTH:
                return False
    return len(rule.slots) == 1 + len(pattern.children)


def conjuncts_of(condition: Node | None) -> list[Node]:
    if condition is not None and condition.kind == syntax.FUNCTION and condition.operation == vocabulary.BOTH:
        return conjuncts_of(condition.children[0]) + conjuncts_of(condition.children[1])
    return [] if condition is None else [condition]


def _is_call(node: Node, word: int) -> bool:
    return node.kind == syntax.FUNCTION and node.operation == word


def _mentions_only_predicate(node: Node, slot: int) -> bool:
    if node.kind == syntax.FUNCTION:
        is_logic = vocabulary.BOTH <= node.operation <= vocabulary.IS_EQUALITY
        return is_logic and all(_mentions_only_predicate(child, slot) for child in node.children)
    return node.kind == syntax.PREDICATE_VARIABLE and node.slot == slot


def _allowed_predicates(compare: Node, wanted: Node, conjuncts: list[Node]) -> list[int]:
    """As the pattern sees them. It is empty if any will do."""
    if wanted.kind == syntax.PREDICATE:
        return [wanted.number]
    demands = [conjunct for conjunct in conjuncts if _mentions_only_predicate(conjunct, compare.slot)]
    bindings = Bindings()
    bindings.make_room(compare.slot + 1)
    allowed: list[int] = []
    for predicate in predicates.ICMP_BY_NAME.values() if demands and compare.operation == op.ICMP else []:
        bindings.predicates[compare.slot] = predicate
        if all(evaluate(demand, bindings) for demand in demands):
            allowed.append(predicate)
    return allowed


def _describe(
    node: Node, path: int, swaps: int, conjuncts: list[Node], shape: dict[int, int], places: dict[int, int]
) -> None:
    if path >= _MAX_PATH:
        return
    if node.kind != syntax.VALUE and node.kind != syntax.OPERATION:
        shape[_test(path, KIND)] = -_constant_kinds(node, conjuncts)
        return
    other = places.setdefault(node.slot, path)
    if other != path:
        shape[_test(max(path, other), SAME_AS + min(path, other))] = 1
    if node.kind == syntax.VALUE:
        for denied in [conjunct.children[0] for conjunct in conjuncts if _is_call(conjunct, vocabulary.NOT)]:
            if _is_call(denied, vocabulary.IS_CONSTANT) and denied.children[0].slot == node.slot:
                shape[_test(path, KIND)] = _NO_NUMBER
        return
    shape[_test(path, KIND)] = 2 * node.operation + (1 if node.one_use else 0)
    mentioned = (node.required_flags | node.forbidden_flags) & TESTED_FLAGS
    if mentioned:
        shape[_test(path, FLAGS)] = mentioned << _FLAG_BITS | node.required_flags & TESTED_FLAGS
    swapped = swaps >> node.slot & 1 == 1
    allowed = [] if node.predicate is None else _allowed_predicates(node, node.predicate, conjuncts)
    if allowed:
        keys = [predicates.swapped(each) if swapped else each for each in allowed]
        shape[_test(path, PREDICATE)] = sum([1 << (key & _PREDICATE_MASK) for key in keys])
    if node.operation == op.ICMP or op.is_cast(node.operation):
        _describe_type(node.children[0], 4 * path, shape)
    for index, child in enumerate(node.children):
        _describe(child, 4 * path + (1 - index if swapped and index < 2 else index), swaps, conjuncts, shape, places)


def _constant_kinds(node: Node, conjuncts: list[Node]) -> int:
    if node.kind == syntax.KEYWORD:
        return _KEYWORDS[node.name]
    if node.kind == syntax.FLOAT:
        return _FLOAT | _LANES
    if node.kind == syntax.INTEGER:
        return _LITERALS.get(node.number, _OTHER_INTEGER | _ALL_ONES | _POWER_OF_TWO | _SIGN_BIT) | _LANES
    for conjunct in conjuncts:
        if len(conjunct.children) and conjunct.children[0].kind == node.kind and conjunct.children[0].slot == node.slot:
            if _is_call(conjunct, vocabulary.IS_POWER_OF_TWO):
                return _ONE | _TRUE | _POWER_OF_TWO | _SIGN_BIT | _LANES
            if _is_call(conjunct, vocabulary.COMPARE) and conjunct.number == predicates.EQ:
                if _is_call(conjunct.children[1], vocabulary.INT_MIN):
                    return _TRUE | _SIGN_BIT | _LANES
    return _ZERO | _ONE | _ALL_ONES | _TRUE | _POWER_OF_TWO | _SIGN_BIT | _OTHER_INTEGER | _FLOAT | _LANES


def commutations(rule: Rule) -> list[int]:
    """Each way of commuting the pattern that can match something new, as a bit for each swapped slot."""
    ways = [0]
    for node in rule.slots:
        if node.kind == syntax.OPERATION and operations.commutes(node.operation) and _order_matters(rule, node):
            ways += [way | 1 << node.slot for way in ways]
    return ways


def _order_matters(rule: Rule, node: Node) -> bool:
    left = node.children[0]
    right = node.children[1]
    if right.is_constant() and not left.is_constant():
        # instcombine puts constants on the right before it looks at their users, and at the root before any rule.
        return node is rule.pattern and not rule.creates_instructions
    if left.kind != syntax.VALUE or right.kind != syntax.VALUE:
        return True
    if left.slot == right.slot:
        return node.predicate is not None
    if node.predicate is not None and _tells_sides_apart(rule, node.predicate):
        return True
    if not left.binds or not right.binds:
        return True
    if any(not part.binds and part.slot in (left.slot, right.slot) for part in rule.pattern.walk()):
        return True
    condition = rule.condition
    return condition is not None and _spell(condition, -1, -1) != _spell(condition, left.slot, right.slot)


def _tells_sides_apart(rule: Rule, predicate: Node) -> bool:
    """A variable does not, if it stands for any predicate and its mirror image alike."""
    if predicate.kind == syntax.PREDICATE:
        return predicate.name not in ("eq", "ne")
    if not predicate.binds or any(_is_mention(part, predicate) for part in rule.pattern.walk()):
        return True
    for part in [] if rule.condition is None else rule.condition.walk():
        if any(_is_mention(child, predicate) for child in part.children) and part.operation not in _MIRROR_BLIND:
            return True
    return False


def _is_mention(node: Node, variable: Node) -> bool:
    return node is not variable and node.kind == syntax.PREDICATE_VARIABLE and node.slot == variable.slot


def _spell(node: Node, first: int, second: int) -> str:
    """A condition with two slots exchanged, spelled so that the order of symmetric operands does not show."""
    if node.kind == syntax.VALUE:
        return str(second if node.slot == first else first if node.slot == second else node.slot)
    children = conjuncts_of(node) if _is_call(node, vocabulary.BOTH) else list(node.children)
    parts = [_spell(child, first, second) for child in children]
    if node.kind == syntax.FUNCTION and vocabulary.is_symmetric(node.operation):
        parts.sort()
    return f"{node.name}:{node.number}({','.join(parts)})"
