"""Finds the review and business files among the inputs, by their fields."""

import contextlib
import glob
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location, PathLike
from yelpfe.sources.archives import Member, is_archive, open_input
from yelpfe.sources.columnar import MAGIC as PARQUET
from yelpfe.sources.layout import CompanionError, NotOursError
from yelpfe.sources.options import Reading
from yelpfe.sources.source import Source, open_source
from yelpfe.sources.streams import Origin, decompressed

EXPANSION = 3  # of compressed reviews, roughly


@dataclass(frozen=True)
class InputFile:
    url: str
    size: int
    version: str
    is_named: bool  # or else found in a folder or by a pattern
    source: Source | None  # None for an archive: what it holds shows only as it is read
    is_plain: bool  # neither packed nor in another encoding

    @property
    def unpacked_size(self) -> int:
        """A guess, for choosing where to run."""
        return self.size if self.is_plain and not self.url.endswith(".parquet") else self.size * EXPANSION

    def may_hold(self, kinds: Iterable[str]) -> bool:
        return self.source is None or self.source.layout.kind in kinds


@dataclass(frozen=True)
class Inputs:
    files: tuple[InputFile, ...]
    passed_over: dict[str, str]  # file -> why
    reading: Reading

    @property
    def unpacked_size(self) -> int:
        return sum(file.unpacked_size for file in self.files)

    def check_options(self, sources: list[Source] | None = None) -> None:
        """A --field or --keep that names nothing is misspelled. With an archive that shows only once all is read."""
        if sources is None and not all(file.source for file in self.files):
            return
        layouts = [source.layout for source in sources or (file.source for file in self.files) if source]
        given = {f"--field {ours}": theirs for ours, theirs in self.reading.field.items()}
        given |= {} if self.reading.may_lack_kept else {f"--keep {name}": name for name in self.reading.keep}
        for option, name in given.items():
            if not any(option in layout.options_met for layout in layouts):
                unused = dict.fromkeys(name for layout in layouts for name in layout.unused)
                hint = f"The fields not in use are: {', '.join(unused)}." if unused else "Check the spelling."
                raise YelpfeError(f"{option.split()[0]} names {name!r}, which the input does not have. {hint}")


def discover(inputs: PathLike | Iterable[PathLike], reading: Reading) -> Inputs:
    """Reads only the head of each file. One that is named must be readable; in a folder, others are passed over."""
    paths = list(inputs) if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs]
    if not paths:
        raise UsageError("No input was given. Name a review file, or a folder that holds one.")
    for path in paths:  # as given: /dev/stdin resolves to a name that does not exist
        _refuse_pipe(path)
    files: dict[str, InputFile] = {}
    passed_over: dict[str, str] = {}
    for location in map(Location.of, paths):
        is_named = location.exists() and not location.is_folder()
        found = list(_identify_each([location] if is_named else _expand(location), is_named, reading, passed_over))
        if not found and not is_named:
            raise nothing_found(f"{location} (subfolders are not searched)", passed_over)
        files |= {file.url: file for file in found if file.url not in files}
    sources = [file.source for file in files.values() if file.source]
    has_reviews = any(source.layout.kind == "review" and not source.layout.is_tips for source in sources)
    for file in list(files.values()):
        if file.source and file.source.layout.is_tips and (has_reviews or not file.is_named):
            passed_over[files.pop(file.url).url] = tips_passed_over(file.url)
    if not files:
        raise YelpfeError(next(iter(passed_over.values())))
    return Inputs(tuple(files.values()), passed_over, reading)


def tips_passed_over(file: str) -> str:
    return f"{file} holds tips, which have no stars. To read them as reviews, name that file on its own."


def nothing_found(place: str, passed_over: dict[str, str]) -> YelpfeError:
    reasons = sorted(passed_over.values(), key=lambda reason: "--" not in reason)  # first those with an option to try
    return YelpfeError(" ".join([f"There is no review or business file in {place}.", *reasons[:1]]))


def _refuse_pipe(path: PathLike) -> None:
    with contextlib.suppress(OSError):
        if Path(path).is_fifo():
            raise NotOursError(f"{path} is a pipe, and workers can't share one. Name a file: it may be compressed.")


def _expand(location: Location) -> list[Location]:
    if location.is_folder():
        found = location.children()
    elif glob.has_magic(location.url):
        fs = location.fs
        found = [
            Location(path if location.is_local else fs.unstrip_protocol(path)) for path in sorted(fs.glob(location.url))
        ]
        if not found:
            raise YelpfeError(f"No file matches {location}. Check the pattern.")
    else:
        raise YelpfeError(f"{location} does not exist. Check the path.")
    # Excel keeps a ~$ file beside a workbook that is open.
    return [file for file in found if not file.name.startswith((".", "~$")) and not file.is_folder()]


def _identify_each(
    files: list[Location], is_named: bool, reading: Reading, passed_over: dict[str, str]
) -> Iterator[InputFile]:
    for file in files:
        try:
            yield _identify(file, is_named, reading)
        except NotOursError as error:
            if is_named and not isinstance(error, CompanionError):
                raise
            passed_over[file.url] = str(error)


def _identify(file: Location, is_named: bool, reading: Reading) -> InputFile:
    _refuse_pipe(file.url)
    with open_input(Origin(file, reading.limit.is_given)) as packed:
        stream = decompressed(packed)
        if is_archive(stream) or (stream is not packed and stream.peek(len(PARQUET)) == PARQUET):
            return InputFile(file.url, file.size(), file.version(), is_named, None, is_plain=False)
        with open_source(Member(file.url, stream), reading) as (source, content):
            return InputFile(file.url, file.size(), file.version(), is_named, source, content.file is not None)
