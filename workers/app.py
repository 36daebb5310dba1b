"""The Celery app."""

from typing import Any

from celery import Celery, signals

from novaberg_app import logs
from novaberg_app.settings import Settings, verified
from workers.schedule import beat_schedule

settings = Settings.from_env()

app = Celery("novaberg", broker=verified(settings.require("redis_url")), include=["workers.tasks"])
app.conf.update(
    task_default_queue="nodes",
    task_ignore_result=True,
    # Acknowledged at once: Postgres knows what is owed, and the sweeper is quicker than Redis's redelivery.
    task_acks_late=False,
    worker_prefetch_multiplier=1,
    worker_send_task_events=True,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 5, "health_check_interval": 10},
    beat_schedule=beat_schedule(),
    # Every periodic task is safe to repeat, so beat needs no file to remember its last runs in.
    beat_scheduler="celery.beat:Scheduler",
    timezone="UTC",
)


@signals.setup_logging.connect
def _configure_logging(**_: Any) -> None:
    logs.configure(settings.log_format)
