"""A formula in routines, as lines of Python."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from enum import IntEnum
from functools import reduce

from symbolic_nll.errors import Error
from symbolic_nll.models.algebra.symbols import free_symbols
from symbolic_nll.models.export.routines import ROUTINES, Library
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.tree import (
    COMPARISONS,
    EULER,
    INFINITY,
    ONE,
    PI,
    ZERO,
    Add,
    Call,
    Div,
    Mul,
    Neg,
    Node,
    Number,
    Pow,
    Relation,
    Symbol,
    call,
    children,
    rebuild,
    walk,
)

NAN = Symbol(" nan")
_CONSTANTS: dict[Node, str] = {
    PI: "math.pi",
    EULER: "math.e",
    INFINITY: "math.inf",
    NAN: "math.nan",
}
_IN_MATH = ("exp", "log", "sqrt", "lgamma", "erf", "log1p")
_OF_ARRAYS = ("each", "sum", "prod", "logsumexp", "pick", "length", "trace", "det", "logdet")
_WORTH_A_NAME = 6  # nodes


class Level(IntEnum):
    COMPARISON = 0
    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


def with_where(node: Node, shielded: Collection[Symbol]) -> Node:
    """Both sides of a `where` are computed. The side not taken must not pass on a gradient of
    0 times infinity, so it gets 1 in place of each `shielded` symbol."""

    def shield(branch: Node, test: Node, *, taken: bool) -> Node:
        if branch in shielded or (isinstance(branch, Call) and branch.name in _OF_ARRAYS):
            return call("where", test, *((branch, ONE) if taken else (ONE, branch)))
        if isinstance(branch, Relation):
            return branch
        return rebuild(branch, lambda child: shield(child, test, taken=taken))

    match node := rebuild(node, lambda child: with_where(child, shielded)):
        case Call("indicator", (test,)):
            return call("where", test, ONE, ZERO)
        case Call("cases", (value, test, *rest)):
            other = with_where(call("cases", *rest), shielded) if rest[1:] else (*rest, NAN)[0]
            sides = (
                shield(side, test, taken=taken) if shielded and not _is_polynomial(side) else side
                for side, taken in ((value, True), (other, False))
            )
            return call("where", test, *sides)
    return node


def _is_polynomial(node: Node) -> bool:
    match node:
        case Pow(inner, Number(2)) | Div(inner, Number()) | Call("abs", (inner,)):
            return _is_polynomial(inner)
        case Add() | Mul() | Neg() | Symbol():
            return all(map(_is_polynomial, children(node)))
    return not free_symbols(node)


class Printer:
    """`integers` are plain Python numbers. `like` names an array of the type that is wanted."""

    def __init__(
        self, library: Library, names: Mapping[Symbol, str], integers: Collection[Node], like: str
    ) -> None:
        self.library, self.integers, self.like = library, {*integers, NAN}, like
        self.names: dict[Node, str] = dict((*_CONSTANTS.items(), *names.items()))

    def assigned(self, name: str, node: Node) -> Iterator[str]:
        """The assignment, after one for each long part that occurs twice."""
        distinct = dict.fromkeys(reversed([*walk(node)]))  # children come before their parents
        uses = Counter(child for part in distinct for child in children(part))
        for part in distinct:
            long = len([*walk(part)]) >= _WORTH_A_NAME and not self._is_constant(part)
            if uses[part] > 1 and long and part not in self.names:
                taken = set(self.names.values())
                short = next(t for k in range(len(taken) + 1) if (t := f"t{k + 1}") not in taken)
                yield f"{short} = {self.text(part)}"
                self.names[part] = short
        yield f"{name} = {self.text(node)}"

    def text(self, node: Node, least: Level = Level.COMPARISON) -> str:
        text, level = self._levelled(node)
        return text if level >= least else f"({text})"

    def _is_constant(self, node: Node) -> bool:
        """Whether it is a plain Python number. Any other routine gives an array."""
        names = {part.name for part in walk(node) if isinstance(part, Call)}
        return self.integers.issuperset(free_symbols(node)) and names <= {*_IN_MATH, "dot"}

    def _levelled(self, node: Node) -> tuple[str, Level]:
        match node:
            case _ if node in self.names:
                return self.names[node], Level.ATOM
            case Number(value):
                # Arrays of 32 bits do not combine with larger integers.
                small = value.denominator == 1 and value < 2**31
                return str(value) if small else repr(float(value)), Level.ATOM
            case Add((first, *rest)):
                signed = (
                    f" - {self.text(term.operand, Level.PRODUCT)}"
                    if isinstance(term, Neg)
                    else f" + {self.text(term, Level.PRODUCT)}"
                    for term in rest
                )
                return self.text(first, Level.SUM) + "".join(signed), Level.SUM
            case Neg(inner):
                return f"-{self.text(inner, Level.PRODUCT)}", Level.SUM
            case Mul(factors) | Call("dot", factors):
                return "*".join(self.text(f, Level.PRODUCT) for f in factors), Level.PRODUCT
            case Div(top, bottom):
                text = f"{self.text(top, Level.PRODUCT)}/{self.text(bottom, Level.POWER)}"
                return text, Level.PRODUCT
            case Pow(Number(base), exponent) if self._is_constant(exponent):
                return f"{float(base)!r}**{self.text(exponent, Level.ATOM)}", Level.POWER
            case Pow(base, exponent):
                return "**".join(self.text(x, Level.ATOM) for x in (base, exponent)), Level.POWER
            case Relation(op, left, right) if op in COMPARISONS:
                write = self._array if self._is_constant(node) else self.text
                sides = write(left, Level.SUM), self.text(right, Level.SUM)
                return f" {'==' if op == '=' else op} ".join(sides), Level.COMPARISON
            case Call("and" | "or" as word, members):
                joint = " & " if word == "and" else " | "
                return joint.join(self.text(m, Level.ATOM) for m in members), Level.COMPARISON
            case Call("list", members):
                return f"[{', '.join(self._array(m, Level.SUM) for m in members)}]", Level.ATOM
            case Call("max" | "min" as name, (_, _, _, *_) as args):
                return self._levelled(reduce(lambda a, b: call(name, a, b), args))
            case Call(name, (x,)) if name in _IN_MATH and self._is_constant(x):
                return f"math.{name}({self.text(x)})", Level.ATOM
            case Call(name, args) if template := self._template(name):
                least = Level.ATOM if "{}[" in template or "{}." in template else Level.COMPARISON
                written = (self._array(arg, least) for arg in args)
                template = template.replace("ALL", ", ".join("{}" for _ in args))
                return template.format(*written, like=self.like), Level.ATOM
        what = node.name if isinstance(node, Call) else f"`{plain(node)}`"
        raise Error(f"{what} cannot be written as code")

    def _template(self, name: str) -> str:
        return self.library.spelled(self.library.spellings.get(name) or ROUTINES.get(name, ""))

    def _array(self, node: Node, least: Level) -> str:
        """PyTorch takes no plain number where it wants a tensor."""
        is_number = self._is_constant(node) and not isinstance(node, Relation)
        if self.library.arrays == "torch" and is_number:
            return f"{self.like}.new_tensor({self.text(node)})"
        return self.text(node, least)
