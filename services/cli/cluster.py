"""The commands that run a cluster's processes: worker, monitor and up."""

import math
import os
from contextlib import suppress
from enum import StrEnum
from typing import Annotated

import typer

from tds.core.errors import TdsError

from ..protocol import defaults
from ..protocol.stages import STAGES
from . import options as o

Stage = StrEnum("Stage", (*STAGES, "all"))  # type: ignore[misc]


class LogFormat(StrEnum):
    text = "text"
    json = "json"


def _a_number(value: float) -> float:
    if math.isnan(value):
        raise typer.BadParameter("expected a number")
    return value


Logs = Annotated[
    LogFormat, typer.Option("--log-format", envvar="TDS_LOG_FORMAT", help="One line an event.")
]
Lease = Annotated[
    float,
    typer.Option(
        "--lease",
        min=0.5,
        max=3600,
        callback=_a_number,
        envvar="TDS_LEASE",
        metavar="SECONDS",
        help="How long a silent worker keeps its batch.",
    ),
]
Host = Annotated[str, typer.Option("--host", help="The address to listen on.")]
Port = Annotated[
    int,
    typer.Option(
        "--port", min=0, max=65535, metavar="N", help="The monitor's port; 0 picks a free one."
    ),
]
Count = Annotated[int, typer.Option(min=0, max=256, metavar="N", help="How many to run.")]


def worker(
    stages: Annotated[
        list[Stage], typer.Argument(help="The stages to serve. With all, every one.")
    ],
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
    lease: Lease = defaults.LEASE,
    device: Annotated[
        o.DeviceName, typer.Option(help="With cuda it also serves the runs that ask for a GPU.")
    ] = "cpu",
    exit_when_idle: Annotated[
        float,
        typer.Option(
            min=0,
            callback=_a_number,
            metavar="SECONDS",
            show_default="never",
            help="Exit after so long with no work.",
        ),
    ] = math.inf,
    model_cache: o.ModelCache = defaults.MODEL_CACHE,
    metrics_port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="Serve this worker's /metrics."),
    ] = None,
    metrics_host: Annotated[str, typer.Option(help="The address to serve them on.")] = "127.0.0.1",
    log_format: Logs = LogFormat.text,
) -> None:
    """Serve some stages until stopped. Run any number, wherever Redis can be reached.

    A worker gets only the batches that it can do.

    \b
    Examples:
      tds worker scorer --redis redis://:password@queue.example:6379
      tds worker all --exit-when-idle 60
    """
    from ..cluster.telemetry import Log, WorkerMetrics
    from ..cluster.worker import StageWorker, WorkerSettings, worker_name

    served = tuple(stage for stage in STAGES if stage in stages or "all" in stages)
    if device != "cpu":
        from tds.scoring.encoder.runtime import check_device

        check_device(device)
    connection, name = o.connect(redis, prefix), worker_name()
    connection.check()
    metrics = WorkerMetrics(served, metrics_host, metrics_port) if metrics_port else None
    log = Log(log_format == LogFormat.json, stage=" ".join(served), worker=name)
    settings = WorkerSettings(served, lease, device, max(exit_when_idle, 0.01), model_cache)
    StageWorker(connection, settings, name, log, metrics).serve()


def monitor(
    redis: o.Redis = None,
    prefix: o.Prefix = defaults.PREFIX,
    host: Host = "127.0.0.1",
    port: Port = defaults.MONITOR_PORT,
) -> None:
    """Serve the cluster's live page at / and its Prometheus metrics at /metrics.

    \b
    Example:
      tds monitor --redis redis://localhost --port 9108
    """
    from ..monitor.server import Monitor

    with Monitor(o.connect(redis, prefix), host, port) as server, suppress(KeyboardInterrupt):
        with suppress(OSError):
            print(f"Monitor: {server.url}", flush=True)
        server.serve_forever()


def up(
    parsers: Count = 1,
    converters: Count = 1,
    scorers: Count = 1,
    evaluators: Count = 1,
    redis: o.Redis = None,
    redis_port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", help="The private Redis's port; 0 picks a free one."
        ),
    ] = 0,
    data: Annotated[
        str | None,
        typer.Option(
            metavar="FOLDER",
            help="Where the private Redis keeps its runs.  [default: the user's data folder]",
        ),
    ] = None,
    prefix: o.Prefix = defaults.PREFIX,
    host: Host = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help=f"The monitor's port.  [default: {defaults.MONITOR_PORT}, or a free one]",
        ),
    ] = None,
    lease: Lease = defaults.LEASE,
    log_format: Logs = LogFormat.text,
) -> None:
    """Run workers and the monitor on this machine until Ctrl-C.

    Unless --redis is given it also runs a private redis-server on loopback, which only this user
    can reach, and which keeps its runs when it stops. A process that dies is restarted.

    \b
    Example:
      tds up --converters 2 --scorers 2
    """
    from .supervisor import run_cluster

    if redis and (data or redis_port):
        if redis != os.environ.get("TDS_REDIS_URL"):
            raise TdsError("--data and --redis-port are for a private Redis; leave out --redis")
        redis = None
    counts = dict(zip(STAGES, (parsers, converters, scorers, evaluators), strict=True))
    flags = ["--prefix", prefix, "--lease", str(lease), "--log-format", log_format]
    run_cluster(counts, flags, redis, redis_port, data, prefix, host, port)
