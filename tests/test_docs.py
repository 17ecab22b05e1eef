"""Follows the README and each page of docs/ from top to bottom, on invented reviews."""

import re
import shutil
from pathlib import Path

import pytest

import yelpfe
from tests.manual.not_run import YELPFE, checks_in_place_of
from tests.manual.pages import PAGES, Page, commands_in
from tests.manual.reader import furnish
from tests.scripts import run_script

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.path.name)

NEITHER = "This example can't run here. If that is meant, say how it is checked in tests/manual/not_run.py."
NEW_STORE = re.compile(r'^yelpfe (?:features|run) (?!.*--append).*-o (\w+)|yelpfe\.extract\("[^"]+", "(\w+)"')


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    return folder, furnish(folder)


@pytest.fixture
def follow(furnished, cli, tmp_path, monkeypatch):
    """`follow(page)` runs its examples in a folder of their own. Its Python blocks share their variables."""
    folder, placeholders = furnished
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "reader"))
    monkeypatch.setattr("yelpfe.embedding.settings.MAX_DEFAULT_EPOCHS", 1)
    placeholder = re.compile(rf"\b({'|'.join(map(re.escape, placeholders))})(?!\w)")

    def follow(page):
        variables = {"yelpfe": yelpfe, "store": yelpfe.open("store")}
        for language, code, line in page.blocks:
            filled = placeholder.sub(lambda found: placeholders[found[0]], code)
            if language == "sh":
                for words in commands_in(filled):
                    run_command(words, cli)
            elif language in ("", "text"):
                assert not re.search(r"^(yelpfe|python|import|make|pip)\b", code, re.MULTILINE), "Name its language."
            elif must_run(filled, filled):
                assert language == "python", NEITHER
                exec(compile("\n" * line + filled, page.path, "exec"), variables)  # a traceback shows the page's lines

    return follow


def must_run(example, parsed):
    """Either checks an example that is not to be run, or clears the way for it."""
    if (checks := checks_in_place_of(example)) is not None:
        for check in checks:
            check(parsed)
        return False
    assert not re.search(r"://|scheduler|Client", example), NEITHER
    # Examples that make a store are alternatives to one another, and to the store that the reader has.
    for found in NEW_STORE.finditer(example):
        shutil.rmtree(found[1] or found[2], ignore_errors=True)
    return True


def run_command(words, cli):
    line = " ".join(words)
    if not must_run(line, words):
        return
    if line.startswith("python jobs/"):
        run_script(*words[1:])
    else:
        assert words[0] == "yelpfe", NEITHER
        finished = cli(*words[1:])
        assert finished.status == 0, f"{line}\n{finished.stderr}"


@every_page
def test_examples(page, follow):
    follow(page)


@pytest.mark.parametrize(
    ("block", "failure"),
    [
        ("sh\nyelpfe info store --no-such-option", "No such option"),
        ("sh\nyelpfe run s3://bucket -o store --no-such-option", "No such option"),
        ("sh\nyelpfe info unheard-of://store", "can't run here"),
        ("sh\nsome-other-program", "can't run here"),
        ("sh\nmake bake", "bake"),
        ("python\nstore.bake()", "no attribute 'bake'"),
        ("toml\nbake = true", "can't run here"),
        ("\nyelpfe info store", "Name its language"),
    ],
)
def test_a_wrong_or_unchecked_example_fails(block, failure, follow):
    Path("page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(Exception, match=failure):
        follow(Page(Path("page.md")))


@every_page
def test_commands_in_the_prose_exist_with_their_options(page):
    for span in page.code_spans:
        if found := re.match(r"yelpfe ([a-z]+)", span):
            options = {name for option in YELPFE.commands[found[1]].params for name in option.opts}
            assert set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", span)) <= options | {"--help"}, span


@every_page
def test_links_lead_somewhere(page):
    for link in page.links:
        if "://" not in link:
            file, _, anchor = link.partition("#")
            target = page.path.parent / file if file else page.path
            assert target.exists(), link
            assert not anchor or anchor in Page(target).anchors, link
