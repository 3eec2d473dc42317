"""The encoder's output layers. Training, export and scoring all follow this one table.

To add a layer, give it a row here, and a family of gold parts: a function in `events/parts.py`,
named in `events/families.py`. Its scores are then among the `PrunedScores`, under its name. To let
them count in a candidate's score, add a feature in `component.py`, with a prior weight in
`training/encoder/phases.py` and a topic in `analysis/explanation/wording.py`. A model's header
holds the rows that it was trained with.
"""

from typing import Literal, NamedTuple


class OutputLayer(NamedTuple):
    """A `tagger` gives each word a distribution over labels, and a `biaffine` layer gives each pair
    of words a score. A `labeller` gives a distribution over labels to the pairs that the biaffine
    layer `of` finds likely. A tagger that has a `size` reads the transformer's own vectors too,
    since they know more of a word than its syntax.

    A pair is a span, from its first word to its last, or an arc, from a word to its governor. Spans
    are judged each alone, by their log-odds, and a word's arcs share one softmax. `family` has the
    gold parts, and `size` is that of the hidden vectors.
    """

    name: str
    kind: Literal["tagger", "biaffine", "labeller"]
    over: Literal["words", "spans", "arcs"]
    family: str
    size: int = 0
    of: str = ""

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names of the vectors that the network gives each word for this layer."""
        return (self.name,) if self.over == "words" else (f"{self.name}.from", f"{self.name}.to")


TREE_LAYERS = (
    OutputLayer("tag", "tagger", "words", "tag claims"),
    OutputLayer("phrase", "biaffine", "spans", "chain claims", 256),
    OutputLayer("chain", "labeller", "spans", "chain claims", 128, of="phrase"),
    OutputLayer("governor", "biaffine", "arcs", "governor claims", 160),
    OutputLayer("link", "labeller", "arcs", "governor claims", 64, of="governor"),
    OutputLayer("junction", "biaffine", "spans", "junction claims", 48),
)
"""Also those of a model whose header names none, so these rows never change."""
FUNCTION_LAYER = OutputLayer("function", "labeller", "spans", "function tags", 128, of="phrase")
"""Its labels are those of a chain that have function tags, as in `S-NOM-SBJ`. A packed forest has
none, so its gold parts come from the trees themselves."""
ENTITY_LAYERS = (
    OutputLayer("name", "tagger", "words", "names", 128),
    OutputLayer("gender", "tagger", "words", "genders", 64),
)
"""Their labels are as `Probabilities` describes. No treebank has them, so a parser learns them from
its teacher's parses."""
OUTPUT_LAYERS = (*TREE_LAYERS, FUNCTION_LAYER, *ENTITY_LAYERS)
"""Those that training gives a new model, if it has labels for them. A labeller comes after its
biaffine layer."""
