"""Propositions as rows of text."""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Final, NamedTuple

from tds.syntax.sentence import Sentence
from tds.syntax.structure import JunctionKind

from .. import lexicon as lex
from ..document import Context
from ..entities.mentions import NOUN
from .circumstances import Circumstances
from .fillers import Filler
from .frames import DeepFrames
from .negation import is_negative
from .stance import ASSERTED, REPORTED, REQUEST
from .statements import Statement
from .wording import Choices, Wording, Words


@dataclass(frozen=True, slots=True)
class Proposition:
    """What a sentence says once. `subject`, `relation`, `object` and `adjuncts` keep the text's
    words and voice, and the five after them are the deep frame. `offsets` has the stretches of the
    document that each part is made of, by its name."""

    subject: str | None
    relation: str
    object: str | None
    adjuncts: list[str]
    agent: str | None
    lemma: str
    patient: str | None
    recipient: str | None
    voice: str
    negated: bool | None
    modal: str | None
    status: str | None
    attribution: str | None
    time: str | None
    place: str | None
    tense: str | None
    duty: str | None
    condition: str | None
    construction: str
    agent_name: str | None
    patient_name: str | None
    recipient_name: str | None
    attribution_name: str | None
    offsets: dict[str, Any]
    confidence: float | None

    def to_dict(self) -> dict[str, Any]:
        """Its fields, as `tds extract` writes them."""
        return {name: getattr(self, name) for name in FIELDS}


FIELDS: Final = tuple(Proposition.__dataclass_fields__)


PARTS: Final = (
    *"subject relation object agent patient recipient attribution".split(),
    *"time place condition negated adjuncts".split(),
)
"""The keys that `offsets` may have, in order."""


class Claim(NamedTuple):
    """A proposition before its document is seen: its `row`, the `word` that states it, and the
    number of the block that each of the `_NAMES` is of, or -1."""

    row: dict[str, Any]
    word: int
    blocks: list[int]

    @property
    def key(self) -> str:
        """Two claims with the same key say the same."""
        return str(_SAID(self.row)).lower()

    def in_context(self, context: Context, with_sources: bool = False) -> dict[str, Any]:
        """Its final row. What a quotation asserts is only reported. `with_sources`, it also has
        the sentences that its names are from."""
        row, quotation, named = self.row.copy(), context.quotation(self.word), {}
        for field, block in zip(_NAMES, self.blocks, strict=True):
            if block >= 0 and (found := context.of_block(block)):
                mention, named[field] = found
                if field == "patient_name" and row["lemma"] == "be" and mention.form == NOUN:
                    named[field] = named[field]._replace(name=mention.key, source="")
        if quotation and row["status"] is not None:
            row["status"] = REPORTED if row["status"] == ASSERTED else row["status"]
            if (speaker := quotation.speaker) and not row["attribution"]:
                row["attribution"] = speaker.text
                own = row["offsets"] | {"attribution": speaker.offsets}
                row["offsets"] = {name: own[name] for name in PARTS if name in own}
                if referent := context.speakers.get((quotation.said_in, speaker.head)):
                    named["attribution_name"] = referent
        for field, each in named.items():
            row[field] = each.name
        if with_sources:
            row["named_in"] = [
                *{e.name: e.source for e in named.values() if e.name and e.source}.items()
            ]
        return row


_NAMES: Final = ("agent_name", "patient_name", "recipient_name", "attribution_name")
_SAID: Final = itemgetter(
    *"subject relation object adjuncts negated status attribution condition".split()
)


def _block(filler: Filler | None, choices: Choices) -> int:
    """That of the one thing that a place is about. A small clause is no thing."""
    if filler is None or filler.rest:
        return -1
    node = filler.node
    while node in choices or node.block.kind == JunctionKind.APPOSITION:
        node = choices.get(node) or node.conjuncts[0]
    return node.number


def _negating(statement: Statement, relation: Words) -> Words:
    """The words that show a negation: in a relation *not*, or a verb such as *stopped* that leads
    up to its own, and the heads of phrases such as *nobody*."""
    if statement.frame is None:
        return []
    clause = statement.frame.clause
    lemma, start = clause.tree.lemma, statement.relation[0]
    words = [w for w in relation if w < start or lemma(w) in lex.NEGATORS or lemma(w) == "no"]
    for each in clause.arguments():
        node = statement.choices.get(each.node, each.node)
        words += [node.head] if is_negative(Filler(node), clause) else []
    return sorted(set(words))


