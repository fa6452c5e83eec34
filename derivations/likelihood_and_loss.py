"""Squared error, absolute error and cross-entropy are each a negative log likelihood.

symbolic-nll handout derivations/likelihood_and_loss.py -o likelihood.pdf --draw gaussian laplace
"""

from symbolic_nll import Derivation

MEAN = r"\frac1n \sum_{i=1}^n"
RESIDUAL = r"y_i - f(\mathbf x_i)"
DENSITY = r"p_f(y_i \mid \mathbf x_i)"
NLL = r"\mathcal L_{\mathrm{NLL}}(f)"
MSE = r"\mathcal L_{\mathrm{MSE}}(f)"
MAE = r"\mathcal L_{\mathrm{MAE}}(f)"
ARGMAX = r"\arg\max_{f \in \mathcal F}"
ARGMIN = r"\arg\min_{f \in \mathcal F}"
INTEGRAL = r"\int_{-\infty}^{\infty}"

d = Derivation("Likelihood and loss", assume=[r"\sigma > 0", "b > 0"])

d.section("Two prices for a miss")
d.say("""One number $c$ is to stand for the readings $y_i$. It misses each by the residual
    $y_i - c$. The mean squared error and the mean absolute error put a price on those misses:""")
d.define(rf"\mathcal L_{{\mathrm{{MSE}}}}(c) = {MEAN} (y_i - c)^2")
d.define(rf"\mathcal L_{{\mathrm{{MAE}}}}(c) = {MEAN} |y_i - c|")
d.say("They disagree about large misses. Take a residual $r$ and make it twice as large:")
d.claim("(2r)^2 = 4r^2", "the square grows fourfold")
d.claim("|2r| = 2|r|", "the absolute value only doubles")

d.section("From noise to a loss")
d.say(r"""Which price is right depends on how the data came about. Suppose that a label is what a
    rule $f$ makes of the features $\mathbf x$, plus noise $\eta$ that is independent of them:""")
d.define(r"Y = f(\mathbf x) + \eta")
d.say("Taking the rule away from the label leaves the noise:")
d.claim(r"Y - f(\mathbf x) = \eta", "the definition of $Y$")
d.say("Let the noise have a density $q$ that is positive everywhere, so that it has a logarithm:")
d.assume(r"q(r) > 0 \text{ for all } r", show=True)
d.say("The label then has the same density, shifted:")
d.define(r"p_f(y \mid \mathbf x) = q(y - f(\mathbf x))")
d.say(r"""When the labels are independent given their features, their densities multiply. That
    product is the likelihood of $f$. Its negative logarithm, per example, is the average negative
    log likelihood:""")
d.define(rf"L(f) = \prod_{{i=1}}^n {DENSITY}")
d.define(rf"{NLL} = -\frac1n \log L(f)")
d.start(NLL)
d.equals(rf"-{MEAN} \log {DENSITY}", "the log of a product of positive factors is a sum")
d.equals(rf"-{MEAN} \log q({RESIDUAL})", "each label is scored by its residual")
d.say(r"""Neither change alters which rules in a class $\mathcal F$ are best. Each line here is a
    set, since several rules may tie:""")
d.start(rf"{ARGMAX} L(f)")
d.same_optimisers(rf"{ARGMAX} \log L(f)", "the logarithm is strictly increasing")
d.same_optimisers(rf"{ARGMIN} -\log L(f)", "a minus sign turns the order round")
d.same_optimisers(rf"{ARGMIN} {NLL}", "dividing by $n > 0$ keeps the order")

d.section("Gaussian noise")
d.say(r"Let the noise be Gaussian, with one $\sigma$ for every example and every rule:")
d.define(r"q(r) = \frac{1}{\sqrt{2\pi\sigma^2}} \exp\left(-\frac{r^2}{2\sigma^2}\right)")
d.claim(rf"{INTEGRAL} q(r) \,dr = 1", "it is a density")
d.claim(rf"{INTEGRAL} r \, q(r) \,dr = 0", "its mean is zero")
d.claim(rf"{INTEGRAL} r^2 q(r) \,dr = \sigma^2", "so this is its variance")
d.say("For a rule, the mean squared error is")
d.define(rf"{MSE} = {MEAN} ({RESIDUAL})^2")
d.say("It shows up once the logarithm has undone the exponential:")
CONSTANT, SCALE = r"\frac12 \log(2\pi\sigma^2)", r"\frac{1}{2\sigma^2}"
d.start(rf"-\log {DENSITY}")
d.equals(rf"{CONSTANT} + \frac{{({RESIDUAL})^2}}{{2\sigma^2}}", "for one example")
d.start(NLL)
d.equals(
    f"{CONSTANT} + {SCALE} {MSE}",
    "averaged over the examples",
    labels={CONSTANT: "constant", SCALE: "scale", MSE: "loss"},
)
d.say("The most likely rules under Gaussian noise are those of least squared error.", role="result")
d.claim(
    rf"{ARGMAX} L(f) = {ARGMIN} {MEAN} ({RESIDUAL})^2",
    "the constant is free of $f$, and the scale is positive",
    role="result",
)

