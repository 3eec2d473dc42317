"""What can be asked of a corpus. A command and its Python function both make one of these.

A question travels to workers as part of a plan, and stays with a run, so that `tds fetch` can write
the same table. Each imports what it needs only when it is asked.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from tds.core.errors import InputError, require_at_least

from .rows import Row

if TYPE_CHECKING:
    from tds.meaning.document import Context
    from tds.meaning.sentence import Meaning

    from .answers import Answer
    from .matcher import Matcher


@dataclass(frozen=True, kw_only=True)
class Question:
    """`format` is that of the table which was asked for. For a page, rows get their structures.
    If it `is_part`, the corpus also has saved parses, which no run sees."""

    kind: str
    format: str = "jsonl"
    is_part: bool = False
    columns: ClassVar[Sequence[str]] = ()
    """A row's, after its document's fields."""

    @staticmethod
    def of(record: Mapping[str, Any]) -> "Question":
        """From its JSON data."""
        kinds = {vars(each)["kind"]: each for each in Question.__subclasses__()}
        return kinds[record["kind"]](**record)

    @property
    def needs_document(self) -> bool:
        """Whether a sentence's rows depend on the other sentences of its document."""
        return False

    def drafts(self, sentences: "Sequence[Meaning]") -> list[Any]:
        """Each sentence's rows. If it `needs_document`, these are any JSON data for `finish`."""
        return [self._draft(each) if each.sentence.structure.root else [] for each in sentences]

    def _draft(self, meaning: "Meaning") -> Any:
        raise NotImplementedError

    def finish(self, drafts: "Sequence[tuple[Any, Context]]") -> list[list[Row]]:
        """Each sentence's rows, from its draft and what its document tells."""
        raise NotImplementedError

    def rows(self, answers: "Iterator[Answer]") -> Iterator[Row]:
        """The table."""
        from .answers import rows_of

        return rows_of(answers)


@dataclass(frozen=True, kw_only=True)
class Extract(Question):
    """A row for each proposition, or with `triples` for each shortest fact."""

    kind: str = "extract"
    triples: bool = False
    columns = (
        *"subject relation object adjuncts agent lemma patient recipient voice negated".split(),
        *"modal status attribution time place tense duty condition construction offsets".split(),
        *"confidence sentence_text".split(),
    )

    @property
    def needs_document(self) -> bool:
        return True

    def _draft(self, meaning: "Meaning") -> Any:
        from .outlines import outline

        claims, more = (
            meaning.claims(self.triples),
            Row(sentence_text=" ".join(meaning.sentence.located.text.split())),
        )
        if claims and self.format == "html":
            more["outline"] = outline(meaning.sentence)
        return [each._replace(row=each.row | more) for each in claims]

    def finish(self, drafts: "Sequence[tuple[Any, Context]]") -> list[list[Row]]:
        from tds.meaning.propositions.rows import Claim

        return [[Claim(*each).in_context(own) for each in claims] for claims, own in drafts]


@dataclass(frozen=True, kw_only=True)
class Search(Question):
    """A row for each match of a pattern that passes the tests `where`. With `count` or `by`, a row
    for each value of that field."""

    kind: str = "search"
    tree: str | None = None
    block: str | None = None
    find: str | None = None
    where: Sequence[str] = ()
    count: str | None = None
    by: str | None = None
    per: str | None = None
    columns = "start end text head lemma left right sentence_text confidence".split()

    def __post_init__(self) -> None:
        from .row_tests import RowTest

        _ = self.matcher, [RowTest(each) for each in self.where]
        if self.count and self.by:
            raise InputError("give --count or --by, and not both")
        if self.per and not self.by:
            raise InputError("`per` needs `by`")

    @property
    def matcher(self) -> "Matcher":
        """Its pattern, which has been read and so checked."""
        from .matcher import matcher_of

        return matcher_of(self.tree, self.block, self.find)

    @property
    def needs_document(self) -> bool:
        return self.matcher.asks_status

    def _draft(self, meaning: "Meaning") -> Any:
        from tds.formats.jsonl import to_json

        if self.needs_document:
            return to_json(meaning.sentence)
        return self.matcher.rows(meaning, None, self.format == "html")

    def finish(self, drafts: "Sequence[tuple[Any, Context]]") -> list[list[Row]]:
        from tds.formats.jsonl import from_json
        from tds.meaning.sentence import Meaning

        is_page = self.format == "html"
        return [
            line and self.matcher.rows(Meaning(from_json(line)), own, is_page)
            for line, own in drafts
        ]

    def rows(self, answers: "Iterator[Answer]") -> Iterator[Row]:
        from .groups import rates, tally
        from .row_tests import RowTest, passing

        if self.where:
            answers = passing(answers, list(map(RowTest, self.where)), self.columns)
        if self.by:
            return rates(answers, self.by, self.per or "words")
        rows = super().rows(answers)
        return iter(tally(rows, self.count)) if self.count else rows


@dataclass(frozen=True, kw_only=True)
class Stats(Question):
    """Some `measures`, or all, for each document or for each value of a field."""

    kind: str = "stats"
    by: str | None = None
    measures: Sequence[str] = ()

    def __post_init__(self) -> None:
        from .measures import MEASURES

        if not {*self.measures} <= {*MEASURES}:
            raise InputError(f"the measures are {', '.join(MEASURES)}")

    @property
    def chosen(self) -> Sequence[str]:
        """The measures that the table has."""
        from .measures import MEASURES

        return self.measures or MEASURES

    def _draft(self, meaning: "Meaning") -> Any:
        from .measures import counts_of

        return counts_of(meaning.sentence)

    def rows(self, answers: "Iterator[Answer]") -> Iterator[Row]:
        from .measures import measure

        return measure(answers, self.by, self.chosen)


@dataclass(frozen=True, kw_only=True)
class SplitConjuncts(Question):
    """A plain sentence for each conjunct, but no more than the `limit` for one sentence."""

    kind: str = "split"
    split_or: bool = False
    limit: int = 16
    columns = "text", "parts", "sentence_text"

    def __post_init__(self) -> None:
        require_at_least(1, limit=self.limit)

    def _draft(self, meaning: "Meaning") -> Any:
        from tds.meaning.conjuncts import plain_sentences

        return plain_sentences(meaning.sentence, self.split_or, self.limit)


@dataclass(frozen=True, kw_only=True)
class Trees(Question):
    """A row for each sentence, with its tree."""

    kind: str = "trees"
    function_tags: bool = False
    columns = "start", "end", "sentence_text", "tree", "confidence"

    def _draft(self, meaning: "Meaning") -> Any:
        sentence, tree = meaning.sentence, meaning.sentence.tree
        place = sentence.located.bounds(range(len(sentence.structure.words)))
        written = tree and (tree if self.function_tags else tree.bare()).bracketed()
        own = *place, sentence.located.text, written, sentence.confidence
        return [dict(zip(self.columns, own, strict=True))]
