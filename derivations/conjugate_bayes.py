"""Conjugate Bayes

Priors that keep their form: Beta, Gamma and Gaussian, to Bayesian linear regression.

symbolic-nll handout derivations/conjugate_bayes.py -o notes.pdf
"""

from estimators import sum_of_squares

from symbolic_nll import Derivation

SUM, PRODUCT = r"\sum_{i=1}^n", r"\prod_{i=1}^n"
N = r"\mathcal N"

d = Derivation("From prior to posterior", assume=["p is a density"])
d.say(r"""A prior $p(\theta)$ says what we believe about a parameter before we see the data $x$.
    The posterior says what we should believe afterwards:""")
d.start(r"p(\theta \mid x)")
d.equals(r"\frac{p(x, \theta)}{p(x)}", "a conditional density")
d.equals(r"\frac{p(x \mid \theta) p(\theta)}{p(x)}", "the product rule")
d.then(
    "propto",
    r"p(x \mid \theta) p(\theta)",
    r"the denominator is free of $\theta$",
    variable=r"\theta",
)
d.say(r"Let a new reading $y$ be independent of the old ones once $\theta$ is known:")
d.assume(r"y \perp x \mid \theta", show=True)
d.start(r"p(y \mid x)")
d.equals(r"\int p(y, \theta \mid x) \,d\theta", "the sum rule")
d.equals(r"\int p(y \mid \theta, x) p(\theta \mid x) \,d\theta", "the product rule")
d.equals(r"\int p(y \mid \theta) p(\theta \mid x) \,d\theta", "independence")
d.say("A prediction is an average over the posterior. Once $y$ is in, that posterior is the prior:")
d.start(r"p(\theta \mid x, y)")
d.equals(r"\frac{p(y \mid \theta, x) p(\theta \mid x)}{p(y \mid x)}", "Bayes' rule, given $x$")
d.equals(r"\frac{p(y \mid \theta) p(\theta \mid x)}{p(y \mid x)}", "independence")
d.say("""A prior is conjugate if the posterior stays in its family. Learning then only updates a few
    numbers.""")

d = Derivation(
    "A Beta prior for a coin",
    assume=[
        "a > 0",
        "b > 0",
        r"0 < \theta < 1",
        r"0 \le k \le n",
        "n > 0",
    ],
)
POSTERIOR = r"\mathrm{Beta}(\theta \mid a + k, b + n - k)"
d.say("We see $k$ heads in $n$ tosses. Multiply the likelihood by the prior:")
d.start(r"\theta^k (1 - \theta)^{n - k} \, \mathrm{Beta}(\theta \mid a, b)")
d.equals(
    r"\theta^k (1 - \theta)^{n - k} \frac{\theta^{a - 1} (1 - \theta)^{b - 1}}{B(a, b)}",
    "the Beta density",
)
d.then(
    "propto",
    r"\theta^{a + k - 1} (1 - \theta)^{b + n - k - 1}",
    "add the exponents",
    variable=r"\theta",
)
d.then("propto", POSTERIOR, "a Beta density again", variable=r"\theta")
d.say("The prior acts like $a$ earlier heads and $b$ earlier tails. The chance of heads next is")
d.start(rf"\int_0^1 \theta \, {POSTERIOR} \,d\theta")
d.equals(r"\frac{B(a + k + 1, b + n - k)}{B(a + k, b + n - k)}", "a Beta integral")
d.equals(r"\frac{a + k}{a + b + n}", r"$\Gamma(t + 1) = t \Gamma(t)$")
d.equals(
    r"\frac{a + b}{a + b + n} \cdot \frac{a}{a + b} + \frac{n}{a + b + n} \cdot \frac{k}{n}",
    "a weighted mean of the prior mean and the frequency",
)

d = Derivation(
    "A Gamma prior for a rate",
    assume=["a > 0", "b > 0", r"\lambda > 0", r"x_i \in \mathbb N"],
)
d.say("Counts $x_i$ from $n$ equal intervals follow a Poisson law. Their total is")
d.define(rf"s = {SUM} x_i")
d.start(rf"\mathrm{{Gamma}}(\lambda \mid a, b) {PRODUCT} \mathrm{{Poisson}}(x_i \mid \lambda)")
d.then(
    "propto",
    rf"\lambda^{{a - 1}} e^{{-b\lambda}} {PRODUCT} \lambda^{{x_i}} e^{{-\lambda}}",
    r"drop the factors without $\lambda$",
    variable=r"\lambda",
)
d.equals(r"\lambda^{a + s - 1} e^{-(b + n)\lambda}", "add the exponents")
d.then(
    "propto",
    r"\mathrm{Gamma}(\lambda \mid a + s, b + n)",
    "a Gamma density again",
    variable=r"\lambda",
)
d.say("Here the prior acts like $a$ earlier events in $b$ earlier intervals:")
d.claim(
    r"""\int_0^\infty \lambda \, \mathrm{Gamma}(\lambda \mid a + s, b + n) \,d\lambda
    = \frac{a + s}{b + n}""",
    "the posterior mean",
)

