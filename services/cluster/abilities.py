"""What a worker can do and what a run wants, as lines of text that are compared whole."""

from collections.abc import Iterable, Sequence

from tds.trees.extras import has_extra
from tds.version import __version__

from ..protocol.plan import ABILITIES, Plan

_PLUGIN = "plug-in "


def plugin_versions() -> dict[str, str]:
    """The plug-in scorers that this Python has."""
    from importlib.metadata import entry_points

    found = entry_points(group="tds.scorers")
    return {each.name: each.dist.version if each.dist else "" for each in reversed([*found])}


def own_abilities(stages: Sequence[str], device: str) -> str:
    """This process's. A plug-in stands twice: for runs that pin its version, and for the rest."""
    lines = [f"release {__version__}", *(f"stage {stage}" for stage in stages), *sorted(ABILITIES)]
    lines += ["extra neural"] * has_extra("neural") + [f"device {device}"] * (device != "cpu")
    for name, version in sorted(plugin_versions().items()) if "scorer" in stages else ():
        lines += [f"{_PLUGIN}{name}", f"{_PLUGIN}{name}=={version}"]
    return "".join(f"\n{line}" for line in lines) + "\n"


def wants(plan: Plan) -> dict[str, str]:
    """For each stage at which not every worker will do. Plug-ins that are installed here are
    pinned to their versions here."""
    found = {stage: list(plan.needs) for stage in plan.route}
    heavy = "parser" if plan.is_text else "scorer"
    if heavy in found:
        found[heavy] += ["extra neural"] * plan.neural
        found[heavy] += [f"device {plan.device}"] * (plan.device != "cpu")
    versions = plugin_versions() if plan.plugins else {}
    for name in plan.plugins:
        pinned = f"=={versions[name]}" if name in versions else ""
        found["scorer"].append(f"{_PLUGIN}{name}{pinned}")
    return {stage: "\n".join(lines) for stage, lines in found.items() if lines}


def has_plugin(about: str, name: str) -> bool:
    """Whether a worker has a plug-in, of any version."""
    return f"\n{_PLUGIN}{name}\n" in about


def describe(about: str) -> tuple[list[str], str, list[str]]:
    """A worker's stages, its release, and its abilities other than those of that release."""
    lines = about.strip().split("\n")
    stages = [line.removeprefix("stage ") for line in lines if line.startswith("stage ")]
    release = next((line.split()[1] for line in lines if line.startswith("release ")), "0.1.0")
    own = [line for line in lines if line.startswith(("extra ", "device ")) or "==" in line]
    return stages, release, own


def lacking(stage: str, wanted: str, abouts: Iterable[str]) -> str | None:
    """What to tell the user if a stage has workers, and none of them will do."""
    crew = [about for about in abouts if f"\nstage {stage}\n" in about]
    missing = [[line for line in wanted.split("\n") if f"\n{line}\n" not in a] for a in crew]
    if not (wanted and crew and all(missing)):
        return None
    names = [line if " " in line else f"a release with {line}" for line in min(missing, key=len)]
    return f"no {stage} worker has {' and '.join(names)}"
