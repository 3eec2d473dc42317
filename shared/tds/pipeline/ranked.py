"""`--ranked`: each list as a line of our own k-best format, with the best candidate first."""

import math
from collections.abc import Sequence
from typing import Any

import orjson

from .data import EXPECTED_GAIN, TOTAL, Outcome
from .results import written_lists


def json_number(value: float) -> float | str:
    """JSON has no infinity, and orjson would write null."""
    return value if math.isfinite(value) else str(value)


def ranked_lines(outcome: Outcome, fused: Sequence[str], files: Sequence[str]) -> list[str]:
    """`fused` has each sentence's built tree, or is empty. `files` has each one's file."""
    lines, row, columns = [], 0, outcome.ranking.scores.items()
    for sentence, (kbest, file) in enumerate(zip(written_lists(outcome), files, strict=True)):
        candidates: list[dict[str, Any]] = []
        for rank, tree in enumerate(kbest.trees):
            numbers = {name: json_number(column[row + rank]) for name, column in columns}
            candidates.append({
                "tree": tree,
                "score": json_number(kbest.scores[rank]) if kbest.scores else None,
                "parser_rank": rank + 1,
                EXPECTED_GAIN: numbers.pop(EXPECTED_GAIN),
                TOTAL: None if (total := numbers.pop(TOTAL)) == "nan" else total,
                "factors": numbers,
            })  # fmt: skip
        row += len(candidates)
        candidates.sort(key=lambda candidate: float(candidate[EXPECTED_GAIN]), reverse=True)
        more = ({"fused": fused[sentence]} if fused else {}) | ({"file": file} if file else {})
        lines.append(orjson.dumps({"id": kbest.id, "candidates": candidates, **more}).decode())
    return lines
