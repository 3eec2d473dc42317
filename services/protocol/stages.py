"""The one list of stages. A run's route is some of them, in this order."""

STAGES = ("parser", "converter", "scorer", "evaluator")
LIST_ROUTE = STAGES[1:]


def route_of(is_text: bool) -> tuple[str, ...]:
    """That of raw text, or of k-best lists."""
    return STAGES if is_text else LIST_ROUTE


def job_name(stage: str) -> str:
    """The function that does a stage's work, which is the only one that its jobs may name."""
    return f"tds_services.{stage}.job.run"
