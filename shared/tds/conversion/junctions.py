"""Coordination and apposition. Each rule returns None for a phrase that it does not fit."""

from bisect import bisect_left
from typing import Final

from ..trees.forest import Node
from .parts import Part, attach, headed, over
from .phrases import plain_phrase
from .words import NOUNS, PROPER_NOUNS, labels

_CLASSES: Final = {
    "NML": "NP", "SINV": "S", "SQ": "S", "SBARQ": "SBAR", "NNS": "NN", "NNPS": "NNP",
}  # fmt: skip
_SEPARATORS: Final = labels(", :")
_NOUN_PHRASES: Final = labels("NP NML NX")
_NAMES: Final = labels("NML NNP")
_FINAL_DEPENDENTS: Final = labels("SBAR VP ADJP")


def _class(child: Part) -> str:
    return _CLASSES.get(child.label, child.label)


def is_conjunction(child: Part) -> bool:
    """Whether a child is a CC or CONJP, "&" aside."""
    return (child.label == "CC" and child.word != "&") or child.label == "CONJP"


def _has_content(child: Part) -> bool:
    return child.head is not None and child.label != "CONJP"


def _words(part: Part) -> list[Node]:
    """All the words of a conjunction such as "as well as", whatever their class."""
    found: list[Node] = []
    stack = [part]
    while stack:
        top = stack.pop()
        found += top.content + top.functional + top.punctuation + top.conjunctions
        stack += top.conjuncts + top.dependents
    return found


def junction(label: str, children: list[Part], chosen: list[int]) -> Part:
    """The junction whose conjuncts are the children at the chosen places."""
    part = over(label, children)
    conjuncts: list[Part] = []
    conjunctions: list[Node] = []
    marks: list[Part] = []
    before: list[Part] = []
    for number, index in enumerate(chosen):
        gap = children[index + 1 : chosen[number + 1]] if number + 1 < len(chosen) else []
        cut = _cut(gap)
        after: list[Part] = []
        following: list[Part] = []
        for place, child in enumerate(gap):
            if is_conjunction(child) or _separates(gap, place):
                conjunctions += _words(child)
            elif child.label in _SEPARATORS and child.head is None:
                marks.append(child)
            else:
                (after if place < cut else following).append(child)
        conjuncts.append(_widened(children[index], before, after))
        before = following
    outside: list[Part] = []
    for child in children[: chosen[0]]:
        if is_conjunction(child):
            conjunctions += _words(child)
        else:
            outside.append(child)
    part.conjuncts = conjuncts
    part.conjunctions = sorted(conjunctions, key=lambda word: word.start)
    part.head = conjuncts[0].head
    part.original = _commonest([conjunct.original for conjunct in conjuncts])
    return attach(part, outside + marks, children[chosen[-1] + 1 :])


def _commonest(categories: list[int]) -> int:
    counts = [0, 0, 0, 0]
    for category in categories:
        counts[category] += 1
    best = categories[0]
    for category in categories:
        if counts[category] > counts[best]:
            best = category
    return best


def _separates(gap: list[Part], place: int) -> bool:
    """A comma or colon between conjuncts is a conjunction unless it touches a CC."""
    if gap[place].label not in _SEPARATORS:
        return False
    return not any(is_conjunction(other) for other in gap[max(0, place - 1) : place + 2])


def _cut(gap: list[Part]) -> int:
    """Where the children between two conjuncts stop belonging to the first."""
    for place, child in enumerate(gap):
        if is_conjunction(child):
            return place
    for place, child in enumerate(gap):
        if child.label in _SEPARATORS:
            return place
    return (len(gap) + 1) // 2


def _widened(conjunct: Part, before: list[Part], after: list[Part]) -> Part:
    if not before and not after:
        return conjunct
    return headed(conjunct.label, [*before, conjunct, *after], len(before))


def coordination(label: str, children: list[Part]) -> Part | None:
    """A conjunction with content on both sides: cats, dogs and mice."""
    content = [i for i, child in enumerate(children) if _has_content(child)]
    if not content:
        return None
    joints = [i for i in range(content[0], content[-1]) if is_conjunction(children[i])]
    if not joints:
        return None
    if (grouped := _by_stretch(label, children, joints)) is not None:
        return grouped
    chosen = [i for i in content if children[i].label != "PRN"]
    if len(chosen) < 2:
        chosen = content
    if len(chosen) > 2 and len({_class(children[i]) for i in chosen}) > 1:
        chosen = _around_conjunctions(children, chosen, joints)
    last = chosen[-1]
    if label in _NOUN_PHRASES and any(child.label in NOUNS for child in children[last + 1 :]):
        first = chosen[0]
        inner = junction("JJ", children[first : last + 1], [i - first for i in chosen])
        return plain_phrase(label, [*children[:first], inner, *children[last + 1 :]])
    return junction(label, children, chosen)


