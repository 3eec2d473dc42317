"""`tds models`."""

from typing import Annotated

import typer

from tds.core.errors import TdsError
from tds.formats.tables import table_text

from .terminal import say


def models(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Make this one ready for use.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Also write it as one whole file."),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="FOLDER", help="Take its pretrained encoder from here, not the hub."),
    ] = None,
) -> None:
    """List the ready models, or fetch one for use with no network.

    \b
    Examples:
      tds models
      tds models en-large -o en-large.model
    """
    from tds.scoring.model import Model
    from tds.scoring.ready.assembly import cached_path, ready_contents
    from tds.scoring.ready.catalogue import cards

    if name is None and not (output or encoder):
        rows = [
            [
                each,
                card["summary"],
                card["encoder"]["name"],
                "yes" if cached_path(each).exists() else "no",
                f"{sum(f['bytes'] for f in card['encoder']['files'].values()) / 1e6:.0f} MB",
            ]
            for each, card in cards().items()
        ]
        print(
            table_text([["name", "what", "encoder", "cached", "download"], *rows], left=4), end=""
        )
        return
    if name is None or name not in cards():
        raise TdsError(f"name a ready model: {' or '.join(cards())}")
    model = Model(ready_contents(name, "cpu", encoder))
    if output:
        model.save(output)
    elif not (path := cached_path(name)).exists():
        raise TdsError(f"{name} could not be kept; write it with -o FILE")
    else:
        say(f"{name} is ready, in {path}")
