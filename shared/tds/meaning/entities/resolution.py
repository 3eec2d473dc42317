"""Which entity each of a document's mentions is of.

Names are joined by rule. A pronoun then takes over what is believed of its likely antecedents, so
several weak links to one entity add up to a strong one, and a doubt is passed on down a chain.
"""

from collections.abc import Sequence
from math import fsum
from typing import Final, NamedTuple

from ..quotations import NEW_PARAGRAPH, Quoted
from .mentions import NAME, NOUN, PRONOUN, Mention
from .names import PERSON
from .ranker import Pairs, antecedents, pairs_of
from .traits import GENDERS
from .variants import Entity, Names, as_known

NEW = 0.3
"""*He* and *she* seldom lack an antecedent, so that chance is multiplied by this."""
NAMED = 1.3
"""For them, the share of an entity that has a name is multiplied by this."""
SURE_OF_A_PERSON, SURE_OF_A_THING = 0.5, 0.7
"""A link that is less likely is not made."""
SHARPNESS = 1.5
"""A belief's shares are raised to this power, since a chain's links are not independent."""
_LEAST: Final = 0.01
_CARRIED: Final = 300
"""So many mentions of a section may be antecedents in the next."""
_MALENESS: Final = {"he": 1.0, "she": -1.0}

Belief = dict[Entity, float]


class Referent(NamedTuple):
    """What a mention is of. `source` is the sentence that its name came from, if that is another
    one and was kept."""

    entity: int
    type: str
    name: str | None
    source: str


class Utterance(NamedTuple):
    """What is known of a sentence. It has so many `words`, and a `gap` before it."""

    mentions: Sequence[Mention]
    quoted: Sequence[Quoted]
    words: int
    gap: int
    text: str


