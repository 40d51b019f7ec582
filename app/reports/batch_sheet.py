"""The batch sheet of a mix: on the screen, as a PDF and as an Excel sheet to print."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from app.design.mix_to_batch import MixToBatch, designed_mix
from app.design.recommendation import BY_TRIAL
from app.predict.opening import LIMITS_OF_METHOD, OpeningPlan
from app.reports.blocks import Answer, Block, Figures, Heading, Paragraph, Report, TableBlock, dated
from app.reports.save import save_report
from core.common import units
from core.common.cells import TextRows
from core.common.messages import msg
from core.design.result import Design
from core.materials.categories import ADMIXTURE
from core.mixes.batch_weights import VOLUMES, BatchLine, BatchOrder, batch_weights
from core.prediction.temperature_map import TEMPERATURE

BATCH_SUFFIXES = (".pdf", ".xlsx")
_SIGNATURES = (
    "Batched by: ____________________      Date and time: ____________________\n\n"
    "Slump or flow: __________      Air: __________      Temperature: __________      Density: __________"
)
_ON_SITE = "Cast at: ________   Air: ________   Specimen: ________   Opened at: ________   By: ______________"
_DENSEST_LIQUID = 1500  # kg/m3: a denser admixture, such as borax, is a powder
_FLUID_OUNCE = units.GALLON / 128  # m3


@dataclass(frozen=True)
class BatchSheet:
    title: str
    summary: str
    table: pd.DataFrame  # rounded as it is printed, in the units of its headers
    ratios: list[list[str]]  # each with its value and its basis
    cautions: tuple[str, ...]
    notes: tuple[str, ...]
    simulated: bool
    opening: OpeningPlan | None = None

    @property
    def weighed_column(self) -> int:
        """The place of the weights for one load, which are the table's last numbers."""
        return int(self.table.columns.get_loc(self.table.select_dtypes("number").columns[-1]))

    @property
    def text(self) -> TextRows:
        return list(self.table), [
            [it if isinstance(it, str) else "" if pd.isna(it) else units.plain(it, 9) for it in row]
            for row in self.table.itertuples(index=False)
        ]


def batch_sheet(design: Design, index: int, order: BatchOrder, system: units.System = "SI") -> BatchSheet:
    return sheet_of(designed_mix(design, index, system), order, system)


def sheet_of(
    mix: MixToBatch, order: BatchOrder, system: units.System, opening: OpeningPlan | None = None
) -> BatchSheet:
    lines = batch_weights(mix.masses, mix.ingredients, order)
    measure, mixed = VOLUMES[order.unit], order.mixed
    summary = f"Mix {measure.after(units.plain(measure.from_si(mixed), 4))}"
    if order.loads > 1:
        each = units.plain(measure.from_si(mixed / order.loads), 3)
        summary += f" in {order.loads} loads of {measure.after(each)}"
    if order.waste:
        summary += f": {measure.after(units.plain(order.volume))} plus {units.plain(order.waste)} % for waste"
    summary += f". {mix.fresh}"
    cautions = (*(opening.warnings if opening else filter(None, [mix.outside])), *mix.cautions)
    coldest = opening.time.history.temperatures[0] if opening else mix.mix.get(TEMPERATURE, math.nan)
    notes = _weighing_notes(mix, lines, order, system, isinstance(coldest, float) and coldest < 0)
    notes += [LIMITS_OF_METHOD] if opening else mix.notes
    table = _table(mix, lines, order, system)
    return BatchSheet(mix.title, summary, table, mix.ratios, cautions, tuple(notes), mix.simulated, opening)


def _table(mix: MixToBatch, lines: list[BatchLine], order: BatchOrder, system: units.System) -> pd.DataFrame:
    unit, (weight, kg) = units.shown("kg/m3", system), _weight_unit(system)
    rows, in_loads, ice = [], order.loads > 1, mix.mix.get("mixing_water") == "ice"
    for line in lines:
        damp, is_ice = order.moistures.get(line.ingredient.key), ice and line.ingredient.category == "water"
        rows.append(
            [
                "Water, as crushed ice" if is_ice else line.ingredient.label,
                _rounded(unit.from_si(line.design), 2),
                *((damp.moisture, damp.absorption) if damp else (None, None)),
                _rounded(unit.from_si(line.corrected), 2) if order.moistures else None,
                _rounded(line.weight / kg) if in_loads else None,
                _rounded(line.weight / order.loads / kg),
                None if is_ice else _volume_text(replace(line, weight=line.weight / order.loads), system),
            ]
        )
    if mix.needs_entrainer:
        rows.append(["Air entrainer", *[None] * 6, BY_TRIAL])
    header = ["Ingredient", unit.titled("Design"), "Moisture (%)", "Absorption (%)", unit.titled("Corrected")]
    header += [
        f"All loads ({weight})",
        f"{'Each load' if in_loads else 'Weigh out'} ({weight})",
        "Or by volume",
    ]
    table = pd.DataFrame(rows, columns=header)
    summed = [name for name in table.columns[[1, 4, 5, 6]] if table[name].notna().any()]
    totals = {name: _rounded(table[name].sum()) for name in summed}
    return pd.concat([table, pd.DataFrame([{"Ingredient": "Total", **totals}])], ignore_index=True).dropna(
        axis=1, how="all"
    )


