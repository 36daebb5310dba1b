"""Declares every path: its steps in order, their conditions, and where changes are committed.

The diagram in docs/paths.md is generated from this file: python -m novaberg_app.pipeline.diagram
"""

from collections.abc import Sequence
from dataclasses import dataclass

from novaberg_app.pipeline import conditions as when
from novaberg_app.pipeline.chores.documents import read_document
from novaberg_app.pipeline.chores.embed import embed
from novaberg_app.pipeline.chores.imports import store_import
from novaberg_app.pipeline.chores.impulse import send_impulse
from novaberg_app.pipeline.chores.reflection import reflection
from novaberg_app.pipeline.chores.research import research
from novaberg_app.pipeline.chores.restate import apply_restated, restate
from novaberg_app.pipeline.chores.study import study
from novaberg_app.pipeline.chores.summarise import summarise
from novaberg_app.pipeline.nodes.agent import act_for_user, book_commitments
from novaberg_app.pipeline.nodes.conversation_vector import conversation_vector
from novaberg_app.pipeline.nodes.corrector import fall_back, rewrite
from novaberg_app.pipeline.nodes.dispatcher import apply_and_report, apply_writes
from novaberg_app.pipeline.nodes.ei_calc import compute_emotions, compute_own_emotion, update_own_emotion
from novaberg_app.pipeline.nodes.enricher import index_message, load_conversation, load_history, recall_for_turn
from novaberg_app.pipeline.nodes.perception import perceive_message, perceive_text
from novaberg_app.pipeline.nodes.planner import plan_for_nova, plan_for_user
from novaberg_app.pipeline.nodes.responder import responder
from novaberg_app.pipeline.nodes.router import route_message, route_reply
from novaberg_app.pipeline.nodes.salience import learn_from_message, learn_from_reply
from novaberg_app.pipeline.nodes.thinker import thinker
from novaberg_app.pipeline.nodes.tool import run_tool
from novaberg_app.pipeline.nodes.tribunal import tribunal
from novaberg_app.pipeline.runner import ChoreStep, Commit, Group, NodeStep
from novaberg_app.store.broker import Task
from novaberg_app.store.jobs import QUICK_RETRIES, RetryPolicy
from novaberg_app.work.run import Run

Step = NodeStep | ChoreStep

_ROUND_OF_REWRITING = (
    NodeStep(rewrite),
    NodeStep(thinker, when=when.was_rewritten),
    NodeStep(tribunal, when=when.was_rewritten),
)
_CORRECTING = (
    NodeStep(Group(_ROUND_OF_REWRITING, while_=when.draft_is_refused), name="rewriting"),
    NodeStep(fall_back, when=when.still_refused),
)
_ENRICHER = NodeStep(Group((NodeStep(load_conversation), NodeStep(recall_for_turn))), name="enricher")
_SPEAKING = (
    NodeStep(conversation_vector),
    NodeStep(responder),
    NodeStep(thinker),
    NodeStep(tribunal),
    NodeStep(Group(_CORRECTING), name="corrector"),
)

# Inside the request. A message that is answered again, after an error or on request, does not act again.
REPLY: Sequence[NodeStep | Commit] = (
    NodeStep(perceive_message, name="perception"),
    _ENRICHER,
    NodeStep(compute_emotions, name="ei_calc"),
    NodeStep(route_message, name="router", when=when.not_decided_before),
    NodeStep(plan_for_user, name="planner", when=when.not_decided_before),
    NodeStep(act_for_user, name="agent", when=when.not_decided_before),
    Commit("decision"),
    NodeStep(apply_and_report, name="dispatcher", when=when.has_a_plan),
    NodeStep(run_tool, name="tool", when=when.has_a_look_up),
    *_SPEAKING,
    Commit("reply"),
)
# Inside the one step of the job "impulse".
IMPULSE = (_ENRICHER, NodeStep(compute_own_emotion, name="ei_calc"), *_SPEAKING)
# For a message that is still being typed. Nothing of it is committed.
DRAFT = (_ENRICHER, NodeStep(compute_emotions, name="ei_calc"), _SPEAKING[0])


def impulse(run: Run) -> None:
    send_impulse(run, IMPULSE)


@dataclass(frozen=True)
class JobKind:
    """A Celery chain with one task for each step. Each step is committed together with the job's progress."""

    steps: Sequence[Step]
    retry: RetryPolicy = QUICK_RETRIES


_LEARNING = (
    NodeStep(Group((NodeStep(perceive_text), NodeStep(index_message))), name="reading", when=when.not_read_yet),
    NodeStep(learn_from_message, when=when.not_forgotten),
)
_FROM_A_MESSAGE = (NodeStep(Group(_LEARNING), "slow", "salience"), NodeStep(apply_writes, name="dispatcher"))

# A job's row counts its steps, so their number and order are stored data.
JOB_KINDS = {
    "nova": JobKind(
        (
            NodeStep(perceive_text, name="perception"),
            NodeStep(load_history, name="enricher"),
            NodeStep(update_own_emotion, name="ei_calc"),
            NodeStep(route_reply, name="router"),
            NodeStep(plan_for_nova, name="planner", when=when.not_routed_to_chat),
            NodeStep(Group((NodeStep(book_commitments, when=when.spoke_of_acting),)), name="agent"),
            NodeStep(learn_from_reply, name="salience", when=when.not_forgotten),
            NodeStep(apply_writes, name="dispatcher"),
        )
    ),
    "user": JobKind(_FROM_A_MESSAGE),
    "past": JobKind((NodeStep(perceive_text, "slow", "perception"), *_FROM_A_MESSAGE)),
    "restate": JobKind((ChoreStep(restate), ChoreStep(apply_restated, "nodes"))),
    "embed": JobKind((ChoreStep(embed),)),
    "summary": JobKind((ChoreStep(summarise),)),
    # Its moment passes, and the next look for impulses finds the reason again.
    "impulse": JobKind((ChoreStep(impulse),), RetryPolicy((3,))),
    "reflection": JobKind((ChoreStep(reflection),)),
    # Hours of work should outlast a model server's restart, or a disk that is full for a while.
    "study": JobKind((ChoreStep(study),), RetryPolicy((1, 3, 8, 60, 300))),
    "import": JobKind((ChoreStep(store_import),), RetryPolicy((1, 3, 8, 60))),
    # Somebody may be waiting for it, so it does not queue behind the model's work.
    "document": JobKind((ChoreStep(read_document, "nodes"),)),
    "research": JobKind((ChoreStep(research),), RetryPolicy((3, 10, 30, 120))),
}
JOBS: dict[str, Sequence[Step]] = {kind: job.steps for kind, job in JOB_KINDS.items()}


def tasks_of(kind: str, first_step: int = 0) -> list[Task]:
    return [Task(f"novaberg.{kind}.{step.name}", step.queue) for step in JOBS[kind][first_step:]]


def retry_policy_of(kind: str) -> RetryPolicy:
    return JOB_KINDS[kind].retry if kind in JOB_KINDS else QUICK_RETRIES
