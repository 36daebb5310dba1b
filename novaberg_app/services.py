"""The one wiring function, for the API, the workers, the command line and the tests."""

from dataclasses import dataclass, field
from functools import cached_property, partial

from novaberg_app import clock, times
from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.facts.upgrade import adopt_all
from novaberg_app.inner_life.goals import GoalStore
from novaberg_app.language.requests import MessageContext
from novaberg_app.language.understanding import propose
from novaberg_app.llm.cache_warmer import CacheWarmer
from novaberg_app.llm.clients import connect
from novaberg_app.llm.model import ChatModel
from novaberg_app.memory.forgetting import ForgettingStore
from novaberg_app.memory.upkeep import notice_embedder
from novaberg_app.nlp.claims import ClaimReader
from novaberg_app.nlp.encoder import Encoder
from novaberg_app.nlp.life_readers import LifeReaders
from novaberg_app.nlp.readers import Readers
from novaberg_app.nlp.reranker import Reranker
from novaberg_app.nlp.speech.transcriber import Transcriber
from novaberg_app.nlp.tagger import Tagger
from novaberg_app.nlp.tool_readers import ToolReaders
from novaberg_app.nlp.verifier import Verifier
from novaberg_app.recall.embedders import choose_embedder
from novaberg_app.recall.index import Index
from novaberg_app.settings import Settings
from novaberg_app.store.broker import Broker
from novaberg_app.store.database import DATABASE_AWAY, Database
from novaberg_app.store.dispatcher import Dispatcher
from novaberg_app.store.encryption import seal_all
from novaberg_app.store.exchange_lock import model_reserved
from novaberg_app.vault import Vault


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    broker: Broker
    model: ChatModel
    encoder: Encoder
    verifier: Verifier
    readers: Readers
    index: Index
    dispatcher: Dispatcher
    warmer: CacheWarmer = field(default_factory=CacheWarmer)

    @cached_property
    def claims(self) -> ClaimReader:
        return ClaimReader(self.encoder)

    @cached_property
    def tagger(self) -> Tagger:
        return Tagger(self.encoder)

    @cached_property
    def life(self) -> LifeReaders:
        return LifeReaders(self.encoder, self.verifier)

    @cached_property
    def tool_readers(self) -> ToolReaders:
        return ToolReaders(self.life)

    @cached_property
    def reranker(self) -> Reranker:
        return Reranker(self.settings.cache)

    @cached_property
    def transcriber(self) -> Transcriber:
        return Transcriber(self.settings.cache, self.settings.speech_model)

    @cached_property
    def vault(self) -> Vault:
        return Vault(self.settings)

    def load_networks(self) -> None:
        """Load the networks that read a message, if they were unloaded."""
        self.readers.warm_up()
        self.claims.read_message("Hallo")
        self.tagger.warm_up()
        self.life.purpose_of("Hallo", quickly=True)
        self.tool_readers.needs_of("Hallo")
        self.verifier.is_usable()

    def warm_up(self) -> None:
        """Load now what would otherwise delay the first message."""
        self.load_networks()
        times.warm_up()
        propose("Please remind me tomorrow at 9.", MessageContext(clock.now(), "UTC"), "chat", self.tagger)
        seal_all(self.database, self.vault)
        adopt_all(self.database, self.index)
        notice_embedder(self.database, self.index)


def build(settings: Settings) -> Services:
    """Cheap: nothing connects or loads before its first use."""
    database = Database(settings.require("database_url"))
    encoder = Encoder(settings.cache)
    index = Index(choose_embedder(settings, encoder))
    verifier = Verifier(settings.cache)
    dispatcher = _dispatcher(database, index, verifier)
    return Services(
        settings=settings,
        database=database,
        broker=Broker(settings.require("redis_url")),
        model=connect(settings),
        encoder=encoder,
        verifier=verifier,
        readers=Readers(encoder),
        index=index,
        dispatcher=dispatcher,
        warmer=CacheWarmer(partial(model_reserved, database), settings.pause_before_background_calls, DATABASE_AWAY),
    )


def _dispatcher(database: Database, index: Index, verifier: Verifier) -> Dispatcher:
    declared = [(store, each.forgets) for each in CAPABILITIES.values() for store in each.stores(index)]
    forgets = {store.name: sources for store, sources in declared}
    # Forgetting has the Dispatcher, whose store it is, undo what a turn wrote elsewhere.
    forgetting = ForgettingStore(index, verifier, lambda db, writes: dispatcher.undo(db, writes), forgets)
    dispatcher: Dispatcher = Dispatcher(database, [*(store for store, _ in declared), GoalStore(), forgetting])
    return dispatcher
