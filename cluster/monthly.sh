#!/bin/sh
# Add a month's reviews to a store, and score just those with its saved model. After a failure, run it again.
# It runs on the cluster that DASK_SCHEDULER_ADDRESS names, or else on this machine.
set -eu

if [ $# -ne 3 ]; then
    echo "Usage: $0 NEW_REVIEWS STORE SCORES.parquet" >&2
    exit 2
fi

yelpfe features "$1" -o "$2" --append
yelpfe predict "$2" --new -o "$3"
