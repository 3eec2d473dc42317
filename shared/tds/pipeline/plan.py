"""What the stages are asked to do."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from tds.formats.registry import TextOptions

if TYPE_CHECKING:
    from tds.questions.kinds import Question

FIRST_BEST = "first-best"
ORACLE = "oracle"
COMBINATION = "combination"


class Decoding(NamedTuple):
    """One way of choosing a tree."""

    scorer: str
    k: int | None
    fused: bool


@dataclass(frozen=True)
class Plan:
    """A reranking has one scorer and one k, where None is the whole list. An experiment has
    several, and counts `by_sentence`. A combination of several parsers has their names as its
    `members`, the model's `vote_weight` as a share of the whole vote, and the share that a bracket
    needs as its `threshold`. Where the input `is_text` the parser makes the lists, and with no k
    they have only the likely trees.

    The chosen trees are written in the format `to`, with their `function_tags` if that says so, or
    are asked a `question` instead. `ranked` keeps every candidate's scores, `lists` the parser's
    lists, and `documents` all that a `tds.Document` needs. `by_file`, results are parted by file.
    """

    scorers: tuple[str, ...]
    ks: tuple[int | None, ...] = (None,)
    aim: str = "f1"
    gold: bool = False
    by_sentence: bool = False
    fuse: bool = False
    device: str = "cpu"
    members: tuple[str, ...] = ()
    vote_weight: float = 0.0
    threshold: float = 0.5
    is_text: bool = False
    tokenized: bool = False
    line_breaks: str = "auto"
    to: str = "trees"
    function_tags: bool = False
    question: "Question | None" = None
    ranked: bool = False
    lists: bool = False
    documents: bool = False
    by_file: bool = False

    @property
    def needs_parses(self) -> bool:
        """Whether the chosen trees' structures are wanted, and the white space between them."""
        return self.to != "trees" or self.documents or bool(self.question)

    @property
    def breaks(self) -> str:
        """What a line break in raw text means."""
        return TextOptions(self.tokenized, self.line_breaks).breaks

    @property
    def scores_all(self) -> bool:
        """Whether even a list of one tree must be converted and scored."""
        return self.gold or self.ranked or self.fuse or self.scorers != ("parse",)

    @property
    def confidence(self) -> bool:
        """Whether the parser must say how sure it is."""
        return self.is_text and self.needs_parses

    @property
    def decodings(self) -> list[Decoding]:
        """Each scorer with each k, and in an experiment both with fusion and without. The first
        one's trees are the output."""
        fusions = sorted({self.fuse, self.fuse and not self.by_sentence})
        return [Decoding(s, k, fused) for s in self.scorers for fused in fusions for k in self.ks]

    @property
    def systems(self) -> list[tuple[str, int | None]]:
        """All that is evaluated: the decodings, the first-best, the oracle at each k, members."""
        return [
            *((f"{name} fused" if fused else name, k) for name, k, fused in self.decodings),
            (FIRST_BEST, 1),
            *((ORACLE, k) for k in self.ks),
            *((name, 1) for name in self.members),
        ]

    @property
    def tags_functions(self) -> bool:
        """Whether the parser's trees need function tags, to write them or for their roles."""
        return self.is_text and (self.function_tags or self.confidence)

    @property
    def depth(self) -> int | None:
        """How many candidates of each list are needed."""
        return None if None in self.ks else max(k for k in self.ks if k)
