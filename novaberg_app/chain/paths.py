"""The order of the nodes on each path."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from novaberg_app.chain.chores.embed import embed
from novaberg_app.chain.chores.importing import store_import
from novaberg_app.chain.chores.impulse import speak_first
from novaberg_app.chain.chores.reflection import reflection
from novaberg_app.chain.chores.study import study
from novaberg_app.chain.chores.summarise import summarise
from novaberg_app.chain.nodes.agent import agent
from novaberg_app.chain.nodes.conversation_vector import conversation_vector
from novaberg_app.chain.nodes.corrector import corrector
from novaberg_app.chain.nodes.dispatcher import dispatcher
from novaberg_app.chain.nodes.ei_calc import ei_calc
from novaberg_app.chain.nodes.enricher import enricher
from novaberg_app.chain.nodes.perception import perception
from novaberg_app.chain.nodes.planner import planner
from novaberg_app.chain.nodes.responder import responder
from novaberg_app.chain.nodes.router import router
from novaberg_app.chain.nodes.salience import salience
from novaberg_app.chain.nodes.thinker import thinker
from novaberg_app.chain.nodes.tribunal import tribunal
from novaberg_app.chain.run import Node, Run
from novaberg_app.store.broker import QueueName, Task

Chore = Callable[[Run], None]

# The reply path runs inside the request, in three stretches. What the first decided is committed before the second.
SENSE: Sequence[Node] = (perception, enricher, ei_calc)
DECIDE: Sequence[Node] = (router, planner, agent)
ACT: Sequence[Node] = (dispatcher,)
SPEAK: Sequence[Node] = (conversation_vector, responder, thinker, tribunal, corrector)


def impulse(run: Run) -> None:
    speak_first(run, (enricher, ei_calc, *SPEAK))


@dataclass(frozen=True)
class NodeStep:
    function: Node
    queue: QueueName = "nodes"


@dataclass(frozen=True)
class ChoreStep:
    function: Chore
    queue: QueueName = "slow"


Step = NodeStep | ChoreStep

# Each kind of job is a Celery chain with one task per step. A job's row counts its steps, so the order is stored data.
JOBS: dict[str, Sequence[Step]] = {
    "nova": [NodeStep(node) for node in (*SENSE, *DECIDE, salience, dispatcher)],
    "user": [NodeStep(salience, "slow"), NodeStep(dispatcher)],
    "past": [NodeStep(perception, "slow"), NodeStep(salience, "slow"), NodeStep(dispatcher)],
    "embed": [ChoreStep(embed)],
    "summary": [ChoreStep(summarise)],
    "impulse": [ChoreStep(impulse)],
    "reflection": [ChoreStep(reflection)],
    "study": [ChoreStep(study)],
    "import": [ChoreStep(store_import)],
}


def tasks_of(kind: str, first_step: int = 0) -> list[Task]:
    return [Task(f"novaberg.{kind}.{step.function.__name__}", step.queue) for step in JOBS[kind][first_step:]]
