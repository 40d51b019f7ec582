import numpy as np
import pytest

from app.datasets import catalogue, review
from core.common.progress import Progress
from tests.table_files import read_dataset


@pytest.mark.parametrize(
    ("name", "system", "suffix"),
    [("mpc-demo", "SI", ".csv"), ("rubber-pva-demo", "US", ".xlsx"), ("concrete-boxcrete", "US", ".csv")],
)
def test_an_export_is_imported_as_it_was(request, monkeypatch, tmp_path, name, system, suffix):
    if name.endswith("demo"):
        dataset = catalogue.open_dataset(name)
    else:
        monkeypatch.setenv(
            "MIXWRIGHT_MIRROR", str(request.getfixturevalue("shared") / "datasets" / "published")
        )
        dataset = catalogue.get_published(name, Progress())
    review.export_rows(dataset, tmp_path / f"rows{suffix}", system)
    again = read_dataset(tmp_path / f"rows{suffix}", dataset.material.id)
    assert again.provenance.simulated == dataset.provenance.simulated
    assert (len(again.rows), len(again.included)) == (len(dataset.rows), len(dataset.included))
    assert (again.inputs, again.outputs) == (dataset.inputs, dataset.outputs)
    for item in (*dataset.inputs, *dataset.outputs):
        ours, theirs = dataset.included[item.key].dropna(), again.included[item.key]
        theirs = theirs[dataset.included[item.key].notna().to_numpy()]
        if ours.dtype.kind == "f":
            np.testing.assert_allclose(theirs, ours, rtol=1e-6, atol=1e-9, err_msg=item.key)
        else:
            assert theirs.tolist() == ours.tolist()
