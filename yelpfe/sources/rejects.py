"""Records that could not be read. They are kept whole, with their place and the reason."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Self

CUT_SHORT = "cut short"
NOT_UTF8 = "not UTF-8 (see --encoding)"


@dataclass(frozen=True)
class Reject:
    file: str
    line: int  # or row, from 1. A block knows only its own lines; `after` adds those before it.
    offset: int | None  # in bytes of UTF-8 from the start of the unpacked file, where the form has such a thing
    reason: str
    record: str  # a byte that is not UTF-8 is a lone surrogate, as with errors="surrogateescape"

    def after(self, lines: int) -> Self:
        return replace(self, line=self.line + lines)


def to_json_lines(rejects: Iterable[Reject]) -> bytes:
    return "".join(json.dumps(asdict(reject)) + "\n" for reject in rejects).encode()


def from_json_lines(data: bytes) -> list[Reject]:
    return [Reject(**json.loads(line)) for line in data.splitlines()]


def looks_incomplete(file: str, sign: str) -> str:
    return (
        f"{file} looks incomplete: {sign}. Download or copy it again, "
        "or give --max-rejected to read as much as there is."
    )
