import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import yelpfe
from yelpfe.models import prediction

PROBABILITIES = ["p_1", "p_2", "p_3", "p_4", "p_5"]


@pytest.fixture(scope="module")
def model(trained):
    return yelpfe.load_model(trained.location.url)


def test_the_stores_own_rows(trained, model, rows):
    result = yelpfe.predict(trained)
    frame = result.to_pandas()
    assert list(frame) == [
        *("review_id", "prediction", *PROBABILITIES),
        *("is_test", "user_id", "business_id", "date", "stars"),
    ]
    assert frame.review_id.tolist() == rows.review_id.tolist()
    assert frame.prediction.tolist() == model.predict(rows.text).tolist()
    assert result.scores == model.scores


def test_a_file_in_several_blocks_keeps_its_order(trained, model, rows, dataset, monkeypatch):
    monkeypatch.setattr(prediction, "BLOCK_BYTES", (dataset / "yelp_academic_dataset_review.json").stat().st_size // 3)
    result = yelpfe.predict(trained, dataset)
    frame = result.to_pandas()
    assert list(frame) == ["review_id", "prediction", *PROBABILITIES]
    assert frame.review_id.tolist() == rows.review_id.tolist()
    np.testing.assert_allclose(frame[PROBABILITIES], model.predict_proba(rows.text))
    assert result.scores.test_rows == len(rows)
    assert result.scores.accuracy == pytest.approx(np.mean(frame.prediction == rows.stars))


@pytest.mark.parametrize(("name", "read"), [("rows.parquet", pd.read_parquet), ("rows.csv", pd.read_csv)])
def test_rows_go_to_a_file(trained, dataset, tmp_path, name, read):
    result = yelpfe.predict(trained, dataset, output=tmp_path / name)
    pd.testing.assert_frame_equal(read(tmp_path / name), yelpfe.predict(trained, dataset).to_pandas())
    assert len(result.table) < result.reviews == len(result.to_pandas())


def test_filters_apply_to_the_store_and_to_files(trained, dataset):
    view = trained.select(city="Tampa", since="2018")
    expected = view.reviews().review_id.compute().tolist()
    assert expected
    assert yelpfe.predict(view).to_pandas().review_id.tolist() == expected
    assert yelpfe.predict(view, dataset).to_pandas().review_id.tolist() == expected


def test_an_empty_view_gives_an_empty_table(trained):
    result = yelpfe.predict(trained.select(since="2100"))
    assert (result.reviews, result.scores.accuracy) == (0, None)
    assert "p_5" in result.to_pandas()


def test_a_file_without_stars_has_no_scores(trained, tmp_path):
    (tmp_path / "new.json").write_text('{"review_id": "a", "text": "Cold fries."}\n')
    result = yelpfe.predict(trained, tmp_path / "new.json")
    assert (result.reviews, result.scores.accuracy) == (1, None)


def test_malformed_lines_are_kept_beside_the_output_until_they_are_mended(trained, write_reviews, tmp_path):
    file = write_reviews(tmp_path / "new.json", ["Good.", "Bad."])
    file.write_bytes(file.read_bytes() + b"{broken\n")
    result = yelpfe.predict(trained, file, output=tmp_path / "rows.csv")
    reject = json.loads(Path(result.rejects_file).read_text())
    assert (result.reviews, result.rejected, reject["line"], reject["record"]) == (2, 1, 3, "{broken")

    yelpfe.predict(trained, write_reviews(file, ["Good.", "Bad."]), output=tmp_path / "rows.csv")
    assert not Path(result.rejects_file).exists()


def test_ratings_never_met_have_no_probability(store_of):
    store = store_of([{"text": "Bad.", "stars": 1}, {"text": "Good.", "stars": 5}] * 10)
    yelpfe.train(store)
    frame = yelpfe.predict(store).to_pandas()
    assert not frame[["p_2", "p_3", "p_4"]].any(axis=None)
    assert frame.prediction.tolist() == [1, 5] * 10


def test_other_targets_name_their_columns_by_class(own_store, dataset):
    yelpfe.train(own_store, model="nb", target="polarity")
    frame = yelpfe.predict(own_store, dataset).to_pandas()
    assert list(frame) == ["review_id", "prediction", "p_negative", "p_positive"]
    assert len(frame) == len(own_store)


def test_a_model_outlives_a_rebuild_with_other_settings(own_store, dataset, rows, tmp_path):
    model = yelpfe.train(own_store, model="nb")
    rebuilt = yelpfe.extract(dataset, tmp_path / "store", hash_bits=10, overwrite=True)
    assert yelpfe.predict(rebuilt).to_pandas().prediction.tolist() == model.predict(rows.text).tolist()


@pytest.mark.parametrize("output", ["terms.parquet", "reviews/mine.parquet", "rows.txt"])
def test_some_outputs_are_refused(trained, output):
    with pytest.raises(yelpfe.UsageError):
        yelpfe.predict(trained, output=Path(trained.location.url, output))


def test_an_empty_list_of_files_is_not_the_store(trained):
    with pytest.raises(yelpfe.UsageError, match="No input"):
        yelpfe.predict(trained, [])


def test_businesses_are_not_reviews(trained, dataset):
    with pytest.raises(yelpfe.YelpfeError, match="businesses only"):
        yelpfe.predict(trained, dataset / "yelp_academic_dataset_business.json")


@pytest.mark.parametrize("name", ["default", "nb"])
def test_one_text_shows_the_terms_that_moved_it(store_of, name):
    store = store_of([{"text": "Rude staff today", "stars": 1}, {"text": "Lovely soup today", "stars": 5}] * 10)
    model = yelpfe.train(store, model="nb" if name == "nb" else "sgd", name=name, test_size=0)
    text = "Rude staff, lovely."
    explanation = yelpfe.predict(store, text=text, name=name)
    weights = dict(explanation.terms)

    assert explanation.prediction == 1
    assert list(explanation.probabilities.values()) == pytest.approx(model.predict_proba([text])[0])
    assert max(weights["rude"], weights["rude staff"]) < 0 < weights["lovely"]
    assert list(weights.values()) == sorted(weights.values(), key=abs, reverse=True)


def test_a_texts_weights_add_up_to_its_log_odds(own_store, rows):
    model = yelpfe.train(own_store, target="polarity")
    explanation, empty = model.explain(rows.text[0]), model.explain("")
    [other] = set(model.classes) - {explanation.prediction}

    def log_odds(of):
        return np.log(of.probabilities[explanation.prediction] / of.probabilities[other])

    assert empty.terms == []
    assert sum(weight for _, weight in explanation.terms) == pytest.approx(log_odds(explanation) - log_odds(empty))