class Resolver:
    """Takes a document's sentences a section at a time. `writer` is the name of its *I*."""

    def __init__(self, writer: str | None = None) -> None:
        self._names, self._writer = Names(), writer
        self.mentions: list[Mention] = []
        self._places: list[tuple[int, ...]] = []
        self._entities: list[Entity | None] = []
        self._beliefs: list[Belief] = []
        self._voices: dict[tuple[str, int], Entity] = {}
        self._first_person: Entity | None = None
        self._sentence = self._paragraph = self._word = self._numbered = 0

    def pairs(self, utterances: Sequence[Utterance]) -> Pairs:
        """Take in a section, and join its names."""
        for kept in self.mentions, self._places, self._entities, self._beliefs:
            del kept[:-_CARRIED]
        first = len(self.mentions)
        for utterance in utterances:
            self._paragraph += utterance.gap == NEW_PARAGRAPH
            for order, mention in enumerate(utterance.mentions):
                self._add(mention, order, utterance)
            self._sentence, self._word = self._sentence + 1, self._word + utterance.words
        return pairs_of(self.mentions, self._places, first)

    def _add(self, mention: Mention, order: int, utterance: Utterance) -> None:
        entity = self._names.entity_of(mention) if mention.form == NAME else None
        quoted = _quotation(mention, utterance)
        place = self._sentence, self._paragraph, self._word + mention.head, order
        self.mentions.append(as_known(mention, entity) if entity else mention)
        known = 0, 0, 0
        if entity:
            self._first_person = self._first_person or (entity if entity.type == PERSON else None)
            naming = 1 + (" " in mention.key) + 2 * bool(mention.detail)
            known = entity.mentions, entity.subjects, naming + 4 * (entity is self._first_person)
        self._places.append((*place, quoted.number if quoted else 0, *known))
        self._entities.append(entity)
        self._beliefs.append({entity: 1.0} if entity else {})

    def resolve(self, utterances: Sequence[Utterance], before: int) -> list[list[Referent]]:
        """Those of each mention of a section. So many sentences came `before` it."""
        count = sum([len(each.mentions) for each in utterances])
        if not count:
            self._sentence += len(utterances)
            return [[] for _ in utterances]
        likely = antecedents(self.pairs(utterances), _LEAST)
        starts = [len(self.mentions) - count]
        for utterance in utterances:
            for place, mention in enumerate(utterance.mentions, starts[-1]):
                if mention.form == NOUN:
                    self._link_noun(place, likely.get(place, []), utterance, starts[-1])
                elif mention.form == PRONOUN and mention.key in GENDERS:
                    self._link_pronoun(place, likely.get(place, []))
            starts.append(starts[-1] + len(utterance.mentions))
        for utterance, start in zip(utterances, starts, strict=False):
            for place, mention in enumerate(utterance.mentions, start):
                if self._entities[place] is None:
                    quoted = _quotation(mention, utterance)
                    said_in = quoted.said_in - before if quoted else -1
                    own = (
                        range(*starts[said_in : said_in + 2])
                        if 0 <= said_in < len(utterances)
                        else ()
                    )
                    self._entities[place] = self._voice(mention, quoted, own)
        return [
            self._referents(each, start) for each, start in zip(utterances, starts, strict=False)
        ]

    def _link_noun(
        self, place: int, likely: list[tuple[int, float]], utterance: Utterance, start: int
    ) -> None:
        mention, entity = self.mentions[place], None
        for other, each in enumerate(utterance.mentions if mention.twin >= 0 else (), start):
            entity = self._entities[other] if each.block == mention.twin else entity
        own = entity or Entity(mention.type, mention.key)
        self._entities[place], self._beliefs[place] = own, {own: 1.0}
        if likely and entity is None:
            best, share = self._believe(place, likely, own, 0.0)
            self._entities[place] = best if share >= SURE_OF_A_THING else own

    def _link_pronoun(self, place: int, likely: list[tuple[int, float]]) -> None:
        mention = self.mentions[place]
        male, unknown = _MALENESS.get(mention.key, 0.0), Entity(mention.type, None)
        best, share = self._believe(place, likely, unknown, male)
        if share >= (SURE_OF_A_PERSON if male else SURE_OF_A_THING):
            best.male += male / 2
        else:
            # It may still go with an earlier pronoun that is in the same doubt.
            others = [self._entities[each] for each, share in likely if share > 0.3]
            best = next((each for each in others if each and each.name is None), unknown)
        self._entities[place] = best

    def _believe(
        self, place: int, likely: list[tuple[int, float]], new: Entity, male: float
    ) -> tuple[Entity, float]:
        """Its likeliest entity, with that one's share. With no antecedent it is the `new` one."""
        belief = {new: max(0.0, 1 - fsum([share for _, share in likely])) * (NEW if male else 1)}
        for candidate, share in likely:
            for entity, value in self._beliefs[candidate].items():
                fit = 0.1 if male * entity.male < -1 else NAMED if male and entity.is_named else 1.0
                belief[entity] = belief.get(entity, 0.0) + share * value * fit
        ranked = sorted(belief.items(), key=lambda pair: -pair[1])[:4]
        total = fsum([value**SHARPNESS for _, value in ranked]) or 1.0
        self._beliefs[place] = {entity: value**SHARPNESS / total for entity, value in ranked}
        return ranked[0][0], self._beliefs[place][ranked[0][0]]

    def _voice(self, mention: Mention, quoted: Quoted | None, near: Sequence[int]) -> Entity:
        """For *I*, *we* or *you*. The mentions `near` are those of the speaker's sentence."""
        if quoted and quoted.speaker and mention.key != "you":
            for place in near:
                entity = self._entities[place]
                if entity and self.mentions[place].head == quoted.speaker.head:
                    return entity
        key = mention.key, quoted.number if quoted else 0
        if key not in self._voices:
            self._voices = {k: v for k, v in self._voices.items() if k[1] in (0, key[1])}
            self._voices[key] = Entity(PERSON, self._writer if key == ("i", 0) else None)
        return self._voices[key]

    def _referents(self, utterance: Utterance, start: int) -> list[Referent]:
        found = []
        for place, mention in enumerate(utterance.mentions, start):
            entity = self._entities[place]
            assert entity is not None
            if not entity.number:
                entity.number = self._numbered = self._numbered + 1
            if mention.form == NAME or (mention.form == NOUN and not entity.is_named):
                entity.source = utterance.text
            source = "" if entity.source is utterance.text else entity.source
            kind = PERSON if mention.form == PRONOUN and mention.key in _MALENESS else entity.type
            found.append(Referent(entity.number, kind, entity.name, source))
        return found


def _quotation(mention: Mention, utterance: Utterance) -> Quoted | None:
    for each in utterance.quoted:
        if mention.head in each.words:
            return each
    return None
