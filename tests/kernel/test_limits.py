"""Past a limit the answer is a refusal, in a process whose memory is capped."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from symbolic_nll import verify

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
from symbolic_nll import verify
claim, *assumptions = sys.stdin.read().split(";;")
verdict = verify(claim, assumptions)
print(verdict.status, verdict.reason)
"""
DOUBLING = ";;".join(f"a_{{{k}}} = a_{{{k - 1}}}^2 + \\sin(a_{{{k - 1}}})" for k in range(1, 60))


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("10^{10^{10}} = 1", "bits"),
        ("(10^9)! = 1", "Gamma argument"),
        ("x+" * 60_000 + "x = 1", "longer than"),
        ("(" * 5000 + "x" + ")" * 5000 + " = x", "nested"),
        ("x" + "/x" * 5000 + " = 1", "nested"),
        ("9" * 5000 + " = 1", "digits"),
        ("(a+b+c+d+x+y)^{500} = (y+x+d+c+b+a)^{500}", "limit"),
        (f"a_{{59}} = 0;;{DOUBLING}", "limit"),
        (r"\frac{d^{8}}{dx^{8}}" * 3 + r"\tanh(\tanh x) = 0", "limit"),
    ],
    ids=lambda value: value[:16],
)
def test_a_huge_claim_is_refused_with_the_limit_named(claim, words):
    command = [sys.executable, "-c", CAPPED]
    run = subprocess.run(command, input=claim, capture_output=True, text=True, timeout=120)
    assert run.stdout.startswith(("undecided", "unread", "tested")), run.stdout + run.stderr
    assert words in run.stdout


def test_a_long_claim_below_the_limits_is_proved():
    terms = [f"(x_{{{k}}} + {k})^2" for k in range(1, 1001)]
    assert verify(" + ".join(terms) + " = " + " + ".join(reversed(terms)))


def test_threads_get_the_same_verdicts():
    claims = [r"\log(e^a + e^b) = a + \log(1 + e^{b-a})", r"\sqrt{x^2} = x", r"e^x \ge 1 + x"] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(verify, claims)) == list(map(verify, claims))
