"""The writer: a tuned language model that diagnoses a title, drafts others and grades them."""
