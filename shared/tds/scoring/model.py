"""A trained model, as users hold it."""

from pathlib import Path

from ..formats.files import StrPath, source_name
from ..formats.writing import write_whole
from ..trees.errors import ModelError
from .contents import Contents
from .encoder.runtime import PROVIDERS
from .model_file import model_bytes, read_model


class Model:
    """The generative model and the PCFG, and the scorers that were fitted with them."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents

    @property
    def sentences(self) -> int:
        """The size of its treebank."""
        return self._contents.sentences

    @property
    def tuning(self) -> dict[str, float]:
        """What was picked on held-out lists."""
        return self._contents.tuning

    @property
    def is_tuned(self) -> bool:
        """Whether the `tuned` scorer can use this model."""
        return "tuned" in self._contents.fitted

    def __repr__(self) -> str:
        return f"<Model of {self.sentences:,} sentences{', tuned' if self.is_tuned else ''}>"

    def save(self, path: StrPath) -> None:
        """Write the model file. The same model always gives the same bytes."""
        with write_whole(path, compress=False) as stream:
            stream.write(model_bytes(self._contents))


def contents_of(model: Model) -> Contents:
    """A model's components and scorers, which are no part of the public interface."""
    if not isinstance(model, Model):
        raise ModelError(f"expected a Model, not a {type(model).__name__}; load_model reads a file")
    return model._contents


def load_model(path: StrPath, *, device: str = "cpu") -> Model:
    """Read a file that `tds train` or `Model.save` wrote. An encoder runs on `cpu` or `cuda`."""
    if device not in PROVIDERS:
        raise ModelError(f"there is no device {device!r}; choose {' or '.join(PROVIDERS)}")
    try:
        return Model(read_model(Path(path), source_name(path), device))
    except OSError as error:
        raise ModelError(f"{source_name(path)}: cannot read it: {error.strerror}") from None
