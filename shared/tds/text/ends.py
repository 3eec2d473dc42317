"""Where sentences end at their punctuation."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from .cuts import CutCounts
from .english import BEFORE_NUMBERS, LEADING, OPENERS, PRONOUNS, SPEAKING, TITLES, is_abbreviation
from .whole_tokens import EMOTICON

_EMOJI = "[\u2600-\u27bf\U0001f1e6-\U0001faff][\u2600-\u27bf\U0001f1e6-\U0001faff\ufe0f\u200d]*+"
_FOOTNOTE = (
    r"\[[^\[\]\s][^\[\]]{0,20}\]|[¹²³⁰⁴-⁹*†‡]++"
    r"|(?<=[a-z]{3}\.)\d{1,3}(?:[,–-]\d{1,3})*+(?=\s+[A-Z])"
)
_STOP = re.compile(
    r"(?=[.?!…。！？:;=<\u2600-\U0001faff])(?:(?P<stop>\.(?: \.){2,3}|[.?!…。！？]++)"
    rf"(?P<closers>(?:[)\]}}\"'”’›»」_]|[“‘«‹](?!\S)|\s[)\]”»](?!\w)|\s'')*+)(?P<notes>(?:{_FOOTNOTE})*+)"
    rf"|(?<!\S){EMOTICON}(?!\S)|{_EMOJI})(?:\s*{_EMOJI}|\s+{EMOTICON}(?!\S))*+"
)
_BEFORE = re.compile(r"(?:[^\W_]*[.'’°/&+-])*[^\W_]+°?\Z")
_AFTER = re.compile(r"(\s*+)([^\w\s]*+)\s*+[^\w\s]*+_?([^\W_]*+)(\.?)")
_LABEL = re.compile(r"\W*(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivx]+|[IVX]+|P\.?S)")
_ITEM = re.compile(r"\s*\((?:[a-z]|[ivx]+)\)")
_ASIDE = re.compile(r"[(\[][^()\[\]]*\Z")
_ASIDE_END = re.compile(r"[^()\[\]]{0,200}(?<![:;])[)\]]")


class Stop(NamedTuple):
    """Punctuation that ends at `end`. `is_final` says that a sentence does too, and `is_attached`
    whether a full stop at `start` is part of the word before it, if that is known."""

    start: int
    end: int
    is_final: bool
    is_attached: bool | None


def count_abbreviations(sentences: Iterable[list[str]]) -> CutCounts:
    """For each word that a treebank writes with a full stop, how often a sentence goes on after
    the stop and how often it ends there, by what comes next."""
    counts: dict[str, list[int]] = {}
    last = ""
    for words in filter(None, sentences):
        if last:
            counts.setdefault(_context(last, words[0]), [0, 0])[1] += 1
        for word, following in pairwise(words):
            if word.endswith(".") and word[:-1].isalpha() and following[0].isalnum():
                counts.setdefault(_context(word[:-1], following), [0, 0])[0] += 1
        last = words[-2] if words[-1] == "." and len(words) > 1 else ""
    return {context: each for context, each in counts.items() if each[0]}


def _context(word: str, following: str) -> str:
    first = following[:1]
    kind = "A" if first.isupper() else "a" if first.isalpha() else "0" if first.isdigit() else first
    return f"4 {word.lower()} . {kind}"


class _Place:
    """What stands around one stop, in the sentence that begins at `start`."""

    def __init__(self, text: str, start: int, found: re.Match[str], counts: CutCounts) -> None:
        self.text, self.start, self.found = text, start, found
        at, self.stop = found.start(), found["stop"] or ""
        before = _BEFORE.search(text, max(start, at - 30, text.rfind(" ", start, at)), at)
        after = _AFTER.match(text, found.end())
        assert after
        self.word = before[0] if before else ""
        self.gap, self.marks, self.next, dot = after.groups()
        self.next_end = after.end()
        self.is_opener = self.next[:1].isupper() and self.next.lower() in OPENERS
        self.is_opener &= not (dot and len(self.next) == 1)
        goes_on, ends = counts.get(_context(self.word, self.next), (0, 0))
        self.is_numbered = self.word.lower() in BEFORE_NUMBERS and self.next[:1].isdigit()
        self.is_abbreviation = self.stop == "." and (
            is_abbreviation(self.word)
            or self.is_numbered
            or (self.word == "I" and self._is_initial())
            or (goes_on > 1 + 2 * ends and len(self.word) < 5 and not self.is_opener)
        )

    def is_final(self) -> bool:
        text, found = self.text, self.found
        if self.stop[-1:] in ("。", "！", "？"):
            return True
        if not self.gap:
            return self._lacks_a_space()
        if self.marks[:1] in (",", ";", ".", "?", "!") or self._is_label() or self._is_in_aside():
            return False
        if self.stop.count(".") == 4:  # An ellipsis and a full stop.
            return self.next.istitle()
        if not self.stop or self.stop.endswith(("…", "..", " .")):
            is_long = len(text[self.start : found.start()].split(None, 3)) > 1
            return is_long and self.is_opener and (self.next != "I" or not self.stop)
        if self.is_abbreviation and not (found["closers"] or found["notes"]):
            small = self.word.lower()
            if small in LEADING or small in TITLES - {"st"} or self.is_numbered:
                return False
            return self.is_opener or (small == "etc" and self.next.istitle())
        if self.next.islower() and self.next.isalpha():
            return self._ends_before_small_letters()
        if found["closers"] and self.stop != ".":  # As in `"Who?" Tom asked.`
            return _AFTER.match(text, self.next_end)[3] not in SPEAKING  # type: ignore[index]
        return not self.is_abbreviation or self.next[:1].isupper()

    def _is_initial(self) -> bool:
        """As in `Albert I. Jones`, but not in `you and I. Jones left`."""
        before = self.text[self.start : self.found.start()].split()[-2:-1]
        is_name = bool(before) and before[0].istitle() and before[0].lower() not in OPENERS
        return is_name and self.next.istitle() and not self.is_opener

    def _lacks_a_space(self) -> bool:
        """As in `people.It`, but not in `java.util.List` or `Mr.Lee`."""
        if self.marks or not (self.next.istitle() and self.next.isalpha()) or not self.stop:
            return False
        if self.is_abbreviation or self._is_label() or self.stop.endswith(("…", "..")):
            return False
        if "." in self.word or self.text.startswith("(", self.next_end):
            return False
        is_plain = (self.word.islower() or self.word.isdigit()) and len(self.word) > 1
        return self.is_opener or (len(self.next) > 1 and (is_plain or self.stop != "."))

    def _ends_before_small_letters(self) -> bool:
        if self.marks == "(" and _ITEM.fullmatch(self.text, self.found.end(), self.next_end + 1):
            return not self.is_abbreviation
        if self.found["closers"] or self.marks or self.is_abbreviation:
            return False
        is_casual = self.text[self.start : self.start + 20].lstrip()[:1].islower()
        is_word = self.word.islower() and len(self.word) > 3 and self.word not in BEFORE_NUMBERS
        return is_casual or self.next in PRONOUNS or is_word or self.stop[-1] == "?"

    def _is_label(self) -> bool:
        """As a list's `1.` is."""
        at = self.found.start()
        return (
            self.stop == "."
            and at - self.start < 20
            and bool(_LABEL.fullmatch(self.text, self.start, at))
        )

    def _is_in_aside(self) -> bool:
        """Inside brackets that open within the sentence, and soon close."""
        end = self.found.end()
        opened = _ASIDE.search(self.text, max(self.start, end - 200), end)
        if not opened or not _ASIDE_END.match(self.text, end):
            return False
        before = self.text[self.start : opened.start()]
        return bool(before.strip()) and before[-1] not in ":;-"


def stops(text: str, counts: CutCounts, inside: Container[int]) -> Iterator[Stop]:
    """Those of a text in which nothing else ends a sentence. `inside` has the places within its
    whole tokens."""
    start, last = 0, len(text.rstrip())
    for found in _STOP.finditer(text):
        at, end = found.span()
        if at in inside or end in inside or text[end : end + 1].isdigit():
            continue
        place = _Place(text, start, found, counts)
        is_final = end >= last or place.is_final()
        is_attached = None
        if place.stop == "." and place.word:
            if is_final:
                is_attached = place.is_abbreviation and "." in place.word
            elif place.is_abbreviation and (
                place.gap or place.marks or place.word.lower() in LEADING
            ):
                is_attached = True
        yield Stop(at, end, is_final, is_attached)
        start = end if is_final else start
