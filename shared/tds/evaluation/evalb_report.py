"""evalb's report, in its layout, for the scripts that read it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from tds.core.errors import InputError, notice
from tds.formats.treebank import root_label
from tds.syntax.forest import is_failure
from tds.syntax.tree_text import TreeText

from .alignment import PlacedWords, in_step
from .evalb import ERROR, SKIPPED, VALID, Row, compare
from .evalb_settings import EvalbSettings

_RULE = "=" * 76
_HEAD = (
    "  Sent.                        Matched  Bracket   Cross        Correct Tag",
    " ID  Len.  Stat. Recal  Prec.  Bracket gold test Bracket Words  Tags Accracy",
    _RULE,
)
_SUMMED = ("matched", "gold", "test", "crossing", "words", "right_tags")


def _share(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


def _sums(row: Row) -> Counter[str]:
    sums = Counter({"sentences": 1, f"status {row.status}": 1})
    if row.status == VALID:
        sums.update({name: getattr(row, name) for name in _SUMMED})
        sums["complete"] = row.matched == row.gold == row.test
        sums["no crossing"], sums["little crossing"] = row.crossing == 0, row.crossing <= 2
    return sums


def _row(number: int, row: Row) -> str:
    return (
        f"{number:4d}  {row.length:3d}    {row.status}  {_share(row.matched, row.gold):6.2f} "
        f"{_share(row.matched, row.test):6.2f}   {row.matched:3d}    {row.gold:3d}  {row.test:3d}"
        f"    {row.crossing:3d}   {row.words:4d}  {row.right_tags:4d}   "
        f"{_share(row.right_tags, row.words):6.2f}"
    )


def _debugging(row: Row) -> Iterator[str]:
    """What was compared, the gold beside the test."""
    for part in 0, 1:
        columns = ([" ".join(map(str, item)) for item in side[part]] for side in row.sides)
        for place, (gold, test) in enumerate(zip_longest(*columns, fillvalue="")):
            yield f"{place:3d} : {gold:<30}  {test}"
        yield "========" * part


def _summary(title: str, sums: Counter[str]) -> Iterator[str]:
    valid = sums[f"status {VALID}"]
    recall, precision = _share(sums["matched"], sums["gold"]), _share(sums["matched"], sums["test"])
    yield f"\n-- {title} --"
    for name, value in {
        "Number of sentence": sums["sentences"],
        "Number of Error sentence": sums[f"status {ERROR}"],
        "Number of Skip  sentence": sums[f"status {SKIPPED}"],
        "Number of Valid sentence": valid,
        "Bracketing Recall": recall,
        "Bracketing Precision": precision,
        "Bracketing FMeasure": 2 * precision * recall / (precision + recall or 1),
        "Complete match": _share(sums["complete"], valid),
        "Average crossing": sums["crossing"] / (valid or 1),
        "No crossing": _share(sums["no crossing"], valid),
        "2 or less crossing": _share(sums["little crossing"], valid),
        "Tagging accuracy": _share(sums["right_tags"], sums["words"]),
    }.items():
        yield f"{name:<26}= {value:6{'d' if isinstance(value, int) else '.2f'}}"


def _sentence(tree: TreeText) -> PlacedWords:
    """A line may have several trees with no root."""
    is_rootless = tree.text and not is_failure(tree.text) and root_label(tree.text) is None
    return (tree._replace(text=f"( {tree.text})") if is_rootless else tree).words(), tree[1:]


def evalb_report(
    gold: Sequence[TreeText],
    test: Sequence[TreeText],
    settings: EvalbSettings,
    on_error: Callable[[str], None],
) -> Iterator[str]:
    """The report's lines. `on_error` hears the lines that evalb writes to standard error.

    If the test has a line for each gold tree, each line is a sentence, as it is to evalb.
    """
    yield from _HEAD
    every, short, roots = Counter[str](), Counter[str](), set[str]()
    pairs = in_step(test, gold, lambda tree: not tree.text, _sentence, _sentence)
    if len(test) >= len(gold) and not any(tree.text for tree in test[len(gold) :]):
        pairs = zip(test, gold, strict=False)
    for number, (found, wanted) in enumerate(pairs, 1):
        for tree in wanted, found:
            if tree.text and _sentence(tree)[0] and (root := root_label(tree.text)) is not None:
                roots.add(root)
        row = compare(wanted.text, found.text, settings)
        if row.error:
            on_error(f"{number} : {row.error}")
            if settings.max_error is not None and every[f"status {ERROR}"] > settings.max_error:
                cause = f"more sentences differ than MAX_ERROR, {settings.max_error}, allows"
                raise InputError(cause, *found[1:])
        every.update(_sums(row))
        short.update(_sums(row) if row.length <= settings.cutoff_len else {})
        yield _row(number, row)
        yield from _debugging(row) if settings.debug and row.sides else ()
    if not every:
        raise InputError("there are no trees to evaluate")
    matched, wanted_size, found_size, crossing, words, tags = (every[name] for name in _SUMMED)
    brackets = (
        f"{'':16}{_share(matched, wanted_size):6.2f} {_share(matched, found_size):6.2f} "
        f"{matched:6d} {wanted_size:5d} {found_size:5d}  {crossing:5d}"
    )
    yield _RULE
    yield (
        brackets * bool(wanted_size and found_size)
        + f"  {words:5d} {tags:5d}   {_share(tags, words):6.2f}"
    )
    yield "=== Summary ==="
    yield from _summary("All", every)
    yield from _summary(f"len<={settings.cutoff_len}", short)
    for root in sorted(roots - settings.delete_label):
        advice = f"add DELETE_LABEL {root} to a --prm file" if root else "label it TOP"
        notice(
            f"the root {f'label {root}' if root else 'with no label'} is counted as a bracket, "
            f"which changes the figures; to leave it out, {advice}"
        )
