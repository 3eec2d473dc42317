"""The self-contained HTML page that explains choices."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2

from tds.conversion.single import convert_tree
from tds.core.printing import printable
from tds.drawing.svg import draw_marked
from tds.drawing.words import shown_word
from tds.evaluation.corpus import Evaluation, with_gold_tags
from tds.formats.kbest.lists import KBestList
from tds.ranking.events.glossary import define
from tds.syntax.sentence import Sentence
from tds.syntax.tree_text import TreeText

from .changes import Change, Moved, changes_of, quote
from .deciding import deciding, points
from .extremes import FIGURES
from .pictures import draw_part, marks_of, tree_lines
from .reasons import Explanation
from .wording import worded

_LISTED_REASONS = 500
_DRAWN_CHANGES = 6
_TITLES = ("The parser's choice", "Our choice", "Gold")


@dataclass(frozen=True)
class Case:
    """One sentence of the page, numbered from 1, with the `figure` that its group is sorted by."""

    number: int
    figure: float
    gold: TreeText | None
    kbest: KBestList
    explanation: Explanation


def _parses(case: Case) -> list[Sentence]:
    choices = [convert_tree(TreeText(tree)) for tree in case.explanation.trees]
    if case.gold is None:
        return choices
    gold = convert_tree(case.gold)
    return [*(with_gold_tags(gold, test) for test in choices), gold]


def _exception(moved: Moved, explanation: Explanation, size: int) -> str:
    """Why fusion took a bracket below its threshold, or left out one above it."""
    if explanation.threshold is None:
        return ""
    vote = list(explanation.votes.values())[-1].get(moved.bracket, 0)
    if (vote > explanation.threshold) == moved.is_ours:
        return ""
    if not moved.is_ours:
        return "it does not fit with the brackets that were taken"
    if moved.bracket[1:] == (0, size):
        return "a sentence keeps a phrase at its top"
    return "it comes with another label of the same words"


def _changes(case: Case, parses: list[Sentence]) -> Iterator[dict[str, Any]]:
    changes, votes = changes_of(parses), case.explanation.votes
    words, sure = parses[1].structure.words, case.explanation.probabilities
    *by_change, whole = worded(changes, case.explanation.reasons)
    for change, reasons in zip(changes, by_change, strict=True):
        yield {
            "change": change,
            "reasons": reasons,
            "share": sum(each.difference for each in reasons),
            "points": points(change, parses[1].structure, sure),
            "brackets": [
                (
                    moved,
                    quote(parses[1].structure, *moved.bracket[1:]),
                    [v.get(moved.bracket, 0) for v in votes.values()],
                    _exception(moved, case.explanation, len(words)),
                )
                for moved in change.brackets
            ],
        }
    yield {"reasons": whole}


def _pictures(
    case: Case, change: Change, parses: list[Sentence], marks: list[dict[int, str]]
) -> list[tuple[str, str]]:
    name = f"sentence {case.number}, where {''.join(change.text)}"
    return [
        (title, draw_part(parse.structure, change.words, own, f"{title} in {name}"))
        for title, parse, own in zip(_TITLES[:2], parses, marks, strict=False)
        if len(change.words) > 1
    ]


def _section(case: Case) -> dict[str, Any]:
    parses = _parses(case)
    first, ours, *gold = (parse.structure for parse in parses)
    truth = gold[0] if gold else None
    marks = [marks_of(first, ours, truth), marks_of(ours, first, truth), {}]
    *changes, whole = _changes(case, parses)
    counts = [Evaluation().add(parses[2], parse).f1 for parse in parses[:2] if gold]
    rivals = [parses[1:2], parses[:1], parses[:2]]
    shares, every = ([each[name] for each in changes] for name in ("share", "points"))
    gains = [each["change"].gain for each in changes]
    main = (
        changes[deciding(gains, shares, every, case.explanation.difference > 0)]
        if changes
        else None
    )
    for each in [*changes[:_DRAWN_CHANGES], *filter(None, [main])]:
        each["pictures"] = _pictures(case, each["change"], parses, marks)
    moved = range(*main["change"].span) if main else ()
    reasons = case.explanation.reasons
    return {
        "number": case.number,
        "figure": case.figure,
        "place": f"{case.kbest.source}, line {case.kbest.line}",
        "words": [(shown_word(first, word), word in moved) for word in range(len(first.words))],
        "explanation": case.explanation,
        "f1": [100.0 if each.f_score is None else each.f_score for each in counts],
        "errors": [each.errors for each in counts],
        "changes": changes,
        "main": main,
        "whole": whole["reasons"],
        "trees": [
            (
                title,
                draw_marked(p.structure, own, f"{title} in sentence {case.number}"),
                list(tree_lines(p, others)),
            )
            for title, p, own, others in zip(_TITLES, parses, marks, rivals, strict=False)
        ],
        "listed": reasons[:_LISTED_REASONS],
        "unlisted": reasons[_LISTED_REASONS:],
        "glossary": {c: define(c) for c in sorted({c for r in reasons for c in r.columns})},
    }


def _signed(value: float, places: int = 2) -> str:
    return f"{value:+.{places}f}"


def _sure(probability: float) -> str:
    """The encoder leaves out what is under 2%."""
    if probability < 0.02:
        return "under 2%"
    return "over 98%" if probability > 0.98 else f"{probability:.0%}"


def render_page(scorer: str, summary: str, groups: dict[str, list[Case]]) -> str:
    """The page for some titled groups of sentences."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"printable": printable, "signed": _signed, "sure": _sure}
    page, style = (
        (files(__package__) / f"page.{kind}").read_text("utf-8") for kind in ("html", "css")
    )
    sections = {title: [_section(case) for case in cases] for title, cases in groups.items()}
    return environment.from_string(page).render(
        scorer=scorer, summary=summary, groups=sections, figures=FIGURES, style=style
    )
