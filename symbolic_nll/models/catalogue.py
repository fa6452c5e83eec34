"""The built-in noise models. An entry declares a density; all else is derived from it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Entry:
    title: str
    density: str  # as it should be typeset
    assume: tuple[str, ...] = ()
    support: str | None = "real"
    label: str = "y"
    prediction: str = "mu"


_NORMAL = r"\frac{1}{\sqrt{2\pi\sigma^2}}"
ALIASES = {"normal": "gaussian"}
CATALOGUE = {
    "gaussian": Entry(
        "Gaussian", _NORMAL + r"\exp(-\frac{(y-\mu)^2}{2\sigma^2})", ("sigma > 0",)
    ),
    "laplace": Entry("Laplace", r"\frac{1}{2b}\exp(-\frac{|y-\mu|}{b})", ("b > 0",)),
    "bernoulli": Entry("Bernoulli", "mu**y*(1 - mu)**(1 - y)", ("0 < mu < 1",), "binary"),
    "bernoulli_logit": Entry("Bernoulli (logit)", "exp(y*mu)/(1 + exp(mu))", (), "binary"),
    "categorical": Entry(
        "categorical",
        r"\mu_y",
        (r"\mu_k > 0", r"\sum_{k=1}^K \mu_k = 1"),
        r"y \in \{1, \dots, K\}",
    ),
    "multivariate_gaussian": Entry(
        "multivariate Gaussian",
        r"\frac{1}{\sqrt{(2\pi)^d \det\boldsymbol\Sigma}} \exp(-\frac12"
        r"(\mathbf y-\boldsymbol\mu)^\top \boldsymbol\Sigma^{-1} (\mathbf y-\boldsymbol\mu))",
        (
            r"\boldsymbol\mu \in \mathbb R^d",
            r"\boldsymbol\Sigma \in \mathbb R^{d \times d}",
            r"\boldsymbol\Sigma \succ 0",
        ),
        r"\mathbf y \in \mathbb R^d",
        label=r"\mathbf y",
        prediction=r"\boldsymbol\mu",
    ),
    "student_t": Entry(
        "Student t",
        "gamma((nu + 1)/2)/(gamma(nu/2)*sigma*sqrt(nu*pi))"
        "*(1 + (y - mu)**2/(nu*sigma**2))**(-(nu + 1)/2)",
        ("nu > 0", "sigma > 0"),
    ),
    "cauchy": Entry("Cauchy", "1/(pi*s*(1 + (y - mu)**2/s**2))", ("s > 0",)),
    "logistic": Entry("logistic", "exp(-(y - mu)/s)/(s*(1 + exp(-(y - mu)/s))**2)", ("s > 0",)),
    "hyperbolic_secant": Entry("hyperbolic secant", "1/(pi*s*cosh((y - mu)/s))", ("s > 0",)),
    "huber": Entry(
        "Huber",
        "1/(sigma*sqrt(2*pi)*erf(delta/(sigma*sqrt(2)))"
        " + 2*sigma**2/delta*exp(-delta**2/(2*sigma**2)))"
        "*exp(-1/sigma**2*Piecewise(((y - mu)**2/2, abs(y - mu) <= delta),"
        " (delta*(abs(y - mu) - delta/2), True)))",
        ("delta > 0", "sigma > 0"),
    ),
    "asymmetric_laplace": Entry(
        "asymmetric Laplace",
        "tau*(1 - tau)/b*exp(-1/b*Max(tau*(y - mu), (tau - 1)*(y - mu)))",
        ("0 < tau < 1", "b > 0"),
    ),
    "generalized_normal": Entry(
        "generalized normal", "p/(2*a*gamma(1/p))*exp(-(abs(y - mu)/a)**p)", ("a > 0", "p > 0")
    ),
    "epsilon_insensitive": Entry(
        "epsilon-insensitive",
        "1/(2*(b + epsilon))*exp(-Max(0, abs(y - mu) - epsilon)/b)",
        ("b > 0", "epsilon > 0"),
    ),
    "asymmetric_gaussian": Entry(
        "asymmetric Gaussian",
        "1/(sigma*sqrt(pi/2)*(1/sqrt(tau) + 1/sqrt(1 - tau)))"
        "*exp(-(y - mu)**2/(2*sigma**2)*Piecewise((tau, y >= mu), (1 - tau, True)))",
        ("0 < tau < 1", "sigma > 0"),
    ),
    "gumbel": Entry("Gumbel", "1/s*exp(-(y - mu)/s - exp(-(y - mu)/s))", ("s > 0",)),
    "uniform": Entry("uniform", "1/(2*a)", ("a > 0",), "mu - a <= y <= mu + a"),
    "gaussian_mixture": Entry(
        "Gaussian mixture",
        _NORMAL + r"((1-w)\exp(-\frac{(y-\mu)^2}{2\sigma^2})"
        r" + \frac{w}{k}\exp(-\frac{(y-\mu)^2}{2k^2\sigma^2}))",
        ("0 < w < 1", "sigma > 0", "k > 1"),
    ),
    "von_mises": Entry(
        "von Mises", "exp(kappa*cos(y - mu))/(2*pi*besseli(0, kappa))", ("kappa > 0",), "circle"
    ),
    "skew_normal": Entry(
        "skew-normal",
        "1/sqrt(2*pi*s**2)*exp(-(y - mu)**2/(2*s**2))*(1 + erf(a*(y - mu)/(s*sqrt(2))))",
        ("s > 0",),
    ),
    "lognormal": Entry(
        "log-normal",
        "1/(y*sigma*sqrt(2*pi))*exp(-(log(y) - log(mu))**2/(2*sigma**2))",
        ("mu > 0", "sigma > 0"),
        "positive",
    ),
    "exponential": Entry("exponential", "1/mu*exp(-y/mu)", ("mu > 0",), "positive"),
    "gamma": Entry(
        "gamma", "(k/mu)**k*(y**(k - 1)/gamma(k))*exp(-k*y/mu)", ("mu > 0", "k > 0"), "positive"
    ),
    "inverse_gaussian": Entry(
        "inverse Gaussian",
        "sqrt(lam/(2*pi*y**3))*exp(-lam*(y - mu)**2/(2*mu**2*y))",
        ("mu > 0", "lam > 0"),
        "positive",
    ),
    "weibull": Entry(
        "Weibull", "k/mu*(y/mu)**(k - 1)*exp(-(y/mu)**k)", ("mu > 0", "k > 0"), "positive"
    ),
    "beta": Entry(
        "beta",
        "gamma(phi)/(gamma(mu*phi)*gamma((1 - mu)*phi))"
        "*y**(mu*phi - 1)*(1 - y)**((1 - mu)*phi - 1)",
        ("0 < mu < 1", "phi > 0"),
        "unit",
    ),
    "poisson": Entry("Poisson", "mu**y*exp(-mu)/factorial(y)", ("mu > 0",), "counts"),
    "poisson_log": Entry("Poisson (log rate)", "exp(y*mu - exp(mu))/factorial(y)", (), "counts"),
    "binomial": Entry(
        "binomial",
        "binomial(m, y)*mu**y*(1 - mu)**(m - y)",
        ("0 < mu < 1", r"m \in \mathbb N^+"),
        r"y \in \{0, \dots, m\}",
    ),
    "negative_binomial": Entry(
        "negative binomial",
        "gamma(y + r)/(gamma(r)*factorial(y))*(r/(r + mu))**r*(mu/(r + mu))**y",
        ("mu > 0", "r > 0"),
        "counts",
    ),
    "geometric": Entry("geometric", "mu*(1 - mu)**(y - 1)", ("0 < mu < 1",), "positive-counts"),
    "zero_inflated_poisson": Entry(
        "zero-inflated Poisson",
        "Piecewise((w + (1 - w)*exp(-mu), y < 1), ((1 - w)*mu**y*exp(-mu)/factorial(y), True))",
        ("mu > 0", "0 < w < 1"),
        "counts",
    ),
}  # fmt: skip
