"""Putting a ready model together, once, as an ordinary model file in the user's cache."""

import hashlib
import io
import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import orjson
from platformdirs import user_cache_dir

from tds.core.errors import ModelError, TdsError, notice
from tds.formats.compression import zstd
from tds.formats.files import StrPath
from tds.formats.writing import write_whole
from tds.text.segmenter import Segmenter

from ..archive import open_archive
from ..contents import ModelContents
from ..encoder.component import Encoder
from ..model_file import model_bytes, read_model
from .catalogue import cards, packaged_files
from .delta import Delta
from .pretrained import pretrained_files


def cached_path(name: str) -> Path:
    """Its name follows all that the model is made of, so that releases can share a cache."""
    summed = hashlib.sha256(orjson.dumps(cards()[name]))
    for path in packaged_files(name):
        summed.update(path.read_bytes())
    folder = os.environ.get("TDS_CACHE") or user_cache_dir("tds")
    return Path(folder, f"{name}-{summed.hexdigest()[:16]}.model")


def packaged_contents(name: str, whole: bool, folder: StrPath | None = None) -> ModelContents:
    """Unless it is `whole`, nothing is fetched, and its encoder cannot run. `folder` has the
    pretrained encoder, in the place of the hub."""
    delta_file, counts_file, splitter = (
        zstd.decompress(path.read_bytes()) for path in packaged_files(name)
    )
    counts = read_model(io.BytesIO(counts_file), name)
    with open_archive(io.BytesIO(delta_file)) as archive:
        own = (delta := Delta(archive)).contents()
        if whole and (encoder := own.component(Encoder)):
            files = pretrained_files(name, folder)
            own = own.with_component(delta.filled(encoder, files.tokenizer(), files.matrix))
    return replace(
        own.with_component(counts.generative),
        trained_on=counts.trained_on,
        segmenter=Segmenter(**orjson.loads(splitter)),
        origin=own.origin | {"card": {"name": name, **cards()[name]}},
    )


def _cached(path: Path, device: str) -> ModelContents | None:
    with suppress(OSError, ModelError):
        return read_model(path, path.name, device)
    return None


def ready_contents(name: str, device: str, folder: StrPath | None = None) -> ModelContents:
    """Of processes that start together, one builds the file and the rest wait for it. A damaged
    file is built again. Where the cache cannot be written, the model is built for each use."""
    path = cached_path(name)
    if found := _cached(path, device):
        return found
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_name("lock")))
        if found := _cached(path, device):
            return found
        data = model_bytes(packaged_contents(name, True, folder))
        try:
            with write_whole(path, compress=False) as file:
                file.write(data)
        except TdsError as error:
            notice(f"{error}, so each use will build it again; TDS_CACHE names another folder")
    return read_model(io.BytesIO(data), name, device)
