"""What a worker can do and what a run requires, as lines of text that are compared whole."""

from collections.abc import Collection, Iterable, Sequence

from tds.trees.extras import has_extra
from tds.trees.runtime_kind import RUNTIME, runtime_kind
from tds.version import __version__

from ..protocol.plan import ABILITIES, ABILITIES_OF_0_2, Plan

RUN_VERSION = 3
READS_VERSION_3 = "release 0.3.0 or later"
_PLUGIN = "plug-in "


def plugin_versions() -> dict[str, str]:
    """The plug-in scorers that this Python has."""
    from importlib.metadata import entry_points

    found = entry_points(group="tds.scorers")
    return {each.name: each.dist.version if each.dist else "" for each in reversed([*found])}


def own_abilities(stages: Sequence[str], device: str) -> str:
    """This process's. A plug-in stands twice: for runs that pin its version, and for the rest."""
    lines = [f"release {__version__}", *(f"stage {stage}" for stage in stages), *sorted(ABILITIES)]
    lines.append(READS_VERSION_3)
    lines += ["extra neural"] * has_extra("neural") + [f"device {device}"] * (device != "cpu")
    if has_extra("neural") and {"parser", "scorer"}.intersection(stages):
        lines += sorted({RUNTIME + runtime_kind(each) for each in ("cpu", device)})
    for name, version in sorted(plugin_versions().items()) if "scorer" in stages else ():
        lines += [f"{_PLUGIN}{name}", f"{_PLUGIN}{name}=={version}"]
    return "".join(f"\n{line}" for line in lines) + "\n"


def requirements(plan: Plan) -> dict[str, str]:
    """For each stage at which not every worker will do. Plug-ins that are installed here are
    pinned to their versions here."""
    found = {stage: list(plan.needs) for stage in plan.route}
    heavy = "parser" if plan.is_text else "scorer"
    if heavy in found:
        found[heavy] += ["extra neural"] * plan.neural
        found[heavy] += [f"device {plan.device}"] * (plan.device != "cpu")
        found[heavy] += [RUNTIME + plan.runtime] * (plan.neural and bool(plan.runtime))
    versions = plugin_versions() if plan.plugins else {}
    for name in plan.plugins:
        pinned = f"=={versions[name]}" if name in versions else ""
        found["scorer"].append(f"{_PLUGIN}{name}{pinned}")
    return {stage: "\n".join(lines) for stage, lines in found.items() if lines}


def run_version(plan: Plan, releases: Collection[str]) -> int:
    """The version in which to store a run, beside live workers of some releases.

    A worker of 0.1.0 takes any run of versions 1 and 2 and fails one that it cannot do, such as any
    with a model of today's format. Version 3 is hidden from it, but also from 0.2.0. So a fleet
    that has 0.2.0 and no 0.1.0 still gets, in the earlier versions, the runs that it can do.
    """
    any_can = not (plan.model or requirements(plan))
    for_0_2 = "0.2.0" in releases and "0.1.0" not in releases and {*plan.needs} <= ABILITIES_OF_0_2
    return plan.version if any_can or for_0_2 else RUN_VERSION


def has_plugin(abilities: str, name: str) -> bool:
    """Whether a worker has a plug-in, of any version."""
    return f"\n{_PLUGIN}{name}\n" in abilities


def describe(abilities: str) -> tuple[list[str], str, list[str]]:
    """A worker's stages, its release, and its abilities other than those of that release."""
    lines = abilities.strip().split("\n")
    stages = [line.removeprefix("stage ") for line in lines if line.startswith("stage ")]
    release = next((line.split()[1] for line in lines if line.startswith("release ")), "0.1.0")
    own = [
        line for line in lines if line.startswith(("extra ", "device ", RUNTIME)) or "==" in line
    ]
    return stages, release, own


def lacking(stage: str, required: str, announced: Iterable[str]) -> str | None:
    """What to tell the user if a stage has workers, and none of them will do."""
    live = [abilities for abilities in announced if f"\nstage {stage}\n" in abilities]
    missing = [[line for line in required.split("\n") if f"\n{line}\n" not in a] for a in live]
    if not (required and live and all(missing)):
        return None
    names = [line if " " in line else f"a release with {line}" for line in min(missing, key=len)]
    return f"no {stage} worker has {' and '.join(names)}"
