"""Models on disk: JSON and plain arrays, no pickles."""

import hashlib
import io
import re
import zipfile
from dataclasses import asdict

import numpy as np
import pyarrow as pa

from yelpfe.compiled import Array
from yelpfe.errors import YelpfeError
from yelpfe.location import Location, PathLike
from yelpfe.models.covariates import Covariates
from yelpfe.models.forest_model import ForestModel
from yelpfe.models.linear_model import LinearModel
from yelpfe.models.model import Model
from yelpfe.models.options import DEFAULT_NAME
from yelpfe.models.scores import Scores
from yelpfe.models.strongest import TermWeight
from yelpfe.models.vectors import Vectors
from yelpfe.records import Records
from yelpfe.store.lock import locked
from yelpfe.store.manifest import MANIFEST, MODELS, check_name, read_versioned
from yelpfe.store.parquet import write_table
from yelpfe.store.split import Split
from yelpfe.store.summary import MODEL_FILE, model_names, root_of
from yelpfe.store.targets import Target
from yelpfe.store.view import View
from yelpfe.store.vocabulary import with_vocabulary_in
from yelpfe.text.settings import TextSettings, Tokenizer

FORMAT = "yelpfe model"
# A model is stamped with the first version that can apply it, so that an older yelpfe refuses only what it must.
FIRST_VERSION, VERSION_WITH_VECTORS = 1, 2
FORMAT_VERSION = VERSION_WITH_VECTORS
SECONDS_TO_WAIT_FOR_A_SAVE = 120


def model_folder(store: Location, name: str) -> Location:
    check_name(name)
    return store / MODELS / name


def save_model(model: Model, folder: Location) -> None:
    """The arrays get a name of their own, so the old model is whole until `model.json` is replaced."""
    (details, of_classifier), of_vectors = model.saved(), model.covariates.vectors.arrays()
    arrays = io.BytesIO()
    np.savez(arrays, allow_pickle=False, **of_classifier, **of_vectors)
    arrays_file = f"weights-{hashlib.sha256(arrays.getbuffer()).hexdigest()[:16]}.npz"
    document = {
        "format": FORMAT,
        "format_version": FIRST_VERSION if model.uses_terms and not of_vectors else VERSION_WITH_VECTORS,
        "kind": model.kind,
        "settings": model.settings.to_json(),
        "target": asdict(model.target),
        "split": asdict(model.split),
        "classes": model.classes,
        "class_sizes": model.class_sizes,
        "trained_on": model.trained_on,
        **details,
        "arrays": arrays_file,
        "scores": asdict(model.scores),
        "terms": [asdict(term) for term in model.terms],
        "covariates": model.covariates.to_json(),
        "filters": model.filters,
    }
    with locked(folder, wait=SECONDS_TO_WAIT_FOR_A_SAVE) as check_lock:
        (folder / arrays_file).write_bytes(arrays.getvalue())
        if model.settings.vocabulary:
            write_table(pa.table({"term": model.settings.terms().to_arrow()}), _vocabulary_file(folder, model.settings))
        check_lock()
        (folder / MODEL_FILE).write_json(document)
        current = (folder / arrays_file, _vocabulary_file(folder, model.settings))
        for file in folder.children():
            if re.match(rf"\.?(weights|terms)-|\.{MODEL_FILE}", file.name) and file not in current:
                file.remove()


def _vocabulary_file(folder: Location, settings: TextSettings) -> Location:
    return folder / f"terms-{settings.vocabulary and settings.vocabulary.digest}.parquet"


def load_model(folder: PathLike | View, name: str = DEFAULT_NAME, *, tokenizer: Tokenizer | None = None) -> Model:
    """Load the model in `folder`, wherever it was copied to. Given a store instead, load its model `name`."""
    return read_model(find_model(root_of(folder), name), tokenizer or tokenizer_of(folder))


def tokenizer_of(store: PathLike | View) -> Tokenizer | None:
    """The function that the store was opened with, if any."""
    return store.settings.tokenizer if isinstance(store, View) else None


def find_model(place: Location, name: str) -> Location:
    for folder in (place, model_folder(place, name)):
        if (folder / MODEL_FILE).exists():
            return folder
    if not (place / MANIFEST).exists():
        raise YelpfeError(f"{place} is neither a model's folder nor a finished store. Check the path.")
    others = f" It has: {', '.join(names)}." if (names := model_names(place)) else ""
    raise YelpfeError(f"{place} has no model named {name!r}.{others} Make it with: yelpfe train {place} --name {name}")


def read_model(folder: Location, tokenizer: Tokenizer | None = None) -> Model:
    document = read_versioned(folder / MODEL_FILE, FORMAT, FORMAT_VERSION)
    settings = TextSettings.from_json(document["settings"]).with_tokenizer(tokenizer)
    settings = with_vocabulary_in(_vocabulary_file(folder, settings), settings)
    arrays = _read_arrays(folder / document["arrays"])
    vectors = Vectors.load(arrays, document["covariates"]["groups"], settings)
    return (ForestModel if document["kind"] == "forest" else LinearModel).load(
        document,
        arrays,
        name=folder.name,
        kind=document["kind"],
        settings=settings,
        target=Target.from_json(document["target"]),
        split=Split(**document["split"]),
        classes=document["classes"],
        class_sizes=document["class_sizes"],
        trained_on=document["trained_on"],
        scores=Scores.from_json(document["scores"]),
        terms=Records(TermWeight(**term) for term in document["terms"]),
        covariates=Covariates.from_json(document["covariates"], vectors),
        filters=document["filters"],
    )


def _read_arrays(file: Location) -> dict[str, Array]:
    try:
        with np.load(io.BytesIO(file.read_bytes()), allow_pickle=False) as arrays:
            return dict(arrays)
    except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile) as error:
        raise YelpfeError(f"{file} is missing or damaged. Train the model again.") from error
