from dataclasses import replace

import pytest

from tds_services.client.status import Snapshot, StageStatus
from tds_services.monitor.advice import advise
from tds_services.monitor.history import History
from tds_services.monitor.losses import Losses
from tds_services.protocol.causes import marked, shown
from tds_services.protocol.stages import STAGES

BUSY = StageStatus(0, 0, 0, 0, queued=0, ready=0, oldest_seconds=0, workers=1, busy=1, needed=True)


def advice_at_each(readies, stages_served=("converter",)):
    history = History(Losses("nowhere", "tds"))
    for second, ready in enumerate(readies):
        stages = {"converter": replace(BUSY, ready=ready, queued=ready + 1), "scorer": BUSY}
        workers = [{"name": "w", "stage": "scorer", "stages": stages_served, "busy": False}]
        states = {"open": 0, "running": 1}
        snapshot = Snapshot(
            second, stages, workers, states, [], False, [], {}, 1, "first", "", False, []
        )
        history.add(snapshot)
        yield advise(snapshot, history)


def test_a_hint_comes_once_batches_keep_waiting_and_is_then_steady():
    assert {each.level for each in advice_at_each([0, 9, 0, 0, 9, 0, 9] * 3)} == {"healthy"}
    advice = list(advice_at_each([3] * 5 + [0, 1, 0, 0, 2] * 4 + [0] * 8))
    assert len({*advice[4:25]}) == 1 and advice[4].text.startswith("Add converters")
    assert advice[-1].level == "healthy"


def test_the_hint_names_the_kind_of_worker_that_there_is():
    *_, last = advice_at_each([3] * 8, STAGES)
    assert last.text.startswith("Add workers") and "`tds worker all`" in last.text


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        ("AttributeError: 'NoneType' object has no attribute 'x'", None),
        ("OSError: can't open 'my weights.bin'", None),
        ("ValueError: cannot score Rex", "ValueError: cannot score …"),
        ("KeyError: 'no' in ('Rex', 'has')", "KeyError: '…' in ('…', '…')"),
        ("bad: Rex has no bone.", "bad: …."),
        ("bad (S (NP (NNP Rex)) (VBZ has))", "bad (S (NP (NNP …)) (VBZ …))"),
    ],
)
def test_a_cause_loses_only_the_users_text(cause, expected):
    told = marked(cause, ["Rex has no bone ."])
    assert (shown(told, True), shown(told, False)) == (expected or cause, cause)
