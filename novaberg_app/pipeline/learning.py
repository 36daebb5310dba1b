"""What Salience makes of one of the user's messages: facts, their ends, corrections and a gist.

One model call restates the message. While the model or the verifier is away, the job waits.
"""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from sqlalchemy import func, select

from novaberg_app.agents.plan import Plan
from novaberg_app.domain.sentences import sentences
from novaberg_app.domain.turn import CONVERSATION_GAP, Turn
from novaberg_app.domain.write import Write
from novaberg_app.errors import ModelError, ModelUnavailable, Postponed, SetupError
from novaberg_app.facts import restatement
from novaberg_app.facts.comparison import About, Comparison, change_between, compare, neighbours, put_right_by
from novaberg_app.facts.completion import completed, overlooked
from novaberg_app.facts.known import owner_of, turns_that_stated
from novaberg_app.facts.new_facts import fact_writes, is_doubtful, is_lasting, is_news, parts_of, with_payload
from novaberg_app.facts.people import Circle
from novaberg_app.facts.restatement import Said
from novaberg_app.facts.role_play import is_in_play
from novaberg_app.facts.verification import Told, faithful, own_sentences
from novaberg_app.facts.wording import places_of
from novaberg_app.facts.writes import ending_write, mention_write
from novaberg_app.llm.structured import ask_structured
from novaberg_app.llm.tokens import clip, estimate_tokens
from novaberg_app.memory.corrections import Correction, amendments_for
from novaberg_app.memory.gists import gist_of, in_distress, memory_that_says
from novaberg_app.memory.short_term import keep_write
from novaberg_app.nlp.readers import own_words
from novaberg_app.nlp.verifier_files import fetch_verifier
from novaberg_app.packs import LANGUAGES
from novaberg_app.recall.hits import lines_of_memories
from novaberg_app.recall.search import Search, search
from novaberg_app.store.jobs import learning_is_owed
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.facts import FactRow
from novaberg_app.store.models.memory import MemoryRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.store.models.work import JobRow
from novaberg_app.store.turns import as_corrected
from novaberg_app.times.days_beside import with_dates_beside, without_days
from novaberg_app.work.run import Run
from novaberg_app.work.state import State

# A model call is cheaper than a fact that is missed.
_TELLS_FROM = 0.05
_SECONDS_UNTIL_LOOKING_AGAIN = 10
# A longer message says whom it is about, and the model would only restate the one before it as well.
_NEEDS_CONTEXT_UP_TO, _TOKENS_OF_CONTEXT = 160, 70
_PUTS_RIGHT_FROM = 0.6
_RELATED_FROM, _PERHAPS = 0.35, 0.3
_MOST_SENTENCES_READ = 120


def learn(run: Run, state: State, *, keeps: bool = True, but_not: Sequence[str] = ()) -> None:
    """Without `keeps` no memory is made or changed: an old message has had its time in the KZG.

    Nothing is learned that the texts in `but_not` show to have been dealt with.
    """
    _wait_for_earlier_turns(run, state)
    turn, readers, text = state.turn, run.services.life, own_words(state.turn.content)
    await_verifier(run)
    purpose = readers.purpose_of(text)
    in_play = is_in_play(run.db, readers, state.pair, turn, purpose)
    only_asks = purpose.inquires > 0.5 and len(sentences(text)) == 1
    is_distressed = in_distress(turn.reading)
    if text and not (in_play or only_asks) and (purpose.tells >= _TELLS_FROM or is_distressed or len(text) > 400):
        before = _turn_before(run, state) if len(text) <= _NEEDS_CONTEXT_UP_TO else None
        told = read(run, state, text, before)
        told = [each for each in told if not any(_is_in(each, other) for other in but_not)]
        told = [each for each in told if _propose(run, state, each, told, before, keeps)]
        _keep(run, state, told, keeps)
        if keeps and not (state.plan or any(map(is_lasting, told))):
            _end_corrected_facts(run, state, text)
    run.update_turn(turn.id, studied=run.flaw is None, in_play=in_play)


def is_unasked(job: JobRow | None) -> bool:
    """Return whether it is the reading of old chats that an upgrade starts by itself."""
    return bool(job and job.state.get("unasked"))


def await_verifier(run: Run) -> None:
    """Fetch and load it if need be, or raise `Postponed`."""
    try:
        fetch_verifier(run.services.settings.cache)
        run.services.verifier.check()
    except SetupError as error:
        raise Postponed(_SECONDS_UNTIL_LOOKING_AGAIN) from error


