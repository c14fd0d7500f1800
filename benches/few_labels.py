#!/usr/bin/env python3
"""Measures a score that is learned from a few labels against the message model, which needs none.

    pip install pandas scikit-learn
    benches/few_labels.py target/release/cutline QUEUE.csv.gz...

A queue has the columns id, time, title, body and truth, which is 1 or 0. The labels are drawn at random from its earlier
two thirds, and both models rank the later third. A draw with no real or no benign item is drawn again.
Exits 1 when a mean AUC is more than --slack under the message model's.
"""
import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

LABEL_COUNTS = [20, 50, 200]


def auc(binary: Path, model: str | Path, items: Path, truth: pd.Series) -> float:
    """An item without a score escalates, so it ranks first."""
    command = [binary, "score", items, "--model", model, "--floor", "off", "--json"]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    scores = [json.loads(line)["score"] for line in lines]
    return roc_auc_score(truth == "1", [1e9 if score is None else score for score in scores])


def draws(earlier: pd.DataFrame, labels: int, count: int) -> list[pd.DataFrame]:
    found: list[pd.DataFrame] = []
    seed = 0
    while len(found) < count:
        drawn = earlier.sample(labels, random_state=seed).sort_index()
        seed += 1
        if drawn.truth.nunique() == 2:
            found.append(drawn)
    return found


def learn(binary: Path, labelled: pd.DataFrame, folder: Path) -> Path:
    queue, model = folder / "labelled.csv", folder / "model.toml"
    labelled.to_csv(queue, index=False)
    model.unlink(missing_ok=True)
    subprocess.run([binary, "learn", queue, "--save", model], check=True, capture_output=True)
    return model


def measure(binary: Path, file: Path, count: int, folder: Path) -> list[float]:
    """The message model's AUC, and then the mean AUC for each number of labels."""
    queue = pd.read_csv(file, dtype=str, keep_default_na=False).sort_values("time", kind="stable", ignore_index=True)
    earlier, later = queue[: len(queue) * 2 // 3], queue[len(queue) * 2 // 3 :]
    items = folder / "later.csv"
    later.drop(columns="truth").to_csv(items, index=False)
    means = [auc(binary, "message", items, later.truth)]
    for labels in LABEL_COUNTS:
        aucs = [auc(binary, learn(binary, drawn, folder), items, later.truth) for drawn in draws(earlier, labels, count)]
        means.append(statistics.mean(aucs))
    return means


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--slack", type=float, default=0.01)
    args = parser.parse_args()
    print(f"{'labels':24}", *(f"{labels:5}" for labels in [0, *LABEL_COUNTS]))
    is_behind = False
    for file in args.files:
        with tempfile.TemporaryDirectory() as folder:
            message, *learned = measure(args.binary, file, args.draws, Path(folder))
        print(f"{file.name:24}", *(f"{mean:.3f}" for mean in [message, *learned]), flush=True)
        is_behind |= min(learned) < message - args.slack
    return int(is_behind)


if __name__ == "__main__":
    sys.exit(main())
