"""Estimators

Maximum likelihood in closed form, the bias of what it gives, and the Cramér-Rao bound.

symbolic-nll handout derivations/estimators.py -o notes.pdf
"""

from symbolic_nll import Derivation

SUM, PRODUCT = r"\sum_{i=1}^n", r"\prod_{i=1}^n"

d = Derivation("Estimating a probability", assume=[r"0 < \theta < 1", r"x_i \in \{0, 1\}"])
d.say(r"""A coin lands heads with an unknown probability $\theta$. We toss it $n$ times and write
    $x_i = 1$ for heads. The tosses are independent, so the log likelihood is""")
d.define(rf"\ell(\theta) = \log {PRODUCT} \theta^{{x_i}} (1 - \theta)^{{1 - x_i}}")
d.say("The data enter it only through the number of heads,")
d.define(rf"k = {SUM} x_i")
d.start(r"\ell(\theta)")
d.equals(rf"{SUM} [x_i \log\theta + (1 - x_i) \log(1 - \theta)]", "the log of a product")
d.equals(r"k \log\theta + (n - k) \log(1 - \theta)", "count heads and tails")
d.say("Suppose that both sides came up. The peak then lies inside the interval, at zero slope.")
d.assume("0 < k < n", show=True)
d.start(r"\ell'(\theta)")
d.equals(r"\frac{k}{\theta} - \frac{n - k}{1 - \theta}", "differentiate each term")
d.equals(r"\frac{k - n\theta}{\theta (1 - \theta)}", "a common denominator")
d.say("The most likely probability is the observed frequency.", role="result")
d.claim(
    r"\arg\max_{\theta \in (0, 1)} \ell(\theta) = \frac{k}{n}",
    "the slope turns from positive to negative there",
    role="result",
)

d = Derivation("Estimating a rate", assume=[r"\lambda > 0", "x_i > 0"])
d.say(
    r"The same recipe serves for waiting times $x_i$ between events that come at a rate $\lambda$:"
)
d.define(rf"\ell(\lambda) = \log {PRODUCT} \lambda e^{{-\lambda x_i}}")
d.claim(rf"\ell(\lambda) = n \log\lambda - \lambda {SUM} x_i", "the log of a product")
d.start(r"\ell'(\lambda) = 0")
d.then("iff", rf"\frac{{n}}{{\lambda}} - {SUM} x_i = 0", "differentiate")
d.then("iff", rf"\lambda = \frac{{n}}{{{SUM} x_i}}", "events over elapsed time")
d.claim(r"\ell''(\lambda) < 0", r"it is $-n / \lambda^2$, so this is the maximum")

d = Derivation("Estimating a mean and a variance", assume=[r"\sigma > 0"])
d.section("A sum of squares")
d.say("One identity does most of the work. It compares any centre $c$ with the sample mean")
d.define(rf"\bar x = \frac1n {SUM} x_i")
d.start(rf"{SUM} (x_i - c)^2")
d.equals(rf"{SUM} ((x_i - \bar x) + (\bar x - c))^2", r"add and subtract $\bar x$")
d.equals(
    rf"{SUM} (x_i - \bar x)^2 + 2 (\bar x - c) {SUM} (x_i - \bar x) + n (\bar x - c)^2",
    "expand the square",
)
d.equals(rf"{SUM} (x_i - \bar x)^2 + n (\bar x - c)^2", "deviations from the mean sum to zero")
sum_of_squares = d.lemma("the split of a sum of squares")

d.section("The Gaussian likelihood")
d.say("For independent Gaussian readings the log likelihood is")
d.define(rf"\ell(\mu, \sigma^2) = {SUM} \log \mathcal N(x_i \mid \mu, \sigma^2)")
NORMALISER = r"-\frac{n}{2} \log(2\pi\sigma^2)"
d.start(r"\ell(\mu, \sigma^2)")
d.equals(rf"{NORMALISER} - \frac{{1}}{{2\sigma^2}} {SUM} (x_i - \mu)^2", "the Gaussian density")
d.equals(
    rf"""{NORMALISER} - \frac{{1}}{{2\sigma^2}} {SUM} (x_i - \bar x)^2
    - \frac{{n (\bar x - \mu)^2}}{{2\sigma^2}}""",
    r"take $c = \mu$",
    using=sum_of_squares.at({"c": r"\mu"}),
)
d.say("The most likely mean is the sample mean.", role="result")
d.claim(
    r"\arg\max_\mu \ell(\mu, \sigma^2) = \bar x",
    r"only the last term holds $\mu$, and it is never positive",
    role="result",
)
d.say(r"That holds whatever $\sigma^2$ is. So fix the mean there, and look for the variance:")
d.start(r"\frac{\partial}{\partial \sigma^2} \ell(\bar x, \sigma^2) = 0")
d.then(
    "iff",
    rf"-\frac{{n}}{{2\sigma^2}} + \frac{{1}}{{2\sigma^4}} {SUM} (x_i - \bar x)^2 = 0",
    r"differentiate, with $\sigma^2$ as the variable",
)
d.then("iff", rf"\sigma^2 = \frac1n {SUM} (x_i - \bar x)^2", r"multiply by $2\sigma^4 / n$")
d.say(
    "Unless all the readings are equal, the most likely variance is their mean squared deviation.",
    role="result",
)

d = Derivation(
    "The bias of these estimates",
    assume=[r"\sigma > 0", r"n \ge 2", r"X_i \sim \mathcal N(\mu, \sigma^2)", "X_i are iid"],
)
d.say("""Another sample would give other estimates, so an estimator is a random variable. It is
    unbiased if its mean is the true value. Our two estimators are""")
