"""From a question to a suggestion, for any model: prepare, generate, decide."""
