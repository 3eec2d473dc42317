"""Junctions, and coordination. A rule returns None for a phrase that it refuses, for the reason
that the name of its test gives."""

from bisect import bisect_left
from typing import Final

from tds.syntax.forest import Node

from .lexicon import CONNECTIVES
from .partial_blocks import PartialBlock, attach, emptied, headed, over
from .phrases import plain_phrase
from .words import ASIDES, CATEGORY_NAMES, CLAUSES, NOUNS, PUNCTUATION, VERBS, labels

CLASSES: Final = {
    "NML": "NP", "SINV": "S", "SQ": "S", "SBARQ": "SBAR", "NNS": "NN", "NNPS": "NNP",
}  # fmt: skip
_SEPARATORS: Final = labels(", :")
_FRONTED: Final = labels("ADVP PP SBAR RB")
_SENTENCES: Final = CLAUSES | {"FRAG"}
_CONNECTIVE_LABELS: Final = labels("RB IN ADVP")
_QUALITIES: Final = labels("JJ ADJP PP ADVP")
_NOUN_PHRASES: Final = labels("NP NML NX")


def class_of(child: PartialBlock) -> str:
    return CLASSES.get(child.label, child.label)


def is_conjunction(child: PartialBlock) -> bool:
    """Whether a child is a CC or CONJP, "&" aside."""
    return (child.label == "CC" and child.word != "&") or child.label == "CONJP"


def _has_content(child: PartialBlock) -> bool:
    return child.head is not None and child.label != "CONJP"


def _words(block: PartialBlock) -> list[Node]:
    """All the words of a conjunction such as "as well as", whatever their class."""
    found: list[Node] = []
    stack = [block]
    while stack:
        top = stack.pop()
        found += top.content + top.functional + top.punctuation + top.conjunctions
        stack += top.conjuncts + top.dependents
    return found


def junction(
    label: str, children: list[PartialBlock], chosen: list[int], kind: str = "coordination"
) -> PartialBlock:
    """The junction whose conjuncts are the children at the chosen places."""
    block = over(label, children)
    conjuncts: list[PartialBlock] = []
    conjunctions: list[Node] = []
    marks: list[PartialBlock] = []
    before: list[PartialBlock] = []
    for number, index in enumerate(chosen):
        gap = children[index + 1 : chosen[number + 1]] if number + 1 < len(chosen) else []
        cut = _cut(gap)
        after: list[PartialBlock] = []
        following: list[PartialBlock] = []
        for place, child in enumerate(gap):
            if is_conjunction(child) or _separates(gap, place):
                conjunctions += _words(child)
            elif child.label in _SEPARATORS and child.head is None:
                marks.append(child)
            else:
                (after if place < cut else following).append(child)
        conjuncts.append(_widened(children[index], before, after))
        before = following
    outside: list[PartialBlock] = []
    for child in children[: chosen[0]]:
        if is_conjunction(child):
            conjunctions += _words(child)
        else:
            outside.append(child)
    block.conjuncts, block.kind = conjuncts, kind
    block.conjunctions = sorted(conjunctions, key=lambda word: word.start)
    block.head = conjuncts[0].head
    block.original = _commonest([conjunct.original for conjunct in conjuncts])
    return attach(block, outside + marks, children[chosen[-1] + 1 :])


def _commonest(categories: list[int]) -> int:
    counts = [0] * len(CATEGORY_NAMES)
    for category in categories:
        counts[category] += 1
    best = categories[0]
    for category in categories:
        if counts[category] > counts[best]:
            best = category
    return best


def _separates(gap: list[PartialBlock], place: int) -> bool:
    """A comma or colon between conjuncts is a conjunction unless it touches a CC."""
    if gap[place].label not in _SEPARATORS:
        return False
    return not any(is_conjunction(other) for other in gap[max(0, place - 1) : place + 2])


def _cut(gap: list[PartialBlock]) -> int:
    """Where the children between two conjuncts stop belonging to the first."""
    for place, child in enumerate(gap):
        if is_conjunction(child):
            return place
    for place, child in enumerate(gap):
        if child.label in _SEPARATORS:
            return place
    return (len(gap) + 1) // 2


