"""The runs that Redis has forgotten. They are kept in a file, so that the monitor may restart."""

import hashlib
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson
from platformdirs import user_state_dir

from tds.core.errors import TdsError
from tds.formats.writing import write_whole

from ..client.status import Snapshot

_KEPT = 20


class Losses:
    """`found` has when each was seen, with its runs' ids and names. The count of all runs ever
    falls, or their first changes, only if Redis forgets."""

    def __init__(self, address: str, prefix: str) -> None:
        name = hashlib.sha256(f"{address} {prefix}".encode()).hexdigest()[:16]
        self._path, self._lock = (
            Path(user_state_dir("tds"), f"monitor-{name}.json"),
            threading.Lock(),
        )
        self._seen: dict[str, Any] = {"first": "", "created": 0, "runs": [], "losses": []}
        self._checked = 0.0
        with suppress(OSError, ValueError, TypeError):
            self._seen |= orjson.loads(self._path.read_bytes())

    @property
    def found(self) -> list[tuple[float, list[list[str]]]]:
        """The latest last."""
        return list(self._seen["losses"])

    def check(self, snapshot: Snapshot) -> None:
        """Compare what Redis has with what it had."""
        with self._lock:
            if snapshot.time < self._checked:
                return
            seen, held, self._checked = self._seen, {run[0] for run in snapshot.held}, snapshot.time
            has_forgotten = (
                seen["first"] != snapshot.first_run or seen["created"] > snapshot.created
            )
            gone = (run for run in seen["runs"] if has_forgotten and run[0] not in held)
            lost = [[id, name] for id, name, ends in gone if ends is None or ends > snapshot.time]
            losses = [*seen["losses"], [snapshot.time, lost]][-_KEPT:] if lost else seen["losses"]
            own = {"first": snapshot.first_run, "created": snapshot.created, "runs": snapshot.held}
            self._seen = own | {"losses": losses}
            if self._seen != seen:
                with suppress(OSError, TdsError):
                    self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
                    with write_whole(self._path) as file:
                        file.write(orjson.dumps(self._seen))
