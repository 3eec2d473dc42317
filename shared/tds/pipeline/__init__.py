"""The pipeline: parser, converter, scorer and evaluator, each a function from batch to batch.

Python calls, the local pool and the workers all run these. `data.py` has what passes between them.
"""
