"""A stand-in for the hub, on this computer."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append(self)
        self.send_response(hub.status)
        self.send_header("Content-Length", str(len(hub.body) + hub.missing))
        self.end_headers()
        half = len(hub.body) // 2
        with suppress(OSError):  # the lab may hang up
            self.wfile.write(hub.body[:half])
            hub.goes_on.wait(30)
            self.wfile.write(hub.body[half:])

    def log_message(self, *_):
        pass


@contextmanager
def serving(body, monkeypatch):
    """A test may change its `body` and `status`, leave bytes `missing`, or clear `goes_on`."""
    import huggingface_hub.constants

    with HTTPServer(("127.0.0.1", 0), _Handler) as hub:
        hub.body, hub.status, hub.missing, hub.requests = body, 200, 0, []
        hub.goes_on = threading.Event()
        hub.goes_on.set()
        address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(
            huggingface_hub, "hf_hub_url", lambda *names: "/".join([address, *names])
        )
        thread = threading.Thread(target=hub.serve_forever, args=(0.005,))
        thread.start()
        try:
            yield hub
        finally:
            hub.goes_on.set()
            hub.shutdown()
            thread.join()
            huggingface_hub.close_session()
