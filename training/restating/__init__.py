"""Teaches the default chat model to restate a message, as an adapter that the embedded server runs."""
