import subprocess
import sys
from types import ModuleType

import pytest

from symbolic_nll import StepError
from symbolic_nll.cli import main
from symbolic_nll.proof.derivation import load

BASICS = """from symbolic_nll import Derivation
bound = Derivation("Basics").claim("{claim}").lemma("{name}")
"""
USER = """from symbolic_nll import Derivation
from basics import bound
Derivation("User").claim("(a + b)^2 >= 0", using=bound.at({"x": "a + b"}))
"""


def course(folder, name="squares", claim="x^2 >= 0"):
    folder.mkdir(exist_ok=True)
    (folder / "basics.py").write_text(BASICS.format(name=name, claim=claim))
    (folder / "user.py").write_text(USER)
    return folder / "user.py"


def python(*arguments, cwd):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120)


def test_each_folder_has_its_own_modules_and_leaves_no_trace(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "basics", other := ModuleType("basics"))
    path = [*sys.path]
    for name in ("one", "two"):
        (derivation,) = load(course(tmp_path / name, name))
        assert [lemma.name for lemma in derivation.steps[0].using] == [name]
    assert sys.modules["basics"] is other
    assert sys.path == path


def test_a_failed_step_stops_the_import(tmp_path):
    path = [*sys.path]
    with pytest.raises(StepError, match=r"basics\.py:2"):
        load(course(tmp_path, claim="x^2 > 0"))
    assert "basics" not in sys.modules
    assert sys.path == path


def test_a_failed_step_in_the_file_itself_gives_no_usable_lemma(tmp_path):
    source = BASICS.format(name="L", claim="x^2 > 0") + USER.replace("from basics", "#")
    (tmp_path / "both.py").write_text(source)
    _, user = load(tmp_path / "both.py")
    assert "L cannot be used: its step at" in user.steps[0].verdict.reason


def test_a_handout_has_the_importing_file_alone(tmp_path):
    page = tmp_path / "page.md"
    assert main(["handout", str(course(tmp_path)), "-o", str(page)]) == 0
    text = page.read_text("utf-8")
    assert "by squares" in text and "Basics" not in text


def test_python_runs_it_and_pytest_collects_each_step_once(tmp_path):
    course(tmp_path / "one")
    assert python(course(tmp_path / "two"), cwd=tmp_path).returncode == 0
    done = python("-m", "pytest", "-q", "-p", "no:cacheprovider", "--nll", cwd=tmp_path)
    assert done.stdout.splitlines()[-1].startswith("4 passed")
