"""What changed from the parser's tree to ours, in the terms that a linguist would use."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tds.conversion.words import PUNCTUATION
from tds.drawing.words import shown_word
from tds.evaluation.metrics import SAME_LABEL, span_offsets
from tds.evaluation.metrics import brackets as brackets_of
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Block, Structure, word_heads

Bracket = tuple[str, int, int]
Text = tuple[str, ...]
"""Plain text, alternating with words of the sentence."""
_SHOWN_WORDS = 9
_OPENING, _CLOSING = ("-LRB-", "-LSB-"), (("-RRB-",), ("-RSB-",))


class Moved(NamedTuple):
    """A bracket that one tree has more often than the other, and whether the gold has it as often,
    which is None if there is no gold or F1 cannot tell the two trees apart by it."""

    bracket: Bracket
    is_ours: bool
    in_gold: bool | None


@dataclass
class Change:
    """`analyses` are what the parser, we and the gold say on the point. `words` are those to draw,
    the first of them the one that changed. `liking` and `disliking` put the point as a reason.
    `golds` says what the gold has there, and `gain` is how many bracket errors the change mends."""

    text: Text
    analyses: tuple[object, ...]
    words: tuple[int, ...]
    span: tuple[int, int]
    liking: Text = ()
    disliking: Text = ()
    brackets: list[Moved] = field(default_factory=list)
    golds: Text = ()
    gain: int = 0
    is_tag: bool = False

    @property
    def verdict(self) -> str | None:
        """Whom the gold agrees with: `us`, `the parser`, `neither` or `both`."""
        theirs, ours, *gold = self.analyses
        if gold and theirs == ours:
            return "both"
        return next(
            ("us" if g == ours else "the parser" if g == theirs else "neither" for g in gold), None
        )

    @property
    def is_clear(self) -> bool:
        """Whether the gold takes a side, and the brackets do not say the opposite."""
        return (self.verdict == "us" and self.gain >= 0) or (
            self.verdict == "the parser" and self.gain <= 0
        )


def written_brackets(parse: Sentence) -> Counter[Bracket]:
    """A tree's phrases, less its root."""
    phrases = parse.phrase_tree().bare().phrases
    return Counter((name, start, end) for start, end, chain in phrases for name in chain.split(" "))


def quote(structure: Structure, start: int, end: int) -> str:
    """Some words, with the middle of a long stretch left out."""
    places = [*range(start, end)]
    if len(places) > _SHOWN_WORDS:
        places[4:-4] = [-1]
    return " ".join(shown_word(structure, place) if place >= 0 else "…" for place in places)


def head_name(structure: Structure, word: int) -> str:
    """Where the sentence has that word more than once, it says which."""
    form, text = structure.words[word], shown_word(structure, word)
    count, place = structure.words.count(form), structure.words[:word].count(form) + 1
    return f"{text} ({place} of {count})" if count > 1 else text


def _extent(block: Block) -> tuple[int, int]:
    words = [word for each in block.walk() for word in each.content + each.functional]
    return min(words), max(words) + 1


def _with_brackets(structure: Structure, start: int, end: int) -> tuple[int, int]:
    is_enclosed = start > 0 and structure.tags[start - 1] in _OPENING
    is_enclosed &= structure.tags[end : end + 1] in _CLOSING
    return start - is_enclosed, end + is_enclosed


def _hanging(structure: Structure, word: int, head: int) -> Text:
    place = (" under ", head_name(structure, head)) if head >= 0 else (" as the sentence's head",)
    return "", shown_word(structure, word), *place


def _attachments(sides: list[Structure]) -> Iterator[Change]:
    ours, heads = sides[1], [word_heads(side) for side in sides]
    head_words, joined = ours.head_words(), sides[0].junctions()
    for block in [ours.root, *(each for above in ours.blocks() for each in above.dependents)]:
        assert block is not None
        word = head_words[id(block)]
        old, new = heads[0][word], heads[1][word]
        if old == new or any(word in each[1:] for each in joined):
            continue
        span, name = _extent(block), shown_word(ours, word)
        before, after = (head_name(ours, head) if head >= 0 else "the root" for head in (old, new))
        marker = [shown_word(ours, w) for w in block.functional if ours.tags[w] in ("IN", "TO")]
        subject = ("", name, " with ", marker[0]) if marker else ("", name)
        if old in range(*span) or new < 0:  # Its old head is now among its own words.
            span = word, word + 1
        shown = quote(ours, *_with_brackets(ours, *span))
        text: tuple[str, ...] = ("", shown, " attaches to ", after, ", and not to ", before)
        if new < 0:
            text = ("", shown, " heads the sentence, and does not attach to ", before)
        elif old < 0:
            text = ("", shown, " attaches to ", after, ", and does not head the sentence")
        yield Change(
            text,
            tuple(each[word] for each in heads),
            (word, *(head for head in (old, new) if head >= 0)),
            span,
            (*subject, " is likelier under ", after, " than under ", before),
            (*subject, " is less likely under ", after, " than under ", before),
            golds=next((_hanging(ours, word, each[word]) for each in heads[2:]), ()),
        )


