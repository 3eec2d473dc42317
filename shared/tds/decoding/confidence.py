"""How sure the encoder is of a tree."""

import numpy as np

from ..batch.arrays import Floats, sums
from ..events.families import BatchEvents
from ..scoring.encoder.component import Encoder, chain_probabilities


def confidences(batch: BatchEvents, encoder: Encoder) -> Floats:
    """Each candidate's expected bracket F1, from 0 to 1, under the encoder's probabilities."""
    packed, pruned_scores = batch.packed, encoder.pruned_scores(batch)
    if not packed.candidates:
        return np.zeros(0)
    chains, events = pruned_scores["chain"], batch["bracket claims"]
    sizes = np.array([chain.count(" ") + 1 for chain in encoder.labels["chain"]])[chains.label]
    owner, sentences = packed.word_sentence[chains.left], len(packed.sentence_words)
    expected = sums(owner, sizes * chain_probabilities(pruned_scores), sentences)
    own = events.totals(np.ones(events.size))  # The root is among them, with no probability.
    matched = encoder.score(batch, ["likely brackets"], None)["likely brackets"] + own / 2
    return np.clip(2 * matched / np.maximum(own - 1 + expected[packed.candidate_sentence], 1), 0, 1)
