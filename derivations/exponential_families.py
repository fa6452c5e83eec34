"""Exponential families

Exponential families: the log normaliser, its moments, moment matching and linear models.

symbolic-nll handout derivations/exponential_families.py -o notes.pdf
"""

from symbolic_nll import Derivation

SUM, PRODUCT = r"\sum_{i=1}^n", r"\prod_{i=1}^n"
WEIGHT = r"h(x) \exp(\eta T(x))"
P = r"p(x \mid \eta)"

d = Derivation(
    "The family and its normaliser",
    assume=["h(x) > 0", r"\eta is a regular parameter", "p is a function"],
)
d.section("One form for many laws")
d.say(r"""Take a positive function $h$ and tilt it by a statistic $T$. The natural parameter $\eta$
    sets how far, and $A$ restores the mass. We stay where the integral is finite, and a derivative
    by $\eta$ may pass under it.""")
d.define(rf"A(\eta) = \log \int {WEIGHT} \,dx")
d.define(rf"{P} = h(x) \exp(\eta T(x) - A(\eta))")
d.start(rf"\int {P} \,dx")
d.equals(rf"\exp(-A(\eta)) \int {WEIGHT} \,dx", "take out the factor without $x$")
d.equals("1", "the definition of $A$")

d.section("The normaliser knows the moments")
d.start(r"A'(\eta)")
d.equals(
    rf"\frac{{\frac{{d}}{{d\eta}} \int {WEIGHT} \,dx}}{{\int {WEIGHT} \,dx}}", "the chain rule"
)
d.equals(rf"\exp(-A(\eta)) \int T(x) {WEIGHT} \,dx", "differentiate under the integral")
d.equals(rf"\int T(x) {P} \,dx", "this is the mean of $T$")
d.start(r"A''(\eta)")
d.equals(rf"\int T(x) \frac{{\partial}}{{\partial\eta}} {P} \,dx", "differentiate the mean")
d.equals(rf"\int T(x) (T(x) - A'(\eta)) {P} \,dx", "the derivative of the exponent comes down")
d.equals(rf"\int (T(x) - A'(\eta))^2 {P} \,dx", "the bracket has mean zero")
d.say("The second derivative is the variance of $T$, and so $A$ is convex.", role="result")
d.claim(r"A''(\eta) \ge 0", "the mean of a square", role="result")

d.section("The divergence within a family")
d.say(r"Score data from $\eta$ with another member $\xi$. The KL divergence is")
d.start(rf"\int {P} \log\frac{{{P}}}{{p(x \mid \xi)}} \,dx")
d.equals(rf"\int {P} [(\eta - \xi) T(x) - A(\eta) + A(\xi)] \,dx", "$h$ cancels")
d.equals(r"A(\xi) - A(\eta) - (\xi - \eta) A'(\eta)", "the mean of $T$ is the slope of $A$")
d.say(r"This is how far $A$ lies, at $\xi$, above its tangent at $\eta$.")

d = Derivation(
    "Fitting an exponential family", assume=[r"h(x) > 0 \text{ for all } x", "A is a function"]
)
d.define(rf"{P} = h(x) \exp(\eta T(x) - A(\eta))", show=False)
d.section("Maximum likelihood matches moments")
d.say("For independent readings, the log likelihood and the mean statistic are")
d.define(rf"\ell(\eta) = \log {PRODUCT} p(x_i \mid \eta)")
d.define(rf"\bar T = \frac1n {SUM} T(x_i)")
d.start(r"\ell(\eta)")
d.equals(rf"{SUM} [\log h(x_i) + \eta T(x_i) - A(\eta)]", "the log of a product")
d.equals(
    rf"n (\eta \bar T - A(\eta)) + {SUM} \log h(x_i)", r"$\eta$ meets the data only in $\bar T$"
)
d.start(r"\ell'(\eta) = 0")
d.then("iff", r"n (\bar T - A'(\eta)) = 0", "differentiate")
d.then("iff", r"A'(\eta) = \bar T", "the model's mean of $T$ is the sample's")
d.claim(r"\ell''(\eta) = -n A''(\eta)", "$A$ is convex, so such a point is a maximum")
d.section("A conjugate prior")
d.say(
    r"A prior of the same shape in $\eta$ counts as $\nu$ readings whose statistics sum to $\chi$:"
)
d.start(rf"\exp(\eta \chi - \nu A(\eta)) {PRODUCT} p(x_i \mid \eta)")
d.equals(rf"\exp(\eta (\chi + n \bar T) - (\nu + n) A(\eta)) {PRODUCT} h(x_i)", "add the exponents")
d.say(r"The last factor is free of $\eta$. So the posterior has $\chi + n \bar T$ and $\nu + n$.")

