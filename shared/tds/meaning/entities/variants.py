"""A document's entities, and which of its names are variants of one."""

import re
from collections import Counter
from typing import Final

from .. import lexicon as lex
from .mentions import NAME, Mention
from .names import ORGANIZATION, OTHER, PERSON, PLACE
from .traits import COLUMNS, ROLES, SURE

_HE: Final = COLUMNS.index("he")
_ROLE: Final = COLUMNS.index("role")
_SMALL: Final = frozenset("the of and for de van von jr sr".split())
_WORD: Final = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_NAMESAKES: Final = 8
"""A short name is compared with so many of the latest longer ones that have its word."""


class Entity:
    """One thing. `name` is its fullest, or until it `is_named` a noun's lemma, or None. `male`
    grows with the evidence that it is a man, and falls with that for a woman. `source` is the
    sentence that last named it, if that is kept. Once it has its `number`, its name stays."""

    def __init__(self, kind: str, name: str | None) -> None:
        self.types: Counter[str] = Counter()
        self.type, self.name, self.is_named = kind, name, False
        self.words: tuple[str, ...] = ()
        self.title, self.source = "", ""
        self.male = 0.0
        self.genders: tuple[int, ...] = ()
        self.mentions = self.subjects = self.number = 0


def _maleness(mention: Mention) -> float:
    return (mention.traits[_HE] - mention.traits[_HE + 1]) / SURE


def _words(name: str) -> tuple[str, ...]:
    own = [word for word in _WORD.findall(name.lower().replace(".", "")) if word not in _SMALL]
    while len(own) > 1 and own[-1] in lex.LEGAL_FORMS:
        own.pop()
    return tuple(own) or (name,)


def _title(mention: Mention) -> str:
    """One that tells the members of a family apart."""
    title = mention.detail.lower().rstrip(".")
    return title if title in lex.MALE_TITLES or title in lex.FEMALE_TITLES else ""


def _is_telling(mention: Mention, words: tuple[str, ...]) -> bool:
    """Whether a name shows a person's sex. One word that seems a man's may be anybody's surname."""
    return bool(_title(mention)) or len(words) > 1 or _maleness(mention) < -0.5


def as_known(mention: Mention, entity: Entity) -> Mention:
    """A surname gets the genders of its entity's fuller name."""
    if mention.type != PERSON or not entity.genders:
        return mention
    traits = mention.traits
    return mention._replace(traits=(*traits[:_HE], *entity.genders, *traits[_HE + 4 :]))


def _is_short_for(short: tuple[str, ...], full: tuple[str, ...], kind: str) -> bool:
    if kind != PERSON:
        is_initials = len(full) > 1 and short == ("".join([word[0] for word in full]),)
        is_common = short[0] in lex.ORGANIZATION_NOUNS or short[0] in lex.LAND_NOUNS
        return is_initials or (
            kind == ORGANIZATION and short == full[: len(short)] and not is_common
        )
    if len(short) == 1:
        return short[0] in (full[0], full[-1])
    is_initial = min(len(short[0]), len(full[0])) == 1 and short[0][0] == full[0][0]
    return short[-1] == full[-1] and (short[0] in full or is_initial)


def _may_be(entity: Entity, mention: Mention, words: tuple[str, ...]) -> bool:
    """Whether nothing tells them apart. *Mr Lee* is not *Mrs Lee*, nor Paris the town a person."""
    title, male, types = _title(mention), _maleness(mention), {entity.type, mention.type}
    if title and entity.title and title != entity.title and "ms" not in (title, entity.title):
        return False
    if words == entity.words:
        is_other_sex = bool(title) and male * entity.male < -0.5
        return types != {PERSON, PLACE} and not is_other_sex
    if (len(types) > 1 and OTHER not in types) or (
        male * entity.male < -0.5 and _is_telling(mention, words)
    ):
        return False
    kind = mention.type if entity.type == OTHER else entity.type
    kind = PERSON if kind == OTHER and len(types) == 1 and abs(entity.male) > 0.5 else kind
    if len(words) <= len(entity.words):
        return _is_short_for(words, entity.words, kind)
    return kind != OTHER and _is_short_for(entity.words, words, kind)


class Names:
    """The named entities of a document, by each word of their names."""

    def __init__(self) -> None:
        self._by_word: dict[str, list[Entity]] = {}
        self._exact: dict[tuple[tuple[str, ...], str, str], Entity] = {}

    def entity_of(self, mention: Mention) -> Entity:
        """A short name that fits several longer ones is left to itself."""
        assert mention.form == NAME
        words = _words(mention.key)
        keys = {words[0], words[-1], "".join([word[0] for word in words]) * (len(words) > 1)} - {""}
        near = [each for key in sorted(keys) for each in self._by_word.get(key, [])[-_NAMESAKES:]]
        fitting = [each for each in dict.fromkeys(near) if _may_be(each, mention, words)]
        same = [each for each in fitting if each.words == words]
        seen = words, _title(mention), mention.type
        if same or len(fitting) == 1:
            entity = (same or fitting)[-1]
        else:
            entity = (not fitting and self._exact.get(seen)) or Entity(mention.type, None)
        self._exact[seen] = entity
        self._add(entity, mention, words)
        for key in keys:
            if entity not in (own := self._by_word.setdefault(key, []))[-_NAMESAKES:]:
                own.append(entity)
        return entity

    def _add(self, entity: Entity, mention: Mention, words: tuple[str, ...]) -> None:
        if _is_telling(mention, words):
            entity.genders, entity.male = (
                mention.traits[_HE : _HE + 4],
                entity.male + _maleness(mention),
            )
        entity.mentions += 1
        entity.subjects += mention.traits[_ROLE] == ROLES["subject"]
        entity.title = entity.title or _title(mention)
        entity.words = max(entity.words, words, key=len)
        entity.types[mention.type] += 1 if mention.type == OTHER else 3
        if not entity.number:
            is_surname = len(words) == 1 and bool(_title(mention))
            name = f"{mention.detail} {mention.key}" if is_surname else mention.key
            if not entity.name or (words == entity.words and _is_fuller(name, entity.name)):
                entity.name = name
            entity.type, entity.is_named = entity.types.most_common(1)[0][0], True


def _is_fuller(name: str, other: str) -> bool:
    """Titles aside, the longer. Of two that are as long, one that is not all in capitals."""

    def fullness(text: str) -> tuple[int, int, bool]:
        own = [word for word in text.split() if word.lower().rstrip(".") not in lex.TITLES]
        return len(own), len(text), not text.isupper()

    return fullness(name) > fullness(other)
