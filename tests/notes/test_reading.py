import json
import subprocess
import sys

import pytest

import symbolic_nll as nll
from symbolic_nll.notes.reading import documents

TRUE = "(a+b)^2 = a^2 + 2ab + b^2"
FALSE = "(a+b)^2 = a^2 - 2ab + b^2"


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("n.md", "$$@$$"),
        ("n.md", "It is $$@$$ and no more."),
        ("n.md", "From $5 to $10, and $@$."),
        ("n.md", r"\[ @ \]"),
        ("n.md", "\\\\[ @ \\\\]"),
        ("n.md", "```math\n@\n```"),
        ("n.md", "```{math}\n:label: square\n@\n```"),
        ("n.md", ":::{math}\n@\n:::"),
        ("n.md", "````{note}\n$$@$$\n````\nMore."),
        ("n.md", "So {math}`@`."),
        ("n.md", "So $`@`$."),
        ("n.md", "{% math %}\n@\n{% endmath %}"),
        ("n.md", "So {%m%}@{%em%}."),
        ("n.md", "> $$\n> @\n> $$"),
        ("n.md", "- ```\n  code\n  ```\n\n$$@$$"),
        ("n.md", "1. ```math\n   @\n   ```"),
        ("n.tex", r"\iffalse $a \iff b$ \ifthenelse{a}{b}{c} \fi \[@\]"),
        ("n.qmd", "$$\n@\n$$ {#eq-square}"),
        ("n.txt", "We expand the square here.\n@\n"),
        ("n.tex", r"\begin{equation*} @ \end{equation*}"),
        ("n.tex", r"\begin{alignat}{2} @ \end{alignat}"),
        ("n.tex", r"5\% of \begin{gather} \boxed{@} \end{gather}"),
        ("n.tex", r"\newcommand{\eq}[1]{\begin{align}#1\end{align}} \eq{@}"),
    ],
)
def test_maths_is_found_in_every_dialect(statuses, name, template):
    assert statuses(template.replace("@", TRUE), name) == "proved"


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("n.md", "<!-- $$@$$ -->"),
        ("n.md", "```\n$$@$$\n```"),
        ("n.md", "~~~python\n$$@$$\n~~~"),
        ("n.md", "`$$@$$`"),
        ("n.md", "<pre>$$@$$</pre>"),
        ("n.md", "---\ntitle: $$@$$\n---\n"),
        ("n.md", "{% comment %}$$@$$\n{% endcomment %}"),
        ("n.tex", "% \\[@\\]"),
        ("n.tex", r"\begin{verbatim}\[@\]\end{verbatim}"),
        ("n.tex", r"\verb|$$@$$|"),
        ("n.tex", r"\iffalse \[@\] \fi"),
        ("n.tex", r"\iffalse \ifx ab c \else d \fi \[@\] \fi"),
        ("n.md", "1. ```python\n   $$@$$\n   ```"),
        ("n.md", "+++\ntitle = '$$@$$'\n+++\n"),
        ("n.tex", r"\end{document} \[@\]"),
    ],
)
def test_what_the_page_does_not_show_is_not_read(statuses, name, template):
    assert statuses(template.replace("@", FALSE), name) == ""


@pytest.mark.parametrize(
    "preamble",
    [
        r"\newcommand{\sq}[1]{(#1)^2}",
        r"\newcommand*\sq[2][2]{(#2)^#1}",
        r"\def\sq#1{(#1)^2}",
        r"\def\pow#1{(#1)^2} \let\sq=\pow",
        r"\def\sq#1{#1} \renewcommand{\sq}[1]{(#1)^2} \providecommand{\sq}[1]{#1}",
        r"\DeclarePairedDelimiter\br{(}{)} \def\sq#1{\br*{#1}^2}",
        r"\input{style/macros}",
        "\\input style/macros\n",
        r"\usepackage{amsmath,course}",
    ],
)
def test_macros_are_expanded(write, statuses, preamble):
    write(r"\input{notes} \newcommand{\sq}[1]{(#1)^2} \[ 1 = 2 \]", "style/macros.tex")
    write(r"\newcommand{\sq}[1]{(#1)^2}", "course.sty")
    assert statuses(preamble + r"\[ \sq{a+b} = a^2 + 2ab + b^2 \]", "notes.tex") == "proved"


def test_macros_come_from_an_option_or_the_main_file(write, statuses):
    text = r"\[ \twice x = x + x \]"
    assert statuses(text, "chapters/one.tex") == "unread"
    assert statuses(text, macros=write(r"\def\twice{2}", "macros.tex")) == "proved"
    write(r"\documentclass{book} \def\twice{2} \include{chapters/one}", "main.tex")
    assert statuses(text, "chapters/one.tex") == "proved"


