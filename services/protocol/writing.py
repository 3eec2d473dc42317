"""From an outcome, which is data, to the lines and sums that a plan asks for."""

from tds.evaluation.metrics import Counts
from tds.formats.jsonl import to_json
from tds.formats.kbest.json_lines import to_json_line
from tds.formats.outputs import write_parse
from tds.pipeline.data import Outcome
from tds.pipeline.ranked import ranked_lines
from tds.pipeline.results import parses, written_lists, written_trees

from .messages import Result
from .plan import Plan


def write_outcome(outcome: Outcome, plan: Plan) -> Result:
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
        ranked_lines(outcome, built) if plan.ranked else [],
        lists=list(map(to_json_line, written_lists(outcome))) if plan.lists else [],
        documents=list(map(to_json, found)) if plan.documents else [],
        tallies=dict(outcome.tallies),
        file=batch.file,
    )
