"""What each name does in a claim and its assumptions: index, count, label, or constant."""

from collections.abc import Sequence

from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.names import is_bold, letter_of, without_bold
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    OPTIMA,
    ZERO,
    Apply,
    Bind,
    Call,
    Derivative,
    Node,
    Number,
    Relation,
    Symbol,
    free_names,
    is_plain,
    number,
    parts,
    rebuild,
    walk,
)

INDEX_LETTERS = frozenset("ijklt")
ON_ARRAYS = {"transpose", "norm", "inner", "trace", "det", "inverse", "matrix"}
_CONSTANTS = {"e", r"\pi"}


class Census:
    def __init__(self, claim: Node, assumptions: Sequence[Node]) -> None:
        self.nodes = list(walk(claim, *assumptions))
        spend(len(self.nodes))
        self.bound: set[str] = set()  # by a sum or product
        self.counts: set[str] = set()  # free in the limits of one
        self.varied: set[str] = set()  # by a derivative or an optimum
        self.moved: set[str] = set()  # by anything at all
        bare: set[str] = set()
        indexed: list[Symbol] = []
        arrays = False
        for node in self.nodes:
            match node:
                case Symbol(name, sub, sup) if sub or sup:
                    indexed.append(node)
                case Symbol(name):
                    bare.add(name)
                case Bind(kind, variable, domain, _):
                    self.moved |= (names := free_names(variable))
                    if kind in ("sum", "prod"):
                        self.bound |= names
                        self.counts.update(*map(free_names, domain if len(domain) == 2 else ()))
                    self.varied |= names if kind in OPTIMA else set()
                case Derivative(_, variable) | Relation("propto", _, Call("given", (_, variable))):
                    self.moved |= free_names(variable)
                    self.varied |= {s.name for s in walk(variable) if is_plain(s)}
                case Call(name, args) if name in ON_ARRAYS or (name == "reals" and args):
                    arrays = True
                case Relation("is"):
                    arrays = True
        self.counts -= self.bound - free_names(claim) | {INFINITY.name}
        declared = {name for assumption in assumptions for name in _subjects(assumption)}
        self.taken = (self.moved | declared) & _CONSTANTS  # e or pi used as a variable
        self.indices = INDEX_LETTERS | self.bound | self.counts | self.varied
        self.families = {s.name for s in indexed if not all(map(self._is_fixed, s.sub + s.sup))}
        # The y of mu_y is an index too when mu_k is indexed.
        members = (s.sub[0] for s in indexed if s.name in self.families and len(s.sub) == 1)
        self.indices |= {at.name for at in members if is_plain(at) and len(at.name) == 1}
        # Names that may be arrays, so that x_1 is an entry and A_{12} has two indices.
        self.wholes = {without_bold(n) for n in bare if arrays or "T" in bare or is_bold(n)}
        self.tables = {s.name for s in indexed if len(s.sub) == 2}
        self.tables |= {name for name in self.wholes if letter_of(name)[:1].isupper()}
        self.has_labels = any(self._is_fixed(at) for s in indexed for at in s.sub + s.sup)
        self.originals: dict[Node, Node] = {}

    def count_symbols(self, *nodes: Node) -> list[Symbol]:
        """The free symbols in the limits of sums, with their labels folded in."""
        everything = walk(*nodes) if self.counts else ()
        sums = (n for n in everything if isinstance(n, Bind) and n.kind in ("sum", "prod"))
        limits = walk(*(end for node in sums if len(node.domain) == 2 for end in node.domain))
        symbols = (node for node in limits if isinstance(node, Symbol))
        return [s for s in symbols if s.name in self.counts or s in self.originals]

    def _is_label(self, index: Node) -> bool:
        return is_plain(index) and index.name not in self.indices

    def _is_fixed(self, index: Node) -> bool:
        return (
            isinstance(index, Number)
            or self._is_label(index)
            or not free_names(index) & self.indices
        )

    def folded(self, node: Node) -> Node:
        r"""With labels made part of their names: `\sigma_x` is not a function of x."""
        match node:
            case Symbol(name, (), ()):
                return Symbol(f"{{{name}}}") if name in self.taken else node
            case Symbol(name, (Number(n),), ()) if name in self.tables and n in range(11, 100):
                return self.folded(Symbol(name, (*map(number, divmod(int(n), 10)),)))
            case Symbol(name, sub, sup):
                indices = sub + sup
                member = name in self.families or (name in self.wholes and ZERO not in indices)
                member = member and not any(map(self._is_label, indices))
                if all(map(self._is_fixed, indices)) and not member:
                    self.originals[new := Symbol(latex(node))] = node
                    return new
                labels = tuple(index for index in sub if self._is_label(index))
                name = f"{{{latex(Symbol(name, labels))}}}" if labels else name
                kept = (index for index in sub if index not in labels)
                return Symbol(name, (*map(self.folded, kept),), (*map(self.folded, sup),))
            case Apply(head, args, separators, derivatives):
                # p_theta depends on theta, where f_X and p_x only name a variable.
                held = {name for at in head.sub for name in free_names(at)} & self.moved - {*"xyz"}
                new_head = self.folded(head) if (head.sub or head.sup) and not held else head
                assert isinstance(new_head, Symbol)
                return Apply(new_head, (*map(self.folded, args),), separators, derivatives)
            case Bind(kind, variable, domain, body):
                return Bind(
                    kind, self.folded(variable), (*map(self.folded, domain),), self.folded(body)
                )
            case Relation("is", left, word):
                return Relation("is", self.folded(left), word)
        return rebuild(node, self.folded)


def _subjects(assumption: Node) -> list[str]:
    """The names that an assumption declares. `x < pi` does not declare pi."""
    names = []
    for part in parts(assumption, "and"):
        if isinstance(part, Relation):
            names += [part.left] * (
                part.op in ("in", "is", "sim", "=") or not free_names(part.right)
            )
            names += [part.right] * (not free_names(part.left))
    return [node.name for node in names if is_plain(node)]
