"""The commands, whatever their arguments begin with and wherever their output goes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from symbolic_nll.cli import main

COMMAND = [sys.executable, "-m", "symbolic_nll"]
FALSE = ["verify", r"\mu + \mu = \mu"]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("μ.md").write_text("$$x + x = 2x$$")


@pytest.mark.parametrize(
    ("words", "status"), [(["derive", "laplace"], 0), (FALSE, 1), (["check", "--all", "μ.md"], 0)]
)
def test_output_is_utf8_in_a_windows_pipe(words, status):
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([*COMMAND, *words], env=environment, capture_output=True)
    assert (run.returncode, run.stderr) == (status, b"")
    assert "μ" in run.stdout.decode("utf-8")


@pytest.mark.parametrize(
    ("descriptor", "words", "status"),
    [(1, FALSE, 1), (1, ["check", "μ.md"], 0), (2, ["check", "absent.md"], 2)],
)
def test_a_closed_stream_leaves_the_exit_status(descriptor, words, status):
    run = subprocess.run(
        [*COMMAND, *words], capture_output=True, preexec_fn=lambda: os.close(descriptor)
    )
    assert (run.returncode, run.stdout, run.stderr) == (status, b"", b"")


@pytest.mark.parametrize("words", [FALSE, ["--help"]])
def test_a_pipe_that_nobody_reads_ends_the_run_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {**os.environ, "PYTHONUNBUFFERED": ""}
    run = subprocess.run([*COMMAND, *words], stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, b"")


def test_any_value_may_begin_with_a_minus_sign(capsys):
    Path("-t.j2").write_text("<< document.title >>")
    assert main(["handout", "laplace", "-o", "-y.md", "--template", "-t.j2", "--title", "-x"]) == 0
    assert Path("-y.md").read_text().startswith("-x\n")
    assert main(["verify", "-x - x = -2x", "--assume", "-x < 0"]) == 0
    with pytest.raises(SystemExit):
        main(["verify", "x = x", "--format", "-x"])
    assert "invalid choice: '-x'" in capsys.readouterr().err
