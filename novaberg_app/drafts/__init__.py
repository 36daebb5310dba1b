"""The model's draft of a reply: its prompt, the checks on it, and what code says in its place."""
