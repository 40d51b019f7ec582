"""The report of one prediction."""

from __future__ import annotations

from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd

from app.design.class_check import check_class
from app.design.ingredients import mix_totals
from app.design.limits import limit_rows
from app.methods.paragraphs import Methods, prediction_methods
from app.predict import result_text
from app.predict import text as predict_text
from app.predict.contradictions import ROWS_IN_REPORTS
from app.predict.curves import CurveChoices, compared_rows, curve_lines, held_constant_text
from app.predict.nearest import nearest_rows
from app.predict.specimen_text import specimen_label
from app.predict.time_to_strength import curing_text, hours_notes, hours_rows, time_to_strength_text
from app.predict.trial_text import learned_lines
from app.reports.blocks import (
    Answer,
    Block,
    Figures,
    Heading,
    Paragraph,
    Report,
    TableBlock,
    data_blocks,
    dated,
)
from app.reports.contents import FOR_CLIENT, ReportContents
from core.common import units
from core.common.progress import Progress
from core.explanation.shapley import explain_mix
from core.figures.curve import curve_chart
from core.figures.temperature_map import map_chart
from core.figures.waterfall import waterfall
from core.learners.registry import LEARNERS
from core.materials.schema import STRENGTH, in_sentence, is_blank
from core.prediction.predictor import Prediction, Predictor
from core.prediction.temperature_map import TemperatureMap, has_map, temperature_map

_HOURS_METHOD = (
    "The time to a strength is the age from which the prediction, or the lower bound of its 90 % interval, "
    "stays at or above that strength at a constant temperature. It was sought within the tested ages only."
)


def prediction_report(
    prediction: Prediction,
    progress: Progress,
    choices: CurveChoices | None = None,
    contents: ReportContents = FOR_CLIENT,
) -> Report:
    """The report, with the curves and the times to a strength that `choices` asks for."""
    dataset, system, choices = prediction.dataset, prediction.system, choices or CurveChoices()
    maps, (first, *others) = _maps(prediction, choices, contents.appendix), prediction.results.values()
    results = [
        [it.output.label, result_text.value_text(it, system), result_text.bounds_text(it, system)]
        for it in others
    ]
    interval = result_text.interval_text(first, system)
    blocks: list[Block] = [
        Answer(f"{first.output.label}: {result_text.value_text(first, system)}"),
        Paragraph(f"{interval}. {result_text.basis_text(prediction)} {predict_text.CONFIRM}"),
        Paragraph(result_text.outside_text(prediction), warning=True),
        *([TableBlock(["Also predicted", "", "90 % interval"], results)] if results else []),
        Heading("Mix"),
        _mix_table(prediction),
        *_facts_blocks(prediction, contents.cost),
        Paragraph(
            " ".join([predict_text.calibration_text(prediction.predictor), *learned_lines(prediction)])
        ),
    ]
    if contents.checked:
        check = check_class(prediction, contents.checked)
        table = TableBlock(*limit_rows(check.lines, system, binding=False), left=2)
        blocks += [
            Heading(check.designation),
            Paragraph(check.summary, not check.met),
            table,
            *map(Paragraph, check.notes),
        ]
    appendix: list[Block] = []
    for key, part in progress.each(list(prediction.results)):
        in_front = key == first.output.key or key in choices.levels
        if in_front or contents.appendix:
            (blocks if in_front else appendix).extend(_output_blocks(prediction, key, choices, part))
        else:
            said = *result_text.caveats(prediction, key), *result_text.findings(prediction, key)
            blocks += (Paragraph(f"{prediction.results[key].output.label}: {it}") for it in said)
        if key in maps:
            (blocks if key in choices.levels else appendix).extend(
                _map_blocks(prediction, maps[key], choices.levels.get(key))
            )
        if contents.nearest:
            title = f"Nearest tested mixes, {in_sentence(prediction.results[key].output.label)}"
            blocks += [Heading(title), TableBlock(*nearest_rows(prediction, key))]
    source = f"Model: {LEARNERS[prediction.predictor.config.model].label}. Data: {dataset.name}."
    blocks.append(Paragraph(f"{source} {dataset.provenance.credit}"))
    if contents.appendix:
        notes = dataset.material.basis, *result_text.notes(prediction)
        blocks += [
            *appendix,
            Heading("Notes"),
            *(Paragraph(_result_line(prediction, key)) for key in prediction.results),
            *map(Paragraph, notes),
            *data_blocks(dataset),
            *model_blocks(prediction.predictor, system),
        ]
    return Report(
        "Prediction for a mix",
        dated(dataset.material.label),
        blocks,
        dataset.provenance.simulated,
        _with_hours(prediction_methods(prediction), maps, choices, system) if contents.appendix else None,
        {"Results": _numbers(prediction)},
    )


def model_blocks(predictor: Predictor, system: units.System) -> list[Block]:
    """The report's section on the model and its validation."""
    config = predictor.config
    blocks: list[Block] = [
        Heading("Model and validation"),
        Paragraph(f"{LEARNERS[config.model].label} (seed {config.seed}), scored by cross-validation."),
        *map(Paragraph, predict_text.tuning_lines(predictor)),
        *map(Paragraph, filter(None, [predict_text.calibration_text(predictor)])),
        TableBlock(*predict_text.validation_rows(predictor, system), left=2),
        *map(Paragraph, dict.fromkeys(map(predict_text.interval_basis, predictor.models.values()))),
    ]
    for model in predictor.models.values():
        if facts := model.learner.facts():
            blocks.append(
                TableBlock(
                    [f"{facts.title}, {in_sentence(model.output.label)}", *facts.header[1:]], facts.rows
                )
            )
    return blocks


