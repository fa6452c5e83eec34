"""A proof that reads like its page: prose, premises, and chains of checked steps."""

import inspect
import runpy
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Self

from symbolic_nll.errors import Error
from symbolic_nll.proof.application import broken_chain, verdict_using
from symbolic_nll.proof.blocks import (
    Block,
    Chain,
    Citation,
    Heading,
    Premise,
    Prose,
    Step,
    is_link,
    right_side,
)
from symbolic_nll.proof.claims import Formula, read_with
from symbolic_nll.proof.lemmas import Lemma, cited_lemma, proved_lemma
from symbolic_nll.proof.scope import AsTyped, Scope, defined_by
from symbolic_nll.proof.siblings import importable
from symbolic_nll.proof.verdict import Status, Verdict
from symbolic_nll.proof.views import as_markdown, as_text
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    ARROWS,
    Bind,
    Call,
    Node,
    Relation,
    Symbol,
    call,
    parts,
    unspelled,
)

Using = Lemma | Iterable[Lemma]

_RUN_NAME = "<derivation>"
_PACKAGE = str(Path(__file__).parent.parent)
_loading: ContextVar[list["Derivation"] | None] = ContextVar("loading", default=None)


class StepError(Error, AssertionError):
    """A step of a derivation is not proved."""


class Derivation:
    """Each method adds a line and returns the derivation. A step is checked as it is added.

    What is checked is the formula as it will be printed, read back. A step that is short of
    proved raises StepError; with `strict=False` only a refuted or unreadable one does.
    One that lacks nothing but the proof of a cited result never raises.
    """

    def __init__(
        self, title: str, assume: Iterable[Formula] | str = (), *, strict: bool = True
    ) -> None:
        self.title, self.strict = title, strict
        self.blocks: list[Block] = []
        self.assumptions: list[Node] = []  # given at the start or by `assume`
        self._definitions: dict[object, Node] = {}
        self._notation = AsTyped()
        self._last: Node | None = None
        self._continues = False
        self._result: Scope | None = None  # that of the last chain, while it can be named
        self.assume(*[assume] if isinstance(assume, str) else assume)
        loading = _loading.get()
        is_ours = _caller(1)[0].startswith(_PACKAGE)
        self._deferred = loading is not None and not is_ours and not _is_importing()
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
                self._add(Premise(condition, self._scope().given))
        return self

    def define(self, definition: Formula, *, show: bool = True) -> Self:
        """An equation for a name, its square or inverse, or `f(x)`. It replaces an earlier one."""
        tree = self._read(definition)
        if (name := defined_by(tree)) is None:
            raise Error(f"`{plain(tree)}` is not of the form name = formula")
        self._definitions[name] = tree
        return self._add(Premise(tree, self._scope().given)) if show else self

    def start(self, formula: Formula) -> Self:
        self._last, self._continues = self._read(formula), False
        return self

    def equals(
        self,
        formula: Formula,
        because: str = "",
        *,
        labels: Mapping[Formula, str] | None = None,
        using: Using = (),
    ) -> Self:
        __tracebackhide__ = True
        return self.then("=", formula, because, labels=labels, using=using)

    def same_optimisers(self, formula: Formula, because: str = "", *, using: Using = ()) -> Self:
        """The next line is an argmin or argmax over the same variable, and is the same set."""
        __tracebackhide__ = True
        for side in (self._last, tree := self._read(formula)):
            if side and not (isinstance(side, Bind) and side.kind in ("argmin", "argmax")):
                raise Error(f"`{plain(side)}` is not an argmin or an argmax")
        return self.then("=", tree, because, using=using)

    def then(
        self,
        op: str,
        formula: Formula,
        because: str = "",
        *,
        labels: Mapping[Formula, str] | None = None,
        using: Using = (),
        variable: Formula | None = None,
    ) -> Self:
        """The next line, after "=", "<", "<=", ">", ">=" or "propto", which may have a `variable`.

        After an equation, "iff" or "implies" leads to the next one.
        """
        __tracebackhide__ = True
        if self._last is None:
            raise Error("a chain begins with start()")
        claim = Relation(op, self._last, self._read(formula))
        for side in claim.children:
            if op in ARROWS and not isinstance(side, Relation | Call):
                raise Error(f"{op} joins statements, and `{plain(side)}` is not one")
            if op not in ARROWS and isinstance(side, Relation):
                raise Error(f"`{plain(side)}` is a statement: join it with iff or implies")
        if variable is not None:
            names = parts(self._read(variable), "and")
            if op != "propto" or not all(isinstance(name, Symbol) for name in names):
                raise Error("`variable` is for propto, and takes a name or a list such as `a, b`")
            claim = replace(claim, right=call("given", claim.right, *names))
        return self._step(claim, because, labels or {}, _lemmas(using))

    def claim(
        self, statement: Formula, because: str = "", *, role: str = "", using: Using = ()
    ) -> Self:
        """A relation, or a chain of them, that stands by itself."""
        __tracebackhide__ = True
        self._last, first, lemmas = None, len(self.blocks), _lemmas(using)
        for link in _links(self._read(statement)):
            self._continues = link.left == self._last and _can_chain(link)
            self._step(link, "" if self._continues else because, {}, lemmas)
        chain = self.blocks[-1]
        assert isinstance(chain, Chain)
        self.blocks[-1] = replace(chain, role=role)
        if len(self.blocks) > first + 1:
            self._result = None
        return self

    def lemma(self, name: str) -> Lemma:
        """Name the claim just made, or the chain just ended from its first line to its last."""
        __tracebackhide__ = True
        chain = self.blocks[-1] if self.blocks else None
        if self._result is None or not isinstance(chain, Chain):
            raise Error("lemma() comes right after one chain, or a claim of one statement")
        if any(not {*step.given} <= {*self._result.given} for step in chain.steps):
            raise Error(f"{name} is no lemma: a definition is replaced within its chain")
        scope = self._result.unspelled()
        lemma = proved_lemma(name, [(unspelled(s.claim), s.using) for s in chain.steps], scope)
        if flaw := _flaw(chain, lemma, scope):
            if not self._deferred:
                raise StepError(f"{name} is no lemma: {flaw}")
            return replace(lemma, flaw=flaw)
        self.blocks[-1], self._continues = replace(chain, name=name), False
        return lemma

    def cite(self, statement: Formula, name: str, assume: Iterable[Formula] | str = ()) -> Lemma:
        """Take a result on trust, under `assume` and the assumptions so far that bear on it."""
        __tracebackhide__ = True
        conditions = (*map(self._read, [assume] if isinstance(assume, str) else assume),)
        claim, *others = _links(self._read(statement))
        if others:
            raise Error(f"{name} is several statements: cite them one by one")
        scope = self._scope().assuming(*conditions)
        if (verdict := scope.verdict(claim)).status is Status.REFUTED:
            file, line = _caller()
            raise StepError(f"{file}:{line}: {name} cannot be cited: {plain(claim)}\n{verdict}")
        self._add(Citation(name, claim, conditions))
        return cited_lemma(name, unspelled(claim), scope.unspelled(), verdict)

    def fails(self, step: Step) -> bool:
        return not _stands(step) if self.strict else step.verdict.status is Status.REFUTED

    def _step(
        self, claim: Relation, because: str, labels: Mapping[Formula, str], using: tuple[Lemma, ...]
    ) -> Self:
        __tracebackhide__ = True
        scope, self._result = self._scope(), None
        verdict = verdict_using(claim, using, scope) if using else self._checked(claim)
        named = {self._read(part): label for part, label in labels.items()}
        step = Step(claim, because, verdict, scope.given, named, *_caller(), using)
        if self.fails(step) and not self._deferred:
            raise StepError(f"{step.file}:{step.line}: {step}")
        chain = self.blocks.pop() if self._continues else Chain(())
        assert isinstance(chain, Chain)
        self._add(replace(chain, steps=(*chain.steps, step)))
        self._last = right_side(claim) if _can_chain(claim) else None
        self._continues, self._result = True, scope
        return self

    def _checked(self, claim: Relation) -> Verdict:
        return self._scope().verdict(claim)

    def _scope(self) -> Scope:
        return Scope((*self.assumptions,), (*self._definitions.values(),), self._notation)

    def _read(self, formula: Formula) -> Node:
        reading, declared = read_with(formula, (), self._notation)
        self.assumptions += [fact.tree for fact in declared if fact.tree not in self.assumptions]
        return reading.as_typed

    def _add(self, block: Block) -> Self:
        self.blocks.append(block)
        self._continues = False
        return self

    def _repr_markdown_(self) -> str:
        return as_markdown(self)

    def __str__(self) -> str:
        return as_text(self)


