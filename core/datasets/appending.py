"""Adding the rows of one dataset to another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from core.common.errors import InputError
from core.common.messages import msg
from core.common.result_scale import ResultScale
from core.common.text import counted
from core.datasets.addition import Addition
from core.datasets.dataset import Dataset
from core.datasets.edits import row_number
from core.datasets.provenance import Provenance
from core.datasets.recording import export_of, is_record, record_of, with_record
from core.materials.categories import AGGREGATE
from core.materials.registry import get_material, glossary_input
from core.materials.schema import (
    STRENGTH,
    Field,
    Input,
    Material,
    blank_means_none,
    in_categories,
    in_sentence,
)
from core.materials.specimens import SPECIMEN_KEY, specimen_key
from core.mixes.ingredients import mass_keys
from core.mixes.mass_balance import FULL_VOLUME, SHORTFALL, ingredient_volumes
from core.records.export import Export
from core.records.merging import ADD, merged
from core.records.tables import next_ids


def appended(dataset: Dataset, more: Dataset) -> Dataset:
    """The rows of both, without the tests that both have. What one lacks of the other's columns is noted."""
    if is_record(dataset) or is_record(more):
        return with_exports(dataset, more, [export_of(more)]).require_news()
    source = _source(dataset, more)
    if not {item.key for item in dataset.inputs} & {item.key for item in more.inputs}:
        raise InputError(f"{source} has none of the inputs of '{dataset.name}'.", name="no_common_inputs")
    one_sided = set(dataset.rows) ^ set(more.rows)
    material = _dispensable(_merged(dataset.material, more.material), one_sided)
    old, new = dataset.rows.copy(), more.rows.copy()
    was, other = dataset.provenance, more.provenance
    same_specimen = specimen_key(was.specimen) == specimen_key(other.specimen)
    if not same_specimen or SPECIMEN_KEY in one_sided:
        material = _with_specimen_columns(material, (old, was.specimen), (new, other.specimen))
    notes = [f"{source}: {note}" for note in more.notes]
    notes += _fill(new, dataset, material, source) + _fill(old, more, material, dataset.name)
    for key in old.columns.intersection(new.columns):
        if (old[key].dtype.kind in "fi") != (new[key].dtype.kind in "fi"):
            old[key], new[key] = old[key].astype("str"), new[key].astype("str")

    known = _known_tests(old, new, material)
    if known.all():
        raise InputError(
            f"Every test in {source} is in '{dataset.name}' already, so nothing was added.",
            name="nothing_new",
        )
    if known.any():
        notes.append(
            msg(
                "known_tests_passed_over",
                f"{source}: {counted(int(known.sum()), 'test')} that the dataset has already are "
                "passed over.",
            )
        )
    new = new[~known].set_axis(next_ids(old, int((~known).sum())))
    first, last = map(row_number, new.index[[0, -1]])
    notes.insert(0, msg("rows_appended", f"Rows {first:,} to {last:,} are from {source}."))

    dated = [key for key in was.ageless if _differs_in_age(old, new, key)]
    notes += [f"{material.fields[key].label} now depends on age, which {source} records." for key in dated]
    provenance = replace(
        _merged_provenance(was, other),
        specimen=was.specimen if same_specimen else "unknown",
        ageless=tuple(key for key in was.ageless if key not in dated),
    )
    rows = pd.concat([old, new])
    return replace(
        dataset, material=material, rows=rows, provenance=provenance, notes=(*dataset.notes, *notes)
    )


def with_exports(
    dataset: Dataset, more: Dataset, exports: Sequence[Export], differing: str = ADD
) -> Addition:
    """What exports make of a plant's record. `more` has their material, provenance and notes."""
    source, record = _source(dataset, more), record_of(dataset)
    one_sided = set(dataset.rows) ^ {name for export in exports for name in export.lines}
    material = _dispensable(_merged(dataset.material, more.material), one_sided)
    merge = merged(record, exports, material, differing)
    said = {note.partition(": ")[2] for note in dataset.notes} | set(dataset.notes)
    notes = [f"{source}: {note}" for note in more.notes if note not in said]
    after = replace(
        dataset,
        material=material,
        provenance=_merged_provenance(dataset.provenance, more.provenance),
        notes=(*dataset.notes, *notes),
    )
    before = dataset if dataset.record is not None or dataset.rows.empty else with_record(dataset, record)
    return Addition(source, before, with_record(after, merge.record), merge)


