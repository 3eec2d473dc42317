"""`make bench`: accuracy, speed, memory and scale-out, as Markdown tables."""

import argparse
import warnings
from statistics import median

from asking import asking
from entities import entities
from measure import MODELS, Data, cost, machine, medians, nltk_seconds, side_by_side, table
from openie import openie
from parsing import accuracy
from roles import roles
from speed import parsing
from splitting import splitting
from traces import traces
from universal import universal
from workers import latency, scale, sizing

from tds.pipeline.sources import Source


def count(path, k=None):
    return sum(len(kbest.trees) for kbest, _ in Source([path]).lists(k))


def job(data, scorer="tds-tagged", lists=None):
    model = data.model(tuned=scorer == "tuned")
    return ["rerank", lists or data.lists(), "-m", model, "--scorer", scorer]


def _one_core(data, runs, jobs):
    """Whole commands, against NLTK merely reading the same trees."""
    candidates, trials = count(data.lists()), {}
    for _ in range(runs):
        reading = nltk_seconds(data.lists())
        for name, arguments in jobs.items():
            one = cost(*arguments, "--jobs", 1)
            row = one.cpu, reading, reading / one.cpu, candidates / one.cpu, one.memory
            trials.setdefault(name, []).append(row)
    rows = [[name, *medians(measured)] for name, measured in trials.items()]
    titles = "Scorer", "CPU s", "NLTK s", "Multiple", "Candidates a second", "Peak MB"
    table("One core", titles, *([*row[:4], f"{row[4]:,.0f}", round(row[5])] for row in rows))


def speed(data, runs):
    jobs = {scorer: job(data, scorer) for scorer in ("parser", "pcfg", "tds", "tds-tagged")}
    _one_core(data, runs, jobs | {"-m en": ["rerank", data.lists(), "-m", "en"]})


def tuned(data, runs):
    """Its model is trained first, which takes over 20 minutes."""
    _one_core(data, runs, {"tuned": job(data, "tuned")})


def cores(data, runs):
    """Two jobs against one. Two separate runs at once show what the machine's second core gives."""
    trials = []
    for _ in range(runs):
        one, two = (cost(*job(data), "--jobs", jobs).wall for jobs in (1, 2))
        trials.append([one, two, one / two, 2 * one / side_by_side(*job(data), "--jobs", 1)])
    titles = "1 job, s", "2 jobs, s", "Speed-up", "Speed-up of two separate runs"
    table("Two cores", titles, medians(trials))


def growth(data, runs):
    """The cost of a candidate by k, and ten times the lists."""
    rows = []
    for name, k in ("dev.50best", 5), ("dev.50best", 50), ("dev200.1000best", 1000):
        own = job(data, lists=(lists := data.lists(name)))
        cpu = median(cost(*own, "-k", k, "-j", 1).cpu for _ in range(runs))
        rows.append([f"{name}, k={k}", 1e6 * cpu / count(lists, k)])
    table("A candidate's cost", ["Lists", "CPU microseconds"], *rows)
    rows = [[n, *cost(*job(data, lists=data.lists(times=n)), "-j", 1)[1:]] for n in (1, 10)]
    table("Growth, timed once", ["Times dev", "CPU s", "Peak MB"], *rows)


def training(data, runs):
    """The generative model."""
    treebank, trials = data.craft / "train", []
    for _ in range(runs):
        spent = cost("train", treebank, "-o", data.folder / "timed.model")
        trials.append([spent.cpu, spent.cpu / nltk_seconds(*treebank.iterdir()), spent.memory])
    table("Generative training", ["CPU s", "NLTK readings", "Peak MB"], medians(trials))


COSTS = speed, tuned, cores, growth, training, parsing, asking, sizing, scale, latency
FIGURES = accuracy, splitting, universal, openie, roles, entities, traces
PARTS = {part.__name__: part for part in COSTS + FIGURES}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)}")
    parser.add_argument("--runs", type=int, default=3, help="how many runs a median is of")
    parser.add_argument("--model", choices=MODELS, help="measure only this ready model")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    warnings.filterwarnings("ignore", ".*: dropped [0-9]")  # MASC has marks that are no words.
    craft = Data([options.model] if options.model else MODELS)
    print(f"{machine()}. Medians of {options.runs} runs.")
    for name, part in PARTS.items():
        if name in (options.parts or PARTS):
            part(craft, options.runs)
