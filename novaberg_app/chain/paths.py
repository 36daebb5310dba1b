"""Declares every path: its steps in order, their conditions, and where changes are committed.

The diagram in docs/paths.md is generated from this file: python -m novaberg_app.chain.diagram
"""

from collections.abc import Sequence
from dataclasses import dataclass

from novaberg_app.chain import conditions as when
from novaberg_app.chain.chores.embed import embed
from novaberg_app.chain.chores.importing import store_import
from novaberg_app.chain.chores.impulse import speak_first
from novaberg_app.chain.chores.reflection import reflection
from novaberg_app.chain.chores.restate import apply_restated, restate
from novaberg_app.chain.chores.study import study
from novaberg_app.chain.chores.summarise import summarise
from novaberg_app.chain.nodes.agent import act_for_user, keep_her_word
from novaberg_app.chain.nodes.conversation_vector import conversation_vector
from novaberg_app.chain.nodes.corrector import fall_back, rewrite
from novaberg_app.chain.nodes.dispatcher import apply_and_report, apply_writes
from novaberg_app.chain.nodes.ei_calc import feel_after_speaking, feel_alone, feel_with_user
from novaberg_app.chain.nodes.enricher import gather_for_reply, index_message, load_history
from novaberg_app.chain.nodes.perception import perceive_message, perceive_text
from novaberg_app.chain.nodes.planner import plan_for_nova, plan_for_user
from novaberg_app.chain.nodes.responder import responder
from novaberg_app.chain.nodes.router import route_message, route_reply
from novaberg_app.chain.nodes.salience import learn_from_message, learn_from_reply
from novaberg_app.chain.nodes.thinker import thinker
from novaberg_app.chain.nodes.tribunal import tribunal
from novaberg_app.chain.run import Run
from novaberg_app.chain.runner import ChoreStep, Commit, Group, NodeStep
from novaberg_app.store.broker import Task
from novaberg_app.store.jobs import QUICK_RETRIES, RetryPolicy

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
    NodeStep(gather_for_reply, name="enricher"),
    NodeStep(feel_with_user, name="ei_calc"),
    NodeStep(route_message, name="router", when=when.not_decided_before),
    NodeStep(plan_for_user, name="planner", when=when.not_decided_before),
    NodeStep(act_for_user, name="agent", when=when.not_decided_before),
    Commit("decision"),
    NodeStep(apply_and_report, name="dispatcher", when=when.has_a_plan),
    *_SPEAKING,
    Commit("reply"),
)
# Inside the one step of the job "impulse".
IMPULSE = (NodeStep(gather_for_reply, name="enricher"), NodeStep(feel_alone, name="ei_calc"), *_SPEAKING)
# For a message that is still being typed. Nothing of it is committed.
DRAFT = (NodeStep(gather_for_reply, name="enricher"), NodeStep(feel_with_user, name="ei_calc"), _SPEAKING[0])


def impulse(run: Run) -> None:
    speak_first(run, IMPULSE)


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
            NodeStep(feel_after_speaking, name="ei_calc"),
            NodeStep(route_reply, name="router"),
            NodeStep(plan_for_nova, name="planner", when=when.not_routed_to_chat),
            NodeStep(Group((NodeStep(keep_her_word, when=when.spoke_of_acting),)), name="agent"),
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
}
JOBS: dict[str, Sequence[Step]] = {kind: job.steps for kind, job in JOB_KINDS.items()}


def tasks_of(kind: str, first_step: int = 0) -> list[Task]:
    return [Task(f"novaberg.{kind}.{step.name}", step.queue) for step in JOBS[kind][first_step:]]


def retry_policy_of(kind: str) -> RetryPolicy:
    return JOB_KINDS[kind].retry if kind in JOB_KINDS else QUICK_RETRIES
