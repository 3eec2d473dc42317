"""The zip archives that Word and Excel write."""

import zipfile
from typing import IO

from tds.core.errors import InputError

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def check_archive(file: IO[bytes], limit: int, source: str) -> None:
    """Refuse one whose parts unpack past so many bytes, pictures aside. No part is ever unpacked
    past the size that it declares."""
    if file.read(4) == _COMPOUND_FILE:
        cause = "it is locked with a password, or is in Office's old format; save a plain copy"
        raise InputError(cause, source)
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    pictures = sum(part.file_size for part in parts if "/media/" in part.filename)
    if sum(part.file_size for part in parts) - pictures > limit or pictures > 10 * limit:
        raise InputError(f"it unpacks past the limit of {limit // 10**6:,} MB", source)
    file.seek(0)
