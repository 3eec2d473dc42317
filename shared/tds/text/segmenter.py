"""Where tokens and sentences end, learnt from a treebank's own.

Text is first cut into *atoms*: runs of letters and digits, clitics, and single marks. White
space always parts two tokens. Wherever two atoms touch, the treebank's counts decide.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, product

from ..trees.spelling import canonical, shape
from .cuts import Contexts, CutCounts, added, count_cuts, cuts

CharacterRange = tuple[int, int]

_ATOM = re.compile(
    r"(?!(?i:cannot))[^\W_]++(?!['’])|"  # Most atoms, without the backtracking of the next line.
    r"(?i:\bcan(?=not\b)|[^\W_]{1,9}(?=n['’]t\b)|n['’]t\b|['’](?:[smd]|ll|re|ve)\b)"
    r"|[^\W_]+|``|''|\.\.\.|--+|\S"
)
_LINK = re.compile(
    r"(?<![\w.+-])(?:(?:https?://|ftp://|www\.)[^\s<>\"“”]*[\w/=]|[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w)"
)
_QUOTES = {"``": '"', "''": '"', "“": '"', "”": '"', "’": "'", "‘": "'"}
_STOPS = frozenset([*".?!…。", "..."])
_CLOSERS = frozenset([")", "]", "}", "”", "’", "''", '"', "'"])
_EDGE = ("", "", "")
_JOINER = "\u200d"


@lru_cache(maxsize=1 << 16)
def _forms(atom: str) -> tuple[str, str, str]:
    """From broad to narrow: the kind, the shape and the spelling."""
    atom = _QUOTES.get(atom) or atom.replace("’", "'")
    if not atom[0].isalnum():
        return atom, atom, atom
    size = min(len(atom), 4) if atom.isdigit() or len(atom) == 1 else "s" * (len(atom) < 5)
    return "w", f"{shape(atom)[:2]}{size}", atom[:20].lower()


def _token_contexts(atoms: Sequence[str], at: int, opens: bool, closes: bool) -> Contexts:
    """Of the boundary before an atom. `opens` and `closes` say that a mark beside it has white
    space on its far side."""
    a, b = _forms(atoms[at - 2]) if at > 1 else _EDGE, _forms(atoms[at - 1])
    c, d = _forms(atoms[at]), _forms(atoms[at + 1]) if at + 1 < len(atoms) else _EDGE
    spaces = ("1" if opens and b[0] != "w" else "0") + ("1" if closes and c[0] != "w" else "0")
    before, after = _EDGE if b[0] == "w" else a, _EDGE if c[0] == "w" else d
    return (
        f"0{spaces} {b[0]} {c[0]}",
        f"1{spaces} {before[1]} {b[1]} {c[1]} {after[1]}",
        f"2{spaces} {a[1]} {b[1]} {c[1]} {d[1]}",
        f"3{spaces} {before[1]} {b[1]} {c[2]} {after[2]}",
        f"4{spaces} {before[2]} {b[2]} {c[1]} {after[1]}",
        f"5{spaces} {before[2]} {b[2]} {c[2]} {after[2]}",
        f"6{spaces} {a[2]} {b[2]} {c[2]} {d[1]}",
    )


def _may_end(words: Sequence[str], at: int) -> bool:
    """Whether the word before `at` is a stop, or closes a quote or bracket after one."""
    for place in range(at - 1, max(0, at - 3) - 1, -1):
        if (word := words[place]) not in _CLOSERS:
            return word in _STOPS
    return False


def _end_contexts(words: Sequence[str], start: int, at: int) -> Contexts:
    """Of the boundary before a word. Two cases have counts of their own: a bracket is still open,
    or the sentence has no real word since its `start`, as a label like `1.` has none."""
    recent = words[max(start, at - 30) : at]
    is_open = recent.count("(") + recent.count("[") > recent.count(")") + recent.count("]")
    is_label = at - start < 6 and all(len(word) < 3 for word in words[start:at])
    before, last, first = (_forms(words[max(n, 0)]) for n in range(at - 2, at + 1))
    opening = words[at] if words[at] in _CLOSERS else first[1][0]
    contexts = (
        f"0 {last[0]}",
        f"1 {last[0]} {opening}",
        f"2 {before[1]} {last[0]} {opening}",
        f"3 {last[0]} {first[2]}",
        f"4 {before[2]} {last[0]} {opening}",
        f"5 {before[2]} {last[0]} {first[2]}",
    )
    case = "open " if is_open else "label " if is_label else ""
    return tuple(case + context for context in contexts)


def _is_glued(text: str, at: int) -> bool:
    """Whether a character belongs to the one before it, as an accent or part of an emoji does."""
    before, this = text[at - 1], text[at]
    if before.isascii() and this.isascii():
        return False
    kind = unicodedata.category(this)
    after_accent = unicodedata.category(before)[0] == "M" and this.isalnum()
    return (
        kind[0] == "M"
        or kind == "Cf"
        or after_accent
        or before in (_JOINER, "\xad")
        or ("\U0001f3fb" <= this <= "\U0001f3ff")
    )


@dataclass(frozen=True)
class Segmenter:
    """The counts for the ends of tokens and of sentences."""

    token_counts: CutCounts
    sentence_counts: CutCounts

    def tokens(self, text: str) -> list[CharacterRange]:
        """Every character but white space is in one token. A web or mail address stays whole.

        >>> text = "See (www.a.org/b-c)."
        >>> [text[start:end] for start, end in Segmenter({}, {}).tokens(text)]
        ['See', '(', 'www.a.org/b-c', ')', '.']
        """
        atoms: list[str] = _ATOM.findall(text)
        starts: list[int] = []
        touches: list[bool] = []
        end = 0
        for atom in atoms:
            start = text.find(atom, end)
            starts.append(start)
            touches.append(start == end > 0)
            end = start + len(atom)
        touches.append(False)
        links = _LINK.finditer(text) if "/" in text or "@" in text or "www." in text else ()
        in_link = {at for found in links for at in range(found.start() + 1, found.end())}
        tokens: list[CharacterRange] = []
        for at, start in enumerate(starts):
            end = start + len(atoms[at])
            if touches[at] and (
                start in in_link
                or _is_glued(text, start)
                or not cuts(
                    self.token_counts,
                    _token_contexts(atoms, at, not touches[at - 1], not touches[at + 1]),
                    0.6,
                )
            ):
                tokens[-1] = tokens[-1][0], end
            else:
                tokens.append((start, end))
        return tokens

    def sentences(self, text: str) -> Iterator[list[CharacterRange]]:
        """The tokens of each sentence. One ends only at white space, and its last full stop is a
        token unless the word before has others, as `U.S.` has."""
        tokens, start, first = self.tokens(text), 0, 0
        words, ends = _with_stops_apart([text[a:b] for a, b in tokens])
        for at, end in enumerate(ends[:-1], 1):
            if tokens[at - 1][1] == tokens[at][0] or not _may_end(words, end):
                continue
            if cuts(self.sentence_counts, _end_contexts(words, first, end), 0.6):
                yield _closed(tokens[start:at], text)
                start, first = at, end
        if tokens:
            yield _closed(tokens[start:], text)


def _with_stops_apart(tokens: Iterable[str]) -> tuple[list[str], list[int]]:
    """Some tokens with any last full stop cut off, and where each token ends among the pieces.
    Sentence ends are judged on these, so they do not hang on how the tokens were cut."""
    words: list[str] = []
    ends: list[int] = []
    for token in tokens:
        if token.endswith(".") and token.strip("."):
            words += token[:-1], "."
        else:
            words.append(token)
        ends.append(len(words))
    return words, ends


def _closed(tokens: list[CharacterRange], text: str) -> list[CharacterRange]:
    start, end = tokens[-1]
    is_stopped = text.find(".", start, end) == end - 1 > start
    return [*tokens[:-1], (start, end - 1), (end - 1, end)] if is_stopped else tokens


def learn_segmenter(
    sentences: Iterable[Sequence[str]], earlier: Segmenter | None = None
) -> Segmenter:
    """A treebank does not show its white space. So a boundary counts as having a space on its far
    side wherever one could have been, and as having none. The counts of an `earlier` segmenter are
    added."""
    atoms: list[str] = []
    words: list[str] = []
    token_starts, sentence_starts = {0}, []
    for sentence in sentences:
        sentence_starts.append(len(words))
        tokens = " ".join(map(canonical, sentence)).split()
        words += _with_stops_apart(tokens)[0]
        for word in tokens:
            atoms += _ATOM.findall(word)
            token_starts.add(len(atoms))
    token_cases: Counter[tuple[Contexts, bool]] = Counter()
    for at in range(1, len(atoms)):
        if not (atoms[at - 1][-1].isalnum() and atoms[at][0].isalnum()) or _are_one_run(atoms, at):
            spaces = product({False, at - 1 in token_starts}, {False, at + 1 in token_starts})
            found = sorted({_token_contexts(atoms, at, *each) for each in spaces})
            token_cases.update((contexts, at in token_starts) for contexts in found)
    end_cases = Counter(
        (_end_contexts(words, start, at), at == end)
        for start, end in pairwise([*sentence_starts, len(words)])
        for at in range(start + 1, min(end + 1, len(words)))
        if _may_end(words, at)
    )
    earlier = earlier or Segmenter({}, {})
    return Segmenter(
        added(earlier.token_counts, count_cuts(token_cases)),
        added(earlier.sentence_counts, count_cuts(end_cases)),
    )


def _are_one_run(atoms: Sequence[str], at: int) -> bool:
    """Letters touch letters only in `cannot` and before `n't`."""
    return _forms(atoms[at])[2] == "n't" or (atoms[at - 1] + atoms[at]).lower() == "cannot"
