"""Rebuild the shipped part-of-speech model from NLTK's: `python scripts/build_tagger.py tests/data/nltk-tagger`."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

import fsspec
import numpy as np

from yelpfe.text.tagger_model import LOOKUPS, MODEL_FILE, N_TAGS, PAIR, TAG, TAG_BITS, UNDECIDED, Model

HISTORY_FEATURES = ("bias", "i-1 tag", "i-2 tag", "i tag+i-2 tag")
NEVER = -(1 << 24)  # lower than any sum of weights


def read(folder, part):
    (path,) = folder.glob(f"averaged_perceptron_tagger_eng.{part}.json*")
    with fsspec.open(path, compression="infer") as file:
        return json.load(file)


def group_by_name(weights, tags):
    """Feature name -> its argument -> a weight for each tag. NLTK joins name and argument with a space."""
    names = sorted([*LOOKUPS, *HISTORY_FEATURES], key=len, reverse=True)
    features = defaultdict(dict)
    for feature, by_tag in sorted(weights.items()):
        if by_tag:
            name = next(name for name in names if f"{feature} ".startswith(f"{name} "))
            features[name][feature[len(name) + 1 :]] = np.array([round(1000 * by_tag.get(tag, 0)) for tag in tags])
    return features


def weight_table(rows):
    """16 bits a weight. A row that would overflow is lowered as a whole, which leaves the best tag the best."""
    table = np.array([np.zeros(N_TAGS, int), *rows])
    table -= np.maximum(table.max(axis=1, keepdims=True) - np.iinfo(np.int16).max, 0)
    return np.array(table.tolist(), np.int16)  # unlike astype, raises if a weight does not fit


def history_table(features, tags, n_classes):
    history = np.zeros((N_TAGS, N_TAGS, N_TAGS), np.int32)
    for i, before in enumerate(tags):
        for j, two_before in enumerate(tags):
            arguments = ("", before, two_before, f"{before} {two_before}")
            history[i, j] = sum(features[name].get(x, 0) for name, x in zip(HISTORY_FEATURES, arguments, strict=True))
    history[:, :, n_classes:] = NEVER
    return history << TAG_BITS | np.arange(N_TAGS, dtype=np.int32)


def build(folder):
    classes = sorted(read(folder, "classes"))
    tags = [*classes, "-START-", "-START2-", ""]
    features = group_by_name(read(folder, "weights"), tags)
    names = list(LOOKUPS)
    lookups = defaultdict(lambda: [0] * TAG + [UNDECIDED])

    rows = []
    for column, name in enumerate(names[:PAIR]):
        for key, row in features[name].items():
            rows.append(row)
            lookups[key][column] = len(rows)

    pairs = defaultdict(lambda: [0] * N_TAGS)
    for row, argument in enumerate(features[names[PAIR]], start=1):
        before, key = argument.split(" ")
        pairs[key][tags.index(before)] = row
    for row, key in enumerate(pairs, start=1):
        lookups[key][PAIR] = row

    for key, tag in sorted(read(folder, "tagdict").items()):
        lookups[key][TAG] = tags.index(tag)

    return Model(
        tags=np.array(tags),
        keys=np.frombuffer("".join(f"{key}\n" for key in lookups).encode(), np.uint8),
        lookups=np.array([*lookups.values(), lookups.default_factory()], np.uint16),
        weights=weight_table(rows),
        pairs=np.array([pairs.default_factory(), *pairs.values()], np.uint16),
        pair_weights=weight_table(features[names[PAIR]].values()),
        history=history_table(features, tags, len(classes)),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the three JSON files of NLTK's tagger, gzipped or not")
    parser.add_argument("-o", "--output", type=Path, default=MODEL_FILE)
    options = parser.parse_args()
    np.savez_compressed(options.output, **build(options.folder)._asdict())
