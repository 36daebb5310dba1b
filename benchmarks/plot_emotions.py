"""Plots both emotion streams over a conversation that benchmarks.conversation saved.

python -m benchmarks.plot_emotions SAVED.json docs/emotion.png
"""

import json
import sys
import textwrap
from pathlib import Path

from matplotlib.figure import Figure

from novaberg_app.emotion.canon import valence

SIGN = {"positive": 1, "neutral": 0, "negative": -1}
LINES = {"user": ("the user", "#1f6f8b", 9), "nova": ("Nova, as she answers", "#c2571a", -11)}


def main(saved, picture):
    exchanges = json.loads(saved.read_text())
    figure = Figure(figsize=(10, 8.5), layout="constrained")
    axes = figure.subplots()
    for speaker, (label, colour, offset) in LINES.items():
        streams = [exchange["answer"][speaker] for exchange in exchanges]
        moods = [SIGN[valence(each["emotion"])] * max(each["sectors"].values()) for each in streams]
        axes.plot(moods, range(len(moods)), "o-", color=colour, label=label)
        for row, (mood, stream) in enumerate(zip(moods, streams, strict=True)):
            name = stream["emotion"] + (" (conflict)" if stream.get("conflict") else "")
            axes.annotate(
                name,
                (mood, row),
                (0, offset * 0.8),
                textcoords="offset points",
                color=colour,
                size=8,
                ha="center",
                va="center",
            )
    axes.set_yticks(
        range(len(exchanges)), [textwrap.shorten(each["message"], 56, placeholder=" …") for each in exchanges]
    )
    axes.set(xlim=(-1.15, 1.15), xlabel="weight of the strongest sector, signed by the leading emotion's valence")
    axes.invert_yaxis()
    axes.axvline(0, color="grey", linewidth=0.5)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", frameon=False)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
