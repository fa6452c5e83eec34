"""What can be said of a claim. docs/verdicts.md states what each status guarantees."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Node


class Status(StrEnum):
    PROVED = "proved"
    CONDITIONAL = "conditional"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    UNREAD = "unread"
    DEFINITION = "definition"


@dataclass(frozen=True, slots=True)
class Counterexample:
    """A point, as text for each name, and the value of each side there."""

    point: dict[str, str]
    left: str
    right: str

    @property
    def where(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.point.items())

    def __str__(self) -> str:
        return f"at {self.where}: " * bool(self.point) + f"left {self.left}, right {self.right}"


@dataclass(frozen=True, slots=True)
class Hint:
    """What would make a refuted claim true, and the span of the claim's text that it concerns."""

    message: str
    span: tuple[int, int] | None = None
    edit: str = "assumption"  # or sign, power, operator, factor, number, symbol

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    conditions: tuple[str, ...] = ()  # in LaTeX, ready to be assumed
    written: Node | str = ""  # the claim as it was read, or else its text
    describe: Callable[[], Counterexample] | None = field(default=None, repr=False, compare=False)
    find_hint: Callable[[], Hint | None] | None = field(default=None, repr=False, compare=False)
    explain: Callable[[], str] = field(default=str, repr=False, compare=False)  # what was decided
    cited: tuple[str, ...] = ()  # the results taken on trust, if a proof needs nothing else

    @property
    def claim(self) -> str:
        """In LaTeX."""
        return self.written if isinstance(self.written, str) else latex(self.written)

    @cached_property
    def counterexample(self) -> Counterexample | None:
        return self.describe() if self.describe else None

    @cached_property
    def hint(self) -> Hint | None:
        """The likely slip. It takes many checks to find, so it is sought only when asked for."""
        return self.find_hint() if self.find_hint else None

    def __bool__(self) -> bool:
        return self.status is Status.PROVED

    def __str__(self) -> str:
        details = (self.counterexample, self.hint and f"help: {self.hint}")
        return "\n  ".join([f"{self.status}: {self.reason}", *(str(d) for d in details if d)])

    def as_dict(self) -> dict[str, object]:
        """The fields of the JSON formats."""
        example = self.counterexample
        return {
            "claim": self.claim,
            "status": str(self.status),
            "reason": self.reason,
            "conditions": list(self.conditions),
            "counterexample": example
            and {"point": example.point, "left": example.left, "right": example.right},
            "hint": self.hint and self.hint.message,
        }

    def _repr_markdown_(self) -> str:
        lines = "".join(f"\n    {line}" for line in str(self).splitlines())
        return f"$\\displaystyle {self.claim}$\n" * bool(self.claim) + lines


def undecided(reason: str) -> Verdict:
    return Verdict(Status.UNDECIDED, reason)


def observed(reason: str) -> Verdict:
    """For what was only seen in some values, and has no claim that the kernel could take."""
    return Verdict(Status.TESTED, reason)


def unread(reason: str) -> Verdict:
    return Verdict(Status.UNREAD, reason)


def definition(reason: str) -> Verdict:
    return Verdict(Status.DEFINITION, reason)
