"""One cluster and one local run, for the tests that only use them."""

import importlib.util
import os

import pytest

import yelpfe
from tests.cluster.servers import S3, Cluster, find_weed, free_ports

collect_ignore_glob = [] if os.name == "posix" else ["test_*.py"]  # they signal process groups


@pytest.fixture(scope="session")
def s3_address():
    return S3(*free_ports(1))


@pytest.fixture(scope="module")
def s3(s3_address, tmp_path_factory):
    if not (find_weed() and importlib.util.find_spec("s3fs")):
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("The S3 tests need s3fs, and SeaweedFS's `weed` on PATH or named by WEED.")
    with s3_address.serve(tmp_path_factory.mktemp("s3")) as files:
        yield files


@pytest.fixture(scope="session")
def cluster(s3_address, tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster"), workers=2, environment=s3_address.environment) as started:
        yield started


@pytest.fixture(scope="session")
def job():
    """The options of a `run` with several blocks."""
    return {"block_size": "400kB", "hash_bits": 16, "progress": False}


@pytest.fixture(scope="session")
def local_run(dataset, job, tmp_path_factory):
    """The folder of that job's store and model, made without a cluster."""
    folder = tmp_path_factory.mktemp("local")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("yelpfe.engine.session.SMALL_JOB_TASKS", 10_000)
        yelpfe.run(dataset, folder, **job)
    return folder
