"""Choosing the sentences to explain."""

import gc
from collections.abc import Callable
from itertools import islice

from tds.core.errors import InputError, require_at_least
from tds.formats.files import source_name
from tds.pipeline.batching import cut_batches
from tds.pipeline.options import BATCH_SIZE
from tds.pipeline.plan import Plan
from tds.pipeline.sources import Source
from tds.ranking.scoring.scorers import Scorers

from .extremes import Extremes
from .page import Case, render_page
from .reasons import explain


def explanation_page(
    plan: Plan,
    scorers: Scorers,
    source: Source,
    sentence: int | None,
    top: int,
    on_progress: Callable[[int], None] = lambda _: None,
) -> str:
    """For one `sentence`, from 1, or else for the `top` gains and losses."""
    require_at_least(1, sentence=sentence, top=top)
    if not source.paths:
        raise InputError("give a file of lists")
    how, sentences = (plan.scorers[0], plan.aim, plan.fuse), source.lists(plan.depth)
    with scorers.blaming_plugins(plan.scorers):
        if sentence is None:
            extremes = Extremes(scorers, *how, top)
            for batch in cut_batches(sentences, BATCH_SIZE):
                extremes.add(batch.read().lists, batch.gold)
                gc.collect()  # A batch's tables refer to each other, and are few but large.
                on_progress(extremes.sentences)
            summary, groups = extremes.summary, extremes.groups
        elif (found := next(islice(sentences, sentence - 1, None), None)) is None:
            raise InputError(f"there is no sentence {sentence}", source_name(source.paths[-1]))
        elif not found[0].trees:
            cause = f"the parser failed on sentence {sentence}, so there is no choice to explain"
            raise InputError(cause, found[0].source, found[0].line)
        else:
            summary, groups = "", {"": [(sentence, 0.0, found)]}
        cases = {
            title: [
                Case(n, size, gold, own, explain(own, scorers, *how))
                for n, size, (own, gold) in group
            ]
            for title, group in groups.items()
        }
    return render_page(plan.scorers[0] + " fused" * plan.fuse, summary, cases)
