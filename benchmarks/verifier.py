"""How the verifier's thresholds do on replies that people labelled as supported by a text or not (BEGIN, dev set).

python -m benchmarks.verifier DATA_FOLDER
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from novaberg_app.nlp.verifier import Verifier
from novaberg_app.nlp.verifier_files import fetch_verifier
from novaberg_app.settings import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    with (parser.parse_args().data / "begin" / "begin_dev_wow.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    fetch_verifier(cache := Settings.from_env().cache)
    verifier, rows = Verifier(cache), [row for row in rows if row["begin_label"] != "Generic"]
    found = [verifier.supports(row["knowledge"], row["response"]) for row in rows]
    entailed, contradicted = np.array([(each.entailed, each.contradicted) for each in found]).T
    true = np.array([row["begin_label"] == "Fully attributable" for row in rows])
    print(f"{true.sum()} supported replies, {(~true).sum()} others")
    for least in (0.3, 0.5, 0.7, 0.8, 0.9, 0.95):
        print(
            f"From {least}: {(entailed[~true] >= least).mean():.1%} of the others pass, "
            f"{(entailed[true] < least).mean():.1%} of the supported are refused "
            f"and {(contradicted[true] >= least).mean():.1%} count as contradicted"
        )


if __name__ == "__main__":
    main()
