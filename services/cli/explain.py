"""`tds explain`."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from tds.formats.files import source_name, write_whole
from tds.trees.errors import InputError

from ..protocol import defaults
from . import options as o
from .terminal import progress

if TYPE_CHECKING:
    from tds.scoring.scorers import Scorers

    from ..protocol.batching import Sentence

Numbered = tuple[int, "Sentence"]


def explain(
    kbest: o.KBest,
    model: o.ModelPath = None,
    gold: o.Gold = None,
    sentence: Annotated[
        int | None,
        typer.Option(
            "--sentence", "-n", min=1, max=10**12, metavar="N", help="Only this one, from 1."
        ),
    ] = None,
    top: Annotated[
        int, typer.Option(min=1, max=100, metavar="N", help="How many gains, and how many losses.")
    ] = 10,
    scorer: o.Scorer = None,
    k: o.Depth = None,
    aim: o.Aim = "f1",
    format: o.Format = None,
    output: o.Output = None,
) -> None:
    """Write an HTML page that shows why parses won.

    Without --sentence it shows the largest gains and losses in bracket errors against the gold,
    or with no gold the changes with the largest lead in score.

    \b
    Example:
      tds explain dev.50best -m my.model --gold dev.mrg --sentence 12 -o why.html
    """
    from tds.explanation.page import Case, render_page
    from tds.explanation.reasons import explain as explain_list
    from tds.scoring.scorers import Scorers

    from ..protocol.batching import Source

    o.check_outputs([*kbest, *(gold or ()), model], [output])
    loaded, (name,) = o.checked_model(model, [scorer], aim)
    scorers, sentences = Scorers(loaded), Source(kbest, gold or (), format).sentences(k)
    with write_whole(output or "-") as file:
        if sentence is None:
            summary, groups = _extremes(sentences, scorers, name, aim, top)
        else:
            found = next(islice(sentences, sentence - 1, None), None)
            if found is None:
                raise InputError(f"there is no sentence {sentence}", source_name(kbest[-1]))
            if not found[0].trees:
                cause = (
                    f"the parser failed on sentence {sentence}, so there is no choice to explain"
                )
                raise InputError(cause, found[0].source, found[0].line)
            summary, groups = "", {"": [(sentence, found)]}
        cases = {
            title: [Case(n, *pair, explain_list(pair[0], scorers, name, aim)) for n, pair in group]
            for title, group in groups.items()
        }
        file.write(render_page(name, summary, cases).encode())


def _extremes(
    sentences: Iterator["Sentence"], scorers: "Scorers", scorer: str, aim: str, top: int
) -> tuple[str, dict[str, list[Numbered]]]:
    """The changed sentences that matter most, found in one pass that keeps only those."""
    from tds.batch.tables import Tables
    from tds.evaluation.gold import BatchGold
    from tds.scoring.scorers import BatchScorer

    from ..protocol.batching import cut_batches

    kept: dict[str, list[tuple[float, int, Sentence]]] = {}
    counts = {"Largest gains": 0, "Largest losses": 0, "Changes with the largest lead": 0}
    number = changed = 0
    with progress() as report:
        for batch in cut_batches(sentences, defaults.BATCH_SIZE):
            tables = Tables.from_lists(batch.lists)
            scores = BatchScorer(tables, scorers).scores(scorer, None, aim)
            worth = scores.total
            if batch.gold:
                truth = BatchGold(tables, batch.gold)
                worth = (2 * truth.matched - truth.test_size).astype(float)
            for place, rank in enumerate(tables.best(scores.merit)):
                number, first = number + 1, tables.first_candidate[place]
                changed += int(rank > 0)
                gain = float(worth[first + rank] - worth[first]) if rank > 0 else 0.0
                if rank > 0 and (gain or not batch.gold):
                    title = list(counts)[int(gain < 0) if batch.gold else 2]
                    counts[title] += 1
                    pair = batch.lists[place], batch.gold[place] if batch.gold else None
                    entry = abs(gain) if batch.gold else gain, -number, pair
                    kept[title] = heapq.nlargest(top, [*kept.get(title, ()), entry])
            report("Sentences", number, None)
    gains, losses, _ = counts.values()
    summary = f"It changed {changed:,} of {number:,} sentences"
    summary += (
        f": {gains:,} for the better and {losses:,} for the worse." if gains + losses else "."
    )
    return summary, {t: [(-n, pair) for _, n, pair in kept[t]] for t in counts if t in kept}
