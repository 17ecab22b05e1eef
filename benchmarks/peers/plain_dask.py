"""The feature job the obvious way: a Dask bag, HashingVectorizer and statistics in Python. It keeps no text."""

import re
import string
from pathlib import Path

import dask
import dask.bag as db
import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from distributed import Client
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer

from benchmarks.peers.job import TITLE_WORD_PATTERN, TOKEN_PATTERN, UPPER_WORD_PATTERN, Job, start_job

FAN_IN = 4
PUNCTUATION = string.punctuation.encode()
UPPER_WORD = re.compile(UPPER_WORD_PATTERN, re.ASCII)
TITLE_WORD = re.compile(TITLE_WORD_PATTERN, re.ASCII)


def statistics(text: str) -> dict[str, int]:
    words, encoded = text.split(), text.encode()
    return {
        "n_words": len(words),
        "n_unique_words": len(set(words)),
        "n_chars": len(text),
        "n_stop_words": sum(map(ENGLISH_STOP_WORDS.__contains__, words)),
        "n_punctuation": len(encoded) - len(encoded.translate(None, PUNCTUATION)),
        "n_upper_words": len(UPPER_WORD.findall(text)),
        "n_title_words": len(TITLE_WORD.findall(text)),
    }


def write_part(lines: list[str], vectorizer: HashingVectorizer, path: Path) -> np.ndarray:
    """Write one block's features and return its document frequencies."""
    reviews = [orjson.loads(line) for line in lines]
    if not reviews:
        return np.zeros(vectorizer.n_features, np.int64)
    texts = [review.pop("text") for review in reviews]
    counts = vectorizer.transform(texts)
    table = (
        pa.Table.from_pylist([review | statistics(text) for review, text in zip(reviews, texts, strict=True)])
        .append_column("term_ids", pa.ListArray.from_arrays(counts.indptr, counts.indices))
        .append_column("term_counts", pa.ListArray.from_arrays(counts.indptr, counts.data))
    )
    delta_encoded = dict.fromkeys(["term_ids.list.element", "term_counts.list.element"], "DELTA_BINARY_PACKED")
    pq.write_table(table, path, compression="lz4", use_dictionary=False, column_encoding=delta_encoded)
    return np.bincount(counts.indices, minlength=vectorizer.n_features)


def main(job: Job) -> None:
    vectorizer = HashingVectorizer(
        token_pattern=TOKEN_PATTERN,
        ngram_range=(min(job.ngrams), max(job.ngrams)),
        n_features=job.n_columns,
        alternate_sign=False,
        norm=None,
        dtype=np.int32,
    )
    blocks = db.read_text(job.reviews, blocksize="32MiB", encoding="utf-8").to_delayed()
    sums = [
        dask.delayed(write_part)(block, vectorizer, job.output / f"part-{index:05}.parquet")
        for index, block in enumerate(blocks)
    ]
    while len(sums) > 1:
        sums = [dask.delayed(sum)(sums[start : start + FAN_IN]) for start in range(0, len(sums), FAN_IN)]
    with Client(n_workers=job.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"):
        np.save(job.output / "_document_frequencies.npy", sums[0].compute())


if __name__ == "__main__":
    main(start_job())