def read(run: Run, state: State, text: str, before: Turn | None = None) -> list[Told]:
    """Return the statements of a text. One in a language without a pack is not restated, and keeps its language."""
    readers, spoken = run.services.life, state.turn.reading.language if state.turn.reading else None
    context = clip(own_words(before.content), _TOKENS_OF_CONTEXT) if before else ""
    said = Said(_what_fits(run, text), state.language, context, state.pair.user_name)
    if spoken not in (*LANGUAGES, None):
        return own_sentences(readers, said)
    room = run.services.settings.llm_context
    tokens = min(restatement.ANSWER_TOKENS, room // 6)
    call = run.call(restatement.messages_for(said, room), tokens, schema=restatement.JSON_SCHEMA)
    outcome = run.outcome()
    try:
        answer = ask_structured(run.services.model, call, restatement.Restatement(), outcome)
    except ModelUnavailable as error:
        raise Postponed(_SECONDS_UNTIL_LOOKING_AGAIN) from error
    except ModelError as error:
        run.flaw, answer = error.reason, {"sentences": []}
    restated = restatement.without_guesses(answer["sentences"], outcome.logprobs)
    told = faithful(readers, said, restated)
    # What an old message says in plain words, the release that heard it has stored.
    told = completed(readers, said, told or ([] if is_unasked(run.job) else own_sentences(readers, said)))
    return [*told, *overlooked(readers, said, restated, told)]


def comparison_for(
    run: Run, state: State, told: Told, parts: Json, found: Search | None, itself: UUID | None = None
) -> Comparison:
    pair = state.pair
    person = Circle(run.db, pair.user_id, owner_of(pair)).find(*parts["who"])
    about = About(parts["subject"], person.id if person else None)
    stored = [each for each in neighbours(run.db, pair, found, state.turn, parts["kind"], about) if each.id != itself]
    return compare(run.services.life, told, state.turn, about, stored)


def keep(run: Run, state: State, lines: Sequence[str], score: float) -> None:
    turn, services = state.turn, run.services
    gist = "\n".join(with_dates_beside(line, turn.at, turn.timezone, state.language) for line in lines)
    found = search(run.db, services.index, state.pair, gist, turn.at) if turn.role == "user" else None
    same = memory_that_says(run.db, services.verifier, found, gist) if found else None
    score = min(1.0, score + state.carried.get("goal_activation", 0) / 2)
    run.update_turn(turn.id, gist=gist)
    run.propose(state, keep_write(turn, gist, round(score, 4), same))


def _propose(run: Run, state: State, told: Told, others: list[Told], before: Turn | None, keeps: bool) -> bool:
    """Propose the writes for one statement. Return False if it is not to be built on."""
    if not (is_lasting(told) or is_doubtful(told) or is_news(told)):
        return True
    turn, plan = state.turn, state.plan or Plan()
    parts, found = (
        parts_of(told, state.pair, others),
        search(run.db, run.services.index, state.pair, told.text, turn.at),
    )
    comparison = comparison_for(run, state, told, parts, found)
    if not told.is_proven:
        for write in fact_writes(told, parts, Comparison(comparison.same), turn, state.language):
            run.propose(state, write)
        return False
    if plan.disputed and (comparison.replaces or _goes_against(run, told, plan)):
        return False
    # What the user has edited outranks an old message, and what they said holds beside the other ends nothing.
    replaces = [each for each in comparison.replaces if (keeps or not each[0].corrected) and not plan.beside]
    writes = fact_writes(told, parts, replace(comparison, replaces=replaces), turn, state.language)
    writes = [with_payload(each, leans_on=before.id) if before and told.leans_on_before else each for each in writes]
    for fact, change in replaces:
        if keeps and change.fix > max(change.change, change.clash):
            correction = Correction(fact.text, told.text, (fact.value, parts["value"]))
            writes += amendments_for(
                run.db, run.services.verifier, correction, turns_that_stated(run.db, [fact.id]), turn.seq
            )
    for write in [*writes, *(_corrected_news(run, state, told, found) if found and keeps else ())]:
        run.propose(state, write)
    return True


def _end_corrected_facts(run: Run, state: State, text: str) -> None:
    turn = state.turn
    found = search(run.db, run.services.index, state.pair, text, turn.at)
    for fact_id in put_right_by(run.db, run.services.life, found, turn, text) if found else ():
        run.propose(state, ending_write(fact_id, text, turn))


def _goes_against(run: Run, told: Told, plan: Plan) -> bool:
    """Return whether it is the claim that she asked about."""
    assert plan.question and plan.question.request.target
    against = UUID(plan.question.request.target["against"])
    old = run.db.get(FactRow, against) or run.db.get(MemoryRow, against)
    readers = run.services.life
    return (
        old is not None
        and max(readers.change(old.text, told.text).ends, change_between(readers, old.text, told, alike=True).ends)
        > _PERHAPS
    )


def _corrected_news(run: Run, state: State, told: Told, found: Search) -> list[Write]:
    """Return the amendments for the earlier memory that the statement puts right or overtakes."""
    close = found.of_kind(["kzg", "lzg"]) & (found.scan.cosines >= _RELATED_FROM)
    earlier = [
        hit
        for hit in found.best(run.db, close, 2)
        if hit.role == "user" and hit.at <= state.turn.at and state.turn.id not in hit.turn_ids
    ]
    lines = lines_of_memories(run.db, earlier)
    if not lines:
        return []
    vectors = run.services.life.encoder.embed([told.text, *(hit.text for hit in lines)])
    closest = lines[int((vectors[1:] @ vectors[0]).argmax())]
    old = without_days(closest.text)
    change = change_between(run.services.life, old, told, alike=True)
    # A later event often follows from an earlier one, and changes nothing about it.
    is_contradicted = run.services.verifier.supports(told.text, old).verdict == "contradicted"
    if (change.ends if is_contradicted else change.fix) < _PUTS_RIGHT_FROM or "→" in old:
        return []
    correction = Correction(old, told.text, was_true=change.change > change.fix + change.clash)
    return amendments_for(run.db, run.services.verifier, correction, closest.turn_ids, state.turn.seq)


def _keep(run: Run, state: State, told: Sequence[Told], keeps: bool) -> None:
    kept, score = gist_of(told, state.turn.reading)
    if kept:
        run.propose(state, mention_write(" ".join(each.text for each in kept)))
    if kept and keeps:
        keep(run, state, [each.text for each in kept], score)


def _is_in(told: Told, text: str) -> bool:
    return any(places_of(words, text) for words in (*told.statement.names, told.statement.value))


def _what_fits(run: Run, text: str) -> str:
    """Return the text, or of a very long one the sentences that tell most."""
    room = run.services.settings.llm_context // 4
    if estimate_tokens(text) <= room:
        return text
    own = sentences(text)
    own = list(dict.fromkeys([*own[: _MOST_SENTENCES_READ // 2], *own[-_MOST_SENTENCES_READ // 2 :]]))
    chosen = set()
    for sentence in sorted(own, key=lambda each: -run.services.life.purpose_of(each, quickly=True).tells):
        if (size := estimate_tokens(sentence)) <= room:
            chosen.add(sentence)
            room -= size
    return " ".join(each for each in own if each in chosen) or clip(text, room)


def _wait_for_earlier_turns(run: Run, state: State) -> None:
    """A message may correct or continue the one before it, so the facts of that one have to be stored first."""
    ahead = (learning_is_owed(state.pair.id), JobRow.step == 0, JobRow.failures == 0, TurnRow.seq < state.turn.seq)
    under_way = select(JobRow.id).join(TurnRow, TurnRow.id == JobRow.turn_id).where(*ahead)
    first = run.db.execute(under_way.add_columns(JobRow.run_after - func.now()).order_by(TurnRow.seq).limit(1)).first()
    if run.job and run.job.kind == "user" and first:
        raise Postponed(max(first[1].total_seconds(), 0) + 0.3)
    run.db.close()
    run.services.dispatcher.dispatch(state.pair.user_id)


def _turn_before(run: Run, state: State) -> Turn | None:
    """Return the user's message before this one, if it belongs to the same conversation."""
    earlier = (TurnRow.character_id == state.pair.id, TurnRow.seq < state.turn.seq, TurnRow.role == "user")
    query = select(TurnRow).where(*earlier, ~TurnRow.superseded, ~TurnRow.hidden).order_by(TurnRow.seq.desc())
    rows = [row for row in run.db.scalars(query.limit(1)) if abs(state.turn.at - row.at) <= CONVERSATION_GAP]
    return next(
        iter(as_corrected(run.db, [row for row in rows if not row.in_play and row.route != "forget"])),
        None,
    )
