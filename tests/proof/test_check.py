"""`qedopt check`, `--verify` and the calls behind them. The pairs in pairs/ carry their verdicts in their names."""

import json
from pathlib import Path

import pytest

import qedopt
from qedopt.cli import optimize
from qedopt.passes import dce
from qedopt.proof.functions.check import Options, check_function, check_modules, named_pairs

PAIRS = [
    pair for path in sorted(Path(__file__).with_name("pairs").glob("*.ll")) for pair in named_pairs(qedopt.load(path))
]
ALLOWED = {"undecided": ["bounded", "unknown"], "notproved": ["bounded", "unknown", "refuted"]}


def function(body, name="f", type="i8"):
    return f"define {type} @{name}({type} %x) {{\n  %r = {body}\n  ret {type} %r\n}}\n"


DOUBLED, ADDED, WRAPPING = "shl i8 %x, 1", "add i8 %x, %x", "shl nsw i8 %x, 1"


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.name)
def test_pair(pair):
    expected = pair.name.split("_")[1]
    verdict = check_function(pair.source, pair.target, Options(timeout=1 if expected == "notproved" else 60))
    assert verdict.verdict in ALLOWED.get(expected, [expected]), str(verdict)


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("reports").glob("*.ll")), ids=lambda path: path.stem)
def test_reported_rewrite(path):
    (pair,) = named_pairs(qedopt.load(path))
    expected = "proved" if path.read_text().startswith("; expect: correct") else "refuted"
    assert check_function(pair.source, pair.target, Options(timeout=60)).verdict == expected


def verdict_of(before, after, **options):
    (verdict,) = check_modules(qedopt.parse(before), qedopt.parse(after), Options(timeout=60, **options))
    return verdict


def test_undef_inputs():
    assert verdict_of(function(DOUBLED), function(ADDED)).verdict == "proved"
    assert verdict_of(function(DOUBLED), function(ADDED), undef_inputs=True).verdict == "refuted"
    assert verdict_of(function(DOUBLED), function("mul i8 %x, 2"), undef_inputs=True).verdict == "proved"


def test_both_readings_of_nsz():
    root = "call nnan nsz half @llvm.sqrt.f16(half %x)"
    before = function(root, type="half").replace("ret half %r", "%s = call half @llvm.fabs(half %r)\n  ret half %s")
    assert verdict_of(before, function(root, type="half")).verdict == "refuted"
    assert verdict_of(before, function(root, type="half"), loose_nsz=True).verdict == "proved"


def test_wide_bytes():
    start = 'target datalayout = "b:16"\n'
    before = function("alloca i32\n  store i32 65538, ptr %r\n  %v = load i16, ptr %r", type="i16").replace(
        "i16 %r", "i16 %v"
    )
    assert verdict_of(start + before, start + function("add i16 1, 1", type="i16")).verdict == "proved"
    assert verdict_of(start + before, start + function("add i16 1, 0", type="i16")).verdict == "refuted"


def test_counterexample_shows_where_the_sides_part():
    lines = verdict_of(function("add i8 %x, 126"), function("add nsw i8 %x, 126")).counterexample.splitlines()
    assert lines[1] in [f"  i8 %x = {small}" for small in range(2, 9)]
    assert "they first part at i8 %r" in lines
    assert lines[-1] == "target value: poison"


def test_command_forms(shell, tmp_path):
    (tmp_path / "pair.ll").write_text(function(DOUBLED, "src") + function(ADDED, "tgt"))
    for folder, body in [("old", DOUBLED), ("new", WRAPPING)]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.ll").write_text(function(body) + function(DOUBLED, "g"))
    alone = shell("qedopt check --timeout 60 pair.ll", cwd=tmp_path)
    assert (alone.returncode, alone.stdout.splitlines()[0]) == (0, "src: proved")
    folders = shell("qedopt check --json --timeout 60 -j 2 old new", cwd=tmp_path)
    found = [json.loads(line) for line in folders.stdout.splitlines()]
    assert [(line["name"], line["verdict"]) for line in found] == [("a.ll:f", "refuted"), ("a.ll:g", "proved")]
    assert folders.returncode == 1 and "counterexample" in found[0]
    assert shell("qedopt check --timeout 60 --with 'sed s/nsw/nuw/' new/a.ll", cwd=tmp_path).returncode == 1
    for arguments in ["old/a.ll", "--with false old/a.ll"]:
        failed = shell("qedopt check " + arguments, cwd=tmp_path)
        assert failed.returncode == 2 and failed.stderr.startswith("old/a.ll: error: ")


def test_verify_names_a_wrong_pass_and_writes_nothing(tmp_path, monkeypatch, capsys):
    source, output = tmp_path / "in.ll", tmp_path / "out.ll"
    source.write_text(function("sub i8 %x, 2\n  %unused = add i8 %x, 1"))
    arguments = [str(source), "-o", str(output), "-passes=dce", "--verify", "--timeout=60"]
    assert optimize.main(arguments) == 0
    assert "1 proved" in capsys.readouterr().err
    output.unlink()

    def swap(function, context):
        function.instructions[0].swap_operands()
        return True

    monkeypatch.setattr(dce, "run", swap)
    assert optimize.main(arguments) == 1
    assert "dce on @f: refuted" in capsys.readouterr().err
    assert not output.exists()


def test_verify_says_the_same_with_any_number_of_workers(tmp_path, monkeypatch, capsys):
    source = tmp_path / "in.ll"
    bodies = ["add i8 %x, 1", "xor i8 %x, 2", "sub i8 %x, 3", "sub i8 %x, 4", "add i8 %x, 5"]
    source.write_text("".join(function(body, f"f{index}") for index, body in enumerate(bodies)))
    monkeypatch.setattr(dce, "run", lambda function, context: function.instructions[0].swap_operands() or True)
    outputs = []
    for workers in ["-j1", "-j4"]:
        assert optimize.main([str(source), "-passes=dce", "--verify", "--timeout=60", workers]) == 1
        outputs.append(capsys.readouterr())
    assert outputs[0] == outputs[1]
    assert "dce on @f2: refuted" in outputs[0].err and "2 proved, 1 refuted" in outputs[0].err


@pytest.mark.parametrize(
    ("old", "new", "user"),
    [
        ("%T = type { i8 }", "%T = type { i8, i8 }", "define %T @f(%T %x) { ret %T %x }"),
        ("declare void @g()", "declare fastcc void @g()", "define void @f() { call void @g() ret void }"),
        ("@g = external global i8, align 1", "@g = external global i8, align 8", "define ptr @f() { ret ptr @g }"),
    ],
)
def test_what_two_modules_do_not_share_is_not_taken_for_the_same(old, new, user):
    assert verdict_of(f"{old}\n{user}", f"{old}\n{user}").verdict == "proved"
    assert verdict_of(f"{old}\n{user}", f"{new}\n{user}").verdict != "proved"
