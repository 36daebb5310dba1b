"""Time phrases in German and English: points, ranges, past dates and recurrence.

A sentence is normalised (`spelling`), matched against small rules (`day_rules`, `hour_rules`, `repeat_rules`),
the matches are joined (`finder`) and only then set against the clock (`resolve`).
"""

from novaberg_app.times.finder import find_lengths, find_times, warm_up
from novaberg_app.times.phrase import Length, Open, TimePhrase

__all__ = ["Length", "Open", "TimePhrase", "find_lengths", "find_times", "warm_up"]
