"""`run` and `demo`: from files to a trained model and a report in one call."""

import inspect
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Unpack

from yelpfe.engine import ComputeOptions, compute_among, open_engine
from yelpfe.errors import YelpfeError
from yelpfe.extraction.job import STORE_OPTIONS, extract
from yelpfe.location import Location, PathLike
from yelpfe.models.examples import NoLabelsError
from yelpfe.models.model import Model
from yelpfe.models.options import Training
from yelpfe.models.training import train
from yelpfe.reporting.invented import INVENTED, is_demo
from yelpfe.reporting.job import Report, report
from yelpfe.store.commit import read_manifest
from yelpfe.store.manifest import MANIFEST
from yelpfe.store.view import Store
from yelpfe.synthetic import generate
from yelpfe.text.extras import EXTRAS


@dataclass(frozen=True)
class Run:
    store: Store
    model: Model | None
    not_trained_because: str | None = None
    report: Report | None = None
    not_reported_because: str | None = None


def run(inputs: PathLike | Iterable[PathLike], output: PathLike, **options: Any) -> Run:
    """`extract`, `train` and `report`, on one cluster.

    Takes the options of the first two, and extracts what `with_` needs.
    """
    extracting, training = (_options_of(step, options) for step in (extract, train))
    extracting |= {name: options[name] for name in STORE_OPTIONS & options.keys()}
    extracting |= {group: True for group in Training(**training).groups if group in EXTRAS}
    with open_engine(compute_among(options, extracting | training)):
        trained = _trained(extract(inputs, output, **extracting), training)
        try:
            return replace(trained, report=report(trained.store, seed=options.get("seed", 0)))
        except Exception as error:  # the store and the model are saved, and no fault in the report undoes that
            return replace(trained, not_reported_because=str(error) or repr(error))


def _trained(store: Store, training: dict[str, Any]) -> Run:
    if not store.manifest.reviews:
        return Run(store, None, "The store holds no reviews.")
    try:
        return Run(store, train(store, **training))
    except NoLabelsError as error:
        return Run(store, None, str(error))
    except YelpfeError as error:
        error.args = (f"{error} The store was kept in {store.location}: go on with `yelpfe train`.",)
        raise


def _options_of(step: Any, options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in inspect.signature(step).parameters}


def demo(
    output: PathLike = "yelpfe-demo", *, reviews: int = 20_000, seed: int = 0, **compute: Unpack[ComputeOptions]
) -> Run:
    """`run` on invented reviews. It replaces the store of an earlier demo, and no other."""
    root = Location.of(output)
    if (root / MANIFEST).exists() and not is_demo(read_manifest(root)):
        raise YelpfeError(f"{root} holds a store that is not a demo. Give -o another folder.")
    with tempfile.TemporaryDirectory(prefix=INVENTED) as data:
        generate(data, reviews=reviews, seed=seed)
        return run(data, output, overwrite=True, seed=seed, **compute)
