"""`qedopt check` over folders: on one process, on several and on Dask, whatever goes wrong on the way."""

import contextlib
import json
import os
import pty
import re
import signal
import sys
from pathlib import Path

import pytest

from qedopt.batch import jobs
from qedopt.cli import check
from qedopt.ir.errors import InputError

CHECK = ["check", "old", "new", "--json", "--timeout=60"]
RESUME = "run the command again to resume"


def verdicts(lines):
    return [(found["name"], found["verdict"]) for found in map(json.loads, lines)]


def read_lines(process, count):
    return [process.stdout.readline() for _ in range(count)]


def test_a_thousand_pairs_on_one_process_on_two_and_on_dask(write_pairs, start, cluster):
    expected = write_pairs(50, 20)
    for workers in ["-j1", "-j2"]:
        process = start("qedopt", *CHECK, workers)
        assert verdicts(process.stdout) == expected
        assert (process.wait(), process.stderr.read()) == (1, "")
    address, _, (victim, _) = cluster(2)
    process = start("qedopt", *CHECK, "--scheduler", address)
    lines = read_lines(process, 500)
    victim.kill()
    assert process.poll() is None
    assert verdicts([*lines, *process.stdout]) == expected
    assert (process.wait(), process.stderr.read()) == (1, "")


def test_a_batch_that_loses_its_scheduler_resumes_without_one(write_pairs, start, cluster):
    expected = write_pairs(15, 20)
    address, scheduler, _ = cluster(1)
    process = start("qedopt", *CHECK, "--scheduler", address)
    read_lines(process, 20)
    scheduler.kill()
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, errors) == (2, f"{address}: error: the Dask scheduler is gone; {RESUME}\n")
    output, errors = start("qedopt", *CHECK).communicate()
    assert verdicts(output.splitlines()) == expected and resumed(errors) >= 20


def resumed(errors):
    return sum(map(int, re.findall(r"(\d+) of the verdicts came from an interrupted run", errors)))


def test_ctrl_c_leaves_no_traceback_no_process_and_no_work_lost(write_pairs, start):
    expected = write_pairs(15, 20)
    process = start("qedopt", *CHECK, "-j2")
    first = read_lines(process, 30)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1] and process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    output, errors = start("qedopt", *CHECK).communicate()
    # Even the times are those of the first run.
    assert output.splitlines(keepends=True)[:30] == first
    assert verdicts(output.splitlines()) == expected and 30 <= resumed(errors) < len(expected)


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, and tells which pairs its workers decided. `hook` runs in them first."""
    decide, log = jobs.decide, tmp_path / "log"

    def run_with(*arguments, hook=lambda name: None):
        def logged(pair, options):
            hook(pair.name)
            with log.open("a") as file:
                print(pair.name, file=file)
            return decide(pair, options)

        log.write_text("")
        monkeypatch.setattr(jobs, "decide", logged)
        status = check.main([*CHECK[1:], "-j1", *arguments])
        output, errors = capsys.readouterr()
        return status, verdicts(output.splitlines()), errors, log.read_text().split()

    return run_with


def test_what_is_done_again(write_pairs, run, monkeypatch):
    names = [name for name, _ in write_pairs(3, 1)]

    def interrupted():
        def show(verdict, options):
            if verdict.name == names[1]:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(check, "_show", show)
            run()

    interrupted()
    assert run("--undef-inputs")[3] == names
    assert run()[3] == names[2:]
    # That run finished, so nothing is left of it.
    assert run()[3] == names
    interrupted()
    assert run("--restart")[3] == names
    interrupted()
    Path("new/000.ll").write_text(Path("new/001.ll").read_text())
    status, found, _, decided = run()
    assert (status, found[0][1], decided) == (1, "refuted", [names[0], names[2]])


def test_resumed_verdicts_are_shown_before_any_new_work(write_pairs, run, monkeypatch):
    names = [name for name, _ in write_pairs(2, 1)]

    def interrupt(verdict, options):
        raise KeyboardInterrupt

    monkeypatch.setattr(check, "_show", interrupt)
    for decided in [names[:1], []]:
        with pytest.raises(KeyboardInterrupt):
            run()
        assert Path("log").read_text().split() == decided


def test_a_lost_worker_costs_no_verdict(write_pairs, run):
    expected = write_pairs(2, 2)

    def die_once(name):
        if name == "000.ll:f1" and not os.path.exists("died"):
            Path("died").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    assert run(hook=die_once)[:2] == (0, expected)
    assert os.path.exists("died")


def test_a_bug_on_one_pair_spares_the_others(write_pairs, run):
    expected = write_pairs(1, 3)
    status, found, errors, _ = run(hook=lambda name: name.endswith("f1") and 1 / 0)
    assert (status, found) == (70, [expected[0], ("000.ll:f1", "unknown"), expected[2]])
    assert "internal error" in errors


def test_files_that_cannot_be_read(write_pairs, run):
    expected = write_pairs(4, 1)
    Path("new/000.ll").write_text("define nonsense")
    Path("old/001.ll").unlink()
    Path("old/001.ll").symlink_to("nowhere")
    Path("new/002.ll").unlink()
    os.mkfifo("new/002.ll")
    status, found, errors, _ = run()
    assert (status, found) == (2, [*((f"00{file}.ll", "unknown") for file in range(3)), expected[3]])
    for message in ["new/000.ll:1:8: error: ", "old/001.ll: error: No such file", "new/002.ll: error: not a regular"]:
        assert message in errors


def test_a_broken_journal_costs_only_resuming(write_pairs, run):
    expected = write_pairs(1, 2)
    Path("cache/qedopt").mkdir(parents=True)
    Path("cache/qedopt/batches.sqlite").write_text("not a database" * 100)
    with pytest.warns(UserWarning, match="cannot be resumed"):
        assert run()[:2] == (0, expected)


def test_one_folder_of_pairs_or_of_inputs(write_pairs, capsys):
    write_pairs(1, 2)
    assert check.main(["--json", "--timeout=60", "--with", "sed s/sub/add/", "old"]) == 1
    Path("old/000.ll").write_text(Path("old/000.ll").read_text().replace("f0", "src").replace("f1", "tgt"))
    assert check.main(["--json", "--timeout=60", "old"]) == 1
    found = verdicts(capsys.readouterr().out.splitlines())
    assert found == [("old/000.ll:f0", "proved"), ("old/000.ll:f1", "refuted"), ("000.ll:src", "refuted")]


def test_progress_on_a_terminal(write_pairs, start, monkeypatch):
    expected = write_pairs(3, 3)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    ours, theirs = pty.openpty()
    process = start("qedopt", *CHECK, stderr=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while piece := terminal.read(4096):
            shown += piece
    assert verdicts(process.stdout) == expected
    assert b"100%" in shown and b"8 proved, 1 refuted" in shown and not re.search(rb"\x1b\[[0-9;]*3\d[0-9;]*m", shown)


def test_without_dask_the_error_says_how_to_install_it(write_pairs, run, monkeypatch):
    write_pairs(1, 1)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'qedopt\[dask\]'"):
        run("--scheduler", "tcp://127.0.0.1:8786")


def test_a_worker_of_another_version_refuses():
    from qedopt.batch.remote import Task, perform

    with pytest.raises(RuntimeError, match="this machine has another"):
        perform(Task("another", jobs.Options(), []))
