"""The report of a design, and its table. Both are made from plain values, without the model."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from app.design import answer, text
from app.design.assumptions import assumed_figures
from app.design.comparison import Comparison
from app.design.limits import limit_lines, limit_rows, unchecked_text
from app.design.methods import design_methods
from app.design.recommendation import proportion_rows, reasons
from app.predict.sheet import RESULT_SUFFIXES, in_units
from app.reports.blocks import Answer, Block, Figures, Heading, Paragraph, Report, TableBlock, dated
from app.reports.save import save_report
from core.common import units
from core.common.cells import value_of
from core.datasets.provenance import DEMO_MARK
from core.design.result import Design
from core.figures.design import convergence_chart, curve_chart, default_axes, front_chart, parallel_chart
from dao.tables.table_output import write_table

DESIGN_SUFFIXES = (".pdf", ".xlsx", ".csv", ".zip")


def save_design(
    design: Design, path: Path, system: units.System = "SI", chosen: int | None = None, appendix: bool = False
) -> None:
    """Only a PDF does without the appendix."""
    if path.suffix.lower() == ".csv":
        write_table(design_table(design, system), path)
    else:
        save_report(design_report(design, system, chosen, appendix or path.suffix.lower() != ".pdf"), path)


def _rounded(result: float) -> float:
    """To four decimals, or to four significant figures if that keeps more."""
    return round(result, 4) if abs(result) >= 0.1 else units.significant(result, 4)


def design_table(design: Design, system: units.System = "SI") -> pd.DataFrame:
    """A mix on each row, best first. It can be read back as a sheet of mixes to predict."""
    ranked = design.ranked.reset_index(drop=True)
    columns: dict[str, object] = {item.key: ranked[item.key] for item in design.inputs}
    outputs = [item for item in design.of_kind("output") if item.key in ranked]
    for item in outputs:
        for suffix, ending in (("", "predicted"), ("#low", "low"), ("#high", "high")):
            columns[f"{item.key}_{ending}"] = ranked[item.key + suffix].map(_rounded)
    totals = design.of_kind("total")
    cautions = list(design.cautions)
    if design.simulated:
        cautions.insert(0, f"{DEMO_MARK}.")
    note = pd.Series(
        " ".join(cautions + [f"{it.label} is in {units.shown(it.unit, system).label}." for it in totals]),
        ranked.index,
    )
    for item in outputs:
        note[ranked[item.key].isna()] += f" {item.label} is blank: it was not tested in mixes like this."
    columns |= {"outside_data": "", "note": note}
    for key, name in (("#air", "air_content"), ("cost", "cost"), ("gwp", "gwp"), ("#closeness", "closeness")):
        columns.setdefault(name, ranked[key].round(4) if key in ranked else np.nan)
    columns |= {item.key: ranked[item.key] for item in design.of_kind("time")}
    for requirement in design.requirements:
        if requirement.column("margin") in ranked:  # a first trial mix has no chance
            name = requirement.column("chance")
            columns[name.replace("#", "_")] = ranked[name].round(1) if name in ranked else np.nan
    column_units = {key: item.unit for key, item in design.quantities.items()} | dict.fromkeys(
        design.spec.extras, "kg/m3"
    )
    column_units |= {f"{item.key}_{end}": item.unit for item in outputs for end in RESULT_SUFFIXES}
    return in_units(pd.DataFrame(columns | design.spec.extras), column_units, system)


def design_report(
    design: Design, system: units.System = "SI", chosen: int | None = None, appendix: bool = True
) -> Report:
    """One page on the `chosen` mix, by default the best. The appendix has the others and the methods."""
    chosen = design.ranked.index[0] if chosen is None else chosen
    limits = TableBlock(*limit_rows(limit_lines(design, chosen, system), system), left=2)
    assumed = assumed_figures(design.used(chosen))
    blocks: list[Block] = [
        Answer(answer.figures_text(design, chosen, system)),
        Paragraph(
            " ".join([f"{answer.title(design, chosen, system)}.", *answer.verdicts(design, chosen, system)])
        ),
        TableBlock(*proportion_rows(design, chosen, system), side_by_side=2),
        Paragraph(" ".join([f"{text.conditions_text(design, chosen, system)}.", *assumed])),
        Paragraph(" ".join(design.cautions), warning=True),
        *([limits] if limits.rows else []),
        Paragraph(unchecked_text(design.unchecked)),
    ]
    if not design.searched:
        blocks += map(Paragraph, reasons(design, chosen, system))
    elif len(design.mixes) > 1:
        blocks.append(Figures([front_chart(design, default_axes(design), chosen, system)], 2.7))
    subtitle = dated(design.material, design.dataset)
    if not appendix:
        return Report("Mix design", subtitle, [*blocks, Paragraph(design.credit)], design.simulated)
    sheets, mixes = {"All mixes": _labelled_table(design, system)}, design_table(design, system)
    blocks += _appendix(design, chosen, system)
    return Report("Mix design", subtitle, blocks, design.simulated, design_methods(design), sheets, mixes)


def _appendix(design: Design, chosen: int, system: units.System) -> list[Block]:
    legend = "Near copies of a better mix are not shown. Intervals are those of a single test."
    if len(design.current):
        legend = f"Brackets give the change from the current mix. {legend}"
    margins = TableBlock(*text.margin_rows(design, chosen, system))
    blocks: list[Block] = [
        Heading("Reasons and margins"),
        *map(Paragraph, reasons(design, chosen, system) if design.searched else ()),
        *([margins] if margins.rows else []),
        Heading("The best mixes" if design.searched else "Before and after"),
        TableBlock(*text.side_by_side(design, text.best_mixes(design, chosen), system)),
        Paragraph(legend),
        Heading("Basis of the design"),
        TableBlock(*text.specification_rows(design, system), left=2),
        *map(Paragraph, design.notes),
    ]
    if not design.curve.empty:
        blocks.append(Figures([curve_chart(design, chosen, system)], 3.0))
    if design.searched:
        blocks += [
            Figures([parallel_chart(design, chosen, system)], 2.9),
            Figures([convergence_chart(design)], 2.2),
        ]
    if design.ingredients:
        table, sources = text.ingredient_rows(design, system)
        blocks += [Heading("Ingredients"), TableBlock(*table), Paragraph("\n".join(sources))]
    return [*blocks, Heading("Data and model"), *map(Paragraph, design.sources)]


def save_comparison(comparison: Comparison, path: Path, system: units.System = "SI") -> None:
    first = comparison.designs[0]
    blocks: list[Block] = [
        *(Paragraph(line, warning=True) for line in (" ".join(comparison.cautions), *comparison.failures)),
        Heading("The best mix of each specification"),
        TableBlock(*comparison.table(system)),
        *map(Paragraph, [*comparison.conditions(system), *comparison.notes]),
        Heading("Specifications"),
        *(TableBlock(header, rows, left=len(header)) for header, rows in comparison.specifications(system)),
        Heading("Data and model"),
        *map(Paragraph, dict.fromkeys(line for design in comparison.designs for line in design.sources)),
    ]
    save_report(Report("Mix designs side by side", dated(first.material), blocks, first.simulated), path)


def _labelled_table(design: Design, system: units.System) -> pd.DataFrame:
    """Every proposal as the window lists it, with labels and units."""
    header, rows = text.all_rows(design, system)
    return pd.DataFrame([list(map(value_of, row)) for row in rows], columns=header)
