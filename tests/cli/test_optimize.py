"""The optimizer's command line, as a script that stands in for opt would use it."""

import os
import stat

import pytest

SOURCE = """\
define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %z = add i32 %y, 0
  ret i32 %z
}
"""
FOLDED = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"


@pytest.fixture
def run(shell, tmp_path):
    (tmp_path / "in.ll").write_text(SOURCE)
    return lambda line: shell(line, cwd=tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        "qedopt -S -passes=sroa,instcombine in.ll",
        "qedopt in.ll --passes sroa,instcombine -S -o -",
        "qedopt -passes 'function( sroa , instcombine<no-verify-fixpoint> ),verify' < in.ll",
        "qedopt -passes='module(cgscc(inline,function(sroa,instsimplify)),globaldce)' - < in.ll",
        "qedopt --whole-module -passes=mem2reg,instsimplify in.ll",
        "qedopt -passes=sroa,instcombine in.ll -o out.ll && cat out.ll",
        "qedopt -passes=sroa,instcombine in.ll -o in.ll && cat in.ll",
    ],
)
def test_spellings(run, line):
    done = run(line)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.endswith(FOLDED)


def test_levels(run):
    outputs = {run(f"qedopt {level} in.ll").stdout for level in ["-O1", "-O2", "--O3", "-passes='default<O1>'"]}
    assert len(outputs) == 1
    assert "  ret i32 %x\n" in outputs.pop()
    assert "%slot = alloca" in run("qedopt -O0 in.ll").stdout


@pytest.mark.parametrize(
    "data",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.replace(" ", "\t").encode(),
        SOURCE.rstrip().encode(),
        ("; 加法 ü\n" + SOURCE).encode(),
        b"; caf\xe9\n" + SOURCE.encode(),
    ],
    ids=["crlf", "bom", "tabs", "no-last-newline", "utf-8", "latin-1"],
)
def test_files_as_people_save_them(run, tmp_path, data):
    (tmp_path / "in.ll").write_bytes(data)
    assert run("qedopt -passes=sroa,instcombine in.ll").stdout.endswith(FOLDED)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("%y, 0", "%w, 0", "in.ll:8:16: error: use of undefined value '%w'\n  %z = add i32 %w, 0\n               ^\n"),
        ("%y, 0", "%z, 0", "in.ll:8:3: error: the definition of %z does not dominate this use\n"),
    ],
)
def test_bad_input_leaves_the_output_alone(run, tmp_path, old, new, message):
    (tmp_path / "in.ll").write_text("define void @fine() {\n  ret void\n}\n" + SOURCE.replace(old, new))
    (tmp_path / "out.ll").write_text("precious")
    done = run("qedopt -passes=instcombine in.ll -o out.ll")
    assert done.returncode == 2
    assert done.stderr.startswith(message)
    assert (tmp_path / "out.ll").read_text() == "precious"
    assert sorted(os.listdir(tmp_path)) == ["in.ll", "out.ll"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-passes=instcombin in.ll", "<passes>:1:1: error: unknown pass 'instcombin'; the closest are instcombine"),
        ("-passes='function(sroa' in.ll", "<passes>:1:14: error: expected ',' or ')'"),
        ("-passes='simplifycfg<nope>' in.ll", "simplifycfg has no parameter 'nope'"),
        ("-O1 -passes=sroa in.ll", "not allowed with"),
        ("missing.ll", "missing.ll: error: No such file or directory"),
        (". ", ".: error: Is a directory"),
        ("in.ll -o nowhere/out.ll", "nowhere/out.ll: error: No such file or directory"),
    ],
)
def test_bad_usage(run, arguments, message):
    done = run(f"qedopt {arguments}")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_output_keeps_its_mode_and_its_link(run, tmp_path):
    (tmp_path / "real.ll").touch(mode=0o600)
    (tmp_path / "link.ll").symlink_to("real.ll")
    assert run("qedopt -passes=sroa,instcombine in.ll -o link.ll").returncode == 0
    assert (tmp_path / "link.ll").is_symlink()
    assert (tmp_path / "real.ll").read_text().endswith(FOLDED)
    assert stat.S_IMODE((tmp_path / "real.ll").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("option", "told"),
    [
        ("--trace", "  - %z = add i32 %x, 0\n  = %x\n"),
        ("-stats", " instcombine - "),
        ("-time-passes", "%  instcombine\n"),
        ("-print-changed", "; *** IR Dump After sroa on f ***\n"),
        ("-print-after-all", "; *** IR Dump After dce on f ***\n"),
    ],
)
def test_reports_go_to_standard_error(run, option, told):
    done = run(f"qedopt -passes=sroa,instcombine,dce {option} in.ll")
    assert done.stdout.endswith(FOLDED)
    assert told in done.stderr
    assert ("Dump After dce" in done.stderr) == (option == "-print-after-all")


