"""What a user can choose about a training."""

from dataclasses import dataclass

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
