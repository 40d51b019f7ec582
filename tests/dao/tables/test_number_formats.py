from collections import Counter

import numpy as np
import pytest
from openpyxl.utils.datetime import WINDOWS_EPOCH

from core.importing.cells import read_cells
from dao.tables.number_formats import number_format, quantity


@pytest.mark.parametrize(
    ("code", "number", "cell"),
    [
        ("0%", 0.07, "7 %"),
        ("0%", 0.123456789, "12.3456789 %"),
        ('0.0"%"', 6.0, "6 %"),
        (r"0.0\ \%", 6.0, "6 %"),
        ('0%" of binder"', 0.2, "20 % of binder"),
        ('0%" wet"', 0.2, "20 %"),
        ('0" h"', 2.5, "2.5 h"),
        ('General" days"', 28.0, "28 days"),
        (r"0.0\ \M\P\a_)", 41.25, "41.25 MPa"),
        ('0"天"', 7.0, "7 天"),
        ("#,##0 [$psi]", 4000.0, "4000 psi"),
        ('0.0," kN"', 45000.0, "45 kN"),
        ('0" °C";[Red]-0" °C"', -5.0, "-5 °C"),
        ('0" mm";;"-";@', 0.0, "0 mm"),
        ('[<24]0" h";0" d"', 6.0, "6 h"),
        ('[<24]0" h";0" d"', 28.0, "28 d"),
        ('0" bags"', 3.0, 3.0),
        ('"C"0', 30.0, 30.0),
        ("[$€-407]#,##0.00", 3.5, 3.5),
        ("0.00E+00", 1e-12, 1e-12),
        ("@", 7.0, 7.0),
        ("[h]:mm", 1.25, "30 h"),
        ("h:mm", 0.5, "12:00:00"),
        ("dd/mm/yyyy", 45000.0, "2023-03-15"),
        ("dd/mm/yyyy", 1e12, 1e12),
    ],
)
def test_a_number_reads_as_its_format_shows_it(code, number, cell):
    shown = number_format(code, WINDOWS_EPOCH)
    assert (shown(number) if shown else number) == cell


def test_three_decimals_are_not_taken_for_thousands():
    cells = read_cells(np.array([quantity(1.125, "%"), quantity(-2.375, "%")], object))
    assert cells.settled(Counter({",": 9}), "").numbers.tolist() == [1.125, -2.375]
