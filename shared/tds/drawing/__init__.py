"""Pictures of structures, in the manner of Tesnière, and the page that explains a choice."""
