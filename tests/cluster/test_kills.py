"""SIGKILL at a seeded moment, then the same command again: the store must end as after an unbroken run.

KILL_SEEDS says how many seeds to run. Any nine in a row from a multiple of nine pair each job with each victim.
"""

import contextlib
import functools
import hashlib
import json
import os
import random
import shutil
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

import yelpfe
from tests.cluster.servers import PATIENCE, Cluster, Process
from tests.cluster.stepping_client import at_small_scale
from tests.cluster.stores import checksums
from yelpfe import YelpfeError
from yelpfe.store.manifest import MANIFEST

JOBS = ("features", "append", "train")
VICTIMS = ("client", "scheduler", "worker")
SMALL_BLOCKS = ("--block-size", "100kB", "--hash-bits", 16)


class Kill(NamedTuple):
    seed: int
    job: str
    victim: str
    kind: str  # of step
    share: float  # of the steps of that kind
    delay: float  # seconds for the workers to get into their tasks
    is_watched: bool

    @classmethod
    def of(cls, seed):
        dice = random.Random(seed)
        job, victim = JOBS[seed % 3], VICTIMS[(seed + seed // 3) % 3]
        # Only the client commits. The first seed, which CI runs, is one of those.
        kind = ("rename", "task", "rename", "removal", "task")[seed // 3 % 5] if victim == "client" else "task"
        # A reader finishes an interrupted commit, so some of those go unwatched, for the rerun to find.
        is_watched = kind == "task" or seed % 2 == 0
        return cls(seed, job, victim, kind, dice.random(), dice.uniform(0, 0.01), is_watched)

    def __str__(self):
        return f"{self.seed}-{self.job}-{self.victim}-{self.kind}-at-{self.share:.0%}"


class CleanRun(NamedTuple):
    steps: dict[str, int]
    checksums: dict[str, str]
    whole_states: set[str | None]  # before and after


class Stage:
    """The three jobs, each with the store that it starts from."""

    def __init__(self, folder: Path, dataset: Path, cluster: Cluster, cli):
        self._folder, self._dataset, self.cluster, self._cli = folder, dataset, cluster, cli
        self._base = folder / "base"
        self.run(self.command("features", self._base))
        self.run([*self.command("train", self._base), "--seed", 1])  # a model for `train` to replace
        # New reviews, after some that the store already has.
        self._more = folder / "more.json"
        old, new = (
            (data / "yelp_academic_dataset_review.json").read_bytes().splitlines(keepends=True)
            for data in (dataset, yelpfe.generate(folder / "more", reviews=2000, seed=1).directory)
        )
        self._more.write_bytes(b"".join(old[:200] + new))
        self.clean_run = functools.cache(self._clean_run)

    def command(self, job, store):
        if job == "train":
            return ["train", store]
        source = [self._more, "--append"] if job == "append" else [self._dataset]
        return ["features", *source, "-o", store, *SMALL_BLOCKS]

    def new_store(self, job, folder):
        return folder / "store" if job == "features" else shutil.copytree(self._base, folder / "store")

    def start(self, job, store, kind="task", number=0):
        command = [sys.executable, "-m", "tests.cluster.stepping_client", kind, number, *self.command(job, store)]
        return Process(command, store.parent, {"DASK_SCHEDULER_ADDRESS": self.cluster.address})

    def run(self, command):
        with pytest.MonkeyPatch.context() as patch, at_small_scale():
            patch.setenv("DASK_SCHEDULER_ADDRESS", self.cluster.address)
            finished = self._cli(*command)
        assert finished.status == 0, finished.stderr

    def _clean_run(self, job):
        (self._folder / job).mkdir(exist_ok=True)
        store = self.new_store(job, self._folder / job)
        before = state_of(store)
        with self.start(job, store) as client:
            client.finish()
        after = state_of(store)
        assert after not in (None, before)
        return CleanRun(json.loads(client.log.splitlines()[-1]), checksums(store), {before, after})


def state_of(path):
    """A digest of all that a reader gets, or None if the store does not open."""
    try:
        store = yelpfe.open(path)
    except YelpfeError:
        return None
    digest = hashlib.sha256()
    for table in store.tables(["review_id"]):
        digest.update(str(table.to_pydict()).encode())
    for frame in (store.terms(), store.words(), store.businesses()):
        digest.update(frame.to_json().encode())
    if yelpfe.info(store).models:
        digest.update(yelpfe.load_model(path).linear.coef.tobytes())
    return digest.hexdigest()


def check_whole_or_closed(store, whole_states):
    """A reader that a commit overtakes may be told so. It may never be given a mixture."""

    def version():
        return [file.stat().st_mtime_ns for file in (*store.glob(MANIFEST), *store.glob("models/*/model.json"))]

    before = version()
    try:
        state = state_of(store)
    except YelpfeError:
        if version() == before:
            raise
    else:
        assert state in whole_states


@contextlib.contextmanager
def polling(check):
    is_over = threading.Event()

    def poll():
        while not is_over.wait(0.1):
            check()

    with ThreadPoolExecutor(1) as pool:
        poller = pool.submit(poll)
        try:
            yield
        finally:
            is_over.set()
        poller.result()


def strike(kill, client, cluster):
    """Kill the victim while the client is frozen, see the client's end, and make the cluster whole again."""
    time.sleep(kill.delay)
    if kill.victim == "client":
        client.kill()
    elif kill.victim == "worker":
        cluster.kill_worker(cluster.workers[kill.seed % 2])
        client.send_signal(signal.SIGCONT)
        cluster.add_worker()
        client.finish()
        cluster.wait_for_workers()
    else:
        cluster.scheduler.kill()
        client.send_signal(signal.SIGCONT)
        assert client.wait(PATIENCE) == 1, client.log
        cluster.close()
        cluster.start()
        assert "Lost the scheduler" in client.log, client.log


@pytest.fixture(scope="module")
def stage(dataset, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kills")
    with Cluster(folder, workers=2) as cluster:
        yield Stage(folder, dataset, cluster, cli)


@pytest.mark.parametrize("kill", [Kill.of(seed) for seed in range(int(os.environ.get("KILL_SEEDS", 3)))], ids=str)
def test_a_rerun_after_a_kill_equals_the_clean_run(stage, kill, tmp_path):
    clean, store = stage.clean_run(kill.job), stage.new_store(kill.job, tmp_path)
    step = 1 + int(kill.share * clean.steps[kill.kind])
    check = functools.partial(check_whole_or_closed, store, clean.whole_states) if kill.is_watched else lambda: None
    with polling(check):
        with stage.start(kill.job, store, kill.kind, step) as client:
            client.run_until(lambda: psutil.Process(client.pid).status() == psutil.STATUS_STOPPED)
            strike(kill, client, stage.cluster)
        check()
        stage.run(stage.command(kill.job, store))
    assert checksums(store) == clean.checksums
