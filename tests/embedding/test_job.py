"""What is trained, what is used again, and what a failure leaves."""

import errno
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Word2Vec

import yelpfe
from yelpfe import UsageError, YelpfeError
from yelpfe.embedding import corpus, job
from yelpfe.embedding.fitting import fit_word_vectors
from yelpfe.embedding.settings import EmbeddingSettings
from yelpfe.engine import open_engine
from yelpfe.store.split import Split

QUICK = {"dimensions": 8, "epochs": 1, "progress": False}
ARGUMENTS = ("--dimensions", 8, "--epochs", 1)
NO_GENSIM = r'pip install "\.\[embed\]"'


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_without_gensim_only_training_is_refused(own_store, cli, monkeypatch):
    trained = yelpfe.embed(own_store, review_vectors=False, **QUICK)
    with pytest.raises(YelpfeError, match="only word vectors"):
        trained.review_vectors()
    monkeypatch.setitem(sys.modules, "gensim", None)

    def run(*options):
        return cli("embed", own_store.location, *ARGUMENTS, *options, "--json").json()

    assert run()["mean_of"] == "all words"
    assert run("--food")["mean_of"] == "food words"
    answer = run("--nearest", "pizza", "--top", 3)
    assert answer["nearest"] == {"pizza": trained.nearest("pizza", 3).to_dicts()}
    assert (answer["mean_of"], answer["reviews"]) == ("food words", len(own_store))
    for view, settings in ((own_store, {"seed": 1}), (own_store, {"window": 2}), (own_store.select(sample=0.5), {})):
        with pytest.raises(YelpfeError, match=NO_GENSIM):
            yelpfe.embed(view, **QUICK, **settings)
    np.testing.assert_array_equal(yelpfe.load_embedding(own_store).vectors, trained.vectors)


def test_asking_for_neighbours_never_replaces_what_is_saved(own_store, cli):
    trained = yelpfe.embed(own_store.select(since="2015"), **QUICK)
    answer = cli("embed", own_store.location, "--nearest", "pizza", "--json").json()
    assert answer["nearest"] == {"pizza": trained.nearest("pizza").to_dicts()}
    assert cli("embed", own_store.location, "--nearest", "pizza", "--window", 2).status == 2
    assert yelpfe.load_embedding(own_store).review_vectors().equals(trained.review_vectors())


def test_on_one_thread_the_seed_decides(own_store):
    one, same, other = (
        yelpfe.embed(own_store, name=name, seed=seed, workers=1, review_vectors=False, **QUICK).vectors
        for name, seed in (("one", 1), ("same", 1), ("other", 2))
    )
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


@pytest.fixture
def rounds(monkeypatch):
    """What gensim is given: the words of each line, and the first and last learning rate."""
    seen, train = [], Word2Vec.train

    def watched(model, corpus_file, **options):
        lines = [line.split() for line in Path(corpus_file).read_text().splitlines()]
        seen.append((lines, options["start_alpha"], options["end_alpha"]))
        return train(model, corpus_file=corpus_file, **options)

    monkeypatch.setattr(Word2Vec, "train", watched)
    return seen


def test_common_words_are_thinned_as_gensim_would(store_of, rounds):
    texts = ["the " * 100 + "soup"] * 500
    yelpfe.embed(store_of(texts), review_vectors=False, **QUICK)
    options = EmbeddingSettings(epochs=1).gensim_options(101 * 500)
    the, soup = Counter(word for line in rounds[0][0] for word in line).most_common()
    oracle = Word2Vec(**options)
    oracle.build_vocab(list(map(str.split, texts)))
    assert the[1] == pytest.approx(50_000 * oracle.wv.get_vecattr("the", "sample_int").item() / 2**32, rel=0.05)
    assert soup[1] == 500


def test_each_round_mixes_a_sorted_store_and_each_epoch_has_every_review(store_of, rounds, monkeypatch, temporary):
    store = store_of(["awful " * 30] * 600 + ["superb " * 20] * 600, block_size="100kB")
    monkeypatch.setattr(corpus, "WORDS_PER_ROUND", 15_000)
    monkeypatch.setattr("yelpfe.embedding.settings.COMMON_COUNT", 10**6)  # so that no word is dropped
    yelpfe.embed(store, epochs=2, review_vectors=False)
    lengths = [list(map(len, lines)) for lines, *_ in rounds]
    assert len(lengths) == 4
    assert all(set(one[:30]) == set(one[-30:]) == {20, 30} for one in lengths)
    assert Counter(lengths[0] + lengths[1]) == Counter(lengths[2] + lengths[3]) == {20: 600, 30: 600}
    rates = [rate for _, *first_and_last in rounds for rate in first_and_last]
    assert rates == sorted(rates, reverse=True)
    assert (rates[0], rates[-1]) == pytest.approx((0.05, 0.0001))
    assert not list(temporary.iterdir())


def test_fitting_to_training_rows_sees_no_test_row_and_saves_nothing(store_of):
    store = store_of(["Fine soup."] * 5 + [{"text": "Secret words", "date": "2022-01-01 00:00:00"}] * 5)
    view = store.training_rows(Split("2021-01-01"))
    with open_engine({}) as engine:
        fitted = fit_word_vectors(engine, engine.runner(*view.extent), view, EmbeddingSettings(epochs=1))
    assert fitted.words == ["fine", "soup"]
    assert not (store.location / "derived").exists()


@pytest.mark.parametrize("damaged", ["vectors.npy", "words.parquet", "reviews/part-00000.parquet"])
def test_a_damaged_result_is_made_again(store_of, damaged):
    store = store_of(["Fine soup."] * 5)
    Path((yelpfe.embed(store, **QUICK).saved.folder / damaged).url).write_bytes(b"cut")
    assert yelpfe.embed(store, **QUICK).review_vectors().shape == (5, 9)


def test_a_rebuilt_store_gets_new_vectors(store_of):
    yelpfe.embed(store_of(["Fine soup."] * 5), **QUICK)
    store = store_of(["Cold fries."] * 6, overwrite=True)
    with pytest.raises(YelpfeError, match="yelpfe embed"):
        yelpfe.load_embedding(store)
    assert yelpfe.embed(store, **QUICK).words == ["cold", "fries"]


def test_a_small_disk_is_refused_before_training(own_store, fill_disk):
    fill_disk()
    with pytest.raises(YelpfeError, match=r"disk is too small.*--dimensions"):
        yelpfe.embed(own_store, **QUICK)
    assert not (own_store.location / "derived").exists()


def test_a_full_temporary_folder_is_explained_and_left_empty(own_store, monkeypatch, temporary):
    move = Path.replace

    def full(draft, target):
        if draft.is_relative_to(temporary):
            raise OSError(errno.ENOSPC, "No space left on device")
        return move(draft, target)

    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(YelpfeError, match="disk is full"):
        yelpfe.embed(own_store, **QUICK)
    assert not list(temporary.iterdir())


def test_a_stop_while_averaging_keeps_the_training_and_no_draft(own_store, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(job, "_vectors_of", stop)
    with pytest.raises(KeyboardInterrupt):
        yelpfe.embed(own_store, **QUICK)
    kept = yelpfe.load_embedding(own_store)
    assert kept.nearest("pizza")
    assert not list(Path(kept.saved.folder.url).glob("_work/*"))


@pytest.mark.parametrize("wrong", [{"dimensions": 0}, {"epochs": 0}, {"seed": -1}, {"max_words": 10**6}], ids=str)
def test_a_setting_out_of_range_is_refused(store, wrong):
    with pytest.raises(UsageError, match="takes a whole number"):
        yelpfe.embed(store, **wrong)
