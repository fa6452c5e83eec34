"""Terms that are arrays to sums of words, and the numbers that come from arrays."""

from typing import Any

from symbolic_nll.kernel.algebra.masks import (
    ANY,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    of_product,
    of_sum,
)
from symbolic_nll.kernel.algebra.normal import CANONICAL, Mode, Normaliser, Under
from symbolic_nll.kernel.algebra.polynomial import (
    ONE,
    Atom,
    Monomial,
    Poly,
    constant,
    monomial,
    primitive,
    total,
)
from symbolic_nll.kernel.algebra.ring import height
from symbolic_nll.kernel.algebra.written import written
from symbolic_nll.kernel.rules import definiteness, determinants, words
from symbolic_nll.kernel.rules.diagonals import diagonal
from symbolic_nll.kernel.rules.words import (
    Letter,
    Matrix,
    Word,
    multiply,
    of_word,
    plus,
    scaled,
    transpose,
)
from symbolic_nll.terms import term as typed
from symbolic_nll.terms.primitives import own
from symbolic_nll.terms.term import (
    ARRAY,
    Add,
    Bind,
    Call,
    Neg,
    Term,
    Variable,
    block_sizes,
    call,
    shape_of,
    substitute,
)
from symbolic_nll.terms.work import Undecidable, spend


def value(nf: Normaliser, term: Term) -> Matrix:
    spend()
    match term:
        case Call("array", (name, rows, columns)):
            return _named(nf, nf.value(name), nf.value(rows), nf.value(columns))
        case Call("identity", (length,)):
            return of_word((), nf.value(length))
        case Call("ones", sizes):
            ends = (Letter(nf.intern("ones", n, ONE), False, n, ONE) for n in map(nf.value, sizes))
            column, row = (of_word(() if x.rows == ONE else (x,)) for x in ends)
            return multiply(nf, column, transpose(nf, row))
        case Call("unit", (index, rows)):
            return words.unit(nf, nf.value(index), nf.value(rows))
        case Call("mean" | "covariance" as kind, (inner,)):
            atom = nf.intern(kind, value(nf, inner))
            if kind == "covariance":
                nf.properties[atom] = {"symmetric", "positive semidefinite"}
            return words.of_letter(nf, atom, *map(nf.value, shape_of(term)))
        case Call("matrix"):
            return _written_out(nf, term)
        case Add(terms):
            return plus(*(value(nf, term) for term in terms))
        case Neg(operand):
            return scaled(-ONE, value(nf, operand))
        case Call("scaled", (c, inner)):
            return scaled(nf.value(c), value(nf, inner))
        case Call("matmul", factors):
            return multiply(nf, *(value(nf, factor) for factor in factors))
        case Call("transpose", (inner,)):
            return transpose(nf, value(nf, inner))
        case Call("inverse", (inner,)):
            matrix = _square(nf, inner)
            if nf.mode is not Mode.IGNORE and not definiteness.is_invertible(nf, matrix):
                nf.require(determinants.determinant(nf, matrix), NONZERO, call("det", inner))
                _note_if_general(nf, matrix, "invertible")
            if (cells := diagonal(nf, matrix)) and any(
                x.kind == "operator" for x in matrix.atoms()
            ):
                return quietly(nf, cells.inverse())
            return determinants.inverted(nf, matrix)
        case Call("provided" | "slope", (inner, *_)):
            with provided(nf, term):
                return value(nf, inner)
        case Call("operator", (Bind() as inner, rows, columns)):
            return _operator(nf, inner, rows, columns)
    raise Undecidable("there is no rule for this vector or matrix")


def quietly(nf: Normaliser, term: Term) -> Matrix:
    with nf.under(Mode.IGNORE, {}):
        return value(nf, term)


def any_value(nf: Normaliser, term: Term) -> Any:
    return value(nf, term) if term.is_array else nf.value(term)


