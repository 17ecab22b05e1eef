import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import cosine_similarity

import yelpfe
from yelpfe import UsageError, YelpfeError
from yelpfe.latent import seeding
from yelpfe.store.snippets import snippet_of


def inertia_of(tfidf, labels):
    groups = [tfidf[np.flatnonzero(labels == label)] for label in set(labels)]
    return sum(group.power(2).sum() - np.square(group.sum(axis=0)).sum() / group.shape[0] for group in groups)


@pytest.mark.parametrize("min_df", [None, 5])
def test_the_inertia_is_that_of_the_labels_and_near_scikit_learns(parted, sliced, min_df, small_tasks, monkeypatch):
    monkeypatch.setattr(seeding, "SAMPLE_ROWS", 1000)
    found, tfidf = yelpfe.topics(parted, min_df=min_df), sliced(parted, min_df or 1)
    assert found.inertia == pytest.approx(inertia_of(tfidf, found.labels().topic), rel=1e-5)
    assert found.inertia < 1.01 * KMeans(8, random_state=0).fit(tfidf).inertia_


def test_each_review_has_its_nearest_centre_and_the_summary_follows(parted):
    view = parted.select(since="2016")
    found, reviews = yelpfe.topics(view, 5), view.reviews().compute().reset_index(drop=True)
    labels, tfidf = pd.read_parquet(found.path), view.matrix("tfidf")[:, found.columns]
    assert list(labels.review_id) == list(reviews.review_id)
    np.testing.assert_array_equal(labels.topic, pairwise_distances_argmin(tfidf, found.centres))
    np.testing.assert_array_equal(labels.topic, found.assign(reviews.text))
    cosines = cosine_similarity(tfidf, found.centres)
    np.testing.assert_allclose(labels.score, cosines[labels.index, labels.topic], atol=1e-5)
    for topic in found.topics:
        members = reviews[labels.topic == topic.topic]
        assert (topic.size, topic.mean_stars) == (len(members), pytest.approx(members.stars.mean()))
        closest = members.text[labels.score[members.index].nlargest(3).index]
        assert [review.snippet for review in topic.typical] == list(map(snippet_of, closest))
    assert [topic.size for topic in found.topics] == sorted(labels.topic.value_counts(), reverse=True)


def test_the_words_tell_topics_apart(parted):
    words = [word for topic in yelpfe.topics(parted).topics for word in topic.words]
    assert len(set(words)) == len(words) == 80
    assert not ENGLISH_STOP_WORDS & set(" ".join(words).split())


def test_stems_of_stop_words_are_not_shown(store_of):
    store = store_of(["This was very tasty soup"] * 3 + ["Only because of pizza"] * 2, stem="porter", ngrams=(1, 1))
    assert [set(topic.words) for topic in yelpfe.topics(store, 2).topics] == [{"tasti", "soup"}, {"pizza"}]


def test_threads_change_no_bit(parted, small_tasks):
    one, three = (np.array(yelpfe.topics(parted, workers=workers).centres) for workers in (1, 3))
    np.testing.assert_array_equal(one, three)


@pytest.mark.parametrize("n_reviews", [13, 97])
def test_an_outlier_is_no_topic_of_its_own(parted, store_of, n_reviews):
    store = store_of([*next(parted.tables(["text"]))["text"][:n_reviews].to_pylist(), "Zyx qwv!", "Ünï cödé", ""])
    sizes = [topic.size for topic in yelpfe.topics(store).topics]
    assert (len(sizes), sum(sizes)) == (8, n_reviews + 3)
    assert min(sizes) >= 2


def test_there_are_no_more_topics_than_distinct_reviews(store_of):
    found = yelpfe.topics(
        store_of([{"text": text, "stars": None} for text in ["Fine soup."] * 11 + ["Cold fries."] * 9])
    )
    assert [(topic.size, topic.mean_stars) for topic in found.topics] == [(11, None), (9, None)]
    assert found.inertia == pytest.approx(0, abs=1e-4)


def test_reviews_of_stop_words_alone_have_topics_too(store_of):
    found = yelpfe.topics(store_of(["the"] * 3 + ["and"] * 2), 2)
    assert [topic.words for topic in found.topics] == [["the"], ["and"]]


def test_a_bad_k_gets_a_clear_message(store_of):
    store = store_of(["Fine soup."] * 7)
    with pytest.raises(YelpfeError, match="Give -k 3 or less"):
        yelpfe.topics(store)
    with pytest.raises(UsageError, match="-k takes"):
        yelpfe.topics(store, 0)


def test_a_sample_without_any_words_is_survived(store_of, monkeypatch):
    monkeypatch.setattr(seeding, "SAMPLE_ROWS", 20)
    assert sum(topic.size for topic in yelpfe.topics(store_of([""] * 999 + ["Fine soup."]), 2).topics) == 1000
