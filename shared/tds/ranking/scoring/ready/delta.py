"""A delta: a parser less its pretrained encoder, its counts and its splitter.

It is an archive with a model's file, whose graphs have *holes* where their matrices were, and with
each trained matrix once, in 8 bits. A hole names a matrix and the form that the graph wants it in.
No step rounds in a way that depends on the processor, so every machine builds the same bytes.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tds.core.arrays import Array

from ..archive import Blob, Reader, Writer
from ..contents import ModelContents
from ..encoder.component import Encoder
from ..model_file import read_model

_LARGEST = 64
"""A CPU's graphs use only seven of the bits, so more would be lost there."""


class Quantised(NamedTuple):
    """A matrix as whole numbers, with a scale for each row."""

    steps: NDArray[np.int8]
    scales: Array

    @classmethod
    def of(cls, matrix: Array) -> "Quantised":
        """Rounding the result again changes nothing.

        >>> Quantised.of(np.float32([[1, -0.5], [0, 0]])).steps.tolist()
        [[64, -32], [0, 0]]
        """
        largest = np.abs(matrix).max(axis=1)
        scales = np.where(largest > 0, largest / _LARGEST, 1).astype(np.float32)
        return cls(np.rint(matrix / scales[:, None]).astype(np.int8), scales)

    def save(self, folder: Writer, name: str) -> None:
        """Under a name."""
        folder.put_bytes(f"{name}.steps", self.steps.tobytes())
        folder.put_values(f"{name}.scales", self.scales)

    @classmethod
    def load(cls, folder: Reader, name: str) -> "Quantised":
        """The reverse of `save`."""
        scales = folder.values(f"{name}.scales", -1)
        steps = np.frombuffer(folder.data(f"{name}.steps"), np.int8)
        return cls(steps.reshape(len(scales), -1), scales)


Form = Literal["half", "steps", "scales"]
FORMS: dict[Form, Callable[[Array], NDArray[np.generic]]] = {
    "half": lambda matrix: matrix.astype("<f2"),
    "steps": lambda matrix: Quantised.of(matrix).steps.T,
    "scales": lambda matrix: Quantised.of(matrix).scales.astype("<f4"),
}


class Hole(NamedTuple):
    """`place` counts the bytes of a graph that has all its holes cut out."""

    place: int
    matrix: str
    form: Form


@dataclass(frozen=True)
class Delta:
    """Its header has the `holes` of each graph, and says of each of the `matrices` whether it is
    `trained`, `pretrained`, or `adapted`: pretrained, plus a product of two narrow ones."""

    archive: Reader

    def contents(self) -> ModelContents:
        """Its model, whose encoder cannot run yet."""
        return read_model(io.BytesIO(self.archive.data("model")), "a ready model")

    def _matrix(self, name: str, kind: str, pretrained: Callable[[str], Array]) -> Array:
        matrix: Array
        if kind == "trained":
            steps, scales = Quantised.load(self.archive, name)
            matrix = steps * scales[:, None]
        elif kind == "adapted":
            up, down = (Quantised.load(self.archive, f"{name}.{side}") for side in ("up", "down"))
            exact = up.steps.astype(np.float32) @ down.steps.astype(np.float32).T
            matrix = np.add(pretrained(name), exact * up.scales[:, None] * down.scales)
        else:
            matrix = pretrained(name)
        return matrix

    def filled(
        self, encoder: Encoder, tokenizer: str, pretrained: Callable[[str], Array]
    ) -> Encoder:
        """The encoder of `contents`, made whole. `pretrained` gives a matrix by its name."""
        header = self.archive.header()

        def whole(graph: Blob) -> Blob:
            pieces: list[bytes] = []
            data, done = graph.data or b"", 0
            for place, name, form in header["holes"][graph.name]:
                matrix = self._matrix(name, header["matrices"][name], pretrained)
                pieces += data[done:place], FORMS[form](matrix).tobytes()
                done = place
            return Blob.of(b"".join([*pieces, data[done:]]))

        graphs = {device: tuple(map(whole, each)) for device, each in encoder.graphs.items()}
        return replace(encoder, tokenizer=tokenizer, graphs=graphs)