def _by_stretch(label: str, children: list[Part], joints: list[int]) -> Part | None:
    """A flat phrase that repeats one sequence of tags: old songs and new dances."""
    if any(child.children for child in children):
        return None
    ends = [*joints, len(children)]
    stretches = [children[start + 1 : end] for start, end in zip([-1, *joints], ends, strict=True)]
    pattern = [child.label for child in stretches[0]]
    if len(pattern) < 2 or any([c.label for c in other] != pattern for other in stretches):
        return None
    grouped: list[Part] = []
    for stretch, end in zip(stretches, ends, strict=True):
        grouped.append(plain_phrase(label, stretch))
        if grouped[-1].head is None:
            return None
        grouped += children[end : end + 1]
    return junction(label, grouped, list(range(0, len(grouped), 2)))


def _around_conjunctions(children: list[Part], content: list[int], joints: list[int]) -> list[int]:
    """The like children around each conjunction, and further ones to the left across commas."""
    places: dict[str, list[int]] = {}
    for index in content:
        places.setdefault(_class(children[index]), []).append(index)
    chosen: set[int] = set()
    for joint in joints:
        split = bisect_left(content, joint)
        if split == 0 or split == len(content):
            continue
        first, second = content[split - 1], content[split]
        like_first = places[_class(children[first])]
        like_second = places[_class(children[second])]
        if like_first[-1] > joint:
            second = like_first[bisect_left(like_first, joint)]
        elif like_second[0] < joint:
            first = like_second[bisect_left(like_second, joint) - 1]
        chosen.add(second)
        while first not in chosen:
            chosen.add(first)
            if first >= 2 and children[first - 1].label == ",":
                earlier = children[first - 2]
                if _has_content(earlier) and _class(earlier) == _class(children[first]):
                    first -= 2
    return sorted(chosen) if chosen else content


def opening_conjunction(label: str, children: list[Part]) -> Part | None:
    """A junction with one conjunct: But she sang."""
    if children[0].label != "CC" or children[0].start != 0:
        return None
    rest = plain_phrase(label, children[1:])
    return None if rest.head is None else junction(label, [children[0], rest], [1])


def apposition(label: str, children: list[Part]) -> Part | None:
    """Phrases of one class, with only punctuation and dependents beside: Snoopy, the dog."""
    chosen: list[int] = []
    content = [i for i, child in enumerate(children) if child.head is not None]
    for index, child in enumerate(children):
        if child.head is None:
            if child.functional:
                return None
        elif _is_aside(child) or (chosen and _only_qualifies(children[chosen[0]], child)):
            continue
        elif not child.children:
            return None
        elif not chosen or _class(child) == _class(children[chosen[0]]):
            chosen.append(index)
        elif child.label == "PP" and _class(children[chosen[0]]) == "NP":
            continue
        elif index != content[-1] or child.label not in _FINAL_DEPENDENTS:
            return None
    if len(chosen) < 2 or children[chosen[0]].label == "PP":
        return None
    if _CLASSES.get(label, label) == "S" and _class(children[chosen[0]]) == "NP":
        return None
    if any(children[i].children[-1].label == "POS" for i in chosen):
        return None
    if all(_is_proper(children[i].head) for i in chosen):
        return None
    return junction(label, children, chosen)


def titled_name(label: str, children: list[Part]) -> Part | None:
    """A singular noun before a name is in apposition to it, as in "musician Nina Simone"."""
    if label != "NP" or len(children) != 2 or children[0].label != "NN":
        return None
    title, named = children
    if title.head is None or named.head is None or not named.children:
        return None
    return junction(label, children, [0, 1]) if named.label in _NAMES else None


def _is_aside(child: Part) -> bool:
    return child.label == "ADVP" or child.label == "PRN" or child.adverbial


def _only_qualifies(first: Part, child: Part) -> bool:
    """A later phrase that is no second name for the first: "the law itself", "June 21, 2007"."""
    if len(child.children) != 1:
        return False
    word = child.children[0]
    return word.label == "PRP" or (word.label == "CD" and _is_proper(first.head))


def _is_proper(word: Node | None) -> bool:
    return word is not None and word.label.name in PROPER_NOUNS
