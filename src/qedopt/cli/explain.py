"""`qedopt explain FILE @f %v`: what is known of a value, and the rules that nearly match it."""

from __future__ import annotations

import argparse
import difflib
import sys

from qedopt.api.explaining import explanation
from qedopt.cli import status
from qedopt.cli.colour import coloured
from qedopt.cli.files import defined_function, read_input
from qedopt.cli.parsing import CommandParser
from qedopt.driver.loading import read_module
from qedopt.ir import types
from qedopt.ir.errors import InputError
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.printer import numbered_operand_text
from qedopt.ir.values import Argument
from qedopt.rewrite.parser import parse_rules
from qedopt.rewrite.tokens import RuleFile

_EPILOG = """\
example: qedopt explain in.ll @f %sum
         qedopt -O1 in.ll | qedopt explain - @f %sum"""


def _parser() -> argparse.ArgumentParser:
    parser = CommandParser(
        prog="qedopt explain",
        usage="qedopt explain [options] FILE @FUNCTION VALUE",
        description="Print what is known of a value, and what stops the folds that nearly match it.",
        epilog=_EPILOG,
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="a .ll or .bc file, or - for standard input")
    add("function", metavar="@FUNCTION")
    add("value", metavar="VALUE", help="an instruction or an argument, such as %%x or %%7")
    add("--all", action="store_true", help="list every rule of its shape, not just the nearest")
    add("--rules", action="append", default=[], metavar="FILE", help="try these rules too, without proving them")
    add("--nsz", choices=["strict", "loose"], default="strict", help="how to read nsz (default: strict)")
    return parser


def _value(function: Function, name: str) -> Instruction | Argument:
    function.number_values()
    values: list[Instruction | Argument] = [*function.arguments, *function.instructions]
    by_name = {numbered_operand_text(value): value for value in values if value.type is not types.VOID}
    wanted = "%" + name.removeprefix("%")
    found = by_name.get(wanted) or by_name.get(f'%"{wanted[1:]}"')
    if found is None:
        closest = ", ".join(difflib.get_close_matches(wanted, by_name, 3, 0.0))
        hint = f"; the closest are {closest}" if closest else ""
        raise InputError(f"{function.module.name}: error: @{function.name} has no value {wanted}{hint}")
    return found


def main(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    module = read_module(*read_input(options.file))
    module.loose_nsz = options.nsz == "loose"
    value = _value(defined_function(module, options.function), options.value)
    rules = [rule for source, path in map(read_input, options.rules) for rule in parse_rules(RuleFile(path, source))]
    print(coloured(explanation(value, rules, options.all), sys.stdout))
    return status.DONE
