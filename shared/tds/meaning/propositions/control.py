"""The subjects that infinitives and participles leave unsaid, by the rules of `control.toml`."""

from collections.abc import Callable

from .. import lexicon as lex
from .clauses import Clause, Clauses, clause_above, clause_of
from .fillers import Filler
from .gaps import Gaps
from .links import Link
from .mood import modal_host
from .rules import Table
from .stance import Stance

CONTROL = Table("control")
_NO_STANCE = Stance()


def _noun(link: Link) -> Filler | None:
    assert link.host.governor is not None
    found = Filler(link.host.governor, "", [link.host])
    found.without = link.host
    return found


def _phrase(link: Link, above: Clause) -> Filler | None:
    return next((e for e in above.adjuncts if e.marks and e.node.head < link.node.head), None)


def _recipient(_: Link, above: Clause) -> Filler | None:
    is_giving = above.lemma in lex.GIVING and not above.is_passive
    return above.indirect or (above.marked("to") if is_giving else above.subject)


_PLACES: dict[str, Callable[[Link, Clause], Filler | None]] = {
    "nobody": lambda _, above: None,
    "subject": lambda _, above: above.subject,
    "object": lambda _, above: above.object or above.indirect,
    "recipient": _recipient,
    "holder": lambda link, above: (link.host_is_predicate and above.object) or above.subject,
    "agent": lambda _, above: above.marked("by"),
    "for": lambda _, above: above.indirect or above.marked("for"),
    "phrase": _phrase,
    "owner": lambda link, _: link.owner,
    "noun": lambda link, _: _noun(link),
}
"""What each rule's `then` takes from the clause above."""


def fill_subject(clause: Clause, clauses: Clauses, gaps: Gaps) -> None:
    """From the clause above, whose own places are filled."""
    top = clause.node.with_junctions()[-1]
    has_only = "only" in clause.tree.words[top.head : clause.node.head]  # Ann not only sang.
    if has_only and clause.subject is None and clause.is_finite and not top.members()[0].is_verb:
        clause.subject = Filler(top.members()[0], "shared")
    if clause.subject is None and clause.there is None and clause.is_finite:
        lone = (e for e in clause.asides if e.tag == "NN" and e.lemma in lex.NEGATIVE_WORDS)
        clause.subject = next(map(Filler, lone), None)  # Nothing herein shall bind us.
    if clause.subject is not None or clause.there is not None or not (host := top.governor):
        return
    direct = clause_of(host, clauses)
    if direct and (direct.has_run_on(top) or top in direct.listed):
        clause.subject = direct.subject
    if clause.is_finite or clause.subject:
        return
    above = direct or clause_of(host.governor, clauses)
    link = Link(clause, host, above, _NO_STANCE, clause.rules)
    section = (
        "word" if not direct else "complement" if link.as_argument or link.extraposed else "adjunct"
    )
    if direct and modal_host(clause, clauses) is direct:
        section, found = "complement", direct.subject
    elif rule := CONTROL.first(section, link):
        place, _, gap = rule.then.partition(" as ")
        found = _PLACES[place](link, above or clause_above(top, clauses) or clause)
        if gap and found:
            gaps.place(clause, found.moved("tough", host), [])
            return
    else:
        found = None
    if found is not None:
        marks = found.marks if found is link.owner else []
        clause.subject = found.moved("adjunct" if section == "adjunct" else "control", top, marks)
        clause.is_expletive = bool(direct and direct.is_expletive and found is direct.subject)
    elif direct and clause.lemma == "be" and link.as_argument:
        clause.there = direct.there
