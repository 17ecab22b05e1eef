"""The scripts in cluster/ that need no other system."""

import os
import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq

import yelpfe
from tests.cluster.servers import ROOT, Process


def test_with_workers_hands_over_to_the_command(cluster, tmp_path):
    command = [sys.executable, ROOT / "cluster/with_workers.py", "sh", "-c", "exit 7"]
    with Process(command, tmp_path, {"DASK_SCHEDULER_ADDRESS": cluster.address}) as job:
        assert job.wait() == 7, job.log


def test_the_monthly_job_scores_the_new_reviews_even_when_run_again(cluster, local_run, write_reviews, tmp_path):
    store = shutil.copytree(local_run, tmp_path / "store")
    month = write_reviews(tmp_path / "month.json", ["Fine soup.", "Cold fries."])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"DASK_SCHEDULER_ADDRESS": cluster.address, "PATH": path}
    for scores in ("first.parquet", "again.parquet"):
        with Process([ROOT / "cluster/monthly.sh", month, store, scores], tmp_path, environment) as job:
            job.finish()
        assert pq.read_table(tmp_path / scores)["review_id"].to_pylist() == ["r0", "r1"]
    assert len(yelpfe.open(store)) == 3002
