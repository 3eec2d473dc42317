"""The models that come with the package, and how they are put together on first use."""
