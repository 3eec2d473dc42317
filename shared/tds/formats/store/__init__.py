"""The store: a parsed corpus in one SQLite file. docs/store.md describes it."""
