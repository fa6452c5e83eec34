"""A proof that reads like its page: prose, premises, and chains of checked steps."""

import inspect
import runpy
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Self

from symbolic_nll.elaboration.statements import as_definition, as_directive
from symbolic_nll.errors import Error
from symbolic_nll.proof.blocks import Block, Chain, Heading, Premise, Prose, Step
from symbolic_nll.proof.claims import Formula, judge, read_with
from symbolic_nll.proof.verdict import Status, Verdict
from symbolic_nll.proof.views import as_markdown, as_text
from symbolic_nll.syntax.grammar.cursor import Notation
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import Apply, Bind, Call, Node, Relation, Symbol, parts

_PACKAGE = str(Path(__file__).parent.parent)
_loading: ContextVar[list["Derivation"] | None] = ContextVar("loading", default=None)


class StepError(Error, AssertionError):
    """A step of a derivation is not proved."""


class _AsTyped(Notation):
    def is_function(self, key: str, *, bare_argument: bool) -> bool:
        """As a product `p(x)` would be printed `px`, which is not what its author wrote."""
        return bare_argument or super().is_function(key, bare_argument=bare_argument)


class Derivation:
    """Each method adds a line and returns the derivation. A step is checked as it is added.

    What is checked is the formula as it will be printed, read back. A step that is short of
    proved raises StepError; with `strict=False` only a refuted or unreadable one does.
    """

    def __init__(
        self, title: str, assume: Iterable[Formula] | str = (), *, strict: bool = True
    ) -> None:
        self.title, self.strict = title, strict
        self.blocks: list[Block] = []
        self.assumptions: list[Node] = []  # given at the start or by `assume`
        self._definitions: dict[object, Node] = {}
        self._notation = _AsTyped()
        self._last: Node | None = None
        self._continues = False
        self.assume(*[assume] if isinstance(assume, str) else assume)
        loading = _loading.get()
        self._deferred = loading is not None and not _caller(1)[0].startswith(_PACKAGE)
        if loading is not None and self._deferred:
            loading.append(self)

    @property
    def steps(self) -> list[Step]:
        return [step for block in self.blocks if isinstance(block, Chain) for step in block.steps]

    def section(self, title: str) -> Self:
        return self._add(Heading(title))

    def say(self, text: str, *, role: str = "") -> Self:
        return self._add(Prose(inspect.cleandoc(text), role))

    def assume(self, *conditions: Formula, show: bool = False) -> Self:
        for condition in map(self._read, conditions):
            self.assumptions.append(condition)
            if show:
                self._add(Premise(condition))
        return self

    def define(self, definition: Formula, *, show: bool = True) -> Self:
        """`name = formula` or `f(x) = formula`. It replaces an earlier definition of that name."""
        tree = self._read(definition)
        match tree.args[0] if isinstance(tree, Call) and tree.name == "for" else tree:
            case Relation("=", Symbol(name, sub, sup), _):
                self._definitions[name, sub, sup] = tree
            case Relation("=", Apply(head, args), _):
                self._definitions[head, len(args)] = tree
            case _:
                raise Error(f"`{plain(tree)}` is not of the form name = formula")
        return self._add(Premise(tree)) if show else self

    def start(self, formula: Formula) -> Self:
        self._last, self._continues = self._read(formula), False
        return self

    def equals(
        self, formula: Formula, because: str = "", *, labels: Mapping[Formula, str] | None = None
    ) -> Self:
        __tracebackhide__ = True
        return self.then("=", formula, because, labels=labels)

    def same_optimisers(self, formula: Formula, because: str = "") -> Self:
        """The next line is an argmin or argmax over the same variable, and is the same set."""
        __tracebackhide__ = True
        for side in (self._last, tree := self._read(formula)):
            if side and not (isinstance(side, Bind) and side.kind in ("argmin", "argmax")):
                raise Error(f"`{plain(side)}` is not an argmin or an argmax")
        return self.then("=", tree, because)

    def then(
        self,
        op: str,
        formula: Formula,
        because: str = "",
        *,
        labels: Mapping[Formula, str] | None = None,
    ) -> Self:
        """The next line, after any relation: "=", "<", "<=", ">", ">=" or "propto"."""
        __tracebackhide__ = True
        if self._last is None:
            raise Error("a chain begins with start()")
        claim = Relation(op, self._last, self._read(formula))
        known, verdict = (*self.assumptions, *self._definitions.values()), self._checked(claim)
        named = {self._read(part): label for part, label in (labels or {}).items()}
        step = Step(claim, because, verdict, known, named, *_caller())
        if self.fails(step) and not self._deferred:
            raise StepError(f"{step.file}:{step.line}: {step}")
        chain = self.blocks.pop() if self._continues else Chain(())
        assert isinstance(chain, Chain)
        self._add(replace(chain, steps=(*chain.steps, step)))
        self._last, self._continues = claim.right, True
        return self

    def claim(self, statement: Formula, because: str = "", *, role: str = "") -> Self:
        """A relation, or a chain of them, that stands by itself."""
        __tracebackhide__ = True
        self._last = None
        tree = self._read(statement)
        if isinstance(tree, Call) and tree.name in ("for", "where"):
            raise Error(f"give the conditions of `{plain(tree)}` to assume()")
        for link in parts(tree, "and"):
            if not isinstance(link, Relation):
                raise Error(f"`{plain(link)}` claims nothing: it has no relation such as =")
            if link.left != self._last:
                self.start(link.left)
            self.then(link.op, link.right, because)
        chain = self.blocks[-1]
        assert isinstance(chain, Chain)
        self.blocks[-1] = replace(chain, role=role)
        return self

    def fails(self, step: Step) -> bool:
        status = step.verdict.status
        return status is not Status.PROVED if self.strict else status is Status.REFUTED

    def _checked(self, claim: Relation) -> Verdict:
        return checked(claim, self.assumptions, [*self._definitions.values()], self._notation)

    def _read(self, formula: Formula) -> Node:
        reading, declared = read_with(formula, (), self._notation)
        self.assumptions += [fact.tree for fact in declared if fact.tree not in self.assumptions]
        return reading.tree

    def _add(self, block: Block) -> Self:
        self.blocks.append(block)
        self._continues = False
        return self

    def _repr_markdown_(self) -> str:
        return as_markdown(self)

    def __str__(self) -> str:
        return as_text(self)


def checked(
    claim: Relation,
    assumptions: Sequence[Node],
    definitions: Sequence[Node],
    notation: Notation | None = None,
) -> Verdict:
    reading, given = read_with(claim, [*assumptions, *definitions], notation or _AsTyped())
    split = len(given) - len(definitions)
    conditions = (
        as_directive(each.tree, claim, *(a for a in assumptions if a != each.tree))
        for each in given[:split]
    )
    return judge(reading, [*conditions, *(as_definition(e.tree) for e in given[split:])])


def _caller(skip: int | None = None) -> tuple[str, int]:
    """The nearest line outside this package, or the line `skip` calls above the caller."""
    frame = inspect.currentframe()
    for _ in range(1 + (skip or 0)):
        frame = frame and frame.f_back
    while skip is None and frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


def load(path: Path) -> list[Derivation]:
    """Run a Python file and return its derivations. Failed steps are kept, not raised."""
    found: list[Derivation] = []
    token = _loading.set(found)
    try:
        runpy.run_path(str(path))
    finally:
        _loading.reset(token)
    return found
