"""What each command prints, for people and with --json."""

import shlex

import pandas as pd
import pytest

import yelpfe

SCORES = ["accuracy", "balanced_accuracy", "macro_f1", "mae", "five_star_accuracy", "polarity_accuracy"]


@pytest.fixture(scope="module")
def ran(cli, dataset, tmp_path_factory):
    """A store, in a folder whose name needs quoting, and what `run` printed in making it."""
    folder = tmp_path_factory.mktemp("cli") / "my [store]"
    return folder, cli("run", dataset, "-o", folder)


@pytest.fixture
def folder(ran):
    return ran[0]


def test_run_closes_with_a_summary(ran):
    folder, finished = ran
    assert finished.status == 0
    for expected in ("3,000", "Rejected", "Time", folder.name, "Baseline", "three-star reviews left out", "confusion"):
        assert expected in finished.stdout


def test_progress_is_plain_lines_on_standard_error(ran):
    _, finished = ran
    assert "Extracting features" in finished.stderr
    assert "Extracting features" not in finished.stdout
    assert not {"\x1b", "\r"} & set(finished.stderr + finished.stdout)


def test_the_suggested_commands_work(cli, ran):
    suggested = [shlex.split(line) for line in ran[1].stdout.split("Next:")[1].strip().splitlines()]
    assert [command[:2] for command in suggested] == [["yelpfe", "predict"], ["yelpfe", "terms"]]
    for command in suggested:
        finished = cli(*command[1:])
        assert finished.status == 0
        assert "weight" in finished.stdout


def test_generate_features_and_info_agree(cli, tmp_path):
    made = cli("generate", tmp_path / "data", "--reviews", 200, "--json").json()
    with (tmp_path / "data" / "yelp_academic_dataset_review.json").open("ab") as file:
        file.write(b"{broken\n")
    for command in (["features", tmp_path / "data", "-o"], ["info"]):
        document = cli(*command, tmp_path / "store", "--json").json()
        assert (document["reviews"], document["businesses"], document["rejected"]) == (200, made["businesses"], 1)
    assert "store/rejected" in cli("info", tmp_path / "store").stdout


def test_feature_options_reach_the_store(cli, write_reviews, tmp_path):
    options = ["--ngrams", "2-3", "--hash-bits", 8, "--keep-case", "--token-pattern", r"\S+", "--json"]
    document = cli("features", write_reviews(tmp_path / "in.json", ["A b"]), "-o", tmp_path / "store", *options).json()
    chosen = {name: value for name, value in document["settings"].items() if value}
    assert chosen == {"ngrams": [2, 3], "hash_bits": 8, "keep_case": True, "token_pattern": r"\S+"}


def test_train_reports_the_saved_models_scores(cli, folder):
    options = ["--model", "nb", "--split", "user", "--test-size", 0.3, "--class-weight", "balanced", "--since", "2015"]
    document = cli("train", folder, "--name", "printed", *options, "--json").json()
    view = yelpfe.open(folder).select(since="2015")
    scores = yelpfe.train(view, name="called", model="nb", split="user", test_size=0.3, class_weight="balanced").scores
    for key in (*SCORES, "baseline_accuracy", "confusion_matrix"):
        assert document[key] == getattr(scores, key)
    assert [one["label"] for one in document["per_class"]] == [1, 2, 3, 4, 5]


def test_scores_are_null_without_test_rows(cli, folder):
    command = ["train", folder, "--model", "nb", "--name", "all", "--test-size", 0]
    document = cli(*command, "--json").json()
    assert [document[key] for key in SCORES] == [None] * len(SCORES)
    assert "no test rows" in cli(*command).stdout


def test_predict_writes_rows_and_prints_scores(cli, folder, dataset, tmp_path):
    document = cli("predict", folder, dataset, "-o", tmp_path / "rows.csv", "--json").json()
    assert document["reviews"] == len(pd.read_csv(tmp_path / "rows.csv")) == 3000
    assert all(document[key] > 0 for key in SCORES)
    assert "Add -o FILE" in cli("predict", folder, "--city", "Tampa").stdout


@pytest.mark.parametrize("text", ["Cold fries, rude staff.", "", "caf\udce9 [bold] \x1b[31m"])
def test_predict_one_text(cli, folder, text):
    document = cli("predict", folder, "--text", text, "--json").json()
    assert sum(document[f"p_{stars}"] for stars in range(1, 6)) == pytest.approx(1)
    assert document["prediction"] == max(range(1, 6), key=lambda stars: document[f"p_{stars}"])
    assert f"Prediction: {document['prediction']}" in cli("predict", folder, "--text", text).stdout


@pytest.mark.parametrize(("options", "key", "length"), [([], "count", 3), (["--name", "default"], "weight", 6)])
def test_terms(cli, folder, options, key, length):
    terms = cli("terms", folder, "--top", 3, *options, "--json").json()["terms"]
    values = [term[key] for term in terms]
    assert len(terms) == length
    assert values == sorted(values, reverse=True)
    assert all(term["term"] in cli("terms", folder, "--top", 3, *options).stdout for term in terms)


def test_words_from_the_data_are_never_markup_or_escapes(cli, write_reviews, tmp_path):
    file = write_reviews(tmp_path / "in.json", ["[bold]x[/red] \x1b[31mred"])
    cli("features", file, "-o", tmp_path / "store", "--token-pattern", r"\S+")
    printed = cli("terms", tmp_path / "store").stdout
    assert "[bold]x[/red]" in printed
    assert "\x1b" not in printed


def test_run_without_labels_skips_training_and_says_so(cli, write_reviews, tmp_path):
    command = ["run", write_reviews(tmp_path / "in.json", [{"stars": None}] * 12), "-o", tmp_path / "store"]
    finished = cli(*command)
    assert finished.status == 0
    assert "Training was skipped" in finished.stdout
    document = cli(*command, "--json").json()
    assert (document["reviews"], document["models"]) == (12, [])
    assert "no stars" in document["not_trained_because"]


def test_run_on_twelve_reviews(cli, layouts, tmp_path):
    document = cli("run", layouts / "reviews" / "2022.json", "-o", tmp_path / "store", "--json").json()
    assert (document["reviews"], document["models"]) == (12, ["default"])


def test_run_on_businesses_alone(cli, layouts, tmp_path):
    finished = cli("run", layouts / "businesses" / "2022.json", "-o", tmp_path / "store")
    assert finished.status == 0
    assert "holds no reviews" in finished.stdout
    assert cli("terms", tmp_path / "store", "--json").json() == {"terms": []}
    assert cli("train", tmp_path / "store").status == 1


def test_demo_says_that_it_is_invented_and_can_be_repeated(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "invented" in cli("demo", "--reviews", 150).stdout.splitlines()[-1]
    document = cli("demo", "--reviews", 100, "--json").json()
    assert (document["invented"], document["reviews"]) == (True, 100)
    assert yelpfe.info("yelpfe-demo").models == ["default"]


def test_demo_spares_a_real_store(cli, folder):
    finished = cli("demo", "-o", folder)
    assert finished.status == 1
    assert "not a demo" in finished.stderr
    assert yelpfe.info(folder).reviews == 3000
