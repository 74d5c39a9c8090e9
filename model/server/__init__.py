"""A larger model behind a chat API: what it is asked, and what is made of its answers."""
