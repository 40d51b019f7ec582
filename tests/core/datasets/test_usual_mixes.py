from core.datasets.usual_mixes import mixes_by_code
from tests.small_data import lab, lab_rows


def test_codes_are_ordered_by_their_numbers():
    rows = lab_rows(3, ages=(28,)).assign(mix=["M10", "m2", "M1"])
    assert list(mixes_by_code(lab(rows))) == ["M1", "m2", "M10"]
