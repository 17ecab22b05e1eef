import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB
from sklearn.utils.class_weight import compute_sample_weight

import yelpfe


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_it_is_multinomial_nb(own_store, rows, class_weight):
    model = yelpfe.train(own_store, model="nb", class_weight=class_weight)

    training, vectorizer = rows[~rows.is_test], own_store.vectorizer()
    weights = compute_sample_weight(class_weight, training.stars)
    expected = MultinomialNB().fit(vectorizer.transform(training.text), training.stars, weights)
    texts = [*rows.text[rows.is_test], "", "zxqv unheardof wordage"]
    assert model.classes == list(expected.classes_)
    np.testing.assert_allclose(
        np.log(model.predict_proba(texts) + 1e-200),
        np.log(expected.predict_proba(vectorizer.transform(texts)) + 1e-200),
        atol=1e-6,
    )


def test_counts_past_sixteen_bits_are_kept(store_of):
    texts, stars = ["good " * 70_000, "bad food", "good food"], [5, 1, 5]
    store = store_of([{"text": text, "stars": star} for text, star in zip(texts, stars, strict=True)])
    expected = MultinomialNB().fit(store.vectorizer().transform(texts), stars)
    np.testing.assert_allclose(
        yelpfe.train(store, model="nb", test_size=0).predict_proba(["good food"]),
        expected.predict_proba(store.vectorizer().transform(["good food"])),
    )
