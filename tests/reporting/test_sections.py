"""What the report says where data is lacking, filtered, outdated or damaged."""

import pytest

import yelpfe

SAVED = ("Model “default”", "Topics", "LSA")


@pytest.mark.parametrize(
    ("records", "said", "left_out"),
    [
        ([{}], "The only date is 2020-01-01", "Usual hours"),
        ([{"stars": None}] * 3, "No review has stars", "Reviews by stars"),
        ([{"date": None}] * 3, "No review has a date", "Reviews per day"),
        ([{"text": "", "business_id": None}] * 3, "No food is named", "Commonest words"),
        ([{"date": "1900-01-01"}, {"date": "2020-01-01"}], "Years without a review are left out", "Reviews per day"),
    ],
)
def test_lacking_data_is_said(write_reviews, page_of, tmp_path, records, said, left_out):
    page = page_of(yelpfe.extract(write_reviews(tmp_path / "in.json", records), tmp_path / "store", progress=False))
    assert said in " ".join(page["text"].values())
    assert "no businesses" in page["text"]["Businesses and hours"]
    assert left_out not in page["figures"]


def test_a_short_span_goes_by_month_with_its_gaps(write_reviews, page_of, tmp_path):
    file = write_reviews(tmp_path / "in.json", [{"date": "2019-12-31 23:59:59"}, {"date": "2020-03-15"}])
    figures = page_of(yelpfe.extract(file, tmp_path / "store", progress=False))["figures"]
    assert figures["Reviews per month"] == [["2019-12", "1"], ["2020-01", "0"], ["2020-02", "0"], ["2020-03", "1"]]
    assert figures["Mean stars per month"] == [["2019-12", "1.00"], ["2020-03", "2.00"]]


def test_a_filter_that_keeps_nothing(studied, page_of):
    page = page_of(studied.select(since="2090"))
    assert "No review passes the filters" in page["text"]["Reviews"]
    assert page["headlines"] == {"Reviews": "0", "Businesses": "0"}


def test_a_filtered_report_owns_only_its_own_figures(copy, page_of):
    view = yelpfe.open(copy).select(since="2015", sample=0.5, seed=3)
    yelpfe.train(view, model="nb", name="own", progress=False)
    page, filters = page_of(view), "since 2015-01-01; a random 50% (seed 3)"
    assert f"{len(view):,} of the store's 3,000 reviews: {filters}" in page["header"]
    assert all("of the whole store, not of" in page["text"][title] for title in SAVED)
    assert "These figures are of" not in page["text"]["Model “own”"]
    assert {"Input files (whole store)", "Faults in the input (whole store)"} < page["figures"].keys()
    assert yelpfe.report(copy).caveats == {
        "Model “own”": f"These figures are of other reviews ({filters}), not of the reviews that this report covers."
    }


def test_the_filters_of_the_store_itself_are_stated(write_reviews, page_of, tmp_path):
    file = write_reviews(tmp_path / "in.json", [{}, {"date": "2010-01-01"}])
    page = page_of(yelpfe.extract(file, tmp_path / "store", since="2015", progress=False))
    assert "made with filters: since 2015-01-01" in page["header"]
    assert "1 filtered out" in page["text"]["Data quality"]


def test_what_was_made_before_an_append_is_not_current(copy, write_reviews, page_of, tmp_path):
    store = yelpfe.extract(write_reviews(tmp_path / "more.json", [{}] * 4), copy, append=True, progress=False)
    page = page_of(store)
    assert all("before the store last changed" in page["text"][title] for title in SAVED)
    assert not {"Reviews by topic", "Singular values"} & page["figures"].keys()
    assert "4 of the store's 3,004 reviews: one append" in page_of(store.last_append())["header"]


@pytest.mark.parametrize(
    ("pattern", "content", "title"),
    [
        ("models/default/weights-*", "", "Model “default”"),
        ("models/default/model.json", '{"format": "yelpfe model", "format_version": 1}', "Model “default”"),
        ("derived/topics/centres.npy", "", "Result “topics”"),
        ("derived/lsa/result.json", "{", "Result “lsa”"),
    ],
)
def test_damage_costs_one_section(copy, pattern, content, title):
    next(copy.glob(pattern)).write_text(content)
    made = yelpfe.report(copy)
    assert list(made.caveats) == [title]
    assert "damaged" in made.caveats[title]
    assert str(copy.parent) not in made.page


def test_a_model_without_test_rows_has_terms_but_no_scores(copy, page_of):
    yelpfe.train(copy, model="nb", target="polarity", test_size=0, progress=False)
    page = page_of(copy)
    assert "no scores" in page["text"]["Model “default”"]
    assert "Confusion matrix" not in page["figures"]
    assert {"Strongest terms for positive", "Strongest terms for negative"} < page["figures"].keys()


def test_a_store_opened_without_its_tokenizer(write_reviews, page_of, tmp_path):
    yelpfe.extract(write_reviews(tmp_path / "in.json", ["hot soup"] * 2), tmp_path / "store", tokenizer=str.split)
    store = yelpfe.open(tmp_path / "store")
    assert dict(page_of(store)["figures"]["Commonest words"]) == {"hot": "2", "soup": "2"}
    assert "without the tokenizer" in page_of(store.select(since="2000"))["text"]["Words and foods"]


def test_a_forest_has_scores_but_no_terms(copy, page_of):
    model = yelpfe.train(copy, model="forest", with_="statistics", progress=False)
    page = page_of(copy)
    assert "A random forest that predicts stars from statistics, lsa." in page["text"]["Model “default”"]
    assert page["figures"]["Accuracy on the test rows"][0] == ["Model", f"{model.scores.accuracy:.1%}"]
    assert "Strongest terms" not in page["text"]["Model “default”"]
