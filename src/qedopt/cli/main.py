"""The `qedopt` command: picks the subcommand, and turns every failure into a message and an exit status."""

from __future__ import annotations

import contextlib
import gc
import importlib
import io
import os
import sys
import warnings
from typing import NoReturn

from qedopt.cli import status
from qedopt.ir.errors import InputError, RuleError

# The module whose `main(arguments: list[str]) -> int` is the subcommand. With none, qedopt optimizes.
COMMANDS: dict[str, str] = {
    "check": "qedopt.cli.check",
    "run": "qedopt.cli.run",
    "prove": "qedopt.cli.prove",
    "explain": "qedopt.cli.explain",
}


def main() -> int:
    # The optimizer breaks its own cycles, so a collection would only cost time.
    gc.disable()
    warnings.formatwarning = lambda message, *_: f"qedopt: warning: {message}\n"
    _prepare_streams()
    try:
        result = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except InputError as error:
        _complain(str(error))
        return status.BAD_INPUT
    except RuleError as error:
        _complain(f"{error}\nqedopt: error: the rules are refused")
        return status.REFUTED
    except KeyboardInterrupt:
        return status.INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return status.PIPE_CLOSED
    except OSError as error:
        _complain(f"{error.filename or 'qedopt'}: error: {error.strerror}")
        return status.BAD_INPUT
    except Exception as error:
        if os.environ.get("QEDOPT_TRACEBACK"):
            raise
        _complain(f"qedopt: internal error: {str(error) or repr(error)}\nSet QEDOPT_TRACEBACK=1 to see where.")
        return status.INTERNAL_ERROR
    return result


def run_and_exit() -> NoReturn:
    """Skips freeing the module object by object, unless something may need to tidy up at exit."""
    result = main()
    if "threading" in sys.modules or sys.gettrace() is not None or sys.getprofile() is not None:
        sys.exit(result)
    with contextlib.suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(result)


def _prepare_streams() -> None:
    """Python gives None for a closed one. Input and output then fail when they are used, and messages are dropped."""
    streams = [("stdin", "r", os.O_WRONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)]
    for name, mode, access in streams:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors="backslashreplace"))
    # Names in IR and paths are arbitrary bytes, which the locale may have no characters for.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _complain(message: str) -> None:
    """An exception from here would end Python with status 1, which means `refuted`."""
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr)


def _dispatch(arguments: list[str]) -> int:
    module = "qedopt.cli.optimize"
    if arguments and arguments[0] in COMMANDS:
        module = COMMANDS[arguments.pop(0)]
        gc.enable()
    result: int = importlib.import_module(module).main(arguments)
    return result
