"""What the tests of the pinned releases share."""

import base64
import json
import lzma
import re
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

import orjson
import pytest

from support.processes import environment

RELEASES = Path(__file__).parents[1] / "releases"


def stored(release, name):
    return json.loads(lzma.decompress((RELEASES / release / f"{name}.json.xz").read_bytes()))


NUMBER = re.compile(r"-?[0-9]+\.[0-9]+(?:e-?[0-9]+)?")


def _fields_of(found, pinned):
    if isinstance(found, dict) and isinstance(pinned, dict):
        return {
            key: _fields_of(value, pinned[key]) for key, value in found.items() if key in pinned
        }
    if isinstance(found, list) and isinstance(pinned, list) and len(found) == len(pinned):
        return [*map(_fields_of, found, pinned)]
    return found


def _columns_of(found, pinned):
    cells = [
        a if b != "_" else b for a, b in zip(found.split("\t"), pinned.split("\t"), strict=False)
    ]
    keys = {each.partition("=")[0] for each in pinned.split("\t")[-1].split("|")}
    misc = (each for each in cells[-1].split("|") if each.partition("=")[0] in keys)
    return "\t".join([*cells[:-1], "|".join(misc)]) if cells[1:] else found


def as_pinned(found, pinned):
    """An output without the fields, comments and columns that it has gained since."""
    if pinned.startswith("{"):
        pairs = zip(
            *(map(orjson.loads, text.splitlines()) for text in (found, pinned)), strict=True
        )
        return "".join(orjson.dumps(_fields_of(*pair)).decode() + "\n" for pair in pairs)
    if not pinned.startswith("#"):
        return found
    lines = found.split("\n")
    lines = [n for n in lines if n[:1] != "#" or re.sub("(?<= = ).*", "", n) in pinned]
    return "\n".join(
        _columns_of(a, b) for a, b in zip_longest(lines, pinned.split("\n"), fillvalue="")
    )


def scores_by_tree(ranked):
    return [
        {each["tree"]: [each["score"], each["total"]] for each in json.loads(line)["candidates"]}
        for line in ranked.splitlines()
    ]


def assert_close(found, expected):
    """The encoder's numbers vary by processor, and a near tie may then fall the other way."""
    separator = "\n\n" if "# sent_id" in expected["output"] else "\n"
    texts = as_pinned(found["output"], expected["output"]), expected["output"]
    sides = (text.rstrip().split(separator) for text in texts)
    pairs = list(zip(*sides, strict=True))
    same = [pair for pair in pairs if NUMBER.sub("", pair[0]) == NUMBER.sub("", pair[1])]
    assert len(same) >= len(pairs) - 1
    for ours, theirs in (map(NUMBER.findall, pair) for pair in same):
        assert list(map(float, ours)) == pytest.approx(list(map(float, theirs)), abs=0.02)
    lists = (scores_by_tree(each["ranked"]) for each in (found, expected))
    shared = total = 0
    for ours, theirs in zip(*lists, strict=True):
        shared, total = shared + len(ours.keys() & theirs.keys()), total + len(theirs)
        for tree in ours.keys() & theirs.keys():
            assert ours[tree] == pytest.approx(theirs[tree], abs=0.3, rel=0.03)
    assert shared >= 0.75 * total
    assert json.loads(found["report"]).keys() >= json.loads(expected["report"]).keys()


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
        elif record["type"] == "set":
            redis.sadd(key, *map(raw, value))
        else:
            redis.zadd(key, {raw(member): float(score) for member, score in value.items()})


def run_program(path, folder):
    env = environment({"PYTHONPATH": str(RELEASES.parent)})
    done = subprocess.run([sys.executable, path], cwd=folder, env=env, capture_output=True)
    assert done.stdout.endswith(b"all worked\n"), done.stderr.decode()
