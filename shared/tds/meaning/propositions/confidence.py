"""How likely it is that the parse has what a proposition rests on."""

from statistics import fmean

from tds.syntax.block_tree import BlockNode
from tds.syntax.probabilities import LEAST, Probabilities

from .fillers import Filler

_RULES = {"control": 0.85, "adjunct": 0.8, "tough": 0.8, "gapped": 0.7, "relative": 0.95}
"""About how often each rule for an unsaid argument is right on MASC's own trees."""
_DOUBTFUL = 0.3
"""Below this probability, some other reading is far likelier."""
_NO_SUBJECT = 0.3
"""A missing subject is more often the parser's fault than the writer's."""


class Confidence:
    """By the probabilities of one sentence."""

    def __init__(self, probabilities: Probabilities) -> None:
        self._links: dict[tuple[int, int], float] = {}
        self._spans: dict[tuple[int, int], float] = {}
        self._verbs: dict[int, float] = {}
        for word, governor, _, value in probabilities.links:
            self._links[word, governor] = self._links.get((word, governor), 0.0) + value
        for first, last, _, value in probabilities.phrases:
            self._spans[first, last] = self._spans.get((first, last), 0.0) + value
        for word, _, tag, value in probabilities.tags:
            if tag.startswith("VB"):
                self._verbs[word] = self._verbs.get(word, 0.0) + value

    def of(
        self,
        verb: BlockNode | None,
        main: list[Filler],
        adjuncts: list[Filler],
        phrases: list[BlockNode],
        has_subject: bool,
    ) -> float:
        """The product over the verb's tag, the attachments and rules that the `main` places rest
        on, the extents of some `phrases`, and the mean of the adjuncts' attachments."""
        product = 1.0 if verb is None else _bounded(self._verbs.get(verb.head, 0.0))
        nodes = dict.fromkeys([node for each in main for node in each.via])
        nodes |= dict.fromkeys([] if verb is None else verb.with_junctions()[:-1])
        for node in nodes:
            product *= self._link(node)
        for node in phrases:
            product *= self._extent(node)
        for each in main:
            product *= _RULES.get(each.rule, 1.0)
        if adjuncts:
            product *= fmean([self._link(each.via[-1]) for each in adjuncts])
        return round(product * (1.0 if has_subject else _NO_SUBJECT), 3)

    def doubts(self, verb: BlockNode, above: BlockNode | None) -> bool:
        """Whether the parser gives little to some link from a verb up to the one `above`."""
        node: BlockNode | None = verb
        while node is not None and node is not above:
            if self._link(node) < _DOUBTFUL:
                return True
            node = node.parent
        return False

    def _link(self, node: BlockNode) -> float:
        above = node.parent
        if above is None or above.head == node.head:
            return 1.0
        return _bounded(self._links.get((node.head, above.head), 0.0))

    def _extent(self, node: BlockNode) -> float:
        first, last = node.words.start, node.words.stop - 1
        return 1.0 if first == last else _bounded(self._spans.get((first, last), 1.0))


def _bounded(value: float) -> float:
    return min(1.0, max(value, LEAST))
