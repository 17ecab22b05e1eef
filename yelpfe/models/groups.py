"""The groups of columns that `--with` names."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import pyarrow as pa

from yelpfe.business.attribute_names import ATTRIBUTE_TYPES
from yelpfe.business.hours import DAYS
from yelpfe.errors import UsageError, YelpfeError
from yelpfe.store.targets import Names, Target
from yelpfe.text.extras import EXTRAS
from yelpfe.text.settings import TextSettings

# All but the first are made by the option of `features` that has their name.
OF_TEXT = {
    "statistics": (
        *("n_words", "n_unique_words", "n_chars", "word_density", "mean_word_length"),
        *("n_stop_words", "n_punctuation", "n_upper_words", "n_title_words", "n_sentences"),
    ),
    "pos": ("n_nouns", "n_pronouns", "n_verbs", "n_adjectives", "n_adverbs"),
    "entities": ("n_persons", "n_locations", "n_organizations"),
    "food": ("n_food_words",),
    "readability": (
        "flesch_reading_ease",
        "flesch_kincaid_grade",
        "n_exclamation_marks",
        "n_question_marks",
        "n_digits",
    ),
}
# A business's `stars` and `review_count` are made from its reviews, test rows included. They must never be listed.
OF_BUSINESS = {
    "hours": (
        *(f"{day}_{event}" for day in DAYS for event in ("open", "close")),
        *("has_hours", "is_24_hours_any", "is_monday_open", "is_sunday_open"),
        *("weekly_hours", "weekly_days", "mean_daily_hours", "monday_unknown"),
    ),
    "categories": ("categories",),
    "attributes": ("attributes",),
}
# These are fitted along with the model, and so need no column that only some stores have.
LSA, EMBEDDING, FOOD_EMBEDDING = "lsa", "embedding", "food-embedding"
WORD_MEANS = (EMBEDDING, FOOD_EMBEDDING)
OF_VECTORS: dict[str, tuple[str, ...]] = dict.fromkeys((LSA, *WORD_MEANS), ())
GROUPS = OF_TEXT | OF_VECTORS | OF_BUSINESS


def chosen_from(choices: Collection[str], names: Names, option: str) -> tuple[str, ...]:
    """Of `"pos,hours"` or a list, in the order of `choices`, so that the order given changes nothing."""
    listed = [names] if isinstance(names, str) else names or ()
    wanted = {name.strip() for joined in listed for name in joined.split(",")} - {""}
    if unknown := sorted(wanted - set(choices)):
        raise UsageError(f"{option} takes any of {', '.join(choices)}, not {unknown[0]!r}.")
    return tuple(name for name in choices if name in wanted)


def text_columns(groups: Iterable[str]) -> list[str]:
    return [column for group in groups for column in OF_TEXT.get(group, ())]


def settings_for(groups: Collection[str], settings: TextSettings) -> TextSettings:
    """Those that make these groups and no others: a model should not wait for columns that it ignores."""
    extras: dict[str, Any] = {option: option in groups for option in EXTRAS}
    extras["food"] |= FOOD_EMBEDDING in groups  # as it finds foods: a change of settings costs the thread its cache
    return replace(settings, **extras)


def holds_target(group: str, target: Target) -> bool:
    answer = target.business_column or target.column
    is_same_table = (group in OF_BUSINESS) == bool(target.business_column)
    return is_same_table and (answer in GROUPS[group] or (group == "attributes" and answer in ATTRIBUTE_TYPES))


def check_no_leak(groups: Iterable[str], target: Target) -> None:
    for group in groups:
        if holds_target(group, target):
            raise UsageError(f"--with {group} would hand the model its target, {target.name}. Leave that group out.")


def check_stored(groups: Iterable[str], reviews: pa.Schema, n_businesses: int) -> None:
    for group in groups:
        if group in OF_BUSINESS and not n_businesses:
            raise YelpfeError(f"--with {group} needs businesses. Give `yelpfe features` the business file too.")
        if not set(text_columns([group])) <= set(reviews.names):
            raise YelpfeError(
                f"--with {group} needs columns that the store lacks. "
                f"Run `yelpfe features` again, adding --{group} --overwrite."
            )
