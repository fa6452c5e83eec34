"""Bias and variance

Squared error splits into bias, variance and noise, and the conditional mean minimises it.

symbolic-nll handout derivations/bias_variance.py -o notes.pdf
"""

from symbolic_nll import Derivation

E, VAR = r"\mathbb E", r"\operatorname{Var}"

d = Derivation("The best constant", assume=["Y is random", "c is constant"])
d.say("We must guess a random number $Y$ with one constant $c$, and pay the square of the miss.")
d.start(rf"{E}[(Y - c)^2]")
d.equals(rf"{E}[((Y - {E}[Y]) + ({E}[Y] - c))^2]", "add and subtract the mean")
d.equals(
    rf"{E}[(Y - {E}[Y])^2] + 2 ({E}[Y] - c) {E}[Y - {E}[Y]] + ({E}[Y] - c)^2",
    "expand, and take out the constants",
)
d.equals(rf"{E}[(Y - {E}[Y])^2] + ({E}[Y] - c)^2", "a deviation from the mean has mean zero")
d.equals(rf"{VAR}(Y) + ({E}[Y] - c)^2", "the definition of variance")
mean_square = d.lemma("the split of a mean square")
d.say("The best guess is the mean, and what it still pays is the variance.", role="result")
d.claim(rf"\arg\min_c {E}[(Y - c)^2] = {E}[Y]", "only the square holds $c$", role="result")

d = Derivation("The best function", assume=["X is random", "Y is random"])
d.section("The conditional mean")
d.say("Now we may look at a feature $X$ before we guess. Compare any rule $g(X)$ with")
d.define(rf"m(X) = {E}[Y \mid X]")
d.say("What is left of $Y$ after this rule is uncorrelated with every function $h$ of $X$:")
d.start(rf"{E}[(Y - m(X)) h(X)]")
d.equals(rf"{E}[{E}[(Y - m(X)) h(X) \mid X]]", "the tower rule")
d.equals(rf"{E}[h(X) {E}[Y - m(X) \mid X]]", "given $X$, $h(X)$ is a constant")
d.equals(rf"{E}[h(X) ({E}[Y \mid X] - m(X))]", "and so is $m(X)$")
d.equals("0", "the definition of $m$")
d.start(rf"{E}[(Y - g(X))^2]")
d.equals(rf"{E}[((Y - m(X)) + (m(X) - g(X)))^2]", "add and subtract $m(X)$")
d.equals(
    rf"{E}[(Y - m(X))^2] + 2 {E}[(Y - m(X)) (m(X) - g(X))] + {E}[(m(X) - g(X))^2]",
    "expand the square",
)
d.equals(rf"{E}[(Y - m(X))^2] + {E}[(m(X) - g(X))^2]", "take $h = m - g$ above")
d.say("No rule has a smaller mean squared error than the conditional mean.", role="result")
d.claim(
    rf"{E}[(Y - g(X))^2] \ge {E}[(Y - m(X))^2]", "the last term is never negative", role="result"
)
d.section("What the feature explains")
d.say("The error that remains is the mean of the conditional variance:")
d.start(rf"{E}[(Y - m(X))^2]")
d.equals(rf"{E}[{E}[(Y - m(X))^2 \mid X]]", "the tower rule")
d.equals(rf"{E}[{VAR}(Y \mid X)]", "the definition of conditional variance")
d.say("Set that against the error of the best constant. This is the law of total variance:")
d.start(rf"{VAR}(Y)")
d.equals(rf"{E}[(Y - m(X))^2] + {E}[(m(X) - {E}[Y])^2]", rf"take $g(X) = {E}[Y]$")
d.equals(rf"{E}[{VAR}(Y \mid X)] + {VAR}({E}[Y \mid X])", "$m(X)$ has the same mean as $Y$")

