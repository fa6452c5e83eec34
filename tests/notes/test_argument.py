import pytest

import symbolic_nll as nll


def rows(*lines):
    return "$$\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}$$\n"


class TestDefinitions:
    def test_a_definition_is_carried_forward_and_not_counted_as_proved(self, statuses):
        assert statuses("$$r = y - m$$ $$r^2 = y^2 - 2ym + m^2$$") == "definition proved"

    def test_a_function_is_applied_to_other_arguments(self, statuses):
        assert statuses("$$f(x) = x^2$$ $$2 f(a+1) = 2a^2 + 4a + 2$$") == "definition proved"

    def test_an_indexed_name_holds_for_every_index(self, statuses):
        text = r"$$r_i = y_i - c$$ $$\sum_{j=1}^n r_j = \sum_{j=1}^n y_j - nc$$"
        assert statuses(text) == "definition proved"

    def test_a_where_applies_to_the_display_before_it(self, statuses):
        assert statuses("$$2s + 2 = 2(a + b + 1)$$ where $s = a + b$.") == "proved"

    def test_densities_of_different_variables_are_different_functions(self, statuses):
        assert statuses("$$p(x) = 2x$$ $$p(y) + 1 = 2y + 1$$") == "definition conditional"

    def test_a_name_that_hides_the_variable_is_not_taken_for_a_constant(self, statuses):
        text = r"$$u = 3x$$ $$\frac{d}{dx} (u + x) + a = 1 + a$$"
        assert "proved" not in statuses(text)

    def test_the_derivative_of_an_unknown_is_not_zero(self, statuses):
        assert "proved" not in statuses(r"$$1 + \frac{\partial L}{\partial w} = 1$$")

    def test_a_derivative_is_taken_through_definitions(self, statuses):
        text = r"$z = wx$ $$L = (z - y)^2$$ $$\frac{\partial L}{\partial w} = 2(z SIGN y)x$$"
        assert statuses(text.replace("SIGN", "-")) == "definition proved"
        assert statuses(text.replace("SIGN", "+")) == "definition refuted"

    def test_a_name_stated_again_is_a_new_case(self, statuses):
        text = "$$L = (y-m)^2$$ Another is $$L = |y-m|$$ $$2L = 2|m-y|$$"
        assert statuses(text) == "definition definition proved"

    def test_a_name_derived_again_is_a_claim(self, statuses):
        text = "$$L = (y-m)^2$$ Expanding gives $$L = y^2 SIGN 2ym + m^2$$"
        assert statuses(text.replace("SIGN", "-")) == "definition proved"
        assert statuses(text.replace("SIGN", "+")) == "definition refuted"

    def test_definitions_bind_late(self, statuses):
        text = "$$q = a^2$$ $$L = q + 1$$ $$L = a^2 + 1$$ Let $$q = a^4$$ Then $$L = a^4 SIGN 1$$"
        assert statuses(text.replace("SIGN", "+")).endswith("proved definition proved")
        assert statuses(text.replace("SIGN", "-")).endswith("proved definition refuted")

    def test_a_repeated_definition_is_not_proved(self, statuses):
        assert statuses("$$L = a + b$$ Recall $$L = a + b$$") == "definition definition"

    def test_an_unread_definition_retires_the_old_one(self, statuses):
        text = r"$$L = a$$ $$L = \unknown{a}$$ $$2L = a + a$$"
        assert statuses(text) == "definition unread undecided"

    def test_an_update_defines_nothing(self, statuses):
        assert statuses(r"$$w = w - g$$ $$w + g = g + w$$") == "definition proved"


class TestConditions:
    def test_a_sign_comes_from_inline_maths(self, statuses):
        assert statuses(r"$$\sqrt{s^2} = s$$") == "conditional"
        assert statuses(r"Let $s > 0$. $$\sqrt{s^2} = s$$") == "proved"

    def test_a_range_from_an_earlier_section_is_only_supposed(self, statuses):
        labels, step = r"Let $y \in \{0,1\}$.", "$$1 + y^2 = 1 + y$$"
        assert statuses(f"{labels} {step}") == "proved"
        assert statuses(f"{labels}\n# Next\n{step}") == "conditional"

    def test_a_later_condition_replaces_one_that_it_contradicts(self, statuses):
        assert statuses("Let $a > 0$. Now let $a < 0$. $$|a| + a = 0$$") == "proved"

    def test_a_value_named_in_passing_does_not_prove_a_slip(self, statuses):
        text = "At $b = 0$ all is well." + rows("f &= (a+b)^2", "&= a^2 - 2ab + b^2")
        assert statuses(text) == "definition refuted"

    def test_matrices_are_inferred_and_do_not_commute(self, statuses):
        assert statuses("$$(AB)^T = B^T A^T$$") == "proved"
        assert "proved" not in statuses("$$(AB)^T = A^T B^T$$")

    def test_what_is_constant_is_supposed_unless_it_is_said(self, statuses):
        assert statuses("$$2 + E[aX + b] = aE[X] + b + 2$$") == "conditional"
        assert statuses("For constants $a, b$, $$2 + E[aX + b] = aE[X] + b + 2$$") == "proved"
        assert "proved" not in statuses("$$2 + E[XY] = E[X] E[Y] + 2$$")


