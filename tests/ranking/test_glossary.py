from tds.ranking.events.glossary import define
from tds.ranking.scoring.generative.steps import STEPS
from tds.ranking.scoring.sparse.templates import TEMPLATES


def test_every_column_in_use_is_defined():
    texts = [text for step in STEPS for text in (step.outcome, *step.contexts)]
    columns = {name for text in texts + [t.columns for t in TEMPLATES] for name in text.split()}
    assert len([column for column in columns if define(column)]) == len(columns) > 100
