"""`tds up`: child processes that are restarted when they die and never outlive their parent."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_data_dir
from redis import RedisError

from tds.core.errors import TdsError

from ..monitor.server import Monitor
from ..protocol import defaults
from ..protocol.connection import Connection, url_file
from ..protocol.errors import ClusterError
from ..protocol.signals import on_stop
from .terminal import say

_STOP_SECONDS = 8
_START_SECONDS = 20
_RESTART_SECONDS = 1.0

_KEEPER = """
import os, signal, sys
held = set()
for line in sys.stdin:
    held ^= {int(line)}
for pid in held:
    try:
        os.kill(pid, signal.SIGTERM)
    except OSError:
        pass
"""
"""Hears each child's pid as it starts and as it ends. If its input closes with some still held,
the supervisor was killed outright, and it stops them."""


class Child:
    """A process that is kept running. It has its own session, so that Ctrl-C reaches only the
    supervisor, which stops the workers before their Redis."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        env: Mapping[str, str],
        keeper: "subprocess.Popen[bytes]",
    ) -> None:
        self._name, self._command, self._env, self._keeper = name, command, env, keeper
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            self._command,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            start_new_session=True,
            umask=0o077,
        )
        self._tell_keeper()

    def _tell_keeper(self) -> None:
        assert self._keeper.stdin is not None
        with suppress(BrokenPipeError):
            self._keeper.stdin.write(b"%d\n" % self.process.pid)

    def revive(self) -> None:
        """Start it again if it has died, at most once a second."""
        if time.monotonic() - self._started > _RESTART_SECONDS and self.process.poll() is not None:
            say(f"the {self._name} ended with status {self.process.returncode}; restarting it")
            self._tell_keeper()
            self._start()

    def reap(self, deadline: float) -> None:
        """Wait for it to end, and kill it at the deadline."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(max(0.0, deadline - time.monotonic()))
        self.process.kill()
        self.process.wait()
        self._tell_keeper()


def _stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + _STOP_SECONDS
    for child in children:
        child.reap(deadline)


def _free_port(wanted: int, folder: Path) -> int:
    """If any will do, the one that it had last, so that workers and monitors find it again."""
    with suppress(OSError, ValueError, TdsError):
        if not wanted and (last := int((folder / "port").read_text())):
            return _free_port(last, folder)
    try:
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise TdsError(
            f"cannot use port {wanted} for Redis: {os.strerror(error.errno or 0)}"
        ) from None


def _private_redis(stack: ExitStack, port: int, folder: Path) -> tuple[str, list[str]]:
    """Its URL and its command. The password stays with the data, in files that only this user can
    read."""
    program = shutil.which("redis-server")
    if program is None:
        raise TdsError(
            "redis-server is not installed; get it with `apt install redis-server`, `brew install "
            "redis` or `conda install -c conda-forge redis-server`, or give --redis URL"
        )
    folder.mkdir(0o700, parents=True, exist_ok=True)
    try:
        stack.enter_context(FileLock(folder / "lock", timeout=0))
    except Timeout:
        raise TdsError(
            f"another `tds up` is using {folder}; stop it, or give --data FOLDER"
        ) from None
    password, settings = secrets.token_hex(24), folder / "redis.conf"
    with suppress(OSError, ValueError):
        _, password = settings.read_text().split()
    (folder / "port").write_text(str(port))
    url = f"redis://default:{password}@127.0.0.1:{port}"
    for path, text in (settings, f"requirepass {password}\n"), (url_file(port), f"{url}\n"):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.touch(0o600, exist_ok=False)
        path.write_text(text)
    stack.callback(url_file(port).unlink, missing_ok=True)
    flags = {"bind": "127.0.0.1", "port": str(port), "dir": str(folder), "save": ""}
    flags |= {"appendonly": "yes", "logfile": "redis.log"}
    given = (word for name, value in flags.items() for word in (f"--{name}", value))
    return url, [program, str(settings), *given]


def _await_redis(connection: Connection, server: Child, folder: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(ClusterError):
            return connection.check()
        time.sleep(0.05)
    log = Path(folder, "redis.log")
    last = log.read_text(errors="replace").splitlines()[-1:] if log.exists() else []
    raise TdsError(" ".join(["redis-server did not start.", *last]))


def _erase_deleted(connection: Connection) -> None:
    """The texts of deleted runs stay in the append-only file until it is rewritten."""
    deadline = time.monotonic() + _START_SECONDS
    with suppress(RedisError):
        connection.redis.bgrewriteaof()
    with suppress(RedisError):
        while time.monotonic() < deadline and connection.redis.info()["aof_rewrite_in_progress"]:
            time.sleep(0.05)


def _monitor(connection: Connection, host: str, port: int | None) -> Monitor:
    if port is None:
        with suppress(ClusterError):
            return Monitor(connection, host, defaults.MONITOR_PORT)
    return Monitor(connection, host, port or 0)


def run_cluster(
    counts: Mapping[str, int],
    worker_flags: Sequence[str],
    url: str | None,
    redis_port: int,
    data: str | None,
    prefix: str,
    host: str,
    port: int | None,
) -> None:
    """Run until told to stop."""
    stopping = threading.Event()
    on_stop(lambda *_: stopping.set(), signal.SIGINT)
    servers: list[Child] = []
    workers: list[Child] = []
    with ExitStack() as stack:
        command = [sys.executable, "-I", "-c", _KEEPER]
        keeper = stack.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
        )
        if not url:
            folder = Path(data or user_data_dir("tds/redis")).absolute()
            redis_port = _free_port(redis_port, folder)
            url, command = _private_redis(stack, redis_port, folder)
            stack.callback(_stop, servers)
            servers.append(Child("redis-server", command, os.environ, keeper))
            _await_redis(own := Connection(url, prefix), servers[0], folder)
            stack.callback(_erase_deleted, own)
        stack.callback(_stop, workers)
        connection = Connection(url, prefix)
        connection.check()
        monitor = stack.enter_context(_monitor(connection, host, port))
        threading.Thread(target=monitor.serve_forever, daemon=True).start()
        stack.callback(monitor.shutdown)
        # The URL goes by the environment, since anyone on the machine can read a command line.
        env = os.environ | {"TDS_REDIS_URL": url}
        for stage, count in counts.items():
            command = [sys.executable, "-P", "-m", "tds_services", "worker", stage, *worker_flags]
            workers.extend(Child(stage, command, env, keeper) for _ in range(count))
        print(f"Redis:   {connection.address}\nMonitor: {monitor.url}", flush=True)
        if servers:
            say(f"in another terminal: export TDS_REDIS_URL={connection.address}")
            say(f"for other programs, the URL with its password is in {url_file(redis_port)}")
        while not stopping.is_set():
            for child in servers + workers:
                child.revive()
            time.sleep(0.2)
