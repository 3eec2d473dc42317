"""Bringing a store up to date with some files: only what is new or changed is parsed."""

import hashlib
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import orjson

from tds.core.errors import InputError
from tds.formats.files import StrPath, expand_folders, file_hash, is_pipe, source_name
from tds.formats.registry import TextOptions
from tds.formats.store.writing import Known, Stored, Writer, own_files, writing
from tds.formats.text_files import file_passages
from tds.questions.answers import Answer, completed
from tds.questions.kinds import Keep
from tds.ranking.scoring.scorers import Scorers
from tds.syntax.sentence import by_document
from tds.text.passages import Passage

from .asking import answers_of
from .outputs import model_hash
from .plan import Plan
from .runner import Runner
from .sources import Source


class _File(NamedTuple):
    """`digest` is of its bytes and of how they are read. `old` are its stored documents."""

    id: int
    source: str
    digest: str | None
    old: list[Known]


class _Step(NamedTuple):
    """A document that is on its way, or else the end of a file with those that have `moved`."""

    file: _File
    document: Known | None
    moved: list[Known]


def _how(options: TextOptions) -> bytes:
    return orjson.dumps(vars(options) | {"skip_bad": False, "line_breaks": options.breaks})


def _digest(passages: Sequence[Passage], breaks: str) -> bytes:
    own = [breaks, passages[0].meta, *([each.before, each.text, each.after] for each in passages)]
    return hashlib.blake2b(orjson.dumps(own), digest_size=12).digest()


def _record_id(meta: Any) -> str | None:
    fields = meta.items() if isinstance(meta, dict) else ()
    return next((str(v) for k, v in fields if k.lower() == "id" and v not in (None, "")), None)


def _identity(document: Known) -> object:
    return _record_id(document.meta) or (document.number, orjson.dumps(document.meta))


def _paired(old: list[Known], new: list[Known], is_piped: bool) -> list[Known | None]:
    """For each document of a file, the stored one that it is. Equal ones are paired first. A
    changed one is known by being the file's whole text, by its record's `id`, or in a file that is
    mostly as it was by its number and its other fields. Any other is new, and the stored ones that
    are left over stay."""
    waiting = dict[bytes, deque[Known]]()
    for each in old:
        waiting.setdefault(each.digest, deque()).append(each)
    found = [own.popleft() if (own := waiting.get(each.digest)) else None for each in new]
    left = [each for own in waiting.values() for each in own]
    is_edited = not is_piped and (2 * len(left) < len(old) or old[0].meta is None)
    keyed = {_identity(each): each for each in left}
    for place, each in enumerate(new):
        if found[place] is None and (is_edited or _record_id(each.meta)):
            found[place] = keyed.pop(_identity(each), None)
    return found


class _Update:
    """`passages` may run in another thread than `write`, so it only leaves `_steps` for that."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._steps = writer, deque[_Step]()
        self.files: dict[str, _File] = {}
        self.counts = Counter(new=0, changed=0, unchanged=0)

    def passages(self, path: StrPath, options: TextOptions, _: bool) -> Iterator[Passage]:
        """Those of a file's new and changed documents."""
        file, moved = self.files[source_name(path)], []

        def read() -> Iterator[list[Passage]]:
            return map(list, by_document(file_passages(path, options, True), lambda p: p.is_first))

        def known(documents: Iterable[list[Passage]]) -> Iterator[tuple[Known, list[Passage]]]:
            first = 1 + max((each.number for each in file.old), default=0) * is_pipe(path)
            for number, own in enumerate(documents, first):
                yield Known(None, number, _digest(own, options.breaks), own[0].meta), own

        documents: Iterable[list[Passage]] = list(read()) if file.old and is_pipe(path) else read()
        new = (
            [each for each, _ in known(documents if is_pipe(path) else read())] if file.old else []
        )
        pairs = iter(_paired(file.old, new, is_pipe(path)) if new else ())
        for document, own in known(documents):
            if (old := next(pairs, None)) and old.digest == document.digest:
                self.counts["unchanged"] += 1
                is_moved = old.number != document.number and not is_pipe(path)
                moved += [old._replace(number=document.number)] if is_moved else []
                continue
            self.counts["changed" if old else "new"] += 1
            self._steps.append(_Step(file, document._replace(id=old.id if old else None), []))
            yield from [*own[:-1], own[-1]._replace(after=own[-1].after or "")]
        self._steps.append(_Step(file, None, moved))

    def _end_files(self) -> None:
        while self._steps and self._steps[0].document is None:
            file, _, moved = self._steps.popleft()
            self._writer.end_file(file.id, file.source, file.digest, moved)

    def write(self, answers: Iterable[Answer]) -> None:
        """After a fault in the input, the whole documents before it are kept."""
        writer, is_inside = self._writer, False
        try:
            for answer in answers:
                if not is_inside:
                    self._end_files()
                    file, document, _ = self._steps.popleft()
                    assert document is not None
                    is_inside = True
                    writer.begin_document(file.id, file.source, document)
                writer.add(Stored(*answer.found[0]))
                if answer.is_last:
                    is_full, is_inside = writer.end_document(), False
                    if is_full:
                        self._end_files()
                        writer.commit()
        except InputError:
            if not is_inside:
                writer.commit()
            raise
        self._end_files()
        writer.commit()


def update_store(
    store: StrPath,
    paths: Sequence[StrPath],
    options: TextOptions,
    plan: Plan,
    scorers: Scorers,
    runner: Runner,
) -> dict[str, int]:
    """How many documents were `new`, `changed` and `unchanged`, and how many `others` it has."""
    own, folder = own_files(store), os.path.dirname(os.path.realpath(store))
    real = {os.path.realpath(each): each for each in expand_folders(paths)}
    inputs = {
        source_name(path if is_pipe(path) else os.path.relpath(place, folder)): path
        for place, path in real.items()
        if place not in own
    }
    hashes = [None if is_pipe(path) else file_hash(path) for path in inputs.values()]
    parser = orjson.dumps(
        [model_hash(scorers), plan.scorers, plan.ks, plan.aim, plan.fuse]
    ).decode()
    with writing(store) as writer:
        writer.tidy()
        if writer.fact("parser", parser) != parser:
            cause = "another model, or other settings of it, made this store; name a new one"
            raise InputError(cause, source_name(store))
        update, changed = _Update(writer), []
        for path, content, (id, stored) in zip(
            inputs.values(), hashes, writer.files([*inputs]), strict=True
        ):
            digest = content and hashlib.sha256(content.encode() + _how(options)).hexdigest()[:24]
            if digest and digest == stored:
                update.counts["unchanged"] += writer.count(id)
                writer.end_file(id, source_name(path), digest, [])
            else:
                update.files[source_name(path)] = _File(
                    id, source_name(path), digest, writer.documents(id)
                )
                changed.append(path)
        writer.commit()
        if changed:
            source = Source(changed, text=options, passages=update.passages)
            with runner.results(replace(plan, question=Keep()), scorers, source) as results:
                update.write(completed(Keep(), answers_of(results)))
        writer.erase_dropped()
        writer.commit()
        return {**update.counts, "others": writer.count() - update.counts.total()}
