"""Downloads, by the real client from a small hub that the test serves."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from whyalike.engine.networks.hub import download
from whyalike.engine.runtime.errors import Cancelled, WhyalikeError
from whyalike.engine.runtime.progress import ignore_progress

WEIGHTS = b"weights" * 1000
SHA256 = hashlib.sha256(WEIGHTS).hexdigest()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        found = self.path.startswith("/maker/net/")
        self.send_response(200 if found else 404)
        self.send_header("X-Repo-Commit", "c" * 40)
        self.send_header("ETag", SHA256)
        self.send_header("Content-Length", len(WEIGHTS))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(WEIGHTS)

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    from huggingface_hub import constants

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield server
        server.shutdown()


def fetch(repo="maker/net", sha256=SHA256, progress=ignore_progress):
    return download(repo, "model.safetensors", sha256, progress)


def test_a_download_reports_its_bytes_and_happens_once(hub, capfd):
    reports = []
    assert fetch(progress=reports.append).read_bytes() == WEIGHTS
    assert (reports[-1].done, reports[-1].total, reports[-1].unit) == (7000, 7000, "B")
    hub.requests.clear()
    assert fetch().read_bytes() == WEIGHTS
    assert hub.requests == []
    assert capfd.readouterr().err == ""


def test_a_damaged_download_is_fetched_again(hub):
    fetch().write_bytes(b"rot")
    assert fetch().read_bytes() == WEIGHTS


def test_other_weights_than_the_pinned_ones_are_refused(hub):
    with pytest.raises(WhyalikeError, match="hash differs"):
        fetch(sha256="0" * 64)


def test_a_failed_download_is_one_line(hub):
    with pytest.raises(WhyalikeError, match=r"cannot download the model maker/gone.*404") as caught:
        fetch("maker/gone")
    assert "\n" not in str(caught.value)


def test_a_download_can_be_cancelled(hub):
    def cancel(progress):
        if progress.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        fetch(progress=cancel)
