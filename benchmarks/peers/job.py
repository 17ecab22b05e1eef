"""The command line that all peers share."""

import argparse
from dataclasses import dataclass
from pathlib import Path

TOKEN_PATTERN = r"\w+|[!?]"
UPPER_WORD_PATTERN = r"\b[A-Z0-9]+\b"
TITLE_WORD_PATTERN = r"\b[A-Z][a-z]+\b"


@dataclass(frozen=True)
class Job:
    reviews: Path
    output: Path
    workers: int
    ngrams: range
    hash_bits: int

    @property
    def n_columns(self) -> int:
        return 1 << self.hash_bits


def start_job() -> Job:
    """Read the job from the command line and create its output folder."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("reviews", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--workers", type=int, required=True)
    parser.add_argument("--ngrams", type=_ngram_sizes, default="1-2")
    parser.add_argument("--hash-bits", type=int, default=20)
    # Peers are handed all the options of `yelpfe features`, and follow the two that they have a counterpart for.
    arguments, _ = parser.parse_known_args()
    job = Job(**vars(arguments))
    job.output.mkdir(parents=True, exist_ok=True)
    return job


def _ngram_sizes(text: str) -> range:
    shortest, _, longest = text.partition("-")
    return range(int(shortest), int(longest or shortest) + 1)