class TestEquations:
    def test_each_row_follows_from_the_one_above(self, statuses):
        text = rows(
            r"0 &= \frac{k}{p} - \frac{n-k}{1-p}", r"k(1-\hat p) &= (n-k)\hat p", r"\hat p &= k/n"
        )
        assert statuses("Let $n > 0$." + text).split()[1:] == ["proved", "proved"]

    def test_a_row_that_does_not_follow_is_refuted_and_the_next_is_judged_from_it(self, statuses):
        text = rows("2x + b &= c", "2x &= c + b", "x &= (c + b)/2")
        assert statuses(text).split()[1:] == ["refuted", "proved"]

    def test_an_arrow_joins_rows_too(self, statuses):
        assert statuses(r"$$ax + b = c \implies ax = c + b$$").endswith("refuted")

    def test_the_rows_of_a_system_are_not_chained(self, statuses):
        assert "refuted" not in statuses(rows("x + y + z &= 6", "x - y + z &= 2", "x + y - z &= 0"))

    def test_dropping_a_factor_is_no_slip(self, statuses):
        assert "refuted" not in statuses(rows("0 &= x(x - a)", "0 &= x - a", "x &= a"))

    def test_bare_objectives_form_a_chain_across_unread_ones(self, statuses):
        text = r"""$$\arg\max_c -\sum_{i=1}^n (y_i - c)^2$$ $$\arg\min_c \unknown$$
            $$\arg\min_c \frac1n \sum_{i=1}^n (y_i - c)^2$$"""
        assert statuses(text).endswith("proved")


class TestTheorems:
    PAGE = "**Theorem.** Then $$T = a^2 SIGN b^2$$\n**Proof.** We have\n"

    def test_a_theorem_is_checked_against_its_proof(self, statuses):
        text = self.PAGE + rows("T &= (a+b)(a-b)", "&= a^2 - b^2")
        assert statuses(text.replace("SIGN", "-")) == "proved definition proved"
        assert statuses(text.replace("SIGN", "+")) == "refuted definition proved"

    def test_a_proof_with_a_gap_proves_nothing(self, statuses):
        text = self.PAGE.replace("SIGN", "-") + rows("T &= u + v", "&= a^2 - b^2")
        assert statuses(text) == "undecided definition undecided"

    def test_a_theorem_does_not_prove_itself(self, statuses):
        assert "proved" not in statuses(self.PAGE.replace("SIGN", "-") + "$$T = a^2 - b^2$$")


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("n p (1 - p)", "n p q", "p + q = 1"),
        (r"\sum_{i=1}^n y_i^2", r"\sum_{i=1}^n y_i", "y_i ∈ {0, 1}"),
        (r"\sum_{k=1}^K w_k (c + w_k)", r"c + \sum_{k=1}^K w_k^2", "w_k = 1"),
        (r"x \log 8", "3x", "base"),
        ("x / 3", "0.33 x", "rounding"),
    ],
)
def test_what_an_author_may_leave_unsaid_raises_no_alarm(write, before, after, reason):
    step = nll.check(write(rows(f"T &= {before}", f"&= {after}"))).steps[1]
    assert step.status == "undecided"
    assert reason in step.verdict.reason


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("(a + b)^2", "a^2 + b^2"),
        (r"\log(2 \pi \sigma^2)", r"\log 2 + \log \pi + \log \sigma"),
        (r"\sum_{i=1}^n (x_i - c)", r"\left(\sum_{i=1}^n x_i\right) - c"),
        ("a + c - (b + c)", "a + b"),
        (r"E[(X - c)^2]", r"E[X - 2cX + c^2]"),
        (r"\sum_{i=1}^n (x_i - \bar x)^2", r"\sum_{i=1}^n x_i^2 + n \bar x^2"),
        ("MSE (a + 1)", "a MSE - MSE"),
    ],
)
def test_a_slip_within_a_chain_is_refuted(statuses, before, after):
    assert statuses(rows(f"T &= {before}", f"&= {after}")) == "definition refuted"


def test_a_formula_quoted_as_wrong_is_left_alone(statuses):
    assert statuses("Beware: $(a+b)^2 = a^2 + b^2$ is false.") == ""


