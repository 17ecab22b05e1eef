#!/usr/bin/env python
"""Wait until the cluster at DASK_SCHEDULER_ADDRESS has a worker, then run a command.

Usage: with-workers COMMAND...

Containers start in any order, and yelpfe itself gives up on an empty cluster within seconds.
"""

import os
import sys

from distributed import Client

SECONDS_TO_WAIT = 600


def main() -> None:
    address, command = os.environ.get("DASK_SCHEDULER_ADDRESS"), sys.argv[1:]
    if not address or not command:
        sys.exit(__doc__)
    try:
        with Client(address, timeout=SECONDS_TO_WAIT) as client:
            client.wait_for_workers(1, timeout=SECONDS_TO_WAIT)
    except OSError as error:
        sys.exit(f"Error: the cluster at {address} did not come up: {error}")
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
