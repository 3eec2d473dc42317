"""The members of a model's file: plain arrays and bytes, in a folder for each component."""

import hashlib
import io
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from tds.core.arrays import Keyed, Keys

Record = dict[str, Any]
_HEADER = "model.json"
_KEY, _VALUE = "<u8", "<f4"


def content_hash(data: bytes) -> str:
    """The name under which some bytes are stored and sent."""
    return hashlib.sha256(data).hexdigest()[:32]


@dataclass(frozen=True)
class Blob:
    """Large weights, named by their hash so that they can travel apart from their model. `data`
    is None where they were left behind."""

    name: str
    data: bytes | None = field(repr=False)

    @classmethod
    def of(cls, data: bytes) -> "Blob":
        """Name some bytes."""
        return cls(content_hash(data), data)


@dataclass(frozen=True)
class Writer:
    """Collects members under a folder."""

    folder: str = ""
    members: dict[str, bytes | memoryview] = field(default_factory=dict)
    blobs: dict[str, Blob] = field(default_factory=dict)

    def inside(self, folder: str) -> "Writer":
        """A writer for a folder of the same archive."""
        return replace(self, folder=f"{self.folder}{folder}/")

    def put_bytes(self, name: str, data: bytes | memoryview) -> None:
        """Any data."""
        self.members[self.folder + name] = data

    def put_keys(self, name: str, keys: Keys) -> None:
        """64-bit keys."""
        self.put_bytes(f"{name}.keys", np.ascontiguousarray(keys, _KEY).view(np.uint8).data)

    def put_values(self, name: str, values: NDArray[Any]) -> None:
        """32-bit numbers, without their shape."""
        flat = np.ascontiguousarray(values, _VALUE).reshape(-1)
        self.put_bytes(f"{name}.values", flat.view(np.uint8).data)

    def put_table(self, name: str, table: Keyed) -> None:
        """Keys with a value each."""
        self.put_keys(name, table.keys)
        self.put_values(name, table.values)

    def put_blob(self, blob: Blob) -> str:
        """Large weights. The name is for the header."""
        self.blobs[blob.name] = blob
        return blob.name

    def archive(self, header: Record, with_blobs: bool = True) -> bytes:
        """The ZIP archive. The same members always give the same bytes."""
        members = {_HEADER: orjson.dumps(header, option=orjson.OPT_INDENT_2), **self.members}
        if with_blobs:
            members |= {f"weights/{name}": b.data for name, b in self.blobs.items() if b.data}
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w") as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data)
        return out.getvalue()


@dataclass(frozen=True)
class Reader:
    """Reads members under a folder. `blobs` has those that came apart from the archive, and
    `device` is where the components will run."""

    archive: zipfile.ZipFile
    blobs: Mapping[str, bytes] | None = None
    device: str = "cpu"
    folder: str = ""

    def inside(self, folder: str) -> "Reader":
        """A reader for a folder of the same archive."""
        return replace(self, folder=f"{self.folder}{folder}/")

    def header(self) -> Record:
        """The archive's JSON header."""
        header: Record = orjson.loads(self.archive.read(_HEADER))
        return header

    def data(self, name: str) -> bytes:
        """What `put_bytes` wrote."""
        return self.archive.read(self.folder + name)

    def keys(self, name: str) -> Keys:
        """What `put_keys` wrote."""
        return np.frombuffer(self.data(f"{name}.keys"), _KEY)

    def values(self, name: str, shape: Any) -> NDArray[np.float32]:
        """What `put_values` wrote."""
        return np.frombuffer(self.data(f"{name}.values"), _VALUE).reshape(shape)

    def table(self, name: str) -> tuple[Keys, NDArray[np.float32]]:
        """What `put_table` wrote."""
        keys = self.keys(name)
        return keys, self.values(name, keys.shape)

    def blob(self, name: str) -> Blob:
        """What `put_blob` wrote, checked against its name."""
        data = self.archive.read(f"weights/{name}") if self.blobs is None else self.blobs.get(name)
        if data is not None and content_hash(data) != name:
            raise ValueError("the weights are not the ones that the header names")
        return Blob(name, data)


@contextmanager
def open_archive(
    file: Path | io.BytesIO, blobs: Mapping[str, bytes] | None = None, device: str = "cpu"
) -> Iterator[Reader]:
    """Members are never compressed, so a file cannot unpack to more than its size."""
    with zipfile.ZipFile(file) as archive:
        if any(member.compress_type for member in archive.infolist()):
            raise ValueError("compressed members")
        yield Reader(archive, blobs, device)
