"""Trains the readers of a life: of messages, restated sentences, changes, replies and answers."""
