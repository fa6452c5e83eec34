"""Linear regression by maximum likelihood, one move a line.

symbolic-nll handout derivations/least_squares.py -o least-squares.pdf --pace stepwise
"""

from symbolic_nll import Derivation

ARGMAX, ARGMIN = r"\arg\max_\theta", r"\arg\min_\theta"
SUM, PRODUCT = r"\sum_{i=1}^N", r"\prod_{i=1}^N"
RESIDUAL = r"y^{(i)} - \hat y^{(i)}"
SQUARE = rf"\left(\frac{{{RESIDUAL}}}{{\sigma}}\right)^2"
HEIGHT = r"\frac{1}{\sigma\sqrt{2\pi}}"
BELL = rf"\exp\left(-\frac12 {SQUARE}\right)"

d = Derivation("Least squares from maximum likelihood", assume=[r"\sigma > 0"])

d.section("The model")
d.say(r"A model with the parameters $\theta$ predicts a number for each of $N$ examples:")
d.define(r"\hat y^{(i)} = f_\theta(\mathbf x^{(i)})")
d.say(r"""We take the prediction for the mean of a Gaussian from which the label is drawn. All
    examples share its variance $\sigma^2$. The standard deviation is $\sigma$.""")
d.assume(r"y^{(i)} \sim \mathcal N(\hat y^{(i)}, \sigma^2)", show=True)
d.claim(
    rf"\mathcal N(y^{{(i)}}; \hat y^{{(i)}}, \sigma^2) = {HEIGHT} {BELL}",
    "the density of one label",
)

d.section("From the likelihood to squared error")
d.say("""The labels are independent, so the density of all of them is a product. We want the
    parameters that make it greatest. Every line is that same set of parameters.""")
d.start(f"{ARGMAX} {PRODUCT} {HEIGHT} {BELL}")
d.same_optimisers(
    rf"{ARGMIN} -\log {PRODUCT} {HEIGHT} {BELL}", "the negative logarithm is strictly decreasing"
)
d.same_optimisers(
    rf"{ARGMIN} -{SUM} \log\left({HEIGHT} {BELL}\right)", "the log of a product is a sum of logs"
)
d.same_optimisers(
    rf"{ARGMIN} -{SUM} \left[\log\left({HEIGHT}\right) + \log\left({BELL}\right)\right]",
    "the same rule, inside each term",
)
d.same_optimisers(
    rf"{ARGMIN} -{SUM} \log\left({BELL}\right)",
    r"a term without $\theta$ lifts the graph but does not move its lowest points",
)
d.same_optimisers(rf"{ARGMIN} -{SUM} \left[-\frac12 {SQUARE}\right]", "log undoes exp")
d.same_optimisers(rf"{ARGMIN} {SUM} \frac12 {SQUARE}", "the two minus signs cancel")
d.same_optimisers(
    rf"{ARGMIN} \frac{{1}}{{2\sigma^2}} {SUM} ({RESIDUAL})^2", "take out the common factor"
)
d.same_optimisers(rf"{ARGMIN} {SUM} ({RESIDUAL})^2", "a positive factor keeps the order")
d.same_optimisers(rf"{ARGMIN} \frac1N {SUM} ({RESIDUAL})^2", "so does dividing by $N$")

d.section("Linear regression")
d.say(r"Here the parameters $\theta$ are the weights $\mathbf w$ and the bias $b$:")
d.define(r"\hat y^{(i)} = \mathbf w \cdot \mathbf x^{(i)} + b")
d.say("Maximum likelihood under Gaussian noise is the method of least squares.", role="result")
d.claim(
    rf"""\arg\max_{{\mathbf w, b}} {PRODUCT} {HEIGHT} {BELL}
    = \arg\min_{{\mathbf w, b}} {SUM} (y^{{(i)}} - \mathbf w \cdot \mathbf x^{{(i)}} - b)^2""",
    "the chain above, for this model",
    role="result",
)
