"""The part of `make bench` for the speed of `parse` and `extract`, beside spaCy's."""

from measure import cost, medians, one_core, spacy_cost, table, words_in

_SPACY = """
import pathlib, sys, spacy
nlp = spacy.load("en_core_web_sm", exclude=sys.argv[2:])
texts = [p.read_text("utf-8") for p in sorted(pathlib.Path(sys.argv[1]).rglob("*")) if p.is_file()]
for _ in nlp.pipe(part for text in texts for part in text.split("\\n\\n")):
    pass
"""


def _compare(folder, jobs, runs):
    """The jobs take turns, so that a busy spell slows them alike."""
    with one_core():
        trials = zip(*([run() for run in jobs.values()] for _ in range(runs)), strict=True)
    words = words_in(folder)
    rows = [
        [name, cpu, round(words / cpu), round(memory)]
        for name, (_, cpu, memory) in zip(jobs, map(medians, trials), strict=True)
    ]
    table(f"Parsing {words:,} words", ["Command", "CPU s", "Words a CPU second", "Peak MB"], *rows)


def parsing(data, runs):
    """Raw text on one core, with start-up. `en-large` has only MASC's share of it."""
    for model in data.models:
        cost("models", model)
    if "en" in data.models:
        folder = data.unseen_text()
        jobs = {
            "tds parse": lambda: cost("parse", folder, "-j", 1),
            "spaCy, less its entity recogniser": lambda: spacy_cost(_SPACY, folder, "ner"),
            "tds extract": lambda: cost("extract", folder, "-j", 1, "--to", "jsonl"),
            "spaCy, whole": lambda: spacy_cost(_SPACY, folder),
        }
        _compare(folder, jobs, runs)
    if "en-large" in data.models:
        job = "parse", data.masc / "dev-text", "-j", 1, "-m", "en-large"
        _compare(job[1], {"tds parse -m en-large": lambda: cost(*job)}, 1)
