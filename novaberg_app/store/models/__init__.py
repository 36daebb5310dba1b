"""The tables, one module for each area. Importing this package registers those of every module in it."""

import importlib
import pkgutil

from novaberg_app.store.models.base import Base

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")

__all__ = ["Base"]
