"""Each row's values in SI units under the material's keys, and what is wrong with the rows that have none."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.common.messages import msg
from core.common.text import counted, listed
from core.importing import masses
from core.importing.cell_values import RowFaults, choices_of, not_measured, numbers_of, place
from core.importing.cells import EMPTY, NUMBER, UNREPORTED
from core.importing.dates import ages_between, read_dates, swapped_by_spreadsheet
from core.importing.grid import rows_text
from core.importing.mapping import ColumnUse, Mapping, axis_of, by_mass
from core.importing.row_specimens import RowSpecimens
from core.importing.table import Column, Table
from core.importing.unit_names import LOADS, PER_BATCH, SHARES, units_for
from core.materials.categories import AGGREGATE
from core.materials.schema import STRENGTH, Field, Input, Output, in_categories, in_sentence
from core.materials.specimens import SPECIMEN_KEY
from core.mixes import mpc_ratios
from core.mixes.air import AIR_KEY
from core.mixes.batch_weights import MOISTURE
from core.records.columns import DELIVERY_TEMPERATURE
from core.records.linking import age_tolerance

Group = list[tuple[Column, ColumnUse]]  # the columns of one input, or of one result at one age


@dataclass(frozen=True, eq=False)
class ResultColumn:
    """One result at one age, for each row of the table. An array is None where the sheet does not tell."""

    key: str
    at: float | None
    mean: np.ndarray
    specimen: np.ndarray | None = None  # as in "cube-150"
    count: np.ndarray | None = None  # of the specimens
    sd: np.ndarray | None = None
    range: np.ndarray | None = None
    group: Sequence[tuple[Column, ColumnUse]] = ()  # the columns that it comes from


class Values:
    def __init__(self, table: Table, mapping: Mapping) -> None:
        self.table, self.mapping, self.size = table, mapping, len(table.rows)
        self.inputs: dict[str, np.ndarray] = {}
        self.notes: list[str] = []
        self._row_faults, self._result_faults = RowFaults(self.size), RowFaults(self.size, every=True)
        self.problems = self._row_faults.reasons  # why a row cannot be used
        self.lost = self._result_faults.reasons  # why a result in it cannot
        self.problems[list(table.faults)] = list(table.faults.values())
        if size := next((column for column in table.columns if column.index == table.divided_by), None):
            reason = msg("load_size_missing", f"The size of its load in {size.title} is blank or 0.")
            self._row_faults.add(~(size.cells.numbers > 0), lambda _: reason)
        self.specimens = RowSpecimens(table, mapping)
        self._groups: dict[tuple[str, float | None, str], Group] = defaultdict(list)
        for column in table.columns:
            use = mapping.uses[column.index]
            if use.key in mapping.fields and not (use.key == SPECIMEN_KEY and STRENGTH in mapping.fields):
                specimen = use.specimen if self.specimens.differ_by_column else ""
                self._groups[use.key, use.at, specimen].append((column, use))
        self._mix_row = self._rows_holding_the_mix()
        self.continues_mix = self._mix_row != np.arange(self.size)
        self.dates = {key: self._dates(key) for key in ("date", "test_date")}
        self.days_between_dates: np.ndarray | None = None
        self.misdated = np.zeros(self.size, bool)  # rows whose age does not fit their dates
        # Why a row's dates cannot be right. In a record that puts its result in doubt, and costs no weights.
        self._date_faults = RowFaults(self.size) if mapping.is_record else self._row_faults
        self.misdating = self._date_faults.reasons
        self._read_inputs()
        self._read_ages_from_dates()
        self.results = [
            replace(self._result(mapping.fields[key], at, group), group=group)
            for (key, at, _), group in self._groups.items()
            if isinstance(mapping.fields[key], Output)
        ]

    def carried(self, values: np.ndarray, blank: np.ndarray) -> np.ndarray:
        """With each blank of a row that continues a mix taken from the row that holds the mix."""
        return np.where(blank, values[self._mix_row], values)

    def _rows_holding_the_mix(self) -> np.ndarray:
        """For each row its own place, or that of the row above where it has only an age and results."""
        own, axis, uses = np.arange(self.size), axis_of(self.mapping.material), self.mapping.uses
        mix = [
            it
            for it in self.table.columns
            if uses[it.index].role == "ingredient" or uses[it.index].key == "mix"
        ]
        ages = [it for it in self.table.columns if axis and uses[it.index].key in (axis.key, "test_date")]
        if not ages or len(mix) < 2:
            return own
        follows = np.all([column.cells.kinds == EMPTY for column in mix], axis=0)
        follows &= (ages[0].cells.kinds >= NUMBER) & (np.diff(self.table.rows, prepend=-1) == 1)
        if follows.any():
            self.notes.append(
                msg(
                    "rows_continue_mix",
                    "Without a mix of their own, "
                    f"{rows_text(self.table.rows[follows])} continue the mix above.",
                )
            )
        return np.maximum.accumulate(np.where(follows, 0, own))

    def _refuse_continuations(self, column: Column, unread: np.ndarray, blank: np.ndarray) -> None:
        """A refused cell must not reach the rows that continue its mix as a blank, which would mean none."""
        refused = unread & (column.cells.kinds >= NUMBER) & (self.problems != "")
        refused[list(self.table.faults)] = True
        rows = self.table.rows[self._mix_row]
        self._row_faults.add(
            blank & refused[self._mix_row],
            lambda at: f"It continues the mix of row {rows[at]}, which cannot be read.",
        )

    def _read_inputs(self) -> None:
        fields, material = self.mapping.fields, self.mapping.material
        groups = {key: group for (key, *_), group in self._groups.items() if isinstance(fields[key], Input)}
        for key, group in groups.items():
            self.inputs[key] = self._input(fields[key], group)  # type: ignore[arg-type]
        blanks = {key: self._fill_blanks(key, group[0][0]) for key, group in groups.items()}
        for key, value in self.mapping.constants.items():
            if key != SPECIMEN_KEY:
                self.inputs[key] = np.full(self.size, value, object if isinstance(value, str) else float)
        uses = {key: group[0][1] for key, group in groups.items() if fields[key].unit == "kg/m3"}
        shares = {key: SHARES[use.unit] for key, use in uses.items() if use.unit in SHARES}
        totals = {key: use.covers for key, use in uses.items() if use.covers}
        worked_out = self._ratios_from_masses() + self._correct_for_moisture(water_is_share="water" in shares)
        if shares or totals:
            worked_out += self._masses_from(shares, totals)
        if any(use.unit == PER_BATCH for use in uses.values()):
            per_batch = [key for key, use in uses.items() if use.unit not in ("% by volume", "L/m3", "mL/m3")]
            self.inputs |= masses.scaled_to_cubic_metre(self.inputs, material, per_batch)
            self.notes.append(
                msg("batches_scaled", "Each batch is scaled to a cubic metre at typical densities.")
            )
            worked_out += uses
        for key in worked_out:
            self._refuse_impossible(fields[key], self.inputs[key])
        for key, blank in blanks.items():
            if blank.any() and key not in self.mapping.constants:
                self._judge_blanks(fields[key], groups[key][0][0], blank)

    def _input(self, item: Input, group: Group) -> np.ndarray:
        if item.is_choice:
            values = choices_of(group[0][0], item, self._row_faults, self.notes)
            self._refuse_continuations(group[0][0], pd.isna(values), pd.isna(values))
            return self.carried(values, pd.isna(values))
        # A property that was taken up unasked is not worth a row: where it cannot be read, it is unknown.
        optional = item.kind != "ingredient" and bool(group[0][1].why)
        optional |= self.mapping.is_record and item.key in (AIR_KEY, DELIVERY_TEMPERATURE)
        faults = RowFaults(self.size) if optional else self._row_faults
        # Of several columns that are added up, one may well be 0.
        part_of = replace(item, positive=False, low=0) if len(group) > 1 and item.positive else item
        parts = np.array([numbers_of(column, use, part_of, faults, self.notes) for column, use in group])
        if faults is not self._row_faults and (unread := faults.reasons != "").any():
            self.notes.append(
                msg(
                    "cells_unreadable",
                    f"{item.label} cannot be read in {rows_text(self.table.rows[unread])}, "
                    "and is unknown there.",
                )
            )
        values = np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
        for part, (column, _) in zip(parts, group, strict=True):
            if item.kind == "ingredient" and item.usual is None:
                self._row_faults.add_cells(
                    column, not_measured(column, item), "stands for unknown, but the amount must be known"
                )
            self._refuse_continuations(column, np.isnan(part), np.isnan(values))
        if len(group) > 1:
            self._refuse_impossible(item, values)
            self.notes.append(msg("sum_of_columns", f"{item.label} is the sum of {_headers(group)}."))
        return self.carried(values, np.isnan(values))

    def _fill_blanks(self, key: str, column: Column) -> np.ndarray:
        """Takes a blank ingredient as none of it, and returns where. A blank for air was not measured."""
        item, none = self.mapping.fields[key], np.zeros(self.size, bool)
        if (
            not isinstance(item, Input)
            or item.kind != "ingredient"
            or item.is_choice
            or item.usual is not None
        ):
            return none
        blank = np.isnan(self.inputs[key]) & (column.cells.kinds < NUMBER)
        unknown = blank & ((column.cells.kinds == UNREPORTED) | (column.index in self.mapping.unreported))
        if unknown.any() and not (item.essential or item.positive):
            self.notes.append(
                msg(
                    "not_reported",
                    f"{item.label} is not reported in {counted(int(unknown.sum()), 'row')}, "
                    "and is unknown there.",
                )
            )
            blank &= ~unknown
        if item.essential or item.positive:
            others = [
                it for it in in_categories(self.mapping.material.inputs, item.category or "none") if it != key
            ]
            replaced = np.any([none, *(self.inputs[it] > 0 for it in others if it in self.inputs)], axis=0)
            self._row_faults.add(blank & ~replaced, lambda _: f"{place(column)}: {item.label} is blank.")
            blank &= replaced
        self.inputs[key] = np.where(blank, 0.0, self.inputs[key])
        return blank

    def _judge_blanks(self, item: Field, column: Column, blank: np.ndarray) -> None:
        """A blank aggregate is unknown, and not none, where the mix is short of a cubic metre without it."""
        short = np.zeros(self.size, bool)
        if by_mass(self.mapping.material) and getattr(item, "category", "") in AGGREGATE:
            short = masses.falls_short(self.inputs, self.mapping.material, item.key, blank)
        if blank.all() and short.mean() > 0.5:
            del self.inputs[item.key]
            self.notes.append(msg("blank_column", f"{item.label} is blank in every row, so it is unknown."))
            return
        if not blank.all():
            reason = (
                f"{place(column)}: {item.label} is blank, and the other masses do not make a cubic metre."
            )
            self._row_faults.add(short, lambda _: reason)
        if count := int((blank & ~short & (self.problems == "")).sum()):
            self.notes.append(
                msg("blank_taken_as_none", f"{item.label}: {counted(count, 'blank')} taken as none (0).")
            )

    def _masses_from(self, shares: dict[str, str], totals: dict[str, tuple[str, ...]]) -> list[str]:
        material, fields = self.mapping.material, self.mapping.fields
        found = masses.masses_from_shares(
            self.inputs, {it.key: it.category for it in material.inputs}, material.binder, shares, totals
        )
        for key, values in found.items():
            lost = np.isnan(values) & ~np.isnan(self.inputs[key])
            self._row_faults.add(
                lost,
                lambda _: "Its shares give no masses: the binder is unknown, or the additions are all of it.",
            )
        self.inputs |= found
        if "binder" in shares.values():
            binders = [
                fields[key].label
                for key in in_categories(material.inputs, *material.binder)
                if key in self.inputs
            ]
            self.notes.append(msg("binder_is", f"The binder is {listed(map(in_sentence, binders))}."))
        for (key, *_), ((column, use), *_) in self._groups.items():
            if use.covers:
                self.notes.append(
                    msg(
                        "total_less_parts",
                        f"{fields[key].label} is {column.header} less the other columns that it includes.",
                    )
                )
        return list(found)

    def _correct_for_moisture(self, water_is_share: bool) -> list[str]:
        """Wet aggregates become saturated and surface-dry, and their free water goes to the water."""
        columns = {column.index: column for column in self.table.columns}
        for key, (index, absorption) in self.mapping.moistures.items():
            column, wet, label = columns[index], self.inputs[key], self.mapping.fields[key].label
            moisture = self.carried(column.cells.numbers, column.cells.kinds == EMPTY)
            unknown = ~MOISTURE.possible(moisture) & (wet > 0)
            self._row_faults.add_cells(
                column, unknown, "is no moisture, so the wet weight cannot be corrected"
            )
            self.inputs[key] = wet * (100 + absorption) / (100 + np.where(wet > 0, moisture, 0))
            if "water" in self.inputs and not water_is_share:
                self.inputs["water"] = self.inputs["water"] + wet - self.inputs[key]
            self.notes.append(
                msg(
                    "weights_corrected_for_moisture",
                    f"{label} and the water are corrected by {column.header}, "
                    f"with {absorption:g} % absorption.",
                )
            )
        return ["water"] if self.mapping.moistures and "water" in self.inputs else []

    def _refuse_impossible(self, item: Field, values: np.ndarray) -> None:
        if values.dtype.kind == "f":
            self._row_faults.add(
                ~np.isnan(values) & ~item.possible(values),
                lambda at: item.refusal(values[at], self.mapping.system),
            )

    def _ratios_from_masses(self) -> list[str]:
        weighed = self.inputs.keys() & mpc_ratios.BATCH_FIELDS
        if not mpc_ratios.accepts_batch_masses(self.mapping.material) or not weighed:
            return []
        for reason, holds in mpc_ratios.faults(self.inputs).items():
            self.problems[holds & (self.problems == "")] = reason
        found = mpc_ratios.ratios(self.inputs)
        self.inputs = {key: values for key, values in self.inputs.items() if key not in weighed}
        self.inputs |= {key: np.broadcast_to(values, self.size).copy() for key, values in found.items()}
        self.notes.append(
            msg(
                "worked_out_from_masses",
                "Worked out from the batch masses: "
                f"{', '.join(self.mapping.fields[key].symbol for key in found)}.",
            )
        )
        if "steel_fibre_percent" in found:
            self.notes.append(
                msg("fibre_volume_assumed", "The fibre volume takes typical densities and no air.")
            )
        return list(found)

    def _dates(self, key: str) -> pd.Series | None:
        for column in self.table.columns:
            if self.mapping.uses[column.index].key == key:
                dates = read_dates(column.cells, self.mapping.date_order)
                if swapped := swapped_by_spreadsheet(column.cells, self.mapping.date_order):
                    self.notes.append(
                        msg(
                            "day_and_month_exchanged",
                            f"{column.header}: the spreadsheet has exchanged the day and the month of "
                            f"{counted(swapped, 'date')}. They are read as they were typed.",
                        )
                    )
                if (unread := dates.isna().to_numpy() & (column.cells.kinds >= NUMBER)).any():
                    self.notes.append(
                        msg(
                            "dates_unreadable",
                            f"{column.header}: no date can be read in {rows_text(self.table.rows[unread])}.",
                        )
                    )
                return pd.Series(self.carried(dates.to_numpy(), column.cells.kinds == EMPTY))
        return None

    def _read_ages_from_dates(self) -> None:
        cast, tested = self.dates["date"], self.dates["test_date"]
        dated_columns = any(at is not None for _, at, _ in self._groups)
        if cast is None or tested is None or dated_columns or "age" not in self.mapping.fields:
            return
        self.days_between_dates = days = ages_between(cast, tested).to_numpy()
        self._date_faults.add(days < 0, lambda _: "It was tested before it was cast.")
        if "age" not in self.inputs:
            self.notes.append(
                msg("age_from_dates", "The age is worked out from the dates of casting and testing.")
            )
        ages = self.inputs.get("age", np.full(self.size, np.nan))
        self.misdated = np.abs(ages - days) > age_tolerance(ages)
        self._date_faults.add(
            self.misdated, lambda at: f"Its age is {ages[at]:g} d, but its dates are {days[at]:g} d apart."
        )
        self.inputs["age"] = np.where(np.isnan(ages) & (days > 0), days, ages)

    def _result(self, item: Field, at: float | None, group: Group) -> ResultColumn:
        header = next((use.specimen for _, use in group if use.specimen), "")
        specimen = self.specimens.keys(header) if item.key == STRENGTH else None
        read = {}
        for column, use in group:
            areas = self.specimens.areas(header) if use.unit in LOADS and item.key == STRENGTH else None
            values = numbers_of(column, use, item, self._result_faults, self.notes, areas)
            if (
                item.unit in ("MPa", "GPa")
                and item.low == 0
                and (values == 0).any()
                and not self.mapping.zeros_are_results
            ):
                rows = rows_text(self.table.rows[values == 0])
                self.notes.append(
                    msg(
                        "zero_is_not_tested",
                        f"{column.header}: a result of 0 is taken as not tested ({rows}).",
                    )
                )
                values[values == 0] = np.nan
            read[column.index] = values
        singles = [(column, use) for column, use in group if not use.mean] or group
        frame = pd.DataFrame({column.index: read[column.index] for column, _ in singles})
        mean = frame.mean(axis=1).to_numpy()
        for values in read.values():  # a given mean serves where the specimens are not given
            mean = np.where(np.isnan(mean), values, mean)
        if len(singles) > 1:
            kept = "each of which is kept" if self.mapping.is_record else "kept with their count and spread"
            self.notes.append(
                msg("mean_of_columns", f"{item.label} is the mean of {_headers(singles)}, {kept}.")
            )
            count = frame.count(axis=1)
            extent = (frame.max(axis=1) - frame.min(axis=1)).where(count > 1)
            scatter = count.where(count > 0).to_numpy(float), frame.std(axis=1).to_numpy(), extent.to_numpy()
            return ResultColumn(item.key, at, mean, specimen, *scatter)
        column, use = singles[0]
        if np.isnan(column.cells.spreads).all() or use.unit in LOADS:
            return ResultColumn(item.key, at, mean, specimen)
        self.notes.append(msg("spread_kept", f"{column.header}: the figure after ± is kept as the spread."))
        scales = {name: unit.scale for name, unit in units_for(item).items()}
        scales[""] = scales[use.unit]
        sd = column.cells.spreads * [scales.get(name, 1) for name in column.cells.units]
        return ResultColumn(item.key, at, mean, specimen, sd=sd)


def _headers(group: Group) -> str:
    return listed(column.header for column, _ in group)
