"""What each name does in a claim and its assumptions: index, count, label, or constant."""

from collections.abc import Sequence

from symbolic_nll.kernel.work import spend
from symbolic_nll.syntax.names import without_bold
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
    parts,
    rebuild,
    walk,
)

INDEX_LETTERS = frozenset("ijklt")
_CONSTANTS = ("e", r"\pi")


class Census:
    def __init__(self, claim: Node, assumptions: Sequence[Node]) -> None:
        self.nodes = list(walk(claim, *assumptions))
        spend(len(self.nodes))
        self.bound: set[str] = set()  # by a sum or product
        self.counts: set[str] = set()  # free in the limits of one
        self.varied: set[str] = set()  # by a derivative or an optimum
        self.vectors: set[str] = set()  # bold or declared, so that x_1 is an entry
        self.taken: set[str] = set()  # e or pi used as a variable
        indexed: list[Symbol] = []
        for node in self.nodes:
            match node:
                case Symbol(name, sub, sup):
                    if sub or sup:
                        indexed.append(node)
                    elif "\\" in name and without_bold(name) != name:
                        self.vectors.add(without_bold(name))
                case Bind(kind, variable, domain, _):
                    names = free_names(variable)
                    self.taken |= names
                    if kind in ("sum", "prod"):
                        self.bound |= names
                        self.counts.update(*map(free_names, domain if len(domain) == 2 else ()))
                    elif kind in OPTIMA:
                        self.varied |= names
                case Derivative(_, variable):
                    self.taken |= free_names(variable)
                    self.varied |= {s.name for s in walk(variable) if is_plain(s)}
                case Relation("in", Symbol(name, (), ()), Call("reals", (_, *_))):
                    self.vectors.add(name)
        self.counts -= self.bound - free_names(claim) | {INFINITY.name}
        self.taken.update(name for a in assumptions for name in _subjects(a))
        self.taken.intersection_update(_CONSTANTS)
        self.indices = INDEX_LETTERS | self.bound | self.counts | self.varied
        self.families = {s.name for s in indexed if not all(map(self._is_fixed, s.sub + s.sup))}
        # The y of mu_y is an index too when mu_k is indexed.
        members = (s.sub[0] for s in indexed if s.name in self.families and len(s.sub) == 1)
        self.indices |= {
            index.name for index in members if is_plain(index) and len(index.name) == 1
        }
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
            case Symbol(name, sub, sup):
                indices = sub + sup
                member = name in self.families or (name in self.vectors and ZERO not in indices)
                if all(map(self._is_fixed, indices)) and not (
                    member and not any(map(self._is_label, indices))
                ):
                    new = Symbol(latex(node))
                    self.originals[new] = node
                    return new
                labels = tuple(index for index in sub if self._is_label(index))
                name = f"{{{latex(Symbol(name, labels))}}}" if labels else name
                kept = (index for index in sub if index not in labels)
                return Symbol(name, (*map(self.folded, kept),), (*map(self.folded, sup),))
            case Apply(head, args, separators, derivatives):
                new_head = self.folded(head) if head.sub or head.sup else head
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