def _widened(
    conjunct: PartialBlock, before: list[PartialBlock], after: list[PartialBlock]
) -> PartialBlock:
    if not before and not after:
        return conjunct
    return headed(conjunct.label, [*before, conjunct, *after], len(before))


def coordination(label: str, children: list[PartialBlock]) -> PartialBlock | None:
    """A conjunction with content on both sides: cats, dogs and mice."""
    content = _possible_conjuncts(children)
    joints = _conjunctions_between(children, content)
    if _nothing_to_join(joints) or _opens_clause(label, children, joints[0]):
        return None
    if (grouped := _by_stretch(label, children, joints)) is not None:
        return grouped
    chosen = content
    if len(chosen) > 2 and (_unlike(children, chosen) or _has_compound(children, chosen)):
        chosen = _around_conjunctions(children, chosen, joints)
    last = chosen[-1]
    if label in _NOUN_PHRASES and any(child.label in NOUNS for child in children[last + 1 :]):
        first = chosen[0]
        inner = junction("JJ", children[first : last + 1], [i - first for i in chosen])
        return plain_phrase(label, [*children[:first], inner, *children[last + 1 :]])
    return junction(label, children, chosen)


def _possible_conjuncts(children: list[PartialBlock]) -> list[int]:
    """An aside is none, unless there is too little else."""
    content = [i for i, child in enumerate(children) if _has_content(child)]
    proper = [i for i in content if children[i].label not in ASIDES]
    opened = len(proper) == 1 and children[proper[0]].label in CLAUSES and proper[0] > content[0]
    return proper if len(proper) > 1 or opened else content


def _opens_clause(label: str, children: list[PartialBlock], joint: int) -> bool:
    """Only adverbials stand before the conjunction, and the clause's verb comes after it."""
    before = [child for child in children[:joint] if child.head is not None]
    only_adverbials = all(c.label in _FRONTED or c.label in ASIDES or c.adverbial for c in before)
    is_clause = label in CLAUSES and any(child.label == "VP" for child in children[joint:])
    return is_clause and only_adverbials and children[joint + 1].label != before[-1].label


def _unlike(children: list[PartialBlock], chosen: list[int]) -> bool:
    return len({class_of(children[i]) for i in chosen}) > 1


def _has_compound(children: list[PartialBlock], chosen: list[int]) -> bool:
    """Two nouns with no comma or conjunction between them: oil and gas prices."""
    for place in range(1, len(chosen)):
        first, second = chosen[place - 1], chosen[place]
        between = children[first + 1 : second]
        parted = any(is_conjunction(child) or child.label in _SEPARATORS for child in between)
        if not parted and (children[second].label in NOUNS or children[second].label == "NML"):
            return True
    return False


def _conjunctions_between(children: list[PartialBlock], content: list[int]) -> list[int]:
    if not content:
        return []
    return [i for i in range(content[0], content[-1]) if is_conjunction(children[i])]


def _nothing_to_join(joints: list[int]) -> bool:
    return not joints


def _by_stretch(label: str, children: list[PartialBlock], joints: list[int]) -> PartialBlock | None:
    """A flat phrase that repeats one sequence of tags: old songs and new dances."""
    if _not_flat(children):
        return None
    ends = [*joints, len(children)]
    stretches = [children[start + 1 : end] for start, end in zip([-1, *joints], ends, strict=True)]
    if _unlike_stretches(stretches):
        return None
    grouped: list[PartialBlock] = []
    for stretch, end in zip(stretches, ends, strict=True):
        grouped.append(plain_phrase(label, stretch))
        if _no_content(grouped[-1]):
            return None
        grouped += children[end : end + 1]
    return junction(label, grouped, list(range(0, len(grouped), 2)))


def _not_flat(children: list[PartialBlock]) -> bool:
    return any(child.children for child in children)


def _unlike_stretches(stretches: list[list[PartialBlock]]) -> bool:
    pattern = [child.label for child in stretches[0]]
    return len(pattern) < 2 or any([c.label for c in other] != pattern for other in stretches)


