"""Telling the user when lists are scored on another scale than the tuning lists were."""

TOLERANCE = 2.5
"""A list's scores are off if they are spread this many times more, or less, than is typical."""


def scale_warning(compared: int, wide: int, narrow: int) -> str | None:
    """What to tell the user, given a corpus's summed `ListFeatures.spread_counts`.

    Single lists vary a lot, so it takes a clear majority, and a clearer one among few lists.
    """
    if compared < 10 or max(wide, narrow) < compared * (0.55 + 0.8 / compared**0.5):
        return None
    return (
        f"the parser's scores are on a different scale from those that the model was tuned on: in "
        f"{max(wide, narrow):,} of {compared:,} lists they are over {TOLERANCE} times as "
        f"{'far apart' if wide > narrow else 'close together'}. Check that they are "
        "log-probabilities in the format's base, or tune on this parser's lists"
    )