class Writer:
    """Gives one sentence's statements their text."""

    def __init__(self, frames: DeepFrames, sentence: Sentence) -> None:
        self.frames, self._confidence = frames, frames.confidence
        self.wording = Wording(frames.gaps, sentence.located, frames.tree)
        self._circumstances = Circumstances(sentence, frames.clauses)

    def words(
        self, filler: Filler | None, choices: Choices, marked: bool = False, is_short: bool = False
    ) -> Words:
        """Those of a place, which may be empty."""
        return [] if filler is None else self.wording.of(filler, choices, marked, is_short)

    def there(self, statement: Statement) -> Words:
        """The word that stands in the subject's place, if one does."""
        word = None if statement.frame is None else statement.frame.clause.there
        return [] if word is None else [word]

    def clause(self, statement: Statement) -> Claim:
        """With all its adjuncts."""
        choices, target = statement.choices, statement.object
        relation = statement.relation + (
            target.marks if target and statement.has_preposition else []
        )
        subject = self.words(statement.subject, choices) or self.there(statement)
        adjuncts = [self.words(each, choices, True) for each in statement.adjuncts]
        own = self.words(target, choices, not statement.has_preposition)
        return self.row(statement, subject, relation, own, adjuncts, statement.adjuncts)

    def row(
        self,
        statement: Statement,
        subject: Words,
        relation: Words,
        target: Words,
        adjuncts: list[Words],
        used: list[Filler],
    ) -> Claim:
        """`used` are the places that it has, besides the subject and the object."""
        frame, stance, choices = statement.frame, statement.stance, statement.choices
        agent = statement.subject if frame is None else frame.agent
        patient = statement.object if frame is None else frame.patient
        is_placed = (
            frame is not None
            and patient is not None
            and patient is frame.clause.predicative
            and patient is not frame.governed
        )
        parts = {
            "subject": subject,
            "relation": relation,
            "object": target,
            "agent": self.words(agent, choices),
            "patient": self.words(patient, choices, is_placed),
            "recipient": self.words(None if frame is None else frame.recipient, choices),
            "attribution": self.words(stance.attribution, {}),
        }
        if self.frames.tree.is_english:
            own = self._circumstances.of(frame.clause if frame else None, statement.circumstances)
            for name, fillers in zip(
                ("time", "place", "condition"), (*own, stance.conditions), strict=True
            ):
                parts[name] = [word for each in fillers for word in self.words(each, choices, True)]
        if statement.negated:
            parts["negated"] = _negating(statement, relation)
        is_clause = patient is not None and patient.node.is_verb
        texts: dict[str, str] = {}
        offsets: dict[str, Any] = {}
        for name, words in parts.items():
            if words:
                how = name not in ("subject", "relation", "object"), is_clause and name == "patient"
                texts[name], offsets[name] = self.wording.text(words, *how)
        more = [self.wording.text(words) for words in adjuncts if words]
        offsets["adjuncts"] = [stretches for _, stretches in more]
        values = (
            texts.get("subject"),
            texts.get("relation", "be"),
            texts.get("object"),
            [text for text, _ in more],
            texts.get("agent"),
            statement.lemma,
            texts.get("patient"),
            texts.get("recipient"),
            "active" if frame is None else frame.voice,
            statement.negated,
            stance.modal or None,
            stance.status,
            texts.get("attribution"),
            texts.get("time"),
            texts.get("place"),
            stance.tense,
            stance.duty,
            texts.get("condition"),
            statement.construction,
            *[None] * len(_NAMES),
            offsets,
            self._sureness(statement, used),
        )
        word = frame.node.head if frame else max(relation[:1] + subject[:1] + target[:1])
        actants = agent, patient, frame.recipient if frame else None
        blocks = [*[_block(each, choices) for each in actants], _block(stance.attribution, {})]
        return Claim(dict(zip(FIELDS, values, strict=True)), word, blocks)

    def _sureness(self, statement: Statement, used: list[Filler]) -> float | None:
        if self._confidence is None:
            return None
        main = [each for each in (statement.subject, statement.object) if each is not None]
        taken = [Filler(each) for each in statement.choices.values()]
        edges = [each.node for each in main if each.without is None and not each.node.is_verb]
        verb = None if statement.frame is None else statement.frame.node
        is_whole = statement.subject is not None or statement.stance.status == REQUEST
        is_whole |= statement.frame is not None and statement.frame.clause.there is not None
        return self._confidence.of(verb, main + taken, used, edges, is_whole)
