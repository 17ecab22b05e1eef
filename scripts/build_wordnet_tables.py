"""Rebuild the tables in yelpfe/text/data/wordnet from WordNet 3.0's database files."""

import argparse
import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

SHIPPED = Path(__file__).parents[1] / "yelpfe" / "text" / "data" / "wordnet"
PARTS_OF_SPEECH = ("verb", "noun", "adj", "adv")
FOOD_ROOTS = (("food", 2), ("dish", 2))  # a noun and the number of its sense: food.n.02, dish.n.02
ALSO_FOOD = {"ice_cream", "icecream"}  # WordNet files it under courses, outside both roots
HYPONYM = "~"
NOTICE_INDENT = "  "


class Synset(NamedTuple):
    lemmas: list[str]
    hyponyms: list[str]  # as offsets, which is how the files name synsets


def lines_of(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def records(path: Path) -> Iterator[list[str]]:
    return (line.split() for line in lines_of(path) if not line.startswith(NOTICE_INDENT))


def notice(path: Path) -> list[str]:
    """The licence that heads a file, without its line numbers."""
    return [line.strip().partition(" ")[2] for line in lines_of(path) if line.startswith(NOTICE_INDENT)]


def senses(index: Path) -> dict[str, list[str]]:
    """A record is: lemma, part of speech, number of senses, ..., the offset of each sense."""
    return {fields[0]: fields[-int(fields[2]) :] for fields in records(index)}


def synset(fields: list[str]) -> Synset:
    """A record is: offset, two fields, a count in hex, two fields a lemma, a count, four fields a pointer."""
    end_of_lemmas = 4 + 2 * int(fields[3], 16)
    first_pointer = end_of_lemmas + 1
    pointers = range(first_pointer, first_pointer + 4 * int(fields[end_of_lemmas]), 4)
    return Synset(fields[4:end_of_lemmas:2], [fields[at + 1] for at in pointers if fields[at] == HYPONYM])


def lemmas_below(offset: str, synsets: dict[str, Synset]) -> Iterator[str]:
    for hyponym in synsets[offset].hyponyms:
        yield from synsets[hyponym].lemmas
        yield from lemmas_below(hyponym, synsets)


def foods(wordnet: Path) -> list[str]:
    nouns = senses(wordnet / "index.noun")
    synsets = {fields[0]: synset(fields) for fields in records(wordnet / "data.noun")}
    roots = [nouns[noun][sense - 1] for noun, sense in FOOD_ROOTS]
    lemmas = ALSO_FOOD.union(*(lemmas_below(root, synsets) for root in roots))
    return sorted({lemma.lower().replace("_", " ") for lemma in lemmas})


def write(path: Path, lines: Iterable[str]) -> None:
    data = "".join(f"{line}\n" for line in lines).encode()
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def build(wordnet: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for part in PARTS_OF_SPEECH:
        write(output / f"{part}_lemmas.txt.gz", senses(wordnet / f"index.{part}"))
        write(output / f"{part}_exceptions.txt.gz", lines_of(wordnet / f"{part}.exc"))
    write(output / "foods.txt", foods(wordnet))
    write(output / "LICENSE-WordNet.txt", notice(wordnet / "index.noun"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path, help="the folder with index.noun; /usr/share/wordnet on Debian")
    parser.add_argument("-o", "--output", type=Path, default=SHIPPED, help="default: over the shipped tables")
    arguments = parser.parse_args()
    try:
        build(arguments.wordnet, arguments.output)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing. Give the folder of WordNet 3.0's files (Debian: wordnet-base).")


if __name__ == "__main__":
    main()
