"""Runs in Redis: their state, the queues and leases that move their batches, and the client."""
