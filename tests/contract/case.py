"""What a model tells the contract suite about itself. Each module in `cases/` has a list of these, `CASES`."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    name: str
    fit: Callable  # (view, **compute) -> the result
    load: Callable  # (store) -> the result that `fit` last saved there
    outcome: Callable  # (result) -> arrays and plain values, nested in any way
    check_planted: Callable  # (result, store): asserts that it found what `planted.py` hid
    command: tuple[str, ...]  # the same job on the command line, with the store left out
    # (store, result) calls that must be refused, by a pattern that the message matches
    refusals: dict[str, Callable]
    is_repeatable: bool = True
