"""Finds the review and business files among the inputs, by their fields."""

import codecs
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location, PathLike

Kind: TypeAlias = Literal["review", "business"]

LONGEST_SAMPLED_LINE = 1 << 24


@dataclass(frozen=True)
class InputFile:
    url: str
    kind: Kind
    size: int
    version: str


@dataclass(frozen=True)
class Inputs:
    files: tuple[InputFile, ...]
    passed_over: tuple[str, ...]

    def of_kind(self, kind: Kind) -> list[InputFile]:
        return [file for file in self.files if file.kind == kind]


def discover(inputs: PathLike | Iterable[PathLike]) -> Inputs:
    """A file that is named must be readable. In a folder, files of other kinds are passed over."""
    paths = list(inputs) if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    if not paths:
        raise UsageError("No input was given. Name a review file, or a folder that holds one.")
    files: list[InputFile] = []
    passed_over: list[str] = []
    for location in map(Location.of, paths):
        if location.is_folder():
            files += _search_folder(location, passed_over)
        else:
            files.append(_identify(location))
    return Inputs(tuple(dict.fromkeys(files)), tuple(passed_over))


def _search_folder(folder: Location, passed_over: list[str]) -> list[InputFile]:
    found = []
    for child in folder.children():
        if not child.name.startswith(".") and not child.is_folder():
            try:
                found.append(_identify(child))
            except YelpfeError:
                passed_over.append(child.url)
    if not found:
        raise YelpfeError(f"{folder} holds no review or business file in JSON Lines (subfolders are not searched).")
    return found


def _identify(file: Location) -> InputFile:
    if not file.exists():
        raise YelpfeError(f"{file} does not exist. Check the path.")
    if not (size := file.size()):
        raise YelpfeError(f"{file} is empty. Download or copy it again.")
    fields = _sample_fields(file)
    if not fields:
        raise YelpfeError(f"{file} is not JSON Lines: it should hold one JSON object on each line.")
    if {"review_id", "text"} <= fields:
        return InputFile(file.url, "review", size, file.version())
    if {"business_id", "name"} <= fields:
        return InputFile(file.url, "business", size, file.version())
    shown = ", ".join(sorted(fields)[:8])
    raise YelpfeError(f"{file} holds neither reviews (review_id, text) nor businesses: its fields are {shown}.")


def _sample_fields(file: Location) -> set[str]:
    fields: set[str] = set()
    with file.open() as stream:
        while stream.tell() < LONGEST_SAMPLED_LINE and (line := stream.readline(LONGEST_SAMPLED_LINE)):
            try:
                record = json.loads(line.removeprefix(codecs.BOM_UTF8).decode())
            except (ValueError, RecursionError):
                continue
            if isinstance(record, dict):
                fields |= record.keys()
                if stream.tell() > 1 << 16:
                    break
    return fields
