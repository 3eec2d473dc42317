"""What a worker can do and what a run requires, as lines of text that are compared whole."""

from collections.abc import Iterable, Sequence

from tds.core.runtime_kind import RUNTIME, runtime_kind
from tds.pipeline.plan import Plan
from tds.ranking.scoring.plugin_setup import installed
from tds.version import __version__

_PLUGIN = "plug-in "


def own_abilities(stages: Sequence[str], device: str) -> str:
    """This process's. A plug-in stands twice: for runs that pin its version, and for the rest."""
    lines = [f"release {__version__}", *(f"stage {stage}" for stage in stages)]
    lines += [f"device {device}"] * (device != "cpu")
    if {"parser", "scorer"}.intersection(stages):
        lines += sorted({RUNTIME + runtime_kind(each) for each in ("cpu", device)})
    for name, entry in installed().items() if "scorer" in stages else ():
        lines += [f"{_PLUGIN}{name}", f"{_PLUGIN}{name}=={entry.dist.version}"]
    return "".join(f"\n{line}" for line in lines) + "\n"


def requirements(plan: Plan, plugins: Sequence[str], runtime: str | None) -> dict[str, str]:
    """For each stage at which not every worker will do. Plug-ins that are installed here are
    pinned to their versions here."""
    versions = {n: entry.dist.version for n, entry in installed().items()} if plugins else {}
    pinned = [f"{_PLUGIN}{n}=={versions[n]}" if n in versions else _PLUGIN + n for n in plugins]
    found = {"parser": [], "scorer": pinned}
    kind = runtime_kind(plan.device) if runtime == "here" else runtime
    heavy = found["parser" if plan.is_text else "scorer"]
    heavy += [f"device {plan.device}"] * (plan.device != "cpu") + [f"{RUNTIME}{kind}"] * bool(kind)
    return {stage: "\n".join(lines) for stage, lines in found.items() if lines}


def describe(abilities: str) -> tuple[list[str], str, list[str]]:
    """A worker's stages, its release, and the abilities that not every worker has."""
    release, *lines = abilities.strip().split("\n")
    stages = [line.removeprefix("stage ") for line in lines if line.startswith("stage ")]
    own = [line for line in lines if line.startswith(("device ", RUNTIME)) or "==" in line]
    return stages, release.split()[1], own


def lacking(stage: str, required: str, announced: Iterable[str]) -> str | None:
    """What to tell the user if a stage has workers, and none of them will do."""
    live = [abilities for abilities in announced if f"\nstage {stage}\n" in abilities]
    missing = [[line for line in required.split("\n") if f"\n{line}\n" not in a] for a in live]
    if not (required and live and all(missing)):
        return None
    fewest = min(missing, key=len)
    return f"no {stage} worker has {' and '.join(fewest)}"
