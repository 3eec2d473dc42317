"""Where tokens end, learnt from a treebank's own, and the tokens of each sentence.

Text is first cut into *atoms*: runs of letters and digits, clitics, and single marks. White
space always parts two tokens. Wherever two atoms touch, the treebank's counts decide, except at a
whole token, an abbreviation or a sentence's end.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from tds.syntax.spelling import canonical, shape

from .contractions import contraction_cuts
from .cuts import Contexts, CutCounts, added, count_cuts, cuts
from .ends import count_abbreviations, stops
from .whole_tokens import whole_tokens

CharacterRange = tuple[int, int]

_ATOM = re.compile(
    r"(?!(?i:cannot))[^\W_]++(?!['’])|"  # Most atoms, without the backtracking of the next line.
    r"(?i:\bcan(?=not\b)|[^\W_]{1,9}(?=n['’]t\b)|n['’]t\b|['’](?:[smd]|ll|re|ve)\b)"
    r"|[^\W_]+|``|''|\.\.\.|--+|\S"
)
_QUOTES = {"``": '"', "''": '"', "“": '"', "”": '"', "„": '"', "’": "'", "‘": "'", "‚": "'"}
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
    """The counts for the ends of tokens, and for the full stops of abbreviations."""

    token_counts: CutCounts
    sentence_counts: CutCounts

    def sentences(self, text: str) -> list[list[CharacterRange]]:
        """The tokens of each sentence. Every character but white space is in one.

        >>> text = "See (www.a.org/b-c). Dr. Li did."
        >>> [[text[a:b] for a, b in each] for each in Segmenter({}, {}).sentences(text)]
        [['See', '(', 'www.a.org/b-c', ')', '.'], ['Dr.', 'Li', 'did', '.']]
        """
        whole = list(whole_tokens(text))
        inside = {at for start, end, _ in whole for at in range(start + 1, end)}
        settled = {
            edge: True for start, end, is_apart in whole if is_apart for edge in (start, end)
        }
        ends: list[int] = []
        for stop in stops(text, self.sentence_counts, inside):
            if stop.is_attached is not None:
                settled[stop.start] = not stop.is_attached
                settled[stop.start + 1] = True
            if stop.is_final:
                ends.append(stop.end)
                settled[stop.end] = True
        settled.update(dict.fromkeys(inside, False))
        sentences: list[list[CharacterRange]] = [[]]
        ends.reverse()
        clitics = dict(contraction_cuts(text))
        for token in self._tokens(text, settled):
            if ends and token[0] >= ends[-1]:
                while ends and token[0] >= ends[-1]:
                    ends.pop()
                sentences.append([])
            clitic = clitics.get(token[0], token[1])
            if clitic < token[1]:
                sentences[-1].append((token[0], clitic))
                token = clitic, token[1]
            sentences[-1].append(token)
        return [each for each in sentences if each]

    def _tokens(self, text: str, settled: dict[int, bool]) -> list[CharacterRange]:
        """`settled` says for some places whether a token ends there."""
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
        tokens: list[CharacterRange] = []
        for at, start in enumerate(starts):
            if not touches[at]:
                is_cut = True
            elif start in settled:
                is_cut = settled[start]
            else:
                contexts = _token_contexts(atoms, at, not touches[at - 1], not touches[at + 1])
                is_cut = not _is_glued(text, start) and cuts(self.token_counts, contexts, 0.6)
            tokens.append((start if is_cut else tokens.pop()[0], start + len(atoms[at])))
        return tokens


def learn_segmenter(
    sentences: Iterable[Sequence[str]], earlier: Segmenter | None = None
) -> Segmenter:
    """A treebank does not show its white space. So a boundary counts as having a space on its far
    side wherever one could have been, and as having none. The counts of an `earlier` segmenter are
    added."""
    atoms: list[str] = []
    token_starts = {0}
    written = [" ".join(map(canonical, sentence)).split() for sentence in sentences]
    for tokens in written:
        for word in tokens:
            atoms += _ATOM.findall(word)
            token_starts.add(len(atoms))
    token_cases: Counter[tuple[Contexts, bool]] = Counter()
    for at in range(1, len(atoms)):
        if not (atoms[at - 1][-1].isalnum() and atoms[at][0].isalnum()) or _are_one_run(atoms, at):
            spaces = product({False, at - 1 in token_starts}, {False, at + 1 in token_starts})
            found = sorted({_token_contexts(atoms, at, *each) for each in spaces})
            token_cases.update((contexts, at in token_starts) for contexts in found)
    earlier = earlier or Segmenter({}, {})
    return Segmenter(
        added(earlier.token_counts, count_cuts(token_cases)),
        added(earlier.sentence_counts, count_abbreviations(written)),
    )


def _are_one_run(atoms: Sequence[str], at: int) -> bool:
    """Letters touch letters only in `cannot` and before `n't`."""
    return _forms(atoms[at])[2] == "n't" or (atoms[at - 1] + atoms[at]).lower() == "cannot"
