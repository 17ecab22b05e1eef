"""Turn the Yelp Open Dataset into machine-learning features and models, on a laptop or a Dask cluster."""

import importlib
from typing import TYPE_CHECKING, Any

from yelpfe.errors import UsageError, YelpfeError
from yelpfe.version import __version__

if TYPE_CHECKING:
    from yelpfe.embedding.job import embed
    from yelpfe.embedding.saved import load_embedding
    from yelpfe.exporting.job import export
    from yelpfe.extraction.checkup import doctor
    from yelpfe.extraction.job import extract
    from yelpfe.latent.clustering import load_topics, topics
    from yelpfe.latent.reduction import load_reduction, reduce
    from yelpfe.models.evaluation import evaluate
    from yelpfe.models.model import Model
    from yelpfe.models.prediction import predict
    from yelpfe.models.storage import load_model
    from yelpfe.models.training import train
    from yelpfe.pipeline import demo, run
    from yelpfe.recommenders.recommending import recommend
    from yelpfe.reporting.job import report
    from yelpfe.search.nearest import similar
    from yelpfe.store.summary import info
    from yelpfe.store.view import Store, View
    from yelpfe.store.view import open_store as open
    from yelpfe.studies.correlations import correlate
    from yelpfe.studies.hours import hours
    from yelpfe.studies.words import terms
    from yelpfe.synthetic import generate

# Imported on first use, so that `import yelpfe`, `--help` and `info` load no numerical library.
_HOMES = {
    "Model": "models.model.Model",
    "Store": "store.view.Store",
    "View": "store.view.View",
    "correlate": "studies.correlations.correlate",
    "demo": "pipeline.demo",
    "doctor": "extraction.checkup.doctor",
    "embed": "embedding.job.embed",
    "evaluate": "models.evaluation.evaluate",
    "export": "exporting.job.export",
    "extract": "extraction.job.extract",
    "generate": "synthetic.generate",
    "hours": "studies.hours.hours",
    "info": "store.summary.info",
    "load_embedding": "embedding.saved.load_embedding",
    "load_model": "models.storage.load_model",
    "load_reduction": "latent.reduction.load_reduction",
    "load_topics": "latent.clustering.load_topics",
    "open": "store.view.open_store",
    "predict": "models.prediction.predict",
    "recommend": "recommenders.recommending.recommend",
    "reduce": "latent.reduction.reduce",
    "report": "reporting.job.report",
    "run": "pipeline.run",
    "similar": "search.nearest.similar",
    "terms": "studies.words.terms",
    "topics": "latent.clustering.topics",
    "train": "models.training.train",
}

__all__ = [
    "Model",
    "Store",
    "UsageError",
    "View",
    "YelpfeError",
    "__version__",
    "correlate",
    "demo",
    "doctor",
    "embed",
    "evaluate",
    "export",
    "extract",
    "generate",
    "hours",
    "info",
    "load_embedding",
    "load_model",
    "load_reduction",
    "load_topics",
    "open",
    "predict",
    "recommend",
    "reduce",
    "report",
    "run",
    "similar",
    "terms",
    "topics",
    "train",
]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'yelpfe' has no attribute {name!r}")
        module, _, attribute = _HOMES[name].rpartition(".")
        return getattr(importlib.import_module(f"yelpfe.{module}"), attribute)
