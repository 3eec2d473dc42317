"""The self-contained HTML page that explains choices."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2

from ..drawing.svg import draw_marked
from ..drawing.words import printable, shown_word
from ..evaluation.gold import BatchGold
from ..formats.kbest.lists import KBestList
from ..formats.treebank import TreeText
from ..trees.structure import Structure
from .reasons import Explanation

_LISTED_REASONS = 25
_FOLDED_REASONS = 500


@dataclass(frozen=True)
class Case:
    """One sentence of the page, numbered from 1."""

    number: int
    kbest: KBestList
    gold: TreeText | None
    explanation: Explanation


def _signatures(structure: Structure) -> dict[int, Hashable]:
    """By `id` of block: its words, its categories, its conjuncts and what it hangs from."""
    heads, found = structure.head_words(), dict[int, Hashable]()
    above: dict[int, Hashable] = {id(structure.root): None}
    for block in structure.blocks():
        own = heads[id(block)], block.is_junction
        above |= {id(other): ("dependent", own) for other in block.dependents}
        above |= {id(other): ("conjunct", own) for other in block.conjuncts}
        words = block.content, block.functional, block.conjunctions
        conjuncts = tuple(heads[id(other)] for other in block.conjuncts)
        found[id(block)] = words, conjuncts, block.original, block.derived, above[id(block)]
    return found


def _drawing(
    title: str, structure: Structure, others: Sequence[Structure], tree: str
) -> dict[str, Any]:
    """A block is marked unless all the others have it."""
    shared = set.intersection(*(set(_signatures(other).values()) for other in others))
    marked = {
        block for block, signature in _signatures(structure).items() if signature not in shared
    }
    return {
        "title": title,
        "svg": draw_marked(structure, marked),
        "marked": len(marked),
        "tree": tree,
    }


def _section(case: Case) -> dict[str, Any]:
    explanation = case.explanation
    tables, rank = explanation.tables, explanation.rank
    first, ours = tables.structure(0), tables.structure(rank)
    gold = case.gold and BatchGold(tables, [case.gold])
    truth = gold.structure(0) if gold else None
    drawings = [
        _drawing("The parser's choice", first, [truth or ours], case.kbest.trees[0]),
        _drawing(
            f"Our choice: candidate {rank + 1}", ours, [truth or first], case.kbest.trees[rank]
        ),
    ]
    if truth and case.gold:
        drawings.append(_drawing("Gold", truth, [first, ours], case.gold.text))
    reasons = explanation.reasons
    return {
        "number": case.number,
        "text": " ".join(shown_word(first, word) for word in range(len(first.words))),
        "candidates": tables.candidates,
        "explanation": explanation,
        "f1": [100 * gold.f_scores()[row] for row in (0, rank)] if gold else None,
        "drawings": drawings,
        "listed": reasons[:_LISTED_REASONS],
        "others": reasons[_LISTED_REASONS:],
        "folded": reasons[_LISTED_REASONS:][:_FOLDED_REASONS],
        "unlisted": reasons[_LISTED_REASONS:][_FOLDED_REASONS:],
    }


def render_page(scorer: str, summary: str, groups: dict[str, list[Case]]) -> str:
    """The page for some titled groups of sentences."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"printable": printable, "signed": lambda value: f"{value:+.4f}"}
    template = environment.from_string((files(__package__) / "page.html").read_text("utf-8"))
    sections = {title: [_section(case) for case in cases] for title, cases in groups.items()}
    return template.render(scorer=scorer, summary=summary, groups=sections)
