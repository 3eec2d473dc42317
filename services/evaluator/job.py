"""The evaluator's job."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any

import orjson

from tds.decoding.choice import Choice
from tds.evaluation.metrics import Counts
from tds.formats.kbest.json_lines import to_json_line
from tds.formats.kbest.lists import KBestList
from tds.formats.kbest.pooling import FAILED, SPLIT, Pool
from tds.formats.treebank import TreeText
from tds.text.passages import Passage
from tds.trees.labels import GOLD_TAGS, OF_GOLD, retagged, tally_labels

from ..protocol.messages import Batch, Ranking, Result
from ..protocol.plan import Plan
from ..protocol.task import Task

if TYPE_CHECKING:
    from tds.batch.tables import Tables


def run(task: Task) -> Result:
    """The chosen trees as the parser wrote them, and with gold the counts of every system."""
    ranking, batch, plan = task.message(Ranking), task.batch(), task.plan
    tables, lists, choices = ranking.tables, batch.lists, ranking.picks[0]
    if tables and plan.is_text:
        lists = _own_lists(tables, batch.lists, None if plan.ranked or plan.lists else choices)
    trees = list(map(Choice.tree, choices, lists))
    for sentence, tags in ranking.tags:
        trees[sentence] = retagged(trees[sentence], tags)
    tallies, counts = Counter(ranking.tallies), []
    if tables and plan.gold:
        counts = _counts(tables, ranking.picks, batch, plan, tallies)
    sizes = [size for pool in lists if isinstance(pool, Pool) for size in pool.sizes]
    tallies += Counter({FAILED: sizes.count(0), SPLIT: sizes.count(-1)})
    fused = trees if plan.fuse or plan.members else []
    return Result(
        trees if plan.to == "trees" else _placed(trees, batch.lists, ranking.confidences, plan.to),
        ranking.candidates if plan.is_text else batch.candidates,
        ranking.scale,
        [sum(system, Counts()).to_row() for system in counts],
        [[each.to_row() for each in system] for system in counts] if plan.by_sentence else [],
        _ranked_lines(ranking, lists, fused, batch.file) if plan.ranked else [],
        lists=list(map(to_json_line, lists)) if plan.lists else [],
        tallies=dict(tallies),
        file=batch.file,
    )


def _own_lists(
    tables: "Tables", places: list[KBestList], only: list[Choice] | None
) -> list[KBestList]:
    """The parser stage's lists, written out again from their tables. With `only`, just the trees
    that those choices need: the chosen one, or for a built tree the first."""
    lists, scores = [], tables.parser_scores.tolist()
    for sentence, (start, end) in enumerate(pairwise(tables.first_candidate.tolist())):
        rows = range(start, end)
        wanted = rows if only is None else [start + (only[sentence].rank or 0)]
        trees = [tables.tree(row) if row in wanted else "" for row in rows]
        lists.append(KBestList(trees, scores[start:end], [], id=places[sentence].id))
    return lists


def _placed(
    trees: list[str], places: list[KBestList], confidences: list[float], to: str
) -> list[str]:
    from tds.conversion.single import convert_text
    from tds.text.output import passage_conllu, passage_json

    lines = []
    for tree, passage, sure in zip(trees, places, confidences or repeat(0.0), strict=False):
        assert isinstance(passage, Passage)
        structure = convert_text(TreeText(tree))
        lines.append(
            passage_json(structure, passage, tree, sure)
            if to == "tds"
            else passage_conllu(structure, passage, sure)
        )
    return lines


def _counts(
    tables: "Tables", picks: list[list[Choice]], batch: Batch, plan: Plan, tallies: Counter[str]
) -> list[list[Counts]]:
    from tds.batch.labels import untagged_sentences, with_tags
    from tds.evaluation.gold import BatchGold

    gold = BatchGold(tables, batch.gold)
    if tags := {each: gold.structure(each).tags for each in untagged_sentences(tables)}:
        gold = BatchGold(with_tags(tables, tags), batch.gold)
        picks = [
            [
                replace(c, built=c.built and retagged(c.built, tags.get(n, ())))
                for n, c in enumerate(row)
            ]
            for row in picks
        ]
        for sentence in tags:
            tallies.subtract(
                tally_labels((), set(tables.structure(tables.first_candidate[sentence]).tags))
            )
        tallies[GOLD_TAGS] += len(tags)
    tallies.update({f"{OF_GOLD}{key}": count for key, count in gold.label_tallies().items()})
    f_scores, ks = gold.f_scores(), (None,) if plan.members else plan.ks
    rows: list[Sequence[int | str]] = [[choice.to_record() for choice in row] for row in picks]
    rows += [tables.best(f_scores, k).tolist() for k in (1, *ks)]
    rows += zip(*(pool.firsts for pool in batch.lists if isinstance(pool, Pool)), strict=True)
    return [[gold.counts(sentence, choice) for sentence, choice in enumerate(row)] for row in rows]


def _ranked_lines(
    ranking: Ranking, lists: list[KBestList], fused: list[str], file: str
) -> list[str]:
    """Each list as a line of our own k-best format, with the best candidate first."""
    lines, row = [], 0
    for sentence, kbest in enumerate(lists):
        candidates: list[dict[str, Any]] = []
        for rank, tree in enumerate(kbest.trees):
            numbers = {name: column[row + rank] for name, column in ranking.scores.items()}
            score = kbest.scores and kbest.scores[rank]
            candidates.append({
                "tree": tree,
                "score": score if not score or score - score == 0 else str(score),
                "parser_rank": rank + 1,
                "merit": numbers.pop("merit"),
                "total": None if (total := numbers.pop("total")) == "nan" else total,
                "factors": numbers,
            })  # fmt: skip
        row += len(candidates)
        candidates.sort(key=lambda candidate: float(candidate["merit"]), reverse=True)
        more = ({"fused": fused[sentence]} if fused else {}) | ({"file": file} if file else {})
        lines.append(orjson.dumps({"id": kbest.id, "candidates": candidates, **more}).decode())
    return lines
