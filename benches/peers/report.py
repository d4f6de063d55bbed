"""The exact-match report of two prediction files, as a researcher would write it with pandas and scikit-learn.

Usage: report.py ORIGINAL.jsonl LESS_BIASED.jsonl. Prints condition,group,metric,value,low,high.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

RESAMPLES = 2000
METRICS = ["accuracy", "macro_f1", "weighted_f1"]


def fold(texts: pd.Series) -> pd.Series:
    return texts.astype(str).str.split().str.join(" ").str.lower()


def read(path: str) -> pd.DataFrame:
    rows = pd.read_json(path, lines=True, dtype=False)
    rows["pred"], rows["gt"] = fold(rows["pred"].str.split("assistant\n").str[-1]), fold(rows["gt"])
    rows["video"] = rows["image"].str.split("_").str[0]
    return rows


def scores(truth: np.ndarray, said: np.ndarray) -> list[float]:
    _, _, f1, support = precision_recall_fscore_support(truth, said, labels=np.unique(truth), zero_division=0)
    return [accuracy_score(truth, said), f1.mean(), np.average(f1, weights=support)]


def report(name: str, pairs: pd.DataFrame, dice: np.random.Generator) -> None:
    # Labels are numbered first, since scikit-learn is several times slower on strings.
    codes, _ = pd.factorize(pd.concat([pairs["gt"], pairs["pred"], pairs["less"]]))
    truth, original, less = codes.reshape(3, -1)
    videos = list(pairs.groupby("video").indices.values())

    def figures(rows: np.ndarray) -> np.ndarray:
        first, second = np.array(scores(truth[rows], original[rows])), np.array(scores(truth[rows], less[rows]))
        return np.array([first, second, first - second])

    drawn = (dice.integers(len(videos), size=len(videos)) for _ in range(RESAMPLES))
    resampled = [figures(np.concatenate([videos[at] for at in draw])) for draw in drawn]
    value, (low, high) = figures(np.arange(len(pairs))), np.percentile(resampled, [2.5, 97.5], axis=0)
    for row, condition in enumerate(["original", "less_biased", "gap"]):
        for column, metric in enumerate(METRICS):
            print(condition, name, metric, value[row, column], low[row, column], high[row, column], sep=",")


def main(original_path: str, less_biased_path: str) -> None:
    pairs, other = read(original_path), read(less_biased_path)
    if not (pairs["gt"] == other["gt"]).all():
        sys.exit("The two files are not in the same order.")
    pairs["less"] = other["pred"]
    reworded = pairs[fold(pairs["question"]) != fold(other["question"])]
    dice = np.random.default_rng(0)
    for name, prefix, part in [("all", "", pairs), ("reworded", "reworded&", reworded)]:
        report(name, part, dice)
        for label, column in [("task", "sub_sub_tag"), ("cue", "sub_tag")]:
            for tag, group in part.groupby(column):
                report(f"{prefix}{label}={tag}", group, dice)


if __name__ == "__main__":
    main(*sys.argv[1:])