d = Derivation("A Gaussian prior for a mean", assume=[r"\sigma > 0", r"\tau > 0"])
d.say(r"""The readings have a known variance $\sigma^2$. Their mean $\mu$ has a Gaussian prior about
    $\mu_0$, with the variance $\tau^2$. We shall need the sample mean and two more numbers:""")
d.define(rf"\bar x = \frac1n {SUM} x_i")
d.define(r"v = \left(\frac{1}{\tau^2} + \frac{n}{\sigma^2}\right)^{-1}")
d.define(r"m = v \left(\frac{\mu_0}{\tau^2} + \frac{n \bar x}{\sigma^2}\right)")
d.say("Multiply the prior by the likelihood:")
PRIOR = r"-\frac{(\mu - \mu_0)^2}{2\tau^2}"
d.start(rf"{N}(\mu \mid \mu_0, \tau^2) {PRODUCT} {N}(x_i \mid \mu, \sigma^2)")
d.then(
    "propto",
    rf"\exp\left({PRIOR} - \frac{{1}}{{2\sigma^2}} {SUM} (x_i - \mu)^2\right)",
    r"drop the factors without $\mu$",
    variable=r"\mu",
)
d.then(
    "propto",
    rf"\exp\left({PRIOR} - \frac{{n (\bar x - \mu)^2}}{{2\sigma^2}}\right)",
    r"the spread about $\bar x$ is free of $\mu$",
    using=sum_of_squares.at({"c": r"\mu"}),
    variable=r"\mu",
)
d.then(
    "propto",
    r"\exp\left(-\frac{\mu^2 - 2 m \mu}{2v}\right)",
    r"collect the powers of $\mu$",
    variable=r"\mu",
)
d.then("propto", rf"{N}(\mu \mid m, v)", "complete the square", variable=r"\mu")
d.say("Precisions add, and the mean moves from the prior towards the data.", role="result")
d.claim(
    r"m = \mu_0 + \frac{n \tau^2}{n \tau^2 + \sigma^2} (\bar x - \mu_0)",
    "put in $v$",
    role="result",
)

d = Derivation(
    "Bayesian linear regression",
    assume=[
        r"X \in \mathbb R^{n \times d}",
        r"y \in \mathbb R^n",
        r"w \in \mathbb R^d",
        r"x_* \in \mathbb R^d",
        r"\sigma > 0",
        r"\tau > 0",
    ],
)
d.section("The posterior")
d.say(r"""The labels are $Xw$ plus noise of variance $\sigma^2$. Each weight has a Gaussian prior
    of variance $\tau^2$. The same two quantities are now a matrix and a vector:""")
d.define(r"V = \left(\frac{1}{\tau^2} I + \frac{1}{\sigma^2} X^\top X\right)^{-1}")
d.define(r"m = \frac{1}{\sigma^2} V X^\top y")
JOINT = rf"{N}(y \mid Xw, \sigma^2 I) \, {N}(w \mid 0, \tau^2 I)"
d.say("Multiply the likelihood by the prior:")
d.start(JOINT)
d.then(
    "propto",
    r"\exp\left(-\frac{\|y - Xw\|^2}{2\sigma^2} - \frac{\|w\|^2}{2\tau^2}\right)",
    "drop the factors without $w$",
    variable="w",
)
d.then(
    "propto",
    r"\exp\left(-\frac12 w^\top V^{-1} w + \frac{1}{\sigma^2} w^\top X^\top y\right)",
    "collect the powers of $w$",
    variable="w",
)
d.then(
    "propto",
    r"\exp\left(-\frac12 (w - m)^\top V^{-1} (w - m)\right)",
    "complete the square",
    variable="w",
)
d.then("propto", rf"{N}(w \mid m, V)", "a Gaussian density again", variable="w")
d.say(r"The posterior mean is the ridge estimate, at $\lambda = \sigma^2 / \tau^2$.", role="result")
d.claim(
    r"m = \left(X^\top X + \frac{\sigma^2}{\tau^2} I\right)^{-1} X^\top y",
    r"take $\sigma^2$ into the inverse",
    role="result",
)
d.section("Prediction and evidence")
d.say("At new features $x_*$, noise and doubt about the weights both add variance.", role="result")
d.claim(
    rf"""\int {N}(y_* \mid x_*^\top w, \sigma^2) \, {N}(w \mid m, V) \,dw
    = {N}(y_* \mid x_*^\top m, \sigma^2 + x_*^\top V x_*)""",
    "average over the posterior",
    role="result",
)
d.say(r"The denominator of Bayes' rule scores the model itself, and so can help to choose $\tau$:")
d.claim(
    rf"\int {JOINT} \,dw = {N}(y \mid 0, \sigma^2 I + \tau^2 X X^\top)", "average over the prior"
)
