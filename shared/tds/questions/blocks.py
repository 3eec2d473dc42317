"""The blocks of many sentences as one table."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tds.core.arrays import Floats, Ints, Mask, offsets
from tds.formats.columns import Columns
from tds.formats.flat import ACTANTS, CONJUNCTION, FUNCTIONAL
from tds.syntax.universal_tags import is_punctuation

TextTest = Callable[[str], object]
_OF_THE_HEAD = {"word": ["word.form"], "lemma": ["word.lemma"], "tag": ["word.tag", "word.xpos"]}
OF_A_FRAME = ("voice", "negated", "modal", "status", "deep lemma")


class Blocks:
    """Blocks and words count through all the sentences. A block's words go from its `start` up to
    its `end`. A root is its own `parent`."""

    def __init__(self, columns: Columns, confidences: Callable[[], list[float | None]]) -> None:
        self.columns, self._confidences = columns, confidences
        self.head = self._counted("block.head", "word")
        self.start, self.end = (
            self.head - columns["block.before"],
            self.head + columns["block.after"],
        )
        self.parent = np.arange(len(self.head)) - columns["block.up"]
        self.is_conjunct = columns["block.joined"] > 0

    def _counted(self, name: str, table: str) -> Ints:
        """A column that has rows of another `table`."""
        firsts = self.columns.firsts(table)[:-1]
        return self.columns[name] + firsts.repeat(self.columns[name.partition(".")[0]])

    def _marked(self, blocks: Ints) -> Mask:
        found = np.zeros(len(self.head), bool)
        found[blocks] = True
        return found

    @cached_property
    def is_junction(self) -> Mask:
        """Whether each has conjuncts."""
        return self._marked(self.parent[self.is_conjunct])

    @cached_property
    def _top(self) -> Ints:
        """Each block, or the outermost junction that it is in."""
        top = np.where(self.is_conjunct, self.parent, np.arange(len(self.head)))
        while self.is_conjunct[top].any():
            top = top[top]
        return top

    def having(self, field: str, test: TextTest) -> Mask:
        """Those with a value that passes. An empty one never does."""

        def where(name: str) -> Mask:
            return self.columns.where(name, lambda text: text and test(text))

        if field in _OF_THE_HEAD:
            return np.any([where(name) for name in _OF_THE_HEAD[field]], 0)[self.head]  # type: ignore[no-any-return]
        if field in OF_A_FRAME:
            passed = where(f"frame.{field.removeprefix('deep ')}")
            return self._marked(self._counted("frame.block", "block")[passed])
        if field == "functional":
            is_own = np.isin(self.columns["word.part"], (FUNCTIONAL, CONJUNCTION))
            return self._marked(self._counted("word.block", "block")[is_own & where("word.form")])
        return where(f"block.{field}")[self._top if field == "role" else slice(None)]

    def numbers(self, field: str) -> Floats:
        """Each one's `words`, or its sentence's `confidence`, which may be no number."""
        if field == "confidence":
            return np.array(self._confidences(), float).repeat(self.columns["block"])
        before = offsets(~self.columns.where("word.tag", is_punctuation))
        return np.asarray(before[self.end] - before[self.start], float)

    def _with_conjuncts(self, targets: Mask) -> Mask:
        """Those, and the junctions that hold one."""
        found = new = targets
        while (new := self._marked(self.parent[new & self.is_conjunct]) & ~found).any():
            found = found | new
        return found

    def reaching(self, step: str, targets: Mask) -> Mask:
        """Those from which a step leads to one of the `targets`. What depends on a junction depends
        on each of its conjuncts too, and what a junction is to a verb they are."""
        is_dependent: Mask = (self.columns["block.up"] > 0) & ~self.is_conjunct
        if step == "conjunct":
            return self._marked(self.parent[targets & self.is_conjunct])
        if step == "junction":
            return np.where(self.is_conjunct, targets[self.parent], False)
        if step == "dependent":
            return self._marked(self.parent[targets & is_dependent])
        if step == "governor":
            is_below = np.where(is_dependent, self._with_conjuncts(targets)[self.parent], False)
            return is_below[self._top]
        is_met = self._with_conjuncts(targets)[self._counted("actant.target", "block")]
        is_met &= self.columns["actant.which"] == ACTANTS.index(step)
        return self._marked(self._counted("actant.block", "block")[is_met])
