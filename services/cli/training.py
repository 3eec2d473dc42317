"""`tds train` and `tds tune`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tds.formats.files import is_stream, write_whole
from tds.trees.errors import InputError

from . import options as o
from .terminal import progress, say, warn

if TYPE_CHECKING:
    from tds.scoring.contents import Contents
    from tds.training.progress import Progress

ModelOutput = Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="Write it here.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the order of training.")]


class Features(StrEnum):
    all = "all"
    linear = "linear"
    tds = "tds"
    phrase = "phrase"
    dense = "dense"


class TrainingDevice(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


@contextmanager
def _reporting(steps_in_log: bool) -> Iterator["Progress"]:
    from tds.training.progress import Progress

    from ..protocol.memory import prepare_for_batches

    prepare_for_batches()
    with progress(steps_in_log) as report:
        yield Progress(report, say, warn)


def train(
    treebanks: o.Treebanks,
    output: ModelOutput,
    tune: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="KBEST GOLD", help="Also fit the tuned scorer to these lists."),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="Fine-tune this BERT- or RoBERTa-like encoder, for reranking and parsing.",
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="The encoder's passes.  [default: by its size]"),
    ] = None,
    device: Annotated[
        TrainingDevice, typer.Option(help="Where the encoder is trained; auto takes a GPU if any.")
    ] = TrainingDevice.auto,
    format: o.Format = None,
    features: Annotated[
        Features, typer.Option(help="Tune only some features, for an ablation.")
    ] = Features.all,
    seed: Seed = 0,
) -> None:
    """Train a model on a treebank.

    The tuning lists may cover the treebank's own sentences: each fifth of them is then scored by
    a generative model that was trained without it. If a training with --encoder is killed, the
    same command goes on from the folder MODEL.checkpoint.

    \b
    Examples:
      tds train treebank/ -o my.model --encoder sentence-transformers/all-MiniLM-L6-v2
      tds train treebank/ -o my.model --tune train.50best.xz train.gold.mrg
    """
    from tds.formats.kbest.reading import read_lists
    from tds.formats.treebank import read_tree_texts
    from tds.scoring.model_file import model_bytes
    from tds.training.checkpoints import Checkpoints
    from tds.training.settings import TrainingSettings
    from tds.training.train import train_model

    if not tune and (format or features != Features.all):
        raise InputError("--format and --features are about tuning; add --tune KBEST GOLD")
    if encoder is None and (epochs or device != TrainingDevice.auto):
        raise InputError("--epochs and --device are about the encoder; add --encoder NAME")
    o.check_outputs([*treebanks, *(tune or ())], [output])
    tuning = tune and (read_lists(tune[0], format), read_tree_texts([tune[1]]))
    settings = TrainingSettings(features.value, seed, encoder, epochs, device.value)
    folder = Path(f"{output}.checkpoint") if encoder and not is_stream(output) else None
    with write_whole(output, compress=False) as file, _reporting(bool(tune or encoder)) as told:
        contents = train_model(read_tree_texts(treebanks), tuning, settings, told, folder)
        file.write(model_bytes(contents))
    Checkpoints(folder, told).clear()
    say(f"trained on {contents.sentences:,} sentences")
    _summarise(contents)


def tune(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A file from `tds train`.")],
    kbest: Annotated[str, typer.Argument(metavar="KBEST", help="The parser's lists.")],
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="Their gold trees.")],
    output: ModelOutput,
    format: o.Format = None,
    device: o.Device = None,
    seed: Seed = 0,
) -> None:
    """Fit a model to another parser's lists, with no treebank.

    A few hundred lists are enough. Those of sentences that the model was trained on are left out.

    \b
    Example:
      tds tune my.model dev.berkeley.kbest dev.mrg -o berkeley.model
    """
    from tds.formats.kbest.reading import read_lists
    from tds.formats.treebank import read_tree_texts
    from tds.scoring.model import contents_of, load_model
    from tds.scoring.model_file import model_bytes
    from tds.training.retuning import retune

    o.check_outputs([model, kbest, gold], [output])
    contents = contents_of(load_model(model, device=device or "cpu"))
    with write_whole(output, compress=False) as file, _reporting(True) as told:
        contents = retune(contents, read_lists(kbest, format), read_tree_texts([gold]), seed, told)
        file.write(model_bytes(contents))
    _summarise(contents)


def _summarise(contents: "Contents") -> None:
    picked = contents.tuning
    if "features" in picked:
        say(
            f"tuned {picked['features']:,} features on {picked['lists']:,} lists, of which "
            f"{picked['lists_in_treebank']:,} are in the treebank"
        )
    for prefix, title in ("", "reranking"), ("parse_", "parsing"):
        if (f1 := picked.get(f"{prefix}held_out_f1")) is not None:
            fused = picked.get(f"{prefix}held_out_fused_f1")
            say(
                f"{title}: held-out F1 {f1:.2f}{f', fused {fused:.2f}' if fused else ''}, against "
                f"{picked[f'{prefix}held_out_first_best_f1']:.2f} for the first-best"
            )
