"""The outbox, under the names that programs know it by."""

from novaberg_app.channels.outbox import queue_notification, send_queued

__all__ = ["queue_notification", "send_queued"]
