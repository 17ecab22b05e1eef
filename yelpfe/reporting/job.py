"""`report`: gather the contents, and write the page and its figures."""

import html
from dataclasses import dataclass
from typing import Unpack

from yelpfe.engine import ComputeOptions, open_engine
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.location import Location, PathLike
from yelpfe.reporting.contents import Contents, gather
from yelpfe.reporting.page import render
from yelpfe.store.table_files import check_not_stored
from yelpfe.store.view import View, as_view

REPORT = "report.html"


@dataclass(frozen=True, repr=False)
class Report:
    path: str
    reviews: int  # that it covers
    sections: list[str]
    caveats: dict[str, str]  # by section, for saved models and results that are not of those reviews, or are left out
    figures: list[str]  # the paths of the images
    page: str

    def __repr__(self) -> str:
        return f"<Report on {self.reviews:,} reviews in {self.path}>"

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{html.escape(self.page)}" style="width:100%;height:40em;border:0"></iframe>'


def report(
    store: PathLike | View,
    output: PathLike | None = None,
    figures: PathLike | None = None,
    *,
    seed: int = 0,
    **compute: Unpack[ComputeOptions],
) -> Report:
    """Write one self-contained HTML page on a store or a view: to `output`, or else to `report.html` in the store.

    `figures` names a folder for the charts as PNG images. `seed` draws the reviews whose words are counted.
    """
    view = as_view(store)
    file = view.location / REPORT if output is None else Location.of(output)
    folder = None if figures is None else Location.of(figures)
    _check_places(file, folder, view.location)
    with open_engine(compute) as engine:
        contents = gather(view, engine, seed)
    page = render(contents).encode(errors="backslashreplace")  # a file's name need not be Unicode
    _write(file, page, "-o")
    return Report(
        file.url,
        contents.n_reviews,
        [section.title for section in contents.sections],
        {section.title: section.caveat for section in contents.sections if section.caveat},
        _save_figures(contents, folder) if folder else [],
        page.decode(),
    )


def _check_places(file: Location, folder: Location | None, store: Location) -> None:
    if not file.name.lower().endswith((".html", ".htm")):
        raise UsageError(f"-o takes a file that ends in .html, not {file.name!r}.")
    if folder and folder.exists() and not folder.is_folder():
        raise UsageError(f"--figures takes a folder, and {folder} is a file.")
    check_not_stored(file, store)
    if folder:
        check_not_stored(folder, store, "--figures")


def _save_figures(contents: Contents, folder: Location) -> list[str]:
    from yelpfe.reporting.figures import images  # matplotlib takes longer to import than the page does to make

    return [_write(folder / name, image, "--figures") for name, image in images(contents)]


def _write(file: Location, data: bytes, option: str) -> str:
    try:
        file.parent.make_folder()
        file.write_bytes(data)
    except OSError as error:
        cause = error.strerror or error
        raise YelpfeError(f"Can't write {file}: {cause}. Choose another place with {option}.") from error
    return file.url
