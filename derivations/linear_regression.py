"""Linear regression

The normal equations, the covariance of the least squares estimate, and ridge regression.

symbolic-nll handout derivations/linear_regression.py -o notes.pdf
"""

from symbolic_nll import Derivation

SHAPES = [r"X \in \mathbb R^{n \times d}", r"y \in \mathbb R^n", r"\beta \in \mathbb R^d"]
NOISE = [
    r"X \in \mathbb R^{n \times d}",
    r"\beta \in \mathbb R^d",
    r"\varepsilon \in \mathbb R^n",
    "X is constant",
    r"\beta is constant",
    r"\sigma > 0",
    r"\varepsilon \sim \mathcal N(0, \sigma^2 I)",
]
GRAM = r"(X^\top X)^{-1}"
RIDGE = r"(X^\top X + \lambda I)^{-1}"
COV, TRACE = r"\operatorname{Cov}", r"\operatorname{tr}"

d = Derivation("Least squares", assume=[*SHAPES, "X has full column rank"])
d.section("The normal equations")
d.say(r"""Each row of $X$ holds the features of one example, and $y$ holds the labels. We look for
    the coefficients whose predictions $X\beta$ come closest to the labels:""")
d.define(r"L(\beta) = \|y - X\beta\|^2")
d.start(r"L(\beta)")
d.equals(r"(y - X\beta)^\top (y - X\beta)", "a squared length is an inner product")
d.equals(
    r"y^\top y - 2 \beta^\top X^\top y + \beta^\top X^\top X \beta",
    "the two cross terms are the same number",
)
d.say("At a minimum the gradient vanishes:")
d.start(r"\nabla_\beta L(\beta) = 0")
d.then("iff", r"-2 X^\top y + 2 X^\top X \beta = 0", "differentiate term by term")
d.then("iff", r"X^\top X \beta = X^\top y", "these are the normal equations")
d.then("iff", rf"\beta = {GRAM} X^\top y", r"full column rank makes $X^\top X$ invertible")
d.say("Call that solution")
d.define(rf"\hat\beta = {GRAM} X^\top y")
d.say("Its residual is at right angles to every feature, and so any other choice costs more:")
d.claim(r"X^\top (y - X\hat\beta) = 0", "the normal equations, rearranged")
d.start(r"L(\beta)")
d.equals(r"\|(y - X\hat\beta) + X(\hat\beta - \beta)\|^2", r"add and subtract $X\hat\beta$")
d.equals(r"L(\hat\beta) + \|X(\hat\beta - \beta)\|^2", "the cross term is zero")
d.then(">=", r"L(\hat\beta)", "a squared length is never negative")
d.say("Least squares has exactly one solution.", role="result")
d.claim(rf"\arg\min_\beta L(\beta) = {GRAM} X^\top y", "no other point is flat", role="result")

d.section("The fit is a projection")
d.say(r"The fitted values are $X\hat\beta = Hy$, with the hat matrix")
d.define(rf"H = X {GRAM} X^\top")
d.start("H^2")
d.equals(rf"X {GRAM} (X^\top X) {GRAM} X^\top", "write out both factors")
d.equals("H", "fitting a second time changes nothing")
d.say("Its trace counts the directions that the fit can use:")
d.start(rf"{TRACE}(H)")
d.equals(rf"{TRACE}({GRAM} X^\top X)", "a trace allows a cyclic shift")
d.equals("d", "the trace of an identity matrix")

d = Derivation("How far the estimate strays", assume=[*NOISE, "X has full column rank"])
d.section("Its mean and covariance")
d.say(r"Now let $\beta$ be the true coefficients, and let the labels carry independent noise:")
d.define(r"y = X\beta + \varepsilon")
d.define(rf"\hat\beta = {GRAM} X^\top y")
d.start(r"\hat\beta")
d.equals(rf"{GRAM} X^\top X \beta + {GRAM} X^\top \varepsilon", "put in the labels")
d.equals(rf"\beta + {GRAM} X^\top \varepsilon", "the truth, plus a linear image of the noise")
d.claim(r"\mathbb E[\hat\beta] = \beta", "the noise has mean zero")
d.start(rf"{COV}(\hat\beta)")
d.equals(rf"{GRAM} X^\top {COV}(\varepsilon) X {GRAM}", "the covariance of a linear image")
d.equals(rf"\sigma^2 {GRAM} X^\top X {GRAM}", r"the noise has the covariance $\sigma^2 I$")
d.equals(rf"\sigma^2 {GRAM}", "cancel")
d.say("The estimate is unbiased, and least certain where the features vary least.", role="result")
d.claim(
    rf"\hat\beta \sim \mathcal N(\beta, \sigma^2 {GRAM})",
    "a linear image of a Gaussian is Gaussian",
    role="result",
)
d.section("Estimating the noise")
d.say(r"To use this we need $\sigma^2$. The residuals show the noise that the fit did not absorb:")
d.define(rf"H = X {GRAM} X^\top")
d.start(r"\mathbb E[\|y - X\hat\beta\|^2]")
d.equals(r"\mathbb E[\|(I - H) \varepsilon\|^2]", "$HX = X$, so the signal drops out")
d.equals(r"\mathbb E[\varepsilon^\top (I - H) \varepsilon]", "$I - H$ is a symmetric projection")
d.equals(rf"\sigma^2 {TRACE}(I - H)", "the mean of a quadratic form")
d.equals(r"(n - d) \sigma^2", "the trace of $H$ is $d$")
d.say(r"When $n > d$, the residual sum of squares over $n - d$ estimates $\sigma^2$ without bias.")

