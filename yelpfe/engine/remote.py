"""A cluster that someone else started."""

import contextlib
import json
import logging
from collections.abc import Iterator
from pathlib import Path

from distributed import Client
from distributed.utils import silence_logging_cmgr

from yelpfe.engine.runner import in_background
from yelpfe.errors import SetbackError
from yelpfe.location import PathLike

SECONDS_TO_CONNECT = 10


@contextlib.contextmanager
def connect(scheduler: PathLike | Client) -> Iterator[Client]:
    """By address or scheduler file, with TLS as Dask's configuration has it. A caller's own client stays open."""
    if isinstance(scheduler, Client):
        yield scheduler
        return
    address = _address_in(Path(scheduler)) if _is_file_name(str(scheduler)) else str(scheduler)
    with silence_logging_cmgr(logging.CRITICAL), contextlib.closing(_client_of(address)) as client:
        yield client


def _client_of(address: str) -> Client:
    """In a thread of its own: Dask's timeout does not cover a server that accepts and then stays silent."""
    connecting = in_background(lambda: Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False))
    try:
        return connecting.result(timeout=1.5 * SECONDS_TO_CONNECT)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise SetbackError(
            f"The scheduler at {address} does not answer ({str(error) or 'it stays silent'}). Check the address, "
            "that `dask scheduler` runs there, and that both sides have the same TLS settings."
        ) from error


def _is_file_name(scheduler: str) -> bool:
    return "://" not in scheduler and (Path(scheduler).is_file() or not scheduler.rpartition(":")[2].isdigit())


def _address_in(file: Path) -> str:
    try:
        return str(json.loads(file.read_bytes())["address"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetbackError(
            f"--scheduler takes an address such as tcp://host:8786, or the file that `dask scheduler "
            f"--scheduler-file` writes. {file} is neither."
        ) from error
