"""The part of `make bench` for tokens and sentences."""

import re
import time
from collections import Counter
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from measure import table

import tds
from support.lists import split_text
from tds.formats.files import read_lines
from tds.ranking.scoring.model import contents_of
from tds.syntax.spelling import folded
from tds.text.segmenter import learn_segmenter


def _craft(root):
    lines = (root / "craft/dev.tokens").read_text("utf-8").splitlines()
    yield (root / "craft/dev.txt").read_text("utf-8"), [line.split() for line in lines]


def _masc(root):
    for path in sorted((root / "masc/dev-text").rglob("*.txt")):
        trees = (root / "masc/dev" / path.parent.name / path.name).with_suffix(".mrg")
        [document] = tds.read_documents(trees)
        yield path.read_text("utf-8"), [[t.form for t in s.tokens] for s in document.sentences]


def _ewt(root):
    """Each paragraph is one line, as the CoNLL 2018 task's raw text has it."""
    whole = "\n".join(line for _, line in read_lines(root / "ud/en_ewt-ud-dev.conllu.xz"))
    for document in whole.split("# newdoc")[1:]:
        paragraphs = (re.findall("# text = (.*)", each) for each in document.split("# newpar"))
        parts = document.split("# text = ")[1:]
        sentences = [re.findall(r"^\d+\t([^\t]*)", part, re.MULTILINE) for part in parts]
        yield "\n\n".join(map(" ".join, paragraphs)), sentences


def _aligned(wanted, found):
    """By their places, or else by an alignment, since MASC's trees leave some text out."""
    if "".join(wanted) != "".join(found):
        blocks = SequenceMatcher(None, wanted, found, len(wanted) > 20_000).get_matching_blocks()
        return sum(each.size for each in blocks)
    one, other = ({*pairwise(accumulate(map(len, side), initial=0))} for side in (wanted, found))
    return len(one & other)


def _f1s(documents, segmenter):
    """A sentence is right if its characters are."""
    counts, seconds = Counter(), 0
    for text, gold in documents:
        start = time.process_time()
        raws = split_text(text, segmenter)
        seconds += time.process_time() - start
        sides = [
            [[*map(folded, s)] for s in side if s] for side in (gold, (r.tokens for r in raws))
        ]
        wanted, found = (Counter(map("".join, side)) for side in sides)
        counts.update(sentences=wanted.total() + found.total(), same=(wanted & found).total())
        wanted, found = ([token for sentence in side for token in sentence] for side in sides)
        counts.update(tokens=len(wanted) + len(found), aligned=_aligned(wanted, found))
    pairs = ("aligned", "tokens"), ("same", "sentences")
    f1s = [200 * counts[right] / counts[total] for right, total in pairs]
    return [*f1s, round(counts["tokens"] / 2 / seconds)]


def splitting(data, runs):
    """With `en`, and on CRAFT also with what its own treebank teaches."""
    root, ready = data.masc.parent, contents_of(tds.load_model("en")).segmenter
    own = learn_segmenter(tree.leaves() for tree in tds.read_treebank(root / "craft/train"))
    rows = [
        ["MASC's dev", "en", *_f1s(_masc(root), ready)],
        ["EWT's dev", "en", *_f1s(_ewt(root), ready)],
        ["CRAFT's dev", "en", *_f1s(_craft(root), ready)],
        ["CRAFT's dev", "CRAFT's", *_f1s(_craft(root), own)],
    ]
    header = ["Text", "Model", "Token F1", "Sentence F1", "Tokens a CPU second"]
    table("Tokens and sentences", header, *rows)
