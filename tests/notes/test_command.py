import cProfile
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import symbolic_nll as nll
from symbolic_nll.cli import main

PAGES = Path(__file__).parent / "pages"
SLIP = r"""Let $b > 0$.
$$\begin{aligned}
L &= \log(2b) + \frac{|y-\mu|}{b} \\
  &= \log 2 + \log b - \frac{|y-\mu|}{b}
\end{aligned}$$
"""


@pytest.fixture
def check(capsys):
    def check(*words):
        status = main(["check", *map(str, words)])
        return status, *capsys.readouterr()

    return check


def test_a_refutation_shows_the_source_a_point_and_the_slip(write, check):
    status, out, _ = check(write(SLIP))
    headline, above, here, caret, point, help_, _, counts = out.splitlines()
    assert status == 1
    assert headline == "notes.md:4:4: refuted: this line does not equal the one above"
    assert above.startswith("    3 | L &=")
    assert here[caret.index("^")] == "-"
    assert re.fullmatch(r"   at b = .*: above [\d./-]+, here [\d./-]+", point)
    assert help_.startswith("   help: with +")
    assert counts == (
        "2 steps in 1 file: 0 proved, 0 conditional, 0 tested, 1 refuted, 0 undecided, 0 unread, "
        "1 definition"
    )


def test_one_wrong_row_is_reported_once(write, check):
    _, out, _ = check(write("$$T = 2(a + b) = 2a - 2b = 2b + 2a$$"))
    assert out.count("refuted:") == 1
    assert "2 refuted" in out


def test_json_gives_each_step_with_the_lines_that_it_spans(write, check):
    report = json.loads(check(write(SLIP), "--format", "json")[1])
    step = report["steps"][1]
    assert step.items() >= {"file": "notes.md", "line": 3, "end_line": 4, "conditions": []}.items()
    assert "b" in step["counterexample"]["point"]
    assert report["summary"]["refuted"] == 1


def test_an_annotation_is_one_line_whatever_the_file_is_called(write, check):
    annotation, _ = check(write(SLIP, "a,b\n::c%.md"), "--format", "github")[1].splitlines()
    assert annotation.startswith("::error file=a%2Cb%0A%3A%3Ac%25.md,line=3,endLine=4,")


def test_control_characters_do_not_reach_the_terminal(write, check):
    assert "\x1b" not in check(write("$$ a = \x1b[2J $$"), "--all")[1]


def test_strict_fails_what_is_not_proved_and_says_what_would_settle_it(write, check):
    path = write("$$T = n p (1-p) = n p q$$")
    assert check(path)[0] == 0
    status, out, _ = check(path, "--strict")
    assert status == 1
    assert "holds if p + q = 1; if that is meant, assume it" in out
    assert check(path, "--strict", "--assume", "q = 1 - p")[0] == 0


def test_all_lists_every_step(write, check):
    out = check(write("$$T = 2a = a + a$$"), "--all")[1]
    assert re.findall(r"notes.md:1:\d+: (\w+)", out) == ["definition", "proved"]


def test_no_mathematics_is_an_error_unless_allowed(write, check):
    assert check(write("Words."))[::2] == (2, "symbolic-nll: no mathematics was found\n")
    assert check("notes.md", "--allow-empty")[0] == 0


@pytest.mark.parametrize("words", [["absent.md"], ["notes.md", "--macros", "absent.md"]])
def test_a_missing_file_is_named(write, check, words):
    write(SLIP)
    assert check(*words)[::2] == (2, "symbolic-nll: absent.md: No such file or directory\n")


def test_settings_come_from_pyproject(write, check):
    write(SLIP, "drafts/old.md")
    write(r"\def\root#1{\sqrt{#1}}", "macros.tex")
    write(r"$$\root{s^2} = s$$")
    table = "[tool.symbolic-nll]\nmacros = ['macros.tex']\nexclude = ['drafts']\nstrict = true\n"
    write(table, "pyproject.toml")
    assert check(".")[0] == 1
    write(table + "assume = ['s > 0']", "pyproject.toml")
    assert check(".")[0] == 0


@pytest.mark.parametrize(
    "line", ["asume = []", "exclude = ['.']", "assume = 's > 0'", "assume = ["]
)
def test_faulty_settings_are_refused(write, check, line):
    write(f"[tool.symbolic-nll]\n{line}", "pyproject.toml")
    status, _, error = check(write(SLIP))
    assert status == 2
    assert "pyproject.toml: " in error


def test_a_long_run_shows_progress_on_a_terminal_only(write, check, monkeypatch):
    monkeypatch.setattr("symbolic_nll.cli.check._QUIET_SECONDS", 0)
    assert check(write(SLIP))[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "% 'notes.md'" in check("notes.md")[2]


def test_help_loads_no_kernel():
    command = [sys.executable, "-X", "importtime", "-m", "symbolic_nll", "check", "--help"]
    assert "flint" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr


@pytest.mark.parametrize("page", sorted(PAGES.iterdir()), ids=lambda page: page.name)
def test_correct_pages_in_several_styles_are_mostly_proved_with_no_alarm(page):
    report = nll.check(page)
    counts = report.summary
    assert not [step for step in report.steps if "bug" in step.verdict.reason]
    assert counts["refuted"] == 0
    assert counts["proved"] >= counts["undecided"] + counts["unread"]


def test_work_is_linear_in_the_number_of_definitions(write):
    def calls(count):
        lines = (  # each page has its own numbers, since what was read before is remembered
            f"$$a_{{{k + 1}}} = a_{{{k}}} + x = x + a_{{{k}}}$$\n" for k in range(count, 2 * count)
        )
        path = write("".join(lines))
        with cProfile.Profile() as profile:
            assert nll.check(path).summary["proved"] == count
        return sum(function.callcount for function in profile.getstats())

    calls(1)  # imports and tables are loaded once
    small, medium, large = map(calls, (20, 40, 80))
    assert large - medium < 2.2 * (medium - small)