def provided(nf: Normaliser, term: Call) -> Under:
    """Meet what the further arguments need, and give the mode in which to take the first."""
    for other in term.args[1:] if nf.mode is not Mode.IGNORE else ():
        any_value(nf, other)
    return nf.relying() if term.name == "slope" else nf.under(nf.mode)


def _named(nf: Normaliser, name: Poly, rows: Poly, columns: Poly) -> Matrix:
    x = Letter(nf.intern("array", name, rows, columns), False, rows, columns)
    if words.has_property(nf, x.atom, "idempotent"):
        words.set_rule(nf, (x, x), of_word((x,)))
    if words.has_property(nf, x.atom, "orthogonal"):
        pair = (*words.turned(nf, (x,)), x)
        for word in (pair, pair[::-1])[: 1 + (rows == columns)]:
            words.set_rule(nf, word, of_word((), columns))
    return words.of_letter(nf, x.atom, rows, columns)


def _written_out(nf: Normaliser, term: Term) -> Matrix:
    above, beside = (_places(nf, sizes) for sizes in block_sizes(term))
    cells = (
        multiply(
            nf,
            above[i],
            value(nf, cell) if cell.is_array else scaled(nf.value(cell), of_word(())),
            transpose(nf, beside[j]),
        )
        for i, row in enumerate(term.children)
        for j, cell in enumerate(row.children)
    )
    return plus(*cells)


def _places(nf: Normaliser, written_sizes: list[Term]) -> list[Matrix]:
    """For each block, the columns of the identity that it stands in."""
    sizes = (*map(nf.value, written_sizes),)
    whole = total(sizes)
    if len(sizes) == 1:
        return [of_word((), whole)]
    if {*sizes} == {ONE}:
        return [words.unit(nf, constant(k + 1), whole) for k in range(len(sizes))]
    letters = [Letter(nf.intern("block", k, *sizes), False, whole, n) for k, n in enumerate(sizes)]
    for x in letters:
        zeros = ((Matrix((), y.columns, x.columns), y) for y in letters)
        cells = [(of_word((), x.columns) if y is x else zero, y) for zero, y in zeros]
        x.atom.term = call("matrix", *(call("row", cell.written()) for cell, _ in cells))
        for cell, y in cells:
            words.set_rule(nf, (*words.turned(nf, (y,)), x), cell)
    places: list[Matrix] = nf.memo.setdefault(("blocks", sizes), [of_word((x,)) for x in letters])
    return places


def _operator(nf: Normaliser, inner: Bind, rows: Term, columns: Term) -> Matrix:
    """It is known by its trace against any matrix, from which words are read off where they can."""
    size = nf.value(rows), nf.value(columns)
    outer = inner.free.union(inner.body.free, *(each.free for each in nf.env.values()))
    name = own("H", ARRAY).twin(outer)
    probe = call("array", name, rows, columns)
    if inner.kind == "gradient":
        form = nf.value(substitute(inner.body, {inner.variable: probe}))
    else:
        paired = call("trace", call("matmul", call("transpose", probe), inner.body))
        form = nf.value(Bind(inner.kind, inner.variable, inner.domain, paired))
    pieces, sums = [Matrix((), *size)], list[Poly]()
    for m, c in form.by(name).items():
        if (found := _cofactor(nf, m, name, size)) is not None:
            pieces.append(scaled(c, found))
        elif m[0][0].kind == "sum":
            sums.append(monomial(m) * c)
        else:
            pieces.append(scaled(c, _unopened(nf, monomial(m), name, *size)))
    if whole := total(sums):
        content, rest = primitive(whole)
        pieces.append(
            scaled(
                constant(abs(content)),
                _unopened(nf, rest * (1 if content > 0 else -1), name, *size),
            )
        )
    return plus(*pieces)


