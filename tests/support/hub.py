"""A small Hugging Face hub on loopback, with one model."""

import hashlib
import random
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from whyalike.engine.networks.spec import HubFile

WEIGHTS = random.Random(0).randbytes(3 << 20)
HALF = len(WEIGHTS) // 2
FILE = HubFile("maker/net", "c" * 40, hashlib.sha256(WEIGHTS).hexdigest(), len(WEIGHTS))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if self.path != f"/{FILE.repo}/resolve/{FILE.revision}/{FILE.name}":
            hub.other_requests.append(self.path)
            self.send_error(404)
            return
        start = int(self.headers["Range"].removeprefix("bytes=").strip("-")) * hub.takes_ranges
        hub.starts.append(start)
        self.send_response(206 if hub.takes_ranges else 200)
        self.send_header("Content-Length", len(WEIGHTS) - start)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(WEIGHTS[start:HALF])
            hub.second_half.wait()
            self.wfile.write(WEIGHTS[max(start, HALF) :])

    def log_message(self, *args):
        pass


@contextmanager
def serve_hub(monkeypatch, folder):
    """For this process and those that it starts. Their caches are empty, and lie in `folder`."""
    from huggingface_hub import constants

    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.starts, hub.takes_ranges, hub.second_half = [], True, threading.Event()
        hub.other_requests = []
        hub.second_half.set()
        threading.Thread(target=hub.serve_forever, args=[0.01]).start()
        endpoint = f"http://127.0.0.1:{hub.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        for name, value in ("ENDPOINT", endpoint), ("HF_HUB_CACHE", str(folder / "hub")):
            monkeypatch.setattr(constants, name, value)
            monkeypatch.setenv(f"HF_{name.removeprefix('HF_')}", value)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_HUB_OFFLINE", "0")
        monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        try:
            yield hub
        finally:
            hub.second_half.set()
            hub.shutdown()
