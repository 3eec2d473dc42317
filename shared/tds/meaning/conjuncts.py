"""One plain sentence for each conjunct, with all that it shares."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from tds.core.errors import InputError, excerpt, notice
from tds.syntax.block_tree import BlockNode, own_positions
from tds.syntax.marks import CLOSING, pairs_among
from tds.syntax.sentence import Sentence
from tds.syntax.spelling import canonical
from tds.syntax.structure import JunctionKind, Role
from tds.syntax.universal_tags import is_punctuation

from .agreement import agreement, article
from .propositions.clauses import borrowed
from .propositions.distribution import ALTERNATIVE, distributes

Row = dict[str, Any]
_CORRELATIVES = ("both", "either")
_PAUSES = frozenset([",", ";", ":", "-", "--", "—", "–"])
_NO_SPACE_BEFORE = re.compile(r"[.,;:?!%)\]}”…]+|['’](?:[smd]|ll|re|ve)?|n['’]t")
_Choices = tuple[tuple[BlockNode, BlockNode], ...]


class _Splitter:
    """Of one sentence."""

    def __init__(self, parse: Sentence, splits_or: bool) -> None:
        structure, self._location = parse.structure, parse.located
        tree, annotation = parse.block_tree, structure.annotation
        self._tags, self._words, self._is_english = list(tree.tags), tree.words, tree.is_english
        self._is_mark = list(map(is_punctuation, structure.tags))
        self._forms = list(structure.words if annotation else map(canonical, structure.words))
        self._has_spacing = bool(annotation) or parse.confidence is not None
        junctions = [row for row in tree.nodes if row.block.kind == JunctionKind.COORDINATION]
        if not tree.has_roles:
            raise InputError("this TDS has no roles; convert its tree again", *parse.place)
        if self._is_english:
            also = ALTERNATIVE if splits_or else frozenset()
            junctions = [row for row in junctions if distributes(row, also)]
        elif junctions:
            notice(
                f"{parse.located.source}: with no English tags, every coordination is split, "
                "even by `or`, and no agreement is mended",
                "English",
            )
        self._junctions = sorted(junctions, key=self._reach)

    def _reach(self, junction: BlockNode) -> tuple[int, int]:
        """From the left, and the outer before the inner."""
        first, last = (junction.conjuncts[at] for at in (0, -1))
        return first.words.start, -last.words.stop

    def variants(self) -> Iterator[tuple[frozenset[int], _Choices]]:
        """The words that each leaves out, and the conjunct that it takes of each junction."""
        stack: list[tuple[int, frozenset[int], _Choices]] = [(0, frozenset(), ())]
        while stack:
            at, dropped, choices = stack.pop()
            if at == len(self._junctions):
                yield dropped, choices
            elif (junction := self._junctions[at]).head in dropped:
                stack.append((at + 1, dropped, choices))
            else:
                for conjunct in reversed(junction.conjuncts):
                    left_out = dropped | self._left_out(junction, conjunct)
                    stack.append((at + 1, left_out, (*choices, (junction, conjunct))))

    def _left_out(self, junction: BlockNode, kept: BlockNode) -> set[int]:
        conjuncts, block = junction.conjuncts, junction.block
        words = set(block.conjunctions)
        for other in (each for each in conjuncts if each is not kept):
            for below in other.block.walk():
                words.update(own_positions(below))
        words -= {word for each in borrowed(kept) if self._is_english for word in each.words}
        between = range(conjuncts[0].words[-1], conjuncts[-1].words[0])
        words.update(
            word for word in block.punctuation if word in between and word not in kept.words
        )
        for each in junction.dependents:  # As *then* in "and then".
            following = next((other for other in conjuncts if other.words[-1] > each.head), None)
            is_between = each.head in between and each.role in (Role.ADVERBIAL, Role.ASIDE)
            words.update(each.words if is_between and kept is not following else ())
        nearby = [*block.functional, conjuncts[0].words[0] - 1, conjuncts[0].words[0]]
        if junction.role == Role.SUBJECT and junction.governor is not None:
            governor = junction.governor
            after = range(junction.words[-1] + 1, max(governor.head, junction.words[-1]) + 2)
            words.update(
                w for w in after if w < governor.head and self._words[w] in ("all", "each")
            )
            nearby += after
        return words | {
            w for w in nearby if 0 <= w < len(self._words) and self._words[w] in _CORRELATIVES
        }

    def _kept(self, dropped: frozenset[int]) -> list[int]:
        """The last stop stays. A pause that now parts nothing goes, and so does half of a pair, or
        a pair that has lost all that it held."""
        size = len(self._words)
        last = max((word for word in range(size) if not self._is_mark[word]), default=-1)
        kept: list[int] = []
        for word in (each for each in range(size) if each not in dropped or each > last):
            is_gap = word > 0 and (not kept or kept[-1] < word - 1)
            is_stop = self._words[word] in _PAUSES or self._words[word] in ".?!)"
            if is_gap and is_stop and kept and self._words[kept[-1]] in _PAUSES:
                kept.pop()
            follows_preposition = bool(kept) and self._tags[kept[-1]] in ("IN", "TO")
            if dropped and follows_preposition and self._words[word] == ",":
                continue
            if not (is_gap and not kept and self._words[word] in _PAUSES):
                kept.append(word)
        for first, word in pairs_among(range(size), self._tags):
            if not {first, word} <= {*kept} or kept[kept.index(word) - 1] == first < word - 1:
                kept = [each for each in kept if each not in (first, word)]
        return kept

    def _mended(
        self, kept: list[int], dropped: frozenset[int], choices: _Choices
    ) -> dict[int, str]:
        forms, inner = dict[int, str](), {id(junction): conjunct for junction, conjunct in choices}
        for junction, conjunct in choices if self._is_english else ():
            while id(conjunct) in inner:
                conjunct = inner[id(conjunct)]
            forms |= agreement(junction, conjunct, dropped)
        for word, following in pairwise(kept) if self._is_english else ():
            is_article = self._words[word] in ("a", "an") and self._tags[word] == "DT"
            if is_article and following > word + 1:
                forms[word] = article(self._forms[following])
        forms = {
            w: form.capitalize() if self._forms[w].istitle() else form for w, form in forms.items()
        }
        for word in (w for w in kept[-2:] if self._words[w] in ("?", "!")):
            if self._tags[word + 1 : word + 2] == ["''"] and word + 1 not in kept:
                forms[word] = "."  # The question or the cry was the quotation's.
        first = next((word for word in kept if not self._is_mark[word]), None)
        if first is not None and self._forms[self._is_mark.index(False)][:1].isupper():
            form = forms.get(first, self._forms[first])
            forms |= {first: form[0].upper() + form[1:]} if form.islower() else {}
        return forms

    def _space(self, before: int, word: int) -> bool:
        offsets = self._location.offsets
        if self._has_spacing and word == before + 1:
            return offsets[before][1] < offsets[word][0]
        if self._has_spacing and not self._is_english:
            gaps = (offsets[each][1] < offsets[each + 1][0] for each in (before, word - 1))
            return (all if self._is_mark[word] else any)(gaps)
        if "HYPH" in (self._tags[before], self._tags[word]) or self._tags[word] == "''":
            return False
        return not (
            self._tags[before] in (*CLOSING, "$") or _NO_SPACE_BEFORE.fullmatch(self._words[word])
        )

    def row(self, dropped: frozenset[int], choices: _Choices) -> Row:
        """`parts` has the offsets of each stretch that it is made of."""
        kept, text, parts = self._kept(dropped), "", list[list[int]]()
        forms = self._mended(kept, dropped, choices)
        for before, word in zip([-2, *kept], kept, strict=False):
            form, (start, end) = forms.get(word, self._forms[word]), self._location.offsets[word]
            has_space = before >= 0 and (
                self._space(before, word) or (word in forms and self._words[word][0] == "'")
            )
            text += " " * has_space + (
                '"' if form in ("``", "''") and not self._has_spacing else form
            )
            parts += [[start, end]] * (word > before + 1)
            parts[-1][1] = end
        return {"text": text, "parts": parts, "sentence_text": self._location.text}


def plain_sentences(parse: Sentence, split_or: bool, limit: int) -> list[Row]:
    """At most `limit` of them. A sentence with nothing to split gives itself."""
    splitter = _Splitter(parse, split_or)
    variants = list(islice(splitter.variants(), limit + 1))
    if len(variants) > limit:
        place = f"{parse.located.source}: {excerpt(parse.located.text)}"
        notice(f"{place} gives over {limit} sentences, so the rest are left out", "limit")
    return [splitter.row(*each) for each in variants[:limit]]
