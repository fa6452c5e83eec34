"""Matrices as sums of words that do not commute. A trace or determinant is a scalar atom."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, NamedTuple

from symbolic_nll.kernel.algebra.masks import NONNEGATIVE, NONZERO, POSITIVE
from symbolic_nll.kernel.algebra.normal import Mode, Normaliser, Under
from symbolic_nll.kernel.algebra.polynomial import ONE, ZERO, Atom, Poly, monomial, product, total
from symbolic_nll.kernel.algebra.ring import is_zero
from symbolic_nll.kernel.algebra.written import term_of, written
from symbolic_nll.kernel.rules import elementary
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import (
    ARRAY,
    INTEGER,
    Add,
    Bind,
    Call,
    Mul,
    Neg,
    Number,
    Relation,
    Term,
    Variable,
    add,
    call,
    substitute,
    walk,
)
from symbolic_nll.terms.work import Undecidable, Undefined, spend

MAX_LENGTH = 200


class Letter(NamedTuple):
    """An atom of kind array, inverse or operator (a sum, expectation or gradient), maybe turned."""

    atom: Atom
    turned: bool
    rows: Poly
    columns: Poly

    def written(self) -> Term:
        term: Term = self.atom.args[0] if self.atom.kind == "operator" else term_of(self.atom)
        return call("transpose", term) if self.turned else term


Word = tuple[Letter, ...]


def _rank(word: Word) -> tuple[int, list[tuple[Atom, bool]]]:
    return len(word), [letter[:2] for letter in word]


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

    def definiteness(self, nf: Normaliser) -> int:
        """The signs of the trace of this one word: not negative if it is B'B or B'SB."""
        ((word, _),) = self.terms
        return (
            NONNEGATIVE if any(_is_gram(nf, word[k:] + word[:k]) for k in range(len(word))) else 0
        )

    def determinant_signs(self, nf: Normaliser) -> int:
        definite = [_is_definite(nf, word, "positive definite") for word, _ in self.terms]
        if all(_is_gram(nf, word) and nf.facts.has(c, POSITIVE) for word, c in self.terms):
            return POSITIVE if any(definite) else NONNEGATIVE
        return (
            NONZERO
            if len(self.terms) == 1 and _is_definite(nf, self.terms[0][0], "invertible")
            else 0
        )


def _has(nf: Normaliser, letter: Letter, word: str) -> bool:
    if letter.atom.kind == "inverse":
        words = (w for w, _ in letter.atom.args[0].terms)
        return len(letter.atom.args[0].terms) == 1 and all(_is_definite(nf, w, word) for w in words)
    return letter.atom.kind == "array" and word in nf.properties.get(letter.atom.args[0].atom, ())


def _is_definite(nf: Normaliser, word: Word, how: str) -> bool:
    return not word or (len(word) == 1 and _has(nf, word[0], how))


def _is_gram(nf: Normaliser, word: Word) -> bool:
    if len(word) < 2:
        return _is_definite(nf, word, "positive semidefinite")
    return _turned(nf, word[:1]) == word[-1:] and _is_gram(nf, word[1:-1])


def combine(terms: Iterable[tuple[Word, Poly]], rows: Poly, columns: Poly) -> Matrix:
    sums: dict[Word, Poly] = {}
    for word, c in terms:
        spend(1 + len(word))
        sums[word] = sums.get(word, ZERO) + c
    kept = ((word, c) for word, c in sums.items() if not is_zero(c))
    return Matrix(tuple(sorted(kept, key=lambda term: _rank(term[0]))), rows, columns)


def scaled(c: Poly, a: Matrix) -> Matrix:
    return combine(((word, c * d) for word, d in a.terms), a.rows, a.columns)


def plus(*matrices: Matrix) -> Matrix:
    return combine((t for a in matrices for t in a.terms), matrices[0].rows, matrices[0].columns)


def multiply(nf: Normaliser, a: Matrix, b: Matrix) -> Matrix:
    terms = (t for u, c in a.terms for v, d in b.terms for t in _reduced(nf, u + v, c * d))
    return combine(terms, a.rows, b.columns)


def _of_word(word: Word, size: Poly = ONE) -> Matrix:
    return Matrix(
        ((word, ONE),), word[0].rows if word else size, word[-1].columns if word else size
    )


def _rules(nf: Normaliser) -> dict[Word, Matrix]:
    rules: dict[Word, Matrix] = nf.memo.setdefault("word rules", {})
    return rules


def _reduced(nf: Normaliser, word: Word, c: Poly) -> list[tuple[Word, Poly]]:
    """Take out each 1 x 1 stretch as a scalar, and apply the rules for words."""
    spend(len(word) * (1 + len(_rules(nf))))
    if len(word) > MAX_LENGTH:
        raise Undecidable(f"a product has more than {MAX_LENGTH} matrices")
    for pattern, replacement in list(_rules(nf).items()):
        for i in range(len(word) - len(pattern) + 1):
            if word[i : i + len(pattern)] == pattern:
                before, after = word[:i], word[i + len(pattern) :]
                return [
                    t for w, d in replacement.terms for t in _reduced(nf, before + w + after, c * d)
                ]
    for i, first in enumerate(word):
        for j in range(i, len(word)) if first.rows == ONE else ():
            if word[j].columns == ONE:
                return _reduced(nf, word[:i] + word[j + 1 :], c * _trace(nf, word[i : j + 1], ONE))
    return [(word, c)]


def _turned(nf: Normaliser, word: Word) -> Word:
    def turn(x: Letter) -> Letter:
        symmetric = x.atom.kind == "array" and _has(nf, x, "symmetric")
        if x.atom.kind == "inverse":
            symmetric = transpose(nf, x.atom.args[0]) == x.atom.args[0]
        return x if symmetric else Letter(x.atom, not x.turned, x.columns, x.rows)

    return tuple(map(turn, reversed(word)))


def transpose(nf: Normaliser, a: Matrix) -> Matrix:
    terms = (t for word, c in a.terms for t in _reduced(nf, _turned(nf, word), c))
    return combine(terms, a.columns, a.rows)


def _add_rule(nf: Normaliser, zero: Matrix) -> None:
    """From a matrix known to be zero: its longest word equals minus the rest."""
    for terms in (zero.terms, [(_turned(nf, word), c) for word, c in zero.terms]):
        *rest, (word, c) = sorted(terms, key=lambda term: _rank(term[0])) or [((), ONE)]
        if word and nf.facts.has(c, NONZERO) and (c.number or not nf.ranges):
            others = combine(rest, word[0].rows, word[-1].columns)
            _rules(nf).setdefault(word, scaled(-nf.invert(c), others))


def assume_equal(nf: Normaliser, equation: Relation) -> None:
    _add_rule(nf, plus(value(nf, equation.left), scaled(-ONE, value(nf, equation.right))))


def inverse(nf: Normaliser, a: Matrix) -> Matrix:
    if not a.terms:
        raise Undefined
    word, c = a.terms[-1]
    if c != ONE and (len(a.terms) == 1 or nf.facts.has(c, NONZERO)):
        unit = replace(a, terms=tuple((w, nf.divide(d, c)) for w, d in a.terms))
        return scaled(nf.invert(c), inverse(nf, unit))
    if len(a.terms) == 1 and len(word) != 1 and all(x.rows == x.columns for x in word):
        factors = (inverse(nf, _of_word((x,))) for x in reversed(word))
        return reduce(lambda u, v: multiply(nf, u, v), factors, _of_word((), a.rows))
    if len(a.terms) == len(word) == 1 and word[0].atom.kind == "inverse":
        inner: Matrix = word[0].atom.args[0]
        return transpose(nf, inner) if word[0].turned else inner
    other = transpose(nf, a)
    turned = [_rank(w) for w, _ in other.terms] < [_rank(w) for w, _ in a.terms]
    letter = Letter(nf.intern("inverse", other if turned else a), turned, a.rows, a.rows)
    for terms in ([((letter, *w), d) for w, d in a.terms], [((*w, letter), d) for w, d in a.terms]):
        _add_rule(nf, combine([*terms, ((), -ONE)], a.rows, a.rows))
    return _of_word((letter,))


def value(nf: Normaliser, term: Term) -> Matrix:
    spend()
    match term:
        case Call("array", (name, rows, columns)):
            size = nf.value(rows), nf.value(columns)
            letter = Letter(nf.intern("array", nf.value(name), *size), False, *size)
            if _has(nf, letter, "orthogonal") or _has(nf, letter, "idempotent"):
                word = (
                    (letter, letter)
                    if _has(nf, letter, "idempotent")
                    else (*_turned(nf, (letter,)), letter)
                )
                _rules(nf)[word] = _of_word(
                    word[:1] if _has(nf, letter, "idempotent") else (), size[1]
                )
                if size[0] == size[1]:
                    _rules(nf)[word[::-1]] = _rules(nf)[word]
            return _of_word((letter,))
        case Call("identity", (length_of,)):
            return _of_word((), nf.value(length_of))
        case Call("ones", (rows, columns)):
            ends = (
                Letter(nf.intern("ones", n, ONE), False, n, ONE)
                for n in map(nf.value, (rows, columns))
            )
            column, row = (_of_word(() if x.rows == ONE else (x,)) for x in ends)
            return multiply(nf, column, transpose(nf, row))
        case Call("unit", (index, rows)):
            length = nf.value(rows)
            return _of_word(
                (Letter(nf.intern("unit", nf.value(index), length), False, length, ONE),)
            )
        case Add(terms):
            return plus(*(value(nf, term) for term in terms))
        case Neg(operand):
            return scaled(-ONE, value(nf, operand))
        case Call("scaled", (c, inner)):
            return scaled(nf.value(c), value(nf, inner))
        case Call("matmul", factors):
            return reduce(
                lambda a, b: multiply(nf, a, b), [value(nf, factor) for factor in factors]
            )
        case Call("transpose", (inner,)):
            return transpose(nf, value(nf, inner))
        case Call("inverse", (inner,)):
            matrix = value(nf, inner)
            nf.require(determinant(nf, matrix), NONZERO, call("det", inner))
            return inverse(nf, matrix)
        case Call("provided" | "slope", (inner, *_)):
            with provided(nf, term):
                return value(nf, inner)
        case Call("operator", (Bind("E") as mean, _, _)) if opened := _expectation(nf, mean):
            return opened
        case Call("operator", (Bind() as inner, rows, columns)):
            closed = substitute(term, {name: written(v) for name, v in nf.env.items()})
            size = nf.value(rows), nf.value(columns)
            probe = call("array", own("H", ARRAY), columns, rows)
            meaning = nf.value(_pushed(inner, probe))  # also meets what it needs to be defined
            if not meaning:
                return Matrix((), *size)
            atom = nf.intern("operator", nf.memo.setdefault(("operator", meaning), closed), meaning)
            atom.free -= {own("H", ARRAY)}
            return _of_word((Letter(atom, False, *size),))
    raise Undecidable("there is no rule for this vector or matrix")


def provided(nf: Normaliser, term: Call) -> Under:
    """Meet what the further arguments need, and give the mode in which to take the first."""
    for other in term.args[1:] if nf.mode is not Mode.IGNORE else ():
        any_value(nf, other)
    return nf.relying() if term.name == "slope" else nf.under(nf.mode)


def _expectation(nf: Normaliser, term: Bind) -> Matrix | None:
    """With what is not random taken outside; None if there is no such thing."""
    law = (*map(nf.value, term.domain),)
    with (
        nf.ranging(None, None, term.variable.sort, law) as outcome,
        nf.under(nf.mode, nf.env | {term.variable: outcome.poly}),
    ):
        a, name = value(nf, term.body), outcome.args[0]
    pieces, domain = [Matrix((), a.rows, a.columns)], (*map(written, law),)
    for word, coefficient in a.terms:
        places = [i for i, letter in enumerate(word) if name in letter.atom.free]
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        for m, c in coefficient.by(name).items():
            core = scaled(monomial(m), _of_word(word[start:end], a.rows))
            if core == a and places:
                return None
            if places:
                size = written(core.rows), written(core.columns)
                mean = _quietly(
                    nf, call("operator", Bind("E", name, domain, core.written()), *size)
                )
            else:
                number = nf.quietly(Bind("E", name, domain, written(monomial(m))))
                mean = scaled(number, _of_word((), a.rows))
            before, after = _of_word(word[:start], a.rows), _of_word(word[end:], a.columns)
            pieces.append(scaled(c, multiply(nf, multiply(nf, before, mean), after)))
    return plus(*pieces)


def _quietly(nf: Normaliser, term: Term) -> Matrix:
    with nf.under(Mode.IGNORE, {}):
        return value(nf, term)


def any_value(nf: Normaliser, term: Term) -> Any:
    return value(nf, term) if term.is_array else nf.value(term)


def _pushed(operator: Bind, rest: Term) -> Term:
    """tr(operator rest), with the trace moved inside the sum, expectation or gradient."""
    if operator.kind == "gradient":
        return substitute(operator.body, {operator.variable: call("transpose", rest)})
    new = operator.variable.twin(rest.free | operator.body.free)
    body = call("matmul", substitute(operator.body, {operator.variable: new}), rest)
    return Bind(operator.kind, new, operator.domain, call("trace", body))


def _trace(nf: Normaliser, word: Word, size: Poly) -> Poly:
    if not word:
        return size
    turns = [word[k:] + word[:k] for k in range(len(word))]
    for first, *rest in turns:
        others = _of_word(tuple(rest), first.rows)
        if first.atom.kind == "operator":
            beside = (transpose(nf, others) if first.turned else others).written()
            return nf.quietly(_pushed(first.atom.args[0].args[0], beside))
    closed = [turn for turn in turns if turn[0].rows == ONE]
    for turn in closed or turns:
        inner_scalar = any(x.rows == ONE for x in turn[1:])
        ruled = any(turn[i : i + len(p)] == p for p in _rules(nf) for i in range(len(turn)))
        if inner_scalar or ruled:
            return total(c * _trace(nf, w, turn[0].rows) for w, c in _reduced(nf, turn, ONE))
    best = min((w for turn in closed or turns for w in (turn, _turned(nf, turn))), key=_rank)
    kinds = {x.atom.kind for x in best}
    written_out = not _with_entries(nf).isdisjoint(a for x in best for a in x.atom.free)
    if (
        len(best) <= 3
        and kinds <= {"array", "ones", "unit"}
        and (written_out or "array" not in kinds or "unit" in kinds)
    ):
        return _by_entries(nf, best)
    return nf.atom("trace", _of_word(best))


def _with_entries(nf: Normaliser) -> set[Variable]:
    """The arrays of which the sequent also names single entries."""
    if "entries" not in nf.memo:
        every = walk(nf.sequent.goal, *(fact.body for fact in nf.sequent.facts))
        arrays = (t.args[0] for t in every if isinstance(t, Call) and t.name == "entry")
        named = (a for a in arrays if isinstance(a, Call) and a.name == "array")
        nf.memo["entries"] = {v for a in named for v in a.free if v.sort.kind == "array"}
    found: set[Variable] = nf.memo["entries"]
    return found


def _by_entries(nf: Normaliser, word: Word) -> Poly:
    """The trace as sums over entries, where the claim speaks of entries too."""
    indices = [typed.ONE if x.rows == ONE else own(f"k_{k}", INTEGER) for k, x in enumerate(word)]
    body = typed.multiply(
        call("entry", x.written(), i, j)
        for x, i, j in zip(word, indices, [*indices[1:], indices[0]], strict=True)
    )
    for x, index in zip(word, indices, strict=True):
        if isinstance(index, Variable):
            body = Bind("sum", index, (typed.ONE, written(x.rows)), body)
    return nf.quietly(body)


def determinant(nf: Normaliser, a: Matrix) -> Poly:
    if len(a.terms) == 1:
        ((word, c),) = a.terms
        factor = elementary.power(nf, c, a.rows) if c != ONE else ONE
        if all(x.rows == x.columns for x in word):
            return factor * product(_determinant_of_letter(nf, x) for x in word)
        a = _of_word(word)
    else:
        factor = ONE if a.terms else ZERO
    return factor * nf.atom(
        "det", min(a, transpose(nf, a), key=lambda b: [_rank(w) for w, _ in b.terms])
    )


def _determinant_of_letter(nf: Normaliser, x: Letter) -> Poly:
    if x.atom.kind == "inverse":
        return nf.invert(determinant(nf, x.atom.args[0]))
    return nf.atom("det", _of_word((x._replace(turned=False),)))


def scalar(nf: Normaliser, term: Call) -> Poly:
    a, *rest = value(nf, term.args[0]), *map(nf.value, term.args[1:])
    assert isinstance(a, Matrix)
    if term.name == "trace":
        result = total(c * _trace(nf, word, a.rows) for word, c in a.terms)
        match term.args[0]:
            case Call("matmul", (Call("transpose", (left,)), right)) if left == right:
                nf.facts.about_sums.append(lambda: nf.facts.learn(result, NONNEGATIVE))
        return result
    if term.name == "det":
        return determinant(nf, a)
    i, j = rest
    assert isinstance(i, Poly) and isinstance(j, Poly)
    return total(c * _entry(nf, word, i, j) for word, c in a.terms)


def _entry(nf: Normaliser, word: Word, i: Poly, j: Poly) -> Poly:
    if not word:
        return nf.formula("indicator(i = j)", i=i, j=j)
    first, rest = word[0], word[1:]
    if rest:
        k = own(f"k_{len(nf.ranges)}.{len(rest)}", INTEGER)
        halves = (
            call("entry", first.written(), written(i), k),
            call("entry", _of_word(rest).written(), k, written(j)),
        )
        return nf.quietly(Bind("sum", k, (typed.ONE, written(first.columns)), Mul(halves)))
    if first.atom.kind == "ones":
        return ONE
    if first.atom.kind == "unit":
        return nf.formula("indicator(i = j)", i=first.atom.args[0], j=j if first.turned else i)
    if first.turned or (_has(nf, first, "symmetric") and sorted(j.terms) < sorted(i.terms)):
        return (
            _entry(nf, _turned(nf, word), j, i)
            if first.turned
            else nf.atom("entry", _of_word(word), j, i)
        )
    return nf.atom("entry", _of_word(word), i, j)
