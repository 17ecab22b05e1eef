"""Workers and schedulers that die, and Ctrl-C."""

import os
import signal

import psutil
import pytest

import yelpfe
from tests.cluster.servers import PATIENCE, YELPFE, Cluster, Process, wait_until
from tests.cluster.stores import checksums, count_drafts
from yelpfe import YelpfeError

# Preloaded by a worker. It dies as if out of memory on writing a part, for as long as there is a life to take.
MORTAL = """
import os, pathlib, signal, sys

def die_on_writing(event, arguments):
    if event == "open" and "/_work/" in str(arguments[0]) and ".parquet." in str(arguments[0]):
        for life in pathlib.Path().glob("*.life"):
            life.unlink()
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_on_writing)
"""


@pytest.fixture
def dying_cluster(tmp_path):
    """`dying_cluster(deaths)` has one worker, which its nanny restarts. A task gets two tries."""
    with Cluster(tmp_path, environment={"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}) as cluster:

        def start(deaths):
            for number in range(deaths):
                (tmp_path / f"{number}.life").touch()
            cluster.add_worker("--nanny", "--preload", MORTAL)
            cluster.wait_for_workers()
            return cluster

        yield start


@pytest.fixture
def ctrl_c_enabled():
    """A shell makes its background jobs ignore the signal, and their children would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_a_workers_death_is_retried(dying_cluster, dataset, job, local_run, tmp_path):
    yelpfe.run(dataset, tmp_path / "store", scheduler=dying_cluster(deaths=1).address, **job)
    assert not list(tmp_path.glob("*.life"))
    assert checksums(tmp_path / "store") == checksums(local_run)


def test_a_block_that_keeps_killing_workers_is_reported(dying_cluster, write_reviews, tmp_path):
    reviews = write_reviews(tmp_path / "heavy.json", ["Fine soup."] * 10)
    with pytest.raises(YelpfeError, match=r"2 workers in a row died on .*heavy\.json.*memory.*800 MB.*--memory-limit"):
        yelpfe.extract(reviews, tmp_path / "store", scheduler=dying_cluster(deaths=2).address)
    with pytest.raises(YelpfeError, match="unfinished"):
        yelpfe.open(tmp_path / "store")


def test_a_lost_scheduler_is_one_clear_error(dataset, tmp_path):
    command = [*YELPFE, "features", dataset, "-o", "store", "--block-size", "5kB"]
    with (
        Cluster(tmp_path, workers=1) as cluster,
        Process(command, tmp_path, {"DASK_SCHEDULER_ADDRESS": cluster.address}) as job,
    ):
        job.run_until(lambda: count_drafts(tmp_path / "store"))
        cluster.scheduler.kill()
        assert job.wait(PATIENCE) == 1, job.log
    assert f"Lost the scheduler at {cluster.address}" in job.log
    assert "Traceback" not in job.log, job.log


@pytest.mark.parametrize("moment", ["starting", "working"])
def test_ctrl_c_stops_a_local_run_cleanly(ctrl_c_enabled, dataset, tmp_path, moment):
    store = tmp_path / "store"
    with Process([*YELPFE, "run", dataset, "-o", store, "--block-size", "5kB", "--workers", 2], tmp_path) as job:
        family = psutil.Process(job.pid)
        job.run_until(lambda: len(family.children()) > 2 if moment == "starting" else count_drafts(store) >= 5)
        children = family.children(recursive=True)
        os.killpg(job.pid, signal.SIGINT)  # as a terminal does
        assert job.wait(PATIENCE) == 130, job.log
    wait_until(lambda: not any(map(is_alive, children)), seconds=10)
    assert "Traceback" not in job.log, job.log
    assert "run the same command again to resume" in job.log
    assert count_drafts(store) < 200, "of over 400 blocks"


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
