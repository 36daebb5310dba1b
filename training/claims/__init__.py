"""Trains the reader of false confirmations."""
