"""Input, store and lease on a real S3 server, where nothing can be renamed."""

import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

import yelpfe
from tests.cluster.servers import BUCKET, Process
from tests.cluster.stores import results
from yelpfe import YelpfeError
from yelpfe.location import Location
from yelpfe.store import lease
from yelpfe.store.lock import LOCK, locked

HOLDER = """
import sys, time
from yelpfe.location import Location
from yelpfe.store import lease, lock

lease.SECONDS_BETWEEN_RENEWALS = 0.1
with lock.locked(Location(sys.argv[1])):
    print("holding", flush=True)
    time.sleep(600)
"""


@pytest.fixture
def url(s3):
    return f"s3://{BUCKET}/{uuid.uuid4().hex}"


@pytest.fixture(scope="module")
def uploaded(s3, dataset):
    s3.put(f"{dataset}/", f"{BUCKET}/input/", recursive=True)
    return f"s3://{BUCKET}/input"


@pytest.fixture
def short_lease(monkeypatch):
    monkeypatch.setattr(lease, "SECONDS_BETWEEN_RENEWALS", 0.1)
    monkeypatch.setattr(lease, "SECONDS_TO_EXPIRE", 3.0)


def test_a_run_from_s3_to_s3_equals_a_local_one(s3, cluster, uploaded, url, job, local_run):
    yelpfe.run(uploaded, url, scheduler=cluster.address, **job)
    assert results(url) == results(local_run)
    assert not [path for path in s3.find(url) if "/_work/" in path or "/." in path]
    assert (yelpfe.open(url).matrix() != yelpfe.open(local_run).matrix()).nnz == 0
    assert yelpfe.load_model(url).scores == yelpfe.load_model(local_run).scores


def test_overwriting_with_fewer_parts_leaves_no_old_ones(s3, cluster, uploaded, url, job):
    yelpfe.extract(uploaded, url, scheduler=cluster.address, **job)
    with pytest.raises(YelpfeError, match="--overwrite"):
        yelpfe.extract(uploaded, url, scheduler=cluster.address)
    store = yelpfe.extract(uploaded, url, scheduler=cluster.address, overwrite=True)
    assert (len(store), len(s3.find(f"{url}/reviews"))) == (3000, 1)


@pytest.mark.usefixtures("short_lease")
class TestLease:
    def test_a_second_job_is_refused_until_the_first_is_killed(self, dataset, url, tmp_path):
        with Process([sys.executable, "-c", HOLDER, url], tmp_path) as holder:
            holder.run_until(lambda: "holding" in holder.log)
            with pytest.raises(YelpfeError, match="Another job is writing"):
                yelpfe.extract(dataset, url)
        assert (Location(url) / LOCK).children()
        assert len(yelpfe.extract(dataset, url)) == 3000
        assert not (Location(url) / LOCK).children()

    def test_contenders_take_turns(self, url):
        counter = Location(url) / "counter"
        counter.write_json(0)

        def add_one(_):
            with locked(Location(url), wait=120):
                counter.write_json(counter.read_json() + 1)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(add_one, range(8)))
        assert counter.read_json() == 8

    def test_a_holder_that_fell_silent_learns_that_it_was_replaced(self, url, monkeypatch):
        with monkeypatch.context() as patch:
            patch.setattr(lease.Lease, "_renew", lambda self: None)
            patch.setattr(lease, "SECONDS_TO_EXPIRE", 0.2)
            with locked(Location(url)) as check_first, locked(Location(url)) as check_second:
                check_second()
                with pytest.raises(YelpfeError, match="another took over"):
                    check_first()
