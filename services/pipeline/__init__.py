"""What the stages share: the plan of a run, the messages between them, and their totals."""
