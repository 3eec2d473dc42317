"""Rows as `schema.sql` keeps them: with small numbers for what would only be repeated."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from tds.meaning.propositions.rows import PARTS

ID_BITS = 20
_STATUSES = "asserted unrealised reported conditional question request unclear".split()
_TYPES = "other person organization place time amount".split()
_PARTS = PARTS[:-1]


def _coded(value: str | None, known: Sequence[str | None]) -> int | str | None:
    return known.index(value) if value is not None and value in known else value


def _offsets(offsets: Mapping[str, Any], start: int) -> str:
    """Each part's edges, as steps from the sentence's start. Commas part the parts, and the
    adjuncts come last. A part with the edges of an earlier one has that one's letter."""
    pieces: list[str] = []
    for stretches in *(offsets.get(name, ()) for name in _PARTS), *offsets["adjuncts"]:
        last, steps = start, list[int]()
        for first, end in stretches:
            steps += first - last, end - first
            last = end
        own = " ".join(map(str, steps))
        pieces.append(chr(97 + pieces.index(own)) if own and own in pieces[:3] else own)
    return ",".join(pieces).rstrip(",")


def offsets_of(text: str, start: int) -> dict[str, Any]:
    """The reverse of `_offsets`."""
    found: list[list[list[int]]] = []
    for piece in text.split(","):
        steps, end = [] if piece.isalpha() else list(map(int, piece.split())), start
        pairs = zip(steps[::2], steps[1::2], strict=True)
        own = [[end + gap, end := end + gap + size] for gap, size in pairs]
        found.append([*map(list, found[ord(piece) - 97])] if piece.isalpha() else own)
    named = {name: own for name, own in zip(_PARTS, found, strict=False) if own}
    return named | {"adjuncts": found[len(_PARTS) :]}


def proposition_values(row: Mapping[str, Any], start: int) -> tuple[Any, ...]:
    """All but its id. Its sentence begins at some `start`."""
    subject, confidence = row["subject"], row["confidence"]
    lowered = subject[0].lower() + subject[1:] if subject and subject[0].isascii() else None
    surface = subject, row["object"], lowered
    return (
        _coded(row["lemma"], (row["relation"], "be")),
        _coded(row["status"], _STATUSES),
        row["negated"],
        row["modal"],
        _coded(row["tense"], ("present", "past", "future")),
        row["duty"],
        _coded(row["voice"], ("active", "passive")),
        _coded(row["construction"], ("clause", "noun")),
        None if confidence is None else round(1000 * confidence),
        subject,
        row["relation"],
        row["object"],
        _coded(row["agent"], surface),
        _coded(row["patient"], surface),
        row["recipient"],
        row["attribution"],
        _coded(row["agent_name"], [row["agent"]]),
        _coded(row["patient_name"], [row["patient"]]),
        row["recipient_name"],
        row["attribution_name"],
        orjson.dumps(row["adjuncts"]).decode() if row["adjuncts"] else None,
        row["time"],
        row["place"],
        row["condition"],
        _offsets(row["offsets"], start),
    )


def mention_values(row: Mapping[str, Any], start: int, sentence: str) -> tuple[Any, ...]:
    """The same for a mention."""
    text = row["text"] if "\0" in sentence else None
    form, kind = _coded(row["form"], ("noun", "pronoun", "name")), _coded(row["type"], _TYPES)
    place = row["start"] - start, row["end"] - row["start"]
    return *place, form, kind, row["entity"], _coded(row["name"], [row["text"]]), text
