"""The main ways in which reviews differ, by LSA and then sparse PCA, and which of them go with the stars."""

import numpy as np
import pandas as pd
from command_line import launch, show

import yelpfe

AXES = 6
MOST_REVIEWS = 500_000  # their vectors are read into memory


def study(store: yelpfe.Store, scheduler: str | None = None) -> None:
    view = store.select(sample=MOST_REVIEWS / len(store)) if len(store) > MOST_REVIEWS else store
    stars = view.reviews().stars.compute().reset_index(drop=True).astype(float)

    lsa = yelpfe.reduce(view, 50, name="axes-lsa", scheduler=scheduler)
    with_stars = correlations(lsa.vectors(), stars)
    for axis, r in zip(lsa.components[:AXES], with_stars, strict=False):
        show(
            f"LSA {axis.component}: r with stars {r:+.2f}",
            f"+ {', '.join(axis.terms)}",
            f"- {', '.join(axis.opposite)}",
        )

    # LSA's components are nearly uncorrelated already, so expect sparse PCA to pick single ones rather than mix them.
    sparse = yelpfe.reduce(view, 50, then="sparse-pca", then_components=AXES, name="axes-sparse", scheduler=scheduler)
    used = [np.flatnonzero(weights).tolist() for weights in np.asarray(sparse.loadings).T]
    show("Sparse PCA", pd.DataFrame({"r_with_stars": correlations(sparse.vectors(), stars), "uses_lsa": used}))


def correlations(vectors: pd.DataFrame, stars: pd.Series) -> list[float]:
    """Vectors are in the order of the view's rows."""
    return list(vectors.drop(columns="review_id").corrwith(stars))


if __name__ == "__main__":
    launch(study)
