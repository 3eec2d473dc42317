"""A ready model's pretrained encoder, from the Hugging Face hub or from a folder."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tds.core.arrays import Array
from tds.core.errors import ModelError
from tds.core.hub import from_hub, why_not_fetched
from tds.formats.files import StrPath, file_hash, source_name

from .catalogue import cards

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"


@dataclass(frozen=True)
class PretrainedFiles:
    """Files that have the hashes on a model's card. In the weights' names, `prefix` stands where
    our network has `encoder.`."""

    paths: dict[str, Path]
    prefix: str

    def tokenizer(self) -> str:
        """As JSON text."""
        return self.paths[TOKENIZER].read_text("utf-8")

    def matrix(self, name: str) -> Array:
        """By its name in our network."""
        from safetensors import safe_open

        with safe_open(self.paths[WEIGHTS], "numpy") as file:
            found: Array = file.get_tensor(self.prefix + name.removeprefix("encoder."))
        return found


def _other_ways(name: str) -> str:
    encoder = cards()[name]["encoder"]
    return (
        f"To do without the hub, put {' and '.join(encoder['files'])} of {encoder['name']} "
        f"(revision {encoder['revision']}) in a folder and run `tds models {name} --encoder "
        f"FOLDER`; or run `tds models {name} -o {name}.model` elsewhere, bring that file, and give "
        "it to -m."
    )


def _from_hub(name: str, file: str) -> Path:
    """The hub's own cache is tried first. Its client shows the progress bar."""
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    encoder = cards()[name]["encoder"]
    repository, revision, expected = encoder["name"], encoder["revision"], encoder["files"][file]
    cached = try_to_load_from_cache(repository, file, revision=revision)
    if isinstance(cached, str) and file_hash(cached) == expected["sha256"]:
        return Path(cached)
    what = f"{file} of {repository} ({expected['bytes'] / 1e6:,.1f} MB) from {constants.ENDPOINT}"
    print(f"tds: fetching {what}, once, for the model {name}", file=sys.stderr, flush=True)
    how: dict[str, Any] = {"revision": revision, "force_download": isinstance(cached, str)}
    try:
        path = Path(from_hub(lambda token: hf_hub_download(repository, file, token=token, **how)))
    except Exception as error:  # The hub's client and the libraries under it have their own kinds.
        raise ModelError(
            f"cannot fetch {what}: {why_not_fetched(error)}.\n{_other_ways(name)}"
        ) from None
    if file_hash(path) != expected["sha256"]:
        raise ModelError(f"{what} is not the file that {name} was built on.\n{_other_ways(name)}")
    return path


def _from_folder(name: str, file: str, folder: StrPath) -> Path:
    path = Path(folder, file)
    if file_hash(path) != cards()[name]["encoder"]["files"][file]["sha256"]:
        state = f"is not the file that {name} was built on" if path.is_file() else "is missing"
        raise ModelError(f"{source_name(path)} {state}.\n{_other_ways(name)}")
    return path


def pretrained_files(name: str, folder: StrPath | None = None) -> PretrainedFiles:
    """Those of a ready model."""
    encoder = cards()[name]["encoder"]
    paths = {
        file: _from_hub(name, file) if folder is None else _from_folder(name, file, folder)
        for file in encoder["files"]
    }
    return PretrainedFiles(paths, encoder["prefix"])
