"""`tds train` and `tds tune`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import StrEnum
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tds.core.errors import InputError
from tds.formats.files import encoded, expand_folders, file_hash, is_pipe, source_name
from tds.formats.paths import check_outputs
from tds.formats.writing import is_stream, write_whole
from tds.pipeline.options import ListOptions, model_file
from tds.pipeline.sources import Source

from . import options as o
from .effects import no_effect
from .groups import key_values
from .terminal import progress, say, warn

if TYPE_CHECKING:
    from tds.formats.kbest.lists import KBestList
    from tds.formats.treebank import TreeText
    from tds.scoring.contents import ModelContents
    from tds.scoring.plugin_score import PluginScore
    from tds.training.progress import Progress

ModelOutput = Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="Write it here.")]
Components = Annotated[
    list[str] | None,
    typer.Option("--component", metavar="NAME", help="Tune this plug-in's score in. Repeat it."),
]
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
    from tds.pipeline.memory import prepare_for_batches
    from tds.training.progress import Progress

    prepare_for_batches()
    with progress(steps_in_log) as report:
        yield Progress(report, say, warn)


def train(
    treebanks: o.Treebanks,
    *,
    output: ModelOutput,
    tune: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="KBEST GOLD", help="Also fit the tuned scorer to these lists. Repeat it."
        ),
    ] = None,
    component: Components = None,
    options: o.Options = None,
    files: o.Files = None,
    reading: ListOptions,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FOLDER",
            help="Fine-tune this BERT- or RoBERTa-like encoder, for reranking and parsing.",
        ),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Go on training this parser instead."),
    ] = None,
    dev: Annotated[
        list[str] | None,
        typer.Option(
            metavar="TREES",
            help="Pick the epoch and weights on these. Repeat it.  [default: a held-out sample]",
        ),
    ] = None,
    silver: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PARSED", help="Also learn from what `parse --to tds` wrote. Repeat it."
        ),
    ] = None,
    min_confidence: Annotated[
        float, typer.Option(min=0, max=1, help="That of a silver sentence.")
    ] = 0.9,
    silver_ratio: Annotated[
        float, typer.Option(max=1000, help="Steps on silver for each step on gold.")
    ] = 1.0,
    layers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Keep only the encoder's first N layers.")
    ] = None,
    adapters: Annotated[
        bool, typer.Option("--adapters", help="Freeze the encoder, and train low-rank adapters.")
    ] = False,
    freeze_embeddings: Annotated[
        bool,
        typer.Option("--freeze-embeddings", help="Leave the word pieces' vectors as they are."),
    ] = False,
    learning_rate: Annotated[
        float | None, typer.Option(max=1, help="The encoder's peak rate.  [default: by its size]")
    ] = None,
    batch_size: Annotated[
        int, typer.Option(min=1, metavar="PIECES", help="Word pieces in a step.")
    ] = 1000,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="The encoder's passes.  [default: by its size]"),
    ] = None,
    device: Annotated[
        TrainingDevice, typer.Option(help="Where the encoder is trained; auto takes a GPU if any.")
    ] = TrainingDevice.auto,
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
      tds train new.mrg --from en --dev new.dev.mrg -o adapted.model
      tds train treebank/ -o my.model --tune train.50best.xz train.gold.mrg
    """
    from tds.formats.treebank import read_tree_texts
    from tds.scoring.model import contents_of, load_model
    from tds.scoring.model_file import model_bytes
    from tds.training.checkpoints import Checkpoints
    from tds.training.settings import TrainingSettings
    from tds.training.train import train_model

    if not tune and (reading.format or features != Features.all):
        raise InputError("--format and --features are about tuning; add --tune KBEST GOLD")
    if encoder is None and base is None and (epochs or device != TrainingDevice.auto):
        raise InputError("--epochs and --device are about the encoder; add --encoder NAME")
    if encoder is None and base is None:
        no_effect(
            ["freeze_embeddings", "learning_rate", "batch_size"], "without --encoder or --from"
        )
    if not silver:
        no_effect(["min_confidence", "silver_ratio"], "without --silver")
    pairs: Any = tune or []  # It may be repeated.
    inputs = {
        "treebank": treebanks,
        "tuning": [*chain(*pairs)],
        "dev": dev or [],
        "silver": silver or [],
        "base": [*filter(None, [model_file(base)])],
    }
    check_outputs([*chain(*inputs.values())], [output])
    sources = [Source([a], [b], reading) for a, b in pairs]
    tuning, plugins = _examples(sources) if pairs else None, _plugins(component, options, files)
    settings = TrainingSettings(
        features,
        seed,
        encoder,
        epochs,
        device,
        plugins,
        base=None if base is None else contents_of(load_model(base)),
        layers=layers,
        adapters=adapters,
        freeze_embeddings=freeze_embeddings,
        learning_rate=learning_rate,
        batch_size=batch_size,
        silver=silver or (),
        min_confidence=min_confidence,
        silver_ratio=silver_ratio,
    )
    neural, dev_trees = (
        settings.has_encoder,
        read_tree_texts(encoded(dev, reading.encoding)) if dev else None,
    )
    folder = Path(f"{output}.checkpoint") if neural and not is_stream(output) else None
    with write_whole(output, compress=False) as out, _reporting(bool(tune or neural)) as reporter:
        contents = train_model(
            read_tree_texts(encoded(treebanks, reading.encoding)),
            tuning,
            settings,
            reporter,
            folder,
            dev_trees,
        )
        out.write(model_bytes(_with_files(contents, inputs)))
    Checkpoints(folder, reporter).clear()
    say(f"trained on {contents.sentences:,} sentences")
    _summarise(contents)


