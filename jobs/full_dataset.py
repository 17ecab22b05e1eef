"""The whole dataset, from Yelp's files to two scored models and a report."""

from command_line import launch, show

import yelpfe


def study(store: yelpfe.Store, scheduler: str | None = None) -> None:
    # Splitting by user scores each model on people it has never read.
    baseline = yelpfe.train(store, model="nb", name="naive-bayes", split="user", scheduler=scheduler)
    model = yelpfe.train(store, name="sgd-by-user", split="user", scheduler=scheduler)
    show(f"Stars of {len(store):,} reviews", baseline, model)

    terms = yelpfe.terms(store, name=model.name, top=10)
    show("More stars", ", ".join(term.term for term in terms if term.weight > 0))
    show("Fewer stars", ", ".join(term.term for term in reversed(terms) if term.weight < 0))

    show("Report", yelpfe.report(store, scheduler=scheduler).path)


if __name__ == "__main__":
    launch(study)
