"""Beat without the duties that change a user's data at a moment of their own, such as between two assertions."""

from workers.beat import app

app.conf.beat_schedule = {name: app.conf.beat_schedule[name] for name in ("sweep", "remind", "notify")}