def _weighing_notes(
    mix: MixToBatch, lines: list[BatchLine], order: BatchOrder, system: units.System, freezing: bool
) -> list[str]:
    notes, (weight, kg) = [], _weight_unit(system)
    if order.moistures:
        notes.append(
            msg(
                "moisture_basis",
                "Design masses have the aggregates saturated and surface-dry. Moisture and absorption are "
                "shares of the oven-dry mass, and the free water is taken off the mixing water.",
            )
        )
    if uncorrected := ", ".join(it for key, it in mix.aggregates.items() if key not in order.moistures):
        notes.append(
            msg("keep_dry", f"Keep these dry and free of ice, as no moisture was given: {uncorrected}.")
            if freezing
            else msg(
                "weigh_surface_dry",
                f"Weigh these saturated and surface-dry, as no moisture was given: {uncorrected}.",
            )
        )
    for line in lines:
        if share := mix.solids.get(line.ingredient.key):
            solids, water = (units.plain(line.weight / order.loads * it / kg, 3) for it in (share, 1 - share))
            notes.append(
                msg(
                    "weighed_with_water",
                    f"{line.ingredient.label} is weighed with its water: about {solids} {weight} of solids "
                    f"({units.plain(100 * share, 3)} %) in {water} {weight} of water.",
                )
            )
    return notes


def save_batch_sheet(sheet: BatchSheet, path: Path) -> None:
    """With an opening time it is the foreman's page, which leaves out what only the lab needs."""
    header, rows = sheet.text
    plan, weights = sheet.opening, TableBlock([*header, "Weighed"], [[*row, "________"] for row in rows])
    warning = Paragraph(" ".join(sheet.cautions), warning=True)
    if plan:
        proportions = "; ".join(f"{label} {value}" for label, value, _ in sheet.ratios)
        blocks: list[Block] = [
            *(Answer(plan.answer), Paragraph(plan.basis), TableBlock(*plan.other_nights), warning),
            *(Heading(sheet.summary), weights, Paragraph(proportions), Heading(plan.working_time)),
            *(Figures([plan.chart], 2.3), Paragraph(" ".join(sheet.notes)), Paragraph(f"\n{_ON_SITE}")),
        ]
    else:
        blocks = [Heading(sheet.summary), weights, warning, *map(Paragraph, sheet.notes)]
        if sheet.ratios:
            blocks += [
                Heading("Basis of the ratios"),
                TableBlock(["Ratio", "Value", "Basis"], sheet.ratios, left=3),
            ]
        blocks.append(Paragraph(f"\n\n{_SIGNATURES}"))
    blocks = [it for it in blocks if it != Heading("")]
    save_report(Report("Batch sheet", dated(sheet.title), blocks, sheet.simulated), path)


def _weight_unit(system: units.System) -> tuple[str, float]:
    """Its name, and the kg in it."""
    return ("lb", units.POUND) if system == "US" else ("kg", 1.0)


def _volume_text(line: BatchLine, system: units.System) -> str | None:
    """The volume of the water or of an admixture in the batch, with its unit."""
    item = line.ingredient
    if item.category not in ("water", *ADMIXTURE) or not item.density or item.density.value > _DENSEST_LIQUID:
        return None
    volume = line.weight / item.density.value
    if system == "US":
        size, label = (units.GALLON, "gal") if item.category == "water" else (_FLUID_OUNCE, "fl oz")
    else:
        size, label = (1e-3, "L") if volume >= 1e-3 else (1e-6, "mL")
    return units.plain(volume / size, 4 if item.category == "water" else 3).printed(label)


def _rounded(mass: float, max_decimals: int = 6) -> float:
    """The mass to four significant figures, and three under 1, which is finer than a batching scale reads."""
    return round(units.plain(mass, 4 if mass >= 1 else 3).value, max_decimals)
