"""What a plug-in is given besides the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tds.core.errors import InputError
from tds.core.limits import MAX_PLUGIN_FILE_BYTES
from tds.formats.files import StrPath, source_name


@dataclass(frozen=True, eq=False)
class PluginSetup:
    """`options` and `files` are data. `classes` are scorers that the user gave in this process,
    by name; no message or model can put one there."""

    options: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    classes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, options: Mapping[str, object] | None, files: Mapping[str, StrPath] | None
    ) -> "PluginSetup":
        """Read the files."""
        texts = {str(key): str(value) for key, value in (options or {}).items()}
        return cls(texts, {str(key): _read(path) for key, path in (files or {}).items()})


def _read(path: StrPath) -> bytes:
    try:
        if Path(path).stat().st_size > MAX_PLUGIN_FILE_BYTES:
            cause = f"a plug-in's file is past the limit of {MAX_PLUGIN_FILE_BYTES:,} bytes"
            raise InputError(cause, source_name(path))
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}", source_name(path)) from None


def installed() -> dict[str, Any]:
    """The entry points of the plug-ins that this Python has, in the order of their names."""
    from importlib.metadata import entry_points

    found = entry_points(group="tds.scorers")
    return {name: found[name] for name in sorted(found.names)}
