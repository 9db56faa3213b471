"""Recognizing calls of the C library: by name, by signature, and only where builtins are allowed."""

from __future__ import annotations

from typing import Final

from qedopt.ir import types
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.ir.module import Module
from qedopt.ir.types import Type

# A signature is the result and then the parameters: v void, p pointer, i int, l long, q long long, z size_t,
# f float, d double, e long double, and a dot for more arguments.
_GROUPS: Final = [
    ("memcpy memmove mempcpy strncpy stpncpy strncat", "pppz"),
    ("memset memchr memrchr", "ppiz"),
    ("memccpy", "pppiz"),
    ("memcmp bcmp strncmp strncasecmp", "ippz"),
    ("bcopy", "vppz"),
    ("bzero", "vpz"),
    ("strlen wcslen", "zp"),
    ("strnlen", "zpz"),
    ("strcpy stpcpy strcat strstr strpbrk", "ppp"),
    ("strlcpy strlcat", "zppz"),
    ("strcmp strcasecmp fputs", "ipp"),
    ("strchr strrchr", "ppi"),
    ("strspn strcspn", "zpp"),
    ("strdup", "pp"),
    ("strndup realloc", "ppz"),
    ("__memcpy_chk __memmove_chk __mempcpy_chk __strncpy_chk __stpncpy_chk __strncat_chk", "pppzz"),
    ("__strlcpy_chk __strlcat_chk", "zppzz"),
    ("__memccpy_chk", "pppizz"),
    ("__memset_chk", "ppizz"),
    ("__strcpy_chk __stpcpy_chk __strcat_chk", "pppz"),
    ("malloc _Znwm _Znam _Znwj _Znaj", "pz"),
    ("calloc aligned_alloc", "pzz"),
    ("free _ZdlPv _ZdaPv", "vp"),
    ("_ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj", "vpz"),
    ("abs ffs isdigit isascii toascii putchar", "ii"),
    ("labs", "ll"),
    ("llabs", "qq"),
    ("ffsl", "il"),
    ("ffsll", "iq"),
    ("atoi puts", "ip"),
    ("atol", "lp"),
    ("atoll", "qp"),
    ("strtol strtoul", "lppi"),
    ("strtoll strtoull", "qppi"),
    ("fputc putc", "iip"),
    ("fwrite", "zpzzp"),
    ("printf", "ip."),
    ("fprintf sprintf", "ipp."),
    ("snprintf", "ipzp."),
    ("exit", "vi"),
    ("abort", "v"),
]
# Each has three forms: `x` is double, or float after the suffix f, or long double after l.
_MATH_GROUPS: Final = [
    ("fabs sqrt cbrt floor ceil trunc rint nearbyint round roundeven logb erf erfc tgamma", "xx"),
    ("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh", "xx"),
    ("exp exp2 exp10 expm1 log log2 log10 log1p", "xx"),
    ("pow atan2 hypot fmod remainder fdim fmin fmax copysign nextafter", "xxx"),
    ("fma", "xxxx"),
    ("ldexp scalbn", "xxi"),
    ("ilogb", "ix"),
    ("lround lrint", "lx"),
    ("llround llrint", "qx"),
]
_FINITE_FORMS: Final = "acos asin atan2 cosh sinh exp exp2 exp10 log log2 log10 pow".split()
_C_CONVENTIONS: Final = ["", "ccc", "arm_apcscc", "arm_aapcscc", "arm_aapcs_vfpcc"]

# The signature and, for libm, the name of the double form.
_TABLE: Final[dict[str, tuple[str, str]]] = {}


def _entry(name: str) -> tuple[str, str] | None:
    if not _TABLE:
        for names, signature in _GROUPS:
            for plain in names.split():
                _TABLE[plain] = (signature, "")
        for names, signature in _MATH_GROUPS:
            for plain in names.split():
                for suffix, letter in [("", "d"), ("f", "f"), ("l", "e")]:
                    _TABLE[plain + suffix] = (signature.replace("x", letter), plain)
                    if plain in _FINITE_FORMS:
                        _TABLE[f"__{plain}{suffix}_finite"] = _TABLE[plain + suffix]
    return _TABLE.get(name)


def library_name(call: Instruction) -> str:
    """The name of the library function that a call or invoke is sure to mean, or ""."""
    callee = call.called_function
    if callee is None or callee.intrinsic or not is_library_function(callee):
        return ""
    if call.has_function_attribute("nobuiltin") and not call.site.attributes.function.has("builtin"):
        return ""
    if call.site.convention != callee.convention or not _allows_builtin(call.function, callee.name):
        return ""
    return callee.name


def math_name(call: Instruction) -> str:
    """For a call of libm, the name of the function's double form: `sin` for `sinf`. Otherwise ""."""
    name = library_name(call)
    entry = _entry(name) if name else None
    return "" if entry is None else entry[1]


def is_library_function(function: Function) -> bool:
    """Has it the name and signature of a library function, and no body that the module itself supplies?"""
    if not function.is_declaration and function.linkage != "available_externally":
        return False
    entry = _entry(function.name)
    if entry is None or function.convention not in _C_CONVENTIONS:
        return False
    letters = entry[0].rstrip(".")
    signature = function.value_type
    if signature.variadic != (letters != entry[0]) or len(signature.members) != len(letters) - 1:
        return False
    seen: dict[str, Type] = {}
    for index, type in enumerate([signature.result, *signature.members]):
        letter = letters[index]
        if not _suits(letter, type, function.module):
            return False
        if letter != "p" and seen.setdefault(letter, type) is not type:
            return False
    return True


def can_call(caller: Function, name: str) -> bool:
    """May a pass add a call of this library function?"""
    existing = caller.module.symbols.get(name)
    if existing is not None and not (isinstance(existing, Function) and is_library_function(existing)):
        return False
    return _entry(name) is not None and caller.name != name and _allows_builtin(caller, name)


def int_type(module: Module) -> Type:
    """C's `int`."""
    return types.I16 if module.triple.startswith(("avr", "msp430")) else types.I32


def _allows_builtin(caller: Function, name: str) -> bool:
    if caller.module.triple.startswith(("amdgcn", "r600", "nvptx", "spirv", "dxil")):
        return False
    attributes = caller.attributes.function
    return attributes.string("no-builtins") is None and attributes.string("no-builtin-" + name) is None


def _suits(letter: str, type: Type, module: Module) -> bool:
    if letter == "v":
        return type is types.VOID
    if letter == "p":
        return type.kind == types.POINTER
    if letter == "i":
        return type is int_type(module)
    if letter == "l":
        return type is types.I32 or type is types.I64
    if letter == "q":
        return type is types.I64
    if letter == "z":
        return type is types.integer(module.layout.index_width())
    if letter == "e":
        return type.kind == types.FLOATING and type.width >= types.DOUBLE.width
    return type is (types.FLOAT if letter == "f" else types.DOUBLE)
