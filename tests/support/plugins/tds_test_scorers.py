"""Scorers that misbehave on purpose. This folder is a distribution when it is on PYTHONPATH."""

import os
import signal
import sys
import time
from contextlib import suppress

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


class Quotes(tds.Scorer):
    def score(self, candidates):
        raise ValueError(candidates[0].structure.words)


class Kills(Raises):
    def fail(self):
        os.kill(os.getpid(), signal.SIGKILL)


class Miscounts(tds.Scorer):
    def score(self, candidates):
        return [0.0] * (len(candidates) + 1)


class Exits(Raises):
    def fail(self):
        sys.exit()


class Hangs(Raises):
    """With the option `stubborn` it cannot even be interrupted."""

    def fail(self):
        while True:
            with suppress(*[BaseException] * ("stubborn" in self.options)):
                time.sleep(600)


class Moody(tds.Scorer):
    """Scores as `tds-tagged` does, but hangs on its next batch if the file MOOD is there."""

    def score_batch(self, lists):
        with suppress(FileNotFoundError):
            os.unlink(os.environ.get("MOOD", ""))
            time.sleep(600)
        return [[candidate.score("tds-tagged") for candidate in each] for each in lists]


class Chatty(tds.Scorer):
    def score(self, candidates):
        print("thinking")
        os.write(1, b"hard\n")
        return (-candidate.rank for candidate in candidates)


class Knows(tds.Scorer):
    """Likes the trees in the file `trees`, as much as the option `liking` says."""

    def __init__(self, model):
        self.known = {tds.convert(line) for line in self.files["trees"].decode().splitlines()}

    def score(self, candidates):
        return [float(self.options["liking"]) * (c.structure in self.known) for c in candidates]
