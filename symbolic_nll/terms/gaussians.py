"""The density of a Gaussian number or vector."""

from symbolic_nll.terms.primitives import at
from symbolic_nll.terms.term import Term, call, shape_of, subtract


def density(x: Term, mean: Term, variance: Term) -> Term:
    """For a vector it needs a positive definite variance, which it does not itself show."""
    if not x.is_array:
        return at("exp(-(x - a)**2/(2*b))/sqrt(2*pi*b)", x, mean, variance, letters="xab")
    gap = subtract(x, mean)
    form = call("trace", call("matmul", call("transpose", gap), call("inverse", variance), gap))
    size = shape_of(x)[0]
    return at("exp(-q/2)/((2*pi)**(n/2)*sqrt(d))", form, size, call("det", variance), letters="qnd")
