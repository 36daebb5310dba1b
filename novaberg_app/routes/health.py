"""For whoever runs the service: probes and metrics."""

from collections.abc import Iterator

from flask import Response
from flask_smorest import Blueprint
from marshmallow import Schema, fields
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from novaberg_app.api import disk
from novaberg_app.api.access import open_to
from novaberg_app.api.context import services, transaction
from novaberg_app.api.schemas.common import choice
from novaberg_app.errors import ModelError, SetupError
from novaberg_app.store import migrate
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.work import JobRow, NodeTotalRow

blueprint = Blueprint("health", "health", description="Probes and metrics")


class HealthSchema(Schema):
    status = choice(("ok", "degraded"), required=True)
    checks = fields.Dict(keys=fields.String(), values=fields.Boolean())


@blueprint.get("/healthz")
@blueprint.doc(security=[])
@blueprint.response(200, HealthSchema)
@open_to("anyone")
def healthz() -> Json:
    """The process is alive"""
    return {"status": "ok"}


@blueprint.get("/readyz")
@blueprint.doc(security=[])
@blueprint.response(200, HealthSchema)
@open_to("anyone")
def readyz() -> Json:
    """200 once requests can be served; `degraded` while Redis or the model is away, since much still works"""
    wired = services()
    if disk.is_full(wired.settings.home):
        raise SetupError(code="disk_full")
    with transaction() as db:
        if not migrate.is_current(db.connection()):
            raise SetupError("The database's schema is not this release's. Run `novaberg migrate`.")
    wired.warm_up()
    checks = {"database": True, "redis": wired.broker.waiting("nodes") is not None, "model": True}
    try:
        wired.model.check()
    except ModelError:
        checks["model"] = False
    return {"status": "ok" if all(checks.values()) else "degraded", "checks": checks}


class _FromDatabase(Collector):
    def collect(self) -> Iterator[Metric]:
        seconds = SummaryMetricFamily("novaberg_node_seconds", "Time spent in a node.", labels=["path", "node"])
        calls = CounterMetricFamily("novaberg_model_calls", "Calls to the chat model.", labels=["path", "node"])
        read = CounterMetricFamily("novaberg_tokens_read", "Prompt tokens not in the cache.", labels=["path", "node"])
        written = CounterMetricFamily("novaberg_tokens_written", "Tokens of its answers.", labels=["path", "node"])
        failed = JobRow.status == "failed"
        waited = func.extract("epoch", func.now() - func.min(JobRow.created_at).filter(~failed))
        with transaction() as db:
            for total in db.scalars(select(NodeTotalRow)):
                seconds.add_metric([total.path, total.node], total.runs, total.seconds)
                calls.add_metric([total.path, total.node], total.model_calls)
                read.add_metric([total.path, total.node], total.tokens_read)
                written.add_metric([total.path, total.node], total.tokens_written)
            pending, given_up, age = db.execute(
                select(func.count().filter(~failed), func.count().filter(failed), waited)
            ).one()
        yield from (seconds, calls, read, written)
        yield GaugeMetricFamily("novaberg_backlog_jobs", "Background jobs that are still owed.", pending)
        yield GaugeMetricFamily("novaberg_backlog_age_seconds", "Age of the oldest of them.", float(age or 0))
        yield GaugeMetricFamily("novaberg_failed_jobs", "Jobs that were given up and can be retried.", given_up)


@blueprint.get("/metrics")
@blueprint.doc(security=[])
@blueprint.response(200, {"type": "string"}, content_type="text/plain")
@open_to("anyone")
def metrics() -> Response:
    """Prometheus metrics of the whole service, whichever API process is asked"""
    registry = CollectorRegistry(auto_describe=False)
    registry.register(_FromDatabase())
    return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
