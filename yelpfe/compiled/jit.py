"""Compile each kernel once per install, however many workers ask for it at the same moment."""

import functools
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

PACKAGE = Path(__file__).parents[1]


def inlined(function: Function) -> Function:
    """Mark a scalar helper that kernels may call."""
    return cast(Function, register_jitable(error_model="numpy")(function))


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, without the GIL, and keep the machine code on disk."""
    users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        compiled = numba.njit(nogil=True, cache=True, error_model="numpy")(function)
    finally:
        numba.config.CACHE_DIR = users_choice
    stamp = cache_folder() / f"{function.__module__}.{function.__name__}.done"

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled.overloads and not stamp.exists():
            _compile_once(compiled, arguments, stamp)
        return compiled(*arguments)

    return cast(Function, call)


def _compile_once(compiled: Any, arguments: tuple[Any, ...], stamp: Path) -> None:
    from filelock import FileLock

    with FileLock(stamp.with_name("compiling.lock")):
        if not any(stamp.parent.glob("*.done")):
            print("Compiling kernels for this machine: once only, about 10 seconds.", file=sys.stderr, flush=True)
        compiled.compile(tuple(map(numba.typeof, arguments)))
        stamp.touch()


@functools.cache
def cache_folder() -> Path:
    """A writable folder of this user's, outside the install, which may be read-only."""
    for root in (os.environ.get("NUMBA_CACHE_DIR"), platformdirs.user_cache_dir("yelpfe", appauthor=False)):
        if root and _is_usable(folder := Path(root, _build_name())):
            return folder
    # Numba's cache is code, so in the shared temporary folder only one that we own can be trusted.
    user = getattr(os, "getuid", lambda: 0)()
    folder = Path(tempfile.gettempdir(), f"yelpfe-{user}-{_build_name()}")
    if _is_usable(folder) and folder.lstat().st_uid == user:
        return folder
    return Path(tempfile.mkdtemp(prefix="yelpfe-"))


def _is_usable(folder: Path) -> bool:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


@functools.cache
def _build_name() -> str:
    """Changes with anything that shapes the machine code. Numba alone misses a helper edited in another file."""
    digest = hashlib.sha256(f"{PACKAGE} {sys.version} {numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if b"@kernel" in source or b"@inlined" in source or b"@intrinsic" in source:
            digest.update(source + str(path.stat().st_mtime).encode())
    return f"kernels-{digest.hexdigest()[:16]}"
