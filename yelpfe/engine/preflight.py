"""Seconds of checks on a cluster that someone else started, to spare a failure an hour into the job.

Dask's own version check only warns, and passes over the libraries that decide our results.
"""

import contextlib
import uuid
from collections.abc import Callable, Collection, Iterator
from typing import Any

from distributed import Client

from yelpfe.engine.needs import Needs, memory_problem
from yelpfe.errors import SetbackError
from yelpfe.location import Location

LIBRARIES = ("dask", "distributed", "numba", "numpy", "pyarrow", "scipy", "sklearn")
SECONDS_TO_ANSWER = 30
SECONDS_FOR_A_FIRST_WORKER = 5
FILES_TO_TRY = 20
PROBLEMS_SHOWN = 8


class NoAnswerError(SetbackError):
    pass


def check_cluster(client: Client, needs: Needs) -> None:
    try:
        client.wait_for_workers(1, timeout=SECONDS_FOR_A_FIRST_WORKER)
    except TimeoutError:
        address = client.scheduler_info()["address"]
        raise SetbackError(
            f"The scheduler at {address} has no workers. Start some with: dask worker {address}"
        ) from None
    theirs = _ask(client, lambda: client.run_on_scheduler(_install_reporter(), ()))
    name = f"The scheduler on {theirs['host']}"
    _raise_any([f"{name} {problem}" for problem in _install_problems(theirs, _install_reporter()(()))])
    check_workers(client, client.nthreads(), needs)


def check_newcomers(client: Client, addresses: Collection[str], needs: Needs) -> None:
    """One that dies before it answers is no reason to stop a job under way."""
    with contextlib.suppress(NoAnswerError):
        check_workers(client, addresses, needs)


def check_workers(client: Client, addresses: Collection[str], needs: Needs) -> None:
    """A worker that does not answer is passed over: the scheduler drops it, and its tasks go to others."""

    def ask_each(question: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        return _ask(client, lambda: client.run(question, *arguments, workers=list(addresses), on_error="ignore"))

    modules = (*LIBRARIES, *needs.modules)
    ours, installs = _install_reporter()(modules), ask_each(_install_reporter(), modules)
    names = {address: f"The worker {address} on {install['host']}" for address, install in installs.items()}
    _raise_any([f"{names[at]} {problem}" for at in installs for problem in _install_problems(installs[at], ours)])
    with _token_in(needs.writes) as token:
        found = ask_each(_worker_problems, dict(list(needs.reads.items())[:FILES_TO_TRY]), token)
    _raise_any([f"{names.get(at, at)} {problem}" for at, problems in found.items() for problem in problems])


def _ask(client: Client, question: Callable[[], Any]) -> dict[str, Any]:
    try:
        answer: dict[str, Any] = client.sync(question, callback_timeout=SECONDS_TO_ANSWER)
    except TimeoutError:
        raise NoAnswerError(
            f"The cluster did not answer the preflight within {SECONDS_TO_ANSWER} s. "
            "Check that the scheduler can reach all its workers, and run the same command again."
        ) from None
    return answer


def _raise_any(problems: list[str]) -> None:
    if problems:
        more = [f"And {len(problems) - PROBLEMS_SHOWN} more."] * (len(problems) > PROBLEMS_SHOWN)
        raise SetbackError("\n".join([*problems[:PROBLEMS_SHOWN], *more]))


def _install_reporter() -> Callable[[tuple[str, ...]], dict[str, Any]]:
    """A nested function is sent as code rather than by name, so this one runs where yelpfe is missing too."""

    def report(modules: tuple[str, ...]) -> dict[str, Any]:
        import hashlib
        import importlib
        import pathlib
        import socket
        import sys

        versions: dict[str, str | None] = {"Python": ".".join(map(str, sys.version_info[:2]))}
        for name in ("yelpfe", *modules):
            try:
                versions[name] = str(importlib.import_module(name).__version__)
            except (ImportError, AttributeError):
                versions[name] = None
        if versions["yelpfe"]:
            sources = sorted(pathlib.Path(sys.modules["yelpfe"].__path__[0]).rglob("*.py"), key=pathlib.Path.as_posix)
            code = hashlib.sha256(b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in sources))
            versions["yelpfe"] = f"{versions['yelpfe']} (code {code.hexdigest()[:8]})"
        return {"host": socket.gethostname(), "versions": versions}

    return report


def _install_problems(theirs: dict[str, Any], ours: dict[str, Any]) -> Iterator[str]:
    for module, wanted in ours["versions"].items():
        name = "scikit-learn" if module == "sklearn" else module
        if (found := theirs["versions"][module]) != wanted:
            has = f"has {name} {found}" if found else f"does not have {name}"
            yield f"{has}, and this machine has {wanted}. Install the same {name} there, and restart it."


@contextlib.contextmanager
def _token_in(folder: Location | None) -> Iterator[Location | None]:
    """A file that a worker can see only if its folder of that name is really ours."""
    if folder is None:
        yield None
        return
    token = folder / f".preflight-{uuid.uuid4().hex}"
    token.write_bytes(b"")
    try:
        yield token
    finally:
        token.remove()


def _worker_problems(reads: dict[str, int], token: Location | None, dask_worker: Any) -> list[str]:
    problems = [memory_problem(dask_worker.memory_manager.memory_limit, dask_worker.state.nthreads)]
    problems.append(next(filter(None, (_read_problem(Location(url), size) for url, size in reads.items())), None))
    problems.append(_write_problem(token) if token else None)
    return [problem for problem in problems if problem]


def _read_problem(file: Location, size: int) -> str | None:
    remedy = "Put it on a disk that all hosts mount at that path, or at a URL such as s3:// that they have keys for."
    try:
        with file.open() as stream:
            found = stream.seek(0, 2)
    except Exception as error:  # each file system has errors of its own
        return f"can't read {file} ({getattr(error, 'strerror', None) or type(error).__name__}). {remedy}"
    return None if found == size else f"has a different file at {file} ({found:,} bytes, not {size:,}). {remedy}"


def _write_problem(token: Location) -> str | None:
    remedy = "Give -o a folder that all hosts share and may write to, or a URL such as s3:// that they have keys for."
    reply = token.parent / f"{token.name}-{uuid.uuid4().hex}"
    try:
        if not token.exists():
            return f"does not see the same store as this machine at {token.parent}. {remedy}"
        reply.write_bytes(b"")
        reply.remove()
    except Exception as error:
        return f"can't write to {token.parent} ({error}). {remedy}"
    return None
