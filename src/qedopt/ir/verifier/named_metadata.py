"""Rules of named metadata: module flags and identification strings."""

from __future__ import annotations

from typing import Final

from qedopt.ir.errors import InvalidIRError
from qedopt.ir.metadata import MetadataNode, ValueMetadata
from qedopt.ir.module import Module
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
        keys: set[str] = set()
        for node in nodes:
            try:
                if name == "llvm.module.flags":
                    _check_flag(node, keys, nodes)
                elif name == "llvm.ident" or name == "llvm.commandline":
                    if len(node.operands) != 1 or node.string(0) is None:
                        raise fault(f"an entry of !{name} holds one string")
            except InvalidIRError as error:
                raise located(error, node.position) from None


def _check_flag(flag: MetadataNode, keys: set[str], flags: list[MetadataNode]) -> None:
    behaviour = flag.integer(0)
    key = flag.string(1)
    if len(flag.operands) != 3 or behaviour is None or key is None:
        raise fault("a module flag holds a behaviour, a name and a value")
    require(1 <= behaviour.value <= _MINIMUM, "the behaviour of a module flag is a number from 1 to 8")
    value = flag.operands[2]
    if behaviour.value == _REQUIRE:
        if not isinstance(value, MetadataNode) or len(value.operands) != 2 or value.string(0) is None:
            raise fault("a requirement holds the name of a flag and its value")
        _check_requirement(value, flags)
        return
    if key in keys:
        raise fault(f'the module has two flags named "{key}"')
    keys.add(key)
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


def _check_requirement(requirement: MetadataNode, flags: list[MetadataNode]) -> None:
    wanted = requirement.operands[1]
    for flag in flags:
        if flag.string(1) == requirement.string(0) and len(flag.operands) == 3:
            actual = flag.operands[2]
            if isinstance(wanted, ValueMetadata) and isinstance(actual, ValueMetadata):
                if wanted.value is actual.value:
                    return
            elif wanted is actual or (flag.string(2) is not None and flag.string(2) == requirement.string(1)):
                return
    raise fault(f'the module lacks the required value of the flag "{requirement.string(0)}"')
