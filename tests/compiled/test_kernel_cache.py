import os
import subprocess
import sys

HASH_A_WORD = """
from yelpfe.text.murmur import hash_strings
from yelpfe.text.strings import Strings
print(hash_strings(Strings.from_python(["hello"]), 0)[0])
"""
HELLO = "613153351"


def hash_in_a_new_process(**environment):
    command = [sys.executable, "-c", HASH_A_WORD]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)


def test_a_kernel_is_compiled_once_and_says_so_on_standard_error(tmp_path):
    first = hash_in_a_new_process(NUMBA_CACHE_DIR=str(tmp_path))
    compiled = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")}
    second = hash_in_a_new_process(NUMBA_CACHE_DIR=str(tmp_path))

    assert first.stdout.strip() == second.stdout.strip() == HELLO
    assert "Compiling" in first.stderr
    assert second.stderr == ""
    assert compiled
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")} == compiled


def test_kernels_run_where_no_cache_folder_can_be_made(tmp_path):
    (tmp_path / "file").touch()
    impossible = str(tmp_path / "file" / "cache")
    environment = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), impossible)
    assert hash_in_a_new_process(**environment, TMPDIR=str(tmp_path)).stdout.strip() == HELLO
