"""Answers what has arrived from Telegram, in order and once: an update's key is the exchange's Idempotency-Key."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from sqlalchemy import exists, func, select, update

from novaberg_app.channels.answers import quick_answers
from novaberg_app.channels.bot_api import Bot
from novaberg_app.channels.channel import Rejected, Undelivered
from novaberg_app.channels.kinds.telegram import CHANNEL
from novaberg_app.channels.lanes import Lanes
from novaberg_app.channels.outbox import start_sending
from novaberg_app.documents.library import add_document
from novaberg_app.documents.limits import MAX_BYTES, Unreadable, explanation
from novaberg_app.domain.turn import Pair
from novaberg_app.errors import Conflict, InvalidInput, ModelError, NotFound, SetupError, TooLarge, TooManyRequests
from novaberg_app.llm.wording import Wording
from novaberg_app.nlp.speech.audio import MAX_AUDIO_BYTES
from novaberg_app.pipeline import exchange
from novaberg_app.services import Services
from novaberg_app.store.characters import NOVA, pair_by_id, pairs_of
from novaberg_app.store.models.actions import NotificationRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.channels import ArrivalRow, ChannelRow
from novaberg_app.store.models.documents import DocumentRow
from novaberg_app.store.models.turns import TurnRow
from novaberg_app.work.run import Listener

_TRIES = 30
_LONGEST_WAIT_SECONDS = 300
_LEASE = timedelta(seconds=10)
_lanes = Lanes("Answering Telegram")


def start_answering(services: Services) -> None:
    """Start on each chat that is owed an answer, and return at once."""
    owed = select(ArrivalRow.channel_id).where(ArrivalRow.content.is_not(None), ArrivalRow.try_after <= func.now())
    with services.database.transaction() as db:
        channel_ids = db.scalars(owed.distinct()).all() if services.settings.telegram_token else []
    for channel_id in channel_ids:
        _lanes.start(channel_id, partial(_answer_all, services, channel_id))


def _answer_all(services: Services, channel_id: UUID) -> None:
    owed = (ArrivalRow.channel_id == channel_id, ArrivalRow.content.is_not(None))
    while True:
        with services.database.transaction() as db:
            oldest = select(ArrivalRow, ArrivalRow.try_after <= func.now()).where(*owed).order_by(ArrivalRow.created_at)
            arrival, is_due = db.execute(oldest.limit(1).with_for_update()).first() or (None, False)
            if arrival is None or not is_due:
                return
            arrival.tries += 1
            db.execute(update(ArrivalRow).where(ArrivalRow.id == arrival.id).values(try_after=func.now() + _LEASE))
            channel = db.get_one(ChannelRow, channel_id)
            pairs = {pair.slug: pair for pair in pairs_of(db, channel.user_id)}
        _Answering(services, channel, pairs.get(channel.details["character"], pairs[NOVA]), arrival).run()


def _as_quotation(text: str) -> str:
    """The readers take such lines for somebody else's words."""
    return "\n".join(f"> “{line.strip()}”" for line in text.splitlines() if line.strip())


@dataclass
class _Confirmations(Listener):
    """Shows what code has confirmed while the model still writes. Telegram drops a draft when the reply arrives."""

    show: Callable[[str], None]
    _node: str = ""

    def stage(self, node: str) -> None:
        self._node = node

    def delta(self, text: str) -> None:
        if self._node == "responder":
            self.show(CHANNEL.parts_of(text)[0])


