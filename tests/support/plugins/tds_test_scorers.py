"""Scorers that misbehave on purpose. This folder is a distribution when it is on PYTHONPATH."""

import os
import signal
import time

import tds

POISON = "poison"


class Waits(tds.Scorer):
    """Waits SCORER_WAIT seconds a batch instead of computing, and picks the last candidate."""

    def score_batch(self, lists):
        time.sleep(float(os.environ.get("SCORER_WAIT", 1)))
        return [range(len(candidates)) for candidates in lists]


class Raises(tds.Scorer):
    """Picks the last candidate, but fails on the poisoned sentence unless CURED is set."""

    def score(self, candidates):
        if POISON in candidates[0].structure.words and not os.environ.get("CURED"):
            self.fail()
        return range(len(candidates))

    def fail(self):
        raise ValueError("cannot stomach <b>this</b>")


class Kills(Raises):
    def fail(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Miscounts(tds.Scorer):
    def score(self, candidates):
        return [0.0] * (len(candidates) + 1)
