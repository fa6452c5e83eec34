"""A handout never takes the place of someone's work."""

import errno
import subprocess
from pathlib import Path

import pytest

from symbolic_nll import Error, write_handout
from symbolic_nll.cli import main


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["page.md", "page.tex", "page.html", "page.pdf"])
def page(request):
    if request.param.endswith(".pdf"):
        request.getfixturevalue("typeset")
    return Path(request.param)


def everything():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_someones_own_notes_are_replaced_only_by_force(capsys):
    Path("notes.md").write_text("mine")
    assert main(["handout", "laplace", "-o", "notes.md"]) == 2
    assert "notes.md exists and has no mark of ours" in (said := capsys.readouterr().err)
    assert "--force" in said
    assert everything() == {"notes.md": b"mine"}
    assert main(["handout", "laplace", "-o", "notes.md", "--force"]) == 0
    assert b"Laplace" in everything()["notes.md"]


def test_our_own_file_is_replaced_until_it_is_edited(proof, page):
    write_handout(proof, page, title="First")
    first = page.read_bytes()
    write_handout(proof, page, title="Second")
    second = page.read_bytes()
    assert second != first
    for edited in (second + b"more\n", b" " + second, second[:40] + second[41:]):
        page.write_bytes(edited)
        with pytest.raises(Error, match="was edited after we wrote it"):
            write_handout(proof, page)
        assert everything() == {str(page): edited}
    write_handout(proof, page, title="Second", force=True)
    assert everything() == {str(page): second}


@pytest.mark.usefixtures("typeset")
def test_the_mark_leaves_a_pdf_well_formed():
    write_handout("laplace", "page.pdf")
    assert Path("page.pdf").read_bytes().endswith(b"%%EOF\n")
    read = subprocess.run(["pdftotext", "page.pdf", "-"], capture_output=True, check=True)
    assert read.stderr == b""
    assert b"Figure 4." in read.stdout


@pytest.mark.parametrize(
    "change", [lambda ours: ours.replace(b"\n", b"\r\n"), lambda _: b""], ids=["crlf", "empty"]
)
def test_other_line_endings_and_an_empty_file_are_no_work_to_lose(proof, change):
    write_handout(proof, "page.tex")
    ours = everything()
    Path("page.tex").write_bytes(change(ours["page.tex"]))
    write_handout(proof, "page.tex")
    assert everything() == ours


def test_a_link_does_not_lead_past_the_protection(proof):
    Path("notes.md").write_text("mine")
    Path("link.md").symlink_to("notes.md")
    with pytest.raises(Error, match="no mark of ours"):
        write_handout(proof, "link.md")
    Path("loop.md").symlink_to("loop.md")
    with pytest.raises(Error, match=r"cannot write loop\.md"):
        write_handout(proof, "loop.md", force=True)
    assert Path("notes.md").read_text() == "mine"


def test_an_edited_figure_keeps_the_page_and_the_other_figures():
    write_handout("laplace", "page.md", figures=True)
    figure = Path("page-figures/3.svg")
    figure.write_bytes(figure.read_bytes().replace(b"#14365c", b"#ff0000"))
    before = everything()
    with pytest.raises(Error, match=r"3\.svg was edited"):
        write_handout("gaussian", "page.md", figures=True)
    assert everything() == before


def test_a_folder_in_the_place_of_a_figure_keeps_the_page(proof):
    write_handout(proof, "page.md")
    Path("page-figures/2.svg").mkdir(parents=True)
    before = everything()
    with pytest.raises(Error, match=r"2\.svg: it is not an ordinary file"):
        write_handout("laplace", "page.md", figures=True, force=True)
    assert everything() == before


@pytest.mark.parametrize("fault", [OSError(errno.EBUSY, "busy"), KeyboardInterrupt()], ids=repr)
def test_a_fault_at_the_last_file_puts_back_the_others(fault, monkeypatch):
    write_handout("laplace", "page.md", figures=True)
    Path("page-figures/2.svg").unlink()
    before, replace = everything(), Path.replace

    def failing(draft, place):
        if place.name == "page.md":
            raise fault
        return replace(draft, place)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((Error, KeyboardInterrupt)):
        write_handout("gaussian", "page.md", figures=True)
    assert everything() == before
