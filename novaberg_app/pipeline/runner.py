"""The pieces that a path is made of, and the one function that runs them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from novaberg_app.store.broker import QueueName
from novaberg_app.work.run import Node, Run
from novaberg_app.work.state import State

Condition = Callable[[Run, State], bool]
Chore = Callable[[Run], None]


@dataclass(frozen=True)
class NodeStep:
    """A node, run if `when` holds. `name` stands in traces, metrics and task names, so it never changes."""

    function: Node
    queue: QueueName = "nodes"
    name: str = ""
    when: Condition | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.function.__name__)


@dataclass(frozen=True)
class ChoreStep:
    """A job's step that is about no single turn."""

    function: Chore
    queue: QueueName = "slow"

    @property
    def name(self) -> str:
        return self.function.__name__


@dataclass(frozen=True)
class Commit:
    """The point at which the changes so far are stored, in one transaction."""

    name: str


@dataclass(frozen=True)
class Group:
    """Steps that count as one node. With `while_`, they are repeated as long as that holds."""

    steps: Sequence[NodeStep]
    while_: Condition | None = None

    def __call__(self, run: Run, state: State) -> None:
        while self.while_ is None or self.while_(run, state):
            for step in self.steps:
                if _is_due(step, run, state):
                    state.take(step.function(run, state))
            if self.while_ is None:
                return


def run_path(
    run: Run, state: State, path: Sequence[NodeStep | Commit], commits: Mapping[str, Callable[[], None]] | None = None
) -> None:
    """Run and time the steps whose condition holds. `commits` has a function for each `Commit` of the path."""
    for step in path:
        if isinstance(step, Commit):
            run.db.close()
            (commits or {})[step.name]()
        elif _is_due(step, run, state):
            with run.timed(step.name):
                state.take(step.function(run, state))


def _is_due(step: NodeStep, run: Run, state: State) -> bool:
    return step.when is None or step.when(run, state)
