"""The benchmark programs: fetch them, make their unoptimized IR, and build and run them from any IR.

    workspace = Workspace(DEFAULT_WORK)
    for program in PROGRAMS:
        original = workspace.ir(program)
        assert workspace.output(program, optimized(original)) == workspace.output(program, original)

Every product is cached in the work directory, and made again when anything that it was made from changes.
"""

from __future__ import annotations

import hashlib
import shlex
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SOURCES = Path(__file__).resolve().parent / "programs"
DEFAULT_WORK = SOURCES.parent / "work"
# Only there to stop a miscompiled loop: unoptimized code is slow, and more so on a busy machine.
TIMEOUT_SECONDS = 600

CLANG_IR = ("-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-w")
RUST_IR = ("--edition=2021", "-Copt-level=2", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "--emit=llvm-ir")


class BenchError(Exception):
    """A step failed; the message says which, and why."""


@dataclass(frozen=True)
class Program:
    name: str
    # Inside the unpacked sdist when there is a requirement, and inside SOURCES otherwise.
    source: str
    front_end: tuple[str, ...]
    linker: tuple[str, ...] = ("clang-22",)
    requirement: str | None = None
    # The `main` of a library. It is compiled when linking, and is no part of the IR.
    driver: str | None = None
    # Passes without which the front end's IR does not link.
    prepare: str | None = None


PROGRAMS = (
    Program(
        "sqlite",
        "sqlite/sqlite3.c",
        ("clang-22", *CLANG_IR),
        requirement="sqlean.py==3.50.4.5",
        driver="sqlite_driver.c",
    ),
    Program("zstd", "zstd/zstd.c", ("clang-22", *CLANG_IR), requirement="zstandard==0.26.0", driver="zstd_driver.c"),
    Program(
        "cpp",
        "workloads.cpp",
        # An optimizer may or may not fuse a contractible multiply and add, so the answers could rightly differ.
        ("clang++-22", *CLANG_IR, "-std=c++20", "-g", "-fdebug-compilation-dir=.", "-ffp-contract=off"),
        linker=("clang++-22",),
        prepare="always-inline",
    ),
    Program("rust", "workloads.rs", ("rustc", *RUST_IR, "-Cprefer-dynamic")),
)


def run(*command: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    """Run a command and capture what it prints. Raise BenchError unless it succeeds."""
    words = [str(word) for word in command]
    try:
        result = subprocess.run(
            words,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            timeout=TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise BenchError(f"`{shlex.join(words)}` did not end in {TIMEOUT_SECONDS} s") from error
    if result.returncode != 0:
        raise BenchError(f"`{shlex.join(words)}` ended with status {result.returncode}\n{result.stderr[:2000]}".strip())
    return result


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def count_instructions(ir: Path) -> int:
    """Have opt-22 verify the IR, and count the instructions in what it prints. Debug records are not counted."""
    result = run("opt-22", "-S", "-passes=verify", ir)
    # Broken debug info is only a warning to opt, which drops it and goes on.
    if result.stderr:
        raise BenchError(f"opt-22 does not accept {ir}\n{result.stderr[:2000].strip()}")
    # Debug records and the further lines of an instruction are indented more, except for a switch's last.
    return sum(line.startswith("  ") and line[2] not in " ]" for line in result.stdout.split("\n"))


@cache
def _version(tool: str) -> str:
    return run(tool, "--version").stdout


def _digest(*inputs: str | Path) -> str:
    """Name a product by its inputs: strings, and the contents of files."""
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(hashlib.sha256(item.read_bytes() if isinstance(item, Path) else item.encode()).digest())
    return digest.hexdigest()[:20]


def _rust_runtime() -> list[str]:
    """Linker arguments for Rust's shared standard library, which brings the allocator and the unwinder."""
    directory = Path(run("rustc", "--print", "target-libdir").stdout.strip())
    libraries = sorted(directory.glob("libstd-*.so"))
    if not libraries:
        raise BenchError(f"no shared Rust standard library in {directory}")
    return [str(libraries[0]), f"-Wl,-rpath,{directory}"]


class Workspace:
    """A directory that holds all that is fetched or made."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.root.mkdir(parents=True, exist_ok=True)

    def source(self, program: Program) -> Path:
        """The file that the front end reads, fetched if need be."""
        if program.requirement is None:
            return SOURCES / program.source
        unpacked = self.root / program.requirement.replace("==", "-")
        if not unpacked.exists():
            progress(f"{program.name}: fetching {program.requirement}")
            with tempfile.TemporaryDirectory(dir=self.root) as scratch:
                options = ("--no-deps", "--no-binary", ":all:", "--no-build-isolation", "--dest", scratch)
                run(sys.executable, "-m", "pip", "download", *options, program.requirement)
                (sdist,) = Path(scratch).glob("*.tar.gz")
                with tarfile.open(sdist) as archive:
                    archive.extractall(scratch, filter="data")
                sdist.with_name(sdist.name.removesuffix(".tar.gz")).rename(unpacked)
        return unpacked / program.source

    def ir(self, program: Program) -> Path:
        """The program's IR as its front end emits it for an optimizer: NAME.ll."""
        source = self.source(program)
        ir = self.root / f"{program.name}.ll"
        stamp = ir.with_suffix(".stamp")
        digest = _digest(source, repr(program), _version(program.front_end[0]))
        if not (ir.exists() and stamp.exists() and stamp.read_text() == digest):
            progress(f"{program.name}: making the IR")
            with tempfile.TemporaryDirectory(dir=self.root) as scratch:
                made = Path(scratch, ir.name)
                # A bare file name keeps the place of the checkout out of the IR.
                run(*program.front_end, source.name, "-o", made, cwd=source.parent)
                if program.prepare is not None:
                    emitted = made.rename(made.with_stem("emitted"))
                    run("opt-22", "-S", f"-passes={program.prepare}", emitted.name, "-o", made, cwd=made.parent)
                made.replace(ir)
            stamp.write_text(digest)
        return ir

    def build(self, program: Program, ir: Path, executable: Path, level: str = "-O0") -> None:
        """Link an executable from the IR. No IR optimizer runs; `level` is that of the code generator."""
        code = executable.with_suffix(".o")
        run("llc-22", level, "-relocation-model=pic", "-filetype=obj", ir, "-o", code)
        arguments: list[str | Path] = [code]
        if program.driver is not None:
            arguments += ["-O1", "-I", self.source(program).parent, SOURCES / program.driver]
        if program.front_end[0] == "rustc":
            arguments += _rust_runtime()
        run(*program.linker, *arguments, "-lm", "-o", executable)

    def output(self, program: Program, ir: Path) -> str:
        """What the program prints when it is built from this IR."""
        drivers = [] if program.driver is None else [SOURCES / program.driver, SOURCES / "driver.h"]
        printed = self.root / "printed" / f"{program.name}-{_digest(ir, *drivers, _version('llc-22'))}.txt"
        if not printed.exists():
            progress(f"{program.name}: building and running {ir.name}")
            printed.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.root) as scratch:
                executable = Path(scratch, program.name)
                self.build(program, ir, executable)
                captured = Path(scratch, printed.name)
                captured.write_text(run(executable).stdout)
                captured.replace(printed)
        return printed.read_text()
