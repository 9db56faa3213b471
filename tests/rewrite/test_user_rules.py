"""`qedopt prove` and `--rules`, as a user meets them."""

import json

import pytest

import qedopt
from qedopt.cli import prove as command
from qedopt.proof.rules.admission import UnprovedRuleWarning

DE_MORGAN = "out: not (and x, y) => or (not x), (not y)\nback: or (not x), (not y) => not (and x, y)\n"
SELECT = """sink: not (select c, (not x), y) => select c, x, (not y)
hoist: select c, x, (not y) => not (select c, (not x), y)
"""
# 7x + 3x^2 is always even, which no built-in rule sees.
EVEN = """define {0} @f({0} %x) {{
  %a = mul {0} %x, 3
  %b = add {0} %a, 7
  %c = mul {0} %b, %x
  %r = and {0} %c, 1
  ret {0} %r
}}"""
PARITY = "parity: and (mul (add (mul x, 3), 7), x), 1 => "


@pytest.fixture
def rule_file(tmp_path):
    def write(text):
        (tmp_path / "my.rules").write_text(text)
        return str(tmp_path / "my.rules")

    return write


def reports(capsys, *arguments):
    status = command.main(["--json", "--small", "-j1", *arguments])
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (DE_MORGAN, {"out", "back"}),
        (SELECT, {"sink", "hoist"}),
        ("turn: umax x, y => umax y, x", {"turn"}),
        # This goes round only where y is a constant.
        ("flip: udiv (mul nuw x, y), z => udiv (mul nuw y, x), z if is_constant(y)", {"flip"}),
    ],
)
def test_cycles_are_found(capsys, rule_file, text, names):
    status, lines = reports(capsys, rule_file(text))
    cycles = [line for line in lines if "cycle" in line]
    assert status == 1
    assert any(names <= set(cycle["cycle"]) for cycle in cycles)
    qedopt.parse(cycles[0]["input"])


def test_a_cycle_with_a_built_in_rule_is_found(capsys):
    status, lines = reports(capsys, "-e", "undo: shl x, 2 => mul x, 4")
    assert status == 1
    assert "undo" in lines[-1]["cycle"]
    assert len(lines[-1]["cycle"]) == 2


def test_a_rule_that_never_fires_is_reported(capsys, rule_file):
    path = rule_file("wide: urem x, C => x if C == 0\nnarrow: urem (not x), 0 => x\n")
    status, lines = reports(capsys, "--fires", path)
    assert status == 3
    assert lines[-1] == {"never_fires": "narrow", "reason": f"it comes after wide ({path}:1)"}


def test_the_reference_tells_how_far_each_rule_is_proved(capsys, rule_file, tmp_path):
    path = rule_file("# About.\n\n# Sums\n\na: add x, 0 => x\nb: fsub reassoc (fadd reassoc x, y), y => x\n")
    assert command.main([path, "--reference", str(tmp_path / "page.md")]) == 0
    page = (tmp_path / "page.md").read_text()
    assert "### Sums\n\n```\na: add x, 0 => x\nb: fsub reassoc (fadd reassoc x, y), y => x  # proved over" in page
    assert "| 1 | proved at every listed type |" in page


def optimized(type, path):
    module = qedopt.parse(EVEN.format(type))
    qedopt.optimize(module, "instcombine", rules=path)
    return str(module)


def test_a_rule_is_proved_at_a_type_before_it_fires_there(rule_file):
    path = rule_file(PARITY + "choose(ctpop(width) == 4 && width u> 20 && width u< 4 * 7, 1, 0)")
    assert "ret i25 0" in optimized("i25", path)
    with pytest.warns(UnprovedRuleWarning, match="parity is not used at i23"):
        assert "ret i23 %r" in optimized("i23", path)


@pytest.mark.parametrize(("text", "shown"), [("bad: mul x, x => x", "bad: refuted"), (DE_MORGAN, "cycle: out -> back")])
def test_wrong_rules_are_refused(rule_file, text, shown):
    with pytest.raises(qedopt.RuleError, match=shown):
        optimized("i8", rule_file(text))


@pytest.mark.parametrize(
    ("text", "status", "shown"),
    [
        (PARITY + "0", 0, "parity (my.rules:1)"),
        (PARITY + "1", 1, "my.rules:1: parity: refuted"),
        (PARITY + "nought", 2, "my.rules:1:48: error"),
        (PARITY + "1 if width == 0", 3, "parity is refused: unknown"),
    ],
)
def test_the_option(shell, tmp_path, text, status, shown):
    (tmp_path / "my.rules").write_text(text)
    (tmp_path / "in.ll").write_text(EVEN.format("i8"))
    line = "qedopt in.ll -passes=instcombine --rules my.rules --trace -o out.ll"
    result = shell(line, cwd=tmp_path)
    assert (result.returncode, (tmp_path / "out.ll").exists()) == (status, status in (0, 3))
    assert shown in result.stderr
