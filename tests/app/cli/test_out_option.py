"""No command writes over a file that it reads."""

import re
from pathlib import Path

import pytest

from app.cli import run
from app.datasets import editing
from app.datasets.catalogue import open_dataset
from app.datasets.review import export_rows
from dao.tables.table_output import write_table
from tests.messages import refused, says
from tests.small_data import lab_rows

OWN = "--data lab.xlsx --material concrete"
YEH = "--data concrete-yeh"


@pytest.mark.parametrize(
    "line",
    [
        f"evaluate {OWN} --model ridge --out",
        f"evaluate {YEH} --model ridge --test lab.xlsx --out",
        f"tune {OWN} --model ridge --out",
        f"suggest {OWN} --out",
        "quality --data tickets.csv --results lab.xlsx --out",
        f"quality {OWN} --out",
        f"suggest {YEH} --trials lab.xlsx --out",
        f"design {YEH} --model ridge --trials lab.xlsx --out",
        f"design {YEH} --model ridge --trials lab.xlsx --batch",
        f"explain {OWN} --model ridge --out",
        f"predict {YEH} --model ridge --mixes lab.xlsx --out",
    ],
)
def test_a_file_that_is_read_is_not_overwritten(line, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "lab.xlsx"
    write_table(lab_rows(), path)
    before = path.read_bytes()
    assert run([*line.split(), str(path)]) == 2
    assert says(capsys.readouterr().err, "would_overwrite_input", "lab.xlsx")
    assert path.read_bytes() == before


def test_the_file_of_a_stored_dataset_is_not_overwritten(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("lab.xlsx", "more.xlsx"):
        write_table(lab_rows().assign(age=len(name)), Path(name))
    assert run(["datasets", "import", "lab.xlsx", "--material", "concrete", "--name", "lab"]) == 0
    assert run(["datasets", "import", "more.xlsx", "--append", "--name", "lab"]) == 0
    editing.copy_dataset("lab", "copy")
    editing.delete_dataset("lab")
    Path("other").mkdir()
    Path("other/lab.xlsx").write_text("An older report")
    for name in ("lab.xlsx", "other/../more.xlsx"):
        before = Path(name).read_bytes()
        assert run(["quality", "--data", "copy", "--out", name]) == 2
        assert says(capsys.readouterr().err, "would_overwrite_source", "copy")
        with refused("would_overwrite_source"):  # as the window saves
            export_rows(open_dataset("copy"), Path(name))
        assert Path(name).read_bytes() == before
    assert run(["quality", "--data", "copy", "--out", "other/lab.xlsx"]) == 0


def test_only_the_data_folder_is_written_without_the_guard():
    root = Path(__file__).parents[3]
    writers = {
        path.relative_to(root).as_posix()
        for layer in ("ui", "app", "dao", "core")
        for path in (root / layer).rglob("*.py")
        if re.search(r"with atomic_write\(", path.read_text(encoding="utf-8"))
    }
    assert writers == {
        "app/reports/letterhead.py",
        "app/runtime/settings.py",
        "dao/model_cache.py",
        "dao/backup.py",
        "dao/store/snapshots.py",
        "dao/user_files.py",
    }
