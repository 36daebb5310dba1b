"""Tunes the verifier's upper layers to chat."""
