"""Determinants: of products, of a sum of two words, of blocks, and of small written matrices."""

from symbolic_nll.kernel.algebra.masks import ANY, NONNEGATIVE, NONZERO, POSITIVE
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, Poly, product, total
from symbolic_nll.kernel.rules import definiteness, elementary
from symbolic_nll.kernel.rules.diagonals import diagonal
from symbolic_nll.kernel.rules.words import (
    Letter,
    Matrix,
    Word,
    combine,
    entry,
    inverse,
    minus,
    monic,
    multiply,
    of_word,
    plus,
    rank,
    reduced,
    scaled,
    trace,
    transpose,
    turned,
    unit,
    written_out,
)

Table = list[list[Poly]]


def determinant(nf: Normaliser, a: Matrix) -> Poly:
    if not a.terms or a.rows == ONE:
        return trace(nf, a)
    if table := _table(nf, a):
        return _expanded(table)
    if cells := diagonal(nf, a):
        return nf.quietly(cells.determinant())
    if parts := _update(nf, a):
        change = trace(nf, multiply(nf, inverted(nf, parts[0]), parts[1]))
        return determinant(nf, parts[0]) * (ONE + change)
    if (found := _of_blocks(nf, a)) is not None or (found := _of_two_words(nf, a)) is not None:
        return found
    c, a = monic(nf, a)
    factor, (word, _) = elementary.power(nf, c, a.rows) if c != ONE else ONE, a.terms[0]
    if len(a.terms) == 1 and all(x.rows == x.columns for x in word):
        return factor * product(_of_letter(nf, x) for x in word)
    return factor * nf.atom("det", min(a, transpose(nf, a), key=_ranks))


def _ranks(a: Matrix) -> list[object]:
    return [rank(word) for word, _ in a.terms]


def _of_letter(nf: Normaliser, x: Letter) -> Poly:
    if x.atom.kind == "inverse":
        return nf.invert(determinant(nf, x.atom.args[0]))
    return nf.atom("det", of_word((x._replace(turned=False),)))


def _table(nf: Normaliser, a: Matrix) -> Table:
    indices = written_out(nf, a.rows)
    return [[entry(nf, a, i, j) for j in indices] for i in indices]


def _minor(table: Table, i: int, j: int) -> Poly:
    rest = [row[:j] + row[j + 1 :] for row in table[:i] + table[i + 1 :]]
    return _expanded(rest) * (-1 if (i + j) % 2 else 1)


def _expanded(table: Table) -> Poly:
    return total(cell * _minor(table, 0, j) for j, cell in enumerate(table[0])) if table else ONE


def _update(nf: Normaliser, a: Matrix) -> tuple[Matrix, Matrix] | None:
    """It as an invertible matrix plus a column times a row."""
    for word, c in a.terms[::-1] if a.terms[1:] and not written_out(nf, a.rows) else ():
        outer = Matrix(((word, c),), a.rows, a.rows)
        if any(x.rows == ONE for x in word) and definiteness.is_invertible(nf, minus(a, outer)):
            return minus(a, outer), outer
    return None


def inverted(nf: Normaliser, a: Matrix) -> Matrix:
    """A small written matrix by its cofactors, and A + uv' by Sherman and Morrison's formula."""
    if found := _update(nf, a):
        rest, outer = inverted(nf, found[0]), found[1]
        factor = nf.invert(ONE + trace(nf, multiply(nf, rest, outer)))
        return minus(rest, scaled(factor, multiply(nf, rest, outer, rest)))
    if not (table := _table(nf, a)):
        return inverse(nf, a)
    units = [*enumerate(unit(nf, k, a.rows) for k in written_out(nf, a.rows))]
    cells = (
        scaled(_minor(table, j, i), multiply(nf, column, transpose(nf, row)))
        for i, column in units
        for j, row in units
    )
    return scaled(nf.invert(_expanded(table)), plus(*cells))


def blocks_of(nf: Normaliser, a: Matrix, end: int = 0) -> list[Matrix]:
    """The matrices that set each block in its place, among its rows (0) or its columns (-1)."""
    for x in (word[end] for word, _ in a.terms if word):
        if x.atom.kind == "block" and x.turned == bool(end):
            places: list[Matrix] = nf.memo["blocks", x.atom.args[1:]]
            return places
    return []


def quarters(nf: Normaliser, a: Matrix) -> list[Matrix]:
    places = blocks_of(nf, a)
    pairs = ((transpose(nf, row), column) for row in places for column in places)
    return [multiply(nf, row, a, column) for row, column in pairs] if len(places) == 2 else []


def _of_blocks(nf: Normaliser, whole: Matrix) -> Poly | None:
    """By a Schur complement, or of a triangle."""
    found = quarters(nf, whole)
    for a, b, c, d in (found, found[::-1]) if found else ():
        if not (b.terms and c.terms):
            return determinant(nf, a) * determinant(nf, d)
        if definiteness.is_invertible(nf, d):
            complement = minus(a, multiply(nf, b, inverted(nf, d), c))
            return determinant(nf, d) * determinant(nf, complement)
    return None


def _of_two_words(nf: Normaliser, a: Matrix) -> Poly | None:
    """det(A + B) = det A det(I + A⁻¹B), and det(I + UV) = det(I + VU)."""
    options: list[tuple[Word, Poly, Matrix]] = []
    for first, second in (a.terms, a.terms[::-1]) if len(a.terms) == 2 else ():
        base, other = (Matrix((term,), a.rows, a.rows) for term in (first, second))
        if definiteness.is_invertible(nf, base):
            match multiply(nf, inverse(nf, base), other).terms:
                case [(word, c)] if word:
                    turns = (word[k:] + word[:k] for k in range(len(word)))
                    ways = (way for turn in turns for way in (turn, turned(nf, turn)))
                    shorter = (reduced(nf, way, c) for way in ways)
                    single = (terms[0] for terms in shorter if len(terms) == 1)
                    options += [(*term, base) for term in single if term[0]]
    if not options:
        return None
    word, c, base = min(options, key=lambda option: rank(option[0]))
    size = word[0].rows
    return determinant(nf, base) * nf.atom("det", combine([((), ONE), (word, c)], size, size))


def signs(nf: Normaliser, a: Matrix) -> int:
    """A product of two semidefinite matrices has no negative eigenvalue."""
    match a.terms:
        case [((), one), (word, c)] if one == ONE and nf.facts.has(c, NONNEGATIVE):
            turns = [word[k:] + word[:k] for k in range(len(word))]
            halves = ((turn[:k], turn[k:]) for turn in turns for k in range(len(word)))
            if any(
                all(not definiteness.of_gram(nf, h) & ~NONNEGATIVE for h in two) for two in halves
            ):
                return POSITIVE
    mask = definiteness.signs(nf, a)
    mask = mask if mask in (POSITIVE, NONNEGATIVE) else ANY
    return mask & NONZERO if definiteness.is_invertible(nf, a) else mask