def closed_word(nf: Normaliser, atom: Atom) -> Word:
    """The word whose trace it is; empty if it is neither a trace nor an entry."""
    if atom.kind not in ("trace", "entry"):
        return ()
    a, *indices = atom.args
    before, after = (
        (
            words.unit(nf, k, n).terms[0][0]
            for k, n in zip(indices, (a.rows, a.columns), strict=True)
        )
        if indices
        else ((), ())
    )
    return (*words.turned(nf, before), *a.terms[0][0], *after)


def _cofactor(
    nf: Normaliser, m: Monomial, name: Variable, size: tuple[Poly, Poly]
) -> Matrix | None:
    word = closed_word(nf, m[0][0]) if len(m) == 1 else ()
    places = [i for i, x in enumerate(word) if name in x.atom.free]
    if len(places) != 1 or word[i := places[0]].atom.kind != "array":
        return None
    rest = of_word(word[i + 1 :] + word[:i], size[0])
    return multiply(nf, of_word((), size[0]), rest) if word[i].turned else transpose(nf, rest)


def _unopened(nf: Normaliser, form: Poly, old: Variable, rows: Poly, columns: Poly) -> Matrix:
    name = own(f"H_{height(form)}", ARRAY, CANONICAL)
    probe = call("array", name, written(rows), written(columns))
    form = nf.quietly(substitute(written(form), {old: probe}))
    atom = nf.intern("operator", form, rows, columns, name, binds=name)
    if rows == columns and atom not in nf.properties:
        mirrored = nf.quietly(substitute(written(form), {name: call("transpose", probe)}))
        nf.properties[atom] = {"symmetric"} if mirrored == form else set()
    return words.of_letter(nf, atom, rows, columns)


def _square(nf: Normaliser, term: Term) -> Matrix:
    """With what its written form shows of its signs, which its expansion may not."""
    matrix = value(nf, term)
    if len(matrix.terms) > 1 and definiteness.signs(nf, matrix) != POSITIVE:
        word = {POSITIVE: "positive definite", NONNEGATIVE: "positive semidefinite"}
        if found := word.get(signs(nf, term)):
            _note_if_general(nf, matrix, found)
    return matrix


def _note_if_general(nf: Normaliser, a: Matrix, word: str) -> None:
    """What is noted outlives the present scope."""
    if nf.facts is nf.outermost:
        definiteness.note(nf, a, word)


def signs(nf: Normaliser, term: Term) -> int:
    """Those of the eigenvalues of a matrix that is written as a symmetric one."""
    with nf.under(Mode.IGNORE):
        mask = definiteness.signs(nf, value(nf, term))
        match term:
            case _ if mask == POSITIVE:
                return mask
            case Add(terms):
                written_mask = NULL
                for each in terms:
                    written_mask = of_sum(written_mask, signs(nf, each))
            case Call("scaled", (c, inner)):
                written_mask = of_product(nf.facts.signs(nf.value(c)), signs(nf, inner))
            case Call("inverse", (inner,)):
                written_mask = POSITIVE if not signs(nf, inner) & ~NONNEGATIVE else ANY
            case Call("matmul", (first, *core, last)) if value(nf, last) == transpose(
                nf, value(nf, first)
            ):
                middle = Call("matmul", (*core,)) if core[1:] else next(iter(core), None)
                written_mask = signs(nf, middle) if middle else POSITIVE
                is_square = shape_of(last)[0] is shape_of(last)[1]
                if not (is_square and definiteness.is_invertible(nf, value(nf, last))):
                    outer = value(nf, last).terms
                    is_injective = (
                        len(outer) == 1
                        and outer[0][1].number
                        and definiteness.is_injective(nf, outer[0][0])
                    )
                    written_mask |= 0 if is_injective else NULL
            case Call("operator", (Bind("sum", index, (low, high), body), _, _)):
                with (
                    nf.ranging(nf.value(low), nf.value(high), index.sort) as k,
                    nf.under(Mode.IGNORE, nf.env | {index: k.poly}),
                ):
                    written_mask = signs(nf, body) | NULL
            case _:
                return mask
    return mask & written_mask or mask


