"""The part of `make bench` for questions about a store, beside spaCy's saved documents."""

import shlex

from measure import cost, medians, one_core, spacy_cost, table, words_in

QUESTIONS = [
    "search --tree 'NP < PP' --count lemma",
    "search --find passives --count lemma",
    "extract --where lemma=be --where status=asserted --count agent_name,patient",
    "search --tree 'NP !< NP & << (SBAR << VBN) & $++ __'",
    "search --block 'role=object governor.lemma=have'",
    "stats",
    "extract --to jsonl",
]
_SAVE = """
import pathlib, sys, spacy
texts = [path.read_text("utf-8") for path in sorted(pathlib.Path(sys.argv[1]).iterdir())]
documents = spacy.load("en_core_web_sm").pipe(texts, batch_size=8)
spacy.tokens.DocBin(docs=documents).to_disk(sys.argv[2])
"""
_PASSIVES = """
import collections, sys, spacy
from spacy.matcher import DependencyMatcher
vocabulary = spacy.blank("en").vocab
matcher = DependencyMatcher(vocabulary)
matcher.add("passive", [[
    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"TAG": "VBN"}},
    {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "be", "RIGHT_ATTRS": {"DEP": "auxpass"}},
]])
documents = spacy.tokens.DocBin().from_disk(sys.argv[1]).get_docs(vocabulary)
print(collections.Counter(doc[words[0]].lemma_ for doc in documents for _, words in matcher(doc)))
"""


def _asked(question, store):
    command, *options = shlex.split(question)
    return cost(command, store, *options, "-j", 1)[1:]


def asking(data, runs):
    """The store and spaCy's file are kept, since each takes minutes to make."""
    folder, store, saved = data.thousand_texts(), *(data.folder / n for n in ("m.db", "m.spacy"))
    cost("parse", folder, "-o", store)
    if not saved.exists():
        spacy_cost(_SAVE, folder, saved)
    with one_core():
        rows = [[each, *medians(_asked(each, store) for _ in range(runs))] for each in QUESTIONS]
        peer = medians(spacy_cost(_PASSIVES, saved)[1:] for _ in range(runs))
    words = words_in(folder)
    rows.append(["spaCy's DocBin and DependencyMatcher, counting passives", *peer])
    table(f"{words:,} parsed words", ["Command", "CPU s", "Peak MB"], *rows)
    sizes = ([path.name, path.stat().st_size / words] for path in (store, saved))
    table("Their size", ["File", "Bytes a word"], *sizes)
