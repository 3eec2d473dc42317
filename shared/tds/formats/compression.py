"""The compression that a file's name asks for."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

_WRITERS: dict[str, Callable[..., Any]] = {
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, fileobj=stream, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
    ".zst": zstd.ZstdFile,
}
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    ".bz2": bz2.BZ2Decompressor,
    ".xz": lzma.LZMADecompressor,
    ".zst": zstd.ZstdDecompressor,
}
COMPRESSIONS = frozenset(_WRITERS)
DAMAGE = OSError, EOFError, lzma.LZMAError, zlib.error, zstd.ZstdError
"""What reading a file can raise."""


class _Streams(io.RawIOBase):
    """Compressed streams end to end. `LZMAFile` and `BZ2File` stop without a word at padding, or
    at a damaged stream after the first."""

    def __init__(self, file: IO[bytes], start: Callable[[], Any]) -> None:
        self._file, self._start, self._stream = file, start, start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            data = b""
            if self._stream.eof:
                data = self._stream.unused_data
                while not (data := data.lstrip(b"\0")):
                    if not (data := self._file.read(io.DEFAULT_BUFFER_SIZE)):
                        return 0
                self._stream = self._start()
            elif self._stream.needs_input and not (data := self._file.read(io.DEFAULT_BUFFER_SIZE)):
                raise EOFError("the compressed data is cut short")
            if plain := self._stream.decompress(data, len(buffer)):
                buffer[: len(plain)] = plain
                return len(plain)


def decompressed(file: IO[bytes], path: str | os.PathLike[str]) -> Any:
    """A file's plain bytes, all of them or an error."""
    suffix = Path(path).suffix.lower()
    if suffix in _DECOMPRESSORS:
        return io.BufferedReader(_Streams(file, _DECOMPRESSORS[suffix]))
    return _WRITERS[suffix](file, "rb") if suffix in _WRITERS else file


def compressing(file: IO[bytes], path: str | os.PathLike[str]) -> IO[bytes]:
    """What to write to, so that a file gets its name's compression."""
    writer = _WRITERS.get(Path(path).suffix.lower())
    return writer(file, "wb") if writer else file
