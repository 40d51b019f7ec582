"""Trial results of the user's own lab, in the store."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from app.lab.merging import Merge, Trial, merged
from core.common import units
from core.common.errors import InputError
from core.common.messages import msg
from core.common.text import counted
from core.datasets.dataset import Dataset
from core.datasets.defaults import completed, missing_ingredient
from core.materials.own_ingredients import portable_keys
from core.materials.registry import get_material
from core.materials.schema import Material, Mix, is_blank
from core.prediction.trial_screening import STANDS_FOR
from core.prediction.typed_mixes import checked_mix
from dao.store import trials

MAX_RESULTS = 500  # more results are better used as a dataset than as a calibration


def trial_key(dataset: Dataset) -> str:
    """The key of the dataset's trials in the store: its material, unless it is a colleague's study."""
    return dataset.provenance.study_id or dataset.material.id


def plain_trials(dataset: Dataset, rows: pd.DataFrame) -> list[dict[str, float | str]]:
    """Trials as they are stored, without their blanks."""
    rows = rows.drop(columns="sheet_row", errors="ignore").rename(columns=_portable_keys(dataset.material))
    return [
        {str(key): value for key, value in row.items() if not pd.isna(value) and value != ""}
        for row in rows.to_dict("records")
    ]


def stored_trials(dataset: Dataset) -> pd.DataFrame:
    """The material's stored trials that have all of the dataset's own inputs but masses, indexed by id."""
    listed_keys = get_material(dataset.material.id).fields
    needed = {item.key for item in dataset.inputs if item.key not in listed_keys and not item.category}
    own_keys = {portable: key for key, portable in _portable_keys(dataset.material).items()}
    found = {key: row for key, row in _read(dataset, own_keys).items() if needed <= set(row)}
    rows = completed(dataset, pd.DataFrame(list(found.values()), index=list(found)))[0]
    return rows[missing_ingredient(dataset, rows) == ""]


def add_trials(
    dataset: Dataset, rows: pd.DataFrame, is_sheet: bool = True, system: units.System = "SI"
) -> str:
    """Store the results that are new, let a sheet correct those that it repeats, and say what was done."""
    material, stored = dataset.material, _read(dataset, _portable_keys(dataset.material))
    merge = merged(material, stored, plain_trials(dataset, rows), is_sheet)
    check_count(len(stored) + len(merge.added))
    trials.change(trial_key(dataset), merge.added, merge.changed)
    return _merge_text(material, merge, system)


def add_trial(dataset: Dataset, mix: Mix, results: dict[str, float]) -> str:
    if all(map(is_blank, results.values())):
        raise InputError("Type at least one measured result.", name="result_needed")
    row = {**mix, **checked_mix(dataset, mix)[0], **results}
    return add_trials(dataset, pd.DataFrame([row]), is_sheet=False)


def set_stands_for(dataset: Dataset, ids: Sequence[int], answer: str) -> None:
    """Store whether these trials stand for all concrete, or only for mixes with their new ingredient."""
    stored = trials.read(trial_key(dataset))
    trials.change(
        trial_key(dataset), [], {key: stored[key] | {STANDS_FOR: answer} for key in ids if key in stored}
    )


def remove_trials(ids: Sequence[int]) -> None:
    trials.remove(ids)


def _read(dataset: Dataset, renamed: dict[str, str]) -> dict[int, Trial]:
    return {
        number: {renamed.get(key, key): value for key, value in row.items()}
        for number, row in trials.read(trial_key(dataset)).items()
    }


def _portable_keys(material: Material) -> dict[str, str]:
    listed_keys = get_material(material.id).fields
    return portable_keys(item for item in material.inputs if item.key not in listed_keys)


def _merge_text(material: Material, merge: Merge, system: units.System) -> str:
    sentences = []
    if added := sum(item.key in row for row in merge.added for item in material.outputs) - sum(
        old == new for _, old, new in merge.corrected
    ):
        sentences.append(f"Added {counted(added, 'trial result')}.")
    if merge.repeats:
        sentences.append(
            f"Kept as repeat tests of stored mixes: {counted(merge.repeats, 'result')}. "
            "If they are corrections, remove the earlier trials."
        )
    for key, old, new in merge.corrected:
        was, now = (material.output(key).text(value, system) for value in (old, new))
        sentences.append(
            f"Corrected the mix that gave {was}."
            if old == new
            else msg("trials_replaced", f"Replaced {was} by {now}.")
        )
    return " ".join(sentences) or "Those results are stored already."


def check_count(count: int) -> None:
    if count > MAX_RESULTS:
        raise InputError(
            f"Calibration takes at most {MAX_RESULTS} trial results, not {count:,}. "
            "Import them as a dataset.",
            name="too_many_trials",
        )
