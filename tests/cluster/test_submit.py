"""The whole job through a scheduler and workers of their own gives the bytes of a local run."""

import subprocess

import dask
import psutil
import pytest
from distributed import Client

import yelpfe
from tests.cluster.servers import LOOPBACK, YELPFE, Cluster, Process
from tests.cluster.stores import checksums
from yelpfe import YelpfeError


@pytest.fixture
def on_the_workers(cluster):
    """Fails a test whose job gave the right result by running somewhere else."""
    with cluster.client() as client:
        before = client.run(lambda dask_worker: dask_worker.state.executed_count)
        yield
        after = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(after.values()) > sum(before.values()) + 5


@pytest.mark.usefixtures("on_the_workers")
class TestWaysToNameTheCluster:
    @pytest.mark.parametrize("way", ["address", "scheduler_file"])
    def test_the_scheduler_option(self, cluster, way, dataset, job, local_run, tmp_path):
        yelpfe.run(dataset, tmp_path, scheduler=getattr(cluster, way), **job)
        assert checksums(tmp_path) == checksums(local_run)

    def test_the_environment(self, cluster, dataset, job, local_run, tmp_path):
        options = ["--block-size", job["block_size"], "--hash-bits", job["hash_bits"]]
        environment = {"DASK_SCHEDULER_ADDRESS": cluster.address}
        with Process([*YELPFE, "run", dataset, "-o", "store", *options], tmp_path, environment) as client:
            client.finish()
        assert checksums(tmp_path / "store") == checksums(local_run)

    def test_a_client_that_is_passed_stays_open(self, cluster, dataset, job, local_run, tmp_path):
        with cluster.client() as client:
            yelpfe.run(dataset, tmp_path, scheduler=client, **job)
            assert client.submit(abs, -1).result() == 1
        assert checksums(tmp_path) == checksums(local_run)

    def test_the_default_client(self, cluster, dataset, job, local_run, tmp_path):
        with Client(cluster.address):
            yelpfe.run(dataset, tmp_path, **job)
        assert checksums(tmp_path) == checksums(local_run)


def test_predictions_equal_local_ones(cluster, local_run):
    assert yelpfe.predict(local_run, scheduler=cluster.address).table == yelpfe.predict(local_run, workers=1).table


def test_the_tests_own_cluster_listens_on_loopback_only(cluster):
    sockets = [
        one
        for process in (cluster.scheduler, *cluster.workers)
        for one in psutil.Process(process.pid).net_connections()
    ]
    assert {one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN} == {LOOPBACK}


def test_over_tls_and_not_without_the_certificate(dataset, job, local_run, tmp_path, monkeypatch):
    key, certificate = str(tmp_path / "key.pem"), str(tmp_path / "certificate.pem")
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=yelpfe-tests"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    environment = {
        "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True",
        "DASK_DISTRIBUTED__COMM__TLS__CA_FILE": certificate,
    }
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        environment[f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT"] = certificate
        environment[f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY"] = key

    with Cluster(tmp_path, workers=1, environment=environment, protocol="tls") as cluster:
        settings = dask.config.collect_env(environment)["distributed"]["comm"]
        with dask.config.set({"distributed.comm": dask.config.merge(dask.config.get("distributed.comm"), settings)}):
            yelpfe.run(dataset, tmp_path / "store", scheduler=cluster.address, **job)
        monkeypatch.setattr("yelpfe.engine.remote.SECONDS_TO_CONNECT", 1)
        with pytest.raises(YelpfeError, match="same TLS settings"):
            yelpfe.run(dataset, tmp_path / "refused", scheduler=cluster.address, **job)
    assert checksums(tmp_path / "store") == checksums(local_run)
