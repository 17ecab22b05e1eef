"""A browser, and a way to read back what it shows of a report."""

import json
import os
import shutil
from pathlib import Path

import pytest

import yelpfe
from tests.reporting.browser import find_chromium, show, start_chromium

# For each section its text, and for each figure its rows of cells, or a series's points.
READ_PAGE = """
const all = (root, selector) => [...root.querySelectorAll(selector)];
const cells = row => all(row, "th, td:not(.track)").map(cell => cell.textContent || cell.title);
const points = figure => all(figure, "svg title").map(point => point.textContent.split(": "));
const rows = figure => [...all(figure, "tr").map(cells), ...points(figure)];
const figures = root => all(root, "figure").map(one => [one.firstElementChild.textContent, rows(one)]);
return {
  header: document.querySelector("header").innerText,
  headlines: Object.fromEntries(all(document, "dl div").map(one => all(one, "*").map(part => part.textContent))),
  text: Object.fromEntries(all(document, "section").map(one => [one.firstElementChild.textContent, one.innerText])),
  figures: Object.fromEntries(figures(document).reverse()),
};
"""


@pytest.fixture(scope="session")
def chromium():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("The report's tests need `chromedriver` on PATH, and `chromium` on PATH or named by CHROMIUM.")
    with start_chromium() as browser:
        yield browser


@pytest.fixture
def page_of(chromium, tmp_path):
    """`page_of(view)` makes the report and reads it in the browser. Of figures with one title, it gives the first."""

    def read(view, **options):
        show(chromium, Path(yelpfe.report(view, tmp_path / "page.html", progress=False, **options).path))
        return chromium.execute_script(READ_PAGE)

    return read


@pytest.fixture(scope="session")
def studied(dataset, tmp_path_factory):
    """A store of several parts, with a model, topics and LSA. Tests share it."""
    folder = tmp_path_factory.mktemp("studied")
    store = yelpfe.extract(dataset, folder, block_size="1MB", readability=True, progress=False)
    yelpfe.train(store, progress=False)
    yelpfe.topics(store, 3, progress=False)
    yelpfe.reduce(store, 4, progress=False)
    return store


@pytest.fixture
def copy(studied, tmp_path):
    return Path(shutil.copytree(studied.location.url, tmp_path / "copy"))


@pytest.fixture(scope="session")
def write_businesses():
    def write(path, records):
        usual = {"name": "Soup Spot", "city": "Tampa", "state": "FL", "categories": "Soup", "hours": None}
        path.write_text(
            "".join(json.dumps({"business_id": f"b{n}"} | usual | one) + "\n" for n, one in enumerate(records))
        )
        return path

    return write
