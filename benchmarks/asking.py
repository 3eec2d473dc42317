"""The part of `make bench` for `extract`, `search` and `stats`."""

import shutil

from measure import cost, medians, one_core, table

QUESTIONS = [
    ["search", "--tree", "NP < PP"],
    ["search", "--tree", "NP !< NP & << (SBAR << VBN) & $++ __"],
    ["search", "--tree", "the .. (NN >> VP)"],
    ["search", "--find", "passives"],
    ["search", "--block", "role=object governor.lemma=have"],
    ["search", "--block", "lemma=buy agent patient status=asserted"],
    ["stats"],
    ["extract", "--to", "jsonl"],
]


def asking(data, runs):
    """`extract` against `parse`, on raw text; and questions about a million parsed words."""
    folder = data.masc / "dev-text"
    words = sum(len(path.read_text("utf-8").split()) for path in folder.rglob("*.txt"))
    (texts := data.folder / "texts").mkdir(exist_ok=True)
    for number in range(10):
        shutil.copytree(folder, texts / str(number), dirs_exist_ok=True)
    jobs = {
        "parse": ["parse", folder],
        "extract": ["extract", folder, "--to", "jsonl"],
        "parse, ten times the text": ["parse", texts],
        "extract, ten times the text": ["extract", texts, "--to", "jsonl"],
    }
    with one_core():
        trials = [[cost(*job, "-j", 1)[1:] for job in jobs.values()] for _ in range(runs)]
    rows = ([name, *medians(own)] for name, *own in zip(jobs, *trials, strict=True))
    table(f"Extracting from {words:,} words", ["Command", "CPU s", "Peak MB"], *rows)
    cost("parse", folder, "-o", once := data.folder / "once.jsonl")
    (parsed := data.folder / "million.jsonl").write_bytes(once.read_bytes() * (10**6 // words + 1))
    rows = (
        [" ".join(job), *medians(cost(*job, parsed, "-j", 1)[1:] for _ in range(runs))]
        for job in QUESTIONS
    )
    table("A million parsed words", ["Command", "CPU s", "Peak MB"], *rows)