def test_a_report_does_not_disturb_the_numbers_of_metadata(run, tmp_path):
    loads = "".join(
        f"define i8 @f{n}(ptr %p) {{\n  %x = load i8, ptr %p, !a !{n % 2}\n  ret i8 %x\n}}\n" for n in range(4)
    )
    (tmp_path / "in.ll").write_text(loads + '!0 = !{!1}\n!1 = !{!"one"}\n')
    assert run("qedopt -passes=dce -print-after-all in.ll").stdout == run("qedopt in.ll").stdout


def test_optnone_gets_a_hint(run, tmp_path):
    (tmp_path / "in.ll").write_text(SOURCE.replace(") {", ") noinline optnone {"))
    done = run("qedopt -O1 in.ll")
    assert "%slot = alloca" in done.stdout
    assert "every function is optnone" in done.stderr


def test_a_closed_pipe_is_quiet(run, tmp_path):
    (tmp_path / "in.ll").write_text("".join(SOURCE.replace("@f", f"@f{number}") for number in range(2000)))
    done = run("qedopt in.ll | head -n 1")
    assert (done.stdout, done.stderr) == ("; ModuleID = 'in.ll'\n", "")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("qedopt in.ll -o out.ll <&- >&- 2>&-", 0),
        ("qedopt in.ll >&-", 2),
        ("qedopt -O1 <&-", 2),
        ("qedopt missing.ll 2>&-", 2),
        ("qedopt missing.ll 2>/dev/full", 2),
        ("qedopt -passes=nothing in.ll 2>/dev/full", 2),
    ],
)
def test_a_useless_stream_is_no_refutation(run, line, status):
    done = run(line)
    assert (done.returncode, done.stdout) == (status, "")
    assert "Traceback" not in done.stderr


def test_messages_stay_out_of_the_output_without_standard_error(run):
    done = run("qedopt -passes=sroa,instcombine -stats in.ll 2>&-")
    assert (done.returncode, done.stdout) == (0, run("qedopt -passes=sroa,instcombine in.ll").stdout)


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", r"\FF"), ("latin-1", "加")])
def test_a_name_that_the_locale_lacks(run, tmp_path, encoding, name):
    (tmp_path / "in.ll").write_text(SOURCE.replace("@f", f'@"{name}"'), encoding="utf-8")
    done = run(f"PYTHONIOENCODING={encoding}:strict qedopt check in.ll in.ll")
    assert done.returncode == 0
    assert ": proved" in done.stdout


def test_a_reference_keeps_a_file_name_that_is_not_utf_8(run, tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.rules")).write_text("own: add x, 0 => x\n")
    assert run("qedopt prove --small --no-cycles *.rules --reference own.md").returncode == 0
    assert b"caf\xe9" in (tmp_path / "own.md").read_bytes()


def test_a_file_behind_a_descriptor_is_not_replaced(run):
    done = run("(echo first; qedopt -passes=sroa,instcombine in.ll -o /dev/stdout; echo last) > log; cat log")
    assert done.stdout.startswith("first\n")
    assert done.stdout.endswith(FOLDED + "last\n")
    done = run("exec 3<> gone; rm gone; qedopt -passes=sroa,instcombine in.ll -o /dev/fd/3; cat <&3")
    assert done.stdout.endswith(FOLDED)


@pytest.mark.parametrize("option", ["-opaque-pointers", "-opt-bisect-limit=5"])
def test_an_option_of_opt_is_not_taken_for_an_output(run, tmp_path, option):
    done = run(f"qedopt {option} in.ll")
    assert done.returncode == 2
    assert f"unrecognized arguments: {option}" in done.stderr
    assert run("qedopt -oout.ll in.ll").returncode == 0
    assert sorted(os.listdir(tmp_path)) == ["in.ll", "out.ll"]
