"""`yelpfe report` on the command line, and at the end of `run` and `demo`."""

from pathlib import Path

import pytest


def test_the_report_goes_into_the_store(cli, copy):
    document = cli("report", copy, "--json").json()
    assert (document["report"], document["reviews"]) == ((copy / "report.html").as_posix(), 3000)
    assert {"Data quality", "Model “default”", "Topics", "LSA"} < set(document["sections"])
    assert "Confusion matrix" in (copy / "report.html").read_text("utf-8")


def test_filters_and_another_place(cli, copy, tmp_path):
    finished = cli("report", copy, "--since", "2015", "-o", tmp_path / "new" / "\x1b[31m.html")
    assert "since 2015-01-01" in (tmp_path / "new" / "\x1b[31m.html").read_text("utf-8")
    assert not (copy / "report.html").exists()
    assert "Topics: These figures are of the whole store" in finished.stdout
    assert "\x1b" not in finished.stdout


@pytest.mark.parametrize(
    ("option", "place", "status"),
    [("-o", "manifest.json", 2), ("--figures", "manifest.json", 2), ("-o", "manifest.json/x.html", 2)],
)
def test_a_wrong_place_is_refused(cli, copy, option, place, status):
    before = (copy / "manifest.json").read_bytes()
    finished = cli("report", copy, option, copy / place)
    assert (finished.status, (copy / "manifest.json").read_bytes()) == (status, before)
    assert option in finished.stderr


def test_a_demo_ends_with_a_report_that_says_it_is_invented(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert f"Report: {Path('yelpfe-demo', 'report.html')}" in cli("demo", "--reviews", 100).stdout
    page = Path("yelpfe-demo", "report.html").read_text("utf-8")
    assert "These reviews are invented" in page
    assert "Model “default”" in page


def test_a_report_that_fails_does_not_fail_the_run(cli, write_reviews, tmp_path):
    command = ["run", write_reviews(tmp_path / "in.json", [{"stars": None}]), "-o", tmp_path / "store"]
    page = Path(cli(*command, "--json").json()["report"])
    assert "invented" not in page.read_text("utf-8")
    page.unlink()
    page.mkdir()
    finished = cli(*command)
    assert finished.status == 0
    assert "The report was not written" in finished.stdout
