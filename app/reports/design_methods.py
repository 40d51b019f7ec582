"""The methods paragraph of a design, and the command that repeats it."""

from __future__ import annotations

from dataclasses import replace

from app.reports.command_line import as_typed
from app.reports.methods import OUT, Methods, model_methods, model_options
from app.reports.references import cited
from core.common import units
from core.design.presets import default_specification
from core.design.problem import DesignProblem
from core.design.result import Design
from core.design.specification import Limit, Specification
from core.prediction.predictor import Predictor


def with_methods(design: Design, problem: DesignProblem, predictor: Predictor) -> Design:
    """The design with its methods, and the options (in SI units) that differ from the defaults."""
    spec, usual = design.spec, default_specification(problem.proportioning)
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
    arguments = model_options(predictor, "SI")
    for key in usual.limits | spec.limits:
        if (limit := spec.limits.get(key, Limit())) != usual.limits.get(key, Limit()):
            before = usual.limits.get(key, Limit())
            for option, end, old in (("--min", limit.low, before.low), ("--max", limit.high, before.high)):
                if end is not None or old is not None:
                    arguments += [option, f"{key}={'' if end is None else units.plain(end, 12)}"]
    for key, value in spec.fixed.items():
        if value != usual.fixed.get(key):
            item = predictor.dataset.material.fields[key]
            arguments += ["--set", f"{key}={as_typed(item, '' if value is None else value, 'SI')}"]
    if spec.extras or spec.rule.changed or spec.air != usual.air:
        arguments += ["--spec", spec.name or "NAME"]
        text += " Save the specification before running the command: some of its settings have no option."
    elif spec.rule != usual.rule:
        arguments += ["--code", spec.rule.code]
        if spec.rule.design_code.uses_deviation and spec.rule.deviation:
            arguments += ["--sd", units.plain(spec.rule.deviation, 12)]
            arguments += ["--tests", str(spec.rule.tests)] if spec.rule.tests else []
    arguments += _class_options(spec, usual)
    for name in ("additions", "chance", "seed", "generations"):
        if getattr(spec, name) != getattr(usual, name):
            arguments += [f"--{name}", units.plain(getattr(spec, name), 12)]
    used = replace(predictor, models={key: predictor.models[key] for key in problem.targets})
    found = model_methods(used, "SI", ["pymoo"] if design.searched else []).with_text(
        text, ["nsga3", "pymoo", "topsis"] if design.searched else []
    )
    return replace(
        design, methods=found.paragraph, references=tuple(found.references), options=tuple(arguments)
    )


def _class_options(spec: Specification, usual: Specification) -> list[str]:
    concrete = spec.concrete
    sized = concrete.aggregate_size != usual.concrete.aggregate_size
    options = {
        "--class": [concrete.strength],
        "--exposure": list(concrete.exposures),
        "--slump-class": [concrete.slump],
        "--aggregate-size": [units.plain(concrete.aggregate_size, 12) if sized else ""],
        "--set": [spec.specimen and f"specimen={spec.specimen}"],
        "--from-mix": [spec.from_mix],
        "--annual-volume": [
            units.plain(spec.annual_volume, 12) if spec.from_mix and spec.annual_volume else ""
        ],
    }
    return [word for option, values in options.items() if any(values) for word in (option, *values)]


def design_methods(design: Design, chosen: int) -> Methods:
    arguments = ["design", *design.options]
    for key, goal in design.spec.goals.items():
        arguments += ["--maximise" if goal.most else "--minimise", f"{key}={units.plain(goal.weight, 12)}"]
    if design.rank(chosen) > 1:
        arguments += ["--mix", str(design.rank(chosen))]
    return Methods(design.methods, design.references).with_command([*arguments, *OUT])
