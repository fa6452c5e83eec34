"""LaTeX to PDF with the user's own pdflatex."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from symbolic_nll.errors import Error

SECONDS = 120


def pdflatex() -> str:
    if program := shutil.which("pdflatex"):
        return program
    raise Error(
        "a PDF needs pdflatex, which is not on the PATH. Install TeX Live, MacTeX or MiKTeX "
        "(on Debian or Ubuntu: apt install texlive-latex-recommended lmodern), "
        "or write .html, which needs no TeX"
    )


def compiled(source: bytes, beside: Mapping[str, bytes], inputs: Path | None = None) -> bytes:
    """The PDF. `beside` holds the files that the source names; TeX looks in `inputs` too."""
    environment = {"SOURCE_DATE_EPOCH": "0", **os.environ, "max_print_line": "1000"}
    if inputs:
        environment["TEXINPUTS"] = f"{inputs.resolve()}{os.pathsep}{os.getenv('TEXINPUTS', '')}"
    command = [pdflatex(), "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "handout.tex")
        for name, content in {page.name: source, **beside}.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).write_bytes(content)
        try:
            run = subprocess.run(
                [*command, "./" + page.name],
                cwd=scratch,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Error(f"pdflatex did not finish in {SECONDS} seconds") from None
        if run.returncode or not page.with_suffix(".pdf").exists():
            raise Error(f"pdflatex failed; write .tex to see the source\n{_complaint(run)}")
        return page.with_suffix(".pdf").read_bytes()


def _complaint(run: subprocess.CompletedProcess[str]) -> str:
    """TeX's first error and the line it stopped at, or else the end of what it said."""
    lines = (run.stdout + run.stderr).splitlines()
    errors = [line for line in lines if re.match(r"! (?! ==>|Emergency)|l\.[0-9]", line)]
    return "\n".join(f"  {line}" for line in errors[:2] or lines[-3:])
