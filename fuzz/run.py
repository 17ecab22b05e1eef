"""Runs the property tests on fresh random input, with bounds checks on: `python fuzz/run.py [MINUTES]`."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

TESTS = ["sources", "business", "text", "extraction"]


def fuzz(minutes: float) -> int:
    """Rounds, each with a new seed, until the time is up or one fails. Returns pytest's exit status."""
    deadline = time.monotonic() + 60 * minutes
    tests = Path(__file__).parents[1] / "tests"
    while True:
        seed = f"--hypothesis-seed={random.getrandbits(32)}"
        print(seed, flush=True)
        command = [sys.executable, "-m", "pytest", "-q", "-m", "hypothesis", seed, *(tests / name for name in TESTS)]
        settings = {"NUMBA_BOUNDSCHECK": "1", "HYPOTHESIS_PROFILE": "fuzz"}
        status = subprocess.run(command, env=os.environ | settings, check=False).returncode
        if status or time.monotonic() > deadline:
            return status


if __name__ == "__main__":
    sys.exit(fuzz(float(sys.argv[1]) if len(sys.argv) > 1 else 5))
