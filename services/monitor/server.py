"""The monitor's read-only HTTP server."""

import socket
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

import orjson
from prometheus_client import CONTENT_TYPE_LATEST

from ..cluster.connection import Connection
from ..cluster.errors import ClusterError
from ..cluster.status import read_snapshot
from ..cluster.store import Store
from .history import History
from .metrics import exposition

_SHOWN_RUNS = 50
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}


class Monitor(ThreadingHTTPServer):
    """Serves the page, `/state` for it, and `/metrics`. It keeps serving while Redis is down."""

    def __init__(self, connection: Connection, host: str, port: int) -> None:
        connection.patience = 0
        self._store, self._history = Store(connection), History()
        self._closed = threading.Event()
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise ClusterError(f"cannot listen on {host}:{port}: {error.strerror}") from None
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server_port}/"
        threading.Thread(target=self._sample, daemon=True).start()

    def server_close(self) -> None:
        self._closed.set()
        super().server_close()

    def _sample(self) -> None:
        while not self._closed.is_set():
            try:
                self._history.add(read_snapshot(self._store, 0))
            except ClusterError:
                self._history = History()
            self._closed.wait(1)

    def metrics(self) -> bytes:
        """The body of /metrics."""
        try:
            return exposition(read_snapshot(self._store, 0))
        except ClusterError:
            return exposition(None)

    def state(self) -> bytes:
        """All that the page shows."""
        address = self._store.connection.address
        try:
            snapshot = read_snapshot(self._store, _SHOWN_RUNS)
        except ClusterError as error:
            return orjson.dumps({"redis": address, "error": str(error)})
        advice, rates = self._history.advice(snapshot), self._history.rates()
        return orjson.dumps({"redis": address, **vars(snapshot), "advice": advice, "rates": rates})


class _Handler(BaseHTTPRequestHandler):
    server: Monitor
    timeout = 30

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if path == "/metrics":
            self._send(self.server.metrics(), CONTENT_TYPE_LATEST)
        elif path == "/state":
            self._send(self.server.state(), "application/json")
        elif path in _FILES:
            name, kind = _FILES[path]
            self._send((files(__package__) / name).read_bytes(), f"{kind}; charset=utf-8")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, body: bytes, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Security-Policy", "default-src 'self'; img-src data:")
        self.send_header("X-Content-Type-Options", "nosniff")
        try:
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            self.close_connection = True

    def log_message(self, format: str, *args: Any) -> None:
        """A line a second for each open page would drown the workers' log under `tds up`."""
