"""What is chosen for a sentence."""

from dataclasses import dataclass

from ..formats.kbest.lists import KBestList
from ..formats.treebank import NO_PARSE, root_label, with_root


@dataclass(frozen=True, slots=True)
class Choice:
    """A tree: the candidate of some `rank`, or one that was `built` and is in no list. With
    neither, the sentence has no parse."""

    rank: int | None = None
    built: str | None = None

    def tree(self, kbest: KBestList) -> str:
        """A candidate as the parser wrote it, or the built tree under the list's root label."""
        if self.rank is not None:
            return kbest.trees[self.rank]
        return with_root(self.built, root_label(kbest.trees[0])) if self.built else NO_PARSE

    def to_record(self) -> int | str:
        """The choice as JSON data."""
        return (self.built or -1) if self.rank is None else self.rank

    @classmethod
    def from_record(cls, record: int | str) -> "Choice":
        """The reverse of `to_record`."""
        return (
            cls(built=record) if isinstance(record, str) else cls(record if record >= 0 else None)
        )