class TestComments:
    def test_assume_and_define(self, statuses):
        text = r"<!-- nll: assume s > 0 --> <!-- nll: define v = s^2 --> $$\sqrt{v} = s$$"
        assert statuses(text) == "proved"

    def test_what_is_given_is_never_replaced(self, statuses):
        assert statuses("$$L = a - b$$ $$2L = 2a + 2b$$", assume="L = a + b") == "refuted proved"

    def test_reset_forgets(self, statuses):
        text = "% nll: define v = 2s\n% nll: reset\n\\[ v + 1 = 2s + 1 \\]"
        assert statuses(text, "n.tex") == "undecided"

    def test_ignore_skips_a_display_or_a_row(self, write):
        text = "\n".join([
            "% nll: ignore", r"\[ (a+b)^2 = a^2 - 2ab + b^2 \]",
            r"\begin{align} 2(a + b) &= 2a + 2b \\", r"&= 2a - 2b \\ % nll: ignore",
            r"&= 2(a - b) \end{align}",
        ])  # fmt: skip
        report = nll.check(write(text, "n.tex"))
        assert [step.place.line for step in report.steps] == [3, 5]
        assert report.summary["ignored"] == 2

    @pytest.mark.parametrize(
        "comment", ["asume a > 0", "assume (a > 0", "define a > 0", "assume", ""]
    )
    def test_a_comment_that_cannot_be_followed_is_an_error_at_its_line(self, write, comment):
        (error,) = nll.check(write(f"$$a = b$$\n<!-- nll: {comment} -->")).errors
        assert error.startswith("notes.md, line 2: ")

    def test_contradictory_assumptions_are_an_error(self, write):
        with pytest.raises(nll.AssumptionError):
            nll.check(write("$$a = b$$"), assume=["c > 0", "c < 0"])


@pytest.mark.parametrize(
    "text",
    [
        "The lower limit is $$c = m - z s$$ and so the upper limit is $$c = m + z s$$",
        r"$$T = \mathrm{Var}(X - Y) = \mathrm{Var}(X + Y)$$",
        r"$$T = p(x, z) = p(x \mid z) p(z) = p(z \mid x) p(x)$$",
        r"For small $x$, $$T = \log(1 + x) = x - x^2/2$$",
        r"When $i = j$, $$D = s_i - s_i s_j = s_i (1 - s_i) + 0 s_j$$",
        r"$$T = \sum_{i=1}^n e_i y_i + \sum_{i=1}^n y_i^2 = \sum_{i=1}^n (e_i^2 + y_i^2)$$",
        r"For a matrix $A$, $$T = c^n \det(A) + n = \det(cA) + n$$",
        "$$K = k(x - y) = k(y - x)$$",
        "$$F(x) = G(x)$$ $$T = H(x, a - b) = H(x, b - a)$$",
        r"$$T = \exp((it)^2 + it) = \exp(it - t^2)$$",
        "As it is negative, $$T = |x| + 2x^2 = -x + 2x^2$$",
        r"$$\arg\min_w (y - w)^2 + w^2$$ Or: $$\arg\min_w (y - w)^2 + |w|$$",
        r"$$1 - 2x + x^2 = 1 + 2x + x^2 \implies x = 0$$",
        "Thus the boundary is $$(x - a)^2 + 1 = (x + a)^2 + 1$$",
        r"$$P = \frac13 = 33\%$$",
        r"$$A = \int (x+1) dx = \frac{(x+1)^2}{2} = \frac{x^2}{2} + x$$",
        r"For a unit vector, $$T = u^T x - 2 u^T y + u^T y u^T u = u^T x - u^T y$$",
        r"$$T = u^T u + 2 u^T v + v^T v = u^T u + v^T v$$",
        "For a fair coin, $$V = p(1-p) + p = p^2 + p$$",
        "$$V = p(1-p) + p = p^2 + p$$ as the coin is fair.",
        r"By its defining equation, $$T = c \cdot c^2 = c (c + 1) + 0$$",
        r"Replacing $t$ by $-t$, $$M = e^{mt + t^2} = e^{-mt + t^2}$$",
        r"They are perpendicular, $$a = b$$ and so $$D = \|u + v\|^2 = \|u - v\|^2$$",
        r"$$T = \sum_{i=1}^n E[X_i] = n E[X_i]$$",
        r"$$T = \int_0^1 x^a g(1 - x) dx = \int_0^1 (1 - x)^a g(x) dx$$",
        "# Stirling\n$$L = \\log n! = n \\log n - n$$",
        r"Dropping constants, $$L = \log(2\pi) + x^2 = x^2$$",
    ],
)
def test_what_is_false_as_read_but_not_as_meant_raises_no_alarm(statuses, text):
    assert set(statuses(text).split()) & {"refuted", "unread"} == set()


