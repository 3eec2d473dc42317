"""The raw reasons, summed for each change and put into words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .changes import Change, Text
from .reasons import Reason

_LINKS = "the links of the blocks around it"
_TAGS = "the words' tags and order"
_TOPICS = {
    **dict.fromkeys(["arcs", "lineages", "link claims", "governor claims"], _LINKS),
    **dict.fromkeys(["conjunct pairs", "junction claims"], "the coordination"),
    **dict.fromkeys(["frames", "members"], "the blocks' functional words and valency"),
    **dict.fromkeys(["tokens", "leaves", "tag claims"], _TAGS),
    **dict.fromkeys(["rules", "children", "nestings"], "the phrases' make-up"),
    **dict.fromkeys(["spans", "bracket claims", "chain claims"], "where the phrases start and end"),
}
_WHOLE_LIST = {
    **dict.fromkeys(["parser", "rank", "first-best"], "The parser's own score and rank"),
    **dict.fromkeys(["consensus", "broad consensus"], "The support of the parser's other trees"),
}


class Worded(NamedTuple):
    """A sum of reasons."""

    text: Text
    difference: float


def _nearest(changes: Sequence[Change], word: int, topic: str) -> int:
    """A changed tag is given only what is about tags, if there is another change."""

    def distance(change: Change) -> tuple[bool, int, bool]:
        starts = [moved.bracket[1] for moved in change.brackets]
        anchors = *change.words, change.span[0], change.span[1] - 1, *starts
        gap = min(abs(word - anchor) for anchor in anchors)
        return change.is_tag and topic != _TAGS, gap, change.words[:1] != (word,)

    return min(range(len(changes)), key=lambda place: distance(changes[place]))


def worded(changes: Sequence[Change], reasons: Sequence[Reason]) -> list[list[Worded]]:
    """For each change, and last for the whole tree, the sums with the largest first. An event goes
    to the change that is nearest to its word, so nothing is lost or counted twice."""
    sums: list[defaultdict[tuple[str, str, bool], float]] = [
        defaultdict(float) for _ in range(len(changes) + 1)
    ]
    for reason in reasons:
        if reason.family and changes:
            topic = _TOPICS[reason.family]
            place = _nearest(changes, reason.position, topic)
            own = bool(changes[place].liking) and changes[place].words[0] == reason.position
            sums[place][reason.judge, topic, own and topic == _LINKS] += reason.difference
        else:
            topic = _WHOLE_LIST.get(reason.feature, f"The score of {reason.feature}")
            sums[-1]["", topic, False] += reason.difference
    found = []
    for place, each in enumerate(sums):
        rows = []
        for (judge, topic, is_own), total in sorted(each.items(), key=lambda item: -abs(item[1])):
            text: Text = (topic,)
            if is_own:
                first, *rest = changes[place].liking if total > 0 else changes[place].disliking
                text = (f"For {judge}, {first}", *rest)
            elif judge:
                text = (f"From {judge}, for {topic}",)
            rows.append(Worded(text, total))
        found.append(rows)
    return found
