"""The page and the figures as files to pass on: self-contained, discreet, and with the data's text as text."""

import json
from pathlib import Path

import matplotlib.image
import pytest

import yelpfe
from tests.reporting.browser import show
from yelpfe.reporting.provenance import bare_name

MARKUP = '"><img src=x onerror=document.title=1>{{7*7}}'
FORMULA = r"$\nosuchcommand{$"
LONG = "w" * 300


@pytest.fixture(scope="module")
def odd(tmp_path_factory, write_reviews, write_businesses):
    """A report in whose data every name and text is markup, a formula or very long."""
    folder = tmp_path_factory.mktemp("odd")
    labels = [MARKUP, FORMULA, LONG, *(f"class {number}" for number in range(7))]
    words = ["</style><script>document.title=1</script>", FORMULA, LONG, "<b>soup</b>", "寿司\x1b[31m"]
    records = [{"text": f"{words[n % 5]} {words[n % 2]}", "label": labels[n % 13 % 10]} for n in range(260)]
    write_reviews(folder / "in" / f"{MARKUP}.json", records)
    write_businesses(folder / "in" / "businesses.json", [{"name": name, "city": MARKUP} for name in labels[:3]])
    store = yelpfe.extract(folder / "in", folder / f"<i>{LONG[:200]}", token_pattern=r"\S+", keep=["label"])
    yelpfe.train(store, model="nb", target="label")
    yelpfe.topics(store, 2)
    yelpfe.reduce(store, 2)
    return yelpfe.report(store.select(city=MARKUP), folder / "report.html", folder / "figures")


def test_the_data_s_text_stays_text(chromium, odd):
    show(chromium, Path(odd.path))
    assert chromium.execute_script("return document.querySelectorAll('script, img, b, [onerror], [src]').length") == 0
    assert chromium.title.startswith("<i>www")
    text = chromium.execute_script("return document.body.textContent")
    for expected in (f"{MARKUP}.json", f"city {MARKUP}", f"Strongest terms for {MARKUP}", "</style><script>", FORMULA):
        assert expected in text
    assert "The 8 largest of 10 classes" in text
    assert "<script" not in odd._repr_html_()


def test_no_request_leaves_the_file(chromium, odd):
    for kind in ("performance", "browser"):
        chromium.get_log(kind)
    show(chromium, Path(odd.path))
    events = [json.loads(entry["message"])["message"] for entry in chromium.get_log("performance")]
    requested = {one["params"]["request"]["url"] for one in events if one["method"] == "Network.requestWillBeSent"}
    assert requested == {Path(odd.path).as_uri()}
    assert chromium.get_log("browser") == []  # where one that the page's own policy blocked would show


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_no_sideways_scroll(chromium, odd, studied, width, tmp_path):
    for made in (odd, yelpfe.report(studied, tmp_path / "report.html")):
        show(chromium, Path(made.path), width)
        assert chromium.execute_script("const e = document.documentElement; return e.scrollWidth - e.clientWidth") == 0


def test_figures_are_slide_sized_images_even_of_formulas(odd):
    files = sorted(Path(odd.path).with_name("figures").iterdir())
    assert files == sorted(map(Path, odd.figures))
    assert {"stars-and-time-reviews-by-stars.png", "model-default-confusion-matrix.png"} < {file.name for file in files}
    assert matplotlib.image.imread(files[0]).shape[:2] == (1080, 1920)


def test_no_local_path_is_shown(odd):
    assert Path(odd.path).parent.name not in odd.page


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/home/someone/reviews.json", "reviews.json"),
        (r"C:\Users\someone\reviews.json", "reviews.json"),
        ("s3://key:secret@bucket/folder/reviews.json", "reviews.json"),
        ("s3://key:sec/ret@bucket", "bucket"),
        ("https://example.com/reviews.json?token=sec/ret", "reviews.json"),
        ("https://user:secret@example.com", "unnamed"),
    ],
)
def test_a_name_has_no_folder_or_credentials(path, name):
    assert bare_name(path) == name
