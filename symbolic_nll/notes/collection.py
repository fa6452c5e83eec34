"""Documents and Derivation files as pytest items, one for each step.

A document is only read at collection, and checked when the first of its steps is run, so that
pytest-xdist can spread documents over its workers.
"""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from symbolic_nll.errors import Error
from symbolic_nll.notes import formats
from symbolic_nll.notes.argument import follow
from symbolic_nll.notes.reading import documents
from symbolic_nll.notes.reading.script import Script, read_script
from symbolic_nll.notes.reading.text import Text
from symbolic_nll.notes.settings import Settings
from symbolic_nll.notes.steps import Step
from symbolic_nll.proof.derivation import load
from symbolic_nll.proof.verdict import Status, Verdict

_DERIVES = re.compile(rb"symbolic_nll.*\bDerivation\(", re.DOTALL)

Outcome = tuple[Verdict, str] | None  # with its report; None for what turns out to be no step


class Collection:
    def __init__(self, config: pytest.Config) -> None:
        try:
            self.settings = Settings.near(config.rootpath)
        except Error as error:
            raise pytest.UsageError(str(error)) from None
        self.strict = config.getoption("nll_strict") or self.settings.strict
        self._tests = [*config.getini("python_files"), "conftest.py"]

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        others = yield
        if self.settings.is_excluded(file_path):
            return others
        is_notes = file_path.suffix.lower() in documents.SUFFIXES
        if is_notes and self._is_within_reach(file_path, parent.session):
            return [*others, Notes.from_parent(parent, path=file_path, collection=self)]
        ours = file_path.suffix == ".py" and not any(map(file_path.match, self._tests))
        if ours and _DERIVES.search(file_path.read_bytes()):
            # Imported as a test module, it would stop at its first faulty step.
            return [Derivations.from_parent(parent, path=file_path, collection=self)]
        return others

    @staticmethod
    def _is_within_reach(path: Path, session: pytest.Session) -> bool:
        named = (place for place in (path, *path.parents) if session.isinitpath(place))
        searched = next(named, path)
        return documents.is_within_reach(searched) and (
            searched == path or documents.is_within_reach(path, searched)
        )


class _File(pytest.File):
    def __init__(self, *, collection: Collection, **options: Any) -> None:
        super().__init__(**options)
        self.collection = collection
        self._named: Counter[str] = Counter()

    def item(self, name: str, line: int, outcome: Callable[[], Outcome]) -> "StepItem":
        self._named[name] += 1
        name += f"-{self._named[name]}" * (self._named[name] > 1)
        strict = self.collection.strict
        return StepItem.from_parent(self, name=name, line=line, outcome=outcome, strict=strict)


class Notes(_File):
    script: Script

    def collect(self) -> Iterator["StepItem"]:
        try:
            self.script = read_script(
                self.path, self.collection.settings.assume, self.collection.settings.macros
            )
        except Error as error:
            raise self.CollectError(str(error)) from None
        for text, origin in sorted(self.script.steps(), key=lambda step: step[1]):
            place = self.script.document.place(origin)
            name = f"cell{place.cell}-" * bool(place.cell) + f"line{place.line}"
            yield self.item(name, place.line, partial(self._outcome, text))

    @cached_property
    def _steps(self) -> dict[int, Step]:
        return {id(step.text): step for step in follow(self.script).steps}

    def _outcome(self, text: Text) -> Outcome:
        step = self._steps.get(id(text))
        return (step.verdict, formats.explained(step)) if step else None


class Derivations(_File):
    def collect(self) -> Iterator["StepItem"]:
        try:
            derivations = load(self.path)
        except Error as error:
            raise self.CollectError(str(error)) from None
        for step in (step for derivation in derivations for step in derivation.steps):
            outcome = step.verdict, f"{step.file}:{step.line}: {step}"
            yield self.item(f"line{step.line}", step.line, partial(lambda known: known, outcome))


class StepItem(pytest.Item):
    def __init__(
        self, *, line: int, outcome: Callable[[], Outcome], strict: bool, **options: Any
    ) -> None:
        super().__init__(**options)
        self.line, self.outcome, self.strict = line, outcome, strict

    def runtest(self) -> None:
        try:
            outcome = self.outcome()
        except Error as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if outcome is None:
            self._skip("inline maths, taken as context")
            return
        verdict, report = outcome
        fails = verdict.status not in (Status.PROVED, Status.DEFINITION) and self.strict
        if fails or verdict.status is Status.REFUTED:
            pytest.fail(report, pytrace=False)
        if verdict.status is not Status.PROVED:
            self._skip(f"{verdict.status}: {verdict.reason}")

    def _skip(self, reason: str) -> None:
        """A skip that is reported at the step, and not at this line."""
        raise pytest.skip.Exception(reason, _use_item_location=True)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"{self.path.name}::{self.name}"
