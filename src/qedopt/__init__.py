"""LLVM's middle end in Python, with proofs. docs/api.md lists what is public."""

import importlib

# Not from `typing`, which the command imports only once the collector is off.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from qedopt.api.building import Builder
    from qedopt.api.editing import add_block, constant, declare, erase, replace_uses, set_flags, set_operand
    from qedopt.api.explaining import explain
    from qedopt.api.matching import Match, match
    from qedopt.api.modules import load, parse, to_bitcode, verify
    from qedopt.api.pipelines import PassError, optimize, register_pass
    from qedopt.api.proving import check, prove
    from qedopt.driver.runner import InternalError
    from qedopt.ir.block import Block
    from qedopt.ir.constants import Constant, ConstantFloat, ConstantInt
    from qedopt.ir.errors import InputError, RuleError, SourceError
    from qedopt.ir.function import Function
    from qedopt.ir.globals import GlobalVariable
    from qedopt.ir.instruction import Instruction
    from qedopt.ir.layout import DataLayout
    from qedopt.ir.module import Module
    from qedopt.ir.types import Type
    from qedopt.ir.values import Argument, Value
    from qedopt.proof.verdict import Verdict
else:

    def __getattr__(name: str) -> object:
        """Imports on first use: every run of the command starts here, and needs few of these."""
        if name in ("analysis", "softfloat"):
            return importlib.import_module(f"{__name__}.{name}")
        for home, names in _HOMES.items():
            if name in names.split():
                globals()[name] = getattr(importlib.import_module(f"{__name__}.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__", "analysis", "softfloat"]


_HOMES = {
    "api.building": "Builder",
    "api.editing": "add_block constant declare erase replace_uses set_flags set_operand",
    "api.explaining": "explain",
    "api.matching": "Match match",
    "api.modules": "load parse to_bitcode verify",
    "api.pipelines": "PassError optimize register_pass",
    "api.proving": "check prove",
    "driver.runner": "InternalError",
    "ir.block": "Block",
    "ir.constants": "Constant ConstantFloat ConstantInt",
    "ir.errors": "InputError RuleError SourceError",
    "ir.function": "Function",
    "ir.globals": "GlobalVariable",
    "ir.instruction": "Instruction",
    "ir.layout": "DataLayout",
    "ir.module": "Module",
    "ir.types": "Type",
    "ir.values": "Argument Value",
    "proof.verdict": "Verdict",
}

__version__ = "0.1.0"
__all__ = [
    "Argument",
    "Block",
    "Builder",
    "Constant",
    "ConstantFloat",
    "ConstantInt",
    "DataLayout",
    "Function",
    "GlobalVariable",
    "InputError",
    "Instruction",
    "InternalError",
    "Match",
    "Module",
    "PassError",
    "RuleError",
    "SourceError",
    "Type",
    "Value",
    "Verdict",
    "add_block",
    "check",
    "constant",
    "declare",
    "erase",
    "explain",
    "load",
    "match",
    "optimize",
    "parse",
    "prove",
    "register_pass",
    "replace_uses",
    "set_flags",
    "set_operand",
    "to_bitcode",
    "verify",
]
