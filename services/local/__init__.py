"""Running a plan on this machine, with no server."""
