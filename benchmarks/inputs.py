"""Generated inputs, so that a new seed gives ones that nothing was tuned to. All are true."""

import random

_IDENTITIES = [
    r"(A + B)^2 = (A)^2 + 2(A)(B) + (B)^2",
    r"\log(e^{A} + e^{B}) = A + \log(1 + e^{B - (A)})",
    r"\frac{1}{1 + e^{-(A)}} = 1 - \frac{1}{1 + e^{A}}",
    r"\max(A, B) = \frac{A + B + |A - (B)|}{2}",
    r"\sum_{i=1}^n (x_i + A) = n(A) + \sum_{i=1}^n x_i",
    r"-\log\left(\frac{1}{2s} e^{-|A|/s}\right) = \log(2s) + \frac{|A|}{s}",
    r"\frac{d}{dw}(w - (A))^2 = 2w - 2(A)",
    r"\tanh(A) = \frac{e^{2(A)} - 1}{e^{2(A)} + 1}",
]
ASSUME = ["s > 0"]


def _term(rng):
    a, b = rng.sample(["y", "z", "u", "v", r"\mu", r"\beta"], 2)
    return f"{rng.randint(2, 9)} {a} {rng.choice('+-')} {rng.randint(2, 9)} {b}"


def claims(seed, count):
    rng = random.Random(seed)
    forms = (rng.choice(_IDENTITIES) for _ in range(count))
    return [form.replace("A", _term(rng)).replace("B", _term(rng)) for form in forms]


def long_claim(seed, terms):
    rng = random.Random(seed)
    pairs = [(f"x_{{{k}}}", rng.randint(2, 9)) for k in range(terms)]
    left = " + ".join(f"({x} + {c})^2" for x, c in pairs)
    return left + " = " + " + ".join(f"{x}^2 + {2 * c}{x} + {c * c}" for x, c in pairs)


def density(seed, weights):
    """A Laplace density whose scale is a sum of so many positive parameters."""
    rng = random.Random(seed)
    scale = " + ".join(f"{rng.randint(1, 9)}*b_{k}" for k in range(weights))
    return f"exp(-abs(y - mu)/({scale}))/(2*({scale}))", [f"b_{k} > 0" for k in range(weights)]


def notes(seed, steps):
    return "Let $s > 0$.\n\n" + "".join(f"Next,\n\n$$ {c} $$\n\n" for c in claims(seed, steps))


def definitions(seed, count):
    """Each new name is defined, then used in a step."""
    rng = random.Random(seed)
    pairs = ((f"q_{{{k}}}", _term(rng)) for k in range(count))
    return "".join(f"Define\n\n$$ {q} = {t} $$\n\nso\n\n$$ 2{q} = 2({t}) $$\n\n" for q, t in pairs)
