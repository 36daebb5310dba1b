"""Serves the released names that have moved. New code imports them from where they are now."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType

_NODES = ("agent", "corrector", "dispatcher", "ei_calc", "enricher", "perception", "planner", "router", "salience")

# From the old place to the new one, inside this package: a module, or "module:name".
ALIASES = {
    "agents.desk": "agents.context",
    "agents.wording": "agents.describing",
    "language.readers.tongue": "language.readers.language_detection",
    "language.readers.wording": "language.readers.letter_runs",
    "language.requests.verbless": "language.requests.implied",
    "agents.context:Desk": "agents.context:AgentContext",
    "language.requests:Setting": "language.requests.request:MessageContext",
    "language.requests.request:Setting": "language.requests.request:MessageContext",
    "chain.nodes.thinker:thought_over": "chain.checks.sentences:thought_over",
    **{f"chain.nodes.{name}:{name}": f"chain.released_nodes:{name}" for name in _NODES},
    **{f"chain.paths:{name}": f"chain.released_nodes:{name}" for name in ("SENSE", "DECIDE", "ACT", "SPEAK")},
}

_PACKAGE = "novaberg_app."
_WITH_OLD_NAMES = {old.partition(":")[0] for old in ALIASES if ":" in old}


class _MovedModule(Loader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(
            _PACKAGE + ALIASES[module.__name__.removeprefix(_PACKAGE)]
        )


class _ModuleWithOldNames(SourceFileLoader):
    """A `__getattr__` in the module's own source would make mypy accept any name from it."""

    def exec_module(self, module: ModuleType) -> None:
        def old_name(name: str) -> object:
            if new := ALIASES.get(f"{module.__name__.removeprefix(_PACKAGE)}:{name}"):
                return resolve_name(_PACKAGE + new)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = old_name
        super().exec_module(module)


class AliasFinder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        inner = fullname.removeprefix(_PACKAGE) if fullname.startswith(_PACKAGE) else None
        if inner in ALIASES:
            return ModuleSpec(fullname, _MovedModule())
        if inner in _WITH_OLD_NAMES and (spec := PathFinder.find_spec(fullname, path)) and spec.origin:
            spec.loader = _ModuleWithOldNames(fullname, spec.origin)
            return spec
        return None
