"""What notes name or link to is read only within their repository or folder."""

import subprocess
import sys
from pathlib import Path

import pytest

import symbolic_nll as nll
from symbolic_nll.cli import main

USE = r"\[ \hidden + \hidden = 2\hidden \]"


@pytest.fixture(autouse=True)
def course(in_an_empty_folder, tmp_path, monkeypatch):
    """The working folder, with private files beside it."""
    (tmp_path / "private.tex").write_text(r"\def\hidden{31337} \[ 31337 = 31337 \]")
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path / "course")
    Path("notes.tex").write_text(USE)


@pytest.fixture(params=["repository", "folder"])
def anywhere(request):
    if request.param == "repository":
        Path(".git").mkdir()


@pytest.fixture
def repository():
    Path(".git").mkdir()


@pytest.fixture
def check(capsys):
    """Whether the private number is in the report, and what was said beside it."""

    def check(*words):
        main(["check", "--all", *words])
        out, err = capsys.readouterr()
        return "31337" in out, err

    return check


@pytest.mark.parametrize("command", ["input", "include", "usepackage"])
def test_an_absolute_path_is_not_followed(anywhere, command, tmp_path, check):
    Path("notes.tex").write_text(rf"\{command}{{{tmp_path}/private.tex}} {USE}")
    leaked, said = check("notes.tex")
    assert not leaked
    assert "private.tex} in ./ was not followed: it " in said


def test_a_relative_path_may_go_up_but_not_out_of_a_repository(check):
    Path("notes.tex").write_text(rf"\input{{../private}} {USE}")
    assert check("notes.tex") == (True, "")
    Path(".git").write_text("gitdir: elsewhere")  # as in a worktree
    leaked, said = check("notes.tex")
    assert not leaked
    assert "it leads out of the repository" in said


@pytest.mark.parametrize(
    ("link", "target", "name"), [("m.tex", "../private.tex", "m"), ("up", "..", "up/private")]
)
def test_an_input_is_not_followed_through_a_link(anywhere, link, target, name, check):
    Path(link).symlink_to(target)
    Path("notes.tex").write_text(rf"\input{{{name}}} {USE}")
    leaked, said = check("notes.tex")
    assert not leaked
    assert f"{{{name}}} in ./ was not followed" in said


@pytest.mark.parametrize("target", ["../private.tex", ".."])
def test_a_search_does_not_follow_a_link_out(anywhere, target, check):
    Path("link.tex").symlink_to(target)
    leaked, said = check(".")
    assert not leaked
    assert said.startswith("symbolic-nll: link.tex was not followed: it ")


@pytest.mark.parametrize("name", ["link.tex", "up/private.tex", "up", "config.md"])
def test_naming_a_link_does_not_lead_out_of_a_repository(repository, name, check):
    Path("link.tex").symlink_to("../private.tex")
    Path("up").symlink_to("..")
    Path(".git/config").write_text("$$ 31337 = 31337 $$")
    Path("config.md").symlink_to(".git/config")
    leaked, said = check(name)
    assert not leaked
    assert f"{name} was not followed" in said


def test_what_the_user_names_is_read(repository, tmp_path, check):
    assert check("../private.tex") == (True, "")
    assert check("notes.tex", "--macros", "../private.tex") == (True, "")


def test_links_and_inputs_within_a_repository_are_followed(repository, check):
    for folder in ("style", "week1"):
        Path(folder).mkdir()
    Path("style/macros.tex").write_text(r"\def\hidden{31337}")
    Path("week1/macros.tex").symlink_to("../style/macros.tex")
    for name in ("macros", "../style/macros", Path("style/macros").absolute()):
        Path("week1/notes.tex").write_text(rf"\input{{{name}}} {USE}")
        assert check("week1") == (True, "")


def test_a_main_file_above_the_repository_gives_no_macros(repository, check):
    Path("../main.tex").write_text(r"\documentclass{book} \def\hidden{31337} \input{course/notes}")
    leaked, said = check("notes.tex")
    assert not leaked
    assert "../main.tex was not followed" in said


def test_settings_cannot_name_a_file_outside(anywhere, tmp_path, check):
    Path("pyproject.toml").write_text(f"[tool.symbolic-nll]\nmacros = ['{tmp_path}/private.tex']")
    leaked, said = check("notes.tex")
    assert not leaked
    assert "private.tex` was not followed" in said


def test_settings_above_the_repository_are_not_its_own(check):
    Path("../pyproject.toml").write_text("[tool.symbolic-nll]\nmacros = ['private.tex']")
    assert check("notes.tex") == (True, "")
    Path(".git").mkdir()
    assert check("notes.tex") == (False, "")


def test_python_and_pytest_are_warned(anywhere):
    Path("link.tex").symlink_to("../private.tex")
    with pytest.warns(UserWarning, match=r"link\.tex was not followed"):
        assert nll.check(".").files == 1
    command = [sys.executable, "-m", "pytest", "--nll", "-v", "-p", "no:cacheprovider"]
    out = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "link.tex was not followed" in out
    assert "collected 1 item\n" in out


def test_a_loop_of_links_is_an_error_like_another(anywhere):
    Path("loop.tex").symlink_to("loop.tex")
    Path("notes.tex").write_text(r"\input{loop} \[ x = x \]")
    report = nll.check(".")
    assert [error.split(":")[0] for error in report.errors] == ["loop.tex"]
    assert report.summary["proved"] == 1


@pytest.mark.parametrize("pattern", ["drafts", "drafts/", "./drafts", "/drafts", "drafts/*"])
def test_exclude_sees_only_the_path_within_the_project(pattern, tmp_path, monkeypatch):
    project = tmp_path / "drafts" / "drafts"
    (project / "drafts").mkdir(parents=True)
    (project / "pyproject.toml").write_text(f"[tool.symbolic-nll]\nexclude = ['{pattern}']")
    for name in ("kept.md", "drafts/old.md"):
        (project / name).write_text("$$x + x = 2x$$")
    monkeypatch.chdir(project)
    for paths in (".", project, ["kept.md", "drafts/old.md"]):
        assert [step.document.path.name for step in nll.check(paths).steps] == ["kept.md"]
