"""The table of a mix beside its nearest tested mixes."""

from __future__ import annotations

from core.common import units
from core.common.cells import Cell, TextRows, is_nothing
from core.prediction.predictor import Prediction

_LONGEST_NAME = 14


def nearest_rows(prediction: Prediction, target: str) -> TextRows:
    """The mix and its nearest tested mixes, a column each. An input that none of them has is left out."""
    dataset, system, model = prediction.dataset, prediction.system, prediction.results[target].model
    tests = prediction.predictor.nearest(target, prediction.mix)
    mixes = [prediction.mix, *(dataset.mix(row_id) for row_id in tests.index)]
    unit = units.shown(model.output.unit, system)
    kind = "simulated" if dataset.provenance.simulated else "measured"
    rows = [[f"{unit.titled(model.output.label)}, {kind}", "", *map(unit.number, tests[target])]]
    for item in prediction.material.inputs:
        if item.key not in model.encoder.keys and not (item.is_mass and item.key in prediction.mix):
            continue
        shown = units.shown(item.unit, system)
        cells = [item.text(other.get(item.key, 0.0), system) for other in mixes]
        if item.unit != "d":
            cells = [it.printed() if isinstance(it, Cell) else it for it in cells]
        if not all(map(is_nothing, cells)):
            rows.append([item.label if item.unit == "d" else shown.titled(item.label), *cells])
    if "study" in tests:
        rows.append(["Study", "", *map(_short_name, tests["study"].fillna("").astype(str))])
    return ["", "This mix", "Nearest", "2nd", "3rd", "4th", "5th"][: len(mixes) + 1], rows


def _short_name(study: str) -> str:
    """The start of a study's name, or the end of its address, where addresses differ."""
    if len(study) <= _LONGEST_NAME:
        return study
    return f"…{study[1 - _LONGEST_NAME :]}" if "://" in study else f"{study[: _LONGEST_NAME - 1]}…"
