"""What a user can choose about a training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tds.core.errors import InputError
from tds.formats.files import StrPath
from tds.version import __version__

if TYPE_CHECKING:
    from tds.ranking.scoring.contents import ModelContents
    from tds.ranking.scoring.plugin_score import PluginScore

DEVICES = ("auto", "cpu", "cuda")
_OF_THE_ENCODER = "epochs", "layers", "adapters", "freeze_embeddings", "learning_rate", "batch_size"
_OF_SILVER = "min_confidence", "silver_ratio"


@dataclass(frozen=True)
class TrainingSettings:
    """`features` names one of `ABLATIONS`. `encoder` is a name on the Hugging Face hub, or a
    folder, and `base` is a parser to go on from instead. With no `epochs` or `learning_rate`, they
    suit the encoder's size and the treebank's. `batch_size` is in word pieces. For each step on
    gold trees there are `silver_ratio` steps on those of the `silver` files."""

    features: str = "all"
    seed: int = 0
    encoder: str | None = None
    epochs: int | None = None
    device: str = "auto"
    plugins: "tuple[PluginScore, ...]" = ()
    base: "ModelContents | None" = None
    layers: int | None = None
    adapters: bool = False
    freeze_embeddings: bool = False
    learning_rate: float | None = None
    batch_size: int = 1000
    silver: Sequence[StrPath] = ()
    min_confidence: float = 0.9
    silver_ratio: float = 1.0

    def __post_init__(self) -> None:
        if self.device not in DEVICES:
            raise InputError(f"the device must be one of {', '.join(DEVICES)}")
        for name in "epochs", "layers", "learning_rate", "batch_size", "silver_ratio":
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(
                    f"{name} must be {'at least 1' if name == 'epochs' else 'above 0'}"
                )
        if self.base and self.encoder is not None:
            raise InputError("give an encoder or a parser to go on from, and not both")

    @property
    def has_encoder(self) -> bool:
        """Whether one is trained."""
        return self.encoder is not None or self.base is not None

    def record(self) -> dict[str, Any]:
        """For the model's header. JSON has no number as large as a seed may be."""
        import numpy as np

        names = "features", *_OF_THE_ENCODER * self.has_encoder, *_OF_SILVER * bool(self.silver)
        return {
            "release": __version__,
            "seed": self.seed if self.seed < 1 << 63 else str(self.seed),
            "settings": {name: np.asarray(getattr(self, name)).item() for name in names},
        }
