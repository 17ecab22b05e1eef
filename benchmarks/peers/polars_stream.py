"""Polars' streaming engine on the feature job. It uses its own hash, so its columns are not scikit-learn's.

It keeps no text, and stores sorted column numbers with repeats, which is less work than counting them.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.peers.job import TITLE_WORD_PATTERN, TOKEN_PATTERN, UPPER_WORD_PATTERN, Job, start_job

HASH_MULTIPLIER = 1_000_003
TEXT, WORDS, TOKEN_HASHES = pl.col("text"), pl.col("words"), pl.col("token_hashes")


def ngram_hashes(size: int) -> pl.Expr:
    if size == 1:
        return TOKEN_HASHES
    combined = pl.element()
    for distance in range(1, size):
        combined = combined * HASH_MULTIPLIER + pl.element().shift(-distance)
    return TOKEN_HASHES.list.eval(combined.drop_nulls())


def term_ids(job: Job) -> pl.Expr:
    hashes = pl.concat_list(ngram_hashes(size) for size in job.ngrams)
    return hashes.list.eval((pl.element() % job.n_columns).cast(pl.Int32)).list.sort()


def statistics() -> dict[str, pl.Expr]:
    return {
        "n_words": WORDS.list.len(),
        "n_unique_words": WORDS.list.n_unique(),
        "n_chars": TEXT.str.len_chars(),
        "n_stop_words": WORDS.list.eval(pl.element().is_in(sorted(ENGLISH_STOP_WORDS))).list.sum(),
        "n_punctuation": TEXT.str.count_matches(r"[[:punct:]]"),
        # Unicode word boundaries would put the regular expression engine on its slow path.
        "n_upper_words": TEXT.str.count_matches(f"(?-u){UPPER_WORD_PATTERN}"),
        "n_title_words": TEXT.str.count_matches(f"(?-u){TITLE_WORD_PATTERN}"),
    }


def document_frequencies(path: Path, job: Job, worker: int) -> np.ndarray:
    """Count over one worker's share of the row groups."""
    file = pq.ParquetFile(path)
    frequencies = np.zeros(job.n_columns, np.int64)
    for group in range(worker, file.num_row_groups, job.workers):
        rows = file.read_row_group(group, columns=["term_ids"])[0].combine_chunks()
        ids, row_starts = rows.values.to_numpy(), rows.offsets.to_numpy()
        is_first_in_row = np.diff(ids, prepend=np.int32(-1)) != 0
        is_first_in_row[row_starts[row_starts < len(ids)]] = True
        frequencies += np.bincount(ids[is_first_in_row], minlength=job.n_columns)
    return frequencies


def main(job: Job) -> None:
    features = job.output / "features.parquet"
    tokens = TEXT.str.to_lowercase().str.extract_all(TOKEN_PATTERN)
    (
        pl.scan_ndjson(job.reviews)
        .with_columns(token_hashes=tokens.list.eval(pl.element().hash()), words=TEXT.str.extract_all(r"\S+"))
        .with_columns(term_ids=term_ids(job), **statistics())
        .drop(TEXT, WORDS, TOKEN_HASHES)
        .sink_parquet(features, compression="lz4", statistics=False, row_group_size=25_000)
    )
    with ThreadPoolExecutor(job.workers) as pool:
        frequencies = sum(pool.map(partial(document_frequencies, features, job), range(job.workers)))
    np.save(job.output / "_document_frequencies.npy", frequencies)


if __name__ == "__main__":
    main(start_job())
