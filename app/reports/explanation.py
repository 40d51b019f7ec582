"""The report of an explanation, for the most important inputs and those that the user selected."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from app.explain import explanations, figures, mix_text
from app.explain import text as explain_text
from app.explain.options import ExplainOptions
from app.methods.paragraphs import explanation_methods
from app.predict import result_text
from app.reports.blocks import (
    Block,
    Figures,
    Heading,
    Paragraph,
    Report,
    TableBlock,
    data_blocks,
    dated,
    in_rows,
)
from app.reports.journal import save_for_paper
from app.reports.prediction import model_blocks
from app.reports.save import save_report
from core.common.errors import InputError
from core.common.progress import Progress
from core.explanation.shap_summary import ShapSummary
from core.figures.dependence import dependence_chart, pair_chart
from core.figures.importance import interactions_chart
from core.figures.lettered import by_result, lettered
from core.figures.partial import partial_chart
from core.figures.style import Chart
from core.figures.waterfall import waterfall
from core.materials.schema import in_sentence

_INPUTS = 6


def explanation_report(options: ExplainOptions, progress: Progress) -> Report:
    context, system = options.context, options.system
    summary = explanations.summary_of(
        context, progress.part(0, 0.35, "Calculating contributions"), options.rows
    )
    selected = [key for key in (options.key, *options.edges) if key in context.inputs]
    keys = list(dict.fromkeys([*list(summary.importance)[:_INPUTS], *selected]))
    chart = partial(figures.summary_figure, options=options, summary=summary)
    importances = progress.part(0.55, 1, "Calculating permutation importance")

    def figure(name: str) -> Chart:
        return figures.find(name, options, importances).chart

    blocks: list[Block] = [
        Heading(explain_text.ranking_sentence(summary)),
        *(Paragraph(text, warning=True) for text in explain_text.warnings(context)),
        *map(Paragraph, [*explain_text.sentences(summary, system), explain_text.CAUSATION_NOTE]),
        Paragraph(explain_text.basis_text(summary, system)),
        Figures([chart("importance")], 3.3),
        Figures([chart("beeswarm")], 3.5),
        Figures([chart("heatmap")], 4.0),
        *_mix_blocks(options, progress.part(0.35, 0.36)),
        *_dependence_blocks(options, summary, keys),
        *_joint_blocks(options, keys, progress.part(0.36, 0.55, "Calculating interactions")),
        Heading("Other measures of importance"),
        Paragraph(explain_text.PERMUTATION_NOTE),
        *_figures((partial(figure, name) for name in ("own", "permutation")), 3.3),
        *data_blocks(context.dataset),
        *model_blocks(replace(context.predictor, models={context.target: context.model}), system),
    ]
    subtitle = dated(context.dataset.name, context.predictor.config.label)
    title = f"What drives the {in_sentence(context.output.label)}"
    return Report(title, subtitle, blocks, context.simulated, explanation_methods(options))


def save_explanation(each: Sequence[ExplainOptions], path: Path, progress: Progress) -> None:
    """Save the report of one output or, as a zip, the figures of one or more for a paper."""
    work, writing = progress.part(0, 0.7), progress.part(0.7, 1)
    if path.suffix.lower() == ".zip":
        save_for_paper(paper_figures(each, work), explanation_methods(*each), path, writing)
    else:
        save_report(explanation_report(each[0], work), path, writing)


def paper_figures(each: Sequence[ExplainOptions], progress: Progress) -> list[Chart]:
    """The figures of each output's report, and its leading inputs as the panels of one more."""
    own, leading = {}, []
    for options, part in progress.each(each):
        label = options.context.output.label
        own[label] = explanation_report(options, part).charts
        summary, panels = explanations.summary_of(options.context, Progress(), options.rows), {}
        for key in list(summary.importance)[:_INPUTS]:
            with suppress(InputError):
                panels[options.context.inputs[key].label] = dependence_chart(summary, key, options.system, "")
        if panels:
            leading.append(lettered(f"{label}. SHAP dependence of the leading inputs", panels, small=True))
    return [*by_result(own), *leading]


def _figures(makers: Iterable[Callable[[], Chart]], height: float, across: int = 1) -> list[Block]:
    """The charts as blocks. For a chart that cannot be made, a paragraph gives the reason."""
    charts, missing = [], []
    for make in makers:
        try:
            charts.append(make())
        except InputError as error:
            missing.append(Paragraph(str(error)))
    return [*missing, *in_rows(charts, height, across)]


def _mix_blocks(options: ExplainOptions, progress: Progress) -> list[Block]:
    blocks: list[Block] = []
    for compared, mix in ((False, options.mix), (True, options.other)):
        if mix is not None:
            found = figures.explain_selected_mix(options, progress, compared=compared)
            blocks += [
                Heading("Two mixes compared" if compared else "This mix"),
                Paragraph(f"{mix_text.prediction_lines(found)}\n{' '.join(mix_text.sentences(found))}"),
                *(Paragraph(text, warning=True) for text in mix_text.outside_lines(found)),
                *map(Paragraph, result_text.notes(found.prediction)),
                Figures([waterfall(found.explanation, options.system, options.context.simulated)], 3.0),
                TableBlock(*mix_text.contribution_rows(found)),
            ]
    return blocks


def _dependence_blocks(options: ExplainOptions, summary: ShapSummary, keys: list[str]) -> list[Block]:
    each = [options if key == options.key else replace(options, key=key, colour=None) for key in keys]
    rows = []
    for key in keys:
        header, lines = explain_text.range_rows(summary, key, options.edges_of(key), options.system)
        rows += [[header[0], *line] for line in lines]
    return [
        Heading("Contribution against each input"),
        *_figures((partial(figures.summary_figure, "dependence", one, summary) for one in each), 2.2),
        Heading("Contribution by dosage range"),
        TableBlock(["Input", "Range", *header[1:]], rows, left=2),
    ]


def _joint_blocks(options: ExplainOptions, keys: list[str], progress: Progress) -> list[Block]:
    context, system = options.context, options.system
    found = explanations.interactions_of(context, progress.part(0, 0.8))
    blocks: list[Block] = [
        Heading("Interactions"),
        Paragraph(" ".join(explain_text.interaction_sentences(found, system))),
    ]
    chosen: list[tuple[str, ...]] = [(key,) for key in keys]
    if options.second:
        chosen.append((options.key or keys[0], options.second))
    if not found.additive:
        asked = options.pair if options.pair and context.varied_together(*options.pair) else None
        pair = asked or next(iter(found.strength))
        with_pair = explanations.interactions_of(context, progress.part(0.8, 0.8), pair=pair)
        blocks += [
            Figures([interactions_chart(found, system)], 3.0),
            Figures([pair_chart(with_pair, pair, system)]),
        ]
        chosen.append(pair)

    def curves(inputs: tuple[str, ...], part: Progress) -> Chart:
        return partial_chart(explanations.partial_of(context, inputs, part), system)

    distinct = list(dict.fromkeys(tuple(dict.fromkeys(inputs)) for inputs in chosen))
    makers = (partial(curves, *entry) for entry in progress.part(0.8, 1).each(distinct))
    return [
        *blocks,
        Heading("What if an input changes (partial dependence)"),
        Paragraph(explain_text.PARTIAL_NOTE),
        *_figures(makers, 2.8, across=2),
    ]
