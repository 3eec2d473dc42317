"""What is chosen for a sentence."""

from dataclasses import dataclass

from tds.formats.kbest.lists import KBestList
from tds.formats.treebank import root_label, with_root
from tds.syntax.forest import NO_PARSE
from tds.syntax.span_tree import SpanTree
from tds.syntax.tree_text import TreeText


@dataclass(frozen=True, slots=True)
class Choice:
    """A tree: the candidate of some `rank`, or one that was `built` and is in no list. With
    neither, the sentence has no parse."""

    rank: int | None = None
    built: SpanTree | None = None

    def written(self, kbest: KBestList) -> str:
        """A candidate as the parser wrote it, or the built tree under the list's root label."""
        if self.built:
            return with_root(self.built.bracketed(), root_label(kbest.trees[0]))
        return NO_PARSE if self.rank is None else kbest.trees[self.rank]

    def to_record(self) -> int | str:
        """The choice as JSON data."""
        return self.built.bracketed() if self.built else -1 if self.rank is None else self.rank

    @classmethod
    def from_record(cls, record: int | str) -> "Choice":
        """The reverse of `to_record`."""
        if isinstance(record, int):
            return cls(record if record >= 0 else None)
        return cls(built=TreeText(record).spans(is_own=True))