d = Derivation(
    "No linear unbiased estimate does better",
    assume=[*NOISE, "X has full column rank", r"C \in \mathbb R^{d \times n}", "C is constant"],
)
d.say("Any estimate that is linear in the labels differs from least squares by some matrix $C$:")
d.define(rf"\tilde\beta = ({GRAM} X^\top + C) (X\beta + \varepsilon)")
d.claim(r"\mathbb E[\tilde\beta] = \beta + CX\beta", "the noise has mean zero")
d.say(r"To be unbiased for every $\beta$, it must have")
d.assume("CX = 0", show=True)
d.start(rf"{COV}(\tilde\beta)")
d.equals(
    rf"\sigma^2 ({GRAM} X^\top + C) ({GRAM} X^\top + C)^\top", "the covariance of a linear image"
)
d.equals(rf"\sigma^2 {GRAM} + \sigma^2 C C^\top", "both cross terms hold $CX$")
d.say("Least squares has the least covariance. This is the Gauss-Markov theorem.", role="result")
d.claim(
    rf"{COV}(\tilde\beta) \succeq \sigma^2 {GRAM}",
    r"the excess is $\sigma^2 C C^\top$",
    role="result",
)

d = Derivation("Ridge regression", assume=[*SHAPES, r"\lambda > 0"])
d.say("""When features nearly repeat one another, even that covariance is huge. A penalty on the
    size of the coefficients tames it, and asks nothing of the rank of $X$:""")
d.define(r"J(\beta) = \|y - X\beta\|^2 + \lambda \|\beta\|^2")
d.start(r"\nabla_\beta J(\beta)")
d.equals(r"-2 X^\top (y - X\beta) + 2 \lambda \beta", "the gradient of each squared length")
d.equals(r"2 (X^\top X + \lambda I) \beta - 2 X^\top y", r"collect the terms in $\beta$")
d.claim(r"\nabla_\beta^2 J(\beta) = 2 (X^\top X + \lambda I)", "differentiate again")
d.claim(r"X^\top X + \lambda I \succ 0", r"$X^\top X$ is semidefinite, and $\lambda > 0$")
d.say("Ridge regression always has exactly one solution.", role="result")
d.claim(rf"\arg\min_\beta J(\beta) = {RIDGE} X^\top y", "the gradient is zero", role="result")
d.say(r"With more features than examples it is cheaper to invert an $n \times n$ matrix:")
d.claim(
    rf"{RIDGE} X^\top y = X^\top (X X^\top + \lambda I)^{{-1}} y",
    r"since $X^\top (X X^\top + \lambda I) = (X^\top X + \lambda I) X^\top$",
)

d = Derivation(
    "What the penalty costs and buys", assume=[*NOISE, r"\lambda > 0", r"\lambda is constant"]
)
d.say("Under the same noise as before, the ridge estimate is")
d.define(r"y = X\beta + \varepsilon")
d.define(rf"\hat\beta_\lambda = {RIDGE} X^\top y")
d.say("It is pulled towards zero, which is a bias:")
d.start(r"\mathbb E[\hat\beta_\lambda]")
d.equals(rf"{RIDGE} X^\top X \beta", "the noise has mean zero")
d.equals(rf"\beta - \lambda {RIDGE} \beta", r"add and subtract $\lambda I$")
d.say("In return it varies less:")
d.start(rf"{COV}(\hat\beta_\lambda)")
d.equals(rf"\sigma^2 {RIDGE} X^\top X {RIDGE}", "the covariance of a linear image")
d.equals(
    rf"\sigma^2 {RIDGE} - \sigma^2 \lambda {RIDGE} {RIDGE}", r"add and subtract $\lambda I$ again"
)
d.say("Least squares is there to compare with only if")
d.assume("X has full column rank", show=True)
d.say("The two covariances then differ by")
GAP = rf"\sigma^2 {RIDGE} (2 \lambda I + \lambda^2 {GRAM}) {RIDGE}"
d.claim(
    rf"\sigma^2 {GRAM} - {COV}(\hat\beta_\lambda) = {GAP}", "take the inverse out on both sides"
)
d.say("In every direction, ridge varies less than least squares.", role="result")
d.claim(rf"{GAP} \succ 0", "the middle factor is positive definite", role="result")
