"""Digests of the code that says what a rule means. Code that a rule's proof cannot reach has no part in its digest."""

from __future__ import annotations

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Final, NamedTuple

from qedopt.rewrite import vocabulary

_SEMANTICS: Final = (
    "proof/semantics/floats proof/semantics/integers proof/semantics/lanes proof/semantics/operations "
    "proof/smt/terms proof/smt/floats proof/rules/contracts proof/rules/expressions proof/rules/encoding "
    "proof/rules/reals domains/predicates"
)
_SEARCH: Final = (
    "proof/smt/solver proof/rules/deciding proof/rules/strategies proof/rules/positions "
    "proof/rules/prover proof/rules/polynomials proof/smt/integer_backend proof/smt/float_laws "
    "proof/rules/serial proof/rules/rotations proof/rules/lemmas proof/rules/products"
)


class _Definition(NamedTuple):
    text: str
    mentions: set[str]


def _source(module: str) -> str:
    return (Path(__file__).parents[2] / f"{module}.py").read_text(encoding="utf-8")


def _definition(node: ast.AST, lines: list[str]) -> _Definition:
    assert isinstance(node, (ast.stmt, ast.expr))
    names = [part for part in ast.walk(node) if isinstance(part, (ast.Name, ast.Attribute))]
    mentions = {part.id if isinstance(part, ast.Name) else part.attr for part in names}
    return _Definition("\n".join(lines[node.lineno - 1 : node.end_lineno]), mentions)


@cache
def _definitions() -> dict[str, list[_Definition]]:
    """By name, whatever the module. The contract of a word goes by the word's number."""
    found: dict[str, list[_Definition]] = {}
    for module in _SEMANTICS.split():
        source = _source(module)
        lines = source.splitlines()
        for node in ast.parse(source).body:
            match node:
                case ast.AnnAssign(target=ast.Name("CONTRACTS"), value=ast.Dict(keys, values)):
                    for key, value in zip(keys, values, strict=True):
                        assert isinstance(key, ast.Attribute), "write each contract as `word.NAME: ...`"
                        found[str(getattr(vocabulary, key.attr))] = [_definition(value, lines)]
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
                    found.setdefault(name, []).append(_definition(node, lines))
                case ast.Assign([ast.Name(name)]):
                    found.setdefault(name, []).append(_definition(node, lines))
    return found


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]


@cache
def reachable_from(name: str) -> str:
    """The digest of a definition and of all that it mentions, however indirectly."""
    pending = [name]
    seen = {name}
    texts = []
    while pending:
        for definition in _definitions().get(pending.pop(), []):
            texts.append(definition.text)
            pending += definition.mentions - seen
            seen |= definition.mentions
    return digest(sorted(texts))


@cache
def of_search() -> str:
    """A proof outlasts a change in how proofs are sought. A timeout does not."""
    return digest(map(_source, _SEARCH.split()))