d = Derivation(
    "Bias, variance and noise",
    assume=[
        "x is constant",
        r"\varepsilon is random",
        rf"{E}[\varepsilon] = 0",
        rf"{VAR}(\varepsilon) = \sigma^2",
        r"\hat f(x) is random",
        r"\varepsilon and \hat f(x) are independent",
    ],
)
d.say(r"""In practice we fit a rule $\hat f$ to a training set. That set is random, and so is the
    prediction at a fixed point $x$. We test it on a new label, whose noise the fit never saw:""")
d.define(r"Y = f(x) + \varepsilon")
d.start(rf"{E}[(Y - \hat f(x))^2]")
d.equals(
    rf"{E}[(f(x) - \hat f(x))^2] + 2 {E}[\varepsilon (f(x) - \hat f(x))] + {E}[\varepsilon^2]",
    "expand the square",
)
d.equals(
    rf"{E}[(f(x) - \hat f(x))^2] + 2 {E}[\varepsilon] {E}[f(x) - \hat f(x)] + {E}[\varepsilon^2]",
    "the noise is independent of the fit",
)
d.equals(rf"{E}[(\hat f(x) - f(x))^2] + \sigma^2", "the noise has mean zero")
BIAS, SPREAD = rf"({E}[\hat f(x)] - f(x))^2", rf"{VAR}(\hat f(x))"
d.equals(
    rf"{BIAS} + {SPREAD} + \sigma^2",
    "take $c = f(x)$",
    using=mean_square.at({"Y": r"\hat f(x)", "c": "f(x)"}),
    labels={BIAS: "squared bias", SPREAD: "variance", r"\sigma^2": "noise"},
)
d.say("No fit can remove the noise. The other two terms can be traded.", role="result")

d = Derivation(
    "A little bias can pay",
    assume=[
        r"\hat\theta is random",
        r"\theta is constant",
        "a is constant",
        rf"{E}[\hat\theta] = \theta",
        rf"{VAR}(\hat\theta) = v",
        "v > 0",
    ],
)
d.say(r"Take an unbiased estimator $\hat\theta$ of variance $v$, and scale it by $a$. Its risk is")
d.define(rf"R(a) = {E}[(a \hat\theta - \theta)^2]")
d.start("R(a)")
d.equals(
    rf"{VAR}(a \hat\theta) + ({E}[a \hat\theta] - \theta)^2",
    "variance plus squared bias",
    using=mean_square.at({"Y": r"a \hat\theta", "c": r"\theta"}),
)
d.equals(r"a^2 v + (1 - a)^2 \theta^2", "shrinking lowers the one and raises the other")
d.start(r"\frac{d}{da} [a^2 v + (1 - a)^2 \theta^2] = 0")
d.then("iff", r"2 a v - 2 (1 - a) \theta^2 = 0", "differentiate")
d.then("iff", r"a = \frac{\theta^2}{\theta^2 + v}", "solve for $a$")
d.say("The best factor is below 1: some shrinking always lowers the risk.", role="result")
d.claim(
    r"R\left(\frac{\theta^2}{\theta^2 + v}\right) = \frac{\theta^2}{\theta^2 + v} v < R(1)",
    role="result",
)
d.say(r"That factor depends on the unknown $\theta$. In practice we choose it on held-out data.")

d = Derivation(
    "Averaging lowers the variance",
    assume=[
        "A is random",
        "B is random",
        rf"{VAR}(A) = v",
        rf"{VAR}(B) = v",
        r"\operatorname{Cov}(A, B) = \rho v",
        "v > 0",
        r"\rho < 1",
    ],
)
d.say(r"""Two fits with the same bias predict $A$ and $B$, with the correlation $\rho$. Their
    average keeps that bias, but varies less:""")
d.start(rf"{VAR}\left(\frac{{A + B}}{{2}}\right)")
d.equals(rf"\frac14 ({VAR}(A) + {VAR}(B) + 2 \operatorname{{Cov}}(A, B))", "the variance of a sum")
d.equals(r"\frac{1 + \rho}{2} v", "put in the moments")
d.then("<", "v", "the fits do not move in lockstep")
