"""The methods paragraph of a design."""

from __future__ import annotations

from dataclasses import replace

from app.methods.paragraphs import Methods, model_methods
from app.methods.references import cited
from core.design.problem import DesignProblem
from core.design.result import Design
from core.prediction.predictor import Predictor


def with_methods(design: Design, problem: DesignProblem, predictor: Predictor) -> Design:
    spec = design.spec
    text = (
        f"NSGA-III {cited('nsga3', 'pymoo')} searched {design.evaluations:,} mixes in "
        f"{len(design.history)} generations, and TOPSIS {cited('topsis')} with vector normalisation ranked "
        "those on the front."
    )
    if not design.curve.empty:
        text += (
            " Strength was searched on a curve of water over effective binder, and checked with the model."
        )
    if not design.searched:
        text = (
            f"{design.evaluations} mixes with more or less binder than {spec.from_mix} were compared. Their "
            "strength is that mix's level today, times the change by the strength curve, or by the model "
            "where that gives a larger loss."
        )
    used = replace(predictor, models={key: predictor.models[key] for key in problem.targets})
    found = model_methods(used, "SI", ["pymoo"] if design.searched else []).with_text(
        text, ["nsga3", "pymoo", "topsis"] if design.searched else []
    )
    return replace(design, methods=found.paragraph, references=tuple(found.references))


def design_methods(design: Design) -> Methods:
    return Methods(design.methods, design.references)
