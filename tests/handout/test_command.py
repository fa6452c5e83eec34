import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from symbolic_nll.cli import main

TYPED = "3*exp(-abs((y-mu)/s)**3)/(2*s*gamma(1/3))"
LECTURE = str(Path(__file__).parents[2] / "derivations" / "least_squares.py")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def test_sources_mix(capsys):
    assert main(["handout", "laplace", TYPED, LECTURE, "--assume", "s > 0", "-o", "a.md"]) == 0
    assert Path("a.md").read_text("utf-8").count("\n## ") == 3
    assert files() == ["a.md"]
    assert "wrote a.md" in capsys.readouterr().out


def test_what_describes_a_typed_density_leaves_a_built_in_model_alone():
    typed = ["exp(-abs(r)/w)/(2*w)", "--residual", "r", "--assume", "w > 0"]
    assert main(["handout", "gaussian", *typed, "-o", "a.md"]) == 0
    _, gaussian, own = Path("a.md").read_text("utf-8").split("\n## ")
    assert "w > 0" in own
    assert "w > 0" not in gaussian


def test_a_path_may_hold_spaces_and_accents(typeset):
    page = Path("séance 3", "été 100%.tex")
    assert main(["handout", "gaussian", "--figures", "-o", str(page)]) == 0
    assert "Figure 4." in typeset(page.rename(page.with_name("page.tex")))
    assert main(["handout", "gaussian", "-o", str(page.with_suffix(".pdf"))]) == 0
    assert page.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_figures_take_the_users_numbers():
    options = ["--readings", "-1,0,10", "--at", "-0.5", "--set", "b=2", "--draw", "laplace"]
    assert main(["handout", LECTURE, "-o", "a.md", *options]) == 0
    page = Path("a.md").read_text("utf-8")
    assert "the readings -1, 0, 10" in page
    assert "prediction is -0.5" in page
    assert "b = 2" in Path("a-figures/1.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["gausian", "-o", "a.tex"], "gaussian"),
        (["exp(-(y - mu", "-o", "a.tex"], "column"),
        (["laplace", "-o", "a.docx"], ".tex, .pdf, .html, .md"),
        (["missing.py", "-o", "a.tex"], "missing.py: there is no such file"),
        (["broken.py", "-o", "a.tex"], "broken.py:2: NameError"),
        (["empty.py", "-o", "a.tex"], "makes no Derivation"),
        (["laplace", "-o", "a.tex/b.tex"], "cannot write a.tex/b.tex"),
        (["laplace", "-o", "a.tex", "--template", "a.tex"], "is the template"),
        (["laplace", "-o", "a.tex", "--set", "b=-1"], "breaks the conditions"),
        (["laplace", "-o", "a.tex", "--set", "q=1"], "parameter q"),
        (["poisson", "-o", "a.tex", "--readings", "0.5"], "outside the support"),
        ([LECTURE, "-o", "a.tex", "--figures"], "can be drawn"),
        ([LECTURE, "-o", "a.tex", "--readings", "1,2"], "can be drawn"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(words, complaint, capsys):
    given = {"a.tex": "mine", "broken.py": "\nnothing", "empty.py": ""}
    for name, text in given.items():
        Path(name).write_text(text)
    assert main(["handout", *words]) == 2
    assert complaint in capsys.readouterr().err
    assert {name: Path(name).read_text() for name in files()} == given


def test_the_page_is_kept_if_its_figures_cannot_be_written():
    for name in ("a.md", "a-figures"):
        Path(name).write_text("mine")
    assert main(["handout", "laplace", "--figures", "-o", "a.md"]) == 2
    assert {name: Path(name).read_text() for name in files()} == {
        "a-figures": "mine",
        "a.md": "mine",
    }


def test_without_tex_it_says_how_to_get_one(monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    assert main(["handout", "laplace", "-o", "a.pdf"]) == 2
    assert "TeX Live" in capsys.readouterr().err


@pytest.mark.usefixtures("typeset")
def test_a_failing_tex_run_is_reported_and_the_old_pdf_kept(capsys):
    Path("a.pdf").write_text("mine")
    assert main(["handout", LECTURE, "--title", "雨", "-o", "a.pdf"]) == 2
    assert "Unicode character 雨" in capsys.readouterr().err
    assert Path("a.pdf").read_text() == "mine"
    assert files() == ["a.pdf"]


@pytest.mark.usefixtures("typeset")
def test_tex_runs_without_shell_escape(capsys):
    Path("ask.j2").write_text(r"\errmessage{escape is \the\pdfshellescape}")
    assert main(["handout", LECTURE, "--template", "ask.j2", "-o", "a.pdf"]) == 2
    assert "escape is 0" in capsys.readouterr().err


@pytest.mark.usefixtures("typeset")
def test_ctrl_c_during_tex_leaves_nothing_behind(tmp_path):
    Path("endless.j2").write_text(r"\def\again{\again}\again")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = ["-m", "symbolic_nll", "handout", LECTURE, "--template", "endless.j2", "-o", "a.pdf"]
    run = subprocess.Popen(
        [sys.executable, *command],
        env={**os.environ, "TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while run.poll() is None and not any(scratch.rglob("handout.log")):
        time.sleep(0.05)
    run.send_signal(signal.SIGINT)
    assert run.communicate(timeout=30)[1] == b""
    assert run.returncode == 130
    assert files() == ["endless.j2"]
