"""The README and the pages of docs/: their examples, links and anchors."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests.scripts import ROOT


class Block(NamedTuple):
    language: str
    code: str
    line: int  # of the opening fence, from 1


@dataclass(frozen=True)
class Page:
    path: Path

    @cached_property
    def _tokens(self):
        return MarkdownIt().enable("table").parse(self.path.read_text(encoding="utf-8"))

    def _inline(self, kind):
        return [child for token in self._tokens for child in token.children or () if child.type == kind]

    @property
    def blocks(self):
        code = (token for token in self._tokens if token.type in ("fence", "code_block"))
        return [Block(token.info, token.content, token.map[0] + 1) for token in code]

    @property
    def code_spans(self):
        return [span.content for span in self._inline("code_inline")]

    @property
    def links(self):
        return [link.attrs["href"] for link in self._inline("link_open")] + [
            image.attrs["src"] for image in self._inline("image")
        ]

    @property
    def anchors(self):
        """As GitHub makes them of the headings."""
        titles = (self._tokens[n + 1].content for n, token in enumerate(self._tokens) if token.type == "heading_open")
        return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def commands_in(script):
    """The words of each command of a shell block."""
    lines = script.replace("\\\n", " ").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


PAGES = [Page(path) for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))]
