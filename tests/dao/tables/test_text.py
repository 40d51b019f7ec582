import pandas as pd
import pytest

from dao.tables.table_output import write_table


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "rows",
    [
        [["Pit", "1", "a"], ['"', "2", "b"], ['"', "3", "c"]],
        [["Pit", "1", "a"], ['"', '"', '"'], ['"', '"', '"']],
        [['"wet', '4"', '6" cube'], ['"A" side', "1,5", '"']],
    ],
)
def test_pasted_quotation_marks_read_as_they_looked(grid, rows, end):
    rows = [["Source", "Slump", "Remark"], *rows]
    assert grid("".join("\t".join(row) + end for row in rows)).cells.tolist() == rows


def test_a_pasted_cell_of_several_lines_beside_ditto_marks(grid):
    text = '"Sand\nsource"\t"Load\n(kN)"\r\nPit\t"6"" cube\nwet"\r\n"\t2\r\n"\t3\r\n'
    expected = [["Sand\nsource", "Load\n(kN)"], ["Pit", '6" cube\nwet'], ['"', "2"], ['"', "3"]]
    assert grid(text).cells.tolist() == expected


def test_the_shared_ditto_marks(grid, shared):
    text = (shared / "cases/habits/ditto-marks-as-pasted.tsv").read_bytes().decode()
    assert grid(text).cells.shape == (13, 8)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_exported_text_reads_back_the_same(grid, tmp_path, suffix):
    names = [
        "-5C-1",
        "+A",
        "=1+1",
        "@pit",
        "'-5C-1",
        "''=B",
        "'90 mix",
        "-",
        "-5",
        'a "b"',
        "a\nb",
        "_x0041_",
    ]
    write_table(pd.DataFrame({"-Name": names, "Slag": 1, "Load": 2}), path := tmp_path / f"out{suffix}")
    assert grid(path).cells[:, 0].tolist() == ["-Name", *names]
