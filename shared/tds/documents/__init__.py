"""What Python users get from text: a `Parser`, its documents, and views of their parts."""
