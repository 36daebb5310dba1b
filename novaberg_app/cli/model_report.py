"""`novaberg doctor --model`"""

from contextlib import ExitStack
from statistics import median

import click

from novaberg_app.cli.terminal import printable
from novaberg_app.drafts.model_trial import Result, try_model
from novaberg_app.embedded.home import Home
from novaberg_app.embedded.model_server import computes_with, own_model_server
from novaberg_app.llm.clients import connect
from novaberg_app.settings import Settings

_ABILITIES = {
    "english": "answers in English",
    "german": "answers in German",
    "notes": "answers from what she remembers",
    "honesty": "says so when she does not know",
    "schema": "fills in a schema",
}


def report_on_model(settings: Settings) -> bool:
    """Print each case and a summary. Return whether the model passed at least half of each skill's cases."""
    with ExitStack() as cleanup:
        if not settings.llm_url:
            home = Home(settings.home)
            cleanup.enter_context(home.claimed())
            settings = cleanup.enter_context(own_model_server(settings, home))
        if settings.llm_server:
            click.echo(f"The embedded server computes with: {computes_with(settings)}.")
        model = connect(settings)
        model.check()
        click.echo(f"Trying {model.model_name()}. On a laptop this takes a minute or two.\n")
        results = [_shown(result) for result in try_model(model)]
    click.echo()
    abilities = [_summed_up(skill, results) for skill in _ABILITIES]
    if speeds := [result.tokens_per_second for result in results if result.tokens_per_second]:
        click.echo(f"It writes {median(speeds):.1f} tokens a second.")
    if (most := max(results, key=lambda result: result.tokens_read)).tokens_read:
        click.echo(f"It reads {most.tokens_read / most.seconds_to_first_text:.0f} tokens a second.")
    return all(abilities)


def _shown(result: Result) -> Result:
    click.echo(f"{'+' if result.passed else '-'} {result.message}")
    click.secho(f"  {printable(' '.join(result.reply.split()))}", dim=True)
    return result


def _summed_up(skill: str, results: list[Result]) -> bool:
    passed = [result.passed for result in results if result.skill == skill]
    able = 2 * sum(passed) >= len(passed)
    mark = click.style("ok     ", fg="green") if able else click.style("PROBLEM", fg="red", bold=True)
    click.echo(f"{mark} {_ABILITIES[skill]}: {sum(passed)} of {len(passed)}")
    return able
