import pytest

import symbolic_nll as nll


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write(tmp_path):
    def write(text, name="notes.md"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path.relative_to(tmp_path)

    return write


@pytest.fixture
def statuses(write):
    """The status of each step of a document, as one string."""

    def statuses(text, name="notes.md", **options):
        report = nll.check(write(text, name), **options)
        assert not report.errors
        return " ".join(step.status for step in report.steps)

    return statuses
