"""KL and EM

The KL divergence, the evidence lower bound, and EM for a mixture of Gaussians.

symbolic-nll handout derivations/variational_inference.py -o notes.pdf
"""

from symbolic_nll import Derivation

KL, N = r"\mathrm{KL}", r"\mathcal N"
SUM, CLASSES = r"\sum_{i=1}^n", r"\sum_{k=1}^K"

d = Derivation("The KL divergence", assume=["p is a density", "q is a density", "p(x) > 0"])
d.say("""If data come from $p$ and we score them with $q$, we lose some log likelihood. The mean
    loss is the Kullback-Leibler divergence. It is never negative:""")
d.start(rf"{KL}(p(x) \| q(x))")
d.equals(r"\int p(x) \log\frac{p(x)}{q(x)} \,dx", "its definition")
d.equals(r"-\int p(x) \log\frac{q(x)}{p(x)} \,dx", "turn the ratio over")
d.then(">=", r"-\log \int p(x) \frac{q(x)}{p(x)} \,dx", "Jensen's inequality: log is concave")
d.equals("0", "$q$ has mass 1")
d.say("So no model has a higher mean log likelihood than the truth:")
d.start(r"\mathbb E_{p(x)}[\log q(x)]")
d.equals(rf"\mathbb E_{{p(x)}}[\log p(x)] - {KL}(p(x) \| q(x))", r"add and subtract $\log p(x)$")
d.then("<=", r"\mathbb E_{p(x)}[\log p(x)]", "the divergence is never negative")

d = Derivation("The divergence of two Gaussians", assume=[r"\sigma > 0", "s > 0"])
E = rf"\mathbb E_{{x \sim {N}(\mu, \sigma^2)}}"
d.say("Between Gaussians the log ratio is a quadratic, so two moments are all that we need:")
d.start(rf"{KL}({N}(\mu, \sigma^2) \| {N}(m, s^2))")
d.equals(
    rf"{E}\left[\log\frac{{{N}(x \mid \mu, \sigma^2)}}{{{N}(x \mid m, s^2)}}\right]",
    "the definition",
)
d.equals(
    rf"""\log\frac{{s}}{{\sigma}} - \frac{{{E}[(x - \mu)^2]}}{{2\sigma^2}}
    + \frac{{{E}[(x - m)^2]}}{{2s^2}}""",
    "put in both densities",
)
d.equals(
    r"\log\frac{s}{\sigma} - \frac12 + \frac{\sigma^2 + (\mu - m)^2}{2s^2}",
    "a mean square is a variance plus a squared offset",
)
d.say(
    "A wrong mean costs half its squared distance, in units of the model's variance.", role="result"
)
d.claim(
    rf"""{KL}({N}(\mu, \sigma^2) \| {N}(m, s^2))
    = \frac12 \left(\frac{{\sigma^2}}{{s^2}} - 1 - \log\frac{{\sigma^2}}{{s^2}}\right)
    + \frac{{(\mu - m)^2}}{{2s^2}}""",
    "part the variances from the means",
    role="result",
)
gaussian_kl = d.lemma("the divergence of two Gaussians")
d.say("Against a standard Gaussian, this is the penalty of a variational autoencoder:")
d.claim(
    rf"{KL}({N}(\mu, \sigma^2) \| {N}(0, 1)) = \frac12 (\mu^2 + \sigma^2 - 1) - \log\sigma",
    "take $m = 0$ and $s = 1$",
)

d = Derivation("The evidence lower bound", assume=["p is a density", "q is a density", "q(z) > 0"])
E = r"\mathbb E_{q(z)}"
d.say("""A model with a hidden variable $z$ gives the data the density $p(x)$, an integral that is
    seldom tractable. Choose any density $q(z)$ that is easy to average over, and define""")
d.define(rf"\mathcal L = {E}\left[\log\frac{{p(x, z)}}{{q(z)}}\right]")
d.start(r"\log p(x)")
d.equals(
    rf"{E}\left[\log\frac{{p(x, z)}}{{p(z \mid x)}}\right]", "the ratio is $p(x)$ for every $z$"
)
d.equals(
    rf"""{E}\left[\log\frac{{p(x, z)}}{{q(z)}}\right]
    + {E}\left[\log\frac{{q(z)}}{{p(z \mid x)}}\right]""",
    "multiply and divide by $q(z)$",
)
d.equals(rf"\mathcal L + {KL}(q(z) \| p(z \mid x))", "name the two terms")
d.say("The bound falls short by the divergence of $q$ from the posterior.", role="result")
d.claim(r"\log p(x) \ge \mathcal L", "a divergence is never negative", role="result")
d.say("Averaging the ratio before taking its logarithm gives the bound a second way:")
d.start(r"\mathcal L")
d.then("<=", rf"\log {E}\left[\frac{{p(x, z)}}{{q(z)}}\right]", "Jensen's inequality")
d.equals(r"\log \int p(x, z) \,dz", "$q$ cancels")
d.equals(r"\log p(x)", "the sum rule")
d.say("A variational autoencoder reads the bound as a fit to the data, less a penalty:")
d.start(r"\mathcal L")
d.equals(rf"{E}\left[\log\frac{{p(x \mid z) p(z)}}{{q(z)}}\right]", "the product rule")
d.equals(rf"{E}[\log p(x \mid z)] - {KL}(q(z) \| p(z))", "split the logarithm")
d.say("EM reads it as the mean log likelihood of complete data, plus the entropy of $q$:")
d.claim(rf"\mathcal L = {E}[\log p(x, z)] - {E}[\log q(z)]", "the log of a quotient")
d.say("""It raises the bound in two turns. The E step sets $q$ to the posterior, which closes the
    gap. The M step then raises the first term over the parameters of $p$. The log likelihood
    started equal to the bound and ends above it, so it cannot have fallen.""")

