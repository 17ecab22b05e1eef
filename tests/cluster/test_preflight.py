"""Each fault stops the job before it starts, and the message has the host and the remedy."""

import shutil
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import yelpfe
from tests.cluster.servers import LOOPBACK, ROOT, Cluster, wait_until
from yelpfe import YelpfeError
from yelpfe.engine import Needs, open_engine
from yelpfe.location import Location

HOST = socket.gethostname()


def refusal(scheduler, needs=None):
    with pytest.raises(YelpfeError) as raised, open_engine({"scheduler": scheduler}) as engine:
        engine.runner(10, 10**9, needs)
    return str(raised.value)


def without_yelpfe(folder):
    (folder / "yelpfe.py").write_text("raise ImportError")
    return {"PYTHONPATH": str(folder)}


def with_edited_yelpfe(folder):
    copy = shutil.copytree(Path(yelpfe.__file__).parent, folder / "yelpfe", ignore=shutil.ignore_patterns("*.nb?"))
    with (copy / "featurize.py").open("a") as source:
        source.write("# edited\n")
    return {"PYTHONPATH": str(folder)}


def with_old_scikit_learn(folder):
    (folder / "sklearn.py").write_text("__version__ = '0.24.2'")
    return {"PYTHONPATH": f"{folder}:{ROOT}"}


@pytest.fixture(scope="module")
def scheduler_alone(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("scheduler")) as cluster:
        yield cluster


@pytest.fixture
def empty_cluster(scheduler_alone):
    yield scheduler_alone
    for worker in list(scheduler_alone.workers):
        scheduler_alone.kill_worker(worker)
    with scheduler_alone.client() as client:
        wait_until(lambda: not client.nthreads())


@pytest.fixture
def unshared():
    """A folder whose name every host knows, though each has one of its own."""
    return Location(f"memory://{uuid.uuid4().hex}")


@pytest.mark.parametrize(
    ("install", "problem", "remedy"),
    [
        (without_yelpfe, "does not have yelpfe", "Install the same yelpfe"),
        (with_edited_yelpfe, f"has yelpfe {yelpfe.__version__} (code ", "Install the same yelpfe"),
        (with_old_scikit_learn, "has scikit-learn 0.24.2", "Install the same scikit-learn"),
    ],
)
def test_a_worker_with_another_install(empty_cluster, tmp_path, install, problem, remedy):
    empty_cluster.add_worker(environment=install(tmp_path))
    empty_cluster.wait_for_workers()
    message = refusal(empty_cluster.address)
    assert message.startswith(f"The worker tcp://{LOOPBACK}:")
    assert f"on {HOST} {problem}" in message
    assert remedy in message


@pytest.mark.parametrize(("install", "problem"), [(without_yelpfe, "does not have"), (with_edited_yelpfe, "has")])
def test_a_scheduler_with_another_install(tmp_path, tmp_path_factory, install, problem):
    with Cluster(tmp_path, workers=1, environment=install(tmp_path_factory.mktemp("install"))) as cluster:
        message = refusal(cluster.address)
    assert message.startswith(f"The scheduler on {HOST} {problem} yelpfe")
    assert "Install the same yelpfe" in message


def test_too_little_memory_for_the_threads(empty_cluster):
    empty_cluster.add_worker("--nthreads", 8, "--memory-limit", "1GB")
    empty_cluster.wait_for_workers()
    message = refusal(empty_cluster.address)
    assert f"on {HOST} has 1" in message
    assert "Raise its --memory-limit, or lower its --nthreads" in message


def test_no_workers(empty_cluster, monkeypatch):
    monkeypatch.setattr("yelpfe.engine.preflight.SECONDS_FOR_A_FIRST_WORKER", 0.2)
    assert f"has no workers. Start some with: dask worker {empty_cluster.address}" in refusal(empty_cluster.address)


def test_input_that_workers_cannot_read(cluster, unshared):
    file = unshared / "reviews.json"
    file.write_bytes(b"{}")
    message = refusal(cluster.address, Needs(reads={file.url: 2}))
    assert message.count(f"on {HOST} can't read {file}") == 2
    assert "a disk that all hosts mount" in message


def test_input_that_differs_on_the_workers(cluster, tmp_path):
    (tmp_path / "reviews.json").write_bytes(b"{}")
    assert "(2 bytes, not 3)" in refusal(cluster.address, Needs(reads={str(tmp_path / "reviews.json"): 3}))


def test_a_store_that_workers_do_not_see(cluster, unshared):
    message = refusal(cluster.address, Needs(writes=unshared))
    assert f"on {HOST} does not see the same store" in message
    assert "Give -o a folder that all hosts share" in message


def test_too_small_a_disk(cluster, tmp_path):
    message = refusal(cluster.address, Needs(writes=Location.of(tmp_path), disk=2 * shutil.disk_usage(tmp_path).total))
    assert message.startswith("The disk is too small")
    assert str(tmp_path) in message


@pytest.fixture
def dead_port(monkeypatch):
    """A socket of ours where a scheduler should be, and its address."""
    monkeypatch.setattr("yelpfe.engine.remote.SECONDS_TO_CONNECT", 0.5)
    with socket.socket() as ours:
        ours.bind((LOOPBACK, 0))
        yield ours, f"tcp://{LOOPBACK}:{ours.getsockname()[1]}"


def test_a_scheduler_that_refuses_connections(dead_port):
    _, address = dead_port
    assert refusal(address).startswith(f"The scheduler at {address} does not answer")


def test_a_scheduler_that_accepts_and_stays_silent(dead_port):
    ours, address = dead_port
    ours.listen()
    with ThreadPoolExecutor(1) as pool, ours:  # closing the socket frees a client that would wait for ever
        assert pool.submit(refusal, address).result(timeout=5).startswith(f"The scheduler at {address} does not answer")


def test_a_sound_cluster_passes_and_nothing_is_left_behind(cluster, dataset, tmp_path):
    needs = Needs({str(file): file.stat().st_size for file in dataset.iterdir()}, Location.of(tmp_path), disk=1000)
    with open_engine({"scheduler": cluster.address}) as engine:
        assert engine.runner(10, 10**9, needs).call(abs, -1) == 1
    assert not list(tmp_path.iterdir())
