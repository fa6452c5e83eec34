"""The examples in the manual run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from symbolic_nll import verify
from symbolic_nll.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") + blocks(p, "console")], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    for folder in ("derivations", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, str(page), "exec"), names)
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ symbolic-nll (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            if ".pdf" in command and not shutil.which("pdflatex"):
                pytest.skip("needs pdflatex")
            capsys.readouterr()
            assert main(shlex.split(command, comments=True)) in (0, 1), command
            printed = capsys.readouterr().out
            assert all(line.strip() in printed for line in shown.splitlines() if "…" not in line)


def claims_by_subject():
    text = (ROOT / "docs" / "notation.md").read_text("utf-8")
    section = text.partition("\n## Subjects\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\|[^|]+\| `(.+?)` \|(.*)\|$", section, re.M)
    assert rows
    return [(claim, re.findall("`(.+?)`", assumed)) for claim, assumed in rows]


@pytest.mark.parametrize(("claim", "assumed"), claims_by_subject())
def test_the_claims_of_each_subject_are_proved(claim, assumed):
    assert verify(claim, assumed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