def _stands(step: Step) -> bool:
    return bool(step.verdict or step.verdict.cited)


def _flaw(chain: Chain, lemma: Lemma, scope: Scope) -> str:
    for step in chain.steps:
        if not _stands(step):
            return f"its step at {step.file}:{step.line} is {step.verdict.status}"
    return broken_chain(lemma, scope.assuming())


def _can_chain(claim: Relation) -> bool:
    return is_link(claim) or claim.op in ARROWS


def _links(statement: Node) -> list[Relation]:
    if isinstance(statement, Call) and statement.name in ("for", "where"):
        raise Error(f"give the conditions of `{plain(statement)}` to assume()")
    links = []
    for link in parts(statement, "and"):
        if not isinstance(link, Relation):
            raise Error(f"`{plain(link)}` claims nothing: it has no relation such as =")
        links.append(link)
    return links


def _lemmas(using: Using) -> tuple[Lemma, ...]:
    lemmas = (*using,) if isinstance(using, Iterable) else (using,)
    if not all(isinstance(lemma, Lemma) for lemma in lemmas):
        raise Error("`using` takes what lemma() or cite() returns, or a list of those")
    return lemmas


def _is_importing() -> bool:
    """Whether the nearest file that is being run is another than the one given to `load`."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame is not None and frame.f_globals.get("__name__") != _RUN_NAME


def _caller(skip: int | None = None) -> tuple[str, int]:
    """The nearest line outside this package, or the line `skip` calls above the caller."""
    frame = inspect.currentframe()
    for _ in range(1 + (skip or 0)):
        frame = frame and frame.f_back
    while skip is None and frame and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


def load(path: Path) -> list[Derivation]:
    """Run a Python file and return its derivations. Failed steps are kept, not raised.

    Those of a file that it imports are left out, and raise as they would under Python.
    """
    found: list[Derivation] = []
    token = _loading.set(found)
    try:
        with importable(path.resolve().parent):
            runpy.run_path(str(path), run_name=_RUN_NAME)
    finally:
        _loading.reset(token)
    return found
