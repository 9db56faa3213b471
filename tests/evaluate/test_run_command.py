"""`qedopt run`."""

import pytest

from qedopt.cli.run import main
from qedopt.ir.errors import InputError

TEXT = """\
@table = constant i32 5
define i32 @divide(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  ret i32 %q
}
define i32 @outer(i32 %b) {
  %r = call i32 @divide(i32 1, i32 %b)
  ret i32 %r
}
define float @half(float %x) { %r = fmul float %x, 0.5  ret float %r }
define <2 x i8> @same(<2 x i8> %x) { ret <2 x i8> %x }
define i32 @read(ptr %p) { %r = load i32, ptr %p  ret i32 %r }
define void @clear(ptr %p) { store i32 0, ptr %p  ret void }
define i32 @any() { %r = freeze i32 poison  ret i32 %r }
declare void @exit(i32)
declare void @unknown()
define void @leave() { call void @exit(i32 4)  unreachable }
define void @stranger() { call void @unknown()  ret void }
declare i32 @printf(ptr, ...)
define void @print(ptr %format, i64 %x) { call i32 (ptr, ...) @printf(ptr %format, i64 %x)  ret void }
define void @print_text(ptr %format) { call i32 (ptr, ...) @printf(ptr %format, ptr @table)  ret void }
define i32 @forward(ptr %format, ...) { %r = musttail call i32 (ptr, ...) @printf(ptr %format, ...)  ret i32 %r }
@decimal = constant [3 x i8] c"%d\\00"
@long = constant [4 x i8] c"%ld\\00"
@wide = constant [4 x i8] c"%ls\\00"
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.ll").write_text(TEXT)
    return lambda *words: (main(["in.ll", *words]), capsys.readouterr().out)


@pytest.mark.parametrize(
    ("words", "output"),
    [
        (["@divide", "-7", "0x2"], "i32 -3"),
        (["divide", "poison", "2"], "i32 poison"),
        (["@half", "-0.2"], "float -1e-01"),
        (["@half", "-inf"], "float -inf"),
        (["@half", "0x4000000000000000"], "float 1e+00"),
        (["@same", "<i8 1, i8 undef>"], "<2 x i8> <1, undef>"),
        (["@read", "@table"], "i32 5"),
        (["@clear", "[2 x i32] [i32 1, i32 2]"], "void\nargument 1 now points to [2 x i32] [0, 2]"),
        (["@divide", "--trace", "6", "3"], "%a = i32 6\n%b = i32 3\n%q = i32 2\ni32 2"),
        (["@any"], "i32 0"),
        (["@leave"], "the program exited with status 4"),
        (["@print", "@decimal", "0x1ffffffff"], "-1void"),
        (["@print", "@long", "0x1ffffffff"], "8589934591void"),
    ],
)
def test_results(run, words, output):
    assert run(*words) == (0, output + "\n")


def test_a_seed_makes_other_choices(run):
    assert run("@any", "--seed", "1") == run("@any", "--seed", "1") != run("@any")


def test_undefined_behaviour_is_located(run):
    lines = ["in.ll:3:3: undefined behaviour: division by zero", "  %q = sdiv i32 %a, %b", "  ^"]
    assert run("@outer", "0") == (1, "\n".join([*lines, "in.ll:7:3: note: called from @outer\n"]))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["@outer", "1", "--steps", "2"], "step limit"),
        (["@stranger"], "function @unknown"),
        (["@print_text", "@wide"], "conversion %ls"),
        (["@forward", "@decimal"], "forwards"),
    ],
)
def test_undecided_runs(run, words, message):
    status, output = run(*words)
    assert status == 3 and message in output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no function @main is defined; it defines @divide"),
        (["@unknown"], "no function @unknown"),
        (["@divide", "1"], r"takes \(i32, i32\), but is given 1"),
        (["@divide", "1", "4294967296"], "does not fit in an i32"),
        (["@divide", "1", "two"], "argument 2, 'two'"),
        (["@read", "@missing"], "argument 1, '@missing'"),
    ],
)
def test_bad_arguments(run, words, message):
    with pytest.raises(InputError, match=message):
        run(*words)