def _source(dataset: Dataset, more: Dataset) -> str:
    """The name of what is appended. Raises InputError if it cannot be pooled with the dataset."""
    if more.material.id != dataset.material.id:
        raise InputError(
            f"'{dataset.name}' is for {dataset.material.label}, not {more.material.label}.",
            name="other_material",
        )
    if more.provenance.simulated != dataset.provenance.simulated:
        raise InputError(
            "Simulated rows and measurements are never pooled. Import the file on its own.",
            name="simulated_not_pooled",
        )
    return more.provenance.source_file or more.name or "appended rows"


def _merged_provenance(was: Provenance, other: Provenance) -> Provenance:
    return replace(
        was,
        published=was.published or other.published,
        columns=tuple({column[0]: column for column in (*was.columns, *other.columns)}.values()),
        constants=tuple(dict((*was.constants, *other.constants)).items()),
        unread_rows=was.unread_rows + other.unread_rows,
    )


def _merged(ours: Material, theirs: Material) -> Material:
    def kind_of(field: Field) -> tuple[object, ...]:
        return type(field), field.unit, isinstance(field, Input) and field.is_choice

    for key, field in theirs.fields.items():
        if key in ours.fields and kind_of(field) != kind_of(ours.fields[key]):
            raise InputError(
                f"The column '{field.label}' has another role or unit than in the dataset.",
                name="column_differs",
            )
    return ours.with_fields_of(theirs)


def _dispensable(material: Material, keys: set[str]) -> Material:
    """The material, in which no mass of the user's own that only one table has is essential."""
    own = (keys - get_material(material.id).fields.keys()) & set(mass_keys(material.inputs))
    inputs = (replace(item, essential=False) if item.key in own else item for item in material.inputs)
    return replace(material, inputs=tuple(inputs))


def _with_specimen_columns(material: Material, *tables: tuple[pd.DataFrame, str]) -> Material:
    """Gives each table a column of the specimen that its provenance names, so that none is pooled
    unawares."""
    if STRENGTH not in material.fields and SPECIMEN_KEY not in material.fields:
        return material
    for rows, stated in tables:
        if SPECIMEN_KEY not in rows:
            rows[SPECIMEN_KEY] = pd.Series(specimen_key(stated) or None, rows.index, "str")
    return material if SPECIMEN_KEY in material.fields else material.extended([glossary_input(SPECIMEN_KEY)])


def _fill(rows: pd.DataFrame, other: Dataset, material: Material, source: str) -> list[str]:
    """Gives `rows` the inputs that only `other` has, and returns notes that say how."""
    notes = []
    volumes = ingredient_volumes(rows, material.inputs)
    short = volumes.sum(axis=1).median() < FULL_VOLUME - 1.5 * SHORTFALL
    for item in other.inputs:
        if item.key in rows:
            continue
        listed = set(in_categories(material.inputs, item.category)) & set(volumes)
        unknown = volumes.columns.empty if item.is_mass else False
        unknown |= item.category in AGGREGATE and short and not listed
        none = blank_means_none(material.input(item.key)) and not unknown
        if none:
            rows[item.key] = 0.0
        state = "0" if none else "unknown"
        notes.append(
            msg(
                "appended_without_column",
                f"{source} has no column for {in_sentence(item.label)}, so it is {state} in its rows.",
            )
        )
    if "study" in other.rows and "study" not in rows:
        rows["study"] = source
        notes.append(msg("rows_are_one_study", f"The rows of {source} count as one study."))
    return notes


def _known_tests(old: pd.DataFrame, new: pd.DataFrame, material: Material) -> pd.Series:
    """Which new rows the dataset has already. Without a sample or a date, equal tests may be two."""
    shared = [
        key
        for key in ("sample", "date", "mix", *material.fields)
        if key in old and key in new and key != SPECIMEN_KEY
    ]
    if not {"sample", "date"} & set(shared):
        return pd.Series(False, new.index)

    scales = {it.key: ResultScale.of(old[it.key].dropna()) for it in material.outputs if it.key in shared}

    def numbered(rows: pd.DataFrame) -> pd.MultiIndex:
        logarithms = {key: scale.scaled(rows[key]) for key, scale in scales.items()}
        hashes = pd.util.hash_pandas_object(rows[shared].assign(**logarithms).round(3), index=False)
        return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes).cumcount()])

    return pd.Series(numbered(new).isin(numbered(old)), new.index)


def _differs_in_age(old: pd.DataFrame, new: pd.DataFrame, key: str) -> bool:
    """Whether the new rows hold this result at an age on which the old, undated ones do not sit."""
    if not all(key in rows and "age" in rows for rows in (old, new)):
        return False
    return not new.loc[new[key].notna(), "age"].dropna().isin(old.loc[old[key].notna(), "age"]).all()
