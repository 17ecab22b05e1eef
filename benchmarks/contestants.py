"""Who runs, in what order, and against whom. To time another command, add a line to the table."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class Contestant:
    """One command, run as `python -m COMMAND`.

    The command and the output may hold {input} (a folder or a file), {reviews} (always the file), {workers},
    {options} (those for `yelpfe features`), {out} (a path of the contestant's own) and {store}.
    """

    name: str
    command: str
    versus: str | None = None  # the row that its time is divided by
    needs: tuple[str, ...] = ()  # earlier rows whose output it reads
    output: str = "{out}"  # what to measure, and then delete
    modules: tuple[str, ...] = ()  # it is skipped unless these are installed
    programs: tuple[str, ...] = ()  # likewise

    @property
    def reads_input(self) -> bool:
        return "{input}" in self.command or "{reviews}" in self.command

    @property
    def is_yelpfe(self) -> bool:
        return self.command.startswith("yelpfe ")


@dataclass(frozen=True)
class Total:
    """Earlier rows, added up."""

    name: str
    needs: tuple[str, ...]
    versus: str | None = None


Entry = Contestant | Total


def _peer(name: str, script: str, versus: str, *modules: str, programs: tuple[str, ...] = ()) -> Contestant:
    command = f"benchmarks.peers.{script} {{reviews}} {{out}} --workers {{workers}} {{options}}"
    return Contestant(name, command, versus, modules=modules, programs=programs)


_FEATURES = "yelpfe features {input} {options}"
_TRAIN = "yelpfe train {store}"
_PREDICT = "yelpfe predict {store} {reviews} -o {out}.parquet"
_IN_MEMORY = "benchmarks.peers.in_memory {store} --workers {workers} --job "
_RECOMMEND = "yelpfe recommend {store} --workers {workers}"
_SEARCHES = "benchmarks.searches {store} --workers {workers} --job "
_STORE, _MODEL = ("features",), ("features", "train")

# Options of `features`, each timed against the default.
OPTIONS = (
    "stop-words=english",
    "strip-accents=unicode",
    "stem=porter",
    "stem=snowball",
    "lemmatize",
    "pos",
    "food",
    "readability",
    "max-terms=100000",
    "min-df=5",
)

# A name that ends in -1 runs on one worker.
ENTRIES: tuple[Entry, ...] = (
    Contestant("features", _FEATURES + " -o {store} --workers {workers}", output="{store}"),
    Contestant("train", _TRAIN + " --workers {workers}", needs=_STORE, output="{store}/models/default"),
    Total("features+train", needs=_MODEL),
    Contestant("predict", _PREDICT + " --workers {workers}", "features", needs=_MODEL, output="{out}.parquet"),
    Contestant("report", "yelpfe report {store} -o {out}.html --workers {workers}", needs=_MODEL, output="{out}.html"),
    Contestant("train-1", _TRAIN + " --name one --workers 1", "train", needs=_STORE, output="{store}/models/one"),
    Contestant("features-1", _FEATURES + " -o {out} --workers 1", "features"),
    *(
        Contestant(name, f"{_FEATURES} -o {{out}} --workers {{workers}} --{name.replace('=', ' ')}", "features")
        for name in OPTIONS
    ),
    Contestant(
        "similar", "yelpfe similar {store} --text=cold,fries,rude,staff --workers {workers}", "features", _STORE
    ),
    Contestant("similar-100", _SEARCHES + "many", "features", _STORE),
    Contestant("similar-held", _SEARCHES + "held", needs=_STORE),
    Contestant("export", "yelpfe export {store} -o {out} --workers {workers}", "features", _STORE),
    Contestant("recommend-fit", _RECOMMEND + " --user nobody", "features", _STORE, "{store}/derived/recommend"),
    Contestant("recommend-evaluate", _RECOMMEND + " --evaluate", "recommend-fit", _STORE),
    _peer("polars", "polars_stream", "features", "polars"),
    _peer("dask", "plain_dask", "features", "orjson"),
    _peer("spark", "spark_mllib", "features", "pyspark", programs=("java",)),
    _peer("vw", "vowpal_wabbit", "features+train", "vowpalwabbit", "orjson"),
    _peer("fasttext", "fast_text", "features+train", "fasttext", "orjson"),
    Contestant(
        "forest",
        _TRAIN + " --model forest --name forest --workers {workers}",
        needs=_STORE,
        output="{store}/models/forest",
    ),
    Contestant(
        "sklearn-forest", "benchmarks.peers.random_forest {store} --workers {workers}", "forest", (*_STORE, "forest")
    ),
    Contestant("reduce", "yelpfe reduce {store} --workers {workers}", needs=_STORE, output="{store}/derived/lsa"),
    Contestant("topics", "yelpfe topics {store} --workers {workers}", needs=_STORE, output="{store}/derived/topics"),
    Contestant("matrix-load", _IN_MEMORY + "load", needs=_STORE),  # which the times of the next two include
    Contestant("truncated-svd", _IN_MEMORY + "svd", "reduce", needs=(*_STORE, "reduce")),
    Contestant("kmeans", _IN_MEMORY + "kmeans", "topics", needs=(*_STORE, "topics")),
    Contestant(
        "embed",
        "yelpfe embed {store} --workers {workers}",
        needs=_STORE,
        output="{store}/derived/embedding",
        modules=("gensim",),
    ),
    Contestant(
        "token-lines", "benchmarks.peers.token_lines {reviews} {store}-lines --workers 1", output="{store}-lines"
    ),
    Contestant(
        "gensim",
        "benchmarks.peers.gensim_file {store}-lines {out} --workers {workers}",
        "embed",
        needs=("token-lines",),
        modules=("gensim",),
    ),
)
NAMES = tuple(entry.name for entry in ENTRIES)


def select(names: Collection[str]) -> list[Entry]:
    """The named entries and those they need, with every total whose parts are among them, in running order."""
    wanted = set(names)
    for entry in reversed(ENTRIES):
        if entry.name in wanted:
            wanted.update(entry.needs)
    wanted.update(entry.name for entry in ENTRIES if isinstance(entry, Total) and wanted.issuperset(entry.needs))
    return [entry for entry in ENTRIES if entry.name in wanted]
