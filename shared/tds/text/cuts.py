"""A yes-or-no decision, from counts in a chain of ever narrower contexts."""

from collections import Counter
from collections.abc import Mapping, Sequence

Contexts = tuple[str, ...]
CutCounts = Mapping[str, Sequence[int]]
"""By context, how often the treebank does not cut there, and how often it does."""

_PRIOR_CASES = 0.7
_SETTLED = 0.1


def _updated(likelihood: float, counts: Sequence[int]) -> float:
    return (counts[1] + _PRIOR_CASES * likelihood) / (counts[0] + counts[1] + _PRIOR_CASES)


def cuts(counts: CutCounts, contexts: Contexts, prior: float) -> bool:
    """Each context's estimate is smoothed towards that of the broader ones, with a weight of
    0.7."""
    for context in contexts:
        if context in counts:
            prior = _updated(prior, counts[context])
    return prior > 0.5


def count_cuts(cases: Counter[tuple[Contexts, bool]]) -> CutCounts:
    """A context is kept only if the broader ones leave some case of it in doubt."""
    kept: dict[str, list[int]] = {}
    likelihoods = [0.5] * len(cases)
    for level in range(max((len(contexts) for contexts, _ in cases), default=0)):
        counts = {
            contexts[level]: [0, 0]
            for (contexts, cut), likelihood in zip(cases, likelihoods, strict=True)
            if abs(cut - likelihood) > _SETTLED
        }
        for (contexts, cut), times in cases.items():
            if contexts[level] in counts:
                counts[contexts[level]][cut] += times
        for place, (contexts, _) in enumerate(cases):
            if contexts[level] in counts:
                likelihoods[place] = _updated(likelihoods[place], counts[contexts[level]])
        kept |= counts
    return kept


def added(first: CutCounts, second: CutCounts) -> CutCounts:
    """The counts of two treebanks together."""
    summed = dict(first)
    for context, counts in second.items():
        earlier = summed.get(context, [0, 0])
        summed[context] = [earlier[0] + counts[0], earlier[1] + counts[1]]
    return summed
