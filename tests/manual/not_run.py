"""Examples that install, name another host or take minutes. None is ever run: each is checked as far as it can be."""

import re
import sys
import tomllib

import pytest
import typer.main

from tests.scripts import ROOT
from yelpfe.cli import app

YELPFE = typer.main.get_command(app)


def parses_as_yelpfe(words):
    YELPFE.commands[words[1]].make_context(words[1], words[2:])


def parses_as_dask(words):
    from distributed.cli import dask_scheduler, dask_worker

    {"scheduler": dask_scheduler, "worker": dask_worker}[words[1]].main.make_context(words[1], words[2:])


def parses_as_benchmark(words):
    from benchmarks.arguments import parse_arguments

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", words[2:])
        parse_arguments()


def names_a_make_target(words):
    assert re.search(rf"^{words[1]}:", (ROOT / "Makefile").read_text(), re.MULTILINE), f"No target {words[1]}"


def installs_known_extras(words):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert re.fullmatch(r"\.(\[.+\])?", words[-1])
    assert set(re.findall(r"\w+", words[-1])) <= extras.keys()


def names_a_script(words):
    assert (ROOT / words[1]).is_file()


def run_by(test):
    """That test does the same, with a server or data of its own."""
    file, name = test.split("::")

    def exists(_):
        assert f"def {name}(" in (ROOT / "tests" / file).read_text(encoding="utf-8")

    return exists


ON_S3 = run_by("cluster/test_s3.py::test_a_run_from_s3_to_s3_equals_a_local_one")
ON_A_CLUSTER = run_by("cluster/test_submit.py::test_the_scheduler_option")

# How a command or a block begins -> its checks.
NOT_RUN = {
    r"yelpfe .*s3://": (parses_as_yelpfe, ON_S3),
    r"yelpfe .*--scheduler": (parses_as_yelpfe, ON_A_CLUSTER),
    r"export AWS_": (ON_S3,),
    r"dask ": (parses_as_dask, ON_A_CLUSTER),
    r"distributed:\n  comm:": (run_by("cluster/test_submit.py::test_over_tls_and_not_without_the_certificate"),),
    r"next\(\(wnl\.lemmatize": (run_by("text/test_lemmas.py::test_every_rule_is_as_in_nltk"),),
    r"make ": (names_a_make_target,),
    r"pip install ": (installs_known_extras,),
    r"python -m venv \.venv$|\.venvScriptsactivate$": (),  # Python's own; a POSIX shell drops the backslashes
    r"python -m spacy download en_core_web_sm$": (
        run_by("text/test_entities.py::test_workers_count_what_spacy_finds"),
    ),
    r"python -m benchmarks": (parses_as_benchmark,),
    r"python fuzz/": (names_a_script,),
}


def checks_in_place_of(example):
    """None if it is to be run."""
    return next((checks for start, checks in NOT_RUN.items() if re.match(start, example)), None)
