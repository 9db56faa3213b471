"""Help, colour, Ctrl-C and closed pipes, for every command."""

import os
import pty
import signal
import subprocess
import sys

import pytest

from qedopt.cli.main import COMMANDS

QEDOPT = [sys.executable, "-m", "qedopt"]
EASY = "define i8 @src{0}(i8 %x) {{\n%y = add i8 %x, 0\nret i8 %y\n}}\ndefine i8 @tgt{0}(i8 %x) {{\nret i8 %x\n}}\n"
# True, and far beyond the solvers: the number is a prime.
HARD = """
define i1 @src{0}(i64 %x, i64 %y) {{
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %product = mul i128 %a, %b
  %is = icmp eq i128 %product, 170141183460469231731687303715884105727
  ret i1 %is
}}
define i1 @tgt{0}(i64 %x, i64 %y) {{
  ret i1 false
}}
"""


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_fits_a_screen_and_has_an_example(command):
    lines = subprocess.check_output([*QEDOPT, *command.split(), "--help"], text=True).splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert any(line.startswith(f"example: qedopt {command}") for line in lines)


def on_terminal(arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {name: text for name, text in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen([*QEDOPT, *arguments], stdout=theirs, stderr=theirs, env=environment | variables):
        os.close(theirs)
        shown = b""
        try:
            while piece := os.read(ours, 4096):
                shown += piece
        except OSError:
            pass  # Linux reports the end this way.
    os.close(ours)
    return shown.decode()


def test_colour_is_for_terminals_that_want_it(tmp_path):
    (tmp_path / "in.ll").write_text(EASY.format(""))
    arguments = [tmp_path / "in.ll", "-passes=instsimplify", "--trace"]
    assert "\x1b[31m  - %y = add i8 %x, 0\x1b[0m" in on_terminal(arguments)
    assert "\x1b" not in on_terminal(arguments, NO_COLOR="1")
    assert b"\x1b" not in subprocess.check_output([*QEDOPT, *arguments], stderr=subprocess.STDOUT)


@pytest.mark.parametrize("how", ["interrupt", "close"])
def test_stopping_leaves_no_traceback_and_no_process(how, tmp_path):
    (tmp_path / "in.ll").write_text(EASY.format(0) + "".join(HARD.format(number) for number in range(1, 7)))
    command = [*QEDOPT, "check", "-j2", "--timeout", "60" if how == "interrupt" else "1", tmp_path / "in.ll"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as child:
        assert child.stdout.readline().startswith(b"src0: ")
        if how == "interrupt":
            os.killpg(child.pid, signal.SIGINT)
        else:
            child.stdout.close()
        assert child.wait() == (130 if how == "interrupt" else 141)
        with pytest.raises(ProcessLookupError):
            os.killpg(child.pid, 0)
        assert b"Traceback" not in child.stderr.read()


def test_the_passes_can_be_listed():
    assert "instcombine" in subprocess.check_output([*QEDOPT, "-print-passes"], text=True).splitlines()
