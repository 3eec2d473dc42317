"""From an outcome, which is data, to the lines and sums that a plan asks for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from tds.core.errors import collecting_notices
from tds.evaluation.metrics import Counts
from tds.formats.jsonl import to_json
from tds.formats.kbest.json_lines import to_json_line
from tds.formats.parses import write_parse

from .data import Outcome
from .plan import Plan
from .ranked import ranked_lines
from .results import sentences_in, written_lists, written_trees

_BY_SENTENCE = ("trees", "ranked", "lists", "documents", "answers")
_NUMBER = re.compile(r'\A((?:# newdoc\n)?# sent_id = |\{"id":)(?:[0-9]+|null)')


@dataclass(frozen=True)
class Result:
    """What came of one file's sentences in a batch: a line for each in `trees`, and in `ranked`,
    `lists`, `documents` and `answers` if the plan keeps those.

    `counts` has a `Counts` row for each system of the plan, and `by_sentence` a row for each
    sentence as well, if the plan asks. `fallbacks` counts sentences that no stage could do, and
    `scale` is the ranking's `spread_counts`. A bad file's result has only its `error`.
    """

    trees: list[str] = field(default_factory=list)
    candidates: int = 0
    scale: list[int] = field(default_factory=lambda: [0, 0, 0])
    counts: list[list[int]] = field(default_factory=list)
    by_sentence: list[list[list[int]]] = field(default_factory=list)
    ranked: list[str] = field(default_factory=list)
    fallbacks: int = 0
    lists: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    answers: list[Any] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)
    notices: list[tuple[str, str]] = field(default_factory=list)
    file: str = ""
    error: str = ""


def _whole(outcome: Outcome, plan: Plan, files: list[str]) -> Result:
    """Trees alone are written without their TDS, which then need not be built."""
    found = sentences_in(outcome, plan.function_tags) if plan.needs_parses else []
    is_built = plan.ranked and (plan.fuse or plan.members)
    trees = written_trees(outcome, plan.function_tags) if is_built or plan.to == "trees" else []
    lines, answers = trees, []
    with collecting_notices() as notices:
        if plan.question:
            from tds.questions.answers import answers_in_batch

            lines, answers = [""] * len(found), answers_in_batch(plan.question, found)
        elif plan.to != "trees":
            lines = [write_parse(parse, 0, plan.to, plan.function_tags) for parse in found]
    return Result(
        lines,
        scale=outcome.ranking.spread_counts,
        ranked=ranked_lines(outcome, trees if is_built else [], files) if plan.ranked else [],
        lists=list(map(to_json_line, written_lists(outcome))) if plan.lists else [],
        documents=list(map(to_json, found)) if plan.documents else [],
        answers=answers,
        tallies=dict(outcome.tallies),
        notices=outcome.batch.notices + notices,
    )


def write_outcome(outcome: Outcome, plan: Plan) -> list[Result]:
    """A result for each file of a batch. The first has all that only warnings are made from."""
    batch, sizes = outcome.batch, outcome.ranking.sizes
    files = [batch.names.get(each.source or "", "") for each in batch.sentences]
    whole, results, start = _whole(outcome, plan, files), list[Result](), 0
    for file, same in groupby(files):
        own = slice(start, start := start + len(list(same)))
        counts = [system[own] for system in outcome.counts]
        result = replace(Result() if results else whole, file=file)
        lines = {name: getattr(whole, name)[own] for name in _BY_SENTENCE}
        lines["counts"] = [sum(system, Counts()).to_row() for system in counts]
        lines["by_sentence"] = [[*map(Counts.to_row, each)] for each in counts if plan.by_sentence]
        results.append(replace(result, candidates=sum(sizes[own]), **lines))
    return results


def numbered(results: Iterable[Result], plan: Plan, by_file: bool = False) -> Iterator[Result]:
    """With the sentences' numbers, which no worker can know. They start again in each file if that
    has an output of its own. Another parser's lists keep their own names."""
    names = ["ranked", "lists"] if plan.is_text else []
    if plan.to in ("ud", "conllu"):
        names.append("trees")
    file, done = "", 0
    for result in results:
        file, done = result.file, 0 if by_file and result.file != file else done
        for lines in (getattr(result, name) for name in names):
            lines[:] = [_NUMBER.sub(rf"\g<1>{n}", line) for n, line in enumerate(lines, done + 1)]
        done += len(result.trees)
        yield result
