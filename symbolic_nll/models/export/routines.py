"""How each function is spelled in NumPy, PyTorch and JAX."""

import re
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Library:
    """`spellings` holds the routines that do not go by their usual name.

    In a template ARRAYS and SPECIAL are the two modules, and {like} is the prediction.
    """

    name: str
    arrays: str
    special: str
    imports: dict[str, str]
    spellings: dict[str, str]
    converted: str  # an argument as an array of floats
    detached: str = ""  # the function that passes on a value without its gradient
    device: str = ""  # the option that puts a new array beside x

    def spelled(self, template: str) -> str:
        words = {
            "ARRAYS": self.arrays,
            "SPECIAL": self.special,
            "DETACHED": self.detached,
            "DEVICE": self.device,
        }
        return re.sub("|".join(words), lambda found: words[found[0]], template)


LIBRARIES = {
    "numpy": Library(
        "numpy",
        "np",
        "special",
        {"np": "import numpy as np", "special": "from scipy import special"},
        {"lognormcdf": "special.log_ndtr({})"},
        "np.asarray({}, dtype=float)",
    ),
    "torch": Library(
        "torch",
        "torch",
        "torch.special",
        {"torch": "import torch"},
        {"identity": "torch.eye({}.shape[-1]).to({like})"},
        "torch.as_tensor({}, dtype={like}.dtype, device={like}.device)",
        "torch.detach",
        ", device=x.device",
    ),
    "jax": Library(
        "jax",
        "jnp",
        "special",
        {
            "jax": "import jax",
            "jnp": "import jax.numpy as jnp",
            "special": "from jax.scipy import special",
        },
        {},
        "jnp.asarray({})*1.0",
        "jax.lax.stop_gradient",
    ),
}
# The code that PyTorch and JAX get, for NumPy arrays that record their gradients.
TRACED = replace(LIBRARIES["numpy"], spellings={}, converted="{}", detached="detached")
_ORDINARY = "exp log sqrt log1p expm1 sin cos tan sinh cosh tanh floor sign abs logaddexp where"
_SPECIAL = "erf erfc xlogy xlog1py digamma"
_INVERSE = "sin cos tan cosh tanh"
ROUTINES = {
    **{name: f"ARRAYS.{name}(ALL)" for name in _ORDINARY.split()},
    **{name: f"SPECIAL.{name}(ALL)" for name in _SPECIAL.split()},
    **{f"a{name}": f"ARRAYS.arc{name}({{}})" for name in _INVERSE.split()},
    "max": "ARRAYS.maximum({}, {})",
    "min": "ARRAYS.minimum({}, {})",
    "plus": "({} + {})",  # marks a sum that is already in its stable form
    "nonzero": "ARRAYS.where({0} == 0, 1, {0})",
    "cusp": "_power({}, {})",
    "hypot": "ARRAYS.hypot({}, {})",
    "angle": "ARRAYS.arctan2(ARRAYS.ones_like({0}), {0})",
    "atan2": "ARRAYS.arctan2({}, {})",
    "cappedexp": "_capped_exp({})",
    "logepsilon": "_log_epsilon({})",
    "asinh": "_arcsinh({})",
    "logmixture": "_log_mixture({}, {}, {})",
    "log1mexp": "_log1mexp({})",
    "log1ppower": "_log1p_power({}, {}, {})",
    "sigmoid": "SPECIAL.expit({})",
    "normcdf": "SPECIAL.ndtr({})",
    "lognormcdf": "_log_ndtr({})",
    "lognormmass": "_log_normal_mass({}, {}, {})",
    "lgamma": "SPECIAL.gammaln({})",
    "gammarest": "_log_gamma_rest({}, {})",
    "stirlingrest": "_stirling_rest({})",
    "logsinc": "_log_sinc({})",
    "logexprel": "_log_exprel({})",
    "logi0e": "_log_scaled_bessel(0, {})",
    "logi1e": "_log_scaled_bessel(1, {})",
    "logbesseli": "_log_bessel_i({}, {})",
    "logbesselk": "_log_bessel_k({}, {})",
    "zeta": "_zeta({0}, ARRAYS.ones_like({0}))",
    "hurwitz": "_zeta({}, {})",
    # The last axis of a vector holds its entries, and the last two those of a matrix.
    "each": "{}[..., None]",
    "sum": "ARRAYS.sum({}, -1)",
    "prod": "ARRAYS.prod({}, -1)",
    "logsumexp": "SPECIAL.logsumexp({}, -1)",
    "pick": "_pick({}, {})",
    "length": "_length({})",
    "identity": "ARRAYS.eye({}.shape[-1])",
    "matmul": "ARRAYS.matmul({}, {})",
    "matvec": "ARRAYS.matmul({}, {}[..., None])[..., 0]",
    "solve": "ARRAYS.linalg.solve({}, {}[..., None])[..., 0]",
    "inv": "ARRAYS.linalg.inv({})",
    "swap": "ARRAYS.swapaxes({}, -1, -2)",
    "trace": 'ARRAYS.einsum("...ii->...", {})',
    "det": "ARRAYS.linalg.det({})",
    "logdet": "ARRAYS.linalg.slogdet({})[1]",
}

