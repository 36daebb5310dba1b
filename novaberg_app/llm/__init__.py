"""The chat model: one Protocol, its clients, and the prompts."""
