"""What clients and workers share: Redis, the state of runs in it, plans and messages."""
