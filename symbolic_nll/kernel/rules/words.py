"""Matrices as sums of words that do not commute, and the rules that shorten a word.

A stretch from a row to a column is a number, and leaves the word as a trace.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

from symbolic_nll.kernel.algebra.masks import NONZERO
from symbolic_nll.kernel.algebra.normal import Normaliser
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Atom, Poly, constant, total
from symbolic_nll.kernel.algebra.ring import is_zero
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import (
    INTEGER,
    Bind,
    Call,
    Number,
    Term,
    Variable,
    add,
    call,
    substitute,
    walk,
)
from symbolic_nll.terms.work import Undecidable, Undefined, spend

MAX_LENGTH = 200
_DERIVED = ("operator", "mean", "covariance")  # an equation is solved for these
MAX_WRITTEN_OUT = 4  # rows of a matrix that is taken entry by entry


class Letter(NamedTuple):
    """An array, its inverse or a moment, an operator such as a sum, ones, a unit or a block."""

    atom: Atom
    turned: bool
    rows: Poly
    columns: Poly

    def written(self) -> Term:
        return call("transpose", term_of(self.atom)) if self.turned else term_of(self.atom)


Word = tuple[Letter, ...]


def rank(word: Word) -> tuple[int, int, list[tuple[Atom, bool]]]:
    """An order that products respect. Rules lead down it."""
    return sum(x.atom.kind in _DERIVED for x in word), len(word), [x[:2] for x in word]


@dataclass(frozen=True)
class Matrix:
    terms: tuple[tuple[Word, Poly], ...]  # the empty word is the identity
    rows: Poly
    columns: Poly

    def atoms(self) -> list[Atom]:
        return [a for word, c in self.terms for a in (*c.atoms(), *(each.atom for each in word))]

    @cached_property
    def free(self) -> frozenset[Variable]:
        return frozenset().union(*(atom.free for atom in self.atoms()))

    def written(self) -> Term:
        rows, terms = written(self.rows), []
        for word, c in self.terms:
            letters = [letter.written() for letter in word] or [call("identity", rows)]
            term = letters[0] if len(letters) == 1 else Call("matmul", (*letters,))
            terms.append(term if c == ONE else call("scaled", written(c), term))
        zero = call("scaled", Number(0), call("ones", rows, written(self.columns)))
        return add(terms) if terms else zero


def combine(terms: Iterable[tuple[Word, Poly]], rows: Poly, columns: Poly) -> Matrix:
    sums: dict[Word, Poly] = {}
    for word, c in terms:
        spend(1 + len(word))
        sums[word] = sums.get(word, ZERO) + c
    kept = ((word, c) for word, c in sums.items() if not is_zero(c))
    return Matrix(tuple(sorted(kept, key=lambda term: rank(term[0]))), rows, columns)


def scaled(c: Poly, a: Matrix) -> Matrix:
    return combine(((word, c * d) for word, d in a.terms), a.rows, a.columns)


def plus(*matrices: Matrix) -> Matrix:
    return combine((t for a in matrices for t in a.terms), matrices[0].rows, matrices[0].columns)


def minus(a: Matrix, b: Matrix) -> Matrix:
    return plus(a, scaled(-ONE, b))


def multiply(nf: Normaliser, *factors: Matrix) -> Matrix:
    def times(a: Matrix, b: Matrix) -> Matrix:
        terms = (t for u, c in a.terms for v, d in b.terms for t in reduced(nf, u + v, c * d))
        return combine(terms, a.rows, b.columns)

    return reduce(times, factors)


def of_word(word: Word, size: Poly = ONE) -> Matrix:
    ends = (word[0].rows, word[-1].columns) if word else (size, size)
    return Matrix(((word, ONE),), *ends)


def of_letter(nf: Normaliser, atom: Atom, rows: Poly, columns: Poly) -> Matrix:
    return combine(reduced(nf, (Letter(atom, False, rows, columns),), ONE), rows, columns)


def unit(nf: Normaliser, index: Poly, size: Poly) -> Matrix:
    letter = Letter(nf.intern("unit", index, size), False, size, ONE)
    return of_word(() if size == ONE else (letter,))


def _match(nf: Normaliser, word: Word) -> tuple[int, int] | None:
    """Where a rule applies."""
    spend(len(word) * (1 + len(nf.word_lengths)))
    for length in nf.word_lengths:
        for i in range(len(word) - length + 1):
            if word[i : i + length] in nf.word_rules:
                return i, i + length
    return None


def reduced(nf: Normaliser, word: Word, c: Poly) -> list[tuple[Word, Poly]]:
    if len(word) > MAX_LENGTH:
        raise Undecidable(f"a product has more than {MAX_LENGTH} matrices")
    if found := _match(nf, word):
        before, after, replacement = word[: found[0]], word[found[1] :], word[slice(*found)]
        terms = nf.word_rules[replacement].terms
        return [t for w, d in terms for t in reduced(nf, before + w + after, c * d)]
    for i, first in enumerate(word):
        for j in range(i, len(word)) if first.rows == ONE else ():
            if word[j].columns == ONE:
                number = _trace(nf, word[i : j + 1], ONE)
                return reduced(nf, word[:i] + word[j + 1 :], c * number)
    return [(word, c)]


def has_property(nf: Normaliser, atom: Atom, word: str) -> bool:
    """As a hypothesis says of a named array, or as was found of an operator."""
    return word in nf.properties.get(atom.args[0].atom if atom.kind == "array" else atom, ())


def turned(nf: Normaliser, word: Word) -> Word:
    def turn(x: Letter) -> Letter:
        symmetric = has_property(nf, x.atom, "symmetric")
        return x if symmetric else Letter(x.atom, not x.turned, x.columns, x.rows)

    return tuple(map(turn, reversed(word)))


def transpose(nf: Normaliser, a: Matrix) -> Matrix:
    terms = (t for word, c in a.terms for t in reduced(nf, turned(nf, word), c))
    return combine(terms, a.columns, a.rows)


def set_rule(nf: Normaliser, word: Word, value: Matrix) -> None:
    if word not in nf.word_rules:
        nf.word_rules[word] = value
        nf.word_lengths = sorted({*nf.word_lengths, len(word)})


def add_rule(nf: Normaliser, zero: Matrix) -> None:
    """From a matrix known to be zero: its highest word equals minus the rest."""
    for terms in (zero.terms, [(turned(nf, word), c) for word, c in zero.terms]):
        *rest, (word, c) = sorted(terms, key=lambda term: rank(term[0])) or [((), ONE)]
        if word and nf.facts.has(c, NONZERO) and (c.number or not nf.ranges):
            others = ((w, nf.divide(-d, c)) for w, d in rest)
            set_rule(nf, word, combine(others, word[0].rows, word[-1].columns))


def monic(nf: Normaliser, a: Matrix) -> tuple[Poly, Matrix]:
    """A factor that is not zero, and the rest."""
    c = a.terms[-1][1] if a.terms else ONE
    if c == ONE or not (len(a.terms) == 1 or nf.facts.has(c, NONZERO)):
        return ONE, a
    return c, replace(a, terms=tuple((w, nf.divide(d, c)) for w, d in a.terms))


def inverse(nf: Normaliser, a: Matrix) -> Matrix:
    if not a.terms:
        raise Undefined
    c, rest = monic(nf, a)
    if c != ONE:
        return scaled(nf.invert(c), inverse(nf, rest))
    word = a.terms[-1][0]
    if len(a.terms) == 1 and len(word) != 1 and all(x.rows == x.columns for x in word):
        factors = (inverse(nf, of_word((x,))) for x in reversed(word))
        return multiply(nf, of_word((), a.rows), *factors)
    if len(a.terms) == len(word) == 1 and word[0].atom.kind == "inverse":
        inner: Matrix = word[0].atom.args[0]
        return transpose(nf, inner) if word[0].turned else inner
    other = transpose(nf, a)
    is_turned = [rank(w) for w, _ in other.terms] < [rank(w) for w, _ in a.terms]
    atom = nf.intern("inverse", other if is_turned else a)
    if not minus(a, other).terms:
        nf.properties.setdefault(atom, set()).add("symmetric")
    letter = Letter(atom, is_turned, a.rows, a.rows)
    for ends in ([((letter, *w), d) for w, d in a.terms], [((*w, letter), d) for w, d in a.terms]):
        add_rule(nf, combine([*ends, ((), -ONE)], a.rows, a.rows))
    return multiply(nf, of_word((), a.rows), of_word((letter,)))


def trace(nf: Normaliser, a: Matrix) -> Poly:
    return total(c * _trace(nf, word, a.rows) for word, c in a.terms)


def entry(nf: Normaliser, a: Matrix, i: Poly, j: Poly) -> Poly:
    row = transpose(nf, unit(nf, i, a.rows))
    return trace(nf, multiply(nf, row, a, unit(nf, j, a.columns)))


def written_out(nf: Normaliser, size: Poly) -> list[Poly]:
    """The indices up to a small size, if the sequent names single entries too."""
    if not 1 < (size.whole or 0) <= MAX_WRITTEN_OUT:
        return []
    if "entries" not in nf.memo:
        every = walk(nf.sequent.goal, *(fact.body for fact in nf.sequent.facts))
        kinds = (t.name if isinstance(t, Call) else getattr(t, "kind", "") for t in every)
        nf.memo["entries"] = not {"entry", "matrix", "unit", "normal"}.isdisjoint(kinds)
    return [constant(k + 1) for k in range(size.whole or 0) if nf.memo["entries"]]


def _trace(nf: Normaliser, word: Word, size: Poly) -> Poly:
    if not word:
        return size
    turns = [word[k:] + word[:k] for k in range(len(word))]
    closed = [turn for turn in turns if turn[0].rows == ONE]
    for turn in closed or turns:
        if any(x.rows == ONE for x in turn[1:]) or _match(nf, turn):
            return total(c * _trace(nf, w, turn[0].rows) for w, c in reduced(nf, turn, ONE))
    for first, *rest in turns:
        if first.atom.kind == "operator":  # its value is the trace of its transpose times a matrix
            others = of_word((*rest,), first.rows)
            beside = others if first.turned else transpose(nf, others)
            form, *_, probe = first.atom.args
            return nf.quietly(substitute(written(form), {probe: beside.written()}))
    best = min((w for turn in closed or turns for w in (turn, turned(nf, turn))), key=rank)
    if (opened := _by_entries(nf, best)) is not None:
        return opened
    return nf.atom("trace", of_word(best))


def _by_entries(nf: Normaliser, word: Word) -> Poly | None:
    """A word between unit vectors is an entry. Ones, and the identity of a small size, are sums."""
    for place, x in enumerate(word):
        if x.atom.kind == "ones" and not x.turned:
            k = own(f"k_{len(nf.ranges)}", INTEGER).twin(of_word(word).free)
            rest = [each.written() for each in word[:place]]
            body = call("trace", call("matmul", *rest, call("unit", k, written(x.rows))))
            return nf.quietly(Bind("sum", k, (typed.ONE, written(x.rows)), body))
        is_open = {"unit", "ones"}.isdisjoint((x.atom.kind, word[place - 1].atom.kind))
        if is_open and (indices := written_out(nf, x.rows)):
            return total(_inserting(nf, word, place, index) for index in indices)
    if word[0].atom.kind == "ones":
        return _by_entries(nf, turned(nf, word))
    start, end = (int(x.atom.kind == "unit") for x in (word[0], word[-1]))
    i, j = (x.atom.args[0] if x.atom.kind == "unit" else ONE for x in (word[0], word[-1]))
    if not (core := word[start : len(word) - end]):
        return nf.formula("indicator(i = j)", i=i, j=j)
    ways = ((core, i, j), (turned(nf, core), j, i))
    core, i, j = min(ways, key=lambda way: (rank(way[0]), sorted(way[1].terms.items())))
    if len(core) == 1 and i != j and has_property(nf, core[0].atom, "diagonal"):
        return nf.formula("indicator(i = j)", i=i, j=j) * nf.atom("entry", of_word(core), i, i)
    return nf.atom("entry", of_word(core), i, j) if start or end else None


def _inserting(nf: Normaliser, word: Word, place: int, index: Poly) -> Poly:
    column = unit(nf, index, word[place].rows)
    rest = of_word(word[place:] + word[:place])
    return trace(nf, multiply(nf, transpose(nf, column), rest, column))
