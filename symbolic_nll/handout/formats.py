"""A document through the template of one format."""

import base64
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from symbolic_nll.errors import Error
from symbolic_nll.handout.document import Document
from symbolic_nll.handout.mathml import mathml
from symbolic_nll.handout.words import html_words, tex_words
from symbolic_nll.proof.views import markdown_words, plain_words

_TEMPLATES = "symbolic_nll.templates"


@dataclass(frozen=True, slots=True)
class Format:
    template: str
    words: Callable[[str], str]
    page: float  # the width of a line in em
    pictures: str  # the format of the files that it names for its figures, if it names any
    one_file: bool  # whether the figures go inside it


FORMATS = {
    ".tex": Format("handout.tex.j2", tex_words, 42, "pdf", one_file=False),
    ".pdf": Format("handout.tex.j2", tex_words, 42, "pdf", one_file=True),
    ".html": Format("handout.html.j2", html_words, 42, "", one_file=True),
    ".md": Format("handout.md.j2", markdown_words, 42, "svg", one_file=False),
}
FRAGMENT_PAGE = 32.0  # the narrowest line of LaTeX's standard classes


def render(
    document: Document,
    form: Format,
    *,
    fragment: bool = False,
    template: Path | None = None,
    folder: str = "",
) -> str:
    """`folder` is where the page will find its figures."""
    loaders: list[jinja2.BaseLoader] = [jinja2.PackageLoader(_TEMPLATES, "")]
    if template:
        loaders.append(jinja2.FileSystemLoader(template.parent))
    environment = jinja2.Environment(
        # LaTeX is full of Jinja's usual delimiters.
        "<%", "%>", "<<", ">>", "<#", "#>",
        loader=jinja2.ChoiceLoader(loaders),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # Whatever a template prints is escaped for this format, unless it is marked `safe`.
        autoescape=True,
        finalize=lambda text: text if isinstance(text, Markup) else Markup(form.words(str(text))),
    )  # fmt: skip
    environment.filters["mathml"] = lambda latex, **how: Markup(mathml(latex, **how))
    environment.filters["plain"] = lambda text: escape(plain_words(text))
    environment.filters["base64"] = lambda data: Markup(base64.b64encode(data).decode())
    environment.globals["font"] = lambda face: (
        files(_TEMPLATES).joinpath(f"fonts/{face}.woff2").read_bytes()
    )
    values = {"document": document, "fragment": fragment, "folder": folder}
    if template is None:
        return environment.get_template(form.template).render(values)
    source = template.read_bytes()
    try:
        return environment.from_string(source.decode("utf-8-sig")).render(values)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next(
            (f":{f.lineno}" for f in frames if f.filename in ("<template>", "<unknown>")), ""
        )
        raise Error(f"{template}{line}: {error}") from error
