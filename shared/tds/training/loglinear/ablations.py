"""What `--features` leaves in the tuned scorer."""

from typing import NamedTuple

from tds.ranking.scoring.generative.steps import FACTORS


class Ablation(NamedTuple):
    """The groups of templates and the generative factors to tune, and whether with the network."""

    groups: tuple[str, ...]
    factors: tuple[str, ...]
    network: bool = False


ABLATIONS = {
    "all": Ablation(("tds", "phrase"), FACTORS, network=True),
    "linear": Ablation(("tds", "phrase"), FACTORS),
    "tds": Ablation(("tds",), FACTORS),
    "phrase": Ablation(("phrase",), ("pos", "pcfg")),
    "dense": Ablation((), FACTORS),
}
