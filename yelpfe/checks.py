"""Checks of arguments that many functions take."""

from numbers import Integral

from yelpfe.errors import UsageError

MAX_SEED = 2**32 - 1  # the most that NumPy and scikit-learn take


def as_option(name: str) -> str:
    return "-" * min(len(name), 2) + name.replace("_", "-")


def check_count(name: str, value: object, most: int | None = None, *, least: int = 1) -> None:
    """None passes: it stands for a default."""
    if value is None or (isinstance(value, Integral) and least <= int(value) and (most is None or int(value) <= most)):
        return
    limit = "up" if most is None else f"to {most:,}"
    raise UsageError(f"{as_option(name)} takes a whole number from {least} {limit}, not {value!r}.")


def check_seed(seed: int) -> None:
    check_count("seed", seed, MAX_SEED, least=0)
