"""Running a plan into files."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tds.core.errors import TdsError, notice
from tds.formats.files import expand_folders, file_hash, is_pipe
from tds.formats.paths import check_outputs
from tds.formats.registry import PARSE_OUTPUTS, output_format
from tds.formats.tables import json_text
from tds.formats.writing import is_folder, write_together

from .folder import Folder, output_name
from .options import OutputPaths
from .plan import Plan
from .sources import Source
from .totals import Totals
from .writing import Result, numbered

if TYPE_CHECKING:
    from tds.ranking.scoring.scorers import Scorers

    from .runner import Runner

_FOLLOWING_PAUSE = 0.2
Report = dict[str, Any]


def format_of(paths: OutputPaths, to: str | None) -> str:
    """That of the chosen trees. A name that promises what its file would not hold is refused."""
    output_format(paths.report, None, "json")
    for path in paths.ranked, paths.lists:
        output_format(path, None, "jsonl")
    if paths.suffix and "/" in paths.suffix:
        raise TdsError("--suffix cannot have a / in it")
    named = paths.suffix and f"*.{paths.suffix.removeprefix('.')}"
    return output_format(named if is_folder(paths.output) else paths.output, to, *PARSE_OUTPUTS)


@contextmanager
def writing_results(
    plan: Plan, paths: OutputPaths, follow: bool = False, folder: Folder | None = None
) -> Iterator[Callable[[Iterable[Result]], Report]]:
    """Open every file, so that one which cannot be written is found before the work. They appear
    only if the block ends well, or with `follow` trees and lists are written as they come."""
    places = [None, *paths.taken[1:]] if folder else paths.taken
    growing = [path for path in places if follow and path != paths.report]
    with folder or nullcontext(), write_together(places, growing=growing) as files:
        trees, report, ranked, lists = files

        def write(results: Iterable[Result]) -> Report:
            totals, results = Totals(plan), numbered(results, plan, folder is not None)
            for result in folder.written(results) if folder else results:
                totals.add(result)
                written = result.trees, result.ranked, result.lists
                for file, lines in zip((trees, ranked, lists), written, strict=True):
                    if file:
                        file.write("".join(f"{line}\n" for line in lines).encode())
                    if file and follow:
                        file.flush()
            if report:
                report.write(json_text(totals.report()))
            return totals.report()

        yield write


def run_to_files(
    plan: Plan, scorers: "Scorers", source: Source, runner: "Runner", paths: OutputPaths
) -> Report:
    """Run a plan, write its outputs, and give its report."""
    inputs, folder = [*source.paths, *source.gold, *source.others], None
    plan = replace(plan, by_file=source.is_corpus or (is_folder(paths.output) and not plan.members))
    if plan.by_file and is_folder(paths.output):
        folder = _folder(plan, scorers, source, paths)
        check_outputs(inputs, [*paths.taken[1:], *map(folder.place, source.names.values())])
        source.kept, source.goes_on = folder.is_kept, not source.gold
    source.pause = _FOLLOWING_PAUSE if source.is_followed else source.pause
    with ExitStack() as stack:
        outputs = stack.enter_context(ExitStack())
        write = outputs.enter_context(writing_results(plan, paths, source.is_followed, folder))
        report = write(stack.enter_context(runner.results(plan, scorers, source)))
        outputs.close()  # A runner may drop its results only once they are safe.
    if folder and folder.kept:
        notice(f"{len(folder.kept):,} file(s) that an earlier run had finished were kept")
    return report


def _folder(plan: Plan, scorers: "Scorers", source: Source, paths: OutputPaths) -> Folder:
    folder, sources = paths.output or "", dict[str, str]()
    if source.is_pipe:
        raise TdsError(f"{folder} is a folder, so the input must be files or folders that exist")
    for file in source.files:
        if file.name in sources:
            both = f"{sources[file.name]} and {file.source}"
            raise TdsError(f"{both} have the same name, so they cannot share one output folder")
        sources[file.name] = file.source
    for given in filter(os.path.isdir, [*source.paths, *source.gold]):
        if Path(folder).resolve().is_relative_to(Path(given).resolve()):
            raise TdsError(
                f"{folder} lies inside the input {os.fspath(given)}; write somewhere else"
            )
    # Nothing can tell what else a plug-in's code reads, so its results are never kept.
    can_go_on = not (any(map(is_pipe, source.gold)) or scorers.plugin_names(plan.scorers))
    outputs = {name: output_name(name, paths.suffix, plan.to) for name in sources}
    return Folder(
        folder, outputs, source.left_out, _key(plan, scorers, source) if can_go_on else None
    )


def model_hash(scorers: "Scorers") -> str:
    """What tells their model from any other."""
    from tds.ranking.scoring.archive import content_hash
    from tds.ranking.scoring.model_file import model_in_pieces

    return content_hash(model_in_pieces(scorers.contents)[0] if scorers.contents else b"")


def _key(plan: Plan, scorers: "Scorers", source: Source) -> Callable[[str], str]:
    from tds.core.digests import digest
    from tds.core.runtime_kind import runtime_kind
    from tds.ranking.scoring.encoder.component import Encoder

    has_encoder = scorers.contents and scorers.contents.component(Encoder)
    in_step = expand_folders([*source.gold, *source.paths]) if source.gold else ()
    runtime = runtime_kind(plan.device) if has_encoder else ""
    made_of = [plan, source.reading, source.text, model_hash(scorers), runtime]
    settings = digest([*made_of, *map(file_hash, in_step)])
    files = {f.name: f for f in source.files}
    return lambda name: digest([settings, name, files[name].source, file_hash(files[name].path)])
