"""Propositions as a table to read."""

from collections.abc import Iterable, Iterator

from .rows import Row

_DEEP, _SURFACE = ("agent", "lemma", "patient"), ("subject", "relation", "object")
_STANCE = ("negated", "modal", "status", "attribution")


def for_reading(rows: Iterable[Row], triples: bool) -> tuple[Iterator[Row], list[str], list[str]]:
    """The rows of a table to read, its columns, and those that it has only if they are filled."""
    own = _SURFACE if triples else (*_DEEP, "recipient", "more")
    columns = [*own, *_STANCE]
    shown = (
        {name: row[name] for name in columns} for row in (rows if triples else with_more(rows))
    )
    return shown, columns, [*own[3:], "modal", "attribution"]


def with_more(rows: Iterable[Row]) -> Iterator[Row]:
    """`more` has the words of a row's object and adjuncts that its deep frame lacks."""
    for row in rows:
        places = row["offsets"]
        actants = (
            places.get(name, ()) for name in ("agent", "patient", "recipient", "attribution")
        )
        taken = {end for stretches in actants for _, end in stretches}
        own = [(text, at) for text, at in zip(row["adjuncts"], places["adjuncts"], strict=True)]
        if row["object"]:
            is_marked = row["patient"] is None and row["recipient"] is None
            own.insert(
                0, (f"{row['relation'].split()[-1]} " * is_marked + row["object"], places["object"])
            )
        yield row | {"more": [text for text, at in own if at[-1][1] not in taken]}
