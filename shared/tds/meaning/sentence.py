"""What one sentence says by itself, before its document is seen."""

import re
from functools import cached_property

from tds.core.errors import InputError
from tds.syntax.sentence import Sentence

from .document import Clues
from .entities.mentions import mentions_in
from .propositions.frames import DeepFrames
from .propositions.rows import Claim, Writer
from .propositions.speakers import speakers
from .propositions.statements import statements
from .propositions.triples import triples
from .quotations import Speech, gap_before, quotation_marks

_MAILBOX = re.compile(r"([^<]+)<.*>|[^(]*\((.+)\)")
"""A name before its address, or after it."""
_HEADER = re.compile(
    r"(?:From|To|Cc|CC|Bcc|Subject|Date|Sent|Reply-To|In-Reply-To|References|Received|Return-Path"
    r"|Importance|Attachments|Message-I[Dd]|M(?:IME|ime)-Version|(?:X|Content)-[\w-]+):\s"
    r"|-{3,} ?(?:Original Message|Forwarded)"
)


class Meaning:
    """Each part is worked out once, when it is asked for. The sentence must have its location."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence

    @cached_property
    def frames(self) -> DeepFrames:
        """Its verbs' deep frames."""
        if not self.sentence.block_tree.has_roles:
            raise InputError("this TDS has no roles; convert its tree again", *self.sentence.place)
        return DeepFrames(self.sentence.block_tree, self.sentence.probabilities)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.frames, self.sentence)

    def claims(self, shortest: bool = False) -> list[Claim]:
        """One for each clause, or with `shortest` its triples. None repeats an earlier one, and a
        line of a mail's header has none."""
        found: dict[str, Claim] = {}
        for each in () if _HEADER.match(self.sentence.located.text) else statements(self.frames):
            for own in triples(each, self._writer) if shortest else [self._writer.clause(each)]:
                found.setdefault(own.key, own)
        return list(found.values())

    @cached_property
    def clues(self) -> Clues:
        """What its document's last step needs."""
        sentence, words = self.sentence, self.sentence.structure.words
        marks = quotation_marks(sentence)
        can_tell = sentence.block_tree.has_roles and sentence.block_tree.is_english
        own = speakers(self.frames, self._writer, bool(marks)) if can_tell else []
        speech = Speech(
            gap_before(sentence),
            len(words),
            words[-1:] == (":",),
            marks,
            own,
            ">" in (sentence.located.before or ""),
        )
        mentions = mentions_in(sentence, self.frames) if can_tell else []
        return Clues(speech, mentions, _sender(sentence) if sentence.located.is_first else None)


def _sender(sentence: Sentence) -> str | None:
    """The name in a mail's `from`."""
    meta = sentence.located.meta
    if not (isinstance(meta, dict) and "subject" in meta and isinstance(meta.get("from"), str)):
        return None
    found = _MAILBOX.fullmatch(meta["from"].strip())
    return (found and (found[1] or found[2]).strip("\"' ")) or meta["from"].strip("<> ") or None