def tune(
    model: o.ModelArgument,
    kbest: Annotated[str, typer.Argument(metavar="KBEST", help="The parser's lists.")],
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="Their gold trees.")],
    *,
    output: ModelOutput,
    component: Components = None,
    options: o.Options = None,
    files: o.Files = None,
    reading: ListOptions,
    device: o.Device = None,
    seed: Seed = 0,
) -> None:
    """Fit a model to another parser's lists, with no treebank.

    A few hundred lists are enough. Those of sentences that the model was trained on are left out.

    \b
    Example:
      tds tune my.model dev.berkeley.kbest dev.mrg -o berkeley.model
    """
    from tds.scoring.model import contents_of, load_model
    from tds.scoring.model_file import model_bytes
    from tds.training.stacking.retuning import retune

    check_outputs([model_file(model), kbest, gold], [output])
    contents = contents_of(load_model(model, device=device or "cpu"))
    with write_whole(output, compress=False) as out, _reporting(True) as reporter:
        source = Source([kbest], [gold], reading)
        contents = retune(
            contents, *_examples([source]), seed, reporter, _plugins(component, options, files)
        )
        out.write(model_bytes(_with_files(contents, {"retuning": [kbest, gold]})))
    _summarise(contents)


def _examples(sources: list[Source]) -> tuple[Iterator["KBestList"], Iterator["TreeText"]]:
    """Each file of lists is checked against its own gold."""
    lists, gold = tee(chain.from_iterable(source.lists(None) for source in sources))
    return (kbest for kbest, _ in lists), (tree for _, tree in gold if tree)


def _plugins(
    names: list[str] | None, options: list[str] | None, files: list[str] | None
) -> tuple["PluginScore", ...]:
    from tds.scoring.plugin_score import PluginScore
    from tds.scoring.plugin_setup import PluginSetup

    from .execution import import_classes

    if not names:
        no_effect(["options", "files"], "without --component")
    setup = PluginSetup.of(key_values(options), key_values(files))
    import_classes(setup, names or ())
    return tuple(PluginScore(name, setup) for name in dict.fromkeys(names or ()))


def _with_files(contents: "ModelContents", paths: dict[str, list[str]]) -> "ModelContents":
    """Note what a model was made from. What came through a pipe cannot be hashed."""
    files = list(contents.origin.get("files", ()))
    for role, path in ((role, p) for role, each in paths.items() for p in expand_folders(each)):
        size, digest = (None, None) if is_pipe(path) else (os.path.getsize(path), file_hash(path))
        files.append(
            {"role": role, "name": source_name(Path(path).name), "bytes": size, "sha256": digest}
        )
    return replace(contents, origin=contents.origin | {"files": files})


def _summarise(contents: "ModelContents") -> None:
    tuning_record = contents.tuning
    for feature in (key.removesuffix(" gain") for key in tuning_record if key.endswith(" gain")):
        weight, gain = tuning_record[f"{feature} weight"], tuning_record[f"{feature} gain"]
        say(f"{feature}: weight {weight:+.4g}, held-out gain {gain:+.2f} F1")
    if "features" in tuning_record:
        say(
            f"tuned {tuning_record['features']:,} features on {tuning_record['lists']:,} lists, "
            f"of which "
            f"{tuning_record['lists_in_treebank']:,} are in the treebank"
        )
    for prefix, title in ("", "reranking"), ("parse_", "parsing"):
        if (f1 := tuning_record.get(f"{prefix}held_out_f1")) is not None:
            fused = tuning_record.get(f"{prefix}held_out_fused_f1")
            say(
                f"{title}: held-out F1 {f1:.2f}{f', fused {fused:.2f}' if fused else ''}, against "
                f"{tuning_record[f'{prefix}held_out_first_best_f1']:.2f} for the first-best"
            )
