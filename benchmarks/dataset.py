"""The input that every contestant reads."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

READ_BYTES = 1 << 20


class DatasetError(Exception):
    """There is no input that all contestants can read."""


@dataclass(frozen=True)
class Dataset:
    path: Path  # what yelpfe is given; from a folder it also reads the businesses, which the peers do not
    reviews_file: Path
    n_reviews: int
    n_bytes: int


def generate(folder: Path, n_reviews: int) -> Dataset:
    command = [sys.executable, "-m", "yelpfe", "generate", str(folder), "--reviews", str(n_reviews)]
    outcome = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if outcome.returncode != 0:
        raise DatasetError(f"yelpfe generate failed:\n{outcome.stderr}")
    return locate(folder)


def locate(path: Path) -> Dataset:
    """The dataset in a file of JSON Lines, or in a folder that holds one such file of reviews."""
    path = path.resolve()
    candidates = sorted(path.glob("*review*.json")) if path.is_dir() else [path]
    if len(candidates) != 1:
        raise DatasetError(f"{path} holds {len(candidates)} files named *review*.json; give the file itself")
    (file,) = candidates
    if not file.is_file():
        raise DatasetError(f"{file} does not exist")
    with file.open("rb") as lines:
        if lines.read(1) != b"{":
            raise DatasetError(f"{file} is not plain JSON Lines, the only format that all the peers read")
        lines.seek(0)
        n_reviews = sum(not line.isspace() for line in lines)
    return Dataset(path, file, n_reviews, file.stat().st_size)


def warm_page_cache(dataset: Dataset) -> None:
    with dataset.reviews_file.open("rb", buffering=0) as file:
        while file.read(READ_BYTES):
            pass
