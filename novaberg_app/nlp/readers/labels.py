"""The outputs of the trained network, shared by training and reading."""

from typing import get_args

from novaberg_app.domain.reading import EMOTIONS, Dynamic, Intent, Mode
from novaberg_app.domain.route import ROUTES

# Arousal has no classes: its one output is squashed to the range 0 to 1.
HEADS: dict[str, tuple[str, ...]] = {
    "emotion": EMOTIONS,
    "arousal": ("arousal",),
    # "other" is the fear that somebody else may harm themselves.
    "self_harm": ("no", "yes", "other"),
    "route": ROUTES,
    "intent": get_args(Intent),
    "mode": get_args(Mode),
    "dynamic": get_args(Dynamic),
}