def _no_content(block: PartialBlock) -> bool:
    return block.head is None


def _around_conjunctions(
    children: list[PartialBlock], content: list[int], joints: list[int]
) -> list[int]:
    """The like children around each conjunction, and further ones to the left across commas."""
    places: dict[str, list[int]] = {}
    for index in content:
        places.setdefault(class_of(children[index]), []).append(index)
    chosen: set[int] = set()
    for joint in joints:
        split = bisect_left(content, joint)
        if split == 0 or split == len(content):
            continue
        first, second = content[split - 1], content[split]
        like_first = places[class_of(children[first])]
        like_second = places[class_of(children[second])]
        if like_first[-1] > joint:
            second = like_first[bisect_left(like_first, joint)]
        elif like_second[0] < joint:
            first = like_second[bisect_left(like_second, joint) - 1]
        if _are_plural_heads(children[first], children[second], children[content[-1]]):
            second = content[-1] if joint == joints[-1] else second
        chosen.add(second)
        while first not in chosen:
            chosen.add(first)
            if first >= 2 and children[first - 1].label == ",":
                earlier = children[first - 2]
                if _has_content(earlier) and class_of(earlier) == class_of(children[first]):
                    first -= 2
    return sorted(chosen) if chosen else content


def _are_plural_heads(first: PartialBlock, second: PartialBlock, last: PartialBlock) -> bool:
    """In *cats and dog owners* the plurals are joined: a compound's first noun is singular."""
    return first.label == "NNS" and second.label == "NN" and last.label == "NNS"


def opening_conjunction(label: str, children: list[PartialBlock]) -> PartialBlock | None:
    """A junction with one conjunct: But she sang."""
    place = 0
    while children[place].label in ASIDES or children[place].label in PUNCTUATION:
        place += 1
    if children[place].label != "CC" or _not_sentence_initial(children[0]):
        return None
    rest = plain_phrase(label, children[place + 1 :]) if children[place + 1 :] else None
    if rest is None or _no_content(rest):
        return None
    return junction(label, [*children[: place + 1], rest], [place + 1], "opening")


def _not_sentence_initial(first: PartialBlock) -> bool:
    return first.start > first.sentence.first_word


def is_connective(child: PartialBlock) -> bool:
    """Whether a child is only one of the words that can serve as a conjunction."""
    return child.end - child.start == 1 and child.sentence.words[child.start] in CONNECTIVES


def connectives(label: str, children: list[PartialBlock]) -> list[PartialBlock]:
    """Between two clauses *so*, *yet* and *for* are conjunctions, whatever their tag, and so is
    *yet* between other like phrases."""
    phrases = [
        n for n, c in enumerate(children) if c.label not in PUNCTUATION and c.label not in ASIDES
    ]
    joined = children.copy()
    for place in range(1, len(phrases) - 1):
        before, word, after = [children[n] for n in phrases[place - 1 : place + 2]]
        if word.label in _CONNECTIVE_LABELS and is_connective(word) and _joins(word, before, after):
            joined[phrases[place]] = conjunction = emptied(word, "CC")
            conjunction.functional = word.content + word.functional
    return joined


def _joins(word: PartialBlock, before: PartialBlock, after: PartialBlock) -> bool:
    if before.label in _SENTENCES and after.label in _SENTENCES:
        return True
    text, alike = word.sentence.words[word.start], class_of(before) == class_of(after)
    is_joinable = before.label == "VP" or (text == "yet" and before.label in _QUALITIES)
    return alike and is_joinable and text != "for"


def run_on_clauses(label: str, children: list[PartialBlock]) -> PartialBlock | None:
    """Whole clauses side by side, with no conjunction: It rained; we left."""
    chosen = [n for n, c in enumerate(children) if c.label in _SENTENCES and c.head is not None]
    chosen = [n for n in chosen if not children[n].adverbial]
    if len(chosen) < 2 or not (label in _SENTENCES or label == "UCP" or label == "ROOT"):
        return None
    if any(child.label == "VP" or child.label in VERBS for child in children):
        return None
    return junction(label, children, chosen)
