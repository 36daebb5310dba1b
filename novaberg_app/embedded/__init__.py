"""Fetches and supervises the local servers."""
