"""An exponential that overflows where it no longer matters has the gradient 0 times infinity."""

from symbolic_nll.models.export.signs import Signs
from symbolic_nll.syntax.tree import Add, Call, Div, Mul, Neg, Node, call, children, rebuild, walk

# The directions in which a function's argument can grow without changing its value.
_LEVELS_OFF = {
    **dict.fromkeys(("exp", "expm1"), (-1,)),
    **dict.fromkeys(("log1mexp", "lognormcdf"), (1,)),
    **dict.fromkeys(("sigmoid", "normcdf", "erf", "erfc", "tanh", "atan"), (-1, 1)),
}


def saturated(node: Node, sign: Signs) -> Node:
    """With each such exponential held just short of overflow."""

    def capped(part: Node, directions: tuple[int, ...]) -> Node:
        match part:
            case Call("exp", args) if 1 in directions:
                return Call("cappedexp", args)
            case Neg(inner):
                return Neg(capped(inner, (*(-d for d in directions),)))
            case Add(members) if len(directions) == 2 and sum(map(_has_exp, members)) > 1:
                return part  # two that are capped could cancel
            case Add() | Call("where" | "list"):
                return rebuild(part, lambda child: capped(child, directions))
            case Mul() if len(directions) == 2 or sign(part) in directions:
                return rebuild(part, lambda factor: capped(factor, (-1, 1)))
            case Div(top, bottom) if len(directions) == 2 or sign(part) in directions:
                return Div(capped(top, (-1, 1)), bottom)
        return part

    match node:
        case Call(name, (x,)) if name in _LEVELS_OFF:
            node = call(name, capped(x, _LEVELS_OFF[name]))
        case Call("lognormmass", args):
            node = call("lognormmass", *(capped(x, (-1, 1)) for x in args))
        case Call("gammarest", (a, d)):
            node = call("gammarest", capped(a, (1,)), d)
        case Call("logaddexp" | "max" as name, args) if not all(map(_has_exp, args)):
            node = call(name, *(capped(x, (-1,)) for x in args))
        case Call("logmixture", (weights, logs, gaps)):
            if not all(map(_has_exp, children(logs))):
                logs = capped(logs, (-1,))
            node = call("logmixture", weights, logs, capped(gaps, (-1, 1)))
    return rebuild(node, lambda child: saturated(child, sign))


def _has_exp(node: Node) -> bool:
    return any(isinstance(part, Call) and part.name == "exp" for part in walk(node))
