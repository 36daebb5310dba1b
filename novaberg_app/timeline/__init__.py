"""Stored events: their series, occurrences and alarms. Chat, routes, files and CalDAV all write through it."""