d = Derivation("The Bernoulli family", assume=[r"x \in \{0, 1\}"])
d.say(r"Write the chance of a 1 as a sigmoid, so that $\eta$ is the log of the odds:")
d.define(r"\mu = \frac{1}{1 + e^{-\eta}}")
d.define(r"A(\eta) = \log(1 + e^\eta)")
d.start(r"\mu^x (1 - \mu)^{1 - x}")
d.equals(r"\exp(x \log\mu + (1 - x) \log(1 - \mu))", "write the powers as an exponential")
d.equals(r"\exp\left(x \log\frac{\mu}{1 - \mu} + \log(1 - \mu)\right)", "collect the terms in $x$")
d.equals(r"\exp(\eta x - A(\eta))", "so $T(x) = x$ and $h(x) = 1$")
d.claim(r"A'(\eta) = \mu", "the mean")
d.claim(r"A''(\eta) = \mu (1 - \mu)", "the variance")

d = Derivation("The Poisson family", assume=[r"x \in \mathbb N"])
d.say("For counts, the natural parameter is the log of the rate:")
d.define(r"\lambda = e^\eta")
d.say("A sum over the counts takes the place of the integral:")
d.claim(r"\log \sum_{k=0}^\infty \frac{e^{\eta k}}{k!} = e^\eta", "the exponential series")
d.say("So the log normaliser is")
d.define(r"A(\eta) = e^\eta")
d.start(r"\mathrm{Poisson}(x \mid \lambda)")
d.equals(r"\frac{\lambda^x e^{-\lambda}}{x!}", "the Poisson law")
d.equals(r"\frac{1}{x!} \exp(\eta x - A(\eta))", "so $T(x) = x$ and $h(x) = 1 / x!$")
d.claim(r"A'(\eta) = \lambda", "the mean is the rate")
d.claim(r"A''(\eta) = \lambda", "and so is the variance")

d = Derivation("The Gaussian family", assume=[r"\eta_2 < 0"])
d.say("With two statistics, $x$ and $x^2$, there are two natural parameters:")
d.define(r"\mu = -\frac{\eta_1}{2\eta_2}")
d.define(r"v = -\frac{1}{2\eta_2}")
d.define(r"A = -\frac{\eta_1^2}{4\eta_2} + \frac12 \log\left(-\frac{\pi}{\eta_2}\right)")
d.start(r"\mathcal N(x \mid \mu, v)")
d.equals(
    r"""\exp\left(\frac{\mu}{v} x - \frac{1}{2v} x^2
    - \frac{\mu^2}{2v} - \frac12 \log(2\pi v)\right)""",
    "expand the square",
)
d.equals(r"\exp(\eta_1 x + \eta_2 x^2 - A)", "put in the natural parameters")
d.claim(r"\frac{\partial A}{\partial \eta_1} = \mu", "the mean of $x$")
d.claim(r"\frac{\partial A}{\partial \eta_2} = \mu^2 + v", "the mean of $x^2$")

d = Derivation(
    "Generalised linear models",
    assume=[r"w \in \mathbb R^d", r"x_i \in \mathbb R^d", "A is a function"],
)
d.say("""Let the label $y_i$ be its own statistic, and make its natural parameter linear in the
    features. Up to a term without $w$, the negative log likelihood is""")
d.define(rf"L(w) = {SUM} [A(w^\top x_i) - y_i w^\top x_i]")
d.say("In every family the gradient is the error times the features.", role="result")
d.claim(
    rf"\nabla_w L(w) = {SUM} (A'(w^\top x_i) - y_i) x_i",
    "$A'$ is the predicted mean",
    role="result",
)
d.claim(rf"\nabla_w^2 L(w) = {SUM} A''(w^\top x_i) x_i x_i^\top", "$A''$ is the predicted variance")
d.say("The Bernoulli family gives logistic regression, and the Poisson family Poisson regression.")
