"""The one list of stages. A run's route is some of them, in this order."""

STAGES = ("parser", "converter", "scorer", "evaluator")
TEXT_ROUTE = STAGES
LIST_ROUTE = ("converter", "scorer", "evaluator")
"""The route of k-best lists, and of every run that was stored with no route."""


def job_name(stage: str) -> str:
    """The function that does a stage's work, which is the only one that its jobs may name."""
    return f"tds_services.{stage}.job.run"