def _junctions(sides: list[Structure]) -> Iterator[Change]:
    """One that was lost and one that was gained are one change if they share a conjunct."""
    found = [side.junctions() for side in sides]
    lost, gained = ([j for j in found[a] if j not in found[1 - a]] for a in (0, 1))

    def named(junction: tuple[int, ...]) -> str:
        return " + ".join(shown_word(sides[1], word) for word in junction)

    pairs: list[tuple[tuple[int, ...], tuple[int, ...]]] = []
    for new in gained:
        old = next((each for each in lost if set(each) & set(new)), ())
        lost = [each for each in lost if each != old]
        pairs.append((old, new))
    for old, new in [*pairs, *((each, ()) for each in lost)]:
        text: Text = ("", named(new), " are joined, in place of ", named(old))
        if not (old and new):
            text = ("", named(new or old), " are joined" if new else " are not joined")
        analyses = tuple((old in each, new in each) for each in found)
        span = _extent(found[1][new] if new else found[0][old])
        words = tuple(dict.fromkeys((*sorted(set(old) ^ set(new), reverse=True), *new, *old)))
        golds = next((each for gold in found[2:] for each in gold if {*each} & {*words}), ())
        said = ("", named(golds), " joined") if golds else ("no junction of these words",)
        yield Change(text, analyses, words, span, golds=said)


def _tags(sides: list[Structure]) -> Iterator[Change]:
    for word, tags in enumerate(zip(*(side.tags for side in sides), strict=True)):
        if tags[0] != tags[1] and not any(tag.startswith("AUX") for tag in tags[:2]):
            text = "", shown_word(sides[1], word), f" is tagged {tags[1]}, not {tags[0]}"
            golds = (f"the tag {tags[-1]}",)
            yield Change(text, tags, (word,), (word, word + 1), golds=golds, is_tag=True)


def _edges(structure: Structure, start: int, end: int) -> set[int]:
    """The gaps at a span's ends, and those beyond any punctuation there."""
    marks = {word for word, tag in enumerate(structure.tags) if tag in PUNCTUATION}
    gaps = {start, end}
    for _ in range(2):
        gaps |= ({gap - 1 for gap in gaps} & marks) | {gap + 1 for gap in gaps & marks}
    return gaps


def _resizes(change: Change, moved: list[Moved]) -> bool:
    """Whether a change has the other tree's version of a bracket: the same label and start."""
    others = {(each.bracket[:2], not each.is_ours) for each in change.brackets}
    return any((each.bracket[:2], each.is_ours) in others for each in moved)


def _counted(bracket: Bracket, offsets: list[int]) -> Bracket:
    """As F1 has it, which does not see punctuation."""
    label, start, end = bracket
    return SAME_LABEL.get(label, label), offsets[start], offsets[end]


def _judge(changes: list[Change], parses: list[Sentence]) -> None:
    """By brackets as F1 counts them. The changes are made one after another, so their gains add up
    to the sentence's."""
    offsets = span_offsets(parses[2].structure.tags)
    counted = theirs, ours, gold = [Counter(brackets_of(each.root(), offsets)) for each in parses]
    judged = set[Bracket]()
    for change in changes:
        keys = [_counted(moved.bracket, offsets) for moved in change.brackets]
        for place, key in enumerate(keys):
            if theirs[key] != ours[key]:
                in_gold = gold[key] >= max(theirs[key], ours[key])
                change.brackets[place] = change.brackets[place]._replace(in_gold=in_gold)
        for key in {*keys} - judged:
            change.gain += abs(theirs[key] - gold[key]) - abs(ours[key] - gold[key])
            judged.add(key)
        if not change.words:
            change.analyses = tuple([each[key] for key in keys] for each in counted)
            change.golds = (f"{_chain(gold, keys[0][1:]) or 'no phrase'} there",)


def _chain(brackets: Counter[Bracket], span: tuple[int, int]) -> str:
    return "+".join(each[0] for each in brackets.elements() if each[1:] == span)


def changes_of(parses: list[Sentence]) -> list[Change]:
    """From the parser's tree, ours, and the gold if there is one. Those that do most for the
    sentence's gain or loss come first, and then those that move the most brackets. A bracket goes
    with the change that it shares most edges with."""
    sides, brackets = [parse.structure for parse in parses], list(map(written_brackets, parses))
    found = [*_attachments(sides), *_junctions(sides)]
    edges = [_edges(sides[1], *change.span) for change in found]
    alone: dict[tuple[int, int], list[Moved]] = {}
    for is_ours in False, True:
        for bracket in sorted(brackets[is_ours] - brackets[not is_ours]):
            moved = Moved(bracket, is_ours, None)
            shared = [len(gaps & {*bracket[1:]}) for gaps in edges]
            if any(shared):
                found[shared.index(max(shared))].brackets.append(moved)
            else:
                alone.setdefault(bracket[1:], []).append(moved)
    for span, every in alone.items():
        if owners := [change for change in found if change.words and _resizes(change, every)]:
            owners[0].brackets += every
            continue
        old, new = (_chain(each, span) for each in brackets[:2])
        verb = f"is {new}, not {old}" if old and new else f"is {new}" if new else f"is no {old}"
        text = "", quote(sides[1], *span), f" {verb}"
        found.append(Change(text, (old, new), (), span, brackets=every))
    found += _tags(sides)
    if parses[2:]:
        _judge(found, parses)
    total = sum(change.gain for change in found)
    return sorted(found, key=lambda change: (-change.gain * total, -len(change.brackets)))
