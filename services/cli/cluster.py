"""The commands that run a cluster's processes: worker, monitor and up."""

import math
import os
from contextlib import suppress

import typer

from tds.core.errors import TdsError

from ..protocol import defaults
from ..protocol.defaults import Address
from ..protocol.stages import STAGES
from . import options as o
from .flags import argument, flag


def _a_number(value: float) -> float:
    if math.isnan(value):
        raise typer.BadParameter("expected a number")
    return value


_LOGS = flag("", "One line an event.", "text", among=["text", "json"], envvar="TDS_LOG_FORMAT")
_LEASE = flag(
    "SECONDS",
    "How long a silent worker keeps its batch.",
    defaults.LEASE,
    within=(0.5, 3600),
    callback=_a_number,
    envvar="TDS_LEASE",
)
_HOST = flag("", "The address to listen on.", "127.0.0.1")
_COUNT = flag("N", "How many to run.", 1, within=(0, 256))
_PORTS = 0, 65535


def worker(
    *,
    stages: list[str] = argument(
        "", "The stages to serve. With all, every one.", among=[*STAGES, "all"]
    ),
    address: Address,
    lease: float = _LEASE,
    device: str = flag(
        "", "With cuda it also serves the runs that ask for a GPU.", "cpu", among=o.DEVICES
    ),
    exit_when_idle: float = flag(
        "SECONDS",
        "Exit after so long with no work.",
        math.inf,
        within=(0, None),
        callback=_a_number,
        show_default="never",
    ),
    model_cache: int = flag(
        "SIZE", "Memory for models.", defaults.MODEL_CACHE, parser=o.size, show_default="2GB"
    ),
    metrics_port: int | None = flag("N", "Serve this worker's /metrics.", within=(1, 65535)),
    metrics_host: str = flag("", "The address to serve them on.", "127.0.0.1"),
    log_format: str = _LOGS,
) -> None:
    """Serve some stages until stopped. Run any number, wherever Redis can be reached.

    A worker gets only the batches that it can do.

    \b
    Examples:
      tds worker scorer --redis redis://:password@queue.example:6379
      tds worker all --exit-when-idle 60
    """
    from ..worker.telemetry import Log, WorkerMetrics
    from ..worker.worker import StageWorker, worker_name

    served = tuple(stage for stage in STAGES if stage in stages or "all" in stages)
    if device != "cpu":
        from tds.ranking.scoring.encoder.runtime import check_device

        check_device(device)
    connection, name = o.connect(address), worker_name()
    connection.check()
    metrics = WorkerMetrics(served, metrics_host, metrics_port) if metrics_port else None
    log = Log(log_format == "json", stage=" ".join(served), worker=name)
    idle_timeout = max(exit_when_idle, 0.01)
    StageWorker(
        connection, name, log, metrics, served, lease, device, idle_timeout, model_cache
    ).serve()


def monitor(
    address: Address,
    host: str = _HOST,
    port: int = flag(
        "N", "The monitor's port; 0 picks a free one.", defaults.MONITOR_PORT, within=_PORTS
    ),
) -> None:
    """Serve the cluster's live page at / and its Prometheus metrics at /metrics.

    \b
    Example:
      tds monitor --redis redis://localhost --port 9108
    """
    from ..monitor.server import Monitor

    with Monitor(o.connect(address), host, port) as server, suppress(KeyboardInterrupt):
        with suppress(OSError):
            print(f"Monitor: {server.url}", flush=True)
        server.serve_forever()


def up(
    *,
    parsers: int = _COUNT,
    converters: int = _COUNT,
    scorers: int = _COUNT,
    evaluators: int = _COUNT,
    address: Address,
    redis_port: int = flag("N", "The private Redis's port; 0 picks a free one.", 0, within=_PORTS),
    data: str | None = flag(
        "FOLDER", "Where the private Redis keeps its runs.  [default: the user's data folder]"
    ),
    host: str = _HOST,
    port: int | None = flag(
        "N",
        f"The monitor's port.  [default: {defaults.MONITOR_PORT}, or a free one]",
        within=_PORTS,
    ),
    lease: float = _LEASE,
    log_format: str = _LOGS,
) -> None:
    """Run workers and the monitor on this machine until Ctrl-C.

    Unless --redis is given it also runs a private redis-server on loopback, which only this user
    can reach, and which keeps its runs when it stops. A process that dies is restarted.

    \b
    Example:
      tds up --converters 2 --scorers 2
    """
    from .supervisor import run_cluster

    redis, prefix = address.redis, address.prefix
    if redis and (data or redis_port):
        if redis != os.environ.get("TDS_REDIS_URL"):
            raise TdsError("--data and --redis-port are for a private Redis; leave out --redis")
        redis = None
    counts = dict(zip(STAGES, (parsers, converters, scorers, evaluators), strict=True))
    flags = ["--prefix", prefix, "--lease", str(lease), "--log-format", log_format]
    run_cluster(counts, flags, redis, redis_port, data, prefix, host, port)
