"""What can be asked of a corpus. A command and its Python function both make one of these.

A question travels to workers as part of a plan, and stays with a run, so that `tds fetch` can write
the same table. Each imports what it needs only when it is asked.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from tds.core.errors import InputError, require_at_least
from tds.text.characters import on_one_line

from .row_tests import RowTest
from .rows import HOLDING, Row

if TYPE_CHECKING:
    from tds.formats.files import StrPath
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
        kinds = Extract, Entities, Search, Stats, SplitConjuncts, Trees, Keep
        return {vars(each)["kind"]: each for each in kinds}[record["kind"]](**record)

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

    def stored(self, path: "StrPath") -> "Iterator[Answer] | None":
        """Its answers from a store, if it can get them without making each sentence an object."""
        return None

    def rows(self, answers: "Iterator[Answer]") -> Iterator[Row]:
        """The table."""
        from .answers import rows_of

        return rows_of(answers, self.columns)


@dataclass(frozen=True, kw_only=True)
class Listing(Question):
    """A row for each thing that passes the tests `where`. With `count`, a row for each combination
    of some fields' values, and with `by` the rate for each value of one."""

    where: Sequence[str] = ()
    count: str | None = None
    by: str | None = None
    per: str | None = None

    def __post_init__(self) -> None:
        _ = self.tests
        if self.count and self.by:
            raise InputError("give --count or --by, and not both")
        if self.per and not self.by:
            raise InputError("`per` needs `by`")
        if self.count is not None and not all(self.counted):
            raise InputError(
                "--count takes fields with commas between them, such as agent_name,lemma"
            )

    @property
    def tests(self) -> list[RowTest]:
        """Those of `where`, which have been read and so checked."""
        return list(map(RowTest, self.where))

    @property
    def counted(self) -> list[str]:
        """The fields of `count`."""
        return [*dict.fromkeys(each.strip() for each in (self.count or "").split(","))]

    @property
    def tested_columns(self) -> Sequence[str]:
        """A test of any other field is about the sentence or its document."""
        return self.columns

    @property
    def read(self) -> set[str] | None:
        """The only fields that its table hangs on, if it only counts."""
        named = {*self.counted, self.by or "", *(test.name for test in self.tests)}
        return named if self.count or self.by else None

    def rows(self, answers: "Iterator[Answer]") -> Iterator[Row]:
        from .groups import counts

        return counts(self, answers)


@dataclass(frozen=True, kw_only=True)
class Extract(Listing):
    """Propositions, or with `triples` the shortest facts."""

    kind: str = "extract"
    triples: bool = False
    needs_document = True
    columns = (
        *"subject relation object adjuncts agent lemma patient recipient voice negated".split(),
        *"modal status attribution time place tense duty condition construction agent_name".split(),
        *"patient_name recipient_name attribution_name offsets confidence sentence_text".split(),
    )

    @property
    def tested_columns(self) -> Sequence[str]:
        return *self.columns, HOLDING

    @property
    def read(self) -> set[str] | None:
        return (own := super().read) and own | {"status", "negated", "modal", "tense"}

    def _draft(self, meaning: "Meaning") -> Any:
        from .outlines import outline

        claims, text = meaning.claims(self.triples), meaning.sentence.located.text
        more = Row(sentence_text=on_one_line(text))
        if claims and self.format == "html":
            more["outline"] = outline(meaning.sentence)
        for each in claims:
            each.row.update(more)
        return claims

    def finish(self, drafts: "Sequence[tuple[Any, Context]]") -> list[list[Row]]:
        from tds.meaning.propositions.rows import Claim

        is_page = self.format == "html"
        return [[Claim(*each).in_context(own, is_page) for each in all] for all, own in drafts]

    def stored(self, path: "StrPath") -> "Iterator[Answer] | None":
        from .stored import ready_answers

        return None if self.triples or self.format == "html" else ready_answers(self, path, "_rows")


@dataclass(frozen=True, kw_only=True)
class Entities(Listing):
    """Mentions."""

    kind: str = "entities"
    needs_document = True
    columns = "start", "end", "text", "form", "type", "entity", "name"

    def _draft(self, meaning: "Meaning") -> Any:
        location = meaning.sentence.located
        spans = (range(each.start, each.end) for each in meaning.clues.mentions)
        return [(*location.bounds(words), location.text_of(words)) for words in spans]

    def finish(self, drafts: "Sequence[tuple[Any, Context]]") -> list[list[Row]]:
        return [
            [
                dict(
                    zip(self.columns, (*place, own.form, it.type, it.entity, it.name), strict=True)
                )
                for place, own, it in zip(places, context.mentions, context.referents, strict=True)
            ]
            for places, context in drafts
        ]

    def stored(self, path: "StrPath") -> "Iterator[Answer] | None":
        from .stored import ready_answers

        return ready_answers(self, path, "mentions")


@dataclass(frozen=True, kw_only=True)
class Search(Listing):
    """The matches of a pattern."""

    kind: str = "search"
    tree: str | None = None
    block: str | None = None
    find: str | None = None
    columns = "start end text head lemma left right sentence_text confidence".split()

    def __post_init__(self) -> None:
        _ = self.matcher
        super().__post_init__()

    @property
    def matcher(self) -> "Matcher":
        """Its pattern, which has been read and so checked."""
        from .matcher import matcher_of

        return matcher_of(self.tree, self.block, self.find)

    @property
    def needs_document(self) -> bool:
        return self.matcher.asks_status

    @property
    def tested_columns(self) -> Sequence[str]:
        return self.columns[:-1]

    def drafts(self, sentences: "Sequence[Meaning]") -> list[Any]:
        drafts = super().drafts(sentences)
        return drafts if self.needs_document else self._matched(drafts)

    def _draft(self, meaning: "Meaning") -> Any:
        from .outlines import outline

        sentence, location = meaning.sentence, meaning.sentence.located
        drawn = outline(sentence) if self.format == "html" else None
        text = location.text, location.start or 0
        return self.matcher.record(meaning), text, sentence.confidence, drawn

    def finish(self, drafts: "Sequence[tuple[Any, Context]]") -> list[list[Row]]:
        from tds.formats.flat import in_its_context

        return self._matched([own and (in_its_context(own[0], at), *own[1:]) for own, at in drafts])

    def _matched(self, drafts: Sequence[Any]) -> list[list[Row]]:
        from tds.formats.columns import Columns

        found = [list[Row]() for _ in drafts]
        if places := [place for place, each in enumerate(drafts) if each]:
            records, texts, confidences, outlines = zip(*filter(None, drafts), strict=True)
            given = Columns.of(records), lambda: texts, lambda: confidences
            for number, row in self.matcher.rows(*given, self.columns):
                drawn = outlines[number]
                found[places[number]].append(row | {"outline": drawn} if drawn else row)
        return found

    def stored(self, path: "StrPath") -> "Iterator[Answer] | None":
        from .stored import searched_answers

        return searched_answers(self, path)


@dataclass(frozen=True, kw_only=True)
class Keep(Question):
    """All that a store keeps of each sentence, as one `Stored`."""

    kind: str = "store"
    needs_document = True

    def drafts(self, sentences: "Sequence[Meaning]") -> list[Any]:
        from .stored import kept_draft

        return list(map(kept_draft, sentences))

    def finish(self, drafts: "Sequence[tuple[Any, Context]]") -> list[list[Any]]:
        from .stored import kept

        return [[kept(*each)] for each in drafts]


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
