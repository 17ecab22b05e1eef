"""Scheduler, client and three workers as separate hosts that share only S3. Needs Linux, root, iproute2 and `weed`.

Usage: python -m tests.cluster.namespaces

It first moves into network and mount namespaces of its own. So the bridge and the hosts have no route to anything
else, the machine's own network is untouched, and all of it is gone when the last process ends.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import yelpfe
from tests.cluster.servers import BUCKET, S3, YELPFE, Cluster, Host, Process, find_weed
from tests.cluster.stores import count_drafts, results

ISOLATED = "--isolated"
SUBNET = "10.77.0"
WORKERS = ("worker1", "worker2", "worker3")
REVIEWS = 10_000
OPTIONS = ("--block-size", "100kB")
DRAFTS_BEFORE_TROUBLE = 15
SECONDS_CUT_OFF = 45  # Dask gives up on a silent connection after 30


def ip(arguments):
    subprocess.run(["ip", *arguments.split()], check=True)


def make_bridge():
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", "/run"], check=True)  # where `ip netns` keeps its names
    ip("link set lo up")
    ip("link add bridge0 type bridge")
    ip(f"address add {SUBNET}.1/24 dev bridge0")
    ip("link set bridge0 up")


def make_host(name, number, scratch):
    """Each of its processes finds `scratch`, which holds the input and the S3 server's files, empty and its own."""
    ip(f"netns add {name}")
    ip(f"link add {name} type veth peer name eth0 netns {name}")
    ip(f"link set {name} master bridge0 up")
    ip(f"-n {name} address add {SUBNET}.{number}/24 dev eth0")
    ip(f"-n {name} link set eth0 up")
    ip(f"-n {name} link set lo up")
    with_own_disk = 'mount -t tmpfs tmpfs "$0" && cd "$0" && TMPDIR="$0" exec "$@"'
    return Host(f"{SUBNET}.{number}", ("ip", "netns", "exec", name, "sh", "-c", with_own_disk, str(scratch)))


class Trial:
    """Each method is something that happens to the last worker in the middle of a job."""

    def __init__(self, cluster, hosts, scratch, expected):
        self._cluster, self._hosts, self._scratch, self._expected = cluster, hosts, scratch, expected

    def undisturbed(self):
        pass

    def one_killed(self):
        self._cluster.kill_worker(self._cluster.workers[-1])

    def one_joining_late(self):
        self._cluster.add_worker(host=self._hosts[WORKERS[-1]])

    def one_cut_off(self):
        ip(f"link set {WORKERS[-1]} down")
        time.sleep(SECONDS_CUT_OFF)
        ip(f"link set {WORKERS[-1]} up")

    def run(self, trouble):
        store, started = f"s3://{BUCKET}/{trouble.__name__}", time.monotonic()
        command = [*YELPFE, "run", f"s3://{BUCKET}/input", "-o", store, *OPTIONS]
        environment = {"DASK_SCHEDULER_ADDRESS": self._cluster.address}
        with Process(command, self._scratch, environment, self._hosts["client"]) as client:
            client.run_until(lambda: count_drafts(store) >= DRAFTS_BEFORE_TROUBLE)
            trouble()
            client.finish()
        assert results(store) == self._expected, f"{trouble.__name__}: the store differs from the local one"
        with self._cluster.client() as observer:
            tasks = observer.run(lambda dask_worker: dask_worker.state.executed_count)
        assert all(tasks.values()), f"{trouble.__name__}: a worker took no part: {tasks}"
        print(
            f"{trouble.__name__}: the same {len(self._expected)} files as a local run, "
            f"in {time.monotonic() - started:.0f} s. Tasks so far: {tasks}",
            flush=True,
        )


def check(scratch):
    make_bridge()
    hosts = {name: make_host(name, n, scratch) for n, name in enumerate(("scheduler", "client", *WORKERS), start=2)}
    data = yelpfe.generate(scratch / "input", reviews=REVIEWS).directory
    with Process([*YELPFE, "run", data, "-o", "local", *OPTIONS], scratch) as local:
        local.finish()
    with S3(8333, f"{SUBNET}.1").serve(scratch) as files, Cluster(scratch, host=hosts["scheduler"]) as cluster:
        files.put(f"{data}/", f"{BUCKET}/input/", recursive=True)
        for name in WORKERS:
            cluster.add_worker(host=hosts[name])
        cluster.wait_for_workers()
        trial = Trial(cluster, hosts, scratch, results(scratch / "local"))
        for trouble in (trial.undisturbed, trial.one_killed, trial.one_joining_late, trial.one_cut_off):
            trial.run(trouble)


def main():
    if os.geteuid() != 0 or not find_weed():
        sys.exit("This check needs root, and SeaweedFS's `weed` on PATH or named by WEED.")
    if ISOLATED not in sys.argv:
        os.execvp("unshare", ["unshare", "--net", "--mount", sys.executable, "-m", __spec__.name, ISOLATED])
    os.environ.pop("DASK_SCHEDULER_ADDRESS", None)
    with tempfile.TemporaryDirectory(prefix="yelpfe-hosts-") as scratch:
        check(Path(scratch))


if __name__ == "__main__":
    main()
