"""The file of `scipy.sparse.save_npz`, written without holding the matrix."""

import zipfile
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from yelpfe.compiled import Array
from yelpfe.exporting.request import Request, Weigher
from yelpfe.store.parquet import COUNT_COLUMNS, counts_from_arrow
from yelpfe.text.strings import offsets_of

IDS = ["term_ids"]


def write(request: Request) -> int:
    """An array's header has its length and a zip takes one member at a time, so this reads the ids three times."""
    offsets = offsets_of(np.concatenate(list(request.each("Measuring rows", IDS, _lengths))))
    n_rows, n_values = len(offsets) - 1, int(offsets[-1])
    small = {
        "format": np.array(b"csr"),
        "shape": np.array([n_rows, request.view.settings.n_columns]),
        "indptr": offsets.astype(np.int32) if n_values < 2**31 else offsets,
    }
    with request.target.create() as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in small.items():
            _write_array(archive, name, array.dtype, array.shape, [array])
        _write_array(archive, "indices", np.int32, (n_values,), request.each("Exporting columns", IDS, _ids))
        weights = request.each("Exporting weights", list(COUNT_COLUMNS), _weights, request.weigher)
        _write_array(archive, "data", request.weigher.dtype, (n_values,), weights)
    return n_rows


def _write_array(
    archive: zipfile.ZipFile, name: str, dtype: DTypeLike, shape: tuple[int, ...], chunks: Iterable[Array]
) -> None:
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        header = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        for chunk in chunks:
            member.write(chunk.reshape(-1).view(np.uint8).data)


def _lengths(reviews: pa.Table) -> Array:
    return np.diff(counts_from_arrow(reviews).offsets)


def _ids(reviews: pa.Table) -> Array:
    return counts_from_arrow(reviews).term_ids


def _weights(reviews: pa.Table, weigher: Weigher) -> Array:
    return weigher(reviews).values
