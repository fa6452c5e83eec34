"""Every interface, on an input of the usual size and on one ten times as large."""

import re
import subprocess
import sys
from itertools import cycle

import symbolic_nll as nll
from benchmarks import inputs
from benchmarks.clock import COMMAND, process, seconds, shown
from symbolic_nll.models.catalogue import CATALOGUE

PYTEST = sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"


def startup(folder, seed):
    (folder / "test_other.py").write_text("def test_sum():\n    assert 1 + 1 == 2\n")
    sympy = process(sys.executable, "-c", "import sympy", runs=9)
    without = process(*PYTEST, "-p", "no:symbolic_nll", folder=folder, runs=9)
    jobs = {
        "`symbolic-nll --help`": ((COMMAND, "--help"), sympy, "`import sympy`"),
        "`symbolic-nll verify`": (
            (COMMAND, "verify", inputs.long_claim(seed, 2)),
            sympy,
            "`import sympy`",
        ),
        "another project's pytest run": (PYTEST, without, "the plugin turned off"),
    }
    yield "Whole process", "Time", "Against", "Ratio"
    for name, (words, peer, peer_name) in jobs.items():
        taken = process(*words, folder=folder, runs=9)
        yield name, shown(taken), f"{peer_name}, {shown(peer)}", f"{taken / peer:.2f}"


def sizes(folder, seed):
    def written(make, count):
        path = folder / f"{make.__name__}-{count}.md"
        path.write_text(make(seed, count), "utf-8")
        return path

    def derive_words(count):
        density, assume = inputs.density(seed, count)
        return COMMAND, "derive", density, *(f"--assume={each}" for each in assume)

    def derive(count):
        density, assume = inputs.density(seed, count)
        return nll.derive(density, assume=assume)

    models, page = list(CATALOGUE), folder / "page.tex"
    jobs = [  # name, the usual size, and the time for a size
        (
            "`nll.verify`, terms",
            50,
            lambda n: seconds(lambda: nll.verify(inputs.long_claim(seed, n)), 3),
        ),
        (
            "`symbolic-nll verify`, terms",
            50,
            lambda n: process(COMMAND, "verify", inputs.long_claim(seed, n), runs=3),
        ),
        ("`nll.derive`, parameters", 1, lambda n: seconds(lambda: derive(n), 3)),
        ("`symbolic-nll derive`, parameters", 1, lambda n: process(*derive_words(n), runs=3)),
        ("`nll.check`, steps", 300, lambda n: seconds(lambda: nll.check(written(inputs.notes, n)))),
        (
            "`nll.check`, definitions",
            100,
            lambda n: seconds(lambda: nll.check(written(inputs.definitions, n)), 3),
        ),
        (
            "`symbolic-nll check`, steps",
            30,
            lambda n: process(COMMAND, "check", written(inputs.notes, n)),
        ),
        (
            "`pytest --nll`, steps",
            30,
            lambda n: process(*PYTEST, "--nll", written(inputs.notes, n), folder=folder),
        ),
        (
            "`nll.write_handout` to .tex, models",
            3,
            lambda n: seconds(lambda: nll.write_handout(models[:n], page)),
        ),
        (
            "`symbolic-nll handout` to .tex, models",
            3,
            lambda n: process(COMMAND, "handout", *models[:n], "-o", page),
        ),
        (
            "`symbolic-nll handout` to .html, models",
            3,
            lambda n: process(COMMAND, "handout", *models[:n], "-o", page.with_suffix(".html")),
        ),
    ]
    nll.write_handout("laplace", page)  # imports are timed with the commands
    yield "Interface", "Usual size", "Time", "Ten times the size", "Ratio"
    for name, size, timed in jobs:
        small, large = timed(size), timed(10 * size)
        yield name, str(size), shown(small), shown(large), f"{large / small:.1f}"
    yield "Explorer: a slider moves", "2 models", shown(_slider()), "", ""
    memory = [_peak_megabytes("check", written(inputs.notes, n)) for n in (300, 3000)]
    yield "`symbolic-nll check`, memory", "300", *(f"{m:.0f} MB" for m in memory), ""


def _slider():
    panel, steps = nll.explore("gaussian", compare="laplace"), cycle((0.3, -0.3))

    def move():
        panel.outlier.value += next(steps)

    return sorted(seconds(move) for _ in range(11))[5]


def _peak_megabytes(*words):
    """Linux's high-water mark, since a child's rusage starts from its parent's."""
    script = "import sys, symbolic_nll.cli as c; c.main(); print(open('/proc/self/status').read())"
    status = subprocess.check_output([sys.executable, "-c", script, *map(str, words)], text=True)
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
