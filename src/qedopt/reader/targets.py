"""The data layout of a module that names only its target. opt fills it in too, and it decides default alignments."""

from __future__ import annotations

from typing import Final

_SEGMENTS: Final = "p270:32:32-p271:32:32-p272:64:64"
_X86_64: Final = _SEGMENTS + "-i64:64-i128:128-f80:128-n8:16:32:64-S128"
_I386: Final = "p:32:32-" + _SEGMENTS
_AARCH64: Final = "i64:64-i128:128-n32:64-S128-Fn32"
_PLAIN_64: Final = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
_WASM: Final = "p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"
_ARM: Final = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
# By architecture and system. The system is empty for ELF.
_LAYOUTS: Final = {
    "x86_64": "e-m:e-" + _X86_64,
    "x86_64 apple": "e-m:o-" + _X86_64,
    "x86_64 msvc": "e-m:w-" + _X86_64,
    "x86_64 mingw": "e-m:w-" + _X86_64,
    "i386": f"e-m:e-{_I386}-i128:128-f64:32:64-f80:32-n8:16:32-S128",
    "i386 apple": f"e-m:o-{_I386}-i128:128-f64:32:64-f80:128-n8:16:32-S128",
    "i386 msvc": f"e-m:x-{_I386}-i64:64-i128:128-f80:128-n8:16:32-a:0:32-S32",
    "i386 mingw": f"e-m:x-{_I386}-i64:64-i128:128-f80:32-n8:16:32-a:0:32-S32",
    "aarch64": f"e-m:e-{_SEGMENTS}-i8:8:32-i16:16:32-{_AARCH64}",
    "aarch64 apple": f"e-m:o-{_SEGMENTS}-{_AARCH64}",
    "aarch64 msvc": f"e-m:w-{_SEGMENTS}-p:64:64-i32:32-{_AARCH64}",
    "arm eabi": _ARM,
    "riscv32": "e-m:e-p:32:32-i64:64-n32-S128",
    "riscv64": _PLAIN_64,
    "loongarch64": _PLAIN_64,
    "bpf": _PLAIN_64,
    "wasm32": "e-m:e-p:32:32-" + _WASM,
    "wasm64": "e-m:e-p:64:64-" + _WASM,
    "powerpc64le": "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512",
    "s390x": "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64",
    "nvptx64": "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
    "amdgcn": (
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-"
        "p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-"
        "v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
    ),
}
_ARCHITECTURES: Final = {"amd64": "x86_64", "i486": "i386", "i586": "i386", "i686": "i386", "arm64": "aarch64"}


def default_layout(triple: str) -> str:
    """Empty for a target that is not in the table."""
    architecture, _, rest = triple.partition("-")
    if architecture.startswith(("armv", "thumbv")) and not architecture.endswith("eb"):
        architecture = "arm"
    # As in opt, which does not normalize the triple, the system is the third part.
    system = rest.partition("-")[2]
    key = _ARCHITECTURES.get(architecture, architecture)
    if system.startswith(("darwin", "macos", "ios", "tvos", "watchos", "xros", "visionos", "driverkit", "bridgeos")):
        key += " apple"
    elif system.startswith(("windows", "win32")) or (system.startswith("uefi") and key == "x86_64"):
        key += " mingw" if "gnu" in system or "cygnus" in system or "itanium" in system else " msvc"
        if system.endswith(("-elf", "-macho")):
            mangling = "m:e" if system.endswith("-elf") else "m:o"
            return _LAYOUTS.get(key, "").replace("m:w", mangling).replace("m:x", mangling) if "86" in key else ""
    elif system.startswith("emscripten") and key.startswith("wasm"):
        return _LAYOUTS.get(key, "").replace("-n32:64", "-f128:64-n32:64")
    elif key == "arm" and "eabi" in system:
        key += " eabi"
    elif system.endswith(("x32", "ilp32", "macho")) or system.startswith(("elfiamcu", "uefi", "zos")):
        return ""
    elif key == "powerpc64le" and not system.startswith("linux"):
        return ""
    return _LAYOUTS.get(key, "")
