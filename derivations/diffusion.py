"""Diffusion

A diffusion model: the forward process, its posterior, and why training predicts the noise.

symbolic-nll handout derivations/diffusion.py -o notes.pdf
"""

from variational_inference import gaussian_kl

from symbolic_nll import Derivation

N, KL = r"\mathcal N", r"\mathrm{KL}"
NOW, BEFORE = r"\bar\alpha_t", r"\bar\alpha_{t-1}"
SCHEDULE = [r"t \ge 2", r"0 < \beta_t < 1", rf"0 < {BEFORE} < 1"]
ALPHA, PRODUCT = r"\alpha_t = 1 - \beta_t", rf"{NOW} = \alpha_t {BEFORE}"
STEP = rf"{N}(x_t \mid \sqrt{{\alpha_t}} x_{{t-1}}, \beta_t)"
JUMP = rf"{N}(x_{{t-1}} \mid \sqrt{{{BEFORE}}} x_0, 1 - {BEFORE})"

d = Derivation(
    "The forward process",
    assume=[
        *SCHEDULE,
        r"x_0, \beta_t are constant",
        rf"{BEFORE} is constant",
        rf"\epsilon \sim {N}(0, 1)",
        rf"\eta \sim {N}(0, 1)",
        r"\epsilon \perp \eta",
    ],
)
d.say(r"""A diffusion model wears a datum $x_0$ down to noise in small steps, and learns to undo
    them. Each coordinate is treated alike and apart from the others, so we follow just one.
    Step $t$ adds noise of variance $\beta_t$. The share of the signal's power that it keeps, and
    the share that is left after it, are""")
d.define(ALPHA)
d.define(PRODUCT)
d.say(r"""with $\bar\alpha_1 = \alpha_1$. Suppose that $t - 1$ steps can be taken in one jump, as
    the first surely can. Then take one more:""")
d.define(rf"x_{{t-1}} = \sqrt{{{BEFORE}}} x_0 + \sqrt{{1 - {BEFORE}}} \eta")
d.define(r"x_t = \sqrt{\alpha_t} x_{t-1} + \sqrt{\beta_t} \epsilon")
d.start("x_t")
d.equals(
    rf"\sqrt{{{NOW}}} x_0 + \sqrt{{\alpha_t (1 - {BEFORE})}} \eta + \sqrt{{\beta_t}} \epsilon",
    "put in $x_{t-1}$",
)
d.claim(rf"\mathbb E[x_t] = \sqrt{{{NOW}}} x_0", "both noises have mean zero")
d.start(r"\operatorname{Var}(x_t)")
d.equals(rf"\alpha_t (1 - {BEFORE}) + \beta_t", "independent variances add")
d.equals(rf"1 - {NOW}", r"$\alpha_t + \beta_t = 1$")
d.say("By induction, any number of steps can be taken in one jump.", role="result")
d.claim(
    rf"x_t \sim {N}(\sqrt{{{NOW}}} x_0, 1 - {NOW})",
    "a sum of independent Gaussians is Gaussian",
    role="result",
)

d = Derivation("The same in densities", assume=SCHEDULE)
d.define(ALPHA, show=False)
d.define(PRODUCT, show=False)
d.say("The density of $x_t$ is that of one step, averaged over the state before it:")
d.start(rf"\int {STEP} \, {JUMP} \,dx_{{t-1}}")
d.equals(
    rf"{N}(x_t \mid \sqrt{{\alpha_t}} \sqrt{{{BEFORE}}} x_0, \alpha_t (1 - {BEFORE}) + \beta_t)",
    "average over the earlier state",
)
d.equals(rf"{N}(x_t \mid \sqrt{{{NOW}}} x_0, 1 - {NOW})", "the single jump again")
d.say("Each step lowers the ratio of the signal's power to the noise's:")
SNR_NOW, SNR_BEFORE = rf"\frac{{{NOW}}}{{1 - {NOW}}}", rf"\frac{{{BEFORE}}}{{1 - {BEFORE}}}"
d.start(f"{SNR_BEFORE} - {SNR_NOW}")
d.equals(rf"\frac{{{BEFORE} \beta_t}}{{(1 - {BEFORE}) (1 - {NOW})}}", "a common denominator")
d.then(">", "0", "every factor is positive")

