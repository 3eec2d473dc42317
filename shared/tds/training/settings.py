"""What a user can choose about a training."""

from dataclasses import dataclass
from typing import Any

from ..scoring.plugin_score import PluginScore
from ..version import __version__

DEVICES = ("auto", "cpu", "cuda")


@dataclass(frozen=True)
class TrainingSettings:
    """`features` names one of `ABLATIONS`. `encoder` is a name on the Hugging Face hub, or a
    folder. With no `epochs`, their number suits the encoder's size and the treebank's."""

    features: str = "all"
    seed: int = 0
    encoder: str | None = None
    epochs: int | None = None
    device: str = "auto"
    plugins: tuple[PluginScore, ...] = ()

    def record(self) -> dict[str, Any]:
        """For the model's header. JSON has no number as large as a seed may be."""
        chosen = {"features": self.features} | ({"epochs": self.epochs} if self.encoder else {})
        return {
            "release": __version__,
            "seed": self.seed if self.seed < 1 << 63 else str(self.seed),
            "settings": chosen,
        }
