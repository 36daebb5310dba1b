"""Keeps linked calendars and the timeline the same, in both directions."""
