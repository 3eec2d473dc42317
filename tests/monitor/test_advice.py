from dataclasses import replace

from tds_services.cluster.status import Snapshot, StageStatus
from tds_services.monitor.advice import advise
from tds_services.monitor.history import History

BUSY = StageStatus(0, 0, 0, 0, queued=0, ready=0, oldest_seconds=0, workers=1, busy=1, needed=True)


def advice_after(readies):
    history = History()
    for second, ready in enumerate(readies):
        stages = {"converter": replace(BUSY, ready=ready, queued=ready), "scorer": BUSY}
        workers = [{"name": "w", "stage": "scorer", "busy": False}]
        snapshot = Snapshot(
            second, stages, workers, {"open": 0, "running": 1}, [], False, [], {}, 1
        )
        history.add(snapshot)
    return advise(snapshot, history)


def test_more_workers_are_advised_only_while_batches_keep_waiting():
    assert advice_after([3] * 8).text.startswith("Add converters")
    assert (
        advice_after([5] * 7 + [0]).level == advice_after([0, 9, 0, 9, 0, 0, 9]).level == "healthy"
    )
