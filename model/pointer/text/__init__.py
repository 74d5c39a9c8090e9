"""From a question to a pointer network's input, and from its words to a title."""
