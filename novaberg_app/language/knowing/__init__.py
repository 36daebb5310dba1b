"""The trained readers behind what Nova knows and says of the user. `training.knowing` builds their weights."""

from novaberg_app.language.knowing.labels import Change, Purpose, Statement
from novaberg_app.language.knowing.readers import LifeReaders

__all__ = ["Change", "LifeReaders", "Purpose", "Statement"]