def require(nf: Normaliser, condition: Call) -> None:
    """A matrix must be positive definite for something to be defined."""
    (term,) = condition.args
    if nf.mode is not Mode.IGNORE and signs(nf, term) != POSITIVE:
        if nf.mode is Mode.CHECK:
            nf.conditions[condition] = None
        assume(nf, condition)


def assume(nf: Normaliser, condition: Term) -> None:
    """An equation between arrays, or a property of one."""
    with nf.under(Mode.IGNORE):
        a, *others = (value(nf, each) for each in condition.children)
    if isinstance(condition, typed.Relation):
        if condition.op == "=":
            words.add_rule(nf, words.minus(a, *others))
        elif a.columns == ONE:
            definiteness.note(nf, words.minus(a, *others), "full column rank")
        return
    assert isinstance(condition, Call)
    definiteness.note(nf, a, condition.name)
    nf.news += 1
    if "symmetric" in nf.matrices[a]:
        words.add_rule(nf, words.minus(a, transpose(nf, a)))
    if condition.name == "positive definite" and (found := determinants.quarters(nf, a)):
        for corner in found[::3]:
            _assume_definite(nf, corner)
        for top, right, left, bottom in (found, found[::-1]):
            top, bottom = (quietly(nf, each.written()) for each in (top, bottom))
            _assume_definite(
                nf, words.minus(top, multiply(nf, right, words.inverse(nf, bottom), left))
            )
    if condition.name in ("positive definite", "invertible") and words.written_out(nf, a.rows):
        mask = NONZERO if condition.name == "invertible" else POSITIVE
        nf.facts.learn(determinants.determinant(nf, a), mask)
        for k in words.written_out(nf, a.rows) if mask == POSITIVE else ():
            nf.facts.learn(words.entry(nf, a, k, k), mask)


def _assume_definite(nf: Normaliser, a: Matrix) -> None:
    definiteness.note(nf, a, "positive definite")
    match a.terms:
        case [((Letter(atom),), c)] if atom.kind == "array" and c == ONE:
            nf.properties.setdefault(atom.args[0].atom, set()).update(nf.matrices[a])


def scalar(nf: Normaliser, term: Call) -> Poly:
    inner, *indices = term.args
    if term.name == "det":
        return determinants.determinant(nf, _square(nf, inner))
    if term.name == "entry":
        return words.entry(nf, value(nf, inner), *map(nf.value, indices))
    result = words.trace(nf, value(nf, inner))
    if len(result.terms) > 1 and isinstance(inner, Call) and inner.name == "matmul":
        closed = substitute(inner, {name: written(v) for name, v in nf.env.items()})
        nf.facts.about_sums.append(lambda: nf.facts.learn(result, signs(nf, closed) | NULL))
    return result


def signs_of_trace(nf: Normaliser, a: Matrix) -> int:
    ((word, _),) = a.terms
    masks = (definiteness.of_gram(nf, word[k:] + word[:k]) for k in range(len(word)))
    return min((mask for mask in masks if mask in (POSITIVE, NONNEGATIVE)), default=ANY)


def contracted(nf: Normaliser, m: Monomial, index: Atom, high: Poly) -> Poly | None:
    """The sum over an index that stands in just two places, as a product of matrices."""
    pieces: list[Word] = []
    for atom, power in m:
        if atom.kind != "entry" or power not in (1, 2) or index.free & atom.args[0].free:
            return None
        pieces += [closed_word(nf, atom)] * power
    ends = [x for word in pieces for x in word if index.free & x.atom.free]
    if len(ends) != 2 or any(x.atom.args != (index.poly, high) for x in ends):
        return None
    if len(pieces) == 1:
        return words.trace(nf, of_word(pieces[0][1:-1]))
    first, second = (w if index.free & w[-1].atom.free else words.turned(nf, w) for w in pieces)
    return words.trace(
        nf, multiply(nf, of_word(first[:-1]), of_word(words.turned(nf, second[:-1])))
    )
