"""From an outcome, which is data, to the lines and sums that a plan asks for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from tds.evaluation.metrics import Counts
from tds.formats.jsonl import to_json
from tds.formats.kbest.json_lines import to_json_line
from tds.formats.outputs import write_parse
from tds.pipeline.data import Outcome
from tds.pipeline.ranked import ranked_lines
from tds.pipeline.results import parses, written_lists, written_trees

from .messages import Result
from .plan import Plan


def write_outcome(outcome: Outcome, plan: Plan, files: Sequence[str] = ()) -> Result:
    """Trees alone are written without their TDS, which then need not be built."""
    batch, ranking, trees = (
        outcome.batch,
        outcome.ranking,
        written_trees(outcome, plan.function_tags),
    )
    found, lines = parses(outcome) if plan.to != "trees" or plan.documents else [], trees
    if plan.to != "trees":
        numbers = (int(sentence.id or 0) for sentence in batch.lists)
        lines = [
            write_parse(*each, plan.to, plan.function_tags)
            for each in zip(found, numbers, strict=True)
        ]
    built = trees if plan.fuse or plan.members else []
    by_sentence = outcome.counts if plan.by_sentence else []
    return Result(
        lines,
        ranking.candidates if plan.is_text else batch.candidates,
        ranking.spread_counts,
        [sum(system, Counts()).to_row() for system in outcome.counts],
        [[each.to_row() for each in system] for system in by_sentence],
        ranked_lines(outcome, built, files or [batch.file] * len(trees)) if plan.ranked else [],
        lists=list(map(to_json_line, written_lists(outcome))) if plan.lists else [],
        documents=list(map(to_json, found)) if plan.documents else [],
        tallies=dict(outcome.tallies),
        file=batch.file,
    )


def write_by_file(outcome: Outcome, plan: Plan, files: Sequence[str]) -> list[Result]:
    """A result for each file of a batch, given each sentence's. The first has all the counts that
    only warnings are made from."""
    whole, results, start = write_outcome(outcome, plan, files), list[Result](), 0
    packed, lists = outcome.ranking.packed, outcome.batch.lists
    if plan.is_text and packed:
        firsts = packed.first_candidate.tolist()
    else:
        firsts = list(accumulate((len(each.trees) for each in lists), initial=0))
    for file, same in groupby(files):
        own = slice(start, start := start + len(list(same)))
        results.append(
            replace(
                whole,
                trees=whole.trees[own],
                candidates=firsts[own.stop] - firsts[own.start],
                scale=[0, 0, 0] if results else whole.scale,
                counts=[sum(system[own], Counts()).to_row() for system in outcome.counts],
                by_sentence=[system[own] for system in whole.by_sentence],
                ranked=whole.ranked[own],
                lists=whole.lists[own],
                documents=whole.documents[own],
                tallies={} if results else whole.tallies,
                file=file,
            )
        )
    return results
