"""Sizes and durations, as people write them."""

import re

from yelpfe.errors import UsageError

PREFIXES = "kmgt"


def parse_size(size: int | str, option: str) -> int:
    """`32MB` is 32 million bytes and `32MiB` is 32 * 2**20, as in Dask."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+) *(?:([kmgt])(i?))?b?", str(size).strip().lower())
    if match:
        number, prefix, binary = match.groups()
        power = PREFIXES.index(prefix) + 1 if prefix else 0
        unit: int = (1024 if binary else 1000) ** power
        if n_bytes := round(float(number) * unit):
            return n_bytes
    raise UsageError(f"{option} takes a size such as 32MB or 2GB, not {size!r}.")


def format_size(n_bytes: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB"):
        if n_bytes < 999.5:
            return f"{n_bytes:.3g} {unit}"
        n_bytes /= 1000
    return f"{n_bytes:,.1f} TB"


def format_duration(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    return f"{round(seconds) // 60} min {round(seconds) % 60} s"
