"""Classification

Logistic and softmax regression: gradients, Hessians, convexity and Newton's method.

symbolic-nll handout derivations/logistic_regression.py -o notes.pdf
"""

from symbolic_nll import Derivation

SUM, CLASSES = r"\sum_{i=1}^n", r"\sum_{k=1}^K"
DIAG = r"\operatorname{diag}"

d = Derivation("The sigmoid")
d.say("A linear model gives a score $a$ on the whole line. The sigmoid makes it a probability:")
d.define(r"\sigma(a) = \frac{1}{1 + e^{-a}}")
d.start(r"1 - \sigma(a)")
d.equals(r"\frac{e^{-a}}{1 + e^{-a}}", "a common denominator")
d.equals(r"\sigma(-a)", "multiply above and below by $e^a$")
d.claim(r"\log \frac{\sigma(a)}{1 - \sigma(a)} = a", "so the score is the log of the odds")
d.say("Its slope can be read off its value:")
d.start(r"\sigma'(a)")
d.equals(r"\frac{e^{-a}}{(1 + e^{-a})^2}", "the chain rule")
d.equals(r"\sigma(a) (1 - \sigma(a))", "split the fraction in two")

d = Derivation(
    "Logistic regression",
    assume=[
        r"w \in \mathbb R^d",
        r"x_i \in \mathbb R^d",
        r"v \in \mathbb R^d",
        r"y_i \in \{0, 1\}",
    ],
)
d.section("The loss and its gradient")
d.say("The model gives the label 1 of example $i$ the probability")
d.define(r"\mu_i = \sigma(w^\top x_i)")
d.say("For independent labels the negative log likelihood is")
d.define(r"L(w) = -\log \prod_{i=1}^n \mu_i^{y_i} (1 - \mu_i)^{1 - y_i}")
d.start("L(w)")
d.equals(rf"-{SUM} [y_i \log\mu_i + (1 - y_i) \log(1 - \mu_i)]", "the log of a product")
d.equals(
    rf"-{SUM} \left[y_i \log\frac{{\mu_i}}{{1 - \mu_i}} + \log(1 - \mu_i)\right]",
    "collect the terms in $y_i$",
)
d.equals(
    rf"{SUM} [\log(1 + \exp(w^\top x_i)) - y_i w^\top x_i]", "the log of the odds is the score"
)
d.start(r"\nabla_w L(w)")
d.equals(
    rf"{SUM} \left[\frac{{\exp(w^\top x_i)}}{{1 + \exp(w^\top x_i)}} x_i - y_i x_i\right]",
    "the chain rule",
)
d.equals(rf"{SUM} (\mu_i - y_i) x_i", "that fraction is the sigmoid")
d.say("Each example pulls on the weights along its features, in proportion to its error.")

d.section("The loss is convex")
d.start(r"\nabla_w^2 L(w)")
d.equals(rf"{SUM} \sigma'(w^\top x_i) x_i x_i^\top", r"only $\mu_i$ depends on $w$")
d.equals(rf"{SUM} \mu_i (1 - \mu_i) x_i x_i^\top", "the slope of the sigmoid")
d.say("Measure the curvature along any direction $v$:")
d.start(r"v^\top (\nabla_w^2 L(w)) v")
d.equals(rf"{SUM} \mu_i (1 - \mu_i) (v^\top x_i)^2", "take $v$ into the sum")
d.then(">=", "0", r"$0 < \mu_i < 1$")
d.say("The loss is convex, so any point of zero gradient is a global minimum.", role="result")

