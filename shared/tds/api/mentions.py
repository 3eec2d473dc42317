"""A document's entities, and the places where it mentions them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mention:
    """A row of `tds entities`. `start` and `end` count characters in the document."""

    start: int
    end: int
    text: str
    form: str
    type: str
    entity: int
    name: str | None


@dataclass(frozen=True, slots=True)
class Entity:
    """One thing, with the `number` that its mentions have as their `entity`."""

    number: int
    name: str | None
    type: str
    mentions: list[Mention]
