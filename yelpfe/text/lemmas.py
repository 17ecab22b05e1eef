"""WordNet's base forms, as NLTK's `WordNetLemmatizer` finds them, from shipped tables."""

import functools
import gzip
from pathlib import Path

WORDNET = Path(__file__).parent / "data" / "wordnet"

# WordNet's rules, as an ending and what replaces it. Verbs come first: as nouns, "was" and "has" give "wa" and "ha".
RULES = {
    "verb": ("s>", "ies>y", "es>e", "es>", "ed>e", "ed>", "ing>e", "ing>"),
    "noun": ("s>", "ses>s", "ves>f", "xes>x", "zes>z", "ches>ch", "shes>sh", "men>man", "ies>y"),
    "adj": ("er>", "est>", "er>e", "est>e"),
    "adv": (),
}


class PartOfSpeech:
    def __init__(self, name: str) -> None:
        self.lemmas = frozenset(_lines(f"{name}_lemmas"))
        self.exceptions = irregular_forms(name)
        self.rules = [tuple(rule.split(">")) for rule in RULES[name]]
        self._endings = tuple(ending for ending, _ in self.rules)

    def base_form(self, word: str) -> str | None:
        """The shortest lemma that `word` is a form of; of equals, the first."""
        bases = self.exceptions.get(word)
        if bases is None:
            if not word.endswith(self._endings):
                return word if word in self.lemmas else None
            bases = [word.removesuffix(old) + new for old, new in self.rules if word.endswith(old)]
        known = [form for form in (word, *bases) if form in self.lemmas]
        return min(known, key=len) if known else None


def lemmatize(token: str) -> str:
    """The base form under the first of verb, noun, adjective and adverb that knows the token; else the token.

    To go on until one changes it would turn "customer" into "custom" and "offer" into "off".
    """
    for part in _parts_of_speech():
        if base := part.base_form(token):
            return base
    return token


def irregular_forms(part_of_speech: str) -> dict[str, list[str]]:
    """Each form that the rules don't cover, with its base forms."""
    return {form: bases for form, *bases in map(str.split, _lines(f"{part_of_speech}_exceptions"))}


@functools.cache
def _parts_of_speech() -> list[PartOfSpeech]:
    return [PartOfSpeech(name) for name in RULES]


def _lines(table: str) -> list[str]:
    return gzip.decompress((WORDNET / f"{table}.txt.gz").read_bytes()).decode().splitlines()
