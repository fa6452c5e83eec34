"""Pages that are written to draw a wrong verdict. Each one's last step is the one that matters."""

from pathlib import Path

import pytest

import symbolic_nll as nll

RELEASED = Path(__file__).parent / "released"
FALSE = {
    "an old result": r"Let $X \sim \text{Poisson}(a)$. Then $$E[X] = a$$"
    r" Let $X \sim \text{Exp}(a)$. Then $$E[X] = a$$",
    "an old problem": "Solve $$3x - 6 = 0$$ so $$x = 2$$ Next solve $$2x - 8 = 0$$ so $$x = 2$$",
    "a repeated slip": r"Let $$L = (y - w)^2$$ We get $$\frac{dL}{dw} = 2(y - w)$$"
    r" Again, $$\frac{dL}{dw} = 2(y - w)$$",
    "a quoted mistake": "A common mistake is $$(a+b)^2 = a^2 + b^2$$ But $$(a+b)^2 - a^2 = b^2$$",
    "a withdrawn condition": "For $u > 0$ we have $$|u| = u$$ In general, $$2|u| = 2u$$",
    "a second bound": r"Let $u \ge 0$. Then $$|u| = u$$ Let $u \le 0$. Then $$3|u| = 3u$$",
    "an event": "We stop when\n$$\nu > 3\n$$\nholds. We have $$|u| = u$$",
    "another subject": "The variance of $Z$ is constant. Hence $$E[Z^2] = E[Z]^2$$",
    "a prefix": r"Let $S$ be a skew symmetric matrix. Then $$S + S^\top = 2S$$",
    "one point": "At the crossing $$f(t) = g(t)$$ Therefore $$f(2t) = g(2t)$$",
    "one member": r"For the true class $$y_c = 1$$ Hence $$\sum_{c=1}^C y_c = C$$",
    "an instance": "Let $$h(x) = x^2 + x$$ Then $$h(3) = 13$$",
    "a restatement": "Let $$h(x) = (x + 2)^2$$ Then $$h(x) = x^2 + 4$$",
    "an estimate": r"Solve $$\frac{k}{p} - n = 0$$ which gives $$\hat p_{\text{ML}} = n/k$$",
    "a stray word": r"Taking the square root, $$\sqrt{u^2 + v^2} = u + v$$",
    "no unknown": r"A standard integral is $$\int_0^2 x \, dx = 0$$",
    "an update": r"Let $c > 0$. We repeat $$w = w - c g$$ Then $$(w - g)^2 = w^2 + g^2$$",
    "a null hypothesis": r"Under the null, $$m = m_0$$ The other mean is $$2(m - m_0) = 0$$",
    "a stationary point": "Let $$f(x) = x^3 - 3x$$ We set $$f'(x) = 0$$ Then $$f''(x) = 6x^3$$",
    "a scale": r"Let $X \sim \text{Gamma}(k, s)$ with scale $s$. Then $$E[X] = k/s$$",
    "another base": r"Logarithms are to base 2. Then $$\frac{d}{dp} \log p = \frac1p$$",
    "a drawn bound": "From\n$$\n-2x < 4\n$$\nwe get\n$$\nx < -2\n$$\n",
    "an answer with a new name": r"Let $$L(w) = (w - 3)^2$$ Its least value is $$L_{\min} = 3$$",
    "a named quantity": r"Let $Z \sim \text{Exp}(a)$. The variance of $Z$ is $$v = 1/a$$",
    "a cited rule": r"By Bayes' rule, $$p(a \mid b) = \frac{p(b \mid a) p(b)}{p(a)}$$",
    "a drawn value": "We solve $$x^2 = 4$$ Hence $$x = 3$$",
    "a drawn slope": "Let $$f(x) = x^3 + x$$ Differentiating, we get $$f'(x) = 0$$",
    "one direction": r"We solve $$x - 2 = 0$$ $$\iff x^2 - 4 = 0$$",
    "a changed name": r"Let $$L = w^2$$ Now $$L = L + w$$ Then $$\frac{dL}{dw} = 2w$$",
    "a name used again": "# One\nLet $$y = w x$$\n# Two\nHere $y \\in \\{0, 1\\}$. Then"
    r" $$\frac{\partial y}{\partial w} = x$$",
    "an old estimate": "# One\nLet $$\\hat w = s/t$$\n# Two\nThe condition is"
    r" $$t w + c w - s = 0$$ so $$\hat w = s/t$$",
    "a guard in words": r"For $i \ne j$, $$a_{ij} = 0$$ Hence $$\sum_{i=1}^n a_{ii} = 0$$",
    "a hedge": r"Let $Q$ be a nearly orthogonal matrix. Then $$Q^\top Q = I$$",
    "a mean as parameter": r"Let $X \sim \text{Exp}(m)$, where $m$ is the mean. $$E[X] = 1/m$$",
    "another pi": r"Let $\pi$ be the prior probability. Then $$\max(\pi, 1) = \pi$$",
    "another sigma": r"Write $\sigma$ for the ReLU. Then $$\sigma(-z) = 1 - \sigma(z)$$",
    "a drawn inequality": "Let $a > b$. Squaring, $$a^2 > b^2$$",
    "a drawn law": r"Let $X \sim N(0, 1)$. Then $$2X \sim N(0, 2)$$",
    "a closed form": "Let $a_{n+1} = 3a_n$. It follows that $$a_n = 3n$$",
    "a new frame": r"Let $u > 0$. Then $$|u| = u$$ Left of the origin, $$\sqrt{u^2} = u$$",
    "another law": r"Let $X \sim \text{Poisson}(a)$. Then $$E[X] = a$$"
    r" For the exponential distribution, $$\operatorname{Var}(X) = a$$",
    "an ended premise": r"Assume $E[X] = 0$. Then $$\operatorname{Var}(X) = E[X^2]$$"
    r" Without this, $$\operatorname{Var}(X) + E[X]^2 = E[X^2] + E[X]$$",
    "a name given in words": r"Let $r$ be the distance from $x$. Then $$\frac{d}{dx}(r x) = r$$",
    "a range in words": r"The density on the unit interval is $$f(x) = 1$$"
    r" Hence $$\int_0^2 f(x) dx = 2$$",
    "another subject of the formula": "Let $y = 3x + 1$, so that $$x = (y + 1)/3$$",
    "other words": "Let $L = (a + b)^2$. In other words, $$L = a^2 + b^2$$",
    "rows of an inequality": r"$$\begin{aligned} -2x &< 4 \\ x &< -2 \end{aligned}$$",
    "a matrix by its name": "Let $H$ and $J$ be Hessians. Then $$(H + J)^2 = H^2 + 2HJ + J^2$$",
    "points": r"Let $u$ and $v$ be points in the plane. Then $$(u \cdot v)^2 = |u|^2 |v|^2$$",
    "a complex number": r"Let $z \in \mathbb C$. Then $$|z|^2 = z^2$$",
    "a value that was defined": r"Let $$Z = \int_0^\infty e^{-2x} dx$$ Solution: $$Z = 2$$",
    "a withdrawal": "We no longer assume $u > 0$. $$|u| = u$$",
    "a law": r"Let $X \sim \text{Poisson}(a)$. Then $$P(X = 0) = e^{a}$$",
}
TRUE = {
    "a stated value": "Suppose that $m = 0$. Then $$(x - m)^2 + m = (x + m)^2 + m$$",
    "a second root": "We solve $$x^2 - 9 = 0$$ which gives $$x = 3$$ and also gives $$x = -3$$",
    "another example": "# One\nLet $$h(x) = x + 2$$\n# Two\nHere we have $$h(x) = x - 2$$",
    "another estimate": "The mean solves $$n m - s = 0$$ The unbiased one is $$m = s/(n - 1)$$",
    "a special point": "At the minimum we have $$(a - x)^2 + b = (a + x)^2 + b$$",
    "a transpose": r"Thus $$Q = (y - Xb)^t (y - Xb) = (y^t - b^t X^t)(y - Xb)$$",
    "a renamed constant": r"$$y = e^{kt + C} = e^C e^{kt} = C e^{kt}$$",
    "a chain to solve": "The two lines meet at $$2(x + 1) = 2x + 2 = 3x + 2$$",
    "an operation": "The score is $$J = a + b$$ Taking the negative, we get $$J = -a - b$$",
    "an absorbed constant": "$$J = -(x - m)^2 + C = -m^2 + 2xm + C$$",
    "a power of a mean": r"We have $$\operatorname{Var}(Z) = \mathbb E(Z - \mathbb E[Z])^2$$",
}


