"""Compile the hot layers with mypyc. Without a C compiler, or with QEDOPT_COMPILE=0, install them as Python."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

HOT_LAYERS = ("softfloat", "domains", "ir", "reader", "evaluate", "analysis", "rewrite", "passes", "driver")
# Most instructions pass through these. They are one file of C at -O2, in which the compiler can inline calls
# between them. That for all the modules would double the time of the build.
HOTTEST_MODULES = {
    "domains": "bits known_bits known_transfer predicates range_transfer ranges regions",
    "ir": "attributes block builder cfg chunks constants dominators effects flow_graph frontiers function instruction "
    "intrinsics layout metadata names opcodes types values",
    "ir/printing": "globals instructions nodes writer",
    "ir/verifier": "attachments attribute_rules calls control debug_info faults functions intrinsic_calls memory "
    "operations",
    "reader": "attributes bodies calls debug_fields instructions lexer metadata parser templates types values",
    "evaluate": "folding",
    "analysis": "bit_tracking compares conditions declared demanded narrowing non_zero patterns pointers "
    "range_tracking references sources",
    "rewrite": "bindings conditions matcher operations packing rule_set shapes tree",
    "passes": "instsimplify mem2reg worklist",
    "passes/simplify": "conditions dispatch floats pointers selects sums",
    "passes/instcombine": "accesses addresses arithmetic branches calls compare_ranges compares demanded_bits dispatch "
    "driver floats inversion loads logic phi_arms phis pointers recurrences selects sinking stores sums widths",
    "passes/instcombine/vectors": "dispatch",
    "passes/sroa": "driver survey",
}
# What goes with them: the file that defines every module's classes and constants, and parts of mypyc's runtime.
HOTTEST_RUNTIME = ("__native_compiled.c", "int_ops.c", "list_ops.c", "dict_ops.c", "stringwriter_extra_ops.c")
# A `public.py` checks the arguments of the API, and must raise the same errors in both builds.
UNCOMPILED_FILES = ("__init__.py", "public.py")
# Bytes of C for one run of the compiler. Its time grows faster than its input, yet each run reads the headers anew.
UNIT_SIZE = 2_500_000
LINUX_FLAGS = ["-fno-plt"]
GCC_FLAGS = [
    # gcc takes each of mypyc's checks to fail one time in ten, and so would find the end of a long function cold.
    "--param=builtin-expect-probability=100",
    # Its checks also make the smallest helpers look large.
    "--param=early-inlining-insns=24",
    # On code that is nearly all branches and calls, these parts of -O2 take a fifth of its time and make it slower.
    *["-fno-align-jumps", "-fno-code-hoisting", "-fno-expensive-optimizations", "-fno-gcse", "-fno-ipa-icf"],
    *["-fno-schedule-insns2", "-fno-tree-pre", "-fno-tree-vectorize"],
]
# Inlining a helper removes the check of its result too, which gcc's estimate of the growth leaves out.
HOTTEST_GCC_FLAGS = [
    "--param=early-inlining-insns=60",
    "--param=max-early-inliner-iterations=3",
    "--param=max-inline-insns-size=30",
]
# Windows names no compiler here: setuptools looks for Visual C++ itself.
COMPILER = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "")


def has_compiler() -> bool:
    return not COMPILER or shutil.which(COMPILER[0]) is not None


def accepted(flags: list[str]) -> list[str]:
    """All of them or none: clang refuses some."""
    if sys.platform != "linux":
        return []
    trial = subprocess.run([*COMPILER, *flags, "-fsyntax-only", "-xc", os.devnull], capture_output=True)
    return flags if trial.returncode == 0 else []


def extensions() -> list[Extension]:
    if os.environ.get("QEDOPT_COMPILE") == "0":
        return []
    if not has_compiler():
        warnings.warn(
            "no C compiler found: qedopt is installed uncompiled, and runs several times slower", stacklevel=1
        )
        return []
    from mypyc.build import mypycify

    package = Path("src", "qedopt")
    sources = [path for layer in HOT_LAYERS for path in (package / layer).rglob("*.py")]
    sources = [path for path in sources if path.name not in UNCOMPILED_FILES]
    library, *shims = mypycify(
        sorted(map(str, sources)), opt_level="1", debug_level="0", multi_file=True, group_name="qedopt.compiled"
    )
    modules = [source for source in library.sources if Path(source).name.startswith("__native_qedopt")]
    hottest = [source for source in library.sources if is_hottest(Path(source))]
    others = [module for module in modules if module not in hottest]
    runtime = [source for source in library.sources if source not in modules and source not in hottest]
    library.sources = units("hottest", hottest, sys.maxsize) + units("unit", others, UNIT_SIZE) + runtime
    library.extra_compile_args = library.extra_compile_args + accepted(LINUX_FLAGS) + accepted(GCC_FLAGS)
    library.depends += modules
    library.include_dirs.append(str(Path("build", "qedopt")))
    return [library, *shims]


def is_hottest(source: Path) -> bool:
    *folders, name = source.stem.split("___")
    return name in HOTTEST_MODULES.get("/".join(folders[1:]), "").split() or source.name in HOTTEST_RUNTIME


def units(stem: str, modules: list[str], size: int) -> list[str]:
    """Join the C files of neighbouring modules."""
    groups: list[list[Path]] = []
    for module in map(Path, modules):
        if not groups or sum(path.stat().st_size for path in groups[-1]) > size:
            groups.append([])
        groups[-1].append(module)
    paths = [Path("build", f"{stem}{number}.c") for number in range(len(groups))]
    for path, group in zip(paths, groups, strict=True):
        path.write_text("".join(f'#include "{module.name}"\n' for module in group))
    return list(map(str, paths))


class BuildOnAllCores(build_ext):
    """setuptools compiles the files of one extension in turn, and nearly all of ours are in one."""

    def build_extensions(self) -> None:
        compile_in_turn = self.compiler.compile
        with ThreadPoolExecutor(os.cpu_count()) as pool:

            def compile_one(source: str, extra_postargs: list[str], **options: Any) -> str:
                if Path(source).name.startswith("hottest"):
                    extra_postargs = ["-O2" if flag == "-O1" else flag for flag in extra_postargs]
                    extra_postargs += accepted(HOTTEST_GCC_FLAGS)
                return compile_in_turn([source], extra_postargs=extra_postargs, **options)[0]

            def compile_at_once(sources: list[str], **options: Any) -> list[str]:
                return list(pool.map(lambda source: compile_one(source, **options), sources))

            self.compiler.compile = compile_at_once
            self.parallel = os.cpu_count()
            super().build_extensions()


class BuildWithRuleIndex(build_py):
    """Ships the index of the built-in rules, so that a read-only install need not make it on every run."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            script = "from qedopt.rewrite.index import BuiltinIndex; BuiltinIndex()"
            subprocess.run([sys.executable, "-B", "-c", script], cwd=self.build_lib, check=True)


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildOnAllCores, "build_py": BuildWithRuleIndex})
