"""A display after `nll: exact` is judged as a `Derivation` judges a step: by the comments alone."""

from dataclasses import replace

from symbolic_nll.errors import AssumptionError, ParseError
from symbolic_nll.proof.scope import Scope
from symbolic_nll.proof.verdict import Verdict, definition, undecided, unread
from symbolic_nll.syntax.parser import read
from symbolic_nll.syntax.tree import parts, unspelled


def told(scope: Scope, text: str, *, defines: bool) -> Scope:
    fact = read([text], scope.notation)[0].as_typed
    if defines:
        return scope.defining(fact)
    return replace(scope, assumptions=(*scope.assumptions, fact))


def exact_verdict(scope: Scope, text: str) -> Verdict:
    given = {part for fact in scope.given for part in parts(unspelled(fact), "and")}
    try:
        if given.issuperset(parts(read([text], scope.notation)[0].tree, "and")):
            return definition("repeats a comment")
        return scope.verdict(text)
    except ParseError as error:
        return unread(error.problem)
    except AssumptionError as error:
        return undecided(str(error))
