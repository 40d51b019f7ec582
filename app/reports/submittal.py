"""The submittal of one mix, for the client. It has no prices, no other mixes and nothing of the search."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.design import text
from app.design.limits import limit_lines, limit_rows, unchecked_text
from app.design.recommendation import adjustment, proportion_rows
from app.reports.blocks import Block, Figures, Heading, Paragraph, Report, TableBlock, dated
from app.reports.save import save_report
from app.trials.sheet import record_rows
from app.trials.text import warnings_of
from core.codes.concrete_class import AGGREGATE_SIZE
from core.codes.registry import NO_CODE
from core.common import units
from core.common.errors import InputError
from core.common.text import counted, listed
from core.design.result import Design
from core.figures.trials import trials_chart
from core.materials.schema import STRENGTH
from core.materials.specimens import specimen_text
from core.trials.entries import TRIAL
from core.trials.limits import Finding
from core.trials.series import Series

_BLANK = "____________________"
_APPROVAL = (
    f"\nSubmitted by: {_BLANK}      Signature: {_BLANK}      Date: ____________\n\n"
    "☐ Approved      ☐ Approved as noted      ☐ Revise and resubmit\n\n"
    f"Reviewed by: {_BLANK}      Signature: {_BLANK}      Date: ____________"
)


def save_submittal(
    design: Design,
    index: int,
    path: Path,
    system: units.System = "SI",
    mix_code: str = "",
    trials: Sequence[Block] = (),
) -> None:
    """`mix_code` is by default that of the mix in production, or the name of the specification."""
    mix_code = mix_code or design.spec.from_mix or design.spec.name
    header, rows = proportion_rows(design, index, system)
    lines = [line for line in limit_lines(design, index, system) if line.by_code]
    blocks: list[Block] = [
        TableBlock(["Mix code", mix_code or _BLANK], _facts(design, index, system), left=2),
        Heading("Proportions, with aggregates saturated and surface-dry"),
        TableBlock(["Ingredient", header[1]], [row[:2] for row in rows]),
    ]
    if lines:
        blocks += [Heading("Limits"), TableBlock(*limit_rows(lines, system, binding=False), left=2)]
    blocks += [
        Paragraph(unchecked_text(design.unchecked)),
        *(trials or [Paragraph(_basis(design, index)), *_record_blocks(design, index, system)]),
    ]
    if design.first_trial:
        blocks.insert(0, Paragraph(design.cautions[0], warning=True))
    else:
        blocks += [Heading("Approval"), Paragraph(_APPROVAL)]
    title = "Proposal for trial mixes" if design.first_trial else "Mix submittal"
    subtitle = dated(design.material, mix_code)
    save_report(Report(title, subtitle, blocks, design.simulated), path)


def save_trial_submittal(
    series: Series, found: Finding, path: Path, system: units.System = "SI", mix_code: str = ""
) -> None:
    """Of the mix that a series has proved, with the trials behind it."""
    if not found.design or found.provisional or not (found.basis and series.has_goal):
        raise InputError(
            "A submittal needs a mix that its trials have proved, by their results at the required age. "
            "The codes ask for three trials of Portland cement concrete.",
            name="submittal_needs_trials",
        )
    if series.bounds:
        trials = [it for it in series.trials if it.name in found.basis]
        basis = f"The results are those of one trial batch of this mix, {series.mark(trials[0])}."
    else:
        trials = [it for it in series.trials if it.number in set(found.tests[TRIAL])]
        basis = (
            f"The mix is {'interpolated between' if found.basis[1:] else 'that of'} "
            f"{listed(found.basis)} of series {series.code}. "
            f"Its mean strength is read from the curve through all {len(trials)} trials, and meets the "
            f"required mean with a confidence of at least {units.plain(series.spec.chance)} %."
        )
    blocks: list[Block] = [
        Heading("Trial mixes, as batched"),
        Paragraph(basis),
        TableBlock(*record_rows(series, trials, system)),
        *(Paragraph(it, warning=True) for it in warnings_of(series, found, system)),
    ]
    if not series.bounds and (chart := trials_chart(series, found, system)):
        blocks.append(Figures([chart], 2.6))
    save_submittal(found.design, 0, path, system, mix_code, blocks)


def _facts(design: Design, index: int, system: units.System) -> list[list[str]]:
    spec = design.spec
    strengths = [
        f"{units.shown('MPa', system).text(it.specified)} on "
        f"{specimen_text(_true_size(design, it.code_specimen), system)}"
        for it in design.requirements
        if it.code_specimen and it.key == STRENGTH
    ]
    shapes = {it.code_specimen.partition("-")[0] for it in design.requirements if it.code_specimen}
    if design.production and shapes - {design.specimen.partition("-")[0]} and not design.specimen_assumed:
        as_tested = units.shown("MPa", system).text(design.production.specified)
        strengths.insert(0, f"{as_tested} on {specimen_text(design.specimen, system)}, as tested")
    facts = {
        "Class": spec.concrete.text(system),
        "Specified strength": "; ".join(strengths),
        "Design code": "" if spec.rule.code == NO_CODE else text.code_text(spec.rule, system),
        AGGREGATE_SIZE.label: AGGREGATE_SIZE.text(spec.concrete.aggregate_size, system)
        if spec.concrete.designation
        else "",
        "Designed for": text.conditions_text(design, index, system),
    }
    return [[label, fact] for label, fact in facts.items() if fact]


def _true_size(design: Design, specimen: str) -> str:
    """The codes count all cylinders alike, so a strength is specified on those that the plant tests."""
    both_cylinders = specimen.startswith("cylinder") and design.specimen.startswith("cylinder")
    return design.specimen if both_cylinders and not design.specimen_assumed else specimen


def _basis(design: Design, index: int) -> str:
    if design.production and not adjustment(design, index).change:
        return (
            "The mean strength is this mix's level today, and so may differ from the mean of its past tests. "
            "Where several plants make the mix, it is that of the weakest."
        )
    return "The results in this table are predicted, not measured. They are to be confirmed by a trial batch."


def _record_blocks(design: Design, index: int, system: units.System) -> list[Block]:
    if not design.production:
        return []
    unit, tests = units.shown("MPa", system), design.production.recent
    results = np.array([result for *_, result in tests])
    cells = [[day or "–", sample or "–", unit.number(result)] for day, sample, result in tests]
    number, total = counted(len(tests), "strength test"), design.production.tests
    summary = [
        f"Mean {unit.text(results.mean())}, standard deviation {unit.text(results.std(ddof=1))}, "
        f"lowest {unit.text(results.min())}."
    ]
    if design.specimen and not design.specimen_assumed:
        summary.append(f"Tested on standard-cured {specimen_text(design.specimen, system)}.")
    if design.production.not_judged:
        summary.append(f"Not counted: {design.production.not_judged}.")
    if adjustment(design, index).change:
        summary.append("These tests are of the mix before its proportions were adjusted.")
    return [
        Heading(f"The last {number} of {total:,}" if len(tests) < total else f"Its {number}"),
        Paragraph(" ".join(summary)),
        TableBlock(["Cast", "Ticket", unit.label], cells, left=2, side_by_side=3),
    ]
