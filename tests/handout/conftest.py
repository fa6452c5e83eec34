import shutil
import subprocess

import pytest

from symbolic_nll import Derivation, derive
from symbolic_nll.models.catalogue import CATALOGUE


@pytest.fixture
def typeset():
    """Compile a .tex file with stock pdflatex, and give the text on its pages."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdflatex and pdftotext")

    def run(source):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-jobname=out"]
        done = subprocess.run([*command, source.name], cwd=source.parent, capture_output=True)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
        assert "Overfull" not in log
        pages = source.with_name("out.pdf")
        return subprocess.check_output(["pdftotext", pages, "-"], encoding="utf-8")

    return run


@pytest.fixture(scope="session", params=["compact", "stepwise"])
def catalogue(request):
    """The arguments that put every built-in model in one handout, at each pace."""
    results = [derive(name, pace=request.param) for name in CATALOGUE]
    return {"sources": results, "pace": request.param, "figures": False}


@pytest.fixture
def proof():
    d = Derivation("Two logarithms", assume=["a > 0", "b > 0"])
    d.define(r"u = \log(a b^2)", show=False).say("Start from $u$.")
    d.start("u").equals(r"\log(a b^2)", "the definition")
    d.equals(r"\log a + \log(b^2)", "a product becomes a sum")
    d.equals(r"\log a + 2\log b", "the power comes down", labels={r"\log a": "constant"})
    return d.claim(r"u - \log a = 2 \log b", "rearrange", role="result")
