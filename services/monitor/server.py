"""The monitor's read-only HTTP server."""

import re
import socket
import threading
from concurrent.futures import Future
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from ipaddress import ip_address
from typing import Any

import orjson
from prometheus_client import CONTENT_TYPE_LATEST

from tds.core.printing import printable

from ..client.status import Snapshot, read_snapshot
from ..protocol.connection import Connection
from ..protocol.errors import ClusterError
from ..protocol.store import Store
from .advice import advise
from .history import History
from .losses import Losses
from .metrics import exposition

_SHOWN_RUNS = 50
_PATIENCE = 1.5
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}


class Monitor(ThreadingHTTPServer):
    """Serves the page, `/state` for it, and `/metrics`. It keeps serving while Redis is down."""

    def __init__(self, connection: Connection, host: str, port: int) -> None:
        connection.patience = 0
        self._store, self._history = (
            Store(connection),
            History(Losses(connection.address, connection.prefix)),
        )
        self._closed, self._lock = threading.Event(), threading.Lock()
        self._asking: dict[int, Future[Snapshot]] = {}
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise ClusterError(f"cannot listen on {host}:{port}: {error.strerror}") from None
        self.is_local = ip_address(self.socket.getsockname()[0]).is_loopback
        self.names = {host.lower(), self.socket.getsockname()[0], "localhost", "127.0.0.1", "::1"}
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
                self._history.miss()
            self._closed.wait(1)

    def metrics(self) -> bytes:
        """The body of /metrics."""
        try:
            return exposition(read_snapshot(self._store, 0))
        except ClusterError:
            return exposition(None)

    def state(self, runs: int, read: float) -> bytes:
        """All that the page shows. It answers soon even if Redis does not."""
        address = self._store.connection.address
        with self._lock:
            self._asking = {size: each for size, each in self._asking.items() if not each.done()}
            if (asking := self._asking.get(runs)) is None:
                asking = self._asking[runs] = Future()
                threading.Thread(target=self._ask, args=(asking, runs), daemon=True).start()
        try:
            snapshot = asking.result(_PATIENCE)
        except (ClusterError, TimeoutError) as error:
            cause = str(error) or f"Redis at {address} is not answering"
            down = "Redis is down: " * cause.startswith("cannot reach")
            return orjson.dumps({"redis": address, "error": printable(down + cause)})
        self._history.losses.check(snapshot)
        level, advice, news = advise(snapshot, self._history, read)
        more = {"advice": advice, "level": level, "news": news, "rates": self._history.rates()}
        record = orjson.loads(orjson.dumps({"redis": address, **vars(snapshot), **more}))
        del record["held"]
        for key in "advice", "runs", "further", "workers":
            record[key] = _spelled_out(record[key])
        return orjson.dumps(record)

    def _ask(self, answer: "Future[Snapshot]", runs: int) -> None:
        try:
            answer.set_result(read_snapshot(self._store, runs, True))
        except Exception as error:
            answer.set_exception(error)


def _spelled_out(value: Any) -> Any:
    """Control characters in users' text could reorder what stands around them."""
    if isinstance(value, dict):
        return {key: _spelled_out(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_spelled_out, value))
    return printable(value) if isinstance(value, str) and not value.isprintable() else value


class _Handler(BaseHTTPRequestHandler):
    server: Monitor
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        # A web page can point its own name at 127.0.0.1, but the browser then sends that name.
        host = re.sub(r":[0-9]*$", "", self.headers.get("Host", "").lower()).strip("[]")
        if self.server.is_local and host not in self.server.names:
            self.send_error(HTTPStatus.MISDIRECTED_REQUEST)
        elif path == "/metrics":
            self._send(self.server.metrics(), CONTENT_TYPE_LATEST)
        elif path == "/state":
            asked = re.fullmatch(r"runs=([0-9]{1,6})(?:&read=([0-9]+\.?[0-9]*))?", query)
            runs, read = (int(asked[1]), float(asked[2] or 0)) if asked else (_SHOWN_RUNS, 0)
            self._send(self.server.state(runs, read), "application/json")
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
