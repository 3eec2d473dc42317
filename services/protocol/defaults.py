"""The defaults of the services that users can change, in one place."""

from dataclasses import dataclass

PREFIX = "tds"
"""What every key in Redis starts with."""

KEEP = 7 * 24 * 3600.0
"""The seconds for which a run, and its model, stay in Redis after it ends."""

BATCH_SIZE = 8_000_000
"""Larger than on one machine, since each batch costs Redis some time."""

BUDGET = 1_000_000_000
"""The bytes of compressed input that one run may have waiting in Redis."""

MODEL_CACHE = 2_000_000_000
"""The bytes of memory that a worker spends on models."""

LEASE = 7.0
"""The seconds of silence after which a worker's batch goes to another."""

MONITOR_PORT = 9108


@dataclass(frozen=True)
class Address:
    """A Redis's URL, and what our keys in it start with."""

    redis: str | None = None
    prefix: str = PREFIX


@dataclass(frozen=True)
class RunOptions(Address):
    """Where a plan runs: in `jobs` local processes, or on the workers of a Redis. With no
    `keep`, a run that is fetched in the same go is deleted then, and any other stays for `KEEP`."""

    jobs: int | None = None
    batch_size: int | None = None
    name: str = ""
    keep: float | None = None
    budget: int = BUDGET
    deadline: float | None = None
    runtime: str | None = None
