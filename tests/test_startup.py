"""What a new process loads before it has anything to compute."""

import subprocess
import sys

import pytest

import yelpfe

HEAVY = {"dask", "distributed", "llvmlite", "numba", "numpy", "pandas", "pyarrow", "scipy", "sklearn"}


def packages_loaded_by(*arguments):
    finished = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in finished.stderr.decode().splitlines()}


@pytest.mark.parametrize("command", ["-c|import yelpfe", "-m|yelpfe|--help", "-m|yelpfe|train|--help"])
def test_import_and_help_load_no_numerical_library(command):
    assert packages_loaded_by(*command.split("|")) & {"yelpfe", *HEAVY} == {"yelpfe"}


def test_info_loads_no_numerical_library(store):
    assert packages_loaded_by("-m", "yelpfe", "info", store.location.url) & {"yelpfe", *HEAVY} == {"yelpfe"}


def test_every_public_name_resolves():
    assert all(getattr(yelpfe, name) for name in yelpfe.__all__)
    assert not hasattr(yelpfe, "bake")


def test_version(cli):
    assert cli("--version").stdout.strip() == yelpfe.__version__
