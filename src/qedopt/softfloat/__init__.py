"""IEEE 754 arithmetic on bit patterns, for any binary format, without the host's floating point.

Every run imports this package, so it loads only the basics. The rest is in the modules `comparison`, `scaling`,
`text` and `elementary`.
"""

from qedopt.softfloat.arithmetic import add, div, fma, fmod, mul, remainder, sqrt, sub
from qedopt.softfloat.conversion import convert, from_integer, round_to_integral, to_integer
from qedopt.softfloat.formats import BFLOAT16, BINARY16, BINARY32, BINARY64, BINARY128, X87, Format, Rounding, Status

__all__ = [
    "BFLOAT16",
    "BINARY16",
    "BINARY32",
    "BINARY64",
    "BINARY128",
    "X87",
    "Format",
    "Rounding",
    "Status",
    "add",
    "convert",
    "div",
    "fma",
    "fmod",
    "from_integer",
    "mul",
    "remainder",
    "round_to_integral",
    "sqrt",
    "sub",
    "to_integer",
]
