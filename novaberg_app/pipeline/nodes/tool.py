"""Tool: runs the look-up that was planned, and gives what it found or why it could not."""

import logging
from dataclasses import replace

from novaberg_app.errors import SetupError
from novaberg_app.tools.catalogue import TOOLS
from novaberg_app.tools.research import may_use_the_web
from novaberg_app.tools.tool import words_for
from novaberg_app.vault import WrongKey
from novaberg_app.work.run import Run
from novaberg_app.work.state import Findings, State
from novaberg_app.world.failures import CannotLook

log = logging.getLogger(__name__)


def run_tool(run: Run, state: State) -> Findings | None:
    assert state.plan is not None and state.plan.look_up is not None
    asked, words = state.plan.look_up, words_for(state)
    tool = TOOLS[asked.tool]
    # A reply may be regenerated after the web was switched off.
    if tool.sends and not may_use_the_web(run.db, state.pair):
        return Findings(f"{words.say('consent.no_look_up')} {words.say('consent.switch_on')}")
    try:
        found = tool.run(run, state, asked)
    except CannotLook as error:
        return Findings(error.explanation(state.language))
    except (SetupError, WrongKey) as error:
        log.warning("A tool cannot run: %s", error)
        return Findings(words.say("cannot.set_up"))
    if found and asked.is_a_guess and not found.passages:
        return None
    if found and found.question:
        state.plan = replace(state.plan, question=found.question)
        run.update_turn(state.turn.id, plan=state.plan.to_json())
    return found