d = Derivation("Looking one step back", assume=["q is a density", r"x_t \perp x_0 \mid x_{t-1}"])
d.say("Write $q$ for the law of this chain. Given both ends, where was it one step before?")
d.start(r"q(x_{t-1} \mid x_t, x_0)")
d.equals(r"\frac{q(x_{t-1}, x_t \mid x_0)}{q(x_t \mid x_0)}", "a conditional density")
d.equals(
    r"\frac{q(x_t \mid x_{t-1}, x_0) q(x_{t-1} \mid x_0)}{q(x_t \mid x_0)}", "the product rule"
)
d.equals(
    r"\frac{q(x_t \mid x_{t-1}) q(x_{t-1} \mid x_0)}{q(x_t \mid x_0)}",
    "a step sees only the state before it",
)

d = Derivation("The posterior is Gaussian", assume=[*SCHEDULE, "x_{t-1} is the variable"])
d.define(ALPHA, show=False)
d.define(PRODUCT, show=False)
PRECISION = rf"\frac{{\alpha_t}}{{\beta_t}} + \frac{{1}}{{1 - {BEFORE}}}"
PULL = (
    rf"\frac{{\sqrt{{\alpha_t}}}}{{\beta_t}} x_t + \frac{{\sqrt{{{BEFORE}}}}}{{1 - {BEFORE}}} x_0"
)
d.section("Completing the square")
d.say("Both factors of that numerator are Gaussian. As a function of $x_{t-1}$, its logarithm is")
d.start(rf"\log({STEP} \, {JUMP})")
d.equals(
    rf"""-\frac{{(x_t - \sqrt{{\alpha_t}} x_{{t-1}})^2}}{{2\beta_t}}
    - \frac{{(x_{{t-1}} - \sqrt{{{BEFORE}}} x_0)^2}}{{2 (1 - {BEFORE})}} + \text{{const}}""",
    "the Gaussian density",
)
d.equals(
    rf"""-\frac12 \left({PRECISION}\right) x_{{t-1}}^2
    + \left({PULL}\right) x_{{t-1}} + \text{{const}}""",
    "collect the powers of $x_{t-1}$",
)
d.say("The first bracket is one over the variance, and the second is the mean over the variance:")
d.define(rf"\tilde\beta_t = \left({PRECISION}\right)^{{-1}}")
d.define(rf"\tilde\mu_t = \tilde\beta_t \left({PULL}\right)")
d.start(r"\tilde\beta_t")
d.equals(
    rf"\frac{{\beta_t (1 - {BEFORE})}}{{\alpha_t (1 - {BEFORE}) + \beta_t}}", "a common denominator"
)
d.equals(rf"\frac{{1 - {BEFORE}}}{{1 - {NOW}}} \beta_t", "the denominator is the variance of $x_t$")
d.then("<", r"\beta_t", "knowing $x_0$ removes some doubt")
ON_NOW = rf"\frac{{\sqrt{{\alpha_t}} (1 - {BEFORE})}}{{1 - {NOW}}}"
ON_START = rf"\frac{{\sqrt{{{BEFORE}}} \beta_t}}{{1 - {NOW}}}"
d.claim(rf"\tilde\mu_t = {ON_NOW} x_t + {ON_START} x_0", r"multiply out with $\tilde\beta_t$")
d.say("The step back is Gaussian, about a blend of the noisy state and the datum.", role="result")
d.claim(
    rf"""\frac{{{STEP} \, {JUMP}}}{{{N}(x_t \mid \sqrt{{{NOW}}} x_0, 1 - {NOW})}}
    = {N}(x_{{t-1}} \mid \tilde\mu_t, \tilde\beta_t)""",
    "the denominator supplies the constant",
    role="result",
)

d.section("The mean in terms of the noise")
d.say(r"""When we generate, $x_0$ is unknown. Let $\epsilon$ be the standard noise that takes it to
    $x_t$ in one jump:""")