d.section("Laplace noise")
d.say("Now let the density fall off with the size of the residual, at a fixed scale $b$:")
d.define(r"q(r) = \frac{1}{2b} \exp\left(-\frac{|r|}{b}\right)")
d.claim(rf"{INTEGRAL} q(r) \,dr = 1", "it is a density")
d.claim(rf"{INTEGRAL} r \, q(r) \,dr = 0", "its mean is zero")
d.claim(rf"{INTEGRAL} r^2 q(r) \,dr = 2b^2", "so this is its variance")
d.say("For a rule, the mean absolute error is")
d.define(rf"{MAE} = {MEAN} |{RESIDUAL}|")
d.say("The same two moves bring it out:")
CONSTANT, SCALE = r"\log(2b)", r"\frac1b"
d.start(rf"-\log {DENSITY}")
d.equals(rf"{CONSTANT} + \frac{{|{RESIDUAL}|}}{{b}}", "for one example")
d.start(NLL)
d.equals(
    f"{CONSTANT} + {SCALE} {MAE}",
    "averaged over the examples",
    labels={CONSTANT: "constant", SCALE: "scale", MAE: "loss"},
)
d.say("The most likely rules under Laplace noise are those of least absolute error.", role="result")
d.claim(
    rf"{ARGMAX} L(f) = {ARGMIN} {MEAN} |{RESIDUAL}|",
    "the constant is free of $f$, and the scale is positive",
    role="result",
)

tails = Derivation("The tails at equal variance", assume=[r"\sigma > 0", r"t \ge 0"])
tails.say(
    r"To compare the two fairly, choose the Laplace scale that gives the variance $\sigma^2$:"
)
tails.define(r"b = \frac{\sigma}{\sqrt2}")
tails.claim(r"2b^2 = \sigma^2", "the variances agree")
tails.claim(r"2\left(\frac{1}{\sqrt2}\right)^2 = 1", r"so $1/\sqrt2$ is the scale for variance one")
tails.say("Call the Gaussian density $g$ and the Laplace density $h$:")
tails.define(r"g(r) = \frac{1}{\sqrt{2\pi\sigma^2}} \exp\left(-\frac{r^2}{2\sigma^2}\right)")
tails.define(r"h(r) = \frac{1}{2b} \exp\left(-\frac{|r|}{b}\right)")
tails.say("One tail will do for both:")
tails.claim(r"\frac{h(-r)}{g(-r)} = \frac{h(r)}{g(r)}", "both densities are even")
tails.say("Compare them $t$ standard deviations beyond the third:")
tails.start(r"\log \frac{h((3 + t)\sigma)}{g((3 + t)\sigma)}")
tails.equals(r"\frac12 \log\pi + \frac{(3 + t)^2}{2} - \sqrt2 (3 + t)", "put in both densities")
tails.equals(
    r"\frac12 \log\pi + \frac92 - 3\sqrt2 + (3 - \sqrt2) t + \frac{t^2}{2}", "expand the square"
)
tails.then(">", r"\frac{t^2}{2}", r"$\pi > 1$, $9/2 > 3\sqrt2$ and $3 > \sqrt2$")
tails.say(
    """The ratio of the Laplace density to the Gaussian grows without bound: its tails decay more
    slowly. An outlier surprises it less, and so costs less under absolute error.""",
    role="result",
)

binary = Derivation("Labels that are 0 or 1", assume=["0 < p < 1", r"y \in \{0, 1\}"])
binary.say("""A label with two values has probabilities in place of a density. If a rule gives the
    value 1 the probability $p$, one formula covers both outcomes:""")
binary.define("P(y) = p^y (1 - p)^{1 - y}")
binary.claim("P(1) = p", "the second factor is 1")
binary.claim("P(0) = 1 - p", "the first factor is 1")
binary.claim("P(0) + P(1) = 1", "nothing else can happen")
binary.say("Its negative logarithm is the binary cross-entropy.", role="result")
binary.claim(
    r"-\log P(y) = -y \log p - (1 - y) \log(1 - p)",
    "$p$ and $1 - p$ are positive",
    role="result",
)