d.define(rf"\bar X = \frac1n {SUM} X_i")
d.define(rf"\hat\sigma^2 = \frac1n {SUM} (X_i - \bar X)^2")
d.say("The sample mean is unbiased, and it settles down as the sample grows:")
d.start(r"\mathbb E[\bar X]")
d.equals(rf"\frac1n {SUM} \mathbb E[X_i]", "expectation is linear")
d.equals(r"\mu", "each reading has that mean")
d.start(r"\operatorname{Var}(\bar X)")
d.equals(rf"\frac{{1}}{{n^2}} {SUM} \operatorname{{Var}}(X_i)", "independent variances add")
d.equals(r"\frac{\sigma^2}{n}", "there are $n$ equal terms")
d.say(r"The readings lie closer to their own mean than to $\mu$, so $\hat\sigma^2$ runs low:")
d.start(r"\mathbb E[\hat\sigma^2]")
d.equals(
    rf"\mathbb E\left[\frac1n {SUM} (X_i - \mu)^2 - (\bar X - \mu)^2\right]",
    r"split the sum of squares about $\mu$",
)
d.equals(r"\sigma^2 - \operatorname{Var}(\bar X)", "each mean square is a variance")
d.equals(r"\frac{n - 1}{n} \sigma^2", "the variance of the sample mean")
d.say("Dividing by $n - 1$ in place of $n$ removes the bias.", role="result")
d.claim(
    rf"\mathbb E\left[\frac{{1}}{{n - 1}} {SUM} (X_i - \bar X)^2\right] = \sigma^2",
    "multiply by $n / (n - 1)$",
    role="result",
)

P, SLOPE = r"p_\theta(x)", r"\frac{\partial}{\partial\theta}"
E = rf"\mathbb E_{{{P}}}"
d = Derivation(
    "The Cramér-Rao bound", assume=[r"p_\theta is a density", r"\theta is a regular parameter"]
)
d.section("The score and the information")
d.say(r"""How small can the variance of an unbiased estimator be? That depends on how sharply the
    density of the data $x$ responds to $\theta$. We call $\theta$ regular when a derivative by it
    may pass under an integral. The score and the Fisher information are""")
d.define(rf"s(x) = {SLOPE} \log {P}")
d.define(rf"I(\theta) = {E}[s(x)^2]")
d.say("The score has mean zero, so the information is its variance:")
d.start(rf"{E}[s(x)]")
d.equals(rf"\int {SLOPE} {P} \,dx", "the derivative of the log cancels the density")
d.equals(rf"{SLOPE} \int {P} \,dx", r"$\theta$ is regular")
d.equals("0", r"the mass is 1 for every $\theta$")
d.say("The information is also the mean curvature of the log likelihood:")
d.start(rf"-{E}\left[\frac{{\partial^2}}{{\partial\theta^2}} \log {P}\right]")
d.equals(
    rf"{E}[s(x)^2] - \int \frac{{\partial^2}}{{\partial\theta^2}} {P} \,dx", "the quotient rule"
)
d.equals(r"I(\theta)", "the mass is constant, so the integral is zero")

d.section("The bound")
d.say(r"Let $T(x)$ be any estimator. Its mean moves with $\theta$ as far as it follows the score:")
d.start(rf"{SLOPE} {E}[T(x)]")
d.equals(rf"\int T(x) {SLOPE} {P} \,dx", r"$T$ does not depend on $\theta$")
d.equals(rf"{E}[T(x) s(x)]", "multiply and divide by the density")
d.equals(rf"{E}[(T(x) - \theta) s(x)]", "the score has mean zero")
ERROR = rf"{E}[(T(x) - \theta)^2]"
d.start(rf"\left({SLOPE} {E}[T(x)]\right)^2")
d.equals(rf"\left({E}[(T(x) - \theta) s(x)]\right)^2", "square both sides")
d.then("<=", rf"{ERROR} \, {E}[s(x)^2]", "Cauchy-Schwarz")
d.equals(rf"{ERROR} \, I(\theta)", "the definition of the information")
d.say(r"""If $T$ is unbiased, its mean is $\theta$ and so has the slope 1, and its mean squared
    error is its variance. Suppose too that the data hold some information:""")
d.assume(rf"{SLOPE} {E}[T(x)] = 1", r"I(\theta) > 0", show=True)
d.say("No unbiased estimator has a variance below the inverse information.", role="result")
d.claim(rf"{ERROR} \ge \frac{{1}}{{I(\theta)}}", "divide by the information", role="result")

d = Derivation(
    "The frequency attains the bound",
    assume=[r"0 < \theta < 1", r"X_i \sim \mathrm{Bernoulli}(\theta)", "X_i are iid"],
)
d.say("Return to the coin. The score of all $n$ tosses is")
d.define(rf"S = {SLOPE} {SUM} [X_i \log\theta + (1 - X_i) \log(1 - \theta)]")
d.start(r"\operatorname{Var}(S)")
d.equals(
    rf"\operatorname{{Var}}\left({SUM} \frac{{X_i - \theta}}{{\theta (1 - \theta)}}\right)",
    "differentiate",
)
d.equals(r"\frac{n}{\theta (1 - \theta)}", r"each toss has the variance $\theta (1 - \theta)$")
d.say("No unbiased estimator of a probability does better than the frequency.", role="result")
d.claim(
    rf"""\operatorname{{Var}}\left(\frac1n {SUM} X_i\right) = \frac{{\theta (1 - \theta)}}{{n}}
    = \frac{{1}}{{\operatorname{{Var}}(S)}}""",
    role="result",
)
