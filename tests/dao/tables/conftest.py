import pytest

from core.common.progress import Progress
from dao.tables.table_input import TableFile


@pytest.fixture
def grid():
    """The first sheet of a file, or pasted text."""

    def read(source):
        file = TableFile(source)
        return file.grid(file.sheets[0] if file.sheets else "", "", "", Progress())

    return read
