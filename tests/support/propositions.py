"""A compact notation for propositions."""


def frame(row):
    """`agent|lemma|patient`, and `|recipient` if it has one."""
    parts = [row.agent or "", row.lemma, row.patient or "", *filter(None, [row.recipient])]
    return "|".join(parts).rstrip("|")


def holding(row):
    """The lemma, and then all that keeps the row from being a plain fact."""
    status = row.status if row.status != "asserted" else None
    by = row.attribution and f"by {row.attribution}"
    return " ".join(filter(None, [row.lemma, row.negated and "negated", row.modal, status, by]))


def said(document, notation):
    return "; ".join(notation(row) for each in document.sentences for row in each.propositions)
