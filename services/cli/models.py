"""`tds models`."""

from tds.core.errors import TdsError
from tds.formats.tables import table_text

from .flags import argument, flag
from .terminal import say


def models(
    name: str | None = argument("[NAME]", "Make this one ready for use.", None),
    output: str | None = flag("--output -o FILE", "Also write it as one whole file."),
    encoder: str | None = flag("FOLDER", "Take its pretrained encoder from here, not the hub."),
) -> None:
    """List the ready models, or fetch one for use with no network.

    \b
    Examples:
      tds models
      tds models en-large -o en-large.model
    """
    from tds.ranking.scoring.model import Model
    from tds.ranking.scoring.ready.assembly import cached_path, ready_contents
    from tds.ranking.scoring.ready.catalogue import cards

    if name is None and not (output or encoder):
        rows = [["name", "what", "encoder", "cached", "download"]]
        for each, card in cards().items():
            size = sum(file["bytes"] for file in card["encoder"]["files"].values())
            cached = "yes" if cached_path(each).exists() else "no"
            rows += [
                [each, card["summary"], card["encoder"]["name"], cached, f"{size / 1e6:.0f} MB"]
            ]
        print(table_text(rows, left=4), end="")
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
