import subprocess
import sys

import pytest

NOTES = """$$T = 2(a + b)
= 2a + 2b
= 2a - 2b
= u$$
"""
DERIVATION = """from symbolic_nll import Derivation
proof = Derivation("Doubling").start("2(a + b)")
proof.equals("2a + 2b")
proof.equals("2a - 2b")
"""


def run(*options):
    command = [sys.executable, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=120).stdout


@pytest.fixture(autouse=True)
def notes(write):
    write(NOTES)


def test_it_is_inert_and_imports_nothing_until_asked_for(write):
    test = """import sys
def test_modules():
    ours = sorted(name for name in sys.modules if name.startswith("symbolic_nll"))
    assert ours == ["symbolic_nll", "symbolic_nll.pytest_plugin"]
"""
    write(test, "test_other.py")
    assert run().splitlines()[-1].startswith("1 passed in")


def test_each_step_is_a_test():
    out = run("--nll")
    assert "1 failed, 1 passed, 2 skipped" in out
    assert "notes.md:3:1: refuted" in out
    assert "notes.md:4: undecided: " in out


def test_strict_fails_the_undecided_but_not_definitions():
    assert "2 failed, 1 passed, 1 skipped" in run("--nll-strict")


def test_steps_can_be_selected():
    assert "1 passed, 3 deselected" in run("--nll", "-k", "notes and line2")


def test_a_derivation_file_is_collected_past_its_faulty_step(write):
    out = run("--nll", write(DERIVATION, "doubling.py"))
    assert "1 failed, 1 passed" in out
    assert "doubling.py:4" in out


def test_documents_are_spread_over_workers(write):
    write(NOTES, "more.md")
    assert "2 failed, 2 passed, 4 skipped" in run("--nll", "-n", "2", "--dist", "loadfile")
