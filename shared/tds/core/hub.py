"""Fetching from the Hugging Face hub."""

import os
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def _refusal(error: BaseException | None) -> int | None:
    """The status 401 or 403, if that is what an error came of."""
    while error is not None:
        if (status := getattr(getattr(error, "response", None), "status_code", None)) in (401, 403):
            return int(status)
        error = error.__cause__ or error.__context__
    return None


def from_hub(fetch: Callable[[bool | None], T]) -> T:
    """`fetch` takes the hub client's `token`. A stale one is refused even for a public model, so
    the fetch is then tried with none."""
    from huggingface_hub import get_token

    try:
        return fetch(None)
    except Exception as error:
        if not (_refusal(error) and get_token()):
            raise
    return fetch(False)


def why_not_fetched(error: Exception) -> str:
    """The cause, for a message."""
    from huggingface_hub import constants

    if status := _refusal(error):
        return f"the hub or a proxy refused it ({status}); check HF_TOKEN and HF_ENDPOINT"
    for name in "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE":
        if (path := os.environ.get(name)) and not os.path.exists(path):
            return f"{name} names {path}, which does not exist"
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        return f"{error.strerror} in {constants.HF_HUB_CACHE}; HF_HOME names another place"
    return str(error.__cause__ or error).partition("\n")[0][:200].rstrip(".")
