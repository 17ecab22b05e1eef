"""What the public functions return is short when printed, and a table where it is one."""

import shutil

import pytest

import yelpfe
from yelpfe.records import Records
from yelpfe.studies.words import TermCount


@pytest.fixture(scope="module")
def trained(store, tmp_path_factory):
    copy = yelpfe.open(shutil.copytree(store.location.url, tmp_path_factory.mktemp("notebook") / "store"))
    yelpfe.train(copy, progress=False)
    return copy


@pytest.mark.parametrize(
    ("result_of", "cell"),
    [
        (lambda store: yelpfe.evaluate(store, by="city,category"), "Tampa"),
        (lambda store: yelpfe.correlate(store), "n_words"),
        (lambda store: yelpfe.predict(store), "p_5"),
        (lambda store: yelpfe.load_model(store.location.url).scores, None),
        (lambda store: store.one_hot("attributes"), None),
        (lambda store: store.codes("categories"), None),
        (lambda store: store.train_test(max_terms=100), None),
    ],
)
def test_a_result_prints_in_a_line_or_two(result_of, cell, trained):
    result = result_of(trained)
    assert len(repr(result)) < 300
    assert cell is None or f">{cell}</t" in result._repr_html_()


def test_records_print_as_a_table_in_which_text_stays_text():
    records = Records(TermCount("<b>\x1b[2J", number, 1) for number in range(1000))
    header, *rows = repr(records).splitlines()
    assert header.split() == ["term", "count", "doc_freq"]
    assert len(rows) < 70
    assert "\x1b" not in repr(records)
    assert "<b>" not in records._repr_html_()


def test_recommendations_show_their_note(trained):
    found = yelpfe.recommend(trained, user="nobody", progress=False)
    assert "These are the popular places." in repr(found)
    assert "These are the popular places." in found._repr_html_()
