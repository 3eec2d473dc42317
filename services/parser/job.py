"""The parser's job."""

from tds.decoding.parser import DEFAULT_K, parse_lists
from tds.scoring.encoder.beliefs import beliefs_record
from tds.text.passages import Passage

from ..protocol.messages import Batch, Parsed
from ..protocol.task import Task


def run(task: Task) -> Parsed:
    """Each sentence's k best trees. The encoder's beliefs go along, so it need not run again."""
    sentences = [(each, each.words) for each in task.batch().lists if isinstance(each, Passage)]
    lists, beliefs = parse_lists(task.scorers().encoder(), sentences, task.plan.depth or DEFAULT_K)
    return Parsed(Batch(lists), beliefs_record(beliefs))