def _with_hours(
    methods: Methods, maps: dict[str, TemperatureMap], choices: CurveChoices, system: units.System
) -> Methods:
    """The methods with each table of hours to a strength, and how it was made."""
    tables = {}
    for key, found in maps.items():
        if key in choices.levels:
            header, rows = hours_rows(found, choices.levels[key], system)
            degrees = units.shown(found.temperature.unit, system)
            table = pd.DataFrame(rows, columns=[degrees.titled(header[0]), *header[1:]])
            table[table.columns[0]] = np.round(degrees.from_si(found.listed), 1)
            table.insert(0, found.output.label, found.output.text(choices.levels[key], system))
            tables[f"hours-to-{key.replace('_', '-')}"] = table
    return replace(methods, tables=tables).with_text(_HOURS_METHOD) if tables else methods


def _result_line(prediction: Prediction, key: str) -> str:
    """One output's specimen and typical error."""
    result = prediction.results[key]
    parts = result_text.error_text(result, prediction.system), result_text.specimen_text(prediction, key)
    return f"{result.output.label}: {'. '.join(filter(None, parts))}."


def _numbers(prediction: Prediction) -> pd.DataFrame:
    rows = []
    for result in prediction.results.values():
        unit = units.shown(result.output.unit, prediction.system)
        figures = map(unit.from_si, (result.value, result.low, result.high))
        specimen = (
            specimen_label(prediction.dataset, prediction.mix, prediction.system)
            if result.output.key == STRENGTH
            else ""
        )
        rows.append([result.output.label, unit.label, *figures, specimen])
    return pd.DataFrame(
        rows,
        columns=["Output", "Unit", "Prediction", "90 % interval, low", "90 % interval, high", "Specimen"],
    )


def _mix_table(prediction: Prediction) -> TableBlock:
    values = {
        item: prediction.mix[item.key] for item in prediction.material.inputs if item.key in prediction.mix
    }
    items = [it for it, value in values.items() if not is_blank(value) and (value or it.kind == "condition")]
    cells = [[item.label, item.text(prediction.mix[item.key], prediction.system)] for item in items]
    half = (len(cells) + 1) // 2
    rows = [[*left, *right] for left, right in zip_longest(cells[:half], cells[half:], fillvalue=["", ""])]
    return TableBlock(["Input", "Value"] * 2, rows, left=4)


def _facts_blocks(prediction: Prediction, priced: bool) -> list[Block]:
    facts = mix_totals(prediction.dataset, prediction.mix, prediction.system, priced)
    if not facts.figures:
        return []
    labels, cells = zip(*facts.figures.values(), strict=True)
    table = TableBlock(labels, [cells], left=len(cells))
    return [table, Paragraph(" ".join([facts.warning, *facts.notes]), bool(facts.warning))]


def _output_blocks(
    prediction: Prediction, key: str, choices: CurveChoices, progress: Progress
) -> list[Block]:
    result = prediction.results[key]
    system = prediction.system
    simulated = prediction.dataset.provenance.simulated
    lines = result_text.remarks(prediction, key, ROWS_IN_REPORTS)
    if not result.is_predicted:
        return [Heading(result.output.label), *map(Paragraph, lines)]
    charts = [waterfall(explain_mix(result.model, result.mix, progress), system, simulated)]
    level, compared = choices.levels.get(key), []
    is_asked = result.curve or choices.against or choices.others
    if curves := curve_lines(prediction, key, choices) if is_asked else []:
        charts.insert(0, curve_chart(curves, system, simulated))
        lines.append(held_constant_text(curves[0].curve.along))
        compared = [TableBlock(*compared_rows(prediction, choices.others))] if len(curves) > 1 else []
    if result.curve and level is not None:
        lines.append(
            f"Time to reach {result.output.text(level, system)}. "
            f"{time_to_strength_text(result.curve, level)} {curing_text(result, system)}"
        )
    return [Heading(result.output.label), Figures(charts), *map(Paragraph, lines), *compared]


def _maps(prediction: Prediction, choices: CurveChoices, appendix: bool) -> dict[str, TemperatureMap]:
    """The maps over temperature and age, of each output with a strength to reach; for an appendix, of the
    first too.
    """
    wanted = {*list(prediction.results)[:appendix], *choices.levels}
    return {
        key: temperature_map(prediction, key)
        for key, result in prediction.results.items()
        if key in wanted and result.is_predicted and has_map(result)
    }


def _map_blocks(prediction: Prediction, found: TemperatureMap, level: float | None) -> list[Block]:
    system = prediction.system
    chart = map_chart(found, level, system, prediction.dataset.provenance.simulated)
    blocks: list[Block] = [Heading(chart.title), Figures([chart], 3.2)]
    if level is not None:
        blocks += [
            Heading(f"Hours to {found.output.text(level, system)}"),
            TableBlock(*hours_rows(found, level, system)),
            Paragraph(" ".join(hours_notes(found, level, system))),
        ]
    return blocks
