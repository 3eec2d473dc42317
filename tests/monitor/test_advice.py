from dataclasses import replace

from tds_services.client.status import Snapshot, StageStatus
from tds_services.monitor.advice import advise
from tds_services.monitor.history import History

BUSY = StageStatus(0, 0, 0, 0, queued=0, ready=0, oldest_seconds=0, workers=1, busy=1, needed=True)


def advice_at_each(readies):
    history = History()
    for second, ready in enumerate(readies):
        stages = {"converter": replace(BUSY, ready=ready, queued=ready + 1), "scorer": BUSY}
        workers = [{"name": "w", "stage": "scorer", "busy": False}]
        states = {"open": 0, "running": 1}
        snapshot = Snapshot(second, stages, workers, states, [], False, [], {}, 1, "first", "")
        history.add(snapshot)
        yield advise(snapshot, history)


def test_a_hint_comes_once_batches_keep_waiting_and_is_then_steady():
    assert {each.level for each in advice_at_each([0, 9, 0, 0, 9, 0, 9] * 3)} == {"healthy"}
    advice = list(advice_at_each([3] * 5 + [0, 1, 0, 0, 2] * 4 + [0] * 8))
    assert len({*advice[4:25]}) == 1 and advice[4].text.startswith("Add converters")
    assert advice[-1].level == "healthy"
