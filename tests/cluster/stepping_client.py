"""The command line, made to freeze just before one step of its work, so that a kill lands exactly there.

Usage: python -m tests.cluster.stepping_client KIND NUMBER ARGUMENTS...

A step is a `task` sent to the cluster, or a `rename` or `removal` of a file, which is what commits are made of. The
last line printed counts the steps of each kind.
"""

import contextlib
import json
import os
import signal
import sys
from collections import Counter
from unittest import mock

from distributed import Client

from yelpfe.cli import app

FILE_STEPS = {"os.rename": "rename", "os.remove": "removal"}
# A few thousand rows then train as millions do: in many tasks, and in shards.
SMALL_SCALE = {
    "yelpfe.models.examples.ROWS_PER_TASK": 300,
    "yelpfe.models.sgd.ROWS_IN_MEMORY": 0,
    "yelpfe.models.sgd.SMALLEST_SHARD": 500,
}


@contextlib.contextmanager
def at_small_scale():
    with contextlib.ExitStack() as patches:
        for name, value in SMALL_SCALE.items():
            patches.enter_context(mock.patch(name, value))
        yield


def main(freeze_kind, freeze_number, *arguments):
    steps, submit = Counter(), Client.submit

    def step(kind):
        steps[kind] += 1
        if (kind, steps[kind]) == (freeze_kind, int(freeze_number)):
            os.kill(os.getpid(), signal.SIGSTOP)

    def on_audit(event, details):
        if event in FILE_STEPS and not any(word in str(details[0]) for word in (".preflight-", "__pycache__")):
            step(FILE_STEPS[event])

    def stepping_submit(*positional, **named):
        step("task")
        return submit(*positional, **named)

    with at_small_scale(), mock.patch.object(Client, "submit", stepping_submit):
        sys.addaudithook(on_audit)
        try:
            app(list(arguments), prog_name="yelpfe")
        finally:
            print(json.dumps(steps))


if __name__ == "__main__":
    main(*sys.argv[1:])
