"""`tds info`."""

from typing import Any

from tds.formats.tables import json_text, percent, table_text

from . import options as o


def info(*, model: str = o.MODEL, as_json: bool) -> None:
    """Say what a model holds, what it was made from, and how it did on held-out lists."""
    from tds.ranking.scoring.description import describe_model

    record = describe_model(model)
    print(json_text(record).decode() if as_json else _text(record), end="")


def _text(record: dict[str, Any]) -> str:
    def listed(pairs: dict[str, Any]) -> str:
        return ", ".join(f"{key} {value}" for key, value in pairs.items())

    components = (" ".join(filter(None, each.values())) for each in record["components"])
    facts = [
        ["format version", record["format_version"]],
        ["release", record["release"]],
        ["sentences", f"{record['sentences']:,}"],
        ["components", ", ".join(components)],
        ["scorers", ", ".join(record["scorers"])],
        ["seed", record["seed"]],
        ["settings", listed(record["settings"]) or None],
    ]
    facts += [["trained on from", record["from"]]] * bool(record["from"])
    text = table_text(
        [[name, "not recorded" if value is None else value] for name, value in facts], 2
    )
    if card := record["card"]:
        encoder = card["encoder"]
        built_on = f"{encoder['name']}, revision {encoder['revision']}, {encoder['licence']}"
        about = [[key, card[key]] for key in ("name", "summary", "data", "licence", "conventions")]
        about += [["source", each] for each in card.get("sources", ())]
        figures = [[name, percent(value)] for name, value in card["figures"].items()]
        text = table_text([*about, ["encoder", built_on]], 2) + f"\n{table_text(figures)}\n{text}"
    if held := record["held_out"]:
        rows = [[job, *map(percent, scores.values())] for job, scores in held.items()]
        text += "\n" + table_text([["held-out F1", "first-best", "model", "fused"], *rows])
    if picked := {k: f"{v:g}" for k, v in record["tuning"].items() if "held_out" not in k}:
        text += "\n" + table_text([["picked in tuning", ""], *map(list, picked.items())])
    if files := record["files"]:
        rows = [[f["role"], f["name"], f["sha256"] or "-", f["bytes"] or "-"] for f in files]
        text += "\n" + table_text([["file for", "name", "SHA-256", "bytes"], *rows], 3)
    return text
