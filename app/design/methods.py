"""The methods paragraph of a design, and its lines on the data and the model."""

from __future__ import annotations

from dataclasses import replace

from app.methods.paragraphs import Methods, data_lines, model_methods
from app.methods.references import cited
from app.predict import text as predict_text
from core.design.problem import DesignProblem
from core.design.result import Design
from core.learners.registry import LEARNERS
from core.prediction.predictor import Predictor
from core.preprocessing.holdout import HOLDOUT_TEXT


def with_methods(design: Design, problem: DesignProblem, predictor: Predictor) -> Design:
    spec = design.spec
    text = (
        f"NSGA-III {cited('nsga3', 'pymoo')} searched {design.evaluations:,} mixes in {len(design.history)} "
        f"generations, and TOPSIS {cited('topsis')} with vector normalisation ranked those on the front."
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
    sources, credit = _sources(predictor, problem.targets), problem.dataset.provenance.credit
    return replace(
        design, methods=found.paragraph, references=tuple(found.references), sources=sources, credit=credit
    )


def _sources(predictor: Predictor, targets: list[str]) -> tuple[str, ...]:
    found = data_lines(predictor.dataset)
    found.append(f"Model: {LEARNERS[predictor.config.model].label} (seed {predictor.config.seed}).")
    for model in (predictor.models[key] for key in targets):
        scores = model.validation.scores
        errors = dict.fromkeys(
            predict_text.error_unit(model, system).difference(scores["rmse"]) for system in ("SI", "US")
        )
        found.append(
            f"{model.output.label}: validation RMSE {' or '.join(errors)} and R² {scores['r2']:.2f}, "
            f"with {HOLDOUT_TEXT[model.validation.holdout]}. {predict_text.interval_basis(model)}"
        )
    return tuple(found)


def design_methods(design: Design) -> Methods:
    return Methods(design.methods, design.references)
