"""The section on data quality: what became of the input, and which values are missing."""

from collections import Counter

import pyarrow as pa

from yelpfe.reporting.blocks import Block, Section, Table, counted, percent
from yelpfe.reporting.businesses import count_unknown
from yelpfe.reporting.census import Census, count_missing
from yelpfe.reporting.provenance import bare_name
from yelpfe.store.summary import Info, info
from yelpfe.store.view import View

MAX_ROWS = 12
BUSINESS_FIELDS = ("name", "city", "state", "categories")


def quality_section(view: View, census: Census, businesses: pa.Table) -> Section:
    summary = info(view)
    of_store = "" if view.is_whole else " (whole store)"
    blocks: list[Block] = [
        _files(f"Input files{of_store}", summary),
        _missing(view, census, businesses),
        _faults(f"Faults in the input{of_store}", summary),
    ]
    return Section("Data quality", _fates(view, summary), blocks)


def _fates(view: View, summary: Info) -> str:
    fates = [f"{summary.reviews + summary.businesses:,} stored", f"{summary.rejected:,} rejected"]
    if summary.filtered:
        fates.append(f"{summary.filtered:,} filtered out")
    if summary.skipped:
        fates.append(f"{summary.skipped:,} skipped as stored already")
    sentences = [f"Of {counted(summary.read, 'record')} read: {', '.join(fates[:-1])} and {fates[-1]}."]
    if not view.is_whole:
        sentences.append("That is for the whole store: only the missing values are of this report's reviews.")
    if summary.cut_short:
        sentences.append(f"Cut short, and read as far as it went: {', '.join(map(bare_name, summary.cut_short))}.")
    return " ".join(sentences)


def _files(title: str, summary: Info) -> Table:
    rows = [
        [bare_name(one.file), *(f"{number:,}" for number in (one.read, one.stored, one.rejected))]
        for one in summary.files[:MAX_ROWS]
    ]
    note = f"The first {MAX_ROWS} of {len(summary.files):,} files." * (len(summary.files) > MAX_ROWS)
    return Table(title, ["File", "Read", "Stored", "Rejected"], rows, note, is_wide=True)


def _faults(title: str, summary: Info) -> Table:
    reasons = Counter(summary.rejected_by_reason).most_common()
    rejects = {f"Rejected: {reason}": count for reason, count in reasons[:MAX_ROWS]}
    if rarer := sum(count for _, count in reasons[MAX_ROWS:]):
        rejects["Rejected for other reasons"] = rarer
    repeats = {f"Repeated {name}, kept": count for name, count in summary.repeated_ids.items()}
    unreadable = {f"Unreadable {name}, now null": count for name, count in summary.unreadable.items()}
    faults = (rejects or {"Rejected": 0}) | (repeats or {"Repeated ids": 0}) | (unreadable or {"Unreadable values": 0})
    return Table(title, ["Fault", "Records"], [[fault, f"{count:,}"] for fault, count in faults.items()])


def _missing(view: View, census: Census, businesses: pa.Table) -> Table:
    of_reviews = {f"Reviews without {name}": count for name, count in census.missing.items()}
    of_reviews["Reviews of an unlisted business"] = count_unknown(census, businesses) if view.manifest.businesses else 0
    of_businesses = {f"Businesses without {name}": count_missing(businesses[name]) for name in BUSINESS_FIELDS}
    of_businesses["Businesses without hours"] = len(businesses) - len(
        businesses["has_hours"].filter(businesses["has_hours"])
    )
    rows = [
        [what, f"{count:,}", percent(count, whole)]
        for counts, whole in ((of_reviews, census.n_reviews), (of_businesses, len(businesses)))
        for what, count in counts.items()
        if count
    ]
    checked = "a review's ids, stars, votes, date and text, and a business's name, city, state, categories and hours"
    return Table(
        "Missing values", ["Null or empty", "Rows", "Share"], rows or [["None", "0", ""]], f"Checked: {checked}."
    )
