"""Measuring processes, on Linux. Everything is run as the installed `tds` command."""

import lzma
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from support.processes import TDS, Cluster, environment, tds

MODELS = ("en", "en-large")
_NLTK = """
import sys, time, nltk
trees = [line for path in sys.argv[1:] for line in open(path, encoding="utf-8") if line[0] == "("]
start = time.process_time()
for tree in trees:
    try:
        nltk.Tree.fromstring(tree)
    except ValueError:
        pass
print(time.process_time() - start)
"""

_USAGE = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    """Seconds, with children's and threads' CPU included, and the largest process's megabytes."""

    wall: float
    cpu: float
    memory: float


def cost(*arguments, env=None):
    return process_cost([*TDS, *map(str, arguments)], env)


def process_cost(command, env=None):
    """Through a small process, since a child's peak memory starts from its parent's."""
    start, through = time.perf_counter(), [sys.executable, "-ISc", _USAGE]
    done = subprocess.run([*through, *command], env=environment(env), capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return Cost(time.perf_counter() - start, *map(float, done.stdout.split()))


def spacy_cost(script, *arguments):
    """`SPACY_PYTHON` names a Python that has `en_core_web_sm`, if this one does not."""
    python = os.environ.get("SPACY_PYTHON", sys.executable)
    return process_cost([python, "-I", "-c", script, *arguments])


def words_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return sum(len(path.read_text("utf-8").split()) for path in files)


def side_by_side(*arguments):
    """The mean seconds of two separate copies of a command, run at once."""
    with ThreadPoolExecutor() as threads:
        return mean(threads.map(lambda _: cost(*arguments).wall, range(2)))


@contextmanager
def one_core():
    """Keep whatever is started inside the block on one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def cluster():
    with tempfile.TemporaryDirectory() as folder, Cluster(folder, lease=None) as started:
        yield started


def medians(rows):
    return [median(column) for column in zip(*rows, strict=True)]


def nltk_seconds(*paths):
    """The CPU time of `Tree.fromstring` alone on every tree line."""
    return float(subprocess.check_output([sys.executable, "-c", _NLTK, *paths]))


def cpu_so_far(process):
    fields = Path(f"/proc/{process.popen.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def machine():
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    model = named[1] if named else platform.machine()
    cores = len(os.sched_getaffinity(0))
    version = tds("--version").stdout.strip()
    return f"{model}, {cores} cores; Python {platform.python_version()}; {version}"


class Data:
    """CRAFT's and MASC's files, with uncompressed lists and trained models kept under build/."""

    def __init__(self, models=MODELS):
        self.models = models
        if not os.environ.get("TDS_DATA"):
            sys.exit(
                "set TDS_DATA to the folder that holds craft/; docs/development.md describes it"
            )
        self.craft = Path(os.environ["TDS_DATA"], "craft")
        self.masc = self.craft.with_name("masc")
        self.folder = Path("build/bench")
        self.folder.mkdir(parents=True, exist_ok=True)
        self.gold = self.craft / "dev.gold.mrg"

    def lists(self, name="dev.50best", times=1):
        path = self.folder / f"{name}.x{times}"
        if not path.exists():
            with open(path, "wb") as plain:
                for _ in range(times):
                    with lzma.open(self.craft / f"{name}.xz") as packed:
                        shutil.copyfileobj(packed, plain)
        return path

    def text(self, times=1):
        path = self.folder / f"dev.x{times}.txt"
        path.write_bytes((self.craft / "dev.txt").read_bytes() * times)
        return path

    def unseen_text(self):
        """A folder of text that no ready model was trained on: MASC's dev, and GAP's passages of
        Wikipedia, ten to a file."""
        folder = self.folder / "unseen"
        shutil.copytree(self.masc / "dev-text", folder, dirs_exist_ok=True)
        with lzma.open(
            self.craft.parent / "entities/gap.dev.tsv.xz", "rt", encoding="utf-8"
        ) as gap:
            passages = [line.split("\t")[1] for line in gap][1:]
        for first in range(0, len(passages), 10):
            text = "\n\n".join(passages[first : first + 10])
            (folder / f"gap-{first:04}.txt").write_text(text, "utf-8")
        return folder

    def thousand_texts(self):
        """A folder of files of about a thousand words each, from every genre of raw text."""
        (folder := self.folder / "thousand").mkdir(exist_ok=True)
        paths = sorted(self.craft.with_name("text").glob("*.txt.xz"))
        genres = [iter(lzma.decompress(p.read_bytes()).decode().splitlines(True)) for p in paths]
        for number in range(1000):
            text = ""
            for line in genres[number % len(genres)]:
                if len((text := text + line).split()) > 970 and line.rstrip().endswith("."):
                    break
            (folder / f"{number:03}.txt").write_text(text, "utf-8")
        return folder

    def model(self, tuned):
        path = self.folder / f"{'tuned' if tuned else 'generative'}.model"
        if not path.exists():
            tune = ["--tune", self.craft / "train.50best.xz", self.craft / "train.gold.mrg.xz"]
            spent = cost("train", self.craft / "train", "-o", path, *tune * tuned)
            print(f"Trained {path} in {spent.wall:.0f} s and {spent.memory:.0f} MB", flush=True)
        return path


def table(title, *rows):
    print(f"\n### {title}\n")
    for row in rows[0], ["---"] + ["---:"] * (len(rows[0]) - 1), *rows[1:]:
        cells = (f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
