"""Models, results and derivations, in any mix, to one file."""

import ast
import os
import re
import traceback
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from symbolic_nll.errors import Error
from symbolic_nll.handout import tex
from symbolic_nll.handout.document import Sheet, Style, compose
from symbolic_nll.handout.formats import FORMATS, FRAGMENT_PAGE, Format, render
from symbolic_nll.handout.saving import save
from symbolic_nll.proof.derivation import Derivation, load

if TYPE_CHECKING:
    from symbolic_nll.handout.drawing import Figure

Source = Any  # a .py file, whatever `derive` takes, a Derivation, or anything with a `.derivation`


def write_handout(
    sources: Iterable[Source] | Source,
    path: str | os.PathLike[str],
    *,
    title: str | None = None,
    pace: str = "compact",
    sheet: Sheet = "handout",
    figures: "bool | Sequence[Figure] | None" = None,
    fragment: bool = False,
    template: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Any,
) -> list[Derivation]:
    """Write .tex, .pdf, .html or .md, and return the derivations that are in it.

    `pace` and `options` go to `derive`. By default the models among the sources get their figures
    where these fit inside the file; .tex and .md keep theirs in a folder, and only on request.
    Without `force`, a file is replaced only if it is one of ours that nobody has edited.
    """
    path, own = Path(path), None if template is None else Path(template)
    form = format_of(path, fragment=fragment)
    if sheet not in get_args(Sheet) or pace not in ("compact", "stepwise"):
        raise Error("sheet is handout, worksheet or solutions, and pace is compact or stepwise")
    if own and os.path.realpath(own) == os.path.realpath(path):
        raise Error(f"{path} is the template; write the handout to another file")
    several = isinstance(sources, Iterable) and not isinstance(sources, str)
    sources = [*sources] if several else [sources]
    found = [item for source in sources for item in _resolved(source, pace=pace, **options)]
    if title is None and len(sources) == 1 and is_file(sources[0]) and len(found) > 1:
        title = _title_of(Path(sources[0]))
    derivations = [getattr(item, "derivation", item) for item in found]
    models = [item.model for item in found if getattr(item, "model", None)]
    if figures is True or (figures is None and models and form.one_file):
        figures = _drawn(models, required=figures is True)
    figures = figures or ()
    if not derivations and not figures:
        raise Error("there is nothing to put in the handout")

    style = Style(FRAGMENT_PAGE if fragment else form.page, sheet, colour=pace == "stepwise")
    document = compose(title, derivations, figures, style)
    folder = re.sub(r"[^\w-]", "-", path.stem) + "-figures"
    text = render(document, form, fragment=fragment, template=own, folder=folder)
    page = text.encode(errors="replace")
    pictures = {
        f"{folder}/{number}.{form.pictures}": figure.image(form.pictures)
        for number, figure in enumerate(figures if form.pictures else (), 1)
    }
    if form is FORMATS[".pdf"]:
        save({path: tex.compiled(page, pictures, own and own.parent)}, force=force)
    else:
        beside = {path.parent / name: picture for name, picture in pictures.items()}
        save({**beside, path: page}, force=force)
    return derivations


def format_of(path: Path, *, fragment: bool = False) -> Format:
    """The format that the name asks for, if it can be written here."""
    form = FORMATS.get(path.suffix.lower())
    if form is None:
        raise Error(f"{path}: the name of a handout ends in one of {', '.join(FORMATS)}")
    if form is FORMATS[".pdf"]:
        if fragment:
            raise Error("a PDF cannot be a fragment; write .tex")
        tex.pdflatex()
    return form


def is_file(source: Source) -> bool:
    return isinstance(source, os.PathLike) or (isinstance(source, str) and source.endswith(".py"))


def _title_of(path: Path) -> str | None:
    """The first line of its docstring, unless a full stop makes that a sentence."""
    line = (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0].strip()
    return None if line.endswith(".") else line or None


def _resolved(source: Source, **options: Any) -> list[Any]:
    if is_file(source):
        return _loaded(Path(source))
    if isinstance(source, Derivation):
        return [source]
    from symbolic_nll.models.model import NoiseModel
    from symbolic_nll.models.result import derive

    finished = not isinstance(source, NoiseModel) and hasattr(source, "derivation")
    return [source if finished else derive(source, **options)]


def _drawn(models: Sequence[Any], *, required: bool) -> "list[Figure]":
    from symbolic_nll.handout.curves import can_draw
    from symbolic_nll.handout.figures import figures

    return figures(models) if required or any(map(can_draw, models)) else []


def _loaded(path: Path) -> list[Derivation]:
    if not path.is_file():
        raise Error(f"{path}: there is no such file")
    try:
        derivations = load(path)
    except (Exception, SystemExit) as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if Path(f.filename) == path
        ]
        place = f"{path}:{lines[-1]}" if lines else path
        cause = error if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        raise Error(f"{place}: {cause}") from error
    if not derivations:
        raise Error(f"{path} makes no Derivation")
    return derivations
