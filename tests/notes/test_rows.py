import pytest

from symbolic_nll.notes.reading.rows import chains
from symbolic_nll.notes.reading.text import Text


def cut(display):
    found = chains(Text(display, range(len(display))))
    return [[" ".join(member.string.split()) for member in chain.members] for chain in found]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"a &= b \\ &= c \; .", [["a", "b", "c"]]),
        (r"a & = & b \nonumber \\[2pt] & = & c \label{x}", [["a", "b", "c"]]),
        (r"a =& b \\ =& c", [["a", "b", "c"]]),
        (r"&a \\ &= b", [["a", "b"]]),
        (r"a = \\ = b", [["a", "b"]]),
        (r"a &= b \\ &\quad + c \\ &= d", [["a", "b + c", "d"]]),
        (r"a &= b \\ &- c = d", [["a", "b - c", "d"]]),
        (r"a &= b - \\ &- c", [["a", "b - c"]]),
        (r"a &= b \\ -c &= d", [["a", "b"], ["-c", "d"]]),
        (r"a &= [b \\ &+ c] = d", [["a", r"[b \\ &+ c]", "d"]]),
        (r"a &= (b \\ &= c \\ &= d", [["a", "(b", "c", "d"]]),
        (r"a &= b \\ & {\color{red} {\color{blue} {}\times c}}", [["a", r"b \times c"]]),
        (r"a = x^{\color{red} -1}", [["a", "x^{ -1}"]]),
        (r"a &= b & c &= d", [["a", "b"], ["c", "d"]]),
        (r"a = b, \quad c = d", [["a", "b"], ["c", "d"]]),
        (r"a = b \text{ and } c = d", [["a", "b"], ["c", "d"]]),
        (r"a = b \iff c = d", [["a", "b"], ["c", "d"]]),
        (r"a, b > 0", [["a, b", "0"]]),
        (r"a &= b && \text{since } x = 1 \\ &= c", [["a", "b", "c"], ["x", "1"]]),
        (r"a &= b \quad \text{(by parts)} \\ &= c", [["a", "b", "c"]]),
        (r"a &= b \tag*{\why{$x = {y}$}} \\ &= c", [["a", "b", "c"]]),
        (r"a = b + \text{const}", [["a", r"b + \text{const}"]]),
        (r"a \overset{(1)}{=} b {=} c", [["a", "b", "c"]]),
        (r"\sum_{i=1}^n p(x=i) = 1", [[r"\sum_{i=1}^n p(x=i)", "1"]]),
        (r"\begin{array}{rcl} a &=& b \\ &=& c \end{array}", [["a", "b", "c"]]),
        (
            r"a = \begin{cases} 1 & x = 0 \\ 2 & x > 0 \end{cases}",
            [["a", r"\begin{cases} 1 & x = 0 \\ 2 & x > 0 \end{cases}"]],
        ),
    ],
)
def test_a_display_is_cut_into_chains(display, expected):
    assert cut(display) == expected


def test_members_remember_where_they_stood():
    display = r"a &= b \\ &\quad + c"
    (chain,) = chains(Text(display, range(len(display))))
    assert [display[origin] for origin in chain.members[1].origins[::4]] == ["b", "c"]
