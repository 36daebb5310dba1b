"""The Celery side: the app, its thin tasks and the beat schedule."""
