"""Telling whether two runs were given the same things."""

import hashlib
from collections.abc import Iterable

import orjson

from tds.version import __version__


def digest(items: Iterable[object]) -> str:
    """A name for all that some work depends on, this release included."""
    summed = hashlib.sha256(__version__.encode())
    for item in items:
        summed.update(orjson.dumps(item))
    return summed.hexdigest()[:16]
