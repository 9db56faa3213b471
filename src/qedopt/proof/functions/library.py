"""What is known of the C library: the calls that are computed, what others require, and which names are its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from qedopt.evaluate.library import is_library_function, library_name, math_name
from qedopt.ir import intrinsics
from qedopt.ir import opcodes as op
from qedopt.ir.attributes import ANY_MEMORY, ANY_READ, ARGUMENT_MEMORY, READ
from qedopt.ir.function import Function
from qedopt.ir.instruction import Instruction
from qedopt.proof.functions import access, pure
from qedopt.proof.functions.annotations import require_dereferenceable
from qedopt.proof.functions.side import Side
from qedopt.proof.functions.state import State
from qedopt.proof.functions.values import Lanes, separate
from qedopt.proof.semantics import integers
from qedopt.proof.semantics.lanes import Lane, choose_lane
from qedopt.proof.smt import terms as t
from qedopt.proof.smt.table import Term
from qedopt.proof.smt.walk import subterms

# An optimizer may know more about these than their attributes say, so no counterexample may rest on them.
_NAMES: Final = frozenset(
    (
        "access atof basename chmod chown clearerr closedir ctermid fclose fdopen feof ferror fflush fgetc fgetpos "
        "fgets fileno flockfile fls flsl flsll fopen fread fscanf fseek fseeko fsetpos fstat ftell ftello funlockfile "
        "getc getchar getenv getpwnam gets gettimeofday htonl htons lchown lstat memalign mkdir mktime ntohl ntohs "
        "open opendir pclose perror popen posix_memalign pread pwrite qsort read readlink reallocf reallocarray "
        "realpath remove rename rewind rmdir scanf setbuf setvbuf sscanf stat system times tmpfile uname ungetc "
        "unlink unsetenv utime valloc vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf write "
        "cabs sincos sinpi cospi frexp modf remquo nan lgamma nexttoward scalbln fmaximum_num fminimum_num iprintf "
        "siprintf fiprintf pvalloc vec_malloc vec_calloc vec_realloc vec_free atexit _exit _Exit fork toupper tolower"
    ).split()
)
_PREFIXES: Final = ("str", "mem", "wcs", "wmem", "__", "_Zn", "_Zd", "objc_")
_EXACT_MATH: Final = "fabs floor ceil trunc rint nearbyint round roundeven copysign".split()
# How many of the first arguments are strings that are always read.
_STRINGS: Final = {
    **dict.fromkeys("strlen strchr strrchr strdup puts printf atoi".split(), 1),
    **dict.fromkeys("strcmp strcpy stpcpy strcat strstr sprintf".split(), 2),
}
_READERS: Final = (
    "strlen strnlen strcmp strncmp memcmp bcmp strchr strrchr memchr memrchr strstr strspn strcspn".split()
)
_MOST_COMPARED: Final = 32
_LONGEST_STRING: Final = 256


def is_known(function: Function) -> bool:
    name = function.name.removesuffix("_unlocked").removesuffix("64")
    return (
        is_library_function(function)
        or name in _NAMES
        or (name[-1:] in "fl" and name[:-1] in _NAMES)
        or name.startswith(_PREFIXES)
    )


def only_reads(call: Instruction) -> bool:
    """Does it read its arguments, return, and do nothing else?"""
    return library_name(call) in _READERS


def memory_effects(call: Instruction) -> int:
    return ARGUMENT_MEMORY & ANY_READ if only_reads(call) else ANY_MEMORY


def compute(side: Side, state: State, call: Instruction, arguments: Sequence[Lanes]) -> Lanes | None:
    """The result of a call that needs no event, or None after noting what the callee requires."""
    name = library_name(call)
    if not name or call.opcode != op.CALL or call.has_function_attribute("strictfp"):
        return None
    kinds = [argument.type for argument in call.arguments]
    if math_name(call) in _EXACT_MATH:
        return pure.lanewise(
            side, intrinsics.BY_STEM[math_name(call)], call.type, kinds, separate(arguments), call.flags
        )
    lanes = [argument[0] for argument in arguments]
    if name in ("abs", "labs", "llabs"):
        (result,) = integers.intrinsic(
            intrinsics.ABS, [lanes[0].bits, t.constant(1, 1)], call.type.width, side.byte_width
        )
        return (result.poisoned(lanes[0].poison),)
    if name in ("ffs", "ffsl", "ffsll"):
        position = t.resize(t.plus(integers.count_zeros(lanes[0].bits, False), 1), call.type.width)
        return (Lane(t.ite(t.is_zero(lanes[0].bits), t.constant(0, position.width), position), lanes[0].poison),)
    if name == "fwrite" and any(t.is_zero(lane.bits) is t.TRUE and lane.poison is t.FALSE for lane in lanes[1:3]):
        return (Lane(t.constant(0, call.type.width)),)
    if name == "free" and t.is_zero(lanes[0].bits) is t.TRUE and lanes[0].poison is t.FALSE:
        return ()
    one = t.constant(1, side.objects.width)
    for index in range(_STRINGS.get(name, 0)):
        require_dereferenceable(
            side, state, side.single(lanes[index], "the string"), kinds[index], one, False, "the string"
        )
    if name in ("memcmp", "bcmp", "strncmp"):
        length = t.resize(side.single(lanes[2], "the length").bits, side.objects.width)
        needed = length if name != "strncmp" else t.zero_extend(t.bit(t.not_(t.is_zero(length))), one.width)
        places = [access.check(side, state, lanes[index], kinds[index], needed, 1, READ) for index in (0, 1)]
        if name != "strncmp" and length.is_constant and length.data <= _MOST_COMPARED:
            rows = [
                [access.read(side, state, place.after(index), 1) for place in places] for index in range(length.data)
            ]
            return (_compared(side, rows, call.type.width, name == "memcmp"),)
        if places[0] == places[1] and side.is_source:
            side.approximate("memory that is compared with itself may hold poison")
            return (Lane(t.constant(0, call.type.width)),)
    return _constant_length(side, state, lanes[0], call.type.width) if name == "strlen" else None


def _compared(side: Side, rows: list[list[Lane]], width: int, has_sign: bool) -> Lane:
    """Only the sign is fixed, or for bcmp only whether it is zero."""
    size = t.zero_extend(side.pick("unspecified", width - 1), width)
    size = t.ite(t.is_zero(size), t.constant(1, width), size)
    flips = t.FALSE if has_sign else side.pick("unspecified", t.BOOLEAN)
    result = Lane(t.constant(0, width))
    flat = [lane for (lane,) in separate([(lane,) for row in rows for lane in row])]
    for left, right in reversed(list(zip(flat[::2], flat[1::2], strict=True))):
        differing = Lane(t.ite(t.ne(t.ult(left.bits, right.bits), flips), t.neg(size), size))
        result = choose_lane(t.eq(left.bits, right.bits), result, differing).poisoned(t.or_(left.poison, right.poison))
    # A library may read every byte, so it is not settled whether a later poison byte spoils the result.
    side.approximate("memcmp reads poison", t.or_(*(lane.poison for lane in flat)))
    return result


def _constant_length(side: Side, state: State, string: Lane, width: int) -> Lanes | None:
    place = access.place_of(side, side.single(string, "the string"))
    for length in range(_LONGEST_STRING):
        if side.objects.within(*place.after(length), t.constant(1, side.objects.width)) is not t.TRUE:
            break
        byte = access.read(side, state, place.after(length), 1)
        if not byte.bits.is_constant or byte.poison is not t.FALSE:
            break
        if byte.bits.data == 0:
            return (Lane(t.constant(length, width)),)
    return None


def assume_length(side: Side, state: State, call: Instruction, arguments: Sequence[Lanes], result: Lanes) -> None:
    """strlen gives 0 for the empty string only."""
    if library_name(call) == "strlen":
        place = access.place_of(side, side.single(arguments[0][0], "the string"))
        first = side.single(access.read(side, state, place, 1), "the first character")
        side.undefined_if(result[0].poison, "the string holds poison")
        # The result does not follow the choices that went into the string, so one of them could make this false.
        if not side.world.is_exact or set(side.favourable()).isdisjoint(subterms([first.bits], open_boxes=True)):
            side.assume(t.eq(t.is_zero(result[0].bits), t.is_zero(first.bits)))


def assume_allocation(side: Side, state: State, call: Instruction, arguments: Sequence[Lanes], result: Lanes) -> None:
    """What an allocator returns is null, or has the size that was asked for."""
    callee = call.called_function
    sized = call.site.attributes.function.get("allocsize") or (callee and callee.attributes.function.get("allocsize"))
    name = library_name(call)
    indices = sized.numbers if sized else {"malloc": [0], "calloc": [0, 1], "realloc": [1]}.get(name, [])
    if not indices or not call.type.is_pointer or len(result) != 1:
        return
    sizes = [arguments[index][0] for index in indices]
    if all(size.bits.is_constant and size.poison is t.FALSE for size in sizes):
        total: int = sizes[0].bits.data * (sizes[1].bits.data if len(sizes) > 1 else 1)
        if 0 < total < 1 << (side.objects.width - 1):
            length: Term = t.constant(total, side.objects.width)
            inside = access.is_dereferenceable(side, state, result[0], length, call.type.address_space)
            side.undefined_if(result[0].poison, "an allocator returns poison")
            side.undefined_if(t.not_(t.or_(side.objects.is_null(result[0]), inside)), "an allocation is too small")
    if name:
        side.undefined_if(result[0].poison, "an allocator returns poison")