def test_a_member_between_two_equal_ones_is_wrong_whatever_the_words_say(statuses):
    text = "For a fair coin, $$V = p(1-p) = p + p^2 = p - p^2$$"
    assert statuses(text).startswith("definition refuted")


@pytest.mark.parametrize(
    "claim",
    [
        r"p(x, y) = p(y \mid x) p(x)",
        r"p(a \mid y, m) = \frac{p(y \mid a, m) p(a \mid m)}{p(y \mid m)}",
        r"p(y) = \int p(y \mid z) p(z) dz",
        r"\sum_x \sum_y p(x, y) \log p(y) = \sum_y p(y) \log p(y)",
        r"2 p(x, y) = 2 p(y, x)",
        r"\prod_{i=1}^n e^{-y_i} \cdot c = c e^{-\sum_{i=1}^n y_i}",
        r"\sum_{i=1}^k p_i (a_i + c) = \sum_{i=1}^k p_i a_i + c",
        r"2 \sigma_X \sigma_Y = 2 \sqrt{\mathrm{Var}(X)} \sqrt{\mathrm{Var}(Y)}",
        r"\sum_{i=1}^n (x_i - \bar x)(x_i + y_i - \bar x - \bar y) = (n - 1)(s_x^2 + s_{xy})",
        r"2 \det(cA) = 2 c^n \det(A)",
    ],
)
def test_what_holds_in_a_customary_reading_is_conditional(statuses, claim):
    assert statuses(f"$${claim}$$") == "conditional"


@pytest.mark.parametrize(
    "claim",
    [
        r"2 p(x \mid y) = 2 p(y \mid x)",
        r"p(x' \mid x) p(x) = p(x \mid x') p(x')",
        r"p(j \mid i) p(i) = p(i \mid j) p(j)",
        r"\sum_y p(x \mid y) = p(x)",
        r"2 \int_A p(x) dx = 2",
        r"\int_0^1 p(x, y) dx = p(y)",
        r"\sum_x x p(x, y) = x p(y)",
    ],
)
def test_the_rules_of_probability_prove_no_more_than_they_should(statuses, claim):
    assert statuses(f"$${claim}$$") == "undecided"


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (r"$$T = \int_A (ax + b) f(x) dx = a \int_A x f(x) dx @ b \int_A f(x) dx$$", "+", "-"),
        (r"$$x \sim \mathrm{Law}(m)$$ $$T = E[c (x - m)^2 + c] = c E[(x - m)@] + c$$", "^2", ""),
        (
            r"$$T = E_q[\log \frac{p(z)}{p(z \mid x)}] = E_q[\log p(z) @ \log p(z \mid x)]$$",
            "-",
            "+",
        ),
        (r"$$T = E[(aX + b)^2] = E[a^2 X^2 + 2abX + @^2] = E[(b + aX)^2]$$", "b", "a"),
        (r"$$T = \sum_{i=1}^n (q_i - p_i) = \sum_{i=1}^n q_@ - \sum_{i=1}^n p_i$$", "i", "j"),
    ],
)
def test_a_slip_is_flagged_among_terms_that_cannot_be_evaluated(
    statuses, write, text, right, wrong
):
    assert set(statuses(text.replace("@", right)).split()) <= {
        "definition",
        "proved",
        "conditional",
    }
    steps = nll.check(write(text.replace("@", wrong))).steps
    assert any(step.status == "refuted" or step.suspicion for step in steps)


def test_a_size_that_was_given_is_not_supposed_to_be_another(statuses):
    text = r"Let $A \in \mathbb{R}^{n \times n}$. $$T = 2\det(cA) = 2 c^p \det(A)$$"
    assert statuses(text) == "definition undecided"


def test_integrals_with_no_closed_form_are_compared_by_their_integrands(statuses):
    text = r"$$T = \int_0^x e^{c/2 - t^3} dt = e^{HALF} \int_0^x e^{-t^3} dt$$"
    assert statuses(text.replace("HALF", "c")) == "definition refuted"
    assert "refuted" not in statuses(text.replace("HALF", "c/2"))


def test_a_variable_hidden_past_the_depth_limit_is_still_not_a_constant(statuses):
    chain = "".join(f"$$a_{{{k + 1}}} = 2 a_{{{k}}}$$" for k in range(20))
    text = rf"$$a_0 = 3x$$ {chain} $$1 + \frac{{d}}{{dx}} (a_{{20}} + x) = 2$$"
    assert "proved" not in statuses(text)


def test_a_fault_of_ours_costs_one_step_and_says_so(write, monkeypatch):
    monkeypatch.setattr("symbolic_nll.notes.argument.Obligations", lambda *_: 1 / 0)
    (step,) = nll.check(write("$$2a = a + a$$")).steps
    assert step.status == "undecided"
    assert "please report" in step.verdict.reason