@pytest.mark.parametrize(
    "macros", [r"\def\a{\a\a}", r"\def\a{\b\b} \def\b{\a\a}", r"\def\a{\b} \def\b{\a}"]
)
def test_a_runaway_macro_costs_only_its_formula(statuses, macros):
    assert statuses(rf"{macros} \[ \a = 1 \] \[ {TRUE} \]", "n.tex") == "unread proved"


def test_a_macro_that_doubles_its_argument_is_refused(write):
    text = r"\def\a#1{\b{#1#1}} \def\b#1{\a{#1#1}} \[ \a{" + "x" * 100_000 + r"} = 1 \]"
    assert "expands past" in nll.check(write(text, "n.tex")).errors[0]


def test_a_display_that_is_never_closed_costs_only_itself(write):
    report = nll.check(write(f"$$ x + \nThen we go on with $y$:\n$$ {TRUE} $$\n$$ a = (b $$"))
    assert [(step.place.line, step.status) for step in report.steps] == [
        (1, "unread"),
        (3, "proved"),
        (4, "unread"),
    ]


def test_a_byte_order_mark_and_crlf_change_nothing(write):
    text = f"# Carré\n\n$$\n{FALSE}\n$$\n"
    plain = str(nll.check(write(text)))
    assert "notes.md:4:9: refuted" in plain
    assert str(nll.check(write("\ufeff" + text.replace("\n", "\r\n")))) == plain


def test_a_notebook_is_read_by_cell(write):
    cells = [
        {"cell_type": "markdown", "source": ["Let $s = a + b$.\n"]},
        {"cell_type": "code", "source": [f"$${FALSE}$$"]},
        {"cell_type": "markdown", "source": "Then\n$$2s = 2a + 2b$$"},
    ]
    (step,) = nll.check(write(json.dumps({"cells": cells}), "n.ipynb")).steps
    assert step.as_dict().items() >= {"cell": 3, "line": 2, "status": "proved"}.items()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_cell_may_end_its_lines_in_any_way(statuses, ending):
    cell = {"cell_type": "markdown", "source": f"% a remark{ending}$${TRUE}$$"}
    assert statuses(json.dumps({"cells": [cell]}), "n.ipynb") == "proved"


def test_a_folder_is_searched_but_not_its_hidden_parts(write):
    for name in ("a.md", "week/b.tex", ".git/c.md", "d.py"):
        write(f"$${TRUE}$$", name)
    assert [step.document.path.name for step in nll.check([".", "a.md"]).steps] == ["a.md", "b.tex"]


def test_a_faulty_file_is_named_and_the_others_are_checked(write, tmp_path, monkeypatch):
    (tmp_path / "old.tex").write_bytes(b"\ncarr\xe9")
    names = ["old.tex", write("{", "cut.ipynb"), write("[]", "list.ipynb"), "absent.md"]
    report = nll.check([*names, write(f"$${TRUE}$$")])
    assert not report
    assert len(report.steps) == 1
    assert [error.split(": ")[0] for error in report.errors] == [
        "old.tex:2",
        "cut.ipynb:1",
        "list.ipynb",
        "absent.md",
    ]


def test_a_file_past_the_limit_is_refused(write):
    assert "larger than" in nll.check(write(" " * (documents.MAX_BYTES + 1))).errors[0]


@pytest.mark.parametrize("suffix", ["md", "tex"])
def test_unclosed_marks_by_the_thousand_do_not_hang_the_reader(write, suffix):
    pieces = ["$", "$$ a\n", r"\[", r"\(", "{", "`", "<!--", r"\text{", r"\abs{", " "]
    for number, piece in enumerate(pieces):
        write("$$ x = " + piece * 5000 + "y $$" + piece * 5000, f"{number}.{suffix}")
    command = [sys.executable, "-m", "symbolic_nll", "check", "--format", "json", "."]
    run = subprocess.run(command, capture_output=True, check=False, timeout=120)
    report = json.loads(run.stdout)
    assert report["summary"]["files"] + len(report["errors"]) == len(pieces)


def test_a_remark_follows_cases_at_the_end_of_a_bracket(statuses):
    cases = r"\begin{cases} x & x > 0 \\ 0 & \text{otherwise} \end{cases}"
    row = rf"2\max(x, 0) &= \left(2 {cases}\right) && \text{{(1)}}"
    assert statuses(rf"$$\begin{{aligned}} {row} \end{{aligned}}$$") == "proved"
