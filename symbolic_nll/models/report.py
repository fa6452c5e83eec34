"""What the commands print: the catalogue, and a result as a summary, LaTeX or JSON."""

from symbolic_nll.models.catalogue import CATALOGUE
from symbolic_nll.models.model import built_in
from symbolic_nll.models.naming import recognised
from symbolic_nll.models.result import Result
from symbolic_nll.models.split import split
from symbolic_nll.models.wording import columns
from symbolic_nll.proof.blocks import Chain, Premise
from symbolic_nll.proof.derivation import Derivation
from symbolic_nll.proof.verdict import Status
from symbolic_nll.proof.views import continuation, plain_words
from symbolic_nll.syntax.plain import plain
from symbolic_nll.syntax.printer import latex
from symbolic_nll.syntax.tree import Node


def _formulas(result: Result) -> dict[str, Node]:
    problem = result.problem
    parts = {"constant": problem.split.constant, "scale": problem.split.scale, "loss": problem.loss}
    weight = {"weight": result.setting.penalty_weight} if problem.prior else {}
    return {"density": result.model.family.formula, **parts, **weight}


def catalogue() -> str:
    """The built-in models with their losses. `derive` gives the checked argument for each."""
    rows = [("model", "loss", "for one example")]
    for key in CATALOGUE:
        family = built_in(key)
        parts = split(family)
        loss = parts.within_walls(parts.loss)
        customary = recognised(loss, family)
        rows.append((key, customary.name if customary else "", plain(loss)))
    return columns(rows)


def summary(result: Result) -> str:
    model = result.model
    rows = {name: plain(node) for name, node in _formulas(result).items()}
    rows["density"] += f"   [never negative: {model.sign.status}; mass 1: {model.mass.status}]"
    rows["loss"] += f"   [{result.name}]" if result.name else ""
    if model.mass.status is Status.UNDECIDED:
        rows["mass"] = f"not known to be 1: {model.mass.reason}"
    for name in ("mean", "variance") if model.scalar else ():
        rows[name] = "none found"
        if moment := model.moments.get(name):
            proviso = " and ".join(map(plain, moment.conditions))
            value = " if ".join(filter(None, (plain(moment.value), proviso)))
            rows[name] = f"{value}   [{moment.verdict.status}]"
    return columns(rows.items())


def as_latex(page: Derivation) -> str:
    """Each display, with the verdict and the reason of a step in a comment."""
    displays = []
    for block in page.blocks:
        match block:
            case Premise(formula):
                displays.append(f"\\[\n  {latex(formula)}\n\\]")
            case Chain(steps):
                lines = ["\\begin{align*}", f"  {latex(steps[0].claim.left)}"]
                for step in steps:
                    row = f"  &{continuation(step.claim, latex)}" + r" \\" * (step is not steps[-1])
                    remark = ": ".join(
                        filter(None, (step.verdict.status, plain_words(step.reason)))
                    )
                    lines.append(f"{row} % {remark}")
                displays.append("\n".join([*lines, "\\end{align*}"]))
    return "\n".join(displays)


def as_dict(result: Result, *, meaning: bool) -> dict[str, object]:
    """Each formula is given as plain text in SymPy's spelling, and under "latex" as LaTeX."""
    model, formulas = result.model, _formulas(result)
    formulas |= {name: moment.value for name, moment in model.moments.items()}
    fields: dict[str, object] = {
        "model": model.name or None,
        "name": result.name,
        "mean": None,
        "variance": None,
        **{name: str(result.problem.family.to_sympy(node)) for name, node in formulas.items()},
        "latex": {name: latex(node) for name, node in formulas.items()},
        "assumptions": [latex(condition) for condition in result.derivation.assumptions],
        "sign": model.sign.as_dict(),
        "mass": model.mass.as_dict(),
        "moments": {
            name: {"status": moment.verdict.status, "conditions": [*map(latex, moment.conditions)]}
            for name, moment in model.moments.items()
        },
        "steps": [step.verdict.as_dict() | {"because": step.reason} for step in result.steps],
    }
    if meaning:
        fields["meaning"] = {
            name: {
                "answer": finding.answer
                if isinstance(finding.answer, bool)
                else str(finding.answer),
                "status": finding.verdict.status,
            }
            for name, finding in result.meaning.findings.items()
        }
    return fields
