"""The Celery app for beat, which sends tasks by name. Loading them would double its memory."""

from workers.app import app

app.conf.include = []
