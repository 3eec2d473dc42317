"""The defaults that users can change, in one place."""

BATCH_SIZE = 2_500_000
"""The size of a batch, in characters of trees."""

MAX_BATCH_SIZE = 32_000_000

PREFIX = "tds"
"""What every key in Redis starts with."""

KEEP = 7 * 24 * 3600.0
"""The seconds for which a run, and its model, stay in Redis after it ends."""

BUDGET = 1_000_000_000
"""The bytes of compressed input that one run may have waiting in Redis."""

MODEL_CACHE = 2_000_000_000
"""The bytes of memory that a worker spends on models."""

LEASE = 7.0
"""The seconds of silence after which a worker's batch goes to another."""

MONITOR_PORT = 9108
