"""From a question's HTML to the words that a network reads, and from words to a title."""
