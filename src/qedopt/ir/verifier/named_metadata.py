"""Rules of named metadata: module flags and identification strings."""

from __future__ import annotations

from typing import Final

from qedopt.ir.errors import InvalidIRError
from qedopt.ir.metadata import Metadata, MetadataNode
from qedopt.ir.module import Module
from qedopt.ir.printing.nodes import NodeNumbers
from qedopt.ir.verifier.debug_nodes import check_reachable_nodes
from qedopt.ir.verifier.faults import fault, located, require

# How the linker merges a module flag.
_REQUIRE: Final = 3
_APPEND: Final = 5
_APPEND_UNIQUE: Final = 6
_MAXIMUM: Final = 7
_MINIMUM: Final = 8
_NUMERIC_FLAGS: Final = ["wchar_size", "SemanticInterposition"]


def check_named_metadata(module: Module) -> None:
    for name, nodes in module.named_metadata.items():
        if not name.startswith("llvm.dbg.") and name != "llvm.gcov":
            check_reachable_nodes(nodes)
        values: dict[str, Metadata | None] = {}
        for node in nodes:
            try:
                if name == "llvm.module.flags":
                    _check_flag(node, values)
                elif name == "llvm.ident" or name == "llvm.commandline":
                    if len(node.operands) != 1 or node.string(0) is None:
                        raise fault(f"an entry of !{name} holds one string")
            except InvalidIRError as error:
                raise located(error, node.position) from None
        if name == "llvm.module.flags":
            _check_requirements(nodes, values)


def _check_flag(flag: MetadataNode, values: dict[str, Metadata | None]) -> None:
    behaviour = flag.integer(0)
    key = flag.string(1)
    if len(flag.operands) != 3 or behaviour is None or key is None:
        raise fault("a module flag holds a behaviour, a name and a value")
    require(1 <= behaviour.value <= _MINIMUM, "the behaviour of a module flag is a number from 1 to 8")
    value = flag.operands[2]
    if behaviour.value == _REQUIRE:
        if not isinstance(value, MetadataNode) or len(value.operands) != 2 or value.string(0) is None:
            raise fault("a requirement holds the name of a flag and its value")
        return
    if key in values:
        raise fault(f'the module has two flags named "{key}"')
    values[key] = value
    if behaviour.value >= _MAXIMUM or key in _NUMERIC_FLAGS:
        number = flag.integer(2)
        require(number is not None, "the value of this module flag must be an integer")
        require(number is None or behaviour.value != _MINIMUM or number.signed >= 0, "a minimum cannot be negative")
    elif behaviour.value == _APPEND or behaviour.value == _APPEND_UNIQUE:
        require(isinstance(value, MetadataNode), "the value of this module flag must be a node")
    if key == "CG Profile" and isinstance(value, MetadataNode):
        for edge in value.operands:
            fits = isinstance(edge, MetadataNode) and len(edge.operands) == 3 and edge.integer(2) is not None
            require(fits, "an edge of the call graph profile holds two functions and a count")


def _check_requirements(flags: list[MetadataNode], values: dict[str, Metadata | None]) -> None:
    """Of flags that have the right shape. Equal nodes need not be one object, but they get one number."""
    numbers = NodeNumbers()
    for flag in flags:
        behaviour = flag.integer(0)
        requirement = flag.operands[2]
        if behaviour is not None and behaviour.value == _REQUIRE and isinstance(requirement, MetadataNode):
            key = requirement.string(0) or ""
            actual = MetadataNode("", [requirement.operands[0], values.get(key)], [])
            wanted = MetadataNode("", requirement.operands, [])
            if key not in values or numbers.number(actual) != numbers.number(wanted):
                raise InvalidIRError(f'the module lacks the required value of the flag "{key}"', flag.position)
