import sys
import threading

import pytest

from core.common.errors import InputError
from dao.paths import atomic_write

pytestmark = pytest.mark.skipif(
    sys.platform != "win32", reason="only Windows refuses to replace an open file"
)


@pytest.fixture
def report(tmp_path):
    path = tmp_path / "report.pdf"
    path.write_bytes(b"old")
    return path


def test_a_file_that_is_open_for_a_moment_is_replaced(report):
    with report.open("rb") as reader, atomic_write(report) as scratch:
        scratch.write_bytes(b"new")
        threading.Timer(0.1, reader.close).start()
    assert report.read_bytes() == b"new"


def test_a_file_that_stays_open_is_refused_and_kept(report):
    with (
        report.open("rb"),
        pytest.raises(InputError, match="Close the file"),
        atomic_write(report) as scratch,
    ):
        scratch.write_bytes(b"new")
    assert (report.read_bytes(), list(report.parent.iterdir())) == (b"old", [report])
