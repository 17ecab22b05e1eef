"""Whole programs, each in a process of its own."""

import json
import subprocess
import sys

UNGUARDED = """
import sys
import yelpfe

print("started")
store = yelpfe.extract(sys.argv[1], "features", ngrams=(1, 2), workers=2, block_size="400KB")
assert "distributed" in sys.modules
assert len(store.reviews()) == store.matrix("tfidf").shape[0] == 3000
assert len(store.businesses()) > 0
assert (store.vectorizer().transform(store.reviews().text.compute()) != store.matrix("counts")).nnz == 0

tampa = store.select(city="Tampa", since="2020-01-01")
data = tampa.train_test("stars", split="user", max_terms=50_000)
assert len(data.y_train) + len(data.y_test) == len(tampa) > 0
assert sum(X.shape[0] for frame, X in tampa.batches("tfidf", shuffle=True, seed=0)) == len(tampa)

model = yelpfe.train(store, workers=2)
texts = ["Cold fries, rude staff."]
assert model.predict(texts) == model.to_sklearn().predict(texts) == yelpfe.load_model("features").predict(texts)
print("finished")
"""


def python(*arguments, folder):
    finished = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr
    assert "Traceback" not in finished.stderr
    return finished


def test_a_script_on_a_cluster_needs_no_main_guard(dataset, tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED)
    assert python("script.py", dataset, folder=tmp_path).stdout.split() == ["started", "finished"]


def test_run_on_a_cluster_prints_one_json_document_and_no_warning(dataset, tmp_path):
    options = ["--workers", "2", "--block-size", "400KB", "--json"]
    finished = python("-m", "yelpfe", "run", dataset, "-o", "store", *options, folder=tmp_path)
    document = json.loads(finished.stdout)
    assert document["reviews"] == 3000
    assert document["accuracy"] > document["baseline_accuracy"]
    assert "Warning" not in finished.stderr
