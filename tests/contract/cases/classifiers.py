import yelpfe
from tests.contract.case import Case

TEXTS = ["The pizza was superb and lovely.", "We had awful, rude sushi."]


def check_planted(model, store):
    assert model.scores.accuracy > 0.99
    assert list(model.predict(TEXTS)) == [5, 1]


def classifier(name, *arguments, **options):
    return Case(
        name,
        fit=lambda view, **compute: yelpfe.train(view, name=name, **options, **compute),
        load=lambda store: yelpfe.load_model(store, name),
        outcome=lambda model: [model.predict_proba([*TEXTS, ""]), model.scores.accuracy],
        check_planted=check_planted,
        command=("train", "--name", name, *arguments),
        refusals={"no model named": lambda store, model: yelpfe.load_model(store, "unknown")},
    )


CASES = [
    classifier("sgd"),
    # In so small a store, smoothing would drown the rarer class.
    classifier("nb", "--model", "nb", model="nb", class_weight="balanced"),
    classifier("forest", "--model", "forest", "--trees", "20", model="forest", trees=20),
    classifier("lsa-input", "--with", "lsa", "--no-terms", with_="lsa", terms=False),
]
