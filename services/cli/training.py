"""`tds train` and `tds tune`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tds.core.errors import InputError
from tds.formats.files import encoded, expand_folders, file_hash, is_pipe, source_name
from tds.formats.paths import check_outputs
from tds.formats.writing import is_stream, write_whole
from tds.pipeline.options import ListOptions, ScoringOptions, model_file
from tds.pipeline.sources import Source
from tds.training.loglinear.ablations import ABLATIONS
from tds.training.settings import DEVICES, TrainingSettings

from . import options as o
from .flags import REQUIRED, argument, flag, group
from .terminal import progress, say

if TYPE_CHECKING:
    from tds.ranking.scoring.contents import ModelContents
    from tds.ranking.scoring.plugin_score import PluginScore
    from tds.training.generative.folds import TuningExample
    from tds.training.progress import Progress

_OUTPUT = flag("--output -o MODEL", "Write it here.", REQUIRED)
_COMPONENTS = flag("NAME", "Tune this plug-in's score in. Repeat it.")
_SEED = flag("N", "Seeds the order of training.", 0, within=(0, None))
_SETTINGS = group(
    "plugins base",
    features=flag("", "Tune only some features, for an ablation.", among=[*ABLATIONS]),
    seed=_SEED,
    encoder=flag(
        "NAME_OR_FOLDER", "Fine-tune this BERT- or RoBERTa-like encoder, for reranking and parsing."
    ),
    epochs=flag("N", "The encoder's passes.  [default: by its size]", within=(1, 1000)),
    device=flag("", "Where the encoder is trained; auto takes a GPU if any.", among=DEVICES),
    layers=flag("N", "Keep only the encoder's first N layers.", within=(1, None)),
    adapters=flag("", "Freeze the encoder, and train low-rank adapters."),
    freeze_embeddings=flag("", "Leave the word pieces' vectors as they are."),
    learning_rate=flag("", "The encoder's peak rate.  [default: by its size]", within=(None, 1)),
    batch_size=flag("PIECES", "Word pieces in a step.", within=(1, None)),
    silver=flag(
        "PARSED", "Also learn from what `parse --to tds` wrote. Repeat it.", kind=list[str]
    ),
    min_confidence=flag("", "That of a silver sentence.", within=(0, 1)),
    silver_ratio=flag("", "Steps on silver for each step on gold.", within=(None, 1000)),
)


@contextmanager
def _reporting(steps_in_log: bool) -> Iterator["Progress"]:
    from tds.pipeline.memory import prepare_for_batches
    from tds.training.progress import Progress

    prepare_for_batches()
    with progress(steps_in_log) as report:
        yield Progress(report, say)


def train(
    *,
    treebanks: list[str],
    output: str = _OUTPUT,
    tune: tuple[str, str] | None = flag(
        "KBEST GOLD", "Also fit the tuned scorer to these lists. Repeat it."
    ),
    component: list[str] | None = _COMPONENTS,
    options: dict[str, str] | None,
    files: dict[str, str] | None,
    reading: ListOptions,
    base: str | None = flag("--from MODEL", "Go on training this parser instead."),
    dev: list[str] | None = flag(
        "TREES", "Pick the epoch and weights on these. Repeat it.  [default: a held-out sample]"
    ),
    settings: TrainingSettings = _SETTINGS,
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
    from tds.ranking.scoring.model import contents_of, load_model
    from tds.ranking.scoring.model_file import model_bytes
    from tds.training.checkpoints import Checkpoints
    from tds.training.train import train_model

    neural = settings.encoder is not None or base is not None
    if not tune and (reading.format or settings.features != "all"):
        raise InputError("--format and --features are about tuning; add --tune KBEST GOLD")
    if not neural and (settings.epochs or settings.device != "auto"):
        raise InputError("--epochs and --device are about the encoder; add --encoder NAME")
    pairs: Any = tune or []  # It may be repeated.
    inputs = {"treebank": treebanks, "tuning": [*chain(*pairs)], "dev": dev or []}
    inputs |= {"silver": [*map(str, settings.silver)], "base": ScoringOptions(base).paths}
    check_outputs(chain(*inputs.values(), (files or {}).values()), [output])
    tuning = _examples(pairs, reading) if pairs else None
    settings = replace(settings, plugins=_plugins(component, options, files))
    settings = replace(settings, base=None if base is None else contents_of(load_model(base)))
    trees = read_tree_texts(encoded(treebanks, reading.encoding))
    dev_trees = read_tree_texts(encoded(dev, reading.encoding)) if dev else None
    folder = Path(f"{output}.checkpoint") if neural and not is_stream(output) else None
    with write_whole(output, compress=False) as out, _reporting(bool(tune or neural)) as reporter:
        contents = train_model(trees, tuning, settings, reporter, folder, dev_trees)
        out.write(model_bytes(_with_files(contents, inputs)))
    Checkpoints(folder, reporter).clear()
    say(f"trained on {contents.sentences:,} sentences")
    _summarise(contents)


def tune(
    *,
    model: str = o.MODEL,
    kbest: str = argument("KBEST", "The parser's lists."),
    gold: str = argument("GOLD", "Their gold trees."),
    output: str = _OUTPUT,
    component: list[str] | None = _COMPONENTS,
    options: dict[str, str] | None,
    files: dict[str, str] | None,
    reading: ListOptions,
    device: str | None,
    seed: int = _SEED,
) -> None:
    """Fit a model to another parser's lists, with no treebank.

    A few hundred lists are enough. Those of sentences that the model was trained on are left out.

    \b
    Example:
      tds tune my.model dev.berkeley.kbest dev.mrg -o berkeley.model
    """
    from tds.ranking.scoring.model import contents_of, load_model
    from tds.ranking.scoring.model_file import model_bytes
    from tds.training.stacking.retuning import retune

    check_outputs([model_file(model), kbest, gold, *(files or {}).values()], [output])
    contents = contents_of(load_model(model, device=device or "cpu"))
    with write_whole(output, compress=False) as out, _reporting(True) as reporter:
        examples, plugins = _examples([(kbest, gold)], reading), _plugins(component, options, files)
        contents = retune(contents, examples, seed, reporter, plugins)
        out.write(model_bytes(_with_files(contents, {"retuning": [kbest, gold]})))
    _summarise(contents)


def _examples(pairs: list[tuple[str, str]], reading: ListOptions) -> Iterator["TuningExample"]:
    """Each file of lists is checked against its own gold."""
    sources = [Source([lists], [gold], reading) for lists, gold in pairs]
    return ((kbest, tree) for source in sources for kbest, tree in source.lists(None) if tree)


def _plugins(
    names: list[str] | None, options: dict[str, str] | None, files: dict[str, str] | None
) -> tuple["PluginScore", ...]:
    from tds.ranking.scoring.plugin_score import PluginScore
    from tds.ranking.scoring.plugin_setup import PluginSetup

    from .execution import import_classes

    setup = PluginSetup.of(options, files)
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
