"""The trained readers behind what Nova knows and says of the user. `training.knowing` builds their weights."""

from novaberg_app.nlp.life_readers.labels import Change, Purpose, Statement
from novaberg_app.nlp.life_readers.readers import LifeReaders

__all__ = ["Change", "LifeReaders", "Purpose", "Statement"]
