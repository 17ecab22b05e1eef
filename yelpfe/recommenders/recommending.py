"""`recommend`: places for a user, places like a place, or how well each method does."""

from typing import TYPE_CHECKING, Literal, Unpack, overload

from yelpfe.checks import check_count, check_seed
from yelpfe.engine import ComputeOptions, Engine, open_engine
from yelpfe.errors import UsageError
from yelpfe.location import PathLike
from yelpfe.recommenders import storage
from yelpfe.recommenders.answers import Question, Recommendations
from yelpfe.recommenders.recommender import BLEND, METHODS, POPULAR
from yelpfe.recommenders.scope import chosen_places, everywhere, says_where
from yelpfe.store.filters import MOST_REVIEWED
from yelpfe.store.view import View, as_view

if TYPE_CHECKING:
    from yelpfe.recommenders.evaluation import Evaluation
    from yelpfe.recommenders.fitting import Fitting


@overload
def recommend(
    store: PathLike | View,
    user: str | None = None,
    *,
    like: str | None = None,
    evaluate: Literal[False] = False,
    method: str = BLEND,
    top: int = 10,
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> Recommendations: ...


@overload
def recommend(
    store: PathLike | View, *, evaluate: Literal[True], seed: int = 0, **compute: Unpack[ComputeOptions]
) -> "Evaluation": ...


def recommend(
    store: PathLike | View,
    user: str | None = None,
    *,
    like: str | None = None,
    evaluate: bool = False,
    method: str = BLEND,
    top: int = 10,
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> "Recommendations | Evaluation":
    """The `top` open places for a `user`, or those most `like` a business, or else `evaluate` every method.

    A view's filters on city, state, category and business choose the places that may be listed. Its other filters
    choose the reviews to learn from. The first call fits all methods and saves them in the store.
    """
    _check([user, like], evaluate, method, top, seed)
    view = as_view(store)
    learnt = everywhere(view)
    with open_engine(compute) as engine:
        if evaluate:
            from yelpfe.recommenders import evaluation

            return evaluation.evaluate(_fitting(engine, learnt, seed), view)
        recommender = storage.load(learnt, seed)
        if recommender is None:
            fitting = _fitting(engine, learnt, seed)
            recommender = fitting.fit(fitting.gather())
            storage.save(recommender, learnt, seed)
    chosen = chosen_places(view, recommender.places.table["business_id"])
    question = Question(recommender, method, top, chosen, is_local=not says_where(view))
    if user:
        return question.for_user(user)
    return question.like(view.most_reviewed() if like == MOST_REVIEWED else str(like))


def _fitting(engine: Engine, view: View, seed: int) -> "Fitting":
    from yelpfe.recommenders.fitting import Fitting  # with scikit-learn, which a saved answer has no time for

    return Fitting(engine, engine.runner(*view.extent, in_threads=True), view, seed, engine.asked_cores or 0)


def _check(ids: list[str | None], evaluate: bool, method: str, top: int, seed: int) -> None:
    given = [one for one in ids if one is not None]
    if len(given) + evaluate != 1:
        raise UsageError("Say what to recommend: give one of --user, --like and --evaluate.")
    if not all(isinstance(one, str) and one and one.isprintable() for one in given):
        raise UsageError(f"{given[0]!r} is not an id. Give one user_id or business_id, as a string.")
    if method not in METHODS:
        raise UsageError(f"--method is one of {', '.join(METHODS)}, not {method!r}.")
    if method == POPULAR and ids[1]:
        raise UsageError("`popular` does not compare places. Choose another --method for --like.")
    check_count("top", top)
    check_seed(seed)
