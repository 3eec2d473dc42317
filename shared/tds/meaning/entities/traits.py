"""What the ranker may know of a mention, as small numbers. Its weights hang on their order."""

from typing import Final

from tds.syntax.structure import Role

Genders = tuple[int, int, int, int]
"""How likely each of the `GENDERS` is to stand for a mention, from 0 to `SURE`."""
GENDERS: Final = ("he", "she", "it", "they")
SURE: Final = 9

COLUMNS: Final = (
    *("kind", "role", "depth", "preposition", "setting", *GENDERS),
    *("head", "start", "end", "scope start", "scope end", "verb", "lemma"),
)
"""A mention's traits. Its scope is its governor's phrase, and its verb is that of its clause."""

_FORMS: Final = {
    "he": "he him his himself", "she": "she her hers herself", "it": "it it its itself",
    "they": "they them theirs themselves their", "i": "i me mine myself my",
    "we": "we us ours ourselves our", "you": "you you yours yourself your yourselves",
}  # fmt: skip
_CASES: Final = ("subject", "object", "owner", "self", "owner", "self")
PRONOUNS: Final = {
    word: (group, _CASES[place])
    for group, forms in _FORMS.items()
    for place, word in enumerate(forms.split())
}
"""Each one's group and case."""
DETERMINERS: Final = {
    "the": "the",
    **dict.fromkeys("this that these those".split(), "this"),
    **dict.fromkeys("a an another one some".split(), "a"),
    **dict.fromkeys("no any every each all".split(), "any"),
}


def _numbered(names: list[str], first: int = 0) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, first)}


KINDS: Final = _numbered(
    [f"{group} {case}" for group in _FORMS for case in _CASES[:4]]
    + "person organization place time other junction".split()
    + [f"{opening} noun" for opening in "the this a any owned bare".split()]
)
ROLES: Final = _numbered(["none", "owner", "subject's owner", "inside", *map(str, Role)])
PREPOSITION_NUMBERS: Final = _numbered("of in to by with for on at from as about".split(), 2)
