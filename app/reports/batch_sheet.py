"""The batch sheet of a designed mix: on the screen, as a PDF and as an Excel sheet to print."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from app.design import text as design_text
from app.design.recommendation import BY_TRIAL, headline
from app.predict.text import TextRows
from app.reports.blocks import Block, Heading, Paragraph, Report, TableBlock
from app.reports.save import save_report
from core.common import units
from core.common.errors import InputError
from core.design.result import Design
from core.materials.categories import ADMIXTURE
from core.mixes.air import AIR_KEY
from core.mixes.batch_weights import VOLUMES, BatchLine, BatchOrder, batch_weights

BATCH_SUFFIXES = (".pdf", ".xlsx")
_SIGNATURES = (
    "Batched by: ____________________      Date and time: ____________________\n\n"
    "Slump or flow: __________      Air: __________      Temperature: __________      Density: __________"
)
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

    @property
    def text(self) -> TextRows:
        cells = self.table.map(
            lambda it: it if isinstance(it, str) else "" if pd.isna(it) else units.plain(it, 9)
        )
        return list(self.table), cells.to_numpy().tolist()


def batch_sheet(design: Design, index: int, order: BatchOrder, system: units.System = "SI") -> BatchSheet:
    if design.masses.empty:
        raise InputError(f"The masses of a mix are unknown for {design.dataset}, so there is no batch sheet.")
    lines = batch_weights(design.masses.loc[index].to_dict(), design.ingredients, order)
    unit, (weight, kg) = units.shown("kg/m3", system), ("lb", units.POUND) if system == "US" else ("kg", 1.0)
    rows = []
    for line in lines:
        damp = order.moistures.get(line.ingredient.key)
        wet = (damp.moisture, damp.absorption) if damp else (None, None)
        per_volume = [_rounded(unit.from_si(mass), 2) for mass in (line.design, line.corrected)]
        weights = per_volume[1], _rounded(line.weight / kg), _volume_text(line, system)
        rows.append([line.ingredient.label, per_volume[0], *wet, *weights])
    if design.needs_entrainer(index):
        rows.append(["Air entrainer", *[None] * 5, BY_TRIAL])
    header = ["Ingredient", unit.titled("Design"), "Moisture (%)", "Absorption (%)", unit.titled("Corrected")]
    table = pd.DataFrame(rows, columns=[*header, f"Weigh out ({weight})", "Or by volume"])
    totals = {name: float(units.plain(table[name].sum(), 5)) for name in table.columns[[1, 4, 5]]}
    table = pd.concat([table, pd.DataFrame([{"Ingredient": "Total", **totals}])], ignore_index=True)
    table = table.dropna(axis=1, how="all")
    if not order.moistures:
        table = table.drop(columns=header[-1])

    measure, mix = VOLUMES[order.unit], design.mixes.loc[index]
    summary = (
        f"{measure.after(units.plain(order.volume))} plus {units.plain(order.waste)} % for waste: "
        f"mix {measure.after(units.plain(measure.from_si(order.mixed), 4))}."
    )
    summary += f" Target air {units.plain(mix['#air'])} %."
    if slump := design.spec.concrete.slump_text(system):
        summary += f" Slump {slump}."
    uncorrected = [label for key, label in design.aggregates(index).items() if key not in order.moistures]
    notes = []
    if order.moistures:
        notes.append(
            "Design masses have the aggregates saturated and surface-dry. Moisture and absorption are shares "
            "of the oven-dry mass, and the free water is taken off the mixing water."
        )
    if uncorrected:
        notes.append(
            f"Weigh these saturated and surface-dry, as no moisture was given: {', '.join(uncorrected)}."
        )
    for line in lines:
        if share := mix.get(f"#solids:{line.ingredient.key}"):
            solids, water = (units.plain(line.weight * part / kg, 3) for part in (share, 1 - share))
            notes.append(
                f"{line.ingredient.label} is weighed with its water: about {solids} {weight} of solids "
                f"({units.plain(100 * share, 3)} %) in {water} {weight} of water."
            )
    unweighed = [
        f"{item.inline_label} {item.text(mix[item.key], system)}"
        for item in design.inputs
        if item.kind == "ingredient" and not item.is_choice and mix[item.key] > 0
        if item.key not in (*design.masses, *design.bases, AIR_KEY)
    ]
    if unweighed:
        notes.append(f"Also in the mix, and not given as a mass: {', '.join(unweighed)}.")
    notes.append(f"Designed on {design.dataset} for: {design_text.conditions_text(design, index, system)}.")
    if predictions := _prediction_texts(design, index, system):
        notes.append(f"Predicted: {'; '.join(predictions)}.")
    ratios = [
        [design.quantities[key].label, design.quantities[key].text(mix[key], system), basis]
        for key, basis in design.bases.items()
    ]
    title = " · ".join(
        dict.fromkeys((design.material, headline(design, system), f"mix {design.rank(index)}"))
    )
    return BatchSheet(title, summary, table, ratios, design.cautions, tuple(notes), design.simulated)


def save_batch_sheet(sheet: BatchSheet, path: Path) -> None:
    subtitle = f"{sheet.title} · {date.today():%d %B %Y}"
    header, rows = sheet.text
    blocks: list[Block] = [
        Heading(sheet.summary),
        TableBlock([*header, "Weighed"], [[*row, "________"] for row in rows]),
        Paragraph(" ".join(sheet.cautions), warning=True),
        *map(Paragraph, sheet.notes),
    ]
    if sheet.ratios:
        blocks += [
            Heading("Basis of the ratios"),
            TableBlock(["Ratio", "Value", "Basis"], sheet.ratios, left=3),
        ]
    save_report(
        Report("Batch sheet", subtitle, [*blocks, Paragraph(f"\n\n{_SIGNATURES}")], sheet.simulated), path
    )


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
    return f"{units.plain(volume / size, 4 if item.category == 'water' else 3)} {label}"


def _rounded(mass: float, max_decimals: int = 6) -> float:
    """The mass to four significant figures, which is finer than a batching scale reads."""
    return round(float(units.plain(mass, 4)), max_decimals)


def _prediction_texts(design: Design, index: int, system: units.System) -> list[str]:
    mix, parts = design.mixes.loc[index], []
    for item in design.quantities.values():
        if item.kind == "output" and pd.notna(mix.get(item.key)):
            unit, low, high = units.shown(item.unit, system), mix[f"{item.key}#low"], mix[f"{item.key}#high"]
            interval = (
                "no interval" if pd.isna(low) else f"90 % interval {unit.number(low)} to {unit.number(high)}"
            )
            parts.append(f"{item.name(system)} {unit.text(mix[item.key])} ({interval})")
    return parts
