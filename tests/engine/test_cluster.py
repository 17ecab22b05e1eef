"""On a real local cluster."""

import ipaddress
import os
import subprocess
import sys

import psutil
import pytest

import yelpfe
from yelpfe import YelpfeError
from yelpfe.engine import open_engine


def listening_addresses():
    client = psutil.Process()
    sockets = (one for process in (client, *client.children(recursive=True)) for one in process.net_connections())
    return {one.laddr for one in sockets if one.status == psutil.CONN_LISTEN}


@pytest.fixture(scope="class")
def runner():
    """While it is open, jobs without options of their own run on it."""
    environment, before = dict(os.environ), listening_addresses()
    with open_engine({"workers": 2, "progress": False}) as engine:
        yield engine.runner(100, 10**9)
    assert listening_addresses() <= before
    assert os.environ.get("OMP_NUM_THREADS") == environment.get("OMP_NUM_THREADS")


class TestTwoWorkers:
    def test_tasks_run_in_other_processes(self, runner):
        assert runner.call(os.getpid) in {child.pid for child in psutil.Process().children(recursive=True)}

    def test_everything_listens_on_loopback_only(self, runner):
        addresses = listening_addresses()
        assert len(addresses) >= 3
        assert all(ipaddress.ip_address(address.ip).is_loopback for address in addresses)

    def test_the_store_is_the_same_as_without_a_cluster(self, runner, tmp_path, dataset, store, assert_same_store):
        assert_same_store(yelpfe.extract(dataset, tmp_path, block_size="100kB"), store)

    def test_map_keeps_the_order(self, runner):
        assert list(runner.map(pow, range(20), 2)) == [(n, n**2) for n in range(20)]

    def test_arguments_arrive_as_they_are(self, runner):
        looks_like_a_task = [(len, "abc"), {"key": (1, 2)}]
        assert runner.call(list, looks_like_a_task) == looks_like_a_task

    def test_a_tasks_error_reaches_the_caller(self, runner):
        def refuse(item):
            if item == 7:
                raise YelpfeError("Not seven.")
            return item

        with pytest.raises(YelpfeError, match="Not seven"):
            runner.fold(refuse, range(12), add=max, on_done=lambda item: None)


def test_a_script_needs_no_main_guard(tmp_path, dataset):
    script = tmp_path / "script.py"
    script.write_text("import sys, yelpfe\nprint(len(yelpfe.extract(*sys.argv[1:], block_size='1MB', workers=1)))\n")
    done = subprocess.run([sys.executable, script, dataset, tmp_path / "store"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "3000"), done.stderr
    assert "Traceback" not in done.stderr
