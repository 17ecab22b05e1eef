"""Do opening hours alone tell a sit-down dinner from a quick bite?"""

import pandas as pd
from command_line import launch, show

import yelpfe


def study(
    store: yelpfe.Store,
    scheduler: str | None = None,
    group: str = "Italian,Steakhouses",
    against: str = "Burgers,Pizza",
) -> None:
    found = yelpfe.hours(store, group, against, scheduler=scheduler)
    show(f"{group} against {against}", f"{found.n_group:,} and {found.n_against:,} businesses")

    # `kept` leaves out each column that only repeats a stronger one, as Saturday's closing time does Friday's.
    strongest = pd.DataFrame({"column": name, "r": found.correlations[name]} for name in found.kept[:8])
    show(f"Correlation with being in {group}", strongest)

    if found.classifier:
        show("A forest on the hours, cross-validated", pd.DataFrame([found.classifier]))
    show("Chart of opening against closing times", found.chart)


if __name__ == "__main__":
    launch(study, group="categories (default: %(default)s)", against="other categories (default: %(default)s)")
