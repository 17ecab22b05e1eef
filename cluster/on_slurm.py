"""`yelpfe run` on SLURM. Needs `pip install dask-jobqueue cryptography`, in an environment that the nodes mount.

Usage: python cluster/on_slurm.py INPUT STORE --queue PARTITION [--jobs 4] [--show-script]
"""

import argparse
import sys

from dask_jobqueue import SLURMCluster
from distributed import Client

import yelpfe


def make_cluster(options: argparse.Namespace) -> SLURMCluster:
    return SLURMCluster(
        job_name="yelpfe",
        queue=options.queue,
        account=options.account,
        walltime=options.walltime,
        cores=options.cores,
        processes=options.cores,
        memory=f"{2 * options.cores}GiB",
        interface=options.interface,
        # A task's memory can't be spilled, so a pause would not end.
        job_script_prologue=["export DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False"],
        # Other users can reach these ports. So TLS, with keys made for this run and passed in files of our own.
        security=True,
        shared_temp_directory=".",
        scheduler_options={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_extra_args=["--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Extract features and train a model on SLURM.")
    parser.add_argument("input", help="on a disk that all nodes mount")
    parser.add_argument("store", help="likewise, as is the current folder")
    parser.add_argument("--queue", help="the partition")
    parser.add_argument("--account")
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--cores", type=int, default=8, help="for each job; each core is a worker with 2 GiB")
    parser.add_argument("--walltime", default="01:00:00")
    parser.add_argument("--interface", help="the network to use, such as ib0")
    parser.add_argument("--show-script", action="store_true", help="print the batch script, and submit nothing")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with make_cluster(options) as cluster:
        if options.show_script:
            print(cluster.job_script())
            return
        cluster.scale(jobs=options.jobs)
        with Client(cluster) as client:
            client.wait_for_workers(1)  # the others join as they leave the queue
            try:
                print(yelpfe.run(options.input, options.store, scheduler=client).model)
            except yelpfe.YelpfeError as error:
                sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
