"""What the tests of the pinned releases share."""

import base64
import io
import json
import lzma
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from support.processes import environment

RELEASES = Path(__file__).parents[1] / "releases"


def stored(release, name):
    return json.loads(lzma.decompress((RELEASES / release / f"{name}.json.xz").read_bytes()))


LEMMA_AND_UPOS = re.compile(r"^([0-9]+\t[^\t]+\t)[^\t]+\t[^\t]+", re.MULTILINE)
GAINED = re.compile(
    r',"lemmas":\[.*?\]|,"(?:role|kind)":"[a-z-]+"|\|(?:Junction)?(?:Relation|Type)=[a-z-]+'
)


def as_pinned(output):
    """Without the fields that `releases/EXCEPTIONS.md` lists."""
    return LEMMA_AND_UPOS.sub(r"\1_\t_", GAINED.sub("", output))


def outputs_of(run, folder, *arguments, **options):
    files = {name: folder / name for name in ("output", "ranked", "report")}
    flags = (word for name, path in files.items() for word in (f"--{name}", path))
    run(*arguments, *flags, **options)
    return {name: path.read_text() for name, path in files.items()}


def restore(redis, keys):
    raw = base64.b64decode
    for key, record in keys.items():
        value = record["value"]
        if record["type"] == "hash":
            redis.hset(key, mapping={raw(field): raw(item) for field, item in value.items()})
        elif record["type"] == "list":
            redis.rpush(key, *map(raw, value))
        else:
            redis.zadd(key, {raw(member): float(score) for member, score in value.items()})


def run_program(path, folder):
    env = environment({"PYTHONPATH": str(RELEASES.parent)})
    done = subprocess.run([sys.executable, path], cwd=folder, env=env, capture_output=True)
    assert done.stdout.endswith(b"all worked\n"), done.stderr.decode()


def installed(release, folder):
    """The environment in which `tds` is an earlier release, whose code comes from git."""
    command = ["git", "-C", RELEASES.parents[1], "archive", release, "shared/tds", "services"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy of the repository does not have the commit {release}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "shared/tds").rename(folder / "tds")
    (folder / "services").rename(folder / "tds_services")
    return {"PYTHONPATH": str(folder)}
