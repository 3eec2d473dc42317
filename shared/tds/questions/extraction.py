"""Propositions as a person reads them, in a table or on a page."""

import re
from typing import Any

from tds.syntax.lemmas import lemma

from .rows import Row

_ACTANTS = ("agent", "patient", "recipient", "attribution")
NAMES = tuple(f"{each}_name" for each in _ACTANTS)
_CIRCUMSTANCES = ("time", "place", "condition")
_HOLDING = ("modal", "duty", "tense", "status", "attribution", "condition")
DEEP = ("agent", "lemma", "patient", "recipient", "time", "place", "more", *_HOLDING)
SURFACE = ("subject", "relation", "object", *_HOLDING)
ALWAYS = (*DEEP[:3], *SURFACE[:3], "status")
"""The other columns are left out where no row has anything in them."""


def _more(row: Row) -> list[tuple[str, Any]]:
    """Its object and adjuncts, with their offsets, as far as no other field has them."""
    places = row["offsets"]
    taken = {end for name in _ACTANTS + _CIRCUMSTANCES for _, end in places.get(name, ())}
    own = list(zip(row["adjuncts"], places["adjuncts"], strict=True))
    if row["object"]:
        is_marked = row["patient"] is None and row["recipient"] is None
        mark = f"{row['relation'].split()[-1]} " * (is_marked and row["construction"] == "clause")
        own.insert(0, (mark + row["object"], places["object"]))
    return [(text, at) for text, at in own if at[-1][1] not in taken]


def _with_name(text: str | None, name: str | None) -> str | None:
    """A name is added where the text does not show it. A plural shows its lemma."""
    if not (text and name) or name.lower() in text.lower():
        return text
    shown = {lemma(word, "NNS") for word in re.findall(r"[\w-]+", text)} | {*text.lower().split()}
    return text if {*name.lower().split()} <= shown else f"{text} ({name})"


def for_reading(row: Row, triples: bool) -> Row:
    """Its cells. The verb gets a *not* only if no word that is shown negates it already. Of the
    tenses only the future is shown, since that is no fact."""
    columns, places = SURFACE if triples else DEEP, row["offsets"]
    more = [] if triples else _more(row)
    cells = {name: row.get(name) for name in columns}
    cells |= {} if triples else {"more": [text for text, _ in more]}
    for name in {*columns} & {*_ACTANTS}:
        cells[name] = _with_name(row[name], row.get(f"{name}_name"))
    for name in ("subject", "object") if triples else ():
        same = (each for each in _ACTANTS if places.get(each) == places.get(name))
        cells[name] = _with_name(row[name], row.get(f"{next(same, '')}_name"))
    cells["tense"] = "future" if cells["tense"] == "future" else None
    shown = [at for name in columns for at in places.get(name, ())]
    shown += [at for _, stretches in more for at in stretches]
    negating = (end for _, end in places.get("negated", ()))
    if row["negated"] and not any(a < end <= b for end in negating for a, b in shown):
        cells[columns[1]] = f"not {cells[columns[1]]}"
    return cells