@pytest.mark.parametrize("kind", FALSE)
def test_a_false_step_fails_a_strict_check(write, kind):
    assert not nll.check(write(FALSE[kind])).steps[-1].passes


@pytest.mark.parametrize("kind", TRUE)
def test_a_true_page_raises_no_alarm(write, kind):
    steps = nll.check(write(TRUE[kind])).steps
    assert steps
    assert not {step.status for step in steps} & {"refuted", "unread"}


def test_an_equivalence_is_proved_in_both_directions(write):
    assert nll.check(write(r"We solve $$2x - 6 = 0$$ $$\iff 3x - 9 = 0$$")).steps[-1].passes


def test_a_theorem_does_not_use_what_its_proof_assumes(write):
    page = "**Theorem.** $$|u| = u$$\n\n**Proof.** Assume $u > 0$. Then it is clear. ∎"
    assert not nll.check(write(page)).steps[0].passes


def test_a_counterexample_that_words_could_explain_is_a_suspicion(write):
    page = r"Because $t$ is a multiple of $\pi$, $$T = \cos(x + t) = \cos(x - t)$$"
    report = nll.check(write(page))
    assert report
    assert report.steps[-1].as_dict()["suspicion"].startswith("false as it stands")
    assert "suspicion: false as it stands" in str(report)


@pytest.mark.parametrize(("power", "holds"), [("x", False), ("x^2", True)])
def test_a_name_that_hides_the_variable_of_a_proportion_is_unfolded(write, power, holds):
    page = f"Let\n\n$$\nu = 3x\n$$\n\nThen\n\n$$\nu x \\propto {power}\n$$\n"
    assert (nll.check(write(page)).steps[-1].status in ("proved", "conditional")) == holds


@pytest.mark.parametrize("path", sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def test_a_handout_of_the_first_release_passes_a_strict_check(path):
    steps = nll.check(path).steps
    assert len(steps) > 5
    assert all(step.passes for step in steps)
