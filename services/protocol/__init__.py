"""What all stages and runners share: plans, routes, batches and messages."""
