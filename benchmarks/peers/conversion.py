"""JSON reviews to the labelled lines that fastText and Vowpal Wabbit read, on all cores."""

import string
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import orjson

from benchmarks.peers.job import Job

BLOCK_BYTES = 4 << 20
TEST_EVERY = 5  # `yelpfe train` also fits on four fifths of the reviews and scores the rest

_SEPARATORS = bytes(byte for byte in range(128) if chr(byte) not in string.ascii_letters + string.digits + "!?")
_SEPARATORS_TO_SPACES = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))


def convert(job: Job, line_format: bytes) -> tuple[Path, Path]:
    """Write a training and a test file, with `line_format % (stars, tokens)` for each review."""
    train_path, test_path = job.output / "train.txt", job.output / "test.txt"
    block_starts = range(0, job.reviews.stat().st_size, BLOCK_BYTES)
    with Pool(job.workers) as pool, train_path.open("wb") as train, test_path.open("wb") as test:
        for train_lines, test_lines in pool.imap(partial(_convert_block, job.reviews, line_format), block_starts):
            train.write(train_lines)
            test.write(test_lines)
    return train_path, test_path


def _convert_block(path: Path, line_format: bytes, start: int) -> tuple[bytes, bytes]:
    reviews = (orjson.loads(line) for line in _read_block(path, start) if line.strip())
    lines = [line_format % (review["stars"], _spaced_tokens(review["text"])) for review in reviews]
    test_lines = lines[::TEST_EVERY]
    del lines[::TEST_EVERY]
    return b"".join(lines), b"".join(test_lines)


def _read_block(path: Path, start: int) -> list[bytes]:
    """The lines that begin within the block."""
    with path.open("rb") as file:
        if start:
            file.seek(start - 1)
            file.readline()
        block = file.read(max(0, start + BLOCK_BYTES - file.tell()))
        if block and not block.endswith(b"\n"):
            block += file.readline()
    return block.split(b"\n")


def _spaced_tokens(text: str) -> bytes:
    """Nearly yelpfe's tokens, far faster than by a regular expression: all that is not ASCII counts as a letter."""
    return text.encode().lower().translate(_SEPARATORS_TO_SPACES).replace(b"!", b" ! ").replace(b"?", b" ? ")
