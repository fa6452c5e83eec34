"""Each density as it is written: of which distribution, with which parameters, of what."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from symbolic_nll.elaboration.densities import is_covered, letter, sides_of
from symbolic_nll.elaboration.spelling import scripts_of
from symbolic_nll.elaboration.statements import Draft, declared
from symbolic_nll.syntax.names import GREEK, letter_of, without_bold
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import (
    INFINITY,
    Apply,
    Bind,
    Call,
    Node,
    Number,
    Relation,
    Symbol,
    is_plain,
    parts,
    walk,
)

Groups = tuple[Sequence[Node], Sequence[Node], Sequence[Node]]


class Use(NamedTuple):
    """Each value stands under the key of its variable."""

    law: str
    parameters: tuple[Node, ...]
    drawn: dict[str, Node]
    given: dict[str, Node]


class Uses:
    def __init__(self, draft: Draft) -> None:
        nodes, heads = [*dict.fromkeys(draft.nodes())], declared(draft.facts, "distribution")
        self.draft = draft
        self.binders = [
            n for n in nodes if isinstance(n, Bind) and n.kind in ("sum", "int", "total")
        ]
        self.written = [n for n in nodes if isinstance(n, Apply) and is_covered(n.function, heads)]
        self.apart = [fact for fact in draft.facts if independence(fact.body)]
        self._small = {
            latex(a) for node in self.written for a in node.args if isinstance(a, Symbol)
        }
        found = {node: use for node in self.written if (use := self._use(node))}
        self.of: dict[Node, Use] = self._with_parameters(found)
        self.keys = {key for use in self.of.values() for key in (*use.drawn, *use.given)}
        self.ranges = {
            self.key(subject): ends
            for body, variables, guard in draft.facts
            for subject, ends in _whole_values(body)
            if not (variables or guard)
        }

    def key(self, argument: Node) -> str:
        """The values of X are called x, and x' is one more of them if it is summed over."""
        name = argument.left if isinstance(argument, Relation) and argument.op == "=" else argument
        if not isinstance(name, Symbol):
            return ""
        bare = replace(name, name=name.name.rstrip("'"))
        is_apart = any({bare, name} <= {*node.args} for node in self.written)
        is_dummy = not is_apart and any(each.variable == name for each in self.binders)
        key = latex(bare if is_dummy else name)
        return key.lower() if key.lower() in self._small else key

    def keys_of(self, total: Bind) -> set[str]:
        """The variables that take its index as their value."""
        inside = (self.of[node] for node in walk(total.body) if node in self.of)
        pairs = (pair for use in inside for pair in (use.drawn | use.given).items())
        return {key for key, value in pairs if value == total.variable}

    def indices_in(self, node: Apply) -> list[Node]:
        """The i of p(x_i) under a sum or product. Each i has a distribution of its own."""
        indices = {each.variable for each in self.binders if is_plain(each.variable)} - {*node.args}
        scripts = (script for arg in node.args for script in walk(*scripts_of(arg)))
        return [script for script in dict.fromkeys(scripts) if script in indices]

    def _use(self, node: Apply) -> Use | None:
        marks, _, after = node.separators.partition(";")
        if node.derivatives or marks.count("|") > 1 or "‖" in marks or "|" in after:
            return None
        count = len(marks) + 1
        drawn, given = sides_of(replace(node, args=node.args[:count]))
        keys = [*map(self.key, drawn), *(self.key(arg) or f"#{latex(arg)}" for arg in given)]
        states = {"i" if key in ("j", "k") else key.rstrip("'") for key in keys}
        is_turned = any(other.args == node.args[::-1] != node.args for other in self.written)
        if not all(keys) or len({*keys}) < count or (is_turned and len(states) < count):
            return None  # p(j | i) and p(i | j) may be one kernel of a chain
        values = (arg.right if isinstance(arg, Relation) else arg for arg in (*drawn, *given))
        pairs, name = [*zip(keys, values, strict=True)], letter(node.function).name
        return Use(
            "P" if letter_of(name) in ("P", "Pr") and not {*"_*"} & {*name} else name,
            (*scripts_of(node), *self.indices_in(node), *node.args[count:]),
            dict(pairs[: len(drawn)]),
            dict(pairs[len(drawn) :]),
        )

    def _with_parameters(self, uses: dict[Apply, Use]) -> dict[Node, Use]:
        """What is given in every density of a law, and is never drawn, is a parameter of it.

        Not so where independence is stated, since that does not hold whatever is given.
        """
        groups: dict[tuple[str, int], dict[Apply, Use]] = defaultdict(dict)
        for node, use in uses.items():
            groups[use.law, len(use.parameters)][node] = use
        found: dict[Node, Use] = {}
        for group in groups.values():
            drawn = {key for use in group.values() for key in use.drawn}
            kinds = [[kind_of(k) for k in use.given if k not in drawn] for use in group.values()]
            shared = [k for k in kinds[0] if all(each.count(k) == 1 for each in kinds)]
            for node, use in group.items():
                fixed = {kind_of(key): key for key in use.given if key not in drawn}
                keys = [] if self.apart else [fixed[kind] for kind in shared]
                given = {key: value for key, value in use.given.items() if key not in keys}
                if not any(key[0] == "#" for key in given):
                    parameters = (*use.parameters, *(use.given[key] for key in keys))
                    found[node] = use._replace(parameters=parameters, given=given)
        return found


def independence(body: Node) -> list[Groups]:
    """Two groups of variables that it says are independent, and what is given."""
    match body:
        case Relation("perp", a, Call("given", (b, *given))):
            is_at_a_value = any(isinstance(each, Relation) and not _is_any(each) for each in given)
            return [] if is_at_a_value else [(parts(a, "tuple"), parts(b, "tuple"), given)]
        case Relation("perp", a, b):
            return [(parts(a, "tuple"), parts(b, "tuple"), ())]
        case Relation("is", Call("tuple", members), Symbol("independent" | "iid")):
            return [((a,), [b for b in members if b != a], ()) for a in members]
    return []


def _is_any(given: Relation) -> bool:
    """Z = z stands for every value of Z, and Z = 1 for one."""
    return given.op == "=" and latex(given.left).lower() == latex(given.right)


def kind_of(key: str) -> str:
    """θ, θ' and an estimate of θ are values of one parameter."""
    return word if (word := letter_of(key.lstrip("#"))) in GREEK else key


def may_overlap(a: str, b: str, *, is_joint: bool) -> bool:
    """As x and x_1 do, or x_{1:n} and x_t. C_1 and C_2 may be two values of one variable."""
    (first, _, own), (second, _, other) = (without_bold(key).partition("_") for key in (a, b))
    if first.strip("{}") != second.strip("{}"):
        return False
    letters = [{c for c in script if c.isalpha()} for script in (own, other)]
    if not (own and other) or (first.isupper() and not is_joint):
        return True
    return letters[0] != letters[1] and (":" in own + other or all(letters))


def _whole_values(body: Node) -> list[tuple[Node, tuple[Node, ...]]]:
    match body:
        case Relation(
            "in", x, Call("integers", ends) | Call("set", (Number(0), Number(1)) as ends)
        ):
            return [] if INFINITY in ends else [(x, ends)]
    return []
