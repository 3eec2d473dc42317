"""Pictures of structures, in the manner of Tesnière."""