d.define(rf"\epsilon = \frac{{x_t - \sqrt{{{NOW}}} x_0}}{{\sqrt{{1 - {NOW}}}}}")
d.start(r"\tilde\mu_t")
d.equals(
    rf"""{ON_NOW} x_t
    + {ON_START} \cdot \frac{{x_t - \sqrt{{1 - {NOW}}} \epsilon}}{{\sqrt{{{NOW}}}}}""",
    "solve for $x_0$",
)
d.equals(
    rf"""\frac{{\alpha_t (1 - {BEFORE}) + \beta_t}}{{\sqrt{{\alpha_t}} (1 - {NOW})}} x_t
    - \frac{{\beta_t}}{{\sqrt{{\alpha_t}} \sqrt{{1 - {NOW}}}}} \epsilon""",
    "collect the terms in $x_t$",
)
SCALE = rf"\frac{{\beta_t}}{{\sqrt{{1 - {NOW}}}}}"
d.equals(
    rf"\frac{{1}}{{\sqrt{{\alpha_t}}}} \left(x_t - {SCALE} \epsilon\right)",
    rf"the first numerator is $1 - {NOW}$",
)
d.say("Up to a factor, that noise is the slope of the log density, which is called the score:")
d.start(rf"\frac{{\partial}}{{\partial x_t}} \log {N}(x_t \mid \sqrt{{{NOW}}} x_0, 1 - {NOW})")
d.equals(rf"-\frac{{x_t - \sqrt{{{NOW}}} x_0}}{{1 - {NOW}}}", "differentiate the exponent")
d.equals(rf"-\frac{{\epsilon}}{{\sqrt{{1 - {NOW}}}}}", r"the definition of $\epsilon$")

d = Derivation("The training loss", assume=[*SCHEDULE, r"\tilde\beta_t > 0", r"\sigma_t > 0"])
d.define(ALPHA, show=False)
d.define(PRODUCT, show=False)
d.say("We have found that the true step back has the mean")
d.define(rf"\tilde\mu_t = \frac{{1}}{{\sqrt{{\alpha_t}}}} \left(x_t - {SCALE} \epsilon\right)")
d.say(r"""A network looks at $x_t$ and $t$, and makes a guess $\hat\epsilon$ at the noise. The model
    steps back with a fixed variance $\sigma_t^2$, about the mean that this guess implies:""")
d.define(rf"\hat\mu_t = \frac{{1}}{{\sqrt{{\alpha_t}}}} \left(x_t - {SCALE} \hat\epsilon\right)")
d.say("""The evidence lower bound charges each step its divergence from the posterior. One part of
    that charge compares the variances, and does not depend on the network:""")
RATIO = r"\frac{\tilde\beta_t}{\sigma_t^2}"
d.define(rf"C_t = \frac12 \left({RATIO} - 1 - \log{RATIO}\right)")
DIVERGENCE = rf"{KL}({N}(\tilde\mu_t, \tilde\beta_t) \| {N}(\hat\mu_t, \sigma_t^2))"
d.start(DIVERGENCE)
d.equals(
    r"C_t + \frac{(\tilde\mu_t - \hat\mu_t)^2}{2\sigma_t^2}",
    "in closed form",
    using=gaussian_kl.at(
        {
            r"\mu": r"\tilde\mu_t",
            r"\sigma": r"\sqrt{\tilde\beta_t}",
            "m": r"\hat\mu_t",
            "s": r"\sigma_t",
        }
    ),
)
d.equals(
    rf"C_t + \frac{{\beta_t^2}}{{2\sigma_t^2 \alpha_t (1 - {NOW})}} (\epsilon - \hat\epsilon)^2",
    "$x_t$ cancels between the means",
)
d.say("Training a diffusion model is least squares on the noise.", role="result")
d.claim(
    rf"""\arg\min_{{\hat\epsilon}} {DIVERGENCE}
    = \arg\min_{{\hat\epsilon}} (\epsilon - \hat\epsilon)^2""",
    "the weight is positive",
    role="result",
)

d = Derivation(
    "All coordinates at once",
    assume=[
        *SCHEDULE,
        r"x_0 \in \mathbb R^d",
        r"x_{t-1} \in \mathbb R^d",
        r"x_t \in \mathbb R^d",
    ],
)
d.define(ALPHA, show=False)
d.define(PRODUCT, show=False)
d.say("For a vector, the noise has the same variance in every direction, and nothing else changes:")
d.define(rf"\tilde\beta_t = \frac{{1 - {BEFORE}}}{{1 - {NOW}}} \beta_t")
d.define(rf"\tilde\mu_t = {ON_NOW} x_t + {ON_START} x_0")
d.say("The same two factors give the same posterior:")
d.start(
    rf"""{N}(x_t \mid \sqrt{{\alpha_t}} x_{{t-1}}, \beta_t I) \,
    {N}(x_{{t-1}} \mid \sqrt{{{BEFORE}}} x_0, (1 - {BEFORE}) I)"""
)
d.then(
    "propto",
    rf"{N}(x_{{t-1}} \mid \tilde\mu_t, \tilde\beta_t I)",
    "complete the square",
    variable="x_{t-1}",
)
