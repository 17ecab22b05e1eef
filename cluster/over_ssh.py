"""`yelpfe run` on machines that you can log in to. Needs `pip install asyncssh` here, and yelpfe on each of them.

Usage: python cluster/over_ssh.py INPUT STORE SCHEDULER_HOST WORKER_HOST...

SSH only starts the processes. They then talk directly, so use a private network or TLS (docs/cluster.md).
"""

import argparse
import sys

import dask
from distributed import Client, SSHCluster

import yelpfe

NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Extract features and train a model on other machines.")
    parser.add_argument("input", help="at a path or URL that all hosts share")
    parser.add_argument("store", help="likewise")
    parser.add_argument("scheduler_host", help="a name or address that the workers know it by too")
    parser.add_argument("worker_hosts", nargs="+")
    parser.add_argument("--workers-per-host", type=int, default=4, help="each takes a core and up to 2 GB")
    parser.add_argument("--python", help="the hosts' Python, if its path is not that of this one")
    parser.add_argument("--ssh-config", help="a file to use instead of ~/.ssh/config")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with (
        # The hosts inherit Dask's configuration. A task's memory can't be spilled, so a pause would not end.
        dask.config.set({"distributed.worker.memory.pause": False}),
        SSHCluster(
            [options.scheduler_host, *options.worker_hosts],
            connect_options={"config": [options.ssh_config]} if options.ssh_config else {},
            remote_python=options.python,
            scheduler_options={"host": options.scheduler_host, "port": 0, **NO_DASHBOARD},
            worker_options={
                "n_workers": options.workers_per_host,
                "nthreads": 1,
                "memory_limit": "2GB",
                **NO_DASHBOARD,
            },
        ) as cluster,
        Client(cluster) as client,
    ):
        try:
            print(yelpfe.run(options.input, options.store, scheduler=client).model)
        except yelpfe.YelpfeError as error:
            sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
