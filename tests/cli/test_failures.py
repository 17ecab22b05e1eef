"""A failure is one line on standard error: status 1 if the job can't be done, 2 if the command is wrong."""

import pytest

import yelpfe


@pytest.fixture(scope="module")
def workspace(write_reviews, tmp_path_factory):
    folder = tmp_path_factory.mktemp("failures")
    yelpfe.run(write_reviews(folder / "in.json", [{"useful": n} for n in range(60)]), folder / "store", model="nb")
    (folder / "empty.json").touch()
    (folder / "notes.txt").write_text("Not JSON.\n")
    (folder / "users.json").write_text('{"user_id": "u", "fans": 3}\n')
    return folder


@pytest.fixture(autouse=True)
def _in_workspace(workspace, monkeypatch):
    monkeypatch.chdir(workspace)


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("features missing.json -o new", 1, "does not exist"),
        ("features empty.json -o new", 1, "is empty"),
        ("features notes.txt -o new", 1, "not JSON Lines"),
        ("run users.json -o new", 1, "neither reviews"),
        ("features in.json -o .", 1, "holds other things"),
        ("features in.json -o store --hash-bits 9", 1, "--overwrite"),
        ("info new", 1, "does not exist"),
        ("info .", 1, "not a yelpfe store"),
        ("train store --target useful", 1, "a quantity"),
        ("train store --city Tampa", 1, "business file"),
        ("train store --since 2100", 1, "nothing to learn"),
        ("predict store --name other", 1, "no model named"),
        ("predict store missing.json", 1, "does not exist"),
        ("predict store -o notes.txt/rows.csv", 1, "notes.txt"),
        ("terms new --name default", 1, "Check the path"),
        ("features in.json -o new --ngrams two", 2, "--ngrams"),
        ("features in.json -o new --ngrams 3-1", 2, "--ngrams"),
        ("features in.json -o new --hash-bits 99", 2, "--hash-bits"),
        ("features in.json -o new --token-pattern (", 2, "--token-pattern"),
        ("features in.json -o new --block-size big", 2, "--block-size"),
        ("features in.json -o new --workers 0", 2, "--workers"),
        ("features in.json -o new --memory-limit lots", 2, "--memory-limit"),
        ("run in.json -o new --model oak", 2, "--model"),
        ("run in.json -o new --test-size 1", 2, "--test-size"),
        ("generate new --reviews 0", 2, "at least 1"),
        ("train store --split city", 2, "--split"),
        ("train store --class-weight equal", 2, "--class-weight"),
        ("train store --name ../up", 2, "--name"),
        ("train store --seed -1", 2, "--seed"),
        ("train store --sample 2", 2, "--sample"),
        ("predict store in.json --text Good", 2, "--text"),
        ("predict store --text Good --since 2020", 2, "--text"),
        ("predict store -o rows.xlsx", 2, ".parquet or .csv"),
        ("terms store --top 0", 2, "--top"),
        ("terms store --name default --since 2020", 2, "Filters"),
    ],
)
def test_one_line_and_a_status(cli, workspace, command, status, message):
    finished = cli(*command.split())
    assert (finished.status, finished.stdout) == (status, "")
    assert finished.stderr.splitlines()[-1].startswith("Error: ")
    assert message in finished.stderr.splitlines()[-1]
    assert not (workspace / "new").exists()


@pytest.mark.parametrize("command", ["bake", "info", "features in.json", "info store --colour", "terms store --top x"])
def test_what_does_not_parse_is_wrong_usage(cli, command):
    assert cli(*command.split()).status == 2


def test_a_failure_is_one_json_document_too(cli):
    finished = cli("info", "new", "--json")
    assert finished.status == 1
    assert "does not exist" in finished.json()["error"]
