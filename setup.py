"""Compile the hot layers with mypyc. Without a C compiler, or with QEDOPT_COMPILE=0, install them as Python."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import warnings
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_py import build_py

HOT_LAYERS = ("softfloat", "domains", "ir", "reader", "evaluate", "analysis", "rewrite", "passes", "driver")


def has_compiler() -> bool:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC")
    # Windows names no compiler here: setuptools looks for Visual C++ itself.
    return not compiler or shutil.which(shlex.split(compiler)[0]) is not None


def extensions() -> list[Extension]:
    if os.environ.get("QEDOPT_COMPILE") == "0":
        return []
    if not has_compiler():
        warnings.warn("no C compiler found: qedopt is installed uncompiled, and runs several times slower", stacklevel=1)
        return []
    from mypyc.build import mypycify

    package = Path("src", "qedopt")
    sources = [path for layer in HOT_LAYERS for path in (package / layer).rglob("*.py") if path.name != "__init__.py"]
    return mypycify(sorted(map(str, sources)), opt_level="1", debug_level="0", group_name="qedopt.compiled")


class BuildWithRuleIndex(build_py):
    """Ships the index of the built-in rules, so that a read-only install need not make it on every run."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            script = "from qedopt.rewrite.index import BuiltinIndex; BuiltinIndex()"
            subprocess.run([sys.executable, "-B", "-c", script], cwd=self.build_lib, check=True)


setup(ext_modules=extensions(), cmdclass={"build_py": BuildWithRuleIndex})
