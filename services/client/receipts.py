"""Noticing that Redis has lost input which it had acknowledged, while a run was open.

Redis cannot know that itself. So a submitter keeps a receipt on its own disk, and the run notes
which server process took its input, for those who have no receipt.
"""

from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_dir

from ..protocol.errors import RunError
from ..protocol.store import Store


def _path(run: str) -> Path:
    return Path(user_state_dir("tds"), "receipts", run)


def keep_receipt(run: str, batches: int | None) -> None:
    """For so many batches in all, or with None for a run that takes no more."""
    with suppress(OSError):
        if batches is None:
            _path(run).unlink(missing_ok=True)
        else:
            _path(run).parent.mkdir(0o700, parents=True, exist_ok=True)
            _path(run).write_text(str(batches))


def check_receipt(store: Store, run: str, batches: int, seals: bool) -> None:
    """Refuse to go on with a run that has lost input, once, and to seal one that may have."""
    sent = None
    with suppress(OSError, ValueError):
        sent = int(_path(run).read_text())
    first, server = (store.read("server", "run", run) or b"").decode(), store.connection.server()
    is_lost = sent is not None and sent > batches
    if is_lost or (sent == batches and first != "lost"):
        store.do("note", run, "server", first := "lost" if is_lost else server)
    advice = f"submit what it lacks with --open, and end it by `tds seal {run} --expect SENTENCES`"
    if is_lost:
        keep_receipt(run, batches)
        raise RunError(f"Redis has lost the latest input of run {run}, in a crash; {advice}")
    if seals and (first == "lost" or (first and server and first != server)):
        cause = "has lost input of" if first == "lost" else "restarted, and may have lost input of"
        raise RunError(f"Redis {cause} run {run}; see `tds status {run}`, {advice}")
