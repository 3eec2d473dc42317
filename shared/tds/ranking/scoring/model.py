"""A trained model, as users hold it."""

import io
import os
import re
from collections.abc import Collection
from pathlib import Path

from tds.core.errors import ModelError
from tds.formats.files import StrPath, source_name
from tds.formats.writing import write_whole

from .contents import GENERATIVE_SCORERS, ModelContents
from .encoder.component import Encoder
from .encoder.runtime import PROVIDERS
from .model_file import model_bytes, read_model
from .ready.assembly import packaged_contents, ready_contents
from .ready.catalogue import DEFAULT, cards, is_ready_name


class Model:
    """The generative model and the PCFG, and the scorers that were fitted with them."""

    def __init__(self, contents: ModelContents) -> None:
        self._contents = contents

    @property
    def sentences(self) -> int:
        """The size of its treebank."""
        return self._contents.sentences

    @property
    def tuning(self) -> dict[str, float]:
        """What was picked on held-out lists. `sharpness` is the inverse temperature, and `pull` the
        L2 strength."""
        return self._contents.tuning

    @property
    def is_tuned(self) -> bool:
        """Whether the `tuned` scorer can use this model."""
        return "tuned" in self._contents.fitted

    def __repr__(self) -> str:
        return f"<Model of {self.sentences:,} sentences{', tuned' if self.is_tuned else ''}>"

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds the bytes of the model's file, and nothing that has been started."""
        encoder = self._contents.component(Encoder)
        return _from_bytes, (model_bytes(self._contents), encoder.device if encoder else "cpu")

    def save(self, path: StrPath) -> None:
        """Write the model file. The same model always gives the same bytes."""
        with write_whole(path, compress=False) as stream:
            stream.write(model_bytes(self._contents))


def _from_bytes(data: bytes, device: str) -> Model:
    return Model(read_model(io.BytesIO(data), "a pickled model", device))


def contents_of(model: Model) -> ModelContents:
    """A model's components and scorers, which are no part of the public interface."""
    if not isinstance(model, Model):
        raise ModelError(f"expected a Model, not a {type(model).__name__}; load_model reads a file")
    return model._contents


def load_model(path: StrPath, *, device: str = "cpu") -> Model:
    """A ready model by its name, such as `en`, or a file that `tds train` or `Model.save` wrote.
    An encoder runs on `cpu` or `cuda`."""
    _check_device(device)
    if is_ready_name(path):
        return Model(ready_contents(str(path), device))
    try:
        return Model(read_model(Path(path), source_name(path), device))
    except OSError as error:
        is_word = re.fullmatch(r"[\w-]+", os.fspath(path))
        hint = f"; the ready models are {' and '.join(cards())}" if is_word else ""
        raise ModelError(f"{source_name(path)}: cannot read it: {error.strerror}{hint}") from None


def as_parser(model: Model | StrPath | None, device: str | None = None) -> Model:
    """As `as_model`, with the default ready model for None."""
    if model is not None:
        return as_model(model, device)
    _check_device(device := device or "cpu")
    return Model(ready_contents(DEFAULT, device))


def as_model(
    model: Model | StrPath, device: str | None = None, scorers: Collection[str | None] = (None,)
) -> Model:
    """A model, its name or its file, on the `device` if one is named. A ready model's encoder is
    not fetched for `scorers` that do without it."""
    if is_ready_name(model) and {*scorers} <= {"parser", *GENERATIVE_SCORERS}:
        return Model(packaged_contents(str(model), False).only_for(()))
    if isinstance(model, str | os.PathLike):
        return load_model(model, device=device or "cpu")
    encoder = contents_of(model).component(Encoder)
    if device is None:
        return model
    _check_device(device)
    moves = encoder is not None and encoder.device != device
    return _from_bytes(model_bytes(contents_of(model)), device) if moves else model


def _check_device(device: str) -> None:
    if device not in PROVIDERS:
        raise ModelError(f"there is no device {device!r}; choose {' or '.join(PROVIDERS)}")
