"""What the browser shows, against pandas."""

import re
from collections import Counter

import pandas as pd
import pytest
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import confusion_matrix

import yelpfe
from yelpfe.reporting import census, words


def number(text):
    return float(text.split()[0].replace(",", "").removesuffix("%"))


def numbers(rows):
    return {label: number(text) for label, text in rows}


@pytest.fixture(scope="module")
def tables(studied):
    return tuple(pd.read_parquet((studied.location / name).url) for name in ("reviews", "businesses.parquet"))


@pytest.mark.parametrize("is_filtered", [False, True])
def test_figures_equal_those_of_pandas(studied, tables, page_of, is_filtered, monkeypatch):
    monkeypatch.setattr(census, "ROWS_PER_TASK", 500)
    (reviews, businesses), view = tables, studied
    if is_filtered:
        city = businesses.city.mode()[0]
        view = studied.select(city=city, since="2012")
        reviews = reviews[reviews.business_id.isin(view.businesses().business_id) & (reviews.date >= "2012")]
        businesses = businesses[businesses.business_id.isin(reviews.business_id)]
    page = page_of(view)
    figures = page["figures"]

    assert (page["headlines"]["Reviews"], page["headlines"]["Businesses"]) == (
        f"{len(reviews):,}",
        f"{len(businesses):,}",
    )
    assert page["headlines"]["Mean stars"] == f"{reviews.stars.mean():.2f}"
    assert [*numbers(figures["Reviews by stars"]).values()] == reviews.stars.value_counts().sort_index().tolist()[::-1]
    by_year = reviews.groupby(reviews.date.dt.year.astype(str)).stars
    assert {year: n for year, n in numbers(figures["Reviews per year"]).items() if n} == by_year.size().to_dict()
    assert numbers(figures["Mean stars per year"]) == pytest.approx(by_year.mean().to_dict(), abs=0.0051)
    means = {label: list(map(number, cells)) for label, *cells in figures["Mean per review, by stars"][1:]}
    for label, column in {
        "Words": "n_words",
        "Sentences": "n_sentences",
        "Flesch reading ease": "flesch_reading_ease",
    }.items():
        assert means[label] == pytest.approx(
            [*reviews.groupby("stars")[column].mean(), reviews[column].mean()], rel=0.005
        )

    most = reviews.business_id.value_counts()
    assert [number(count) for _, count in figures["Most reviewed businesses"]] == most.head(10).tolist()
    assert figures["Most reviewed businesses"][0][0] in set(
        businesses.name[businesses.business_id.map(most) == most.max()]
    )
    known = businesses[businesses.has_hours]
    _, share, opens, _ = figures["Usual hours"][7]
    assert share == f"{known.sunday_open.notna().mean():.1%}"
    assert pd.Timedelta(f"{opens}:00") == pd.Timedelta(hours=known.sunday_open.median())

    counts = Counter(re.findall(r"\w+", " ".join(reviews.text).lower()))
    shown = numbers(figures["Commonest words"])
    assert shown == {word: counts[word] for word in shown}
    assert len(shown) == 15
    assert not shown.keys() & ENGLISH_STOP_WORDS
    foods = yelpfe.terms(view, top=15, food=True, progress=False)
    assert numbers(figures["Commonest foods"]) == {food.term: food.count for food in foods}
    assert "sample" not in page["text"]["Words and foods"]


def test_a_model_is_shown_with_its_baseline_confusions_and_terms(studied, page_of):
    figures = page_of(studied)["figures"]
    rows = yelpfe.predict(studied, progress=False).table.to_pandas()
    test, commonest = rows[rows.is_test], rows.stars[~rows.is_test].mode()[0]
    assert dict(figures["Accuracy on the test rows"]) == {
        "Model": f"{(test.stars == test.prediction).mean():.1%}",
        "Baseline": f"{(test.stars == commonest).mean():.1%}",
    }
    shown = [list(map(number, cells)) for _, *cells in figures["Confusion matrix"][1:]]
    assert shown == confusion_matrix(test.stars, test.prediction).tolist()
    terms = yelpfe.terms(studied, top=1, name="default")
    assert [figures[f"Strongest terms for {way} stars"][0][0] for way in ("more", "fewer")] == [
        one.term for one in terms
    ]


def test_topics_and_lsa_are_those_saved(studied, page_of):
    figures = page_of(studied)["figures"]
    sizes = yelpfe.load_topics(studied).labels().topic.value_counts().sort_index()
    assert list(numbers(figures["Reviews by topic"]).values()) == sizes.tolist()
    values = yelpfe.load_reduction(studied).singular_values
    assert list(numbers(figures["Singular values"]).values()) == pytest.approx(values, rel=1e-3)


def test_faults_and_missing_values_are_counted(write_reviews, write_businesses, page_of, tmp_path):
    odd = [
        {"stars": None},
        {"date": "soon"},
        {"text": ""},
        {"user_id": None},
        {"review_id": "r0"},
        {"business_id": "x"},
    ]
    file = write_reviews(tmp_path / "in" / "reviews.json", [*odd, *[{}] * 14])
    file.write_bytes(file.read_bytes() + b"[1]\n[2]\n")
    write_businesses(tmp_path / "in" / "businesses.json", [{}, {"categories": None}, {"hours": {"Friday": "9:0-17:0"}}])
    page = page_of(yelpfe.extract(tmp_path / "in", tmp_path / "store", max_rejected=2, progress=False))
    assert "Of 25 records read: 23 stored and 2 rejected." in page["text"]["Data quality"]
    assert dict(page["figures"]["Faults in the input"][1:]) == {
        "Rejected: not a JSON object": "2",
        "Repeated review_id, kept": "1",
        "Unreadable date, now null": "1",
    }
    assert sorted(page["figures"]["Missing values"][1:]) == [
        ["Businesses without categories", "1", "33.3%"],
        ["Businesses without hours", "2", "66.7%"],
        ["Reviews of an unlisted business", "1", "5.0%"],
        *([f"Reviews without {name}", "1", "5.0%"] for name in ("date", "stars", "text", "user_id")),
    ]


def test_hours_run_past_midnight_and_leave_out_the_monday_placeholder(write_businesses, page_of, tmp_path):
    hours = [{"Sunday": "22:0-2:0"}, {"Monday": "0:0-0:0", "Sunday": "9:30-12:0"}]
    file = write_businesses(tmp_path / "businesses.json", [{"hours": one} for one in hours])
    grid = page_of(yelpfe.extract(file, tmp_path / "store", progress=False))["figures"][
        "Share of businesses open, by hour"
    ]
    cells = dict(cell.split(": ") for _, *row in grid[1:] for cell in row)
    assert {when: share for when, share in cells.items() if share != "0.0%"} == {
        **dict.fromkeys(("Sun 10:00", "Sun 11:00", "Sun 22:00", "Sun 23:00"), "50.0%"),
        **dict.fromkeys(("Mon 0:00", "Mon 1:00"), "100.0%"),
    }


def test_a_sample_is_stated_and_follows_the_seed(studied, page_of, monkeypatch):
    monkeypatch.setattr(words, "SAMPLE_REVIEWS", 1)
    pages = [page_of(studied, seed=seed) for seed in (0, 0, 1, 2)]
    assert re.search(r"sample of [\d,]+ of the 3,000 reviews.*seed 0", pages[0]["text"]["Words and foods"])
    foods = [page["figures"]["Commonest foods"] for page in pages]
    assert foods[0] == foods[1]
    assert any(other != foods[0] for other in foods[2:])
    assert all(page["figures"]["Commonest words"] == pages[0]["figures"]["Commonest words"] for page in pages)