# Functions that some library lacks, or has without a gradient, or only where they do not overflow.
DEFINITIONS = {
    "_pick": '''
def _pick(x, label):
    """The entry for each label. A label that is no class has none."""
    chosen = ARRAYS.arange(x.shape[-1]DEVICE) == label[..., None]
    return ARRAYS.where(chosen.any(-1), ARRAYS.sum(ARRAYS.where(chosen, x, 0), -1), math.nan)
''',
    "_length": '''
def _length(x):
    """In units of the largest entry, so that no square overflows. At 0 the gradient is 0."""
    unit = DETACHED(ARRAYS.amax(ARRAYS.abs(x), -1))
    square = ARRAYS.sum((x/ARRAYS.where(unit == 0, 1, unit)[..., None])**2, -1)
    return unit*ARRAYS.sqrt(ARRAYS.where(unit == 0, 1, square))
''',
    "_power": '''
def _power(x, k):
    """x**k. Its slope at 0 is infinite for k < 1, and would turn other gradients into NaN."""
    cusp = (x == 0) & (k < 1)
    return ARRAYS.where(cusp, 0, ARRAYS.where(cusp, 1, x)**k)
''',
    "_log1p_power": '''
def _log1p_power(u, scale, k):
    """log(1 + |u/scale|**k). Far out the power would overflow, so the ratio is turned over."""
    u = ARRAYS.where(u < 0, -u, u)
    far = u > scale
    small, large = ARRAYS.where(far, scale, u), ARRAYS.where(far, u, scale)
    turned = ARRAYS.where(far, k*(ARRAYS.log(large) - ARRAYS.log(scale)), 0)
    return ARRAYS.log1p(_power(small/large, k)) + turned
''',
    "_capped_exp": '''
def _capped_exp(x):
    """exp(x), held short of overflow. The loss has levelled off there, and its gradient is 0."""
    largest = ARRAYS.finfo(ARRAYS.result_type(x, 1.0)).max
    return ARRAYS.exp(ARRAYS.clip(x, None, math.log(largest) - 1))
''',
    "_log_mixture": '''
def _log_mixture(weights, logs, gaps):
    """log |sum of weight*exp(log)|, by the largest log. gaps[i][j] is logs[i] - logs[j]."""
    n = len(logs)
    for i in range(n):
        row = [*gaps[i], ARRAYS.zeros_like(logs[i]), *(-gaps[j][i] for j in range(i + 1, n))]
        new = [weights[i], logs[i], *row, *(weights[j]*(i != j) for j in range(n))]
        if i == 0:
            top = new
        else:
            larger = (weights[i] != 0) & ((top[0] == 0) | (top[2 + i] < 0))
            top = [ARRAYS.where(larger, a, b) for a, b in zip(new, top)]
    own, log, *rest = top
    others = sum(w*_capped_exp(-gap) for gap, w in zip(rest, rest[n:]))
    near = (own == 1) & (others > -1)
    small, large = ARRAYS.where(near, own - 1 + others, 0), ARRAYS.where(near, 1, own + others)
    return log + ARRAYS.log1p(small) + ARRAYS.log(ARRAYS.abs(large))
''',
    "_log_epsilon": '''
def _log_epsilon(x):
    """Below this, exp(x) is lost beside 1 in the precision of x."""
    return ARRAYS.full_like(x, math.log(ARRAYS.finfo(ARRAYS.result_type(x, 1.0)).eps))
''',
    "_arcsinh": '''
def _arcsinh(x):
    """Far out by a logarithm, as the library's gradient squares x."""
    far = ARRAYS.abs(x) > 1
    small, large = ARRAYS.where(far, 0, x), ARRAYS.where(far, ARRAYS.abs(x), 1)
    tail = ARRAYS.log(large) + ARRAYS.log1p(ARRAYS.sqrt(1 + (1/large)**2))
    return ARRAYS.where(far, ARRAYS.sign(x)*tail, ARRAYS.arcsinh(small))
''',
    "_log1mexp": '''
def _log1mexp(x):
    """log(1 - exp(-x)), with its digits both where x is small and where it is large."""
    far = x > 1
    small, large = ARRAYS.where(far, 1, x), ARRAYS.where(far, x, 1)
    return ARRAYS.where(far, ARRAYS.log1p(-ARRAYS.exp(-large)), ARRAYS.log(-ARRAYS.expm1(-small)))
''',
    "_log_exprel": '''
def _log_exprel(x):
    """log((exp(x) - 1)/x), by its series around 0."""
    far = ARRAYS.abs(x) > 0.1
    small, large = ARRAYS.where(far, 0, x), ARRAYS.where(far, ARRAYS.abs(x), 1)
    series = small/2 + small**2*(1/24 - small**2*(1/2880 - small**2/181440))
    tail = ARRAYS.where(x > 0, large, 0) + ARRAYS.log(-ARRAYS.expm1(-large)) - ARRAYS.log(large)
    return ARRAYS.where(far, tail, series)
''',
    "_log_sinc": '''
def _log_sinc(x):
    """log |sin(x)/x|, by its series around 0."""
    far = ARRAYS.abs(x) > 0.1
    u, large = ARRAYS.where(far, 0, x)**2, ARRAYS.where(far, x, 1)
    series = -u*(1/6 + u*(1/180 + u*(1/2835 + u/37800)))
    return ARRAYS.where(far, ARRAYS.log(ARRAYS.abs(ARRAYS.sin(large)/large)), series)
''',
    "_stirling_series": '''
def _stirling_series(t):
    """What Stirling's formula leaves of lgamma(1/t), for t below 0.1."""
    return t*(1/12 - t**2*(1/360 - t**2*(1/1260 - t**2*(1/1680 - t**2/1188))))
''',
    "_stirling_rest": '''
def _stirling_rest(t):
    """lgamma(x) - x log x + x, at x = exp(t)."""
    far = t > math.log(10)
    small, large = ARRAYS.where(far, 0, t), ARRAYS.where(far, t, 3)
    near = SPECIAL.gammaln(1 + ARRAYS.exp(small)) - small - ARRAYS.exp(small)*(small - 1)
    tail = (math.log(2*math.pi) - large)/2 + _stirling_series(ARRAYS.exp(-large))
    return ARRAYS.where(far, tail, near)
''',
    "_log_gamma_rest": '''
def _log_gamma_rest(a, d):
    """lgamma(a + d) - lgamma(a) - d log a. For a large a these cancel, in Stirling's series."""
    far = (a > 10) & (a + d > 10)
    small, large, step = ARRAYS.where(far, 1, a), ARRAYS.where(far, a, 10), ARRAYS.where(far, d, 0)
    near = SPECIAL.gammaln(small + (d - step)) - SPECIAL.gammaln(small) - d*ARRAYS.log(small)
    u = step/large
    slight = ARRAYS.abs(u) < 1e-3
    v, w = ARRAYS.where(slight, u, 0), ARRAYS.where(slight, 1, u)
    bend = ARRAYS.where(slight, -v*(1/2 - v*(1/3 - v*(1/4 - v/5))), ARRAYS.log1p(w)/w - 1)
    ends = _stirling_series(1/(large + step)) - _stirling_series(1/large)
    return ARRAYS.where(far, step*bend + (step - 1/2)*ARRAYS.log1p(u) + ends, near)
''',
    "_log_ndtr": '''
def _log_ndtr(x):
    """Far below 0 by its asymptotic series, as the library's gradient loses its digits there."""
    far = x < -20
    low, high = ARRAYS.where(far, x, -20), ARRAYS.where(far, 0, x)
    u = (1/low)**2
    series = ARRAYS.log1p(-u*(1 - 3*u*(1 - 5*u*(1 - 7*u*(1 - 9*u)))))
    tail = series - low**2/2 - ARRAYS.log(-low) - math.log(2*math.pi)/2
    return ARRAYS.where(far, tail, SPECIAL.log_ndtr(high))
''',
    "_log_normal_mass": '''
def _log_normal_mass(a, b, width):
    """log |ndtr(b) - ndtr(a)| in the lower tail, or by the midpoint if width = b - a is slight."""
    centre = ARRAYS.abs(a + b)/2
    slight = ARRAYS.abs(width)*(1 + centre) < 0.01
    m, h = ARRAYS.where(slight, centre, 0), ARRAYS.where(slight, ARRAYS.abs(width), 1)
    narrow = ARRAYS.log(h) - (m**2 + math.log(2*math.pi))/2 + ((m*h)**2 - h**2)/24
    a, b, h = ARRAYS.where(a + b > 0, -a, a), ARRAYS.where(a + b > 0, -b, b), ARRAYS.abs(width)
    low, high = _log_ndtr(ARRAYS.minimum(a, b)), _log_ndtr(ARRAYS.maximum(a, b))
    # Far out the two logs round to the same number, and differ by the width times the centre.
    far = (centre > 1e4) & (h < centre)
    gap = ARRAYS.where(far, ARRAYS.where(far, h, 0)*centre, high - low)
    return ARRAYS.where(slight, narrow, high + _log1mexp(ARRAYS.where(slight, 1, gap)))
''',
    "_log_scaled_bessel": '''
def _log_scaled_bessel(order, x):
    """log I(x) - x for the order 0 or 1, by two series. The library's gradient cancels far out."""
    far = x > 20
    square, large = ARRAYS.where(far, 1, x)**2, ARRAYS.where(far, x, 20)
    near = tail = 1
    for k in range(32, 0, -1):
        near = 1 + near*square/(4*k*(k + order))
    for k in range(12, 0, -1):
        tail = 1 + tail*(((2*k - 1)**2 - 4*order**2)/(8*k))/large
    near = ARRAYS.log(near*x/2 if order else near) - x
    return ARRAYS.where(far, ARRAYS.log(tail) - ARRAYS.log(2*math.pi*large)/2, near)
''',
    "_log_bessel_i": '''
def _log_bessel_i(order, x):
    """log |I(x)| by the terms of its series around the largest, in strides where they are many."""
    order, x = (order + ARRAYS.zeros_like(x))[..., None], ARRAYS.abs(x)[..., None]
    order = ARRAYS.where((order < 0) & (order % 1 == 0), -order, order)
    peak = DETACHED(ARRAYS.hypot(order, x) - order)/2
    stride = ARRAYS.floor(ARRAYS.sqrt(peak)/3) + 1
    first = ARRAYS.floor(ARRAYS.clip(peak - 32*stride, 0, None))
    k = first + stride*ARRAYS.arange(64DEVICE)
    logs = SPECIAL.xlogy(2*k + order, x/2) - SPECIAL.gammaln(k + 1) - SPECIAL.gammaln(k + order + 1)
    logs = ARRAYS.where(order > -1, logs + ARRAYS.log(stride), math.nan)
    top = DETACHED(ARRAYS.amax(logs, -1))
    return top + ARRAYS.log(ARRAYS.sum(ARRAYS.exp(logs - top[..., None]), -1))
''',
    "_log_bessel_k": '''
def _log_bessel_k(order, x):
    """log K(x) by the midpoint rule on exp(-x cosh t) cosh(order t), where that is not tiny."""
    order, x = ARRAYS.abs(order)[..., None], ARRAYS.abs(x)[..., None]
    peak = ARRAYS.arcsinh(order/x)
    low = DETACHED(ARRAYS.clip(peak - 50/(order + 0.01) - 10/ARRAYS.sqrt(order + 0.01), 0, None))
    step = DETACHED(peak + 2*ARRAYS.arcsinh(ARRAYS.sqrt(20/ARRAYS.hypot(order, x))) - low)/256
    t = low + step*(ARRAYS.arange(256DEVICE) + 0.5)
    logs = ARRAYS.logaddexp(order*t, -order*t) - 2*(ARRAYS.sqrt(x)*ARRAYS.sinh(t/2))**2
    top = DETACHED(ARRAYS.amax(logs, -1))
    return top + ARRAYS.log(ARRAYS.sum(ARRAYS.exp(logs - top[..., None])*step/2, -1)) - x[..., 0]
''',
    "_zeta": '''
def _zeta(s, q):
    """The sum of (q + k)**-s over k = 0, 1, ..., with its tail by Euler and Maclaurin."""
    head, a = sum((q + k)**-s for k in range(16)), q + 16
    tail = 1/12 - (s + 1)*(s + 2)/a**2*(1/720 - (s + 3)*(s + 4)/a**2/30240)
    return ARRAYS.where(s > 1, head + a**-s*(a/(s - 1) + 1/2 + s/a*tail), math.nan)
''',
}