@dataclass(frozen=True)
class _Answering:
    services: Services
    channel: ChannelRow
    pair: Pair
    arrival: ArrivalRow

    def run(self) -> None:
        reply_id = None
        try:
            reply_id = self._answer(self.arrival.content or {})
        except (Conflict, NotFound):
            pass  # Another button of the same message came first, or the message has been forgotten.
        except (TooLarge, InvalidInput, Rejected):
            self._tell("unusable")
        except (ModelError, SetupError, TooManyRequests, Undelivered):
            if self.arrival.tries in (1, _TRIES):
                self._tell("later" if self.arrival.tries == 1 else "given_up")
            if self.arrival.tries < _TRIES:
                wait = timedelta(seconds=min(2**self.arrival.tries, _LONGEST_WAIT_SECONDS))
                with self.services.database.transaction() as db:
                    waiting = (ArrivalRow.channel_id == self.channel.id, ArrivalRow.content.is_not(None))
                    db.execute(update(ArrivalRow).where(*waiting).values(try_after=func.now() + wait))
                return
        self._finish(reply_id)

    def _answer(self, content: Json) -> UUID | None:
        if "notice" in content:
            self._tell(content["notice"])
            return None
        if "button" in content:
            return self._press(content)
        self._try("sendChatAction", action="typing")
        text = self._heard(content) if "voice" in content else content["text"]
        document = self._received(content) if "file" in content else None
        if "file" in content and document is None:
            return None
        if document and (not text.strip() or content.get("forwarded")):
            text, content = f"📎 {document.title}", content | {"forwarded": False}
        if not text:
            self._tell("silence")
            return None
        request = exchange.ChatRequest(
            _as_quotation(text) if content.get("forwarded") else text,
            datetime.fromisoformat(content["sent_at"]) if "sent_at" in content else None,
            idempotency_key=f"telegram:{self.arrival.key}",
            event_id=UUID(content["event_id"]) if "event_id" in content else None,
            attachments=(document.id,) if document else (),
        )
        return self._chat(self.pair, request)

    def _received(self, content: Json) -> DocumentRow | None:
        """Store the file as a document, or say why it cannot be read."""
        services, language = self.services, self.pair.language
        if not self.pair.shares_data:
            self._tell("no_documents")
            return None
        name = content["name"] or Wording(language).say("document.photo", day=f"{self.arrival.created_at:%Y-%m-%d}")
        try:
            file = io.BytesIO(Bot(services.settings).download(content["file"], MAX_BYTES))
            return add_document(services.database, self.pair.user_id, file, name)
        except (TooLarge, Rejected):
            self._tell("file_too_large")
        except Unreadable as error:
            self._try("sendMessage", text=explanation(error.cause, language))
        return None

    def _heard(self, content: Json) -> str:
        """Return the recording's words, and its caption."""
        recording = io.BytesIO(Bot(self.services.settings).download(content["voice"], MAX_AUDIO_BYTES))
        text = f"{self.services.transcriber.transcribe(recording).text}\n{content.get('text', '')}".strip()
        heard = {name: value for name, value in content.items() if name != "voice"} | {"text": text}
        # A second try has to send the very same words.
        with self.services.database.transaction() as db:
            unanswered = (ArrivalRow.id == self.arrival.id, ArrivalRow.content.is_not(None))
            db.execute(update(ArrivalRow).where(*unanswered).values(content=heard))
        return text

    def _press(self, content: Json) -> UUID | None:
        with suppress(Undelivered):
            Bot(self.services.settings).call("answerCallbackQuery", callback_query_id=content["query"])
        self._try("editMessageReplyMarkup", message_id=content["message"])
        with self.services.database.transaction() as db:
            try:
                turn_id, place = content["button"].split(":")
                turn = db.get(TurnRow, UUID(turn_id))
                if turn is None or turn.user_id != self.pair.user_id:
                    return None
                answer = quick_answers(turn, self.pair.language)[int(place)]
            except (ValueError, IndexError):
                return None
            key, pair = f"answer:{turn.id}", pair_by_id(db, turn.character_id)
            if db.scalar(select(exists().where(TurnRow.idempotency_key == key))) and self.arrival.tries == 1:
                return None
            later = (
                TurnRow.character_id == pair.id,
                TurnRow.role == "user",
                TurnRow.origin == "chat",
                TurnRow.seq > turn.seq,
            )
            # A yes to an old offer would answer whatever she asked last.
            is_over = not turn.event_id and db.scalar(
                select(exists().where(*later, TurnRow.idempotency_key.is_distinct_from(key)))
            )
        if is_over:
            self._tell("over")
            return None
        return self._chat(pair, exchange.ChatRequest(answer.message, idempotency_key=key, event_id=turn.event_id))

    def _chat(self, pair: Pair, request: exchange.ChatRequest) -> UUID:
        listener = _Confirmations(lambda text: self._try("sendMessageDraft", draft_id=1, text=text))
        reply_id: UUID = exchange.chat(self.services, pair, request, listener)["reply_id"]
        return reply_id

    def _finish(self, reply_id: UUID | None) -> None:
        with self.services.database.transaction() as db:
            unanswered = (ArrivalRow.id == self.arrival.id, ArrivalRow.content.is_not(None))
            is_first = db.scalar(update(ArrivalRow).where(*unanswered).values(content=None).returning(ArrivalRow.id))
            if is_first and reply_id and db.get(TurnRow, reply_id):
                db.add(NotificationRow(user_id=self.pair.user_id, turn_id=reply_id, channel_id=self.channel.id))
        start_sending(self.services.database, self.services.settings)

    def _tell(self, key: str) -> None:
        self._try("sendMessage", text=Wording(self.pair.language, character=self.pair.name).say(f"telegram.{key}"))

    def _try(self, method: str, **parameters: object) -> None:
        """For courtesies, which are not worth a second try."""
        with suppress(Undelivered):
            Bot(self.services.settings).call(method, chat_id=int(self.channel.address or 0), **parameters)
