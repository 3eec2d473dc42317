"""The generative model the slow way: one tree at a time, with strings and dictionaries.

It shares only the converter and the table of steps with the real one, and is its oracle.
"""

import math
from collections import Counter, defaultdict

from tds.forest.packed_forest import PackedForest
from tds.formats.nltk_trees import to_nltk
from tds.ranking.scoring.generative.steps import STEPS
from tds.syntax.spelling import canonical, rare_class
from tds.syntax.tree_text import TreeText
from tds.training.generative.counting import RARE_BELOW


def _extent(block):
    words = [
        w for b in block.walk() for w in b.content + b.functional + b.punctuation + b.conjunctions
    ]
    return min(words), max(words)


def _own_extent(block):
    own = [*block.content, *block.functional, *block.conjunctions]
    own += [edge for conjunct in block.conjuncts for edge in _extent(conjunct)]
    return min(own), max(own)


def chunk_tags(structure):
    home = {w: b for b in structure.blocks() for w in b.content + b.functional + b.conjunctions}
    tags, before = [], None
    for word in range(len(structure.words)):
        block = home.get(word)
        if block is None:
            tags.append("O")
            continue
        if block.is_junction:
            tags.append("C")
        elif word > _own_extent(block)[0]:
            tags.append("I" if home[before] is block else "+I")
        else:
            outer = home.get(before)
            inside = outer and not outer.is_junction and _own_extent(outer)[1] > before
            tags.append("-N" if inside else "N")
        before = word
    return tags


class Events:
    """Each family's events of one tree, as dictionaries of columns and conditions."""

    def __init__(self, text, frequent):
        packed = PackedForest.from_trees([TreeText(text)])
        self.tree, self.structure = to_nltk(packed.tree(0).bracketed()), packed.structure(0)
        spelled = [canonical(word) for word in self.structure.words]
        self.known = [w.lower() if w.lower() in frequent else rare_class(w) for w in spelled]
        self.heads = self.structure.head_words()

    def word(self, role, place):
        there = place is not None and 0 <= place < len(self.known)
        values = (self.known[place], self.structure.tags[place]) if there else (None, None)
        return {f"{role}.known": values[0], f"{role}.tag": values[1]}

    def block(self, role, block):
        if block is None:
            return {}
        functional = tuple(self.known[w] for w in block.functional)
        return self.word(role, self.heads[id(block)]) | {
            f"{role}.cats": (block.original, block.derived),
            f"{role}.kind": (block.original, block.derived, block.is_junction),
            f"{role}.junction": block.is_junction,
            f"{role}.marker": functional[0] if functional else None,
            f"{role}.functional": functional or None,
            f"{role}.conjunctions": tuple(self.known[w] for w in block.conjunctions) or None,
        }

    def arc(self, side, gov, sib, dep):
        lex = sib if side == "conjunct" else gov
        if side == "right" and gov.is_junction:
            lex = gov.conjuncts[-1]
        columns = {"side": side, "attached": side != "conjunct", "conjoined": side == "conjunct"}
        columns |= {"present": dep, "dependent": side != "conjunct" and dep}
        columns["filled"] = dep and (side != "conjunct" or sib)
        for role, block in ("gov", gov), ("sib", sib), ("dep", dep), ("lex", lex):
            columns |= self.block(role, block)
        return columns

    def arcs(self):
        yield self.arc("root", None, None, self.structure.root)
        for gov in self.structure.blocks():
            first, last = _own_extent(gov)
            starts = [(_extent(dep)[0], dep) for dep in gov.dependents]
            sides = {
                "left": [dep for start, dep in starts if start < first],
                "right": [dep for start, dep in starts if start > last],
            }
            if first < last:
                sides["inside"] = [dep for start, dep in starts if first < start < last]
            if gov.is_junction:
                sides["conjunct"] = gov.conjuncts
            for side, blocks in sides.items():
                for sib, dep in zip([None, *blocks], [*blocks, None], strict=True):
                    yield self.arc(side, gov, sib, dep)

    def members(self):
        for block in self.structure.blocks():
            chains = [
                ("content", "content", block.content[::-1]),
                ("functional", "grammatical", block.functional),
                ("punctuation", "grammatical", (None, *block.punctuation)),
                ("conjunction", "conjunction", (None, *block.conjunctions) * block.is_junction),
            ]
            for role, condition, words in chains:
                for last, following in zip(words, [*words[1:], None], strict=False):
                    columns = {"role": role, condition: True} | self.block("block", block)
                    yield columns | self.word("last", last) | self.word("next", following)

    def tokens(self):
        for place, chunk in enumerate(chunk_tags(self.structure)):
            columns = {"chunk": chunk}
            for role, step in ("this", 0), ("back1", -1), ("back2", -2), ("ahead", 1):
                columns |= self.word(role, place + step)
            yield columns

    def rules(self):
        for node in self.tree.subtrees(lambda node: not isinstance(node[0], str)):
            yield {"phrase.label": node.label(), "phrase.rule": tuple(c.label() for c in node)}

    def leaves(self):
        return (self.word("leaf", place) for place in range(len(self.known)))

    def of(self, step):
        """A step's draws: the outcome, and the context at each level."""
        for event in getattr(self, step.family)():
            if not step.condition or event.get(step.condition):
                yield [
                    tuple(map(event.get, text.split())) for text in (step.outcome, *step.contexts)
                ]


class PlainModel:
    """Trees must be clean, and all under the same root label."""

    def __init__(self, trees):
        counts = Counter(
            canonical(w).lower()
            for tree in trees
            for w in PackedForest.from_trees([TreeText(tree)]).structure(0).words
        )
        self.frequent = {word for word, count in counts.items() if count >= RARE_BELOW}
        self.counts, self.outcomes = defaultdict(Counter), defaultdict(set)
        for events in (Events(tree, self.frequent) for tree in trees):
            for step in STEPS:
                for outcome, *contexts in events.of(step):
                    self.outcomes[step].add(outcome)
                    for level, context in enumerate(contexts):
                        self.counts[step, level, context][outcome] += 1

    def probability(self, step, outcome, contexts):
        probability = 1 / (len(self.outcomes[step]) + 1)
        for level, context in reversed(list(enumerate(contexts))):
            if seen := self.counts.get((step, level, context)):
                weight = seen.total() / (seen.total() + step.m * len(seen))
                probability = weight * seen[outcome] / seen.total() + (1 - weight) * probability
        return probability

    def factors(self, tree):
        events, logs = Events(tree, self.frequent), Counter()
        for step in STEPS:
            for outcome, *contexts in events.of(step):
                logs[step.factor] += math.log(self.probability(step, outcome, contexts))
        return logs