d = Derivation(
    "Softmax regression",
    assume=[r"y_k \ge 0", rf"{CLASSES} y_k = 1", r"1 \le j \le K", r"1 \le m \le K"],
)
TOTAL = r"\sum_{l=1}^K e^{z_l}"
d.section("From scores to probabilities")
d.say("With $K$ classes there is a score $z_k$ for each. Softmax turns them into probabilities:")
d.define(rf"p_k = \frac{{e^{{z_k}}}}{{{TOTAL}}}")
d.claim(rf"{CLASSES} p_k = 1", "the numerators add up to the denominator")
d.say("Only differences of scores matter, so a program may subtract the largest to avoid overflow:")
d.claim(r"\frac{e^{z_j - c}}{\sum_{l=1}^K e^{z_l - c}} = p_j", "$e^{-c}$ cancels")
d.say(r"With $\delta_{jm} = 1$ if $j = m$, and 0 otherwise, a probability responds to a score by")
d.start(r"\frac{\partial p_j}{\partial z_m}")
d.equals(
    rf"""\frac{{\delta_{{jm}} e^{{z_j}}}}{{{TOTAL}}}
    - \frac{{e^{{z_j}} e^{{z_m}}}}{{\left({TOTAL}\right)^2}}""",
    "the quotient rule",
)
d.equals(r"p_j (\delta_{jm} - p_m)", "take out $p_j$")
d.section("The cross-entropy")
d.say("The label puts $y_k = 1$ on the true class and 0 on the rest. The loss of one example is")
d.define(rf"L = -{CLASSES} y_k \log p_k")
d.start("L")
d.equals(rf"-{CLASSES} y_k \left(z_k - \log {TOTAL}\right)", "the log of a quotient")
d.equals(rf"\log {TOTAL} - {CLASSES} y_k z_k", "the $y_k$ sum to 1")
d.start(r"\frac{\partial L}{\partial z_j}")
d.equals(rf"\frac{{e^{{z_j}}}}{{{TOTAL}}} - y_j", "one term of each sum holds $z_j$")
d.equals("p_j - y_j", "the error, as with two classes")
d.claim(
    r"\frac{\partial^2 L}{\partial z_j \partial z_m} = p_j (\delta_{jm} - p_m)",
    "the label is constant",
)
d.say("Along a direction $v$ the curvature is a variance, so this loss too is convex:")
d.start(rf"{CLASSES} \sum_{{r=1}}^K v_k v_r p_k (\delta_{{kr}} - p_r)")
d.equals(rf"{CLASSES} p_k v_k^2 - \left({CLASSES} p_k v_k\right)^2", r"$\delta_{kr}$ picks $r = k$")
d.equals(
    rf"{CLASSES} p_k \left(v_k - \sum_{{r=1}}^K p_r v_r\right)^2", "a variance, about its mean"
)
d.then(">=", "0", "no term is negative")

d = Derivation(
    "The weights of softmax regression",
    assume=[r"w_k \in \mathbb R^d", r"x \in \mathbb R^d", rf"{CLASSES} y_k = 1", r"1 \le j \le K"],
)
d.say("The scores are linear in the features, with a vector of weights for each class:")
d.define(r"p_k = \frac{\exp(w_k^\top x)}{\sum_{l=1}^K \exp(w_l^\top x)}")
d.say("For every class, the gradient is again the error times the features.", role="result")
d.claim(
    rf"\nabla_{{w_j}} \left(-{CLASSES} y_k \log p_k\right) = (p_j - y_j) x",
    "the chain rule",
    role="result",
)

SHAPES = [
    r"X \in \mathbb R^{n \times d}",
    r"w \in \mathbb R^d",
    r"y \in \mathbb R^n",
    "X has full column rank",
]
d = Derivation("The Hessian as a product", assume=SHAPES)
HESSIAN = r"X^\top S X"
d.say("""Return to two classes, and stack the examples as the rows of $X$. Functions act on a vector
    entry by entry:""")
d.define(r"\mu = \sigma(Xw)")
d.define(r"L = -y^\top \log\mu - (\mathbf 1 - y)^\top \log(\mathbf 1 - \mu)")
d.define(rf"S = {DIAG}(\mu \odot (\mathbf 1 - \mu))")
d.claim(r"\nabla_w L = X^\top (\mu - y)", "the sum over examples, as a product")
d.claim(rf"\nabla_w^2 L = {HESSIAN}", "likewise")
d.claim(rf"{HESSIAN} \succ 0", "$S$ has a positive diagonal, and $X$ has full column rank")

d = Derivation(
    "Newton's method",
    assume=[
        *SHAPES,
        r"u \in \mathbb R^d",
        r"\mu \in \mathbb R^n",
        r"S \in \mathbb R^{n \times n}",
        "S is positive definite",
    ],
)
d.section("The step")
d.say(r"""No formula gives the weights of zero gradient, so we improve a guess $w$. Hold $\mu$ and
    $S$ at their values there. To second order, a step $u$ changes the loss by""")
d.define(rf"Q(u) = u^\top X^\top (\mu - y) + \frac12 u^\top {HESSIAN} u")
d.start(r"\nabla_u Q(u) = 0")
d.then("iff", rf"X^\top (\mu - y) + {HESSIAN} u = 0", "the Hessian is symmetric")
d.then("iff", rf"u = ({HESSIAN})^{{-1}} X^\top (y - \mu)", "and invertible")
d.section("Each step is a least squares fit")
d.say("Move each score by its error, measured against the slope of the sigmoid there:")
d.define(r"z = Xw + S^{-1} (y - \mu)")
d.say("The weights after the step are")
d.start(rf"w + ({HESSIAN})^{{-1}} X^\top (y - \mu)")
d.equals(rf"({HESSIAN})^{{-1}} ({HESSIAN} w + X^\top (y - \mu))", "take out the inverse")
d.equals(rf"({HESSIAN})^{{-1}} X^\top S z", r"take out $X^\top S$")
d.say("Newton's method repeats a weighted least squares fit, with new weights $S$.", role="result")
d.claim(
    rf"\arg\min_u (z - Xu)^\top S (z - Xu) = w + ({HESSIAN})^{{-1}} X^\top (y - \mu)",
    "the normal equations, with weights",
    role="result",
)
