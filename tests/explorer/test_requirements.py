import tomllib
from pathlib import Path

from packaging.requirements import Requirement


def test_no_voila_that_serves_any_file_is_allowed():
    """CVE-2024-30265 is mended in 0.5.6."""
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    extra = map(Requirement, project["project"]["optional-dependencies"]["explore"])
    (voila,) = (requirement for requirement in extra if requirement.name == "voila")
    assert list(voila.specifier.filter(["0.5.0", "0.5.5", "0.5.6"])) == ["0.5.6"]