d = Derivation(
    "EM for a mixture: the E step", assume=[r"\pi_k > 0", r"\sigma_k > 0", r"1 \le k \le K"]
)
PART = rf"\pi_k {N}(x_i \mid \mu_k, \sigma_k^2)"
MIXTURE = rf"\sum_{{j=1}}^K \pi_j {N}(x_i \mid \mu_j, \sigma_j^2)"
d.say(r"""Each reading comes from one of $K$ Gaussians, chosen with the probabilities $\pi_k$. The
    choice is hidden, so the log likelihood has a sum inside its logarithm:""")
d.define(rf"\ell = {SUM} \log {MIXTURE}")
d.say("By Bayes' rule, the chance that reading $i$ came from component $k$ is its responsibility")
d.define(rf"r_{{ik}} = \frac{{{PART}}}{{{MIXTURE}}}")
d.claim(rf"{CLASSES} r_{{ik}} = 1", "the numerators add up to the denominator")
d.say("With these as $q$, the bound touches the log likelihood:")
d.start(rf"{SUM} {CLASSES} r_{{ik}} \log\frac{{{PART}}}{{r_{{ik}}}}")
d.equals(rf"{SUM} {CLASSES} r_{{ik}} \log {MIXTURE}", "the ratio is the same for every $k$")
d.equals(r"\ell", "the responsibilities sum to 1")
d.say(r"They also appear in the slope. As they depend on $\mu_k$, we cannot solve for a zero:")
d.claim(
    rf"""\frac{{\partial \ell}}{{\partial \mu_k}}
    = {SUM} r_{{ik}} \frac{{x_i - \mu_k}}{{\sigma_k^2}}""",
    "the chain rule",
)

d = Derivation(
    "EM for a mixture: the M step",
    assume=[
        r"\pi_k > 0",
        r"\sigma_k > 0",
        "r_{ik} > 0",
        rf"{CLASSES} r_{{ik}} = 1",
        r"1 \le k \le K",
    ],
)
d.say("Now hold the responsibilities fixed. The part of the bound that holds the parameters is")
d.define(rf"Q = {SUM} {CLASSES} r_{{ik}} [\log\pi_k + \log {N}(x_i \mid \mu_k, \sigma_k^2)]")
d.say("Each component has its share of the readings:")
d.define(rf"N_k = {SUM} r_{{ik}}")
d.start(rf"{CLASSES} N_k")
d.equals(rf"{SUM} {CLASSES} r_{{ik}}", "swap the sums")
d.equals("n", "each reading is shared out in full")
d.section("Means and variances")
d.start(r"\frac{\partial Q}{\partial \mu_k} = 0")
d.then("iff", rf"{SUM} r_{{ik}} \frac{{x_i - \mu_k}}{{\sigma_k^2}} = 0", "one component holds it")
d.then("iff", rf"\mu_k = \frac{{1}}{{N_k}} {SUM} r_{{ik}} x_i", "a weighted mean")
d.start(r"\frac{\partial Q}{\partial \sigma_k^2} = 0")
d.then(
    "iff",
    rf"""{SUM} r_{{ik}} \left[\frac{{(x_i - \mu_k)^2}}{{2\sigma_k^4}}
    - \frac{{1}}{{2\sigma_k^2}}\right] = 0""",
    r"differentiate, with $\sigma_k^2$ as the variable",
)
d.then(
    "iff", rf"\sigma_k^2 = \frac{{1}}{{N_k}} {SUM} r_{{ik}} (x_i - \mu_k)^2", "a weighted variance"
)
d.section("Mixing weights")
d.say(r"The weights must sum to 1, so we bring in a Lagrange multiplier $\lambda$:")
d.start(r"\frac{\partial}{\partial \pi_k} \left[Q - \lambda \sum_{j=1}^K \pi_j\right] = 0")
d.then("iff", r"\frac{N_k}{\pi_k} - \lambda = 0", "differentiate")
d.then("iff", r"\lambda \pi_k = N_k", r"multiply by $\pi_k$")
d.say(r"Summing over $k$ gives $\lambda = n$.")
d.say("Each weight becomes its component's share of the readings.", role="result")
d.claim(
    r"\frac{\partial Q}{\partial \pi_k} = n \iff \pi_k = \frac{N_k}{n}",
    "put in the multiplier",
    role="result",
)
