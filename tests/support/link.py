"""A link to Redis on loopback that can be slow, stall, or lead to another server."""

import socket
import threading
import time
from contextlib import suppress


class Link:
    """`rate` is the bytes a second on the way to Redis. Moving `target` leaves old connections.
    The first command that has the bytes `stall_at` is held for three seconds."""

    def __init__(self, target, rate=None):
        self.target, self.rate, self.stalled_until = target, rate, 0.0
        self.stall_at = None
        self._server = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._server.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near = self._server.accept()[0]
                try:
                    far = socket.create_connection(("127.0.0.1", self.target))
                except OSError:
                    near.close()
                    continue
                for ends in (near, far, self.rate), (far, near, None):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink, rate):
        with suppress(OSError), source:
            while data := source.recv(8000 if rate else 1 << 20):
                time.sleep(max(self.stalled_until - time.time(), len(data) / rate if rate else 0))
                if self.stall_at and self.stall_at in data:
                    self.stall_at = None
                    time.sleep(3)
                sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
