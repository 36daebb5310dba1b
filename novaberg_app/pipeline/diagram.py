"""Prints docs/paths.md from the declared paths: python -m novaberg_app.pipeline.diagram"""

from collections.abc import Iterator, Sequence

from novaberg_app.pipeline import paths
from novaberg_app.pipeline.runner import ChoreStep, Commit, Condition, Group, NodeStep

_HEAD = """# The paths

Generated from `novaberg_app/pipeline/paths.py` by `python -m novaberg_app.pipeline.diagram > docs/paths.md`.
Each line is a step: its name in traces, its function in `pipeline/nodes/` or `pipeline/chores/`, and its condition in
`pipeline/conditions.py`. [Architecture](architecture.md) says what the nodes do.
"""


def page() -> str:
    parts = [_HEAD]
    for title, path in (("The reply", paths.REPLY), ("An impulse", paths.IMPULSE), ("A draft", paths.DRAFT)):
        parts.append("\n".join([f"## {title}", "", "```text", *_lines(path), "```", ""]))
    jobs = [
        "## Jobs",
        "",
        "Each step is one Celery task, on the queue in brackets, and one transaction.",
        "",
        "```text",
    ]
    for kind, job in paths.JOB_KINDS.items():
        jobs.append(f"{kind}: a step is tried again after {', '.join(map(str, job.retry.waits))} s")
        jobs += _lines(job.steps, "  ", with_queue=True)
    return "\n".join([*parts, *jobs, "```", ""])


def _lines(path: Sequence[NodeStep | ChoreStep | Commit], indent: str = "", with_queue: bool = False) -> Iterator[str]:
    for step in path:
        if isinstance(step, Commit):
            yield f"{indent}═ commit the {step.name}"
            continue
        line = f"{indent}↓ {step.name}" + (f" [{step.queue}]" if with_queue else "")
        condition = _in_words("if", step.when if isinstance(step, NodeStep) else None)
        if isinstance(group := step.function, Group):
            yield line + condition + _in_words("while", group.while_) + ("" if group.steps else ", which does nothing")
            yield from _lines(group.steps, indent + "    ")
        else:
            yield line + ("" if step.function.__name__ == step.name else f": {step.function.__name__}") + condition


def _in_words(joint: str, condition: Condition | None) -> str:
    return f", {joint} {condition.__name__.replace('_', ' ')}" if condition else ""


if __name__ == "__main__":
    print(page(), end="")
