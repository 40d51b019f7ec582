import hashlib
import shutil
import ssl
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest

from app.cli import run
from app.datasets import catalogue
from core import __version__
from core.common.errors import Cancelled, InputError
from core.common.progress import Progress
from dao.published import download
from dao.published.download import download as download_file
from dao.published.sources import PUBLISHED
from tests.messages import refused, says
from tests.published_files import made_up_li_files


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.user_agent = self.headers["User-Agent"]
        fault, _, name = self.path[1:].partition("/")
        body = self.server.files.get(name)
        if body is None or fault == "missing":
            self.send_error(404)
            return
        if fault == "busy" and self.server.refusals:
            self.server.refusals -= 1
            self.send_response(429)
            self.send_header("Retry-After", "0")
            self.end_headers()
            return
        if fault == "silent":
            self.server.released.wait()
            return
        if fault == "corrupt":
            body = body.replace(b"400", b"900", 1)
        if fault == "garbled":
            body = body.replace(b"400", b"-400", 1)
        if fault == "portal":
            body = b"<html>Please log in</html>"
        self.send_response(200)
        if fault != "unmeasured-cut":
            self.send_header("Content-Length", str(10**9 if fault == "huge" else len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault.endswith("cut") else body)

    def do_CONNECT(self):
        self.send_error(407)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    """Serves made-up files in the layout of rubber-li. The first part of a path names a fault."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files = {path.name: path.read_bytes() for path in made_up_li_files(tmp_path)}
        running.released, running.refusals = threading.Event(), 2
        running.url = f"http://127.0.0.1:{running.server_port}"
        running.handle_error = lambda *_: None  # the client hangs up after a cancel
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.released.set()
        running.shutdown()


def is_available(name):
    return next(info.available for info in catalogue.list_datasets() if info.name == name)


def with_checksums(monkeypatch, server, *faults):
    """rubber-li as if it had known checksums, and these addresses on the loopback server."""
    files = tuple(
        replace(
            file,
            addresses=tuple(f"{server.url}/{fault}/{file.name}" for fault in faults),
            checksums=(hashlib.sha256(server.files[file.name]).hexdigest(),),
        )
        for file in PUBLISHED["rubber-li"].files
    )
    monkeypatch.setitem(PUBLISHED, "rubber-li", replace(PUBLISHED["rubber-li"], files=files))
    monkeypatch.delenv("MIXWRIGHT_MIRROR")


@pytest.mark.parametrize(
    ("name", "tidy"), [("uhpc-malik", "uhpc"), ("concrete-boxcrete", "boxcrete"), ("rubber-li", "rubber")]
)
def test_conversion_agrees_with_the_reference(shared, monkeypatch, name, tidy):
    monkeypatch.setenv("MIXWRIGHT_MIRROR", str(shared / "datasets" / "published"))
    dataset = catalogue.get_published(name, Progress())
    expected = pd.read_csv(shared / "datasets" / "tidy" / f"{tidy}.csv")
    assert len(dataset.rows) == len(expected)
    for key, column in expected.items():
        if column.dtype.kind in "fi":
            rounding = 0.051 if key == "slump" else 0.00051
            np.testing.assert_allclose(dataset.rows[key], column, atol=rounding, err_msg=key)
        else:
            assert dataset.rows[key].fillna("").tolist() == column.fillna("").tolist(), key
    assert {item.key for item in (*dataset.inputs, *dataset.outputs)} == set(expected) - {
        "study",
        "sheet_row",
    }
    for item in (*dataset.inputs, *dataset.outputs):
        if not getattr(item, "is_choice", False):
            assert item.possible(dataset.rows[item.key].dropna()).all(), item.key

    if name == "uhpc-malik":
        for key in ("flexural_strength", "slump_flow", "charge_passed"):
            assert "age" not in [item.key for item in dataset.inputs_for(key)]
            assert "no test age" in dict(dataset.provenance.caveats)[key]
    if name == "concrete-boxcrete":
        assert len(dataset.rows) - len(dataset.included) == 15
        assert dataset.included["temperature"].min() > 0
        assert dataset.rows.loc[dataset.rows["flag"].str.contains("entrainer"), "mix"].nunique() == 6
        assert not dataset.rows_for("slump")["mix"].duplicated().any()


def test_the_scm_database_gives_concrete_and_chloride_and_counts_yeh_once(shared, monkeypatch):
    monkeypatch.setenv("MIXWRIGHT_MIRROR", str(shared / "datasets" / "published"))
    world, chloride = (
        catalogue.get_published(name, Progress()) for name in ("concrete-world", "chloride-scm")
    )
    counts = {item.key: world.rows[item.key].count() for item in world.outputs}
    assert counts == {
        "compressive_strength": 2319,
        "flexural_strength": 280,
        "splitting_strength": 395,
        "elastic_modulus": 203,
        "charge_passed": 331,
    }
    assert (world.rows[[item.key for item in (*world.inputs, *world.outputs)]].min() >= 0).all()
    assert world.rows["study"].groupby(world.mixes).nunique().max() == 1
    assert set(world.specimens) == {"cylinder-150"}
    assert chloride.rows["age"].value_counts().to_dict() == {28: 204, 90: 97, 180: 30}
    assert chloride.rows["study"].nunique() == 23


def test_download_from_a_mirror_reports_progress_and_is_kept(server, monkeypatch):
    monkeypatch.setenv("MIXWRIGHT_MIRROR", f"{server.url}/whole/")
    assert not is_available("rubber-li")
    with refused("not_downloaded", hint="datasets get rubber-li"):
        catalogue.open_dataset("rubber-li")
    shares = []
    dataset = catalogue.get_published("rubber-li", Progress(lambda share, _: shares.append(share)))
    assert len(dataset.rows) == 241 + 328
    assert len({round(share, 2) for share in shares}) > 10
    assert is_available("rubber-li")
    server.files.clear()
    assert catalogue.get_published("rubber-li", Progress()).content_hash == dataset.content_hash


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("cut", ["download_cut_off"]),
        ("unmeasured-cut", ["published_count_differs", "241"]),
        ("garbled", ["published_value_impossible"]),
        ("portal", ["published_column_missing"]),
        ("missing", ["server_refused", "404"]),
        ("silent", ["no_connection"]),
        ("huge", ["download_too_large"]),
    ],
)
def test_a_failed_download_stores_nothing_and_says_what_to_do(server, monkeypatch, fault, cause):
    monkeypatch.setattr(download, "TIMEOUT", 0.2 if fault == "silent" else 60)
    monkeypatch.setenv("MIXWRIGHT_MIRROR", f"{server.url.replace('//', '//lab:secret@')}/{fault}")
    with refused(*cause) as refusal:
        catalogue.get_published("rubber-li", Progress())
    assert "MIXWRIGHT_MIRROR" not in str(refusal.value)
    assert "MIXWRIGHT_MIRROR" in refusal.value.for_command_line
    assert "--file FILE" in refusal.value.for_command_line
    assert "secret" not in str(refusal.value)
    assert not is_available("rubber-li")


def test_one_changed_digit_fails_the_checksum(server, monkeypatch):
    with_checksums(monkeypatch, server, "corrupt")
    with refused("wrong_checksum"):
        catalogue.get_published("rubber-li", Progress())
    assert not is_available("rubber-li")


def test_the_next_address_is_tried(server, monkeypatch):
    with_checksums(monkeypatch, server, "corrupt", "cut", "whole")
    assert catalogue.get_published("rubber-li", Progress()).rows["cement"].max() < 900


def test_cancel_in_the_middle_of_a_download(server, monkeypatch):
    monkeypatch.setenv("MIXWRIGHT_MIRROR", f"{server.url}/whole")
    shares = []
    progress = Progress(lambda share, _: (shares.append(share), share > 0.1 and progress.cancel()))
    with pytest.raises(Cancelled):
        catalogue.get_published("rubber-li", progress)
    assert max(shares) < 0.45
    assert not is_available("rubber-li")


def test_files_picked_by_hand_under_any_name(tmp_path, capsys):
    d3, d5 = made_up_li_files(tmp_path)
    d5 = d5.rename(tmp_path / "download (1)")
    assert run(["datasets", "get", "rubber-li", "--file", str(d3)]) == 2
    assert "D5.csv" in capsys.readouterr().err
    assert run(["datasets", "get", "rubber-li", "--file", str(d5), "--file", str(d3)]) == 0
    assert "CC BY 4.0" in capsys.readouterr().out
    assert is_available("rubber-li")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["uhpc-malik"], ["download_failed", "uhpc-malik-2025.xlsx: there is no such file"]),
        (["uhpc-malik", "--file", __file__], ["wrong_checksum"]),
        (["concrete-yeh"], ["needs_no_download"]),
        (["granite"], ["unknown_published_dataset", "uhpc-malik, concrete-world, concrete-boxcrete"]),
    ],
)
def test_command_line_refusals(capsys, arguments, cause):
    assert run(["datasets", "get", *arguments]) == 2
    assert says(capsys.readouterr().err, *cause)


@pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("openssl"),
    reason="only on Linux can a test name the system's certificates, and it makes one with openssl",
)
def test_the_systems_certificates_are_trusted_and_the_product_names_itself(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "company.pem"
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=company"
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *options], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.socket = context.wrap_socket(running.socket, server_side=True)
        running.files = {"a.csv": b"cement"}
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        address, path = f"https://127.0.0.1:{running.server_port}/whole/a.csv", tmp_path / "a.csv"
        try:
            with refused("bad_certificate"):
                download.download(address, path, Progress())
            monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # OpenSSL reads this; requests does not
            assert download.download(address, path, Progress()).read_bytes() == b"cement"
        finally:
            running.shutdown()
    assert running.user_agent == f"Mixwright/{__version__}"


def test_a_busy_server_is_asked_again(server, tmp_path):
    name, body = next(iter(server.files.items()))
    assert download_file(f"{server.url}/busy/{name}", tmp_path / "got", Progress()).read_bytes() == body
    assert server.refusals == 0


def test_a_proxy_that_wants_a_sign_in_is_named(server, tmp_path, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("https_proxy", server.url)
    with refused("proxy_failed", "sign in"):
        download_file(f"{server.url.replace('http:', 'https:')}/file", tmp_path / "got", Progress())


def test_only_the_command_line_names_the_mirror():
    with pytest.raises(InputError) as raised:
        catalogue.get_published("uhpc-malik", Progress())
    assert "MIXWRIGHT_MIRROR" in raised.value.for_command_line and "MIXWRIGHT_MIRROR" not in str(raised.value)
