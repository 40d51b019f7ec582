"""However a plant's exports are cut and ordered, its record has the true tests."""

from dataclasses import replace

import pandas as pd
import pytest

from app.datasets import editing
from app.datasets.catalogue import open_dataset
from app.importing import Source, read
from app.importing.storing import store
from core.common.progress import Progress
from core.importing.mapping import Choices
from core.materials.registry import get_material
from core.quality.assessment import assess
from core.quality.settings import QualitySettings
from core.records.columns import FITS, LOAD, TEST_DATE, WAITING
from core.records.names import name_id
from tests.exporting_plant import ExportingPlant


def recorded(plant, folder):
    """The assessment after all exports. Any question, and any result that waits, is settled truthfully."""
    dataset = None
    for paths in plant.exports(folder):
        source, choices = Source(*paths), Choices()
        reading = read(source, get_material("concrete"), choices, append_to=dataset)
        if reading.mapping.questions:
            assert reading.addition.merge.differences, reading.problems()
            reading = read(source, None, replace(choices, differing="add"), append_to=dataset)
        if reading.addition.has_news:
            store(reading, "plant")
        dataset = open_dataset("plant")
    specimens, loads = dataset.record.specimens, dataset.record.loads
    for waiting, line in specimens[specimens[LOAD] == WAITING].iterrows():
        assert line[FITS] > 1  # its ticket number was used twice within days, and it has no casting date
        cast = f"{pd.Timestamp(line[TEST_DATE]) - pd.Timedelta(days=line['age']):%Y-%m-%d}"
        same = (loads["sample"].astype(int) == int(line["sample"])) & (loads["plant"] == line["plant"])
        (load,) = loads.index[same & (loads["date"] == cast)]
        dataset = editing.give_to_loads("plant", {waiting: load})
    return assess(dataset, QualitySettings(code="aci"), Progress())


@pytest.mark.parametrize("seed", range(40))
def test_the_count_and_the_mean_of_every_mix_are_true(seed, tmp_path):
    plant = ExportingPlant.of(seed)
    quality = recorded(plant, tmp_path)
    found = {(it.plant, name_id(it.mix)): (it.tests, it.mean) for it in quality.mixes}
    truth = {(name, name_id(mix)): (size, mean) for (name, mix), size, mean in plant.truth.itertuples()}
    assert found == {key: (size, pytest.approx(mean, abs=0.01)) for key, (size, mean) in truth.items()}
    assert len(quality.dataset.record.specimens) == len(plant.specimens)
