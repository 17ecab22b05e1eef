import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yelpfe

ODD_TEXTS = ["", "Cold fries, rude staff.", "zxqv unheardof", "İyi ΟΔΟΣ 寿司 🍕!", "great " * 500]
WITHOUT_YELPFE = """
import json, pickle, sys
sys.modules["yelpfe"] = sys.modules["numba"] = sys.modules["dask"] = None
pipelines, texts = pickle.load(sys.stdin.buffer)
print(json.dumps([pipeline.predict(texts).tolist() for pipeline in pipelines]))
"""


@pytest.mark.parametrize("model", ["sgd", "nb"])
@pytest.mark.parametrize("target", ["stars", "polarity"])
def test_to_sklearn_predicts_the_same(own_store, rows, model, target):
    fitted = yelpfe.train(own_store, model=model, target=target)
    pipeline, texts = fitted.to_sklearn(), [*rows.text[:200], *ODD_TEXTS]
    assert pipeline.predict(texts).tolist() == fitted.predict(texts).tolist()
    np.testing.assert_allclose(pipeline.predict_proba(texts), fitted.predict_proba(texts), atol=1e-6)


def test_a_streamed_model_predicts_the_same_every_way(own_store, rows, monkeypatch):
    monkeypatch.setattr("yelpfe.models.sgd.ROWS_IN_MEMORY", 0)
    yelpfe.train(own_store)
    model = yelpfe.load_model(own_store.location.url)
    expected = model.to_sklearn().predict_proba(rows.text)
    np.testing.assert_allclose(model.predict_proba(rows.text), expected, atol=1e-6)
    np.testing.assert_allclose(yelpfe.predict(own_store).to_pandas().filter(like="p_"), expected, atol=1e-6)
    assert model.scores.accuracy == pytest.approx((expected.argmax(axis=1) + 1 == rows.stars)[rows.is_test].mean())


@pytest.mark.parametrize("options", [{"ngrams": (1, 3), "keep_case": True}, {"token_pattern": r"\S+", "hash_bits": 9}])
def test_a_model_carries_its_text_settings(store_of, records, options):
    store = store_of(records[:300], **options)
    yelpfe.train(store)
    pipeline = yelpfe.load_model(store.location.url).to_sklearn()
    np.testing.assert_allclose(
        pipeline.predict_proba([record["text"] for record in records[:300]]),
        yelpfe.predict(store).to_pandas().filter(like="p_"),
        atol=1e-6,
    )


def test_to_sklearn_unpickles_without_yelpfe(trained):
    models = [yelpfe.load_model(trained.location.url, name) for name in ("default", "nb")]
    pickled = pickle.dumps(([model.to_sklearn() for model in models], ODD_TEXTS))
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_YELPFE], input=pickled)
    assert json.loads(printed) == [model.predict(ODD_TEXTS).tolist() for model in models]


def test_a_models_folder_needs_no_store(own_store, tmp_path):
    model = yelpfe.train(own_store, model="nb")
    folder = shutil.move(tmp_path / "store" / "models" / "default", tmp_path / "elsewhere")
    shutil.rmtree(tmp_path / "store")

    loaded = yelpfe.load_model(folder)
    np.testing.assert_array_equal(loaded.predict_proba(ODD_TEXTS), model.predict_proba(ODD_TEXTS))
    assert (loaded.scores, loaded.terms) == (model.scores, model.terms)


def test_training_again_replaces_the_model(own_store, tmp_path):
    yelpfe.train(own_store, model="nb")
    yelpfe.train(own_store, model="nb", target="polarity")
    assert yelpfe.load_model(tmp_path / "store").classes == ["negative", "positive"]
    assert len(list((tmp_path / "store" / "models" / "default").glob("*.npz"))) == 1


def test_damaged_weights_get_a_sentence(trained, tmp_path):
    folder = shutil.copytree(Path(trained.location.url, "models", "nb"), tmp_path / "nb")
    [weights] = folder.glob("*.npz")
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(yelpfe.YelpfeError, match="missing or damaged"):
        yelpfe.load_model(folder)


def test_a_wrong_name_lists_the_models(trained):
    with pytest.raises(yelpfe.YelpfeError, match="It has: default, nb"):
        yelpfe.load_model(trained.location.url, "best")


def test_predict_takes_any_number_of_strings_and_nothing_else(trained):
    model = yelpfe.load_model(trained.location.url)
    assert model.predict_proba([]).shape == (0, 5)
    assert model.predict(iter(ODD_TEXTS)).tolist() == model.predict(ODD_TEXTS).tolist()
    for wrong in ("One text.", ["Fine.", None]):
        with pytest.raises(yelpfe.UsageError):
            model.predict(wrong)
