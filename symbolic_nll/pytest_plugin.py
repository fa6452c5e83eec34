"""The options of the pytest plugin. Nothing else of ours is imported until `--nll` asks for it."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("symbolic-nll")
    group.addoption(
        "--nll", action="store_true", help="collect notes and Derivation files, one test a step"
    )
    group.addoption(
        "--nll-strict", action="store_true", help="as --nll, but fail any step short of proved"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("nll") or config.getoption("nll_strict"):
        from symbolic_nll.notes.collection import Collection

        config.pluginmanager.register(Collection(config), "symbolic-nll-collection")
