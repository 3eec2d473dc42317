"""Made-up k-best lists, and writers for each format."""

import json
import math
import random
from pathlib import Path

from tds.formats.nltk_trees import to_nltk, to_text
from tds.formats.registry import TextOptions
from tds.text.passages import Passage, lines_of, passages
from tds.text.sentences import sentences_of

EXAMPLES = Path(__file__).parents[2] / "examples"
TREEBANK = EXAMPLES / "treebank.mrg"


def _is_phrase(node):
    return not isinstance(node, str) and not isinstance(node[0], str)


def rival(text, rng):
    """The tree with one phrase moved down, moved up or dissolved, or with one noun retagged."""
    tree = to_nltk(text)
    parent = rng.choice([node for node in tree.subtrees() if _is_phrase(node)])
    place = rng.randrange(len(parent))
    child, move = parent[place], rng.choice(["down", "up", "up", "dissolve"])
    if not _is_phrase(child):
        if child.label() == "NN" and rng.random() < 0.2:
            child.set_label("JJ")
    elif move == "down" and place and _is_phrase(parent[place - 1]):
        host = parent[place - 1]
        parent[place - 1 : place + 1] = [type(tree)(host.label(), [host, child])]
    elif move == "up" and len(child) > 1 and _is_phrase(child[-1]) and parent is not tree:
        rest = (
            child[0]
            if len(child) == 2 and _is_phrase(child[0])
            else type(tree)(child.label(), child[:-1])
        )
        parent[place : place + 1] = [rest, child[-1]]
    elif move == "dissolve" and parent is not tree and rng.random() < 0.2:
        parent[place : place + 1] = list(child)
    return to_text(tree).text


def make_lists(gold, k, seed=0):
    """For each gold tree, up to k (natural-log score, tree) pairs, with the gold somewhere."""
    rng, lists = random.Random(seed), []
    for text in gold:
        trees = [text]
        for _ in range(60 * k):
            if len(trees) < k and (new := rival(rng.choice(trees), rng)) not in trees:
                trees.append(new)
        base = -4.0 * text.count(")") ** 0.8
        scored = [(base - rng.expovariate(1) - 0.4 * (tree != text), tree) for tree in trees]
        lists.append(sorted(((round(score, 3), tree) for score, tree in scored), reverse=True))
    return lists


def _charniak(lists):
    for number, kbest in enumerate(lists, 1):
        yield f"{len(kbest)}\t{number}\n"
        yield from (f"{score / math.log(2)!r}\n{tree}\n" for score, tree in kbest)
        yield "\n"


def _bllip(lists):
    for number, kbest in enumerate(lists, 1):
        yield f"{len(kbest)} {number}\n"
        yield from (f"0.5 {score / math.log(2)!r}\n{tree}\n" for score, tree in kbest)


def _berkeley(lists):
    for kbest in lists:
        yield from (f"{score!r}\t{tree}\n".replace("inf\t", "Infinity\t") for score, tree in kbest)
        yield "\n" if kbest else "(())\n\n"


def _stanford(lists):
    for kbest in lists:
        yield f"{kbest[0][1]}\n" if kbest else "SENTENCE_SKIPPED_OR_UNPARSABLE\n"
        for rank, (score, tree) in enumerate(kbest, 1):
            yield f"# Parse {rank} with score {score!r}\n" + tree.replace(" (", "\n  (", 2) + "\n"


def _moses(lists):
    for number, kbest in enumerate(lists):
        yield from (f"{number} ||| {s!r} ||| {tree}\n" for s, tree in kbest or [(0.0, "(())")])


def _jsonl(lists):
    for kbest in lists:
        yield json.dumps({"candidates": [{"tree": t, "score": s} for s, t in kbest]}) + "\n"


WRITERS = {
    "charniak": _charniak,
    "bllip": _bllip,
    "berkeley": _berkeley,
    "stanford": _stanford,
    "moses": _moses,
    "jsonl": _jsonl,
}


def write_lists(path, lists, format="charniak"):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(WRITERS[format](lists))
    return path


def split_text(text, segmenter, breaks="auto"):
    """A text's sentences, as the parser gets them."""
    options = TextOptions(tokenized=not segmenter, line_breaks=breaks if segmenter else None)
    found = passages(lines_of(text), Passage("file", 1, 0, ""), options.breaks)
    return [raw for passage in found for raw in sentences_of(passage, segmenter, breaks)]
