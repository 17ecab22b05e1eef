"""Options that several commands take. Each function is only a list of them."""

import re
from typing import Annotated, Any

import typer

from yelpfe.cli.app import Options
from yelpfe.errors import UsageError
from yelpfe.text.settings import DEFAULT_PATTERN

Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help="The download, or files, folders and patterns.")]
StorePath = Annotated[str, typer.Argument(metavar="STORE", help="The folder that `features` made.")]
NewStore = Annotated[str, typer.Option("--output", "-o", metavar="STORE", help="The folder for the store.")]
Seed = Annotated[int, typer.Option(help="For everything that is random.")]
ModelName = Annotated[str, typer.Option("--name", help="The model's name in the store.")]


def _in(panel: str) -> Any:
    return lambda help, *names, **more: typer.Option(*names, help=help, rich_help_panel=panel, **more)


_computing, _filter, _reading, _feature, _training = map(
    _in, ("Where it runs", "Filters", "Input", "Features", "Training")
)


def compute(
    workers: Annotated[int | None, _computing("Processes or threads. By default as many as the machine fits.")] = None,
    memory_limit: Annotated[str | None, _computing("For each worker, such as 2GB.", metavar="SIZE")] = None,
    scheduler: Annotated[str | None, _computing("A Dask scheduler's address, or its scheduler file.")] = None,
) -> None: ...


def filters(
    city: Annotated[list[str] | None, _filter("Only this city. Repeatable.")] = None,
    state: Annotated[list[str] | None, _filter("Only this state. Repeatable.")] = None,
    category: Annotated[list[str] | None, _filter("Only this category. Repeatable.")] = None,
    business: Annotated[list[str] | None, _filter("Only this business id, or most-reviewed. Repeatable.")] = None,
    since: Annotated[str | None, _filter("From this day, month or year on.", metavar="DATE")] = None,
    until: Annotated[str | None, _filter("Up to and including this one.", metavar="DATE")] = None,
    sample: Annotated[float | None, _filter("A random share of the reviews.", metavar="FRACTION")] = None,
    seed: Seed = 0,
) -> None: ...


def reading(
    field: Annotated[
        list[str] | None, _reading("Read a field under another name. Repeatable.", metavar="OURS=THEIRS")
    ] = None,
    encoding: Annotated[str, _reading("Of text files, such as cp1252.")] = "utf-8",
    date_order: Annotated[str | None, _reading("day-first or month-first, for dates such as 01/02/2020.")] = None,
    max_rejected: Annotated[str | None, _reading("Bad records to allow, such as 500 or 2%.", metavar="N")] = None,
) -> None: ...


def features(
    keep: Annotated[list[str] | None, _reading("Carry this column along. Repeatable.", metavar="COLUMN")] = None,
    ngrams: Annotated[str | None, _feature("Term lengths, such as 1 or 1-3.", show_default="1-2")] = None,
    hash_bits: Annotated[int | None, _feature("Terms are hashed to 2^N columns.", show_default="20")] = None,
    token_pattern: Annotated[str | None, _feature("A regular expression.", show_default=DEFAULT_PATTERN)] = None,
    keep_case: Annotated[bool | None, _feature("Don't fold terms to lower case.", "--keep-case")] = None,
    strip_accents: Annotated[str | None, _feature("ascii or unicode, as in scikit-learn.")] = None,
    stop_words: Annotated[str | None, _feature("none, english, nltk, or a file of words to drop.")] = None,
    stem: Annotated[str | None, _feature("porter or snowball.")] = None,
    lemmatize: Annotated[bool | None, _feature("Use WordNet's base forms.", "--lemmatize")] = None,
    max_terms: Annotated[int | None, _feature("Don't hash: keep the N commonest terms.", metavar="N")] = None,
    min_df: Annotated[int | None, _feature("Don't hash: keep terms in N or more reviews.", metavar="N")] = None,
    pos: Annotated[bool | None, _feature("Count nouns, verbs and other parts of speech.", "--pos")] = None,
    entities: Annotated[bool | None, _feature("Count persons, places and organisations.", "--entities")] = None,
    food: Annotated[bool | None, _feature("List each review's food words.", "--food")] = None,
    readability: Annotated[bool | None, _feature("Add Flesch's scores and a few counts.", "--readability")] = None,
    block_size: Annotated[str | None, _feature("Input for each task.", metavar="SIZE", show_default="32MB")] = None,
    append: Annotated[bool, _feature("Add to a store, with its settings, skipping known ids.", "--append")] = False,
    overwrite: Annotated[bool, _feature("Replace a store made from other input or settings.", "--overwrite")] = False,
) -> None: ...


def training(
    model: Annotated[str, _training("sgd, nb for Naive Bayes, or forest.")] = "sgd",
    target: Annotated[str, _training("stars, five-star, polarity, category, business.COLUMN or a column.")] = "stars",
    group: Annotated[
        list[str] | None, _training("The categories to predict, such as Italian,Steakhouses.", metavar="NAME,...")
    ] = None,
    against: Annotated[
        list[str] | None, _training("Make --group one class, and these the other.", metavar="NAME,...")
    ] = None,
    with_: Annotated[
        list[str] | None,
        _training(
            "Columns beside the terms: statistics, pos, entities, food, readability, lsa, embedding, food-embedding, "
            "hours, categories, attributes.",
            "--with",
            metavar="GROUP,...",
        ),
    ] = None,
    terms: Annotated[bool, _training("Without them, only --with is used.", "--terms/--no-terms")] = True,
    components: Annotated[
        int | None, _training("The length of LSA and word vectors.", metavar="K", show_default="100")
    ] = None,
    trees: Annotated[int | None, _training("In a forest.", metavar="N", show_default="100")] = None,
    name: Annotated[str, _training("The model's name in the store.")] = "default",
    split: Annotated[
        str | None,
        _training(
            "review, user, business, or the date where test rows begin.",
            show_default="review; business for a business's target",
        ),
    ] = None,
    test_size: Annotated[float, _training("The share of ids kept for testing.")] = 0.2,
    class_weight: Annotated[str | None, _training("balanced, to count every class alike.")] = None,
    penalty: Annotated[str | None, _training("l2, or l1 to give most terms no weight.", show_default="l2")] = None,
    seed: Seed = 0,
) -> None: ...


def feature_arguments(options: Options) -> Options:
    """The options of `features`, as `yelpfe.extract` takes them. Those not given are left out."""
    options = {name: value for name, value in options.items() if value is not None}
    if "ngrams" not in options:
        return options
    if not (match := re.fullmatch(r"(\d+)(?:[-,](\d+))?", options["ngrams"])):
        raise UsageError(f"--ngrams takes a length or a range, such as 1 or 1-2, not {options['ngrams']!r}.")
    return options | {"ngrams": (int(match[1]), int(match[2] or match[1]))}


def is_filtered(options: Options) -> bool:
    return any(value not in (None, []) for name, value in options.items() if name != "seed")
