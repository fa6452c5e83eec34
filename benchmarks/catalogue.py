"""The catalogue with its mass and moments, beside the same job done by hand in SymPy."""

import signal
import statistics

import sympy

import symbolic_nll as nll
from benchmarks.clock import seconds, shown
from symbolic_nll.models.catalogue import CATALOGUE
from symbolic_nll.syntax.bridge import to_sympy

PATIENCE = 10  # seconds for one SymPy call; a call that runs out counts as just this long


class OutOfTime(BaseException):
    pass


def _give_up(*_):
    raise OutOfTime


def _total(support, y, body, signs):
    if support.values:
        return sympy.simplify(sum(body.subs(y, to_sympy(value)) for value in support.values))
    low, high = (to_sympy(end).subs(signs) for end in (support.low, support.high))
    return (sympy.summation if support.discrete else sympy.integrate)(body, (y, low, high))


def by_hand(model):
    """How many of the mass and two moments come out, after splitting the negative log."""
    y, mu = model.label, model.prediction
    signs = {s: sympy.Symbol(s.name, positive=True) for s in model.parameters}
    density = model.density.subs(signs)
    sympy.expand_log(-sympy.log(density), force=True).as_independent(mu)
    found = 0
    for power in range(3):
        signal.alarm(PATIENCE)
        try:
            value = _total(model.support, y, y**power * density, signs)
            found += not value.has(sympy.Integral, sympy.Sum)
        except (OutOfTime, Exception):
            continue
        finally:
            signal.alarm(0)
    return found


def derived(name):
    model = nll.derive(name).model
    return sum(each is not None for each in (model.mass, model.mean, model.variance))


def rows(_folder, _seed):
    signal.signal(signal.SIGALRM, _give_up)
    names = [name for name in CATALOGUE if name not in ("categorical", "multivariate_gaussian")]
    derived("laplace")
    found = {"symbolic-nll": [], "SymPy by hand": []}
    ours = [seconds(lambda n=n: found["symbolic-nll"].append(derived(n))) for n in names]
    models = [nll.derive(name).model for name in names]
    theirs = [seconds(lambda m=m: found["SymPy by hand"].append(by_hand(m))) for m in models]
    yield f"{len(names)} scalar models", "Integrals found", "Median", "Worst", "Total", "Speed-up"
    for tool, times in (("SymPy by hand", theirs), ("symbolic-nll", ours)):
        figures = map(shown, (statistics.median(times), max(times), sum(times)))
        count = f"{sum(found[tool])} of {3 * len(names)}"
        yield tool, count, *figures, f"{sum(theirs) / sum(times):.1f}×"
