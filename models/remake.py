"""`make models`: the ready models, from public data. Run it again to go on after a kill.

Each step leaves a file in build/ready, and is passed over if that is there. The last ones write the
package's own files, so this must run from an editable install.
"""

import os
import random
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from package import package, record_figures

from tds.formats.files import read_lines
from tds.formats.writing import write_whole
from tds.scoring.ready.catalogue import cards

WORK = Path("build/ready")
TDS = [sys.executable, "-m", "tds_services"]
SILVER_WORDS = {
    "novels": 300_000, "speeches": 150_000, "non-fiction": 150_000, "government": 120_000,
    "travel": 120_000, "science": 60_000,
}  # fmt: skip
"""Novels have the most, since only they have much dialogue."""


def tds(*arguments, **options):
    return subprocess.run([*TDS, *map(str, arguments)], check=True, **options)


def train(masc, name, *options):
    if not (path := WORK / name).exists():
        tds("train", masc / "train", "--dev", masc / "dev", "-o", path, *options)
    return path


def sample_text(folder):
    """Whole paragraphs of each genre, drawn at random."""
    if not (path := WORK / "sample.txt").exists():
        with write_whole(path) as file:
            for genre, wanted in SILVER_WORDS.items():
                lines = read_lines(folder / f"{genre}.txt.xz", verbatim=True)
                paragraphs = "\n".join(line.strip() for _, line in lines).split("\n\n")
                random.Random(0).shuffle(paragraphs)
                while wanted > 0 and paragraphs:
                    wanted -= len(words := paragraphs.pop().split())
                    file.write(f"{' '.join(words)}\n\n".encode())
    return path


@contextmanager
def workers():
    """A parser for each core, and a Redis that keeps its runs on disk."""
    options = "--parsers", os.cpu_count(), "--data", WORK / "redis", "--port", 0
    with open(WORK / "workers.log", "ab") as log:
        up = subprocess.Popen([*TDS, "up", *map(str, options)], stdout=subprocess.PIPE, stderr=log)
    try:
        if not (line := up.stdout.readline()):
            sys.exit(f"the workers did not start; see {log.name}")
        yield "--redis", line.split()[1].decode()
    finally:
        up.terminate()
        up.wait()


def label(text, teacher):
    """The teacher's trees."""
    if not (path := WORK / "silver.jsonl").exists():
        with workers() as redis:
            if not (kept := WORK / "run").exists():
                job = "submit", text, "--text", "-m", teacher, "--to", "tds", "--keep-function-tags"
                kept.write_bytes(tds(*job, *redis, stdout=subprocess.PIPE).stdout)
            run, start = kept.read_text().strip(), time.monotonic()
            tds("fetch", run, "--wait", "-o", path, *redis)
            print(f"Waited {time.monotonic() - start:.0f} s for the workers", flush=True)
            tds("status", run, *redis)
    return path


def main():
    if not os.environ.get("TDS_DATA"):
        sys.exit("set TDS_DATA to the folder that docs/development.md describes")
    data = Path(os.environ["TDS_DATA"])
    masc, (small, large) = (
        data / "masc",
        (cards()[n]["encoder"]["name"] for n in ("en", "en-large")),
    )
    WORK.mkdir(parents=True, exist_ok=True)
    teacher = train(masc, "teacher.model", "--encoder", large, "--adapters", "--epochs", 1)
    silver = label(sample_text(data / "text"), teacher)
    frozen = "--freeze-embeddings"
    gold = train(masc, "gold.model", "--encoder", small, "--layers", 4, frozen, "--epochs", 2)
    mix = "--silver", silver, "--silver-ratio", 3, "--min-confidence", 0.8
    rest = frozen, "--learning-rate", 4e-4, "--epochs", 1
    package("en", train(masc, "student.model", "--from", gold, *mix, *rest), masc)
    package("en-large", teacher, masc)
    for name in cards():
        record_figures(name, data)


if __name__ == "__main__":
    main()
