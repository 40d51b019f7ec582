"""Turning a prediction or a design into plain values, and saving them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, get_args

from app.history.entries import LONGEST_NAME, TEST_TIME_KEYS, EntrySummary, ResultLine, SavedDesign
from app.methods.paragraphs import prediction_methods
from app.predict import result_text
from app.predict.specimen_text import UNKNOWN, specimen_label
from app.predict.text import audiences_text
from core.common import units
from core.common.json_values import to_json
from core.design.result import Design
from core.materials.own_ingredients import with_own_ingredients
from core.materials.schema import STRENGTH, Field, Mix, Value, is_blank
from core.materials.specimens import specimen_text
from core.prediction.curves import Curve
from core.prediction.predictor import Prediction, Predictor
from dao.store import history

_SYSTEMS: tuple[units.System, ...] = get_args(units.System)


def save_prediction_to_history(prediction: Prediction) -> str:
    """Save the prediction to History, and return a message for the status bar."""
    predictor = prediction.predictor
    # Warnings and remarks contain units, so the prediction is repeated for each unit system.
    by_system = {system: predictor.predict(prediction.given, system) for system in _SYSTEMS}
    specimen = specimen_label(predictor.dataset, prediction.mix)
    results = [
        _line(
            result.output,
            result.value,
            low=_json_value(result.low),
            high=_json_value(result.high),
            testable=True,
            specimen=specimen if result.output.key == STRENGTH else "",
        )
        for result in prediction.results.values()
    ]
    warnings = {
        system: list(filter(None, [result_text.outside_text(one)])) for system, one in by_system.items()
    }
    remarks = {
        system: [
            *(text for key in one.results for text in result_text.remarks(one, key)),
            *result_text.notes(one),
            *(
                f"{it.output.label}: {result_text.error_text(it, system)}."
                for it in one.results.values()
                if it.is_predicted
            ),
        ]
        for system, one in by_system.items()
    }
    content = {
        "curves": {key: _curve(it.curve) for key, it in prediction.results.items() if it.curve},
        "methods": {system: prediction_methods(one) for system, one in by_system.items()},
    }
    about = {"kind": "prediction", "results": results, "warnings": warnings, "remarks": remarks}
    amounts = [item for item in predictor.dataset.inputs if prediction.mix[item.key]]
    named = [it for it in amounts if it.essential][:2] or amounts[:2]
    named += [it for it in amounts if it.key in TEST_TIME_KEYS and it not in named]
    name = ", ".join(
        f"{it.symbol or it.label} {it.text(prediction.mix[it.key], prediction.system)}" for it in named
    )
    return _save(name or "Prediction", predictor, prediction.mix, about, content)


def save_design_to_history(design: Design, predictor: Predictor, chosen: int | None = None) -> str:
    chosen = int(design.ranked.index[0] if chosen is None else chosen)
    mix, specimen = design.mixes.loc[chosen], specimen_label(predictor.dataset, design.mix(chosen))
    if specimen == UNKNOWN and design.specimen and not design.specimen_assumed:  # the specification said it
        specimen = specimen_text(design.specimen)
    results = [
        replace(
            _line(
                item,
                mix[key],
                low=_json_value(mix.get(f"{key}#low", "")),
                high=_json_value(mix.get(f"{key}#high", "")),
            ),
            label=item.name(),
            testable=item.kind == "output" and item.number is None,
            specimen=specimen if (item.kind, item.output) == ("output", STRENGTH) else "",
        )
        for key, item in design.quantities.items()
        if item.kind in ("output", "time", "total") and key in mix and not is_blank(mix[key])
    ]
    about = {
        "kind": "design",
        "results": results,
        "warnings": {system: list(design.cautions) for system in _SYSTEMS},
        "remarks": {system: list(design.notes) for system in _SYSTEMS},
    }
    title = f"Design {design.spec.name}".strip()
    name = f"{title}, mix {design.rank(chosen)} of {len(design.mixes)}"
    return _save(name, predictor, design.mix(chosen), about, SavedDesign(design, chosen))


def _save(name: str, predictor: Predictor, mix: Mix, about: dict[str, Any], content: Any) -> str:
    dataset = predictor.dataset
    summary = EntrySummary(
        material=dataset.material.id,
        material_label=dataset.material.label,
        dataset=dataset.name,
        revision=dataset.revision,
        fingerprint=dataset.content_hash,
        simulated=dataset.provenance.simulated,
        config=predictor.config,
        model=predictor.config.label,
        audience=audiences_text(predictor.models.values()),
        inputs=[
            _line(item, mix[item.key])
            for item in with_own_ingredients(dataset.material, mix).inputs
            if item.key in mix
        ],
        **about,
    )
    _, new = history.add(name[:LONGEST_NAME], to_json(summary), to_json(content))
    return f"The {summary.kind} is saved in History." if new else f"The {summary.kind} is already in History."


def _line(item: Field, value: Value, **more: Any) -> ResultLine:
    return ResultLine(key=item.key, label=item.label, unit=item.unit, value=_json_value(value), **more)


def _json_value(value: Value) -> Any:
    return None if is_blank(value) else value if isinstance(value, str) else float(value)


def _curve(curve: Curve) -> dict[str, Any]:
    columns = {"at": curve.at} | {end: getattr(curve.estimate, end) for end in ("value", "low", "high")}
    return {"along": curve.along.key} | {
        name: list(map(_json_value, values)) for name, values in columns.items()
    }
