"""Makes `shared/tds/syntax/lemmas.json.gz` from LemmInflect's dictionary.

For each class of word it keeps the fewest endings that give every known form its lemma, so an
unknown word is treated like the known ones that end most like it.
"""

import gzip
from collections import Counter, defaultdict
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

import lemminflect
import orjson

TARGET = Path(__file__).parent.parent / "shared/tds/syntax/lemmas.json.gz"
RARE = "rout bide tar stay ax jell".split()
"""Where a form has several lemmas, the first is taken unless it is one of these."""
IN_IE = """
aussie beanie birdie bookie brownie budgie cookie foodie freebie goalie goodie groupie hippie hoodie
hottie junkie newbie onesie quickie rookie selfie smoothie sweetie techie veggie yuppie""".split()
"""Nouns that the dictionary lacks, or spells with *-y*."""

Edit = tuple[int, str]
"""How many letters to cut off, and what to add."""


def edit(word: str, result: str) -> Edit:
    """What turns one into the other."""
    kept = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(word, result, strict=False))))
    return len(word) - kept, result[kept:]


def endings(pairs: dict[str, str]) -> dict[str, Edit]:
    """An ending is kept if its words mostly differ from those of the next shorter one. A space
    stands for the start of a word."""
    votes = defaultdict[str, Counter[Edit]](Counter)
    for word, result in pairs.items():
        own = edit(word, result)
        for length in range(own[0], len(word) + 2):
            votes[f" {word}"[len(word) + 1 - length :]][own] += 1
    kept: dict[str, Edit] = {"": (0, "")}
    for ending in sorted(votes, key=lambda each: (len(each), each)):
        usual = next(kept[ending[n:]] for n in range(len(ending) + 1) if ending[n:] in kept)
        best, count = votes[ending].most_common(1)[0]
        is_evidence = count > 1 or ending.startswith(" ")
        if is_evidence and count > votes[ending][usual]:
            kept[ending] = best
    return kept


def main() -> None:
    """Write the file."""
    lines = gzip.decompress((files(lemminflect) / "resources/lemma_lu.csv.gz").read_bytes())
    words = sorted({line.split(",")[0] for line in lines.decode().splitlines() if " " not in line})
    common = [word for word in words if word.islower()]
    pairs = defaultdict[str, dict[str, str]](dict)
    for word in filter(str.istitle, words):
        for found in lemminflect.getAllLemmas(word, "PROPN").get("NOUN", ())[:1]:
            pairs["NOUN"][word.lower()] = found.lower()
    for word in common:
        for kind, lemmas in lemminflect.getAllLemmas(word).items():
            pairs[kind][word] = min(lemmas, key=RARE.__contains__)
            if kind == "VERB":
                pairs["VBP"][word] = word if word in lemmas else pairs[kind][word]
                for form in lemminflect.getInflection(word, "VBZ")[:1] if word in lemmas else ():
                    pairs["to VBZ"][word] = form
    pairs["NOUN"] |= {f"{word}s": word for word in IN_IE}
    tables = {kind: endings(own) for kind, own in pairs.items() if kind != "AUX"}
    data = {"endings": tables, "common": " ".join(sorted({*common, *IN_IE}))}
    TARGET.write_bytes(gzip.compress(orjson.dumps(data), mtime=0))


if __name__ == "__main__":
    main()
