"""One city's restaurants over the data's last two years: what earns five stars, what people write of, where to go."""

import pandas as pd
from command_line import launch, show

import yelpfe


def study(store: yelpfe.Store, scheduler: str | None = None, city: str | None = None) -> None:
    since = (store.reviews().date.max().compute() - pd.DateOffset(years=2)).date()
    recent = store.select(category="Restaurants", since=since)
    city = city or busiest_city(recent)
    view = recent.select(city=city)
    show(f"Restaurants in {city} since {since}", f"{len(view):,} reviews")

    compare_classifiers(view, scheduler)
    matches = yelpfe.similar(view, "Cold fries, rude staff.", top=3, scheduler=scheduler)
    show("Like 'Cold fries, rude staff.'", *(f"{one.business} ({one.stars}/5): {one.snippet}" for one in matches))
    topics = yelpfe.topics(view, 5, name="city-topics", scheduler=scheduler).topics
    show("Topics", *(f"{topic.size:,} reviews: {', '.join(topic.words)}" for topic in topics))

    favourite = view.select(business="most-reviewed")
    place = favourite.businesses().iloc[0]
    foods = yelpfe.terms(favourite, food=True, top=5, scheduler=scheduler)
    show(
        f"Most reviewed: {place['name']}",
        f"{len(favourite):,} reviews, with {favourite.reviews().stars.mean().compute():.1f} stars on average",
        f"Foods: {', '.join(food.term for food in foods)}",
    )

    # Without the dates, so that the recommender learns from every review.
    restaurants = store.select(category="Restaurants", city=city)
    alike = yelpfe.recommend(restaurants, like=place.business_id, top=5, scheduler=scheduler)
    show("Places like it", *(f"{one.name}: {one.reason}" for one in alike))
    regular = view.aggregates("user").n_reviews.compute().sort_index().idxmax()
    suggested = yelpfe.recommend(restaurants, user=regular, top=5, scheduler=scheduler)
    show("Places for the busiest reviewer", *(f"{one.name}: {one.reason}" for one in suggested))


def busiest_city(view: yelpfe.View) -> str:
    places = view.businesses().join(view.aggregates("business").n_reviews.compute(), on="business_id")
    return str(places.groupby("city").n_reviews.sum().idxmax())


def compare_classifiers(view: yelpfe.View, scheduler: str | None) -> None:
    models = [
        yelpfe.train(view, model=kind, target="five-star", name=f"city-{kind}", scheduler=scheduler)
        for kind in ("nb", "forest", "sgd")
    ]
    scores = pd.DataFrame({"model": model.kind, **vars(model.scores)} for model in models)
    show("Five stars or not", scores[["model", "accuracy", "baseline_accuracy", "macro_f1", "test_rows"]])

    terms = yelpfe.terms(view, name="city-sgd", top=10)
    show("For five stars", ", ".join(term.term for term in terms if term.weight > 0))
    show("Against five stars", ", ".join(term.term for term in reversed(terms) if term.weight < 0))


if __name__ == "__main__":
    launch(study, city="default: the one with the most such reviews")
