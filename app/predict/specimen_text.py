"""Which specimen a compressive strength is on."""

from __future__ import annotations

from core.common.units import System
from core.datasets.dataset import Dataset
from core.materials.schema import STRENGTH, Mix, is_blank
from core.materials.specimens import SPECIMEN_KEY, specimen_text

UNKNOWN = "unknown"


def specimen_id(dataset: Dataset, mix: Mix) -> str:
    """As in "cube-150", or "unknown": the value in JSON and in tables."""
    return dataset.specimen_for(mix) or UNKNOWN


def named_specimen(dataset: Dataset, mix: Mix, system: System = "SI") -> str:
    """As in "150 mm cubes", or "" where the data does not say which one."""
    if dataset.provenance.simulated:
        return ""
    if key := dataset.specimen_for(mix):
        return specimen_text(key, system)
    for item in dataset.inputs_for(STRENGTH):
        if item.specimens and not is_blank(volume := mix.get(item.key, "")):
            return item.text(volume, system)
    return ""


def specimen_label(dataset: Dataset, mix: Mix, system: System = "SI") -> str:
    """As in "150 mm cubes". Where no specimen is recognised, what the source says of them, or "unknown"."""
    if dataset.provenance.simulated:
        return "none (simulated)"
    by_row = any(item.key == SPECIMEN_KEY for item in dataset.inputs)
    return named_specimen(dataset, mix, system) or (not by_row and dataset.provenance.specimen) or UNKNOWN


def specimen_line(dataset: Dataset, mix: Mix, output: str, system: System = "SI") -> str:
    """As in "Specimen: 150 mm cubes", or "" where it is unknown or the output is not compressive strength."""
    label = specimen_label(dataset, mix, system) if output == STRENGTH else UNKNOWN
    return "" if label == UNKNOWN else f"Specimen: {label}"
