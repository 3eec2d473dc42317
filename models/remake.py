"""`make models`: the ready model `en`, from `en-large` and public data.

With the argument `en-large`, that is first trained anew too.

Each step leaves a file in build/ready and is passed over if that is there, and a training or the
labelling goes on from where it was killed. The steps that package a model write into the source, so
this must run from an editable install.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from pathlib import Path

from annotated import read_annotated
from antecedents import train_ranker
from guidelines import read_normalised
from names import with_names
from nltk import Tree
from package import package, record_figures
from variants import gapping, variants

import tds
from tds.formats.files import read_lines
from tds.formats.writing import write_whole
from tds.ranking.scoring.model import Model, contents_of
from tds.ranking.scoring.ready.catalogue import cards

WORK = Path("build/ready")
GOLD = WORK / "gold"
_WORDS_A_PART = 40_000
_TEACHER = "--layers 18 --adapters --epochs 3 --learning-rate 4e-4 --batch-size 800"
_STUDENT = "--layers 3 --freeze-embeddings --epochs 4 --silver-ratio 10 --learning-rate 5e-4"


def _tds(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "tds_services", *map(str, arguments)], check=True)


def _step(name: str, work: Callable[[], object]) -> None:
    if not (done := WORK / f"{name}.done").exists():
        print(f"== {name}", flush=True)
        work()
        done.touch()


def _write(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with write_whole(path) as file:
        file.writelines(f"{line}\n".encode() for line in lines)


def _lines(trees: Iterable[Tree]) -> Iterable[str]:
    return (tree.pformat(10**9) for tree in trees)


def write_gold(masc: Path) -> None:
    """MASC by the Penn guidelines, and the trees that are made from it by rule."""
    training: list[Tree] = []
    for part in "dev", "train":
        for path in sorted((masc / part).rglob("*.mrg")):
            trees = list(read_normalised(path))
            _write(GOLD / path.relative_to(masc), _lines(trees))
            training += trees if part == "train" else []
    _write(GOLD / "train/variants.mrg", _lines(variants(training)))
    _write(GOLD / "gapping.mrg", _lines(gapping(training)))


def _raw_texts(data: Path) -> Iterator[tuple[str, Iterable[str]]]:
    """Each one's name and lines. The corpora of names are among them, since they are rich in
    those."""
    for path in sorted((data / "text").glob("*.txt.xz")):
        yield path.name.split(".")[0], (line for _, line in read_lines(path))
    for corpus in "masc", "social", "gum":
        documents = read_annotated(data / "entities", "train", corpus)
        yield corpus, (line for each in documents for line in [*each.text.splitlines(), ""])


def write_parts(data: Path) -> None:
    """The raw text in small files of whole paragraphs, so that a kill loses little."""
    for name, lines in _raw_texts(data):
        held, words, numbers = list[str](), 0, count(1)
        for line in lines:
            held.append(line)
            words += len(line.split())
            if not line and words > _WORDS_A_PART:
                _write(WORK / "text" / f"{name}-{next(numbers):02}.txt", held)
                held, words = [], 0
        _write(WORK / "text" / f"{name}-{next(numbers):02}.txt", held)


def _train(name: str, *options: object) -> None:
    _tds("train", GOLD / "train", "--dev", GOLD / "dev", "-o", WORK / f"{name}.model", *options)


def _ship(name: str, trained: str, data: Path) -> None:
    package(name, WORK / f"{trained}.model", GOLD)
    record_figures(name, GOLD / "dev", data / "mctb")


def _add_names(data: Path) -> None:
    teacher = contents_of(tds.load_model(WORK / "teacher.model"))
    Model(with_names(teacher, data / "entities")).save(WORK / "named.model")


def main() -> None:
    if not os.environ.get("TDS_DATA"):
        sys.exit("set TDS_DATA to the folder that docs/development.md describes")
    data, silver = Path(os.environ["TDS_DATA"]), WORK / "silver"
    small, large = (cards()[name]["encoder"]["name"] for name in ("en", "en-large"))
    taught = GOLD / "gapping.mrg", "--silver", silver, "--min-confidence", 0
    labelling = "parse", WORK / "text", "-m", "en-large", "-o", f"{silver}/"
    WORK.mkdir(parents=True, exist_ok=True)
    _step("gold", lambda: write_gold(data / "masc"))
    _step("text", lambda: write_parts(data))
    if "en-large" in sys.argv:
        _step("teacher", lambda: _train("teacher", "--encoder", large, *_TEACHER.split()))
        _step("names", lambda: _add_names(data))
        _step("en-large", lambda: _ship("en-large", "named", data))
    _step("silver", lambda: _tds(*labelling, "--suffix", ".jsonl.zst", "-k", 1))
    _step("student", lambda: _train("student", *taught, "--encoder", small, *_STUDENT.split()))
    _step("en", lambda: _ship("en", "student", data))
    _step("ranker", lambda: train_ranker("en", data / "entities"))


if __name__ == "__main__":
    main()
