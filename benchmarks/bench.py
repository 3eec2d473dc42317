"""`make bench`: accuracy, speed, memory and scale-out, as Markdown tables."""

import argparse

from asking import asking
from measure import Data, cost, machine, medians, nltk_seconds, side_by_side, table
from neural import encoder
from openie import openie
from parsing import accuracy, parsing
from splitting import splitting
from traces import traces
from universal import universal
from workers import latency, scale, sizing

from tds.pipeline.batching import cut_batches
from tds.pipeline.options import BATCH_SIZE
from tds.pipeline.sources import Source

MAIN_SCORERS = ("tds-tagged", "tuned")


def count(path, k=None):
    return sum(len(kbest.trees) for kbest, _ in Source([path]).sentences(k))


def job(data, scorer, lists=None):
    return ["rerank", lists or data.lists(), "-m", data.model(tuned=True), "--scorer", scorer]


def speed(data, runs):
    """The whole command on one core, against NLTK merely reading the same trees."""
    candidates, trials = count(data.lists()), {}
    for _ in range(runs):
        reading = nltk_seconds(data.lists())
        for scorer in "parser", "pcfg", "tds", *MAIN_SCORERS:
            one = cost(*job(data, scorer), "--jobs", 1)
            row = one.cpu, reading, reading / one.cpu, candidates / one.cpu, one.memory
            trials.setdefault(scorer, []).append(row)
    rows = [[scorer, *medians(measured)] for scorer, measured in trials.items()]
    titles = "Scorer", "CPU s", "NLTK s", "Multiple", "Candidates a second", "Peak MB"
    table("One core", titles, *([*row[:4], f"{row[4]:,.0f}", round(row[5])] for row in rows))


def cores(data, runs):
    """Two jobs against one. Two separate runs at once show what the machine's second core gives."""
    rows = []
    for scorer in MAIN_SCORERS:
        trials = []
        for _ in range(runs):
            one, two = (cost(*job(data, scorer), "--jobs", jobs).wall for jobs in (1, 2))
            pair = side_by_side(*job(data, scorer), "--jobs", 1)
            trials.append([one, two, one / two, 2 * one / pair])
        rows.append([scorer, *medians(trials)])
    titles = "Scorer", "1 job, s", "2 jobs, s", "Speed-up", "Speed-up of two separate runs"
    table("Two cores", titles, *rows)


def growth(data, runs):
    """The cost of a candidate by k, and ten times the lists."""
    rows = []
    for name, k in ("dev.50best", 5), ("dev.50best", 50), ("dev200.1000best", 1000):
        lists = data.lists(name)
        spent = medians(
            [cost(*job(data, s, lists), "-k", k, "-j", 1).cpu for s in MAIN_SCORERS]
            for _ in range(runs)
        )
        batches = sum(1 for _ in cut_batches(Source([lists]).sentences(k), BATCH_SIZE))
        rows.append([f"{name}, k={k}", batches, *(1e6 * cpu / count(lists, k) for cpu in spent)])
    table("CPU microseconds a candidate", ["Lists", "Batches", *MAIN_SCORERS], *rows)
    rows = [[n, *cost(*job(data, "tuned", data.lists(times=n)), "-j", 1)[1:]] for n in (1, 10)]
    table("Growth, tuned, timed once", ["Times dev", "CPU s", "Peak MB"], *rows)


def training(data, runs):
    """The generative model."""
    treebank, trials = data.craft / "train", []
    for _ in range(runs):
        spent = cost("train", treebank, "-o", data.folder / "timed.model")
        trials.append([spent.cpu, spent.cpu / nltk_seconds(*treebank.iterdir()), spent.memory])
    table("Generative training", ["CPU s", "NLTK readings", "Peak MB"], medians(trials))


# The later parts load NumPy here, which children would count in their peak memory.
COSTS = speed, cores, growth, training, encoder, parsing, asking, sizing, scale, latency
FIGURES = accuracy, splitting, universal, openie, traces
PARTS = {part.__name__: part for part in COSTS + FIGURES}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--runs", type=int, default=3, help="how many runs a median is of")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    craft = Data()
    print(f"{machine()}. Medians of {options.runs} runs.")
    for name, part in PARTS.items():
        if name in (options.parts or PARTS):
            part(craft, options.runs)
