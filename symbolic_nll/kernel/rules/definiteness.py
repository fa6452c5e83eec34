"""Which matrices are positive definite or semidefinite, and which have an inverse."""

from functools import reduce

from symbolic_nll.kernel.algebra.masks import ANY, NONNEGATIVE, NULL, POSITIVE, of_product, of_sum
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE
from symbolic_nll.kernel.rules.diagonals import diagonal
from symbolic_nll.kernel.rules.words import (
    Letter,
    Matrix,
    Word,
    has_property,
    minus,
    monic,
    multiply,
    of_word,
    transpose,
    turned,
)
from symbolic_nll.terms.sequent import MATRIX_PROPERTIES

_SIGNS = {"positive definite": POSITIVE, "positive semidefinite": NONNEGATIVE}


def note(nf: Normaliser, a: Matrix, word: str) -> None:
    words = {word, *MATRIX_PROPERTIES[word]}
    nf.matrices.setdefault(a, set()).update(words)
    if word != "positive definite" or nf.facts.has(monic(nf, a)[0], POSITIVE):
        nf.matrices.setdefault(monic(nf, a)[1], set()).update(words - {"positive semidefinite"})
    match a.terms:
        case [((first, last), _)] if "invertible" in words and turned(nf, (first,)) == (last,):
            note(nf, of_word((last,)), "full column rank")


def _is_said(nf: Normaliser, a: Matrix, word: str) -> bool:
    match a.terms:
        case [((Letter(atom, is_turned, _, _),), c)] if c == ONE and has_property(nf, atom, word):
            return not is_turned or word == "invertible"
    return word in nf.matrices.get(a, ())


def signs(nf: Normaliser, a: Matrix) -> int:
    """Those of its eigenvalues, if it is known to be symmetric."""
    factor, rest = monic(nf, a)
    for c, each in ((ONE, a), (factor, rest)):
        for word, mask in _SIGNS.items():
            if _is_said(nf, each, word):
                return of_product(nf.facts.signs(c), _strictly(nf, each, mask))
    if (cells := diagonal(nf, a)) and cells.signs in _SIGNS.values():
        return cells.signs
    masks = (of_product(nf.facts.signs(c), of_gram(nf, word)) for word, c in a.terms)
    mask = reduce(of_sum, masks, NULL)
    if mask == ANY and a.terms[1:] and not minus(multiply(nf, transpose(nf, a), a), a).terms:
        mask = NONNEGATIVE  # a projection
    return _strictly(nf, rest, mask)


def _strictly(nf: Normaliser, a: Matrix, mask: int) -> int:
    return POSITIVE if mask == NONNEGATIVE and _is_said(nf, a, "invertible") else mask


def of_gram(nf: Normaliser, word: Word) -> int:
    """B'SB has the signs of S, and 0 too unless B has full column rank."""
    if not word:
        return POSITIVE
    for name, mask in _SIGNS.items():
        if _is_said(nf, of_word(word), name):
            return mask
    if len(word) == 1 and word[0].atom.kind == "inverse":
        return POSITIVE if not signs(nf, word[0].atom.args[0]) & ~NONNEGATIVE else ANY
    if len(word) == 1 and (cells := diagonal(nf, of_word(word))):
        return cells.signs
    if len(word) == 1 or turned(nf, word[:1]) != word[-1:]:
        return ANY
    mask = of_gram(nf, word[1:-1])
    return _strictly(nf, of_word(word), mask if is_injective(nf, word[-1:]) else mask | NULL)


def is_injective(nf: Normaliser, word: Word) -> bool:
    def holds(x: Letter) -> bool:
        words = ("invertible", "full column rank", "orthogonal")
        is_basic = x.atom.kind in ("unit", "ones", "block") and not x.turned
        is_said = any(_is_said(nf, of_word((x,)), each) for each in words)
        return is_basic or is_said or x.atom.kind == "inverse"

    return all(map(holds, word))


def is_invertible(nf: Normaliser, a: Matrix) -> bool:
    if any(_is_said(nf, each, "invertible") for each in (a, monic(nf, a)[1], transpose(nf, a))):
        return bool(a.terms) and not nf.facts.signs(monic(nf, a)[0]) & NULL
    match a.terms:
        case [(word, c)] if all(x.rows == x.columns for x in word) and is_injective(nf, word):
            return not nf.facts.signs(c) & NULL
    return signs(nf, a) == POSITIVE
