"""The pages of `bot serve`: the queue, the tool, the digest and the userscript."""
